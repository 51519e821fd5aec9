"""One row of a sheet as a case."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from msgspec.structs import replace

from app.case.model import CRITERIA, Assessment, Case, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.intake import cells, columns, joined_cells, plain_text, seriousness_cells
from app.intake.layout import Layout
from app.intake.row_merging import Listed
from app.io import decoding
from inference.analysis import Quantity
from inference.text.folding import HANGUL
from resources.translations import for_storage, tr, tr_later, tr_stored

T = TypeVar("T")

_SHORT = 100
_BETWEEN_NAMES = re.compile("[;\n|]")
_WORD = re.compile(rf"[^\W\d]{{3}}|[{HANGUL}]")
_NOTHING_SAID = seriousness_cells.SeriousnessCell()
_NO_DOSAGE, _NO_REPORTER = Dosage(), Reporter()
_CRITERIA, _OF_DRUG = frozenset(CRITERIA), frozenset(columns.OF_DRUG)
_OF_REPORTER = frozenset(("reporter", "organisation", "qualification"))
# Concomitant drugs that are more than names go among the other medicines.
_OF_SECTIONS = frozenset((*columns.SECTION_OF, "concomitant"))
_BARE_NAME = re.compile(r"(?:[^\W\d]|-)+")


class _Cells(cells.CellReader):
    """A row's cells by their target. What is never asked for ends among the notes.

    Where a method takes `of`, that is the header of the drug or reaction whose own column is wanted.
    """

    def __init__(self, row: Sequence[str], layout: Layout) -> None:
        super().__init__(layout.keeps_notes)
        self.layout, targets = layout, layout.targets
        self.assessments: list[Assessment] = []
        self._given: defaultdict[tuple[str | None, str | None], list[tuple[str, str]]] = defaultdict(list)
        for (header, target), cell in zip(targets.items(), row, strict=False):
            if text := plain_text.normalise_text(cell):
                if layout.crosses_deny and target in columns.ANSWERS and text in cells.CROSSES:
                    text = "no"
                if target in joined_cells.TARGETS and (parts := joined_cells.parted(target, header, text)):
                    for own, part in parts.items():
                        self._given[own, None].append((header, part))
                else:
                    self._given[target, layout.owners.get(header)].append((header, text))
        for number, cell in enumerate(row[len(targets) :], len(targets) + 1):
            if text := plain_text.normalise_text(cell):
                self._given[None, None].append((for_storage("Column {n}", n=number), text))

    def take(self, target: str, of: str | None = None) -> tuple[str, str]:
        return given.pop(0) if (given := self._given.get((target, of))) else ("", "")

    def take_all(self, target: str) -> list[tuple[str, str]]:
        return self._given.pop((target, None), [])

    def add(self, target: str, header: str, text: str) -> None:
        self._given[target, None].append((header, text))

    def give(self, targets: Sequence[str], owner: str) -> None:
        """Makes the shared columns of these targets one drug's own."""
        for target in targets:
            if shared := self._given.pop((target, None), None):
                self._given[target, owner] += shared

    def text(self, target: str, of: str | None = None) -> str | None:
        return self.known(*self.take(target, of)) if (target, of) in self._given else None

    def known(self, header: str, text: str) -> str | None:
        if text and cells.is_unknown(text):
            self.notes[header] = text
            return None
        return text or None

    def passage(self, target: str) -> str:
        if not (given := self.take_all(target)):
            return ""
        return "\n\n".join(f"{header}: {text}" if at else text for at, (header, text) in enumerate(given))

    def names(self, header: str, text: str) -> list[str]:
        """A comma does not part them, since it is in names such as "rash, maculopapular"."""
        return list(filter(None, map(str.strip, _BETWEEN_NAMES.split(self.known(header, text) or ""))))

    def read(self, target: str, read: Callable[[str], T | None], of: str | None = None) -> T | None:
        return self.value(*self.take(target, of), read) if (target, of) in self._given else None

    def day(self, target: str, of: str | None = None) -> str | None:
        if not self._given.get((target, of)):
            return None
        header, text = self.take(target, of)
        return self.date(header, text, *self.layout.dates[header])

    def measure(self, target: str, usual: str, stated: str | None = None) -> Quantity | None:
        if not self._given.get((target, None)):
            return None
        header, text = self.take(target)
        # Where the headers are French or Korean, nobody weighs in pounds.
        plain = target == "age" or columns.language(header)
        unit = stated or columns.unit_in(header) or (usual if plain else None)
        return self.value(header, text, lambda text: cells.amount(target, text, unit, self.layout.marks.get(header)))

    def seriousness(self, target: str, of: str | None = None) -> seriousness_cells.SeriousnessCell:
        if not self._given.get((target, of)):
            return _NOTHING_SAID
        header, text = self.take(target, of)
        found = seriousness_cells.read(text)
        if target == "outcome" and cells.flag(text) is not None:
            found = seriousness_cells.SeriousnessCell(is_whole=False)  # a bare yes or no is no outcome
        if not found.is_whole:
            in_part = tr_later('{label} "{text}" could not be read in full.')
            self.keep(header, text, in_part if found.answers else cells.UNREADABLE)
        return found

    def has(self, target: str, pattern: str = ".", of: str | None = None) -> bool:
        given = self._given.get((target, of))
        return given is not None and any(re.search(pattern, text) for _, text in given)

    def has_any(self, targets: frozenset[str]) -> bool:
        """Whether the sheet has such a column at all. Most have few, and asking each row for the rest takes long."""
        return not targets.isdisjoint(self.layout.present)

    def all_notes(self) -> dict[str, str]:
        if not (self.notes or any(self._given.values())):
            return {}
        return dict(sorted((self.notes | dict(pair for pairs in self._given.values() for pair in pairs)).items()))


