"""One pair looked at closely: its measures over time and in subgroups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.signals.measures import Estimate, Flags, Integers, Measure, Tables
from app.signals.population import SEXES, Restriction
from app.signals.prior import Prior
from app.signals.screening import Screening

_MOST_QUARTERS = 24
SUBGROUPS = {
    "all": Restriction(),
    "female": Restriction(sex=SEXES[1]),
    "male": Restriction(sex=SEXES[2]),
    "children": Restriction(under=18),
    "adults": Restriction(youngest=18, under=65),
    "elderly": Restriction(youngest=65),
    "serious": Restriction(serious=True),
}


class Period(NamedTuple):
    year: int
    quarter: int | None


@dataclass(frozen=True)
class Measured:
    """Several tables of one pair. EBGM takes the prior of the whole screening."""

    n: Integers
    estimates: dict[Measure, Estimate]


def over_time(screening: Screening, row: int) -> tuple[list[Period], Measured]:
    """With all reports up to the end of each period, from that of the pair's first. Undated reports are left out."""
    month, (drug, reaction) = screening.reports.month, screening.sides(row)
    dated = month >= 0
    if not (both := month[drug & reaction & dated]).size:
        return [], _measured(np.zeros((4, 0, 1)), screening.prior)
    reports = screening.reports
    by_year = (
        month.max() - both.min() > 3 * _MOST_QUARTERS or (reports.last - reports.first > 92)[drug & reaction].any()
    )
    months = 12 if by_year else 3
    first, last = int(both.min()) // months, int(month.max()) // months
    cells = _cells(screening, drug, reaction, dated, np.maximum(month // months - first, 0), last - first + 1)
    periods = [Period(at, None) if by_year else Period(at // 4, at % 4 + 1) for at in range(first, last + 1)]
    return periods, _measured(cells.cumsum(axis=1), screening.prior)


def in_subgroups(screening: Screening, row: int) -> Measured:
    """In the order of SUBGROUPS."""
    (drug, reaction), one = screening.sides(row), np.zeros(len(screening.reports), np.int64)
    cells = [_cells(screening, drug, reaction, each.keeps(screening.reports), one, 1) for each in SUBGROUPS.values()]
    return _measured(np.concatenate(cells, axis=1), screening.prior)


def two_by_two(screening: Screening, row: int) -> list[Integers]:
    """The numbers of the reports with both, the drug only, the reaction only, and neither."""
    drug, reaction = screening.sides(row)
    return [screening.reports.number[(drug == d) & (reaction == r)] for d in (True, False) for r in (True, False)]


def _cells(screening: Screening, drug: Flags, reaction: Flags, kept: Flags, table: Integers, tables: int) -> np.ndarray:
    """The counts a, b, c and d, by table and stratum."""
    layers = int(screening.strata.max()) + 1
    places = ((2 * ~drug + ~reaction) * tables + table) * layers + screening.strata
    return np.bincount(places[kept], minlength=4 * tables * layers).reshape(4, tables, layers)


def _measured(cells: np.ndarray, prior: Prior) -> Measured:
    tables = Tables.of_cells(*cells)
    return Measured(tables.n.astype(np.int64), {measure: tables.estimate(measure, prior) for measure in Measure})
