"""The cases of one patient's rows as a single case. Nothing that a row said is dropped."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from app.case.fields import english_value
from app.case.model import CRITERIA, Case, Drug, Part, Reaction
from inference.text.folding import fold_key
from resources.translations import for_storage

P = TypeVar("P", bound=Part)
Listed = TypeVar("Listed", Drug, Reaction)

_UNSAID: tuple[object, ...] = (None, (), {})
_COMPARED = 20  # earlier ones of the same name, which keeps the time linear
# Where rows differ, the earliest date and the graver answer stand.
_CHOICE = {"received": min, "day_zero": min, "onset": min, "serious": max, "emergency_visit": max}


def merge_rows(rows: Mapping[int, Case]) -> Case:
    """The cases are by the numbers of their rows."""
    if len(rows) == 1:
        return _with_outcomes(next(iter(rows.values())))
    held = [set(_criteria(case)) for case in rows.values() if case.reactions]
    differ = any(each != held[0] for each in held)
    rows = {number: _on_reactions(case, differ) for number, case in rows.items()}
    cases = list(rows.values())
    notes = _texts((case.notes for case in cases), "; ")
    parts: dict[str, Any] = {
        name: _single({number: getattr(case, name) for number, case in rows.items()}, name, notes)
        for name in ("report", "reporter", "patient")
    }
    answers = sorted((pair for case in cases for pair in case.seriousness.items()), key=lambda pair: pair[1])
    return replace(
        cases[0],
        narrative="\n\n".join(dict.fromkeys(case.narrative for case in cases if case.narrative)),
        sections=_texts((case.sections for case in cases), "\n\n"),
        seriousness=dict(sorted(dict(answers).items())),
        reactions=listed_once([reaction for case in cases for reaction in case.reactions]),
        drugs=listed_once([drug for case in cases for drug in case.drugs]),
        assessments=tuple({repr(each): each for case in cases for each in case.assessments}.values()),
        notes=dict(sorted(notes.items())),
        **parts,
    )


def _with_outcomes(case: Case) -> Case:
    """A lone row's outcome is that of the reactions that it names. It stays the event's too, for the narrative's."""
    outcome = case.report.outcome
    # A death does not make every reaction of the row fatal.
    if not outcome or (outcome == "fatal" and len(case.reactions) > 1):
        return case
    criteria = _criteria(case) if outcome == "fatal" else ()
    reactions = (
        each if each.outcome else replace(each, outcome=outcome, criteria=each.criteria or criteria)
        for each in case.reactions
    )
    return replace(case, reactions=tuple(reactions))


def _criteria(case: Case) -> tuple[str, ...]:
    return tuple(name for name in CRITERIA if case.seriousness.get(name))


def _on_reactions(case: Case, with_criteria: bool) -> Case:
    """Beside other rows, a row's onset and outcome are about its own reaction. So are criteria that rows differ in."""
    if not case.reactions:
        return case
    report, is_alone = case.report, len(case.reactions) == 1
    # A death does not make every reaction of the row fatal.
    outcome = report.outcome if is_alone or report.outcome != "fatal" else None
    criteria = _criteria(case) if is_alone and with_criteria else ()
    reactions = tuple(
        replace(
            each, start=each.start or report.onset, outcome=each.outcome or outcome, criteria=each.criteria or criteria
        )
        for each in case.reactions
    )
    return replace(
        case, reactions=reactions, report=replace(report, onset=None, outcome=None if outcome else report.outcome)
    )


def _texts(tables: Iterable[Mapping[str, str]], between: str) -> dict[str, str]:
    gathered: dict[str, dict[str, None]] = {}
    for table in tables:
        for label, text in table.items():
            gathered.setdefault(label, {})[text] = None
    return {label: between.join(texts) for label, texts in gathered.items()}


def _single(parts: Mapping[int, P], section: str, notes: dict[str, str]) -> P:
    """A value that gives way to another row's is added to `notes`."""
    first = next(iter(parts.values()))
    chosen = {}
    for name in first.__struct_fields__:
        said = {number: value for number, part in parts.items() if (value := getattr(part, name)) not in _UNSAID}
        if values := list(said.values()):
            chosen[name] = "fatal" if name == "outcome" and "fatal" in values else _CHOICE.get(name, _first)(values)
            label = f"{section} {name}".replace("_", " ").capitalize()
            notes |= {
                for_storage("{label}, row {n}", label=label, n=n): english_value(value)
                for n, value in said.items()
                if value != chosen[name]
            }
    return replace(first, **chosen)


def _first(values: Sequence[Any]) -> Any:
    return values[0]


def listed_once(parts: Sequence[Listed]) -> tuple[Listed, ...]:
    """A drug or reaction that several rows repeat is listed once, unless the rows contradict each other about it."""
    found: list[Listed] = []
    places: dict[str, list[int]] = {}
    for part in parts:
        same_name = places.setdefault(fold_key(part.name), [])
        for at in same_name[-_COMPARED:]:
            if both := _combined(found[at], part):
                found[at] = both
                break
        else:
            same_name.append(len(found))
            found.append(part)
    return tuple(found)


def _combined(first: Listed, second: Listed) -> Listed | None:
    changes: dict[str, Any] = {}
    known: Any
    value: Any
    for name, value in asdict(second).items():
        known = getattr(first, name)
        if name == "name" or value in _UNSAID or value == known:
            continue
        if isinstance(value, tuple):
            changes[name] = (*known, *(each for each in value if each not in known))
        elif known is None:
            changes[name] = value
        else:
            return None
    return replace(first, **changes)
