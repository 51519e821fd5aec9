"""One pair looked at closely: its measures over time and in subgroups."""

from dataclasses import dataclass

import numpy as np

from app.signals.measures import Estimate, Flags, Integers, Measure, Tables
from app.signals.population import SEXES, Restriction
from app.signals.prior import Prior
from app.signals.screening import Screening
from resources.translations import tr

_MOST_QUARTERS, _MOST_YEARS, _LONGEST_MONTH = 24, 80, 31
SUBGROUPS = {
    "all": Restriction(),
    "female": Restriction(sex=SEXES[1]),
    "male": Restriction(sex=SEXES[2]),
    "children": Restriction(under=18),
    "adults": Restriction(youngest=18, under=65),
    "elderly": Restriction(youngest=65),
    "serious": Restriction(serious=True),
}


@dataclass(frozen=True)
class Measured:
    """Several tables of one pair. EBGM takes the prior of the whole screening."""

    reports: dict[str, Integers]  # by each table's name, the numbers of those with both drug and reaction
    estimates: dict[Measure, Estimate]


@dataclass(frozen=True)
class PairStudy:
    # The numbers of the reports with both, the drug only, the reaction only, and neither.
    cells: list[Integers]
    subgroups: Measured
    # With all dated reports up to the end of each quarter or year, from that of the pair's first.
    over_time: Measured


def study(screening: Screening, row: int) -> PairStudy:
    reports, (drug, reaction) = screening.reports, screening.sides(row)
    cell, kept = 2 * ~drug + ~reaction, {name: each.keeps(reports) for name, each in SUBGROUPS.items()}
    counts = np.concatenate([_counts(screening, cell, some, 0, 1) for some in kept.values()], axis=1)
    numbers = {name: reports.number[some & (cell == 0)] for name, some in kept.items()}
    cells = [reports.number[cell == each] for each in range(4)]
    return PairStudy(cells, _measured(numbers, counts, screening.prior), _over_time(screening, cell))


def _over_time(screening: Screening, cell: Integers) -> Measured:
    reports, month = screening.reports, screening.reports.month
    if not (both := (cell == 0) & (month >= 0)).any():
        return _measured({}, np.zeros((4, 0, 1), np.int64), screening.prior)
    only_the_year = reports.last - reports.first > _LONGEST_MONTH
    by_year = month.max() - month[both].min() > 3 * _MOST_QUARTERS or only_the_year[both].any()
    period = month // (12 if by_year else 3)
    # A mistyped year, such as 0201, joins the first period that is shown.
    last = int(period.max())
    first = max(int(period[both].min()), last - _MOST_YEARS)
    counts = _counts(screening, cell, month >= 0, np.maximum(period - first, 0), last - first + 1)
    numbers, when = reports.number[both], period[both]
    named = {
        str(at) if by_year else tr("{year} Q{quarter}", year=at // 4, quarter=at % 4 + 1): numbers[when <= at]
        for at in range(first, last + 1)
    }
    return _measured(named, counts.cumsum(axis=1), screening.prior)


def _counts(screening: Screening, cell: Integers, kept: Flags, table: Integers | int, tables: int) -> Integers:
    """By cell, table and stratum."""
    layers = int(screening.strata.max()) + 1
    places = (cell * tables + table) * layers + screening.strata
    return np.bincount(places[kept], minlength=4 * tables * layers).reshape(4, tables, layers)


def _measured(reports: dict[str, Integers], counts: Integers, prior: Prior) -> Measured:
    tables = Tables.of_cells(*counts)
    return Measured(reports, {measure: tables.estimate(measure, prior) for measure in Measure})
