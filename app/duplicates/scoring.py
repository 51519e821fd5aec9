"""How likely two cases are to report the same event: the evidence for and against, added up as log odds."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum, tanh
from typing import TypeVar

from app.case.model import Case
from app.duplicates import field_evidence, narrative_evidence

T = TypeVar("T")

# Before anything is compared, about one pair in 10,000 is a duplicate.
PRIOR = -9.2
# Below even odds, since a missed duplicate costs more than a look at a false one.
_LIKELY = 0.4
_MOST_LOOKALIKES = 3
# As much as equal initials weigh.
_IDENTIFIED = 4
# As much as an equal record number weighs.
_ONE_PERSON = 7


@dataclass(frozen=True)
class Match:
    score: float  # from 0 to 1. It orders proposals, and is no measured probability.
    likely: bool
    reasons: tuple[str, ...]  # from the strongest for to the strongest against
    identified: bool = False  # an id, the initials, or the day of birth or death agrees


def compare(a: Case, b: Case) -> Match:
    identity, reactions = list(field_evidence.identity(a, b)), list(field_evidence.reactions(a, b))
    from_narratives = narrative_evidence.evidence(a.narrative, b.narrative, fsum(each.weight for each in reactions))
    found = sorted((*identity, *field_evidence.evidence(a, b), *reactions, *from_narratives), reverse=True)
    score = (1 + tanh((PRIOR + fsum(each.weight for each in found)) / 2)) / 2
    identified = any(each.weight >= _IDENTIFIED for each in identity)
    return Match(score, score > _LIKELY, tuple(each.reason for each in found), identified)


def compare_suggested(a: tuple[Case, Case], b: tuple[Case, Case]) -> Match:
    """Each is a case as it stands, and as it would with all its suggestions. These may be wrong, so they hide none."""
    known = compare(a[0], b[0])
    if (a[0], b[0]) == (a[1], b[1]) or not _tell_of_one_event(a[1], b[1]):
        return known
    return max(known, compare(a[1], b[1]), key=lambda match: match.score)


def _tell_of_one_event(a: Case, b: Case) -> bool:
    """Two reports on one template give the same drug and dates, and their like wording has been counted already."""
    identity = fsum(each.weight for each in field_evidence.identity(a, b))
    same_age, same_reaction = (
        any(each.weight > 0 for each in found) for found in (field_evidence.age(a, b), field_evidence.reactions(a, b))
    )
    return identity >= _ONE_PERSON or (same_reaction and (same_age or identity >= _IDENTIFIED))


def proposals(matches: Iterable[tuple[T, Match]]) -> list[tuple[T, Match]]:
    """Those of one case's comparisons that a person should see, the likeliest first.

    Many lookalikes are a series: one sender's report on several patients, in the same words. Their likeness is no sign.
    """
    likely = sorted((pair for pair in matches if pair[1].likely), key=lambda pair: -pair[1].score)
    identified = [pair for pair in likely if pair[1].identified]
    return identified if len(likely) - len(identified) > _MOST_LOOKALIKES else likely
