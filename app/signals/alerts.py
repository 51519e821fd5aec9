"""What is raised from the first cases, before any statistic can say anything."""

from collections.abc import Iterator
from enum import IntFlag, auto

import numpy as np

from app.signals import gamma
from app.signals.gamma import Floats
from app.signals.measures import FEWEST_CASES
from app.signals.population import Listed, Population

# With fewer cases on a drug's other lots, there is nothing to hold a cluster against.
_ENOUGH_TO_COMPARE = 10
_BY_CHANCE = 0.005
_TAIL_TERMS = 100


class Alert(IntFlag):
    DESIGNATED = auto()
    UNLABELLED = auto()  # serious, and unexpected
    LOT = auto()
    IMPORTANT = auto()
    DISPROPORTIONATE = auto()


def lot_clusters(cases: Population, lots: Listed) -> Iterator[tuple[str, int, str, int]]:
    """The drug, the reaction's place, the lot and its cases. A term of `lots` is a drug, with a lot for its code."""
    names, drug = np.unique([each.name for each in lots.terms], return_inverse=True)
    width = max(len(cases.reactions.terms), 1)
    link, reactions = cases.reactions.beside(lots.report, len(cases))
    cells, n = np.unique(lots.term[link] * width + reactions, return_counts=True)
    lot, reaction = np.divmod(cells, width)
    pair = np.unique(drug[lot] * width + reaction, return_inverse=True)[1]
    on_lot = np.bincount(lots.term, minlength=len(lots.terms))
    found = np.flatnonzero(n >= FEWEST_CASES)
    size, total = on_lot[lot[found]], np.bincount(drug, on_lot)[drug[lot[found]]]
    chance = _fisher(*np.array([n[found], size, np.bincount(pair, n)[pair[found]], total], np.float64))
    for at in found[(chance < _BY_CHANCE) | (total - size < _ENOUGH_TO_COMPARE)]:
        yield str(names[drug[lot[at]]]), int(reaction[at]), lots.terms[lot[at]].code or "", int(n[at])


def lot_key(lot: str) -> str:
    """Reporters space, hyphenate and capitalise one lot in many ways."""
    return "".join(filter(str.isalnum, lot)).upper()


def _fisher(both: Floats, lot: Floats, reaction: Floats, total: Floats) -> Floats:
    """The chance that a lot has this many of the drug's cases of the reaction, or more. 1 where it has no excess."""

    def ways(of: Floats, chosen: Floats) -> Floats:
        return gamma.log_gamma(of + 1) - gamma.log_gamma(chosen + 1) - gamma.log_gamma(of - chosen + 1)

    excess = both * total > lot * reaction
    term = np.where(excess, np.exp(ways(reaction, both) + ways(total - reaction, lot - both) - ways(total, lot)), 0.0)
    tail: Floats = np.where(excess, term, 1.0)
    for step in range(_TAIL_TERMS):
        n = both + step
        term = term * (reaction - n) * (lot - n) / ((n + 1) * (total - reaction - lot + n + 1))
        tail += term
    return tail
