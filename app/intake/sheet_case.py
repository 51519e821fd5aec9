"""One row of a sheet as a case."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from app.case.model import CRITERIA, Case, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.errors import UserError
from app.intake import cells, columns, decoding, limits, texts
from app.intake.records import Record
from inference.analysis import DateOrder, Quantity

T = TypeVar("T")

# Where these are the headers, nobody weighs in pounds.
_METRIC = re.compile("poids|taille|[가-힣]")
_SHORT = 100
_BETWEEN_NAMES = re.compile("[;\n|]")
_WORD = re.compile(r"[^\W\d]{3}|[가-힣]")


@dataclass(frozen=True)
class Layout:
    """By header: what a column fills, how its doubtful dates are read, and its decimal mark."""

    targets: Mapping[str, str | None]
    orders: Mapping[str, DateOrder | None]
    marks: Mapping[str, str | None]


class _Cells(cells.Reader):
    """A row's cells by their target. What is never asked for ends among the notes."""

    def __init__(self, row: Sequence[str], layout: Layout) -> None:
        super().__init__()
        self.layout, targets = layout, layout.targets
        self._given: defaultdict[str | None, list[tuple[str, str]]] = defaultdict(list)
        for (header, target), cell in zip(targets.items(), row, strict=False):
            if text := texts.tidy(cell):
                self._given[target].append((header, text))
        for number, cell in enumerate(row[len(targets) :], len(targets) + 1):
            if text := texts.tidy(cell):
                self._given[None].append((f"Column {number}", text))

    def take(self, target: str) -> tuple[str, str]:
        return given.pop(0) if (given := self._given.get(target)) else ("", "")

    def text(self, target: str) -> str | None:
        header, text = self.take(target)
        if text and cells.is_unknown(text):
            self.notes[header] = text
            return None
        return text or None

    def passage(self, target: str) -> str:
        if not self._given.get(target):
            return ""
        first, *others = self._given.pop(target)
        return "\n\n".join((first[1], *(f"{header}: {text}" for header, text in others)))

    def names(self, target: str) -> list[str]:
        """A comma does not part them, since it is in names such as "rash, maculopapular"."""
        listed = (
            name.strip() for _ in list(self._given[target]) for name in _BETWEEN_NAMES.split(self.text(target) or "")
        )
        return list(dict.fromkeys(filter(None, listed)))

    def read(self, target: str, read: Callable[[str], T | None]) -> T | None:
        return self.value(*self.take(target), read) if target in self._given else None

    def day(self, target: str) -> str | None:
        header, text = self.take(target)
        return self.date(header, text, self.layout.orders.get(header))

    def measure(self, target: str, usual: str, stated: str | None = None) -> Quantity | None:
        header, text = self.take(target)
        if not text:
            return None
        plain = target == "age" or _METRIC.search(header.lower())
        unit = stated or columns.unit_in(header) or (usual if plain else None)
        return self.value(header, text, lambda text: cells.amount(target, text, unit, self.layout.marks[header]))

    def has(self, target: str, pattern: str = ".") -> bool:
        return any(re.search(pattern, text) for _, text in self._given[target])

    def all_notes(self) -> dict[str, str]:
        return dict(sorted((self.notes | dict(pair for pairs in self._given.values() for pair in pairs)).items()))


def record(row: Sequence[str], layout: Layout, origin: str) -> Record:
    given = _Cells(row, layout)
    narrative = given.passage("narrative")
    sections = {heading: text for target, heading in columns.SECTION_OF.items() if (text := given.passage(target))}
    outcome = given.read("outcome", cells.outcome)
    serious, seriousness = _seriousness(given, outcome)
    case = Case(
        "sheet",
        given.take("id")[1],
        narrative,
        sections=sections,
        report=Report(
            received=given.day("received"),
            day_zero=given.day("day_zero"),
            country=given.read("country", cells.country),
            onset=given.day("onset"),
            outcome=outcome,
            emergency_visit=given.read("emergency_visit", cells.flag),
            serious=serious,
        ),
        reporter=_reporter(given),
        patient=_patient(given),
        seriousness=seriousness,
        reactions=tuple(Reaction(name) for name in given.names("reaction")),
        drugs=_drugs(given),
    )
    if not (narrative or sections or case.reactions or case.drugs or serious or any(seriousness.values())):
        raise UserError("It has no narrative, drug or reaction.")
    notes = given.all_notes()
    target = layout.targets.get
    if telling := [f"{header}: {text}" for header, text in notes.items() if _may_be_grave(target(header), text)]:
        heading = columns.SECTION_OF["comments"]
        sections = sections | {heading: "\n\n".join(filter(None, (sections.get(heading), *telling)))}
    limits.check_length(narrative, *sections.values())
    case = replace(case, sections=sections, notes=notes)
    case = case if case.id else texts.with_id(case, "Row")
    return Record(case, origin, warnings=(*given.warnings, *decoding.damage(*row)))


