"""A form's values as a case. They are read as the cells of a sheet are."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from app.case.model import Assessment, Case, Drug, Reaction
from app.intake import cells, columns, joined_cells, row_merging, sheet_case
from app.intake.layout import Layout
from inference.analysis import DateOrder
from inference.scheme import SUSPECT_ROLES
from inference.text.rule_files import either, merged
from inference.values.dates import preferences
from resources.translations import for_storage

SOURCE = "form"
_RECHALLENGES = {"Yes": "recurred", "No": "did_not_recur", "Not applicable": "not_done"}
_WORDS = merged("forms")
_FROM = re.compile(rf"^{either(_WORDS['from'])}\b:?\s*", re.IGNORECASE)
_TO = re.compile(rf"(?:^|\s){either(_WORDS['to'])}\b:?\s*|\s*[-–—/~;,]\s*|\n", re.IGNORECASE)
_ONGOING = re.compile(either(_WORDS["ongoing"]), re.IGNORECASE)


class Cell(NamedTuple):
    label: str
    target: str | None
    text: str
    # The drug or reaction that it is about: its role or "reaction", its number, and the number of its regimen.
    drug: tuple[str, int, int] | None = None
    per_day: bool = False  # an amount alone is a day's total


def read(
    given: Sequence[Cell], order: DateOrder | None, mark: str | None = None, keeps_notes: bool = True
) -> tuple[Case, list[str]]:
    """The case, which may have no id, and the warnings. `mark` is the decimal mark where no amount shows one."""
    return _Reading([part for cell in given for part in _parted(cell)], order, mark, keeps_notes).case()


class _Reading:
    def __init__(self, given: Sequence[Cell], order: DateOrder | None, mark: str | None, keeps_notes: bool) -> None:
        self._keeps_notes = keeps_notes
        self._groups: dict[tuple[str, int, int] | None, list[Cell]] = {None: []}
        for cell in given:
            self._groups.setdefault(cell.drug, []).append(cell)
        self._dates = preferences(cells.written_dates(c.text for c in given if c.target in columns.DATES), order)
        marks = cells.decimal_marks(cell.text for cell in given if cell.target in columns.AMOUNTS)
        self._mark = min(marks) if len(marks) == 1 else None if marks else mark
        self._warnings: list[str] = []

    def case(self) -> tuple[Case, list[str]]:
        own = self._groups.pop(None)
        drugs, reactions, assessments, notes = list[Drug](), list[Reaction](), list[Assessment](), dict[str, str]()
        seriousness: dict[str, bool] = {}
        for key, group in sorted((key, group) for key, group in self._groups.items() if key):
            role, number, regimen = key
            if role == "reaction":
                part = self._row(group)
                held = tuple(name for name, applies in part.seriousness.items() if applies)
                said = {"start": part.report.onset, "outcome": part.report.outcome, "criteria": held}
                reactions += [replace(each, **said) for each in part.reactions]
                seriousness |= dict.fromkeys(held, True)
            else:
                names = [cell for cell in self._groups.get((role, number, 0), ()) if regimen and cell.target == "drug"]
                part = self._row([*names, *group], role)
                drugs += [replace(each, **_texts("drug", group)) for each in part.drugs]
                answers = [cell.text for cell in group if cell.target == "rechallenge" and cell.text in _RECHALLENGES]
                assessments += [
                    Assessment(drug=each.name, rechallenge=_RECHALLENGES[said])
                    for each in part.drugs
                    for said in answers
                ]
            notes |= part.notes
            own += [Cell(heading, "comments", text) for heading, text in part.sections.items()]
        case = self._row(own)
        return replace(
            case,
            source=SOURCE,
            report=replace(case.report, **_texts("report", own)),
            reporter=replace(case.reporter, **_texts("reporter", own)),
            seriousness=case.seriousness | seriousness,
            reactions=(*reactions, *case.reactions),
            drugs=row_merging.listed_once(
                [*sorted(drugs, key=lambda each: each.role not in SUSPECT_ROLES), *case.drugs]
            ),
            assessments=(*case.assessments, *assessments),
            notes=dict(sorted((notes | case.notes).items())),
        ), list(dict.fromkeys(self._warnings))

    def _row(self, group: Sequence[Cell], role: str | None = None) -> Case:
        if role and any(cell.target == "drug" for cell in group):
            group = group if any(cell.target == "role" for cell in group) else [*group, Cell("Role", "role", role)]
        elif role:
            group = [cell._replace(target=None) for cell in group]
        row: dict[str, Cell] = {}
        for cell in filter(lambda each: not _is_set_directly(each), group):
            row[cell.label if cell.label not in row else f"{cell.label} ({len(row)})"] = cell
        targets = {label: cell.target if cell.target in columns.TARGETS else None for label, cell in row.items()}
        layout = Layout(
            targets,
            dict.fromkeys(row, (self._dates, None)),
            dict.fromkeys(row, self._mark),
            {},
            False,
            self._keeps_notes,
        )
        case, warnings = sheet_case.read([self._text(cell) for cell in row.values()], layout)
        self._warnings += warnings
        return case

    def _text(self, cell: Cell) -> str:
        regimen = joined_cells.regimen(cell.text, self._mark) if cell.per_day else None
        # 300 mg as a daily dose may have been 150 mg twice.
        return f"{cell.text} (daily total)" if regimen and regimen.dose and not regimen.interval else cell.text


def _is_set_directly(cell: Cell) -> bool:
    if cell.target == "reporter.country":
        return cells.country(cell.text) is not None
    return "." in (cell.target or "") or (cell.target == "rechallenge" and cell.text in _RECHALLENGES)


def _texts(part: str, group: Sequence[Cell]) -> dict[str, Any]:
    direct = (cell for cell in group if (cell.target or "").startswith(f"{part}.") and _is_set_directly(cell))
    found = {(cell.target or "").partition(".")[2]: cell.text for cell in direct}
    return found | ({"country": cells.country(found["country"])} if "country" in found else {})


def _parted(cell: Cell) -> Iterator[Cell]:
    """A period is its two dates."""
    if cell.target != "period":
        yield cell
        return
    text = _FROM.sub("", cell.text.strip()) if len(cell.text) <= cells.LONGEST else ""
    splits = [(text[: at.start()], text[at.end() :]) for at in _TO.finditer(text)]
    # Two whole dates are sought first, since "03/2024 - 04/2024" has other places at which it could be cut.
    sound = [pair for pair in splits if all(cells.written_date(half.strip()) or _is_open(half) for half in pair)]
    pairs = [(text, "")] if cells.written_date(text) else sound
    if len(pairs) != 1:
        yield cell._replace(target=None)
        return
    labels = for_storage("{label}, from", label=cell.label), for_storage("{label}, to", label=cell.label)
    for target, label, half in zip(("drug_start", "drug_end"), labels, map(str.strip, pairs[0]), strict=True):
        if half:
            yield Cell(label, None if _is_open(half) else target, half, cell.drug)


def _is_open(end: str) -> bool:
    return not end.strip() or cells.is_unknown(end) or bool(_ONGOING.fullmatch(end.strip()))
