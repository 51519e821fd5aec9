"""The case as rows of a sheet. No value is left out, since what is accepted must have been seen."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from app.case import scans
from app.case.fields import (
    FIELD_BY_NAME,
    FIELDS,
    REGIONAL_FIELDS,
    SECTION_TITLES,
    Value,
    display_name,
    display_title,
    format_value,
)
from app.case.followup import SINGLE_SECTIONS
from app.review.items import Item
from app.review.serious_signs import is_unassessed
from app.review.seriousness import Criterion
from app.review.state import Review
from app.review.summaries import other_wordings
from app.review.wording import period, spoken
from inference.scheme import SUSPECT_ROLES
from resources.translations import tr, tr_context
from resources.translations.formats import percent
from ui.widgets.sheet_layout import Cell, SheetRow

SERIOUSNESS, ASIDE = "seriousness", "aside"


class Field(Struct, frozen=True):
    """A cell that shows and edits these fields. With no ids its block is new, and a new dosage needs its `drug`."""

    section: str
    ids: tuple[str, ...]
    names: tuple[str, ...]
    drug: tuple[str, ...] = ()


class Choice(Struct, frozen=True):
    """One side of a disagreement."""

    field: Field
    value: Value


class Mention(Struct, frozen=True):
    """A sign, another wording, or something that the text names and the case does not hold."""

    span: str


class Serious(Struct, frozen=True):
    """A criterion of the case, the criteria of the reaction with these ids or, with neither, the verdict."""

    criterion: str = ""
    ids: tuple[str, ...] = ()


class RowKey(NamedTuple):
    section: str
    id: str = ""  # none for a heading
    field: str = ""  # for a disagreement


class _Column(NamedTuple):
    title: str
    share: float
    names: tuple[str, ...] = ()
    of_dosage: bool = False


_NAME = ("name",)
_COLUMNS = {
    "reactions": (
        _Column(tr("Reaction"), 0.24, ("name", "site")),
        _Column(tr("Coded as"), 0.18, ("code",)),
        _Column(tr("Onset"), 0.21, ("start",)),
        _Column(tr("Outcome"), 0.2, ("outcome",)),
        _Column(tr_context("column", "Serious"), 0.17),
    ),
    "drugs": (
        _Column(tr("Drug"), 0.24, _NAME),
        _Column(tr("Role"), 0.18, ("role",)),
        _Column(tr("Dose"), 0.21, ("dose", "interval", "route"), True),
        _Column(tr("Dates"), 0.2, ("start", "end"), True),
        _Column(tr_context("taken with a drug", "Action"), 0.17, ("action",)),
    ),
    "history": (
        _Column(tr_context("medical", "Condition"), 0.36, _NAME),
        _Column(tr("Coded as"), 0.25, ("code",)),
        _Column(tr("Dates"), 0.39, ("start", "end")),
    ),
    "tests": (
        _Column(tr("Test"), 0.36, _NAME),
        _Column(tr("Result"), 0.42, ("result",)),
        _Column(tr("Date"), 0.22, ("date",)),
    ),
}
# These have their place even while they are empty, since nearly every case needs them.
_ALWAYS = {
    "patient": ("initials", "age", "sex", "weight"),
    "reporter": ("qualification", "country"),
    "report": ("report_type", "day_zero"),
}
_FIRST = ("reactions", "drugs", "history", "tests")
_SHORT_CRITERIA = {
    "hospitalisation": tr_context("criterion", "hospital"),
    "congenital_anomaly": tr_context("criterion", "anomaly"),
    "medically_important": tr_context("criterion", "important"),
}
_LABELS = {"report_type": tr_context("of a report", "Type"), "interval": tr("Frequency")}
_RELATED = {
    "suspected_drugs": tr("Suspected drug"),
    "evidence": tr("Evidence"),
    "alternative_causes": tr("Other cause"),
}
_ORIGINS = {
    "imported": tr("From the imported report"),
    "suggested": tr("Suggested by the model"),
    "accepted": tr("Accepted from the text"),
    "entered": tr("Typed by a reviewer"),
}
_IMPLIED = {"start": "onset", "outcome": "outcome"}  # a reaction's field, and the event's
_PARAGRAPH = 300
_TERM = re.compile(r"[\d.]+|[^\s\d]+")  # "10mg" is two


def case_rows(review: Review, confident: float) -> list[SheetRow]:
    rows = _Rows(review, confident)
    singles = [*_ALWAYS, *(each for each in SINGLE_SECTIONS if each not in _ALWAYS and review.items[each][0].entries)]
    found = [*(row for section in singles for row in rows.summary(review.items[section][0])), _seriousness(review)]
    others = (each for each in SECTION_TITLES if each in review.items and each not in (*_FIRST, *SINGLE_SECTIONS))
    for section in (*_FIRST, *others):
        found += rows.table(section)
    if aside := review.items["report"][0].folded:
        title = Cell(tr("Mentioned, but not in the case"), strong=True, tone="quiet")
        found.append(SheetRow(RowKey(ASIDE), (title,), heading=True))
        found.append(_line(RowKey(ASIDE, ASIDE), tuple(map(_mention, aside))))
    return found


def in_order_shown(items: Iterable[Item]) -> list[Item]:
    """From the top of the sheet down. Within one table they keep the order that they come in."""
    sections = (*_ALWAYS, *SINGLE_SECTIONS, *_FIRST, *SECTION_TITLES)
    return sorted(items, key=lambda item: sections.index(item.section))


def first_fields(section: str) -> tuple[str, ...]:
    """What is asked for a new row."""
    return {"drugs": ("name", "role")}.get(section) or _columns(section)[0].names[:1]


def _columns(section: str) -> tuple[_Column, ...]:
    return _COLUMNS.get(section) or tuple(_Column(spec.label, 1 / 3, (spec.name,)) for spec in FIELDS[section][:3])


class _Rows:
    def __init__(self, review: Review, confident: float) -> None:
        self._review, self._confident = review, confident
        self._waiting = set(map(id, review.open_items))
        self._receivers = {each.receiver for each in review.settings.accounts}
        self._places = {id(item): at for at, item in enumerate(review.items["reactions"])}
        self._criteria: dict[int, list[str]] = {}
        for name, criterion in review.criteria.items():
            for item in criterion.reactions:
                self._criteria.setdefault(id(item), []).append(name)

    def summary(self, item: Item) -> Iterator[SheetRow]:
        always = _ALWAYS.get(item.section, ())
        title = Cell(SECTION_TITLES[item.section], Field(item.section, tuple(item.ids), ()), strong=True)
        cells = (*(self._cell(item, (name,), item) for name in always), *self._rest(item, always, item))
        yield self._row(item, (title,), (0.16,), cells, beside=True)
        yield from self._choices(item, item)

    def table(self, section: str) -> Iterator[SheetRow]:
        columns, items = _columns(section), self._review.items[section]
        shares = tuple(each.share for each in columns)
        titles = (Cell(each.title * bool(items), tone="quiet") for each in columns[1:])
        title = Cell(SECTION_TITLES[section], Field(section, (), first_fields(section)), "link", strong=True)
        yield SheetRow(RowKey(section), (title, *titles), shares, buttons=("plus",), heading=True)
        for item in items:
            first, *later = item.dosages or [Item("dosages")]
            cells = tuple(self._column(each, first if each.of_dosage else item, item) for each in columns)
            shown = {name for each in columns if not each.of_dosage for name in each.names}
            dosing = {name for each in columns if each.of_dosage for name in each.names}
            details = []
            if section == "drugs" and item.value("role") in SUSPECT_ROLES:
                details.append(self._cell(item, ("indication",), item))
                shown.add("indication")
            details += [*self._rest(item, shown, item), *self._rest(first, dosing, item), *_around(item)]
            yield self._row(item, cells, shares, tuple(details))
            yield from (*self._choices(item, item), *self._choices(first, item))
            for dosage in later:
                cells = (
                    Cell(tr("Another regimen"), tone="quiet"),
                    *(self._column(each, dosage, item) if each.of_dosage else Cell("") for each in columns[1:]),
                )
                rest = tuple(self._rest(dosage, dosing, item))
                yield SheetRow(RowKey("dosages", dosage.ids[0]), cells, shares, rest, continues=True)
                yield from self._choices(dosage, item)

    def _row(
        self,
        item: Item,
        cells: tuple[Cell, ...],
        shares: tuple[float, ...],
        rest: tuple[Cell, ...],
        beside: bool = False,
    ) -> SheetRow:
        waiting = id(item) in self._waiting
        if waiting and self._review.doubt(item) < self._confident:
            icon, tone, state = "circle-help", "warning", tr("Suggested, and doubtful")
        elif waiting:
            icon, tone, state = "circle-dashed", "accent", tr("Suggested")
        elif item.spans or not (item.imported or beside):
            icon, tone, state = "circle-check", "good", tr("Accepted")
        else:
            icon, tone, state = "dot", "quiet", tr("As reported")
        buttons = ("check", "x") if waiting else ("ellipsis",)
        key = RowKey(item.section, item.ids[0])
        return SheetRow(key, cells, shares, rest, beside, icon=icon, tone=tone, state=state, buttons=buttons)

    def _column(self, column: _Column, item: Item, owner: Item) -> Cell:
        if column.names:
            cell = self._cell(item, column.names, owner, column.title)
            return cell if cell.text or item.section != "reactions" else self._implied(cell, item, column.names[0])
        held = ", ".join(_SHORT_CRITERIA.get(name) or display_name(name) for name in self._criteria.get(id(item), ()))
        return Cell(held, Serious(ids=tuple(item.ids)), "choice", column.title, tone="danger" if held else "text")

    def _implied(self, cell: Cell, item: Item, name: str) -> Cell:
        """What an export gives a reaction that has no onset or outcome of its own."""
        if name not in _IMPLIED:
            return cell
        case = self._review.proposed
        reaction = case.reactions[self._places[id(item)]]
        of_the_event = getattr(case.report, _IMPLIED[name]) if len(case.reactions) == 1 else None
        if not (value := getattr(reaction, name) or of_the_event):
            return cell
        words = spoken(FIELD_BY_NAME["reactions"][name], value)
        return replace(cell, text=words, tone="quiet", hint=tr("It follows from the case as a whole"))

    def _cell(self, item: Item, names: tuple[str, ...], owner: Item, label: str = "") -> Cell:
        specs = FIELD_BY_NAME[item.section]
        entries = [item.entries[name] for name in names if item.value(name) is not None]
        words = [spoken(specs[name], item.value(name)) for name in names]
        if names == ("start", "end"):
            text = period(*map(item.value, names))
        else:
            text = item.title if names[0] == "name" else " ".join(filter(None, words))
        text = " ".join(text[:_PARAGRAPH].split()) + "…" * (len(text) > _PARAGRAPH)
        new = () if item.ids else tuple(owner.ids)
        return Cell(
            text,
            Field(item.section, tuple(item.ids), names, new),
            "choice" if len(names) == 1 and specs[names[0]].kind in ("choice", "flag") else "value",
            label or _LABELS.get(names[0]) or specs[names[0]].label,
            tone="warning" if any(entry.conflict for entry in entries) else "text",
            strong=names[0] == "name",
            # In a row that is all suggestion, its icon says so.
            suggested=any(entry.origin == "suggested" for entry in entries) and _partly_settled(owner),
            hint=_ORIGINS[entries[0].origin] if entries else "",
        )

    def _rest(self, item: Item, shown: set[str] | tuple[str, ...], owner: Item) -> Iterator[Cell]:
        regional = (spec for spec in REGIONAL_FIELDS[item.section] if spec.receiver in self._receivers)
        for spec in (*FIELDS[item.section], *regional):
            if spec.name not in shown and item.value(spec.name) is not None and not _repeats(item, spec.name):
                yield self._cell(item, (spec.name,), owner)

    def _choices(self, item: Item, owner: Item) -> Iterator[SheetRow]:
        """Both sides of each disagreement. An outcome or role that the text changes is offered until accepted."""
        for name, entry in item.entries.items():
            other = entry.conflict or (entry.others[0] if entry.others and id(owner) in self._waiting else None)
            if other:
                spec, field = FIELD_BY_NAME[item.section][name], Field(item.section, tuple(item.ids), (name,))
                ours, theirs = (spoken(spec, each.value) or tr("unknown") for each in (entry, other))
                if other.origin == "imported":
                    said = tr("{field}: the follow-up says {value}.", field=spec.label, value=theirs)
                elif entry.others:
                    said = tr("{field}: the text also says {value}.", field=spec.label, value=theirs)
                else:
                    said = tr("{field}: the text says {value}.", field=spec.label, value=theirs)
                cells = (
                    Cell(said, icon="triangle-alert", tone="warning"),
                    Cell(tr("Keep {value}", value=ours), Choice(field, entry.value), "button"),
                    Cell(tr("Use {value}", value=theirs), Choice(field, other.value), "button"),
                )
                yield _line(RowKey(item.section, item.ids[0], name), cells, continues=True)


def _line(key: RowKey, cells: tuple[Cell, ...], continues: bool = False) -> SheetRow:
    return SheetRow(key, (Cell(""),), (0.0,), cells, beside=True, continues=continues)


def trace_of(review: Review, row: SheetRow) -> SheetRow:
    """What stands in the place of a row that has gone, so that nothing slides under the pointer."""
    assert isinstance(row.key, RowKey)
    item, span = review.item([row.key.id]), review.spans.by_id.get(row.key.id)
    if row.key.field:
        said = tr("{field}: settled", field=FIELD_BY_NAME[row.key.section][row.key.field].label)
    elif item and item.section == row.key.section:
        said = tr("Merged into {title}", title=item.title) if item.title else tr("Merged into the row above")
    elif item:
        said = tr("{title}: moved to {section}", title=item.title, section=SECTION_TITLES[item.section])
    elif span and span.state != "rejected" and not span.aside and (sign := review.folded_of(span)):
        said = tr("{title}: now a sign", title=sign.title)
    else:
        columns, details = (tuple(replace(c, key=None, note="") for c in each) for each in (row.columns, row.details))
        icon = "circle-x" * (not row.continues)
        return replace(
            row,
            columns=columns,
            details=details,
            buttons=(),
            struck=True,
            icon=icon,
            tone="faint",
            state=tr("Taken out"),
        )
    return _line(row.key, (Cell(said, tone="faint"),), row.continues)


def _partly_settled(item: Item) -> bool:
    return any(entry.origin != "suggested" for entry in item.entries.values())


def _repeats(item: Item, name: str) -> bool:
    if name == "value":
        result = item.value("result") or ""
        read = (format_value(item.value(name)), spoken(FIELD_BY_NAME["tests"][name], item.value(name)))
        return any(each in result or each.replace(".", ",") in result for each in read)
    if name == "code" and item.section == "tests":
        return (item.value(name).term or "").casefold() == item.name.casefold()
    if name != "text":
        return False
    # The report's own words for the values beside it, such as "bd" for twice daily, say nothing more.
    specs = FIELD_BY_NAME["dosages"]
    held = [each for each in ("dose", "interval", "route", "form") if item.value(each) is not None]
    shown = [spoken(specs[each], item.value(each)) for each in held]
    shown += [
        span.words for each in held if item.entries[each].origin != "entered" for span in item.entries[each].spans
    ]
    return set(_TERM.findall(item.value(name))) <= set(_TERM.findall(" ".join(shown)))


def _around(item: Item) -> Iterator[Cell]:
    """What stands with a row and is no field of it."""
    for at, span in enumerate(other_wordings(item) if item.name else ()):
        yield Cell(" ".join(span.words.split()), Mention(span.id), "chip", tr("Also") * (not at))
    for at, sign in enumerate(item.folded):
        yield _mention(sign, tr("Signs") * (not at))
    lists = {label: item.related.get(name, ()) for name, label in _RELATED.items()}
    lists[tr("Signs")] = () if item.folded else item.related.get("signs", ())
    lists[tr("Situation")] = tuple(map(display_name, getattr(item.imported, "situations", ())))
    yield from (Cell(", ".join(names), label=label) for label, names in lists.items() if names)


def _mention(item: Item, label: str = "") -> Cell:
    return Cell(" ".join(item.title.split()), Mention(item.mentions[0].id), "chip", label)


def _seriousness(review: Review) -> SheetRow:
    criteria, confirmed = review.criteria.values(), review.seriousness_confirmed
    serious = any(each.applies for each in criteria)
    if confirmed:
        verdict = Cell(tr("Serious") if serious else tr("Not serious"), Serious(), tone="danger" if serious else "good")
    elif any(each.unplaced for each in criteria):
        verdict = Cell(tr("Serious, but by which reaction?"), Serious(), tone="warning")
    elif serious or review.imported.report.serious:
        verdict = Cell(tr("Serious, to confirm"), Serious(), tone="warning")
    elif scans.unread(review.imported.scans):
        verdict = Cell(tr("Not known: read the original"), Serious(), tone="warning")
    elif is_unassessed(review):
        verdict = Cell(tr("Not known: read the report"), Serious(), tone="warning")
    elif any(each.predicted for each in criteria):
        verdict = Cell(tr("Seriousness to confirm"), Serious(), tone="warning")
    else:
        verdict = Cell(tr("Not serious, to confirm"), Serious())
    visit = review.triage.outcomes.get("er_visit") if review.triage else None
    hint = tr("An emergency visit is not serious by itself.")
    emergency = Cell("")
    if visit and visit.probability >= 0.1:
        emergency = Cell(
            tr("Emergency visit"), Serious("er_visit"), note=_chance(visit.probability), tone="quiet", hint=hint
        )
    return SheetRow(
        RowKey(SERIOUSNESS, SERIOUSNESS),
        (Cell(tr("Seriousness"), strong=True), verdict, emergency),
        (0.24, 0.43, 0.33),
        tuple(map(_criterion, criteria)),
        grid=23,
        icon="circle-check" if confirmed else "circle-dashed",
        tone="good" if confirmed else "accent",
        state=tr("Confirmed") if confirmed else tr("To confirm"),
        buttons=("ellipsis",) if confirmed else ("check", "ellipsis"),
    )


def _criterion(criterion: Criterion) -> Cell:
    chance = criterion.probability
    note = _chance(chance) if chance is not None and chance >= 0.005 else ""
    grounds = {
        tr("The source reported it."): criterion.reported,
        tr("The text states it."): criterion.stated,
        tr("The model predicts it."): criterion.predicted and not criterion.stated,
        tr("Words that could mean it were set aside."): criterion.set_aside,
        tr("A reviewer has ruled it out."): criterion.confirmed and criterion.proposed and not criterion.applies,
    }
    doubted = criterion.unplaced or (criterion.predicted and not criterion.applies)
    return Cell(
        display_title(criterion.name),
        Serious(criterion.name),
        "tick",
        note=note or (tr("stated") if criterion.stated else tr("set aside") * bool(criterion.set_aside)),
        icon="square-check" if criterion.applies else "square",
        tone="warning" if doubted else "danger" if criterion.applies else "text",
        hint=" ".join(words for words, holds in grounds.items() if holds),
    )


def _chance(probability: float) -> str:
    return percent(min(max(probability, 0.01), 0.99))
