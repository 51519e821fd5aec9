"""PRR, ROR, IC and EBGM with their bounds. What the counts cannot give is NaN: no zero cell is ever corrected."""

from dataclasses import dataclass
from enum import StrEnum, auto
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from app.signals import gamma, prior
from app.signals.gamma import Floats
from app.signals.prior import Prior

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

FEWEST_CASES = 3
_Z = NormalDist().inv_cdf(0.975)
# A sum of products over a stratum's size is 0 or far above this, but is found as a difference.
_ROUNDING = 1e-9


class Measure(StrEnum):
    PRR = auto()
    ROR = auto()
    IC = auto()
    EBGM = auto()


# What the lower bound must exceed. PRR has no screen of its own.
SCREENS = {Measure.ROR: 1.0, Measure.IC: 0.0, Measure.EBGM: 2.0}


class Estimate(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Tables:
    """Two-by-two tables, as the sums over strata that Mantel and Haenszel's estimates need.

    In a stratum of N cases, D have the drug, R the reaction, and `a` both.
    """

    n: Floats
    expected: Floats  # sum of DR/N
    others: Floats  # the cases without the drug
    risk: tuple[Floats, Floats, Floats]  # PRR's numerator and denominator, and the numerator of its variance
    odds: tuple[Floats, Floats, Floats, Floats]  # sums of ad/N and bc/N, and of each times (b+c)/N

    @classmethod
    def of_cells(cls, *cells: Floats | Integers) -> Self:
        """From a, b, c and d, with a row for each table and, where there are strata, a column for each."""
        a, b, c, d = (np.asarray(each if each.ndim > 1 else each[:, None], np.float64) for each in cells)
        drug, reaction, total = a + b, a + c, np.maximum(a + b + c + d, 1)
        chance = drug * reaction / total
        margins = np.array([each.sum(axis=1) for each in (chance, chance * drug / total, chance * reaction / total)])
        table = np.repeat(np.arange(len(a)), a.shape[1])
        return cls.of_strata(table, a.ravel(), drug.ravel(), reaction.ravel(), total.ravel(), margins, (c + d).sum(1))

    @classmethod
    def of_strata(
        cls, table: Integers, a: Floats, drug: Floats, reaction: Floats, total: Floats, margins: Floats, others: Floats
    ) -> Self:
        """The first five need only the strata where `a` is not 0. `margins` sums DR/N, D²R/N² and DR²/N² over all."""
        expected, by_drug, by_reaction = margins

        def summed(values: Floats) -> Floats:
            return np.bincount(table, values, len(expected)).astype(np.float64)

        b, c = drug - a, reaction - a
        ad, bc = a * (total - a - b - c) / total, b * c / total
        without = drug * reaction / total  # what bc/N would be, were `a` 0
        risk = (
            summed(a * (total - drug) / total),
            expected - summed(a * drug / total),
            expected - by_drug - summed(a * c / total),
        )
        odds = (
            summed(ad),
            expected - summed(without - bc),
            summed(ad * (b + c) / total),
            by_drug + by_reaction - summed((without * (drug + reaction) - bc * (b + c)) / total),
        )
        return cls(summed(a), expected, others, risk, odds)

    def take(self, rows: Integers) -> Self:
        (r1, r2, r3), (o1, o2, o3, o4) = self.risk, self.odds
        parts = (r1[rows], r2[rows], r3[rows]), (o1[rows], o2[rows], o3[rows], o4[rows])
        return type(self)(self.n[rows], self.expected[rows], self.others[rows], *parts)

    @property
    def comparable(self) -> Flags:
        """Where every case has the drug, it would only be compared with itself."""
        return (self.others > 0) & (self.expected > 0)

    def fit_prior(self) -> Prior:
        known = self.comparable & (self.n > 0)
        return prior.fit(self.n[known], self.expected[known])

    def estimate(self, measure: Measure, fitted: Prior) -> Estimate:
        """The bounds hold 95%, but EBGM's, by custom, 90%."""
        if measure == Measure.PRR:
            above, below, spread = self.risk
            above, below = _positive(above), _positive(below)
            # Where every case of the drug has the reaction, the formula would give bounds that are far too narrow.
            return _ratio(above / below, np.where(self.odds[1] > _ROUNDING, spread / (above * below), np.nan))
        if measure == Measure.ROR:  # the variance is Robins, Breslow and Greenland's, and for one stratum Woolf's
            ad, bc, ad_off, bc_off = _positive(self.odds[0]), _positive(self.odds[1]), *self.odds[2:]
            return _ratio(ad / bc, ((ad - ad_off) / ad**2 + (bc - bc_off + ad_off) / (ad * bc) + bc_off / bc**2) / 2)
        found = np.full((3, len(self.n)), np.nan)
        n, expected = self.n[self.comparable], self.expected[self.comparable]
        found[:, self.comparable] = _ic(n, expected) if measure == Measure.IC else prior.posterior(fitted, n, expected)
        return Estimate(*found)


def passes(measure: Measure, n: Floats, estimate: Estimate) -> Flags:
    return (n >= FEWEST_CASES) & (estimate.low > SCREENS.get(measure, np.inf))


def _positive(sums: Floats) -> Floats:
    return np.where(sums > _ROUNDING, sums, np.nan)


def _ratio(value: Floats, variance: Floats) -> Estimate:
    reach = np.exp(_Z * np.sqrt(np.maximum(variance, 0)))
    return Estimate(value, value / reach, value * reach)


def _ic(n: Floats, expected: Floats) -> Floats:
    counts, which = np.unique(n, return_inverse=True)
    ones = np.ones((1, len(counts)))
    bounds = (gamma.quantile(chance, ones, counts[None] + 0.5, ones)[which] for chance in (0.025, 0.975))
    found: Floats = np.log2(np.array([n + 0.5, *bounds]) / (expected + 0.5))
    return found
