"""The known spellings that lie a slip or two from another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from inference.text.rule_files import merged, word_list

_OPPOSITES, _NEGATIONS = merged("words")["opposites_in_terms"], word_list("negating_prefixes")


class Speller:
    def __init__(self, known: Iterable[str]) -> None:
        self._by_length = defaultdict(list)
        for each in sorted(known):
            self._by_length[len(each)].append(each)

    def near(self, text: str, slips: int) -> Iterator[tuple[str, float]]:
        """Each with its likeness, from 0 to 1. A slip is a letter dropped, added, replaced or swapped."""
        for length in range(len(text) - slips, len(text) + slips + 1):
            known = self._by_length.get(length, [])
            for other, distance, _ in process.extract(text, known, scorer=OSA.distance, score_cutoff=slips, limit=5):
                if distance and not _opposed(text, other) and not _opposed(other, text):
                    yield other, 1 - 0.8 * distance / max(len(text), length)


def _opposed(one: str, other: str) -> bool:
    one, other = one.replace("y", "i"), other.replace("y", "i")
    if any(a in one and b in other and b not in one for a, b in _OPPOSITES):
        return True
    return any(
        prefix + word in other.split() for word in set(one.split()) - set(other.split()) for prefix in _NEGATIONS
    )