def read(row: Sequence[str], layout: Layout) -> tuple[Case, list[str]]:
    """What the row says, which may be only a part of its patient's case, and the warnings."""
    given = _Cells(row, layout)
    drugs = _drugs(given)
    narrative = given.passage("narrative")
    headings = columns.SECTION_OF.items() if given.has_any(_OF_SECTIONS) else ()
    sections = {heading: text for target, heading in headings if (text := given.passage(target))}
    reactions, said = _reactions(given)
    event = given.seriousness("outcome")
    serious, seriousness = _seriousness(given, [*said, event, given.seriousness("serious")])
    # With several drugs, one column's assessment is of the case as a whole.
    assessments = [*given.assessments, *([_assessment(result, None)] if (result := given.text("causality")) else ())]
    if len(reactions) == 1:
        assessments = [replace(each, reaction=reactions[0].name) if each.drug else each for each in assessments]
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
            outcome=event.outcome,
            emergency_visit=given.read("emergency_visit", cells.flag),
            serious=serious,
        ),
        reporter=_reporter(given),
        patient=_patient(given),
        seriousness=seriousness,
        reactions=reactions,
        drugs=drugs,
        assessments=tuple(assessments),
    )
    warnings = [*given.warnings, *decoding.decoding_warnings("".join(row))]
    if not (notes := given.all_notes()):
        return case, warnings
    target = layout.targets.get
    if telling := [
        f"{header}: {text}" for header, text in notes.items() if _may_be_grave(target(header), header, text)
    ]:
        heading = columns.SECTION_OF["comments"]
        sections[heading] = "\n\n".join(filter(None, (sections.get(heading), *telling)))
    return replace(case, sections=sections, notes=notes), warnings


def _assessment(result: str, drug: str | None) -> Assessment:
    """It has no method, since "probable" is a word of several."""
    return Assessment(result=cells.causality(result) or result, drug=drug, source="reporter")


def _may_be_grave(target: str | None, header: str, text: str) -> bool:
    """Notes are not analysed, so one that may tell of a death is also put among the comments."""
    if target in ("outcome", "serious", *CRITERIA):
        return not cells.is_unknown(text)
    if target is None and columns.speaks_of("survival", header) and cells.flag(text) is False:
        return True
    if target is None and columns.speaks_of("death", header) and (cells.flag(text) or _is_day(text)):
        return True
    return target is None and bool(_WORD.search(text)) and seriousness_cells.read(text[:_SHORT]).outcome == "fatal"


def _is_day(text: str) -> bool:
    return len(text) <= _SHORT and cells.written_date(text) is not None


def _reactions(given: _Cells) -> tuple[tuple[Reaction, ...], list[seriousness_cells.SeriousnessCell]]:
    """The reactions, and all that their own columns say of outcome and seriousness."""
    reactions, said = [], []
    named = dict(given.take_all("reaction"))
    for header in (header for header, target in given.layout.targets.items() if target == "reaction"):
        names = given.names(header, named.get(header, ""))
        event, criteria = given.seriousness("outcome", header), given.seriousness("serious", header)
        said += [event, criteria]
        named_criteria = CRITERIA if event.answers or criteria.answers else ()
        held = tuple(name for name in named_criteria if event.answers.get(name) or criteria.answers.get(name))
        start = given.day("onset", header) if names else None
        if len(names) > 1 and "death" in held:
            # A death does not make every reaction of the cell fatal.
            reactions += [Reaction(name, start=start) for name in names]
        else:
            reactions += [Reaction(name, start=start, outcome=event.outcome, criteria=held) for name in names]
    return _distinct(reactions), said


def _seriousness(
    given: _Cells, said: Sequence[seriousness_cells.SeriousnessCell]
) -> tuple[bool | None, dict[str, bool]]:
    """Where two cells disagree, the graver one stands, for the reviewer to lower."""
    asked = CRITERIA if given.has_any(_CRITERIA) else ()
    boxes = {
        name: held for name in asked if (held := given.read(name, partial(seriousness_cells.box, name))) is not None
    }
    answers = [pair for each in said for pair in each.answers.items()]
    if given.has("death_date", r"[1-9]"):
        answers.append(("death", True))
    criteria = dict(boxes)
    for name in ("serious", *CRITERIA) if answers else ():
        if held_by := [held for each, held in answers if each == name]:
            if any(held_by) and boxes.get(name) is False:
                given.warnings.append(
                    tr(
                        '"{label}" says no, but another cell says yes. Yes was taken.',
                        label=tr_stored(columns.TARGETS[name]),
                    )
                )
            criteria[name] = any(held_by) or boxes.get(name, False)
    return criteria.pop("serious", None), criteria


