"""Screens all pairs of a workspace: their measures, what raises each, and what reviewers have made of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from app.assessment.important_reactions import listed_as
from app.signals import alerts, counts, levels
from app.signals.alerts import Alert
from app.signals.levels import Level
from app.signals.measures import SCREENS, Flags, Integers, Measure, passes
from app.signals.population import Listed, Population, Restriction
from app.signals.verdicts import Subject, Verdict
from app.terminology.counting import Counted, Vocabulary, key_of
from inference.text.folding import fold_words


class Basis(StrEnum):
    OWN = auto()
    POOLED = auto()  # the pairs of the site's cases, measured among those and the background together
    BACKGROUND = auto()


@dataclass(frozen=True)
class Options:
    include_unreviewed: bool = False
    basis: Basis = Basis.OWN
    level: Level = Level.PT
    restriction: Restriction = field(default_factory=Restriction)
    strata: tuple[str, ...] = ()  # of `age`, `sex` and `year`


@dataclass(frozen=True)
class OwnCases:
    population: Population
    signed: Flags
    # As `CaseFacts` has them, so that a term's name is the drug, and its code is the rest of the line.
    lots: Listed
    unlabelled: Listed


@dataclass(frozen=True)
class Background:
    population: Population
    ids: Sequence[str]


class Screening:
    """A row is a place in each of its arrays."""

    def __init__(
        self,
        own: OwnCases,
        background: Background | None,
        options: Options,
        vocabulary: Vocabulary,
        site_events: tuple[str, ...] = (),
    ) -> None:
        self.options, self.background = options, background
        stored = Population.stacked([own.population, *([background.population] if background else [])])
        self._drugs = vocabulary.drugs(stored.drugs.frequencies())
        self._terms = vocabulary.reactions(stored.reactions.frequencies())
        self._groups_of = levels.grouping(options.level, vocabulary.meddra)
        usable = stored.paired & ~(stored.own & (options.basis == Basis.BACKGROUND))
        self._unrestricted = replace(
            stored,
            drugs=stored.drugs.regrouped(lambda each: (self._drugs[each],)),
            reactions=stored.reactions.regrouped(lambda each: self._groups_of(self._terms[each])),
        )
        kept = usable & options.restriction.keeps(stored)
        if options.restriction.serious is False:  # until a case is signed, the lack of a criterion says nothing
            kept[: len(own.population)] &= own.signed
        self.reports = self._unrestricted.only(kept)
        self.strata = self.reports.strata(options.strata)
        # Why there may be little to show.
        self.unpaired, self.restricted = int((stored.own & ~stored.paired).sum()), int((usable & ~kept).sum())
        self.unplaced = 0 if options.level == Level.PT else len({e for e in self._terms.values() if not e.code})

        counted = counts.count(self.reports, self.strata)
        rows = np.flatnonzero((counted.own > 0) | (options.basis == Basis.BACKGROUND))
        self.drug, self.reaction, self.own = counted.drug[rows], counted.reaction[rows], counted.own[rows]
        self.prior, tables = counted.tables.fit_prior(), counted.tables.take(rows)
        self.n, self.expected = tables.n, np.where(tables.comparable, tables.expected, np.nan)
        self.estimates = {measure: tables.estimate(measure, self.prior) for measure in Measure}
        self.passed = {measure: passes(measure, self.n, self.estimates[measure]) for measure in SCREENS}

        self._drug_places = {term.name: place for place, term in enumerate(self.reports.drugs.terms)}
        self._reaction_places = {term: place for place, term in enumerate(self.reports.reactions.terms)}
        self._keys = self.drug * len(self._reaction_places) + self.reaction
        cases, kept_cases = self.reports.only(self.reports.own), kept[: len(own.population)]
        self.unsigned = own.population.number[kept_cases & ~own.signed]
        self.unreviewed = self._among(cases.only(~own.signed[kept_cases]))
        self.alerts = np.where(np.any(list(self.passed.values()), axis=0), Alert.DISPROPORTIONATE.value, 0)
        self.clusters: dict[int, dict[str, int]] = defaultdict(dict)  # the cases on each lot, by row
        self._raise_events(replace(cases, reactions=own.population.reactions.only(kept_cases)), site_events)
        self._raise_unlabelled(own.unlabelled.only(kept_cases))
        self._raise_lots(cases, own.lots.only(kept_cases))
        self.verdicts: dict[int, list[Verdict]] = {}  # the latest last
        self.new_cases = np.zeros(len(self), np.int64)

    def __len__(self) -> int:
        return len(self.n)

    def subject(self, row: int) -> Subject:
        drug, reaction = self.reports.drugs.terms[self.drug[row]], self.reports.reactions.terms[self.reaction[row]]
        return Subject(drug.name, reaction, self.options.level)

    def sides(self, row: int, reports: Population | None = None) -> tuple[Flags, Flags]:
        """Which reports have the drug, and which the reaction."""
        reports = self.reports if reports is None else reports
        drugs, reactions = reports.drugs, reports.reactions
        return drugs.having(self.drug[row], len(reports)), reactions.having(self.reaction[row], len(reports))

    def all_cases(self, row: int) -> frozenset[int]:
        """The site's, whatever the restriction."""
        drug, reaction = self.sides(row, self._unrestricted)
        return frozenset(self._unrestricted.number[drug & reaction & self._unrestricted.own].tolist())

    def stored_names(self, row: int) -> tuple[set[str], set[Counted]]:
        """The drugs and reactions of the stored pairs that it counts."""
        subject = self.subject(row)
        drugs = {stored.name for stored, term in self._drugs.items() if term.name == subject.drug}
        within = {term for term in set(self._terms.values()) if subject.reaction in self._groups_of(term)}
        return drugs, {stored for stored, term in self._terms.items() if term in within}

    def row_of(self, subject: Subject) -> int | None:
        """Also where its words have been coded since."""
        (drugs, reactions), reaction = self._aliases, subject.reaction
        drug, term = drugs.get(key_of(subject.drug)), reactions.get(reaction.code or "") or reactions.get(reaction.key)
        same = subject.level == self.options.level
        return self._row(drug, self._reaction_places[term]) if drug and term and same else None

    def named(self, words: str) -> Flags:
        """The rows that have each of the words in their drug or their reaction."""
        found = np.ones(len(self), bool)
        for word in fold_words(words).split():
            drugs, reactions = (np.array([word in key for key in keys], bool) for keys in self._folded_names)
            found &= drugs[self.drug] | reactions[self.reaction]
        return found

    def take_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        self.verdicts = {}
        for verdict in verdicts:
            if (row := self.row_of(verdict.subject)) is not None:
                self.verdicts.setdefault(row, []).append(verdict)
        for row, given in self.verdicts.items():
            self.new_cases[row] = len(self.all_cases(row) - given[-1].cases)

    @property
    def assessed(self) -> Flags:
        return np.isin(np.arange(len(self)), list(self.verdicts))

    @property
    def to_look_at(self) -> Flags:
        return np.where(self.assessed, self.new_cases > 0, self.alerts > 0)

    def ranked(self) -> Integers:
        """What awaits a look first: pairs with new cases, then those raised for several reasons. Then by IC025."""
        low = np.nan_to_num(self.estimates[Measure.IC].low, nan=-np.inf)
        # An event or a lot goes before a pair whose IC says nothing.
        low = np.where(self.alerts & ~Alert.DISPROPORTIONATE.value, np.maximum(low, 0), low)
        return np.lexsort(
            (
                -self.n,
                (self.alerts & Alert.DESIGNATED.value) == 0,
                -low,
                np.bitwise_count(self.alerts) < 2,
                self.new_cases == 0,
                ~self.to_look_at,
            )
        )

    @cached_property
    def _folded_names(self) -> list[list[str]]:
        return [[term.key for term in listed.terms] for listed in (self.reports.drugs, self.reports.reactions)]

    @cached_property
    def _aliases(self) -> tuple[dict[str, str], dict[str, Counted]]:
        """The drugs and the reactions, by every key and code under which they are stored."""
        terms = (self._terms if self.options.level == Level.PT else {}) | {term: term for term in self._reaction_places}
        drugs = {each.key: term.name for stored, term in self._drugs.items() for each in (stored, term)}
        return drugs, {name: term for stored, term in terms.items() for name in (stored.code, stored.key) if name}

    def _among(self, reports: Population) -> Integers:
        """How many of these reports each row has."""
        link, reaction = reports.reactions.beside(reports.drugs.report, len(reports))
        keys = reports.drugs.term[link] * len(self._reaction_places) + reaction
        return np.bincount(np.searchsorted(self._keys, keys), minlength=len(self))

    def _row(self, drug: str, reaction: int) -> int | None:
        key = self._drug_places[drug] * len(self._reaction_places) + reaction
        row = int(np.searchsorted(self._keys, key))
        return row if row < len(self) and self._keys[row] == key else None

    def _places_of(self, stored: Counted) -> Iterator[int]:
        return (self._reaction_places[group] for group in self._groups_of(self._terms[stored]))

    def _raise_events(self, cases: Population, site_events: tuple[str, ...]) -> None:
        """`cases` have their reactions as stored, so that a group is raised only by the terms that its cases have."""
        stored = cases.reactions
        link, drug = cases.drugs.beside(stored.report, len(cases))
        pairs = np.unique(stored.term[link] * len(self._drug_places) + drug)
        terms, drugs = np.divmod(pairs, max(len(self._drug_places), 1))
        places, starts = np.unique(terms, return_index=True)
        for place, its_drugs in zip(places, np.split(drugs, starts[1:]), strict=False):
            if kind := listed_as(self._terms[stored.terms[place]].name, site_events):
                for reaction in self._places_of(stored.terms[place]):
                    rows = np.searchsorted(self._keys, its_drugs * len(self._reaction_places) + reaction)
                    self.alerts[rows] |= Alert[kind.upper()].value

    def _raise_unlabelled(self, pairs: Listed) -> None:
        for name, line in (pairs.terms[place] for place in np.unique(pairs.term)):
            for reaction in self._places_of(Counted.from_line(line or "")):
                if (row := self._row(self._drugs[Counted(name)].name, reaction)) is not None:
                    self.alerts[row] |= Alert.UNLABELLED.value

    def _raise_lots(self, cases: Population, lots: Listed) -> None:
        lots = lots.regrouped(lambda e: (Counted(self._drugs[Counted(e.name)].name, alerts.lot_key(e.code or "")),))
        for drug, reaction, lot, count in alerts.lot_clusters(cases, lots) if len(lots.term) else ():
            if (row := self._row(drug, reaction)) is not None:
                self.clusters[row][lot] = count
                self.alerts[row] |= Alert.LOT.value
