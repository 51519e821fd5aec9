"""A case as it stands after its follow-ups. Nothing that an earlier version said is dropped."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from app.case.model import Case, Part
from inference.sentences import sentences

P = TypeVar("P", bound=Part)

SINGLE_SECTIONS = ("report", "reporter", "patient", "parent")
LIST_SECTIONS = ("reactions", "drugs", "tests", "history", "assessments")


def current(versions: Sequence[Case]) -> Case:
    return reduce(merge, versions)


def merge(earlier: Case, later: Case) -> Case:
    """The later version's values win. Each list keeps its order and only grows, since decisions point into it."""
    changes: dict[str, Any] = {name: _overlay(getattr(earlier, name), getattr(later, name)) for name in SINGLE_SECTIONS}
    changes |= {name: _extend(getattr(earlier, name), getattr(later, name)) for name in LIST_SECTIONS}
    first, second = earlier.report, later.report
    restarted = second.latest_information or (second.day_zero if first.day_zero else None)
    changes["report"] = replace(
        changes["report"],
        received=first.received or second.received,
        day_zero=first.day_zero or second.day_zero,
        latest_information=max(filter(None, (restarted, first.latest_information)), default=None),
        worldwide_id=first.worldwide_id or second.worldwide_id,
        serious=first.serious or second.serious or changes["report"].serious,
    )
    return replace(
        earlier,
        narrative=_narrative(earlier.narrative, later.narrative),
        # Only a reviewer, with a reason, lowers a criterion that was once reported.
        seriousness=earlier.seriousness
        | later.seriousness
        | {n: True for n, held in earlier.seriousness.items() if held},
        sections=_joined(earlier.sections, later.sections),
        notes=_joined(earlier.notes, later.notes),
        kept=later.kept or earlier.kept,
        **changes,
    )


def unsaid(text: str, other: str) -> list[str]:
    """The sentences of `text` that `other` does not hold."""
    known = {" ".join(other[start:end].split()) for start, end in sentences(other)}
    return [text[start:end] for start, end in sentences(text) if " ".join(text[start:end].split()) not in known]


def _narrative(earlier: str, later: str) -> str:
    """A rewritten narrative replaces the earlier one. One that tells only what is new is added to it."""
    if not unsaid(later, earlier):
        return earlier
    if 2 * sum(map(len, unsaid(earlier, later))) <= len(earlier.strip()):
        return later
    return f"{earlier}\n\n{later}"


def _joined(earlier: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    return earlier | {label: _narrative(earlier.get(label, ""), text) for label, text in later.items()}


def _overlay(earlier: P, later: P) -> P:
    return replace(earlier, **{name: value for name, value in asdict(later).items() if value not in (None, (), {})})


def _extend(earlier: tuple[P, ...], later: tuple[P, ...]) -> tuple[P, ...]:
    merged = dict(_keyed(earlier))
    for key, part in _keyed(later):
        merged[key] = _overlay(merged.get(key, part), part)
    return tuple(merged.values())


def _keyed(parts: tuple[P, ...]) -> list[tuple[tuple[object, ...], P]]:
    """What makes two blocks the same one. A second block of one name is told from the first by its place."""
    seen: Counter[tuple[str, ...]] = Counter()
    keyed: list[tuple[tuple[object, ...], P]] = []
    for part in parts:
        key = tuple(
            str(getattr(part, name, "")).casefold() for name in ("name", "date", "drug", "reaction", "method", "by")
        )
        seen[key] += 1
        keyed.append(((*key, seen[key]), part))
    return keyed
