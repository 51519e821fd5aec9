"""How well each name's words match a wording's.

A name scores by how much of the wording it explains and how much of itself the wording explains, with rare words
counting most. A word is explained by itself, by a near spelling or by a synonym.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from inference.coding.spelling import Speller
from inference.coding.thesaurus import Phrase, synonyms
from inference.coding.words import tokens
from inference.text.folding import fold_words
from inference.text.rule_files import word_list

MAX_TOKENS = 24
# The scores of a name that is just alike enough to show, of one that is a slip away, and of the wording itself.
ALIKE, SLIP, EXACT = 0.3, 1.5, 2.0
_SITE = re.compile(r"(.*\S)\s*\(([^()]*)\)\s*", re.DOTALL)
_MINOR = frozenset(tokens(" ".join(word_list("minor_in_terms"))))
# Many unrelated terms share these. A name that has only them in common with a wording must be there whole.
_GENERIC = _MINOR | frozenset(tokens(" ".join(word_list("generic_in_terms"))))


class WordMatcher:
    def __init__(self, folded_names: Sequence[str]) -> None:
        self._count = len(folded_names)
        self._exact: dict[str, list[int]] = defaultdict(list)
        holders = defaultdict(list)
        for entry, name in enumerate(folded_names):
            self._exact[name].append(entry)
            for token in tokens(name):
                holders[token].append(entry)
        self._holders = {token: np.array(entries, np.int32) for token, entries in holders.items()}
        self._sizes = np.full(self._count, 1e-6, np.float32)
        for token, entries in self._holders.items():
            self._sizes[entries] += self._weight(token)
        self._known = {*holders, *(token for each in synonyms().values() for phrase in each for token in phrase)}
        self._stems = Speller(token for token in self._known if token.isalpha() and len(token) > 2)
        self._words = Speller({word for name in self._exact for word in name.split() if word.isalpha()})
        self._names = Speller(self._exact)

    def scores(self, wording: str) -> NDArray[np.float32]:
        """For each name, 0 to 1, `SLIP` or `EXACT`. A site may follow in brackets: "bleeding (gastric)"."""
        name, site = sited.groups() if (sited := _SITE.fullmatch(wording)) else (wording, "")
        named = set(tokens(fold_words(name)))
        # The site goes first, as it does in a Korean compound.
        asked = sorted(tokens(fold_words(f"{site} {name}")), key=lambda token: token not in named)[:MAX_TOKENS]
        words = {token: word for word in fold_words(wording).split() for token in tokens(word)}
        spellings = [self._spellings(token, words.get(token, token)) for token in asked]
        explained = np.zeros((len(asked), self._count), np.float32)
        gained = np.zeros_like(explained)
        # What the wording explains of a name, counted by the name's words too: "fever" and "temperature" are one word.
        credited: dict[str, NDArray[np.float32]] = {}
        related, specific = np.zeros((2, self._count), bool)
        for places, phrase, likeness in self._readings(asked, spellings):
            if all(token in self._holders for token in phrase):
                entries = reduce(_shared, sorted((self._holders[token] for token in phrase), key=len))
                gain = likeness * sum(map(self._weight, phrase)) / len(places)
                for place in places:
                    explained[place, entries] = np.maximum(explained[place, entries], likeness)
                    gained[place, entries] = np.maximum(gained[place, entries], gain)
                for token in phrase:
                    credit = credited.setdefault(token, np.zeros(len(self._holders[token]), np.float32))
                    at = np.searchsorted(self._holders[token], entries)
                    credit[at] = np.maximum(credit[at], likeness * self._weight(token))
                # A site or a word such as "severe" is no match alone.
                if any(asked[place] in named and asked[place] not in _MINOR for place in places):
                    related[entries] = True
                    specific[entries] |= named <= _GENERIC or not phrase <= _GENERIC
        credits = np.zeros(self._count, np.float32)
        for token, credit in credited.items():
            credits[self._holders[token]] += credit
        weights = np.array([self._weight(token) * (1 if token in named else 0.6) for token in asked], np.float32)
        of_wording = (weights[:, None] * explained[:, related]).sum(axis=0) / weights.sum()
        of_name = np.minimum(gained[:, related].sum(axis=0), credits[related]) / self._sizes[related]
        scores = np.zeros(self._count, np.float32)
        # A name that says more than was reported is worse than one that says less.
        scores[related] = of_wording**0.5 * of_name * (specific[related] | (of_name > 0.9))
        folded = fold_words(wording)
        if any(token.isalpha() and token not in self._known for token in asked) and len(folded) > 4:
            for near, _ in self._names.near(folded, 1):
                scores[self._exact[near]] = SLIP
        if folded:
            scores[self._exact.get(folded, [])] = EXACT
        return scores

    def corrected(self, word: str) -> str:
        """The word of the names that it is most likely a slip for, or else itself."""
        if any(token in self._known for token in tokens(word)):
            return word
        near = self._words.near(word, _allowed_typos(word) - (len(word) > 6) if len(word) > 4 else 0)
        return max(near, key=lambda each: each[1], default=(word, 1))[0]

    def _readings(
        self, asked: list[str], spellings: list[dict[str, float]]
    ) -> Iterator[tuple[list[int], Phrase, float]]:
        """Some places in the wording, the tokens that they may stand for, and how closely."""
        meant: dict[str, tuple[int, float]] = {}
        for place, near in enumerate(spellings):
            for token, likeness in near.items():
                yield [place], frozenset([token]), likeness
                # A word that is known is taken at its word, and a short one is a slip away from too many.
                misspelt = asked[place] not in self._known and len(asked[place]) > 4 and token not in asked
                if token == asked[place] or misspelt:
                    meant[token] = place, likeness
        for token in meant:
            for phrase, meanings in synonyms().get(token, {}).items():
                if phrase <= meant.keys():
                    places, likenesses = zip(*(meant[each] for each in phrase), strict=True)
                    for meaning, closeness in meanings.items():
                        yield list(set(places)), meaning, closeness * min(likenesses)

    def _spellings(self, token: str, word: str) -> dict[str, float]:
        """A slip in an ending changes the stem, so the word is also compared as it was written."""
        if token in self._known:
            # Look-alike names are other things. Only a long word is tried as another language's spelling.
            near = [
                (other, 0.7 * likeness) for other, likeness in self._stems.near(token, int(_allowed_typos(token) > 1))
            ]
        else:
            near = [
                (stem, alike) for other, alike in self._words.near(word, _allowed_typos(word)) for stem in tokens(other)
            ]
            near += self._stems.near(token, _allowed_typos(token))
        return dict(sorted(near, key=lambda each: each[1])) | {token: 1.0}

    def _weight(self, token: str) -> float:
        if token in _MINOR or token.isdigit():
            return 0.5
        # A word that no name holds says nothing of how rare it is.
        held = len(self._holders[token]) if token in self._holders else math.sqrt(self._count)
        return 3 + math.log1p(self._count / (held + 1)) / 2


def is_generic(wording: str) -> bool:
    """Whether it has only words such as "severe reaction"."""
    return set(tokens(fold_words(wording))) <= _GENERIC


def _shared(few: NDArray[np.int32], many: NDArray[np.int32]) -> NDArray[np.int32]:
    return few[many[np.searchsorted(many, few) % len(many)] == few]  # type: ignore[no-any-return]


def _allowed_typos(word: str) -> int:
    return 0 if len(word) < 4 or not word.isalpha() else 1 if len(word) < 7 else 2 if len(word) < 12 else 3