def _reporter(given: _Cells) -> Reporter:
    if not given.has_any(_OF_REPORTER):
        return _NO_REPORTER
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
        cause_of_death=_cause_of_death(given),
    )


def _cause_of_death(given: _Cells) -> str | None:
    """A cause makes the case a death, and "none" or "not applicable" is no cause."""
    header, text = given.take("cause_of_death")
    if text and (cells.is_nothing(text) or cells.is_alive(text) or cells.flag(text) is False or text in cells.CROSSES):
        given.notes[header] = text
        return None
    return given.known(header, text)


def _drugs(given: _Cells) -> tuple[Drug, ...]:
    named = {header: given.names(header, text) for header, text in given.take_all("drug")}
    suspects = [header for header, names in named.items() for _ in set(names)]
    if len(suspects) == 1 and given.has_any(_OF_DRUG):
        given.give(columns.OF_DRUG, suspects[0])
    # One column of roles may serve several columns of drugs.
    shared = iter(_roles(given, None, sum(map(len, named.values()))) if suspects and given.has("role") else ())
    drugs = []
    for header, names in named.items():
        if names:
            drugs += _drug(given, header, names, list(islice(shared, len(names))) or _roles(given, header, len(names)))
    return _distinct([*drugs, *_concomitants(given)])


def _distinct(parts: Sequence[Listed]) -> tuple[Listed, ...]:
    if len({part.name for part in parts}) == len(parts):
        return tuple(parts)
    return tuple({repr(part): part for part in parts}.values())


def _concomitants(given: _Cells) -> Iterator[Drug]:
    """Plain names are drugs. Anything wordier, such as "ramipril 5 mg for years", is left to the analysis."""
    for header, text in given.take_all("concomitant"):
        names = [name.strip() for name in re.split("[;,|\n]", text) if name.strip()]
        has_details = len(names) == 1 and any(given.has(target, of=header) for target in columns.OF_DRUG)
        plain = has_details or all(map(_BARE_NAME.fullmatch, names))
        if plain and not any(cells.is_unknown(name) or cells.is_nothing(name) or cells.flag(name) for name in names):
            yield from _drug(given, header, names, _roles(given, header, len(names)))
        else:
            given.add("other_medicines", header, text)


def _roles(given: _Cells, of: str | None, count: int) -> list[str | None]:
    """One role for all the drugs of a cell, or a list as long as theirs. One that cannot be read is unknown."""
    header, text = given.take("role", of)
    targets = given.layout.targets
    if not text:
        if targets.get(of or "") == "concomitant":
            return ["concomitant"] * count
        # A blank in a column of roles is no suspicion, unless the drug's own header says so.
        return ["suspect" if "role" not in targets.values() or columns.says_suspect(of or "") else None] * count
    if (is_suspect := cells.flag(text)) is not None and columns.asks_if_suspect(header):
        return ["suspect" if is_suspect else "concomitant"] * count
    roles = [cells.role(part) for part in re.split("[;,|\n]", text)]
    if None in roles or len(roles) not in (1, count):
        given.keep(header, text, tr_later('{label} "{text}" could not be read as each drug\'s role.'))
        return [None] * count
    return roles * count if len(roles) == 1 else roles


def _drug(given: _Cells, of: str, names: Sequence[str], roles: Sequence[str | None]) -> list[Drug]:
    """The drugs of one cell."""
    if not given.has_any(_OF_DRUG) and len(names) == 1:
        return [Drug(names[0], role=roles[0])]
    if len(set(names)) != 1:
        # Nothing says which drug a dose or a date belongs to, so these stay notes.
        return [Drug(name, role=role) for name, role in zip(names, roles, strict=True)]
    header, amount = given.take("dose", of)
    if (unit := columns.unit_in(header)) and cells.BARE_NUMBER.fullmatch(amount):
        amount = f"{amount} {unit}"
    frequency, route = given.text("frequency", of) or "", given.text("route", of)
    mark = given.layout.marks.get(header)
    regimen = joined_cells.regimen(amount, mark)
    if cells.is_doubtful_amount(amount, mark):
        given.warn(
            tr_later('{label} "{text}" could have thousands or decimals. Only its words are kept.'), header, amount
        )
    dosage = Dosage(
        dose=regimen.dose,
        interval=cells.quantity("frequency", frequency) if frequency else regimen.interval,
        start=given.day("drug_start", of),
        end=given.day("drug_end", of),
        route=(cells.choice("route", route) or route) if route else regimen.route,
        lot=given.text("lot", of),
        text=f"{amount} {frequency}".strip() or None,
    )
    action = given.read("action", partial(cells.choice, "action"), of)
    dosages = () if dosage == _NO_DOSAGE else (dosage,)
    if result := given.text("causality", of):
        given.assessments.append(_assessment(result, names[0]))
    return [Drug(names[0], role=roles[0], indication=given.text("indication", of), action=action, dosages=dosages)]
