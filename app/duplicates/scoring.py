"""How likely two cases are to report the same event: the evidence for and against, added up as log odds."""

from dataclasses import dataclass
from math import fsum, tanh

from app.case.model import Case
from app.duplicates import fields, narratives

# Before anything is compared, about one pair in 10,000 is a duplicate.
PRIOR = -9.2


@dataclass(frozen=True)
class Match:
    score: float  # from 0 to 1. It orders proposals, and is no measured probability.
    likely: bool
    reasons: tuple[str, ...]  # from the strongest for to the strongest against


def compare(a: Case, b: Case) -> Match:
    found = sorted((*fields.evidence(a, b), *narratives.evidence(a.narrative, b.narrative)), reverse=True)
    odds = PRIOR + fsum(each.weight for each in found)
    return Match((1 + tanh(odds / 2)) / 2, odds > 0, tuple(each.reason for each in found))