def _may_be_grave(target: str | None, text: str) -> bool:
    """Notes are not analysed, so one that may tell of a death is also put among the comments."""
    if target in ("outcome", "serious", *CRITERIA):
        return not cells.is_unknown(text)
    return target is None and bool(_WORD.search(text)) and cells.choice("outcome", text[:_SHORT]) == "fatal"


def _seriousness(given: _Cells, outcome: str | None) -> tuple[bool | None, dict[str, bool]]:
    """Where two cells disagree, the graver one stands, for the reviewer to lower."""
    criteria = {name: held for name in CRITERIA if (held := given.read(name, cells.flag)) is not None}
    header, listed = given.take("serious")
    said = {given.value(header, part.strip(), _criterion) for part in re.split("[;,\n|]", listed)}
    if header in given.notes:
        given.notes[header] = listed
    if outcome == "fatal" or given.has("death_date", r"[1-9]"):
        said.add("death")
    for name in CRITERIA:
        if name in said:
            if criteria.get(name) is False:
                given.warnings.append(f'"{columns.TARGETS[name]}" says no, but another cell says yes. Yes was taken.')
            criteria[name] = True
    return True if "serious" in said else False if "non_serious" in said else None, criteria


def _criterion(text: str) -> str | None:
    if (flag := cells.flag(text)) is not None:
        return "serious" if flag else "non_serious"
    if (target := columns.named(text)) in CRITERIA:
        return target
    if cells.choice("outcome", text) == "fatal":
        return "death"
    if cells.choice("hospitalisation", text) in ("admitted", "prolonged"):
        return "hospitalisation"
    return cells.choice("seriousness", text)


def _reporter(given: _Cells) -> Reporter:
    name = given.text("reporter")
    # A column called "Reporter" often holds the profession.
    profession = cells.qualification(name) if name else None
    return Reporter(
        family_name=None if profession else name,
        organisation=given.text("organisation"),
        qualification=given.read("qualification", cells.qualification) or profession,
    )


def _patient(given: _Cells) -> Patient:
    return Patient(
        initials=given.take("initials")[1] or None,
        record_number=given.text("record_number"),
        birth_date=given.day("birth_date"),
        age=given.measure("age", "years", given.take("age_unit")[1] if given.has("age") else None),
        sex=given.read("sex", partial(cells.choice, "sex")),
        weight=given.measure("weight", "kg"),
        height=given.measure("height", "cm"),
        death_date=given.day("death_date"),
        cause_of_death=given.text("cause_of_death"),
    )


def _drugs(given: _Cells) -> tuple[Drug, ...]:
    names = given.names("drug")
    if len(names) != 1:
        # Nothing says which drug a dose or a date belongs to, so these stay notes.
        return tuple(Drug(name, role="suspect") for name in names)
    header, amount = given.take("dose")
    if (unit := columns.unit_in(header)) and cells.BARE_NUMBER.fullmatch(amount):
        amount = f"{amount} {unit}"
    frequency, route = given.text("frequency") or "", given.text("route")
    mark = given.layout.marks.get(header)
    dose = cells.amount("dose", amount, None, mark) if amount else None
    if cells.is_doubtful_amount(amount, mark):
        given.warnings.append(f'{header} "{amount[:40]}" could have thousands or decimals. Only its words are kept.')
    dosage = Dosage(
        dose=dose if dose and dose.basis == "administration" else None,
        interval=cells.quantity("frequency", frequency) if frequency else None,
        start=given.day("drug_start"),
        end=given.day("drug_end"),
        route=route and (cells.choice("route", route) or route),
        lot=given.text("lot"),
        text=f"{amount} {frequency}".strip() or None,
    )
    action = given.read("action", partial(cells.choice, "action"))
    dosages = () if dosage == Dosage() else (dosage,)
    return (Drug(names[0], role="suspect", indication=given.text("indication"), action=action, dosages=dosages),)
