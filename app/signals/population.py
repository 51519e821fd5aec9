"""Many reports as arrays: what each is restricted and stratified by, and the terms that it has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from app.case.dates import PartialDate
from app.signals.gamma import Floats
from app.signals.measures import Flags, Integers
from app.terminology.counting import Counted

SEXES = (None, "female", "male")
# The ages in years at which a band begins, after the first.
AGE_BANDS = (2, 12, 18, 45, 65, 75)
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Listed:
    """Which report has which term: each such link once, in the order of the reports."""

    terms: Sequence[Counted]
    report: Integers
    term: Integers

    @classmethod
    def of_lines(cls, lists: Sequence[str]) -> Self:
        """From each report's `as_lines`."""
        places = defaultdict[str, int](count().__next__)
        term = np.array([places[line] for each in lists if each for line in each.split("\n")], np.int64)
        report = np.repeat(np.arange(len(lists)), [each.count("\n") + 1 if each else 0 for each in lists])
        return cls(list(map(Counted.from_line, places)), report, term)

    @classmethod
    def stacked(cls, parts: Sequence[Self], sizes: Sequence[int]) -> Self:
        """A term that several parts have stands several times, until they are `joined`."""
        reports, terms = np.cumsum([0, *sizes]), np.cumsum([0, *(len(each.terms) for each in parts)])
        return cls(
            [term for each in parts for term in each.terms],
            np.concatenate([each.report + start for each, start in zip(parts, reports, strict=False)]),
            np.concatenate([each.term + start for each, start in zip(parts, terms, strict=False)]),
        )

    def only(self, kept: Flags) -> Self:
        held = kept[self.report]
        return type(self)(self.terms, (np.cumsum(kept) - 1)[self.report[held]], self.term[held])

    def frequencies(self) -> Counter[Counted]:
        found = Counter[Counted]()
        for term, times in zip(self.terms, np.bincount(self.term, minlength=len(self.terms)).tolist(), strict=True):
            found[term] += times
        return found

    def regrouped(self, groups_of: Callable[[Counted], Iterable[Counted]]) -> Self:
        """Each term gives way to its groups, of which it may have none. A report has each group once."""
        places: dict[Counted, int] = {}
        groups = [[places.setdefault(each, len(places)) for each in groups_of(term)] for term in self.terms]
        sizes = np.fromiter(map(len, groups), np.int64)
        link, at = spread((np.cumsum(sizes) - sizes)[self.term], sizes[self.term])
        group = np.fromiter((each for listed in groups for each in listed), np.int64)[at]
        links = np.sort(self.report[link] * max(len(places), 1) + group, kind="stable")
        report, term = np.divmod(links[np.diff(links, prepend=-1) > 0], max(len(places), 1))
        return type(self)(list(places), report, term)

    def having(self, term: int, size: int) -> Flags:
        found = np.zeros(size, bool)
        found[self.report[self.term == term]] = True
        return found

    def beside(self, reports: Integers, size: int) -> tuple[Integers, Integers]:
        """For each term of each of these reports: its place among them, and the term."""
        sizes = np.bincount(self.report, minlength=size)
        place, at = spread((np.cumsum(sizes) - sizes)[reports], sizes[reports])
        return place, self.term[at]


@dataclass(frozen=True)
class Population:
    number: Integers  # of the site's case. A report of the background has minus its place there, from 1
    # The first and last day on which it may have been received, as ordinals. Both are 0 where that is unknown.
    first: Integers
    last: Integers
    age: Floats  # NaN where unknown
    sex: Integers  # a place in SEXES
    serious: Flags
    drugs: Listed
    reactions: Listed

    @classmethod
    def of(
        cls,
        numbers: Sequence[int],
        days: Sequence[str | None],
        ages: Sequence[float | None],
        sexes: Sequence[str | None],
        serious: Sequence[bool],
        drugs: Sequence[str],
        reactions: Sequence[str],
    ) -> Self:
        parsed = {day: PartialDate.parse(day) for day in set(days)}
        spans = {day: (e.first.toordinal(), e.last.toordinal()) if e else (0, 0) for day, e in parsed.items()}
        first, last = (np.array([spans[day][end] for day in days], np.int64) for end in (0, 1))
        sex = np.fromiter(map(SEXES.index, sexes), np.int64)
        listed = Listed.of_lines(drugs), Listed.of_lines(reactions)
        return cls(
            np.array(numbers, np.int64), first, last, np.array(ages, float), sex, np.array(serious, bool), *listed
        )

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        sizes = list(map(len, parts))
        return replace(
            parts[0],
            **{name: np.concatenate([getattr(each, name) for each in parts]) for name in COLUMNS},
            drugs=Listed.stacked([each.drugs for each in parts], sizes),
            reactions=Listed.stacked([each.reactions for each in parts], sizes),
        )

    def __len__(self) -> int:
        return len(self.number)

    def only(self, kept: Flags) -> Self:
        if kept.all():
            return self
        columns = {name: getattr(self, name)[kept] for name in COLUMNS}
        return replace(self, **columns, drugs=self.drugs.only(kept), reactions=self.reactions.only(kept))

    @property
    def own(self) -> Flags:
        return self.number > 0

    @property
    def paired(self) -> Flags:
        """Those that have both a suspect drug and a reaction."""
        drugs, reactions = (np.bincount(each.report, minlength=len(self)) for each in (self.drugs, self.reactions))
        return (drugs > 0) & (reactions > 0)

    @cached_property
    def month(self) -> Integers:
        """By whose end it had been received, counted from the year 0. It is -1 where that is unknown."""
        months = (self.last - _EPOCH).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + 1970 * 12
        return np.where(self.last > 0, months, -1)

    @cached_property
    def age_band(self) -> Integers:
        """It is -1 where the age is unknown."""
        return np.where(np.isnan(self.age), -1, np.searchsorted(AGE_BANDS, self.age, "right"))

    def strata(self, by: Iterable[str]) -> Integers:
        """Each report's, numbered from 0, by any of `age`, `sex` and `year`. Unknown is a stratum of its own."""
        found = np.zeros(len(self), np.int64)
        for name in by:
            values = self.age_band if name == "age" else self.sex if name == "sex" else self.month // 12
            found = np.unique(found * 20_000 + values + 1, return_inverse=True)[1]
        return found


COLUMNS = ("number", "first", "last", "age", "sex", "serious")


@dataclass(frozen=True)
class Restriction:
    """A report that lacks what is asked about is left out."""

    since: date | None = None
    until: date | None = None
    serious: bool | None = None
    youngest: float | None = None
    under: float | None = None
    sex: str | None = None

    def keeps(self, reports: Population) -> Flags:
        kept = np.ones(len(reports), bool)
        if self.since:
            kept &= reports.first >= self.since.toordinal()
        if self.until:
            kept &= (reports.last > 0) & (reports.last <= self.until.toordinal())
        if self.serious is not None:
            kept &= reports.serious == self.serious
        if self.youngest is not None:
            kept &= reports.age >= self.youngest
        if self.under is not None:
            kept &= reports.age < self.under
        if self.sex:
            kept &= reports.sex == SEXES.index(self.sex)
        return kept


def spread(starts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """Ranges laid end to end: for each place in them, which range it is of, and the place."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - np.cumsum(sizes) + sizes)[which]
