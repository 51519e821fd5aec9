"""What is raised from the first cases, before any statistic can say anything."""

from collections.abc import Iterator
from enum import IntFlag, auto

import numpy as np

from app.signals import gamma
from app.signals.measures import FEWEST_CASES
from app.signals.population import Listed, Population

# With fewer cases on a drug's other lots, there is nothing to hold a cluster against.
_ENOUGH_TO_COMPARE = 10
_BY_CHANCE = 0.001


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
    elsewhere = np.bincount(drug, on_lot)[drug[lot]] - on_lot[lot]
    expected = on_lot[lot] * (np.bincount(pair, n)[pair] - n + 0.5) / (elsewhere + 1)
    found = np.flatnonzero(n >= FEWEST_CASES)
    unlikely = gamma.cdf(n[found].astype(np.float64), expected[found]) < _BY_CHANCE
    for at in found[unlikely | (elsewhere[found] < _ENOUGH_TO_COMPARE)]:
        yield str(names[drug[lot[at]]]), int(reaction[at]), lots.terms[lot[at]].code or "", int(n[at])


def lot_key(lot: str) -> str:
    """Reporters space, hyphenate and capitalise one lot in many ways."""
    return "".join(filter(str.isalnum, lot)).upper()
