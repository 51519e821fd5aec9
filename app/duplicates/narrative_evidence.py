"""How alike two narratives are. Reports on one template share their wording, so numbers and dates weigh apart."""

from collections.abc import Iterator
from itertools import pairwise
from math import fsum, log1p

from rapidfuzz import process
from rapidfuzz.distance import OSA

from app.duplicates import traits
from app.duplicates.evidence import Evidence
from app.duplicates.tokens import dates, words
from app.duplicates.weights import RAREST, rarity, weights
from resources.translations import tr
from resources.translations.formats import percent

# A follow-up adds at the end, so a narrative is known by its beginning.
_READ = 10_000
# A second reporter uses other words, so unlike narratives count against a pair only this much.
_LEAST = -1.5


def evidence(one: str, other: str, reactions: float) -> Iterator[Evidence]:
    if not (measures := similarity(one, other, reactions)):
        return
    weight = fsum(weights().likeness[name] * value for name, value in measures.items())
    share = percent(measures["contained"])
    if weight < 0:
        reason = tr("The narratives share only {share} of the shorter one's wording.", share=share)
    else:
        reason = tr("The narratives share {share} of the shorter one's wording.", share=share)
    if measures["other_dates"]:
        reason += " " + tr("They differ in some dates.")
    elif measures["other_numbers"]:
        reason += " " + tr("They differ in some numbers.")
    yield Evidence(max(weight, _LEAST), reason)


def similarity(one: str, other: str, reactions: float) -> dict[str, float]:
    """Nothing where either says nothing. What only one of them adds is no disagreement, as in a follow-up.

    `reactions` is the weight of the cases' reactions. Like narratives bring like reactions, which must not count twice.
    """
    one, other = sorted((one[:_READ], other[:_READ]))
    if not (traits.is_informative(one) and traits.is_informative(other)):
        return {}
    first, second = words(one), words(other)
    first = _spell_corrected(first, second)
    sequences = first, _spell_corrected(second, first)
    left, right = map(set, sequences)
    shorter, longer = sorted((_mass(left), _mass(right)))
    shared = _mass(left & right)
    contained, size = shared / (shorter or 1), log1p(shared)
    runs = [set(pairwise(each)) for each in sequences]
    text_words = dates(first), dates(second)
    return {
        "constant": 1.0,
        "size": size,
        "contained": contained,
        "contained_size": contained * size,
        "covered": shared / (longer or 1),
        "apart": log1p(shorter - shared),
        "order": len(runs[0] & runs[1]) / (min(map(len, runs)) or 1),
        "same_numbers": log1p(_numbers(left & right)),
        "other_numbers": log1p(min(_numbers(left - right), _numbers(right - left))),
        "same_dates": log1p(len(text_words[0] & text_words[1])),
        "other_dates": log1p(min(len(text_words[0] - text_words[1]), len(text_words[1] - text_words[0]))),
        "reactions": reactions * contained,
    }


def _spell_corrected(text_words: list[str], other: list[str]) -> list[str]:
    """A rare word one slip away from a word of the other text is read as that word."""
    own, theirs = set(text_words), set(other)
    choices = sorted(word for word in theirs - own if len(word) >= 4 and word.isalpha())
    slips = {
        word: found[0]
        for word in own - theirs
        if rarity(word) == RAREST and (found := process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=1))
    }
    return [slips.get(word, word) for word in text_words]


def _mass(found: set[str]) -> float:
    return fsum(map(rarity, found))


def _numbers(found: set[str]) -> int:
    return sum(word.isdigit() for word in found)
