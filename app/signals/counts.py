"""Counts every drug with every reaction that a report has it with."""

from dataclasses import dataclass

import numpy as np

from app.signals.gamma import Floats
from app.signals.measures import Integers, Tables
from app.signals.population import Listed, Population

_CELLS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Counts:
    """A row for each pair, in the order of `drug` and then of `reaction`, which are places among the terms."""

    drug: Integers
    reaction: Integers
    own: Integers  # how many of its reports are the site's cases
    tables: Tables


def count(reports: Population, strata: Integers) -> Counts:
    layers, width = int(strata.max(initial=0)) + 1, max(len(reports.reactions.terms), 1)
    link, reaction = reports.reactions.beside(reports.drugs.report, len(reports))
    report, pair = reports.drugs.report[link], reports.drugs.term[link] * width + reaction
    cells, a = np.unique(pair * layers + strata[report], return_counts=True)
    pairs, table = np.unique(cells // layers, return_inverse=True)
    drug, reaction = np.divmod(pairs, width)
    own = np.zeros(len(pairs), np.int64)
    held, times = np.unique(pair[reports.own[report]], return_counts=True)
    own[np.searchsorted(pairs, held)] = times
    drugs, reactions = (_margins(each, strata, layers) for each in (reports.drugs, reports.reactions))
    total, layer = np.maximum(np.bincount(strata, minlength=layers), 1).astype(np.float64), cells % layers
    margins = np.empty((3, len(pairs)))
    for start in range(0, len(pairs), step := max(_CELLS_AT_ONCE // layers, 1)):
        some = slice(start, start + step)
        share, seen = drugs[drug[some]] / total, reactions[reaction[some]]
        chance = share * seen
        margins[:, some] = chance.sum(axis=1), np.einsum("ij,ij->i", chance, share), (chance * seen) @ (1 / total)
    sizes = drugs[drug[table], layer], reactions[reaction[table], layer], total[layer]
    others = len(reports) - drugs.sum(axis=1)[drug]
    return Counts(drug, reaction, own, Tables.of_strata(table, a.astype(np.float64), *sizes, margins, others))


def _margins(listed: Listed, strata: Integers, layers: int) -> Floats:
    counts = np.bincount(listed.term * layers + strata[listed.report], minlength=len(listed.terms) * layers)
    return counts.reshape(-1, layers).astype(np.float64)
