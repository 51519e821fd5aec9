"""The summary tabulations of ICH E2C(R2): terms under their primary organ class, for the interval and cumulatively."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from app.reports.request import Basis, Term
from app.reports.selection import METHOD, Selection
from app.reports.snapshot import SignedCase, Source
from app.reports.tables import Column, Contents, Count, Figure, Row, Table
from inference.text.folding import fold_key
from resources.translations import tr, tr_context, tr_later

_UNPLACED, _ALL_TERMS = tr_later("Not coded, or not in this MedDRA release"), tr_later("Terms as coded or reported")
_METHOD = (
    tr_later(
        "The figures count reactions: a term once for each case that has it. Each reaction has its own "
        "seriousness, so a serious case can add non-serious reactions. The last row counts cases, by the "
        "seriousness of the case."
    ),
    tr_later(
        "Cumulative figures hold every case up to the period's end. Spontaneous reports include those "
        "from regulators and the literature, and those of no stated type. Solicited ones come from "
        "studies other than clinical trials."
    ),
)


class _Tally(NamedTuple):
    """What one column counts."""

    column: Column
    source: Source
    serious: bool | None
    interval_only: bool

    def takes(self, source: Source, serious: bool, in_interval: bool) -> bool:
        return source == self.source and self.serious in (serious, None) and (in_interval or not self.interval_only)


def _pair(group: str, source: Source, serious: bool) -> Iterator[_Tally]:
    yield _Tally(Column(tr_context("table", "Interval"), 10, "number", group), source, serious, True)
    yield _Tally(Column(tr_context("table", "Cumulative"), 12, "number", group), source, serious, False)


# Case numbers, by source, seriousness and whether they lie in the interval.
_Bins = dict[tuple[Source, bool, bool], list[int]]


def contents(selection: Selection) -> Contents:
    cases = selection.cumulative
    trials = [case for case in cases if case.source == "trial"]
    tables = [
        _table(
            tr_context("table", "After marketing"),
            _marketed(),
            [case for case in cases if case.source != "trial"],
            selection,
        )
    ]
    if trials:
        tables.append(_table(tr_context("table", "Clinical trials"), _trials(), trials, selection))
    remarks = selection.remarks(cumulative=True)
    unplaced = [case.number for case in cases if not all(term.organ_class for term in selection.terms(case))]
    if unplaced and selection.basis.has_hierarchy:
        remarks.append(Count(tr("With a reaction that has no organ class"), Figure.of(unplaced)))
    counts = [
        *selection.counts(),
        Count(tr_context("table", "Cumulative cases"), Figure.of(case.number for case in cases)),
    ]
    return Contents(counts, tables, tuple(map(tr, (*METHOD, *_METHOD))), _needs(selection.basis), remarks)


def _needs(basis: Basis) -> str:
    if basis.has_hierarchy:
        return ""
    if basis.meddra:
        return tr("Organ classes need MedDRA's hierarchy. Load the whole release, with its file mdhier.asc.")
    return tr(
        "Organ classes and preferred terms need MedDRA, so reactions are counted by their wording. Load "
        "a release under Dictionaries in the settings."
    )


def _table(title: str, tallies: Sequence[_Tally], cases: Sequence[SignedCase], selection: Selection) -> Table:
    by_term: dict[Term, _Bins] = defaultdict(lambda: defaultdict(list))
    whole: _Bins = defaultdict(list)
    for case in cases:
        in_interval = selection.in_period(case.day)
        whole[case.source, bool(case.criteria), in_interval].append(case.number)
        for term, serious in selection.terms(case).items():
            by_term[term][case.source, serious, in_interval].append(case.number)

    def figures(bins: Iterable[_Bins]) -> list[Figure]:
        listed = [item for each in bins for item in each.items()]
        return [Figure.of(n for key, numbers in listed if each.takes(*key) for n in numbers) for each in tallies]

    rows, placed = [], selection.basis.has_hierarchy
    ordered = sorted(
        by_term, key=lambda t: (not t.organ_class, fold_key(t.organ_class), fold_key(t.name), t.code or "")
    )
    for organ_class, members in groupby(ordered, lambda term: term.organ_class):
        terms, name = list(members), organ_class or tr(_UNPLACED if placed else _ALL_TERMS)
        rows.append(Row((name, *figures(by_term[term] for term in terms)), "group"))
        rows += [Row((term.name, *figures([by_term[term]])), "member") for term in terms]
    if cases:
        rows.append(Row((tr_context("table", "All reactions"), *figures(by_term.values())), "total"))
        rows.append(Row((tr_context("table", "All cases"), *figures([whole])), "total"))
    first = Column(tr("Organ class and preferred term") if placed else tr_context("table", "Reaction"), 44)
    empty = tr("No signed case from outside clinical trials matches, up to the period's end.")
    return Table(
        title,
        (first, *(each.column for each in tallies)),
        rows,
        empty,
        (tr_context("table", "Organ class"), tr_context("table", "Term")),
    )


def _marketed() -> tuple[_Tally, ...]:
    return (
        *_pair(tr("Spontaneous, serious"), "spontaneous", True),
        *_pair(tr("Spontaneous, non-serious"), "spontaneous", False),
        _Tally(
            Column(tr_context("table", "Cumulative"), 15, "number", tr_context("table", "All spontaneous")),
            "spontaneous",
            None,
            False,
        ),
        *_pair(tr("Solicited, serious"), "solicited", True),
        *_pair(tr("Solicited, non-serious"), "solicited", False),
    )


def _trials() -> tuple[_Tally, ...]:
    return (
        *_pair(tr_context("table", "Serious"), "trial", True),
        *_pair(tr_context("table", "Non-serious"), "trial", False),
    )
