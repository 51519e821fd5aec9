"""The case series of a pair, and how its cases divide by age, outcome, dechallenge and time to onset."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from app.signals.pairs import Pair
from app.signals.population import AGE_BANDS

# The days at which a band begins, after that of an onset before the first dose.
ONSET_BANDS = (0, 1, 3, 8, 15, 31, 91, 366)
WELL_DOCUMENTED = 0.8


class Line(NamedTuple):
    """A report of the background has a negative number, and no pair."""

    number: int
    name: str  # its case number, or its source's id
    signed: bool
    received: str | None
    age: float | None
    sex: str | None
    serious: bool
    completeness: float | None = None
    pair: Pair | None = None


def age_band(line: Line) -> int | None:
    return None if line.age is None else bisect_right(AGE_BANDS, line.age)


def onset_band(line: Line) -> int | None:
    days = line.pair.days_to_onset if line.pair else None
    return None if days is None else bisect_right(ONSET_BANDS, days)


def outcome(line: Line) -> str | None:
    return line.pair.outcome if line.pair else None


def dechallenge(line: Line) -> bool | None:
    return line.pair.dechallenge if line.pair else None


def is_well_documented(line: Line) -> bool | None:
    return None if line.completeness is None else line.completeness > WELL_DOCUMENTED


def divided(lines: Sequence[Line], by: Callable[[Line], object]) -> dict[object, list[Line]]:
    found: dict[object, list[Line]] = {}
    for line in lines:
        found.setdefault(by(line), []).append(line)
    return found
