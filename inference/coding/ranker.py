"""Ranks names for a wording: a shortlist by meaning and by words, and a chance for each from all the evidence."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.coding.contrasts import claims
from inference.coding.features import key, units, words
from inference.coding.model import CodingModel, Floats, lengths
from inference.coding.word_match import ALIKE, EXACT, SLIP, WordMatcher, is_generic
from inference.text.folding import fold_words, has_hangul

_BY_MEANING, _BY_WORDS, _WORDS_ALONE = 60, 20, 2000
# The least cosine at which a name is shown for its meaning alone.
CLOSE = 0.3
# Where no name shares its words, nothing is shown unless the chance that one is right reaches this.
_WORTH_SHOWING = 0.1
# Taken off the log odds of a name whose side, number or death the wording leaves open. Too few pairs teach it.
_LEFT_OPEN = 1.0
_LIKE_WORD = 0.5
# The first columns of the evidence. The network also gets how far each of the first two lies behind the best.
MEANING, WORDS, PAIRED, SAME = range(4)


class Match(NamedTuple):
    entry: int  # the name's place in the list
    chance: float
    exact: bool = False
    # Whether the rules would let it be taken without a look.
    supported: bool = False


class WordRanker:
    """By words alone. It gives no chances, and supports only a name as it stands."""

    def __init__(self, names: Sequence[str]) -> None:
        self._words = WordMatcher([fold_words(name) for name in names])

    def rank(self, wording: str) -> list[Match]:
        scores = self._words.scores(wording)
        exact = scores == EXACT
        return [Match(at, 0, bool(exact[at]), bool(exact[at])) for at in _best(scores, ALIKE, _WORDS_ALONE).tolist()]


class Ranker:
    """Safe to ask from any thread."""

    def __init__(self, names: Sequence[str], model: CodingModel, progress: Callable[[int, int], object]) -> None:
        self._names, self._model = names, model
        self._folded = [fold_words(name) for name in names]
        self._vectors = model.vectors(self._folded, progress)
        self._keys = np.array([key(name) for name in self._folded], np.uint32)
        self._words = WordMatcher(self._folded)
        self._unit_vector = lru_cache(maxsize=1 << 14)(model.unit_vector)

    def rank(self, wording: str) -> list[Match]:
        """The best first. What their chances leave of 1 is the chance that the list has no right name."""
        entries, evidence = self.shortlist(wording)
        if not len(entries):
            return []
        said, named = claims(wording), [claims(self._names[at]) for at in entries]
        known = evidence[:, PAIRED] + evidence[:, SAME] > 0
        left_open = ~known & np.array([said.leaves_open(name) for name in named])
        odds = self._model.odds(with_gaps(evidence)) + 100 * evidence[:, SAME] - _LEFT_OPEN * left_open
        chances = np.exp(odds - np.logaddexp.reduce(odds, initial=0))
        if evidence[:, WORDS].max() < ALIKE and (chances.sum() < _WORTH_SHOWING or is_generic(wording)):
            return []
        supported = known | (self._explained(wording, entries) & np.array([said.supports(name) for name in named]))
        return [
            Match(int(entries[at]), float(chances[at]), bool(evidence[at, SAME]), bool(supported[at]))
            for at in np.argsort(-odds, kind="stable")
        ]

    def shortlist(self, wording: str) -> tuple[NDArray[np.intp], Floats]:
        """The names that are alike and do not contradict it, and a row of evidence for each."""
        folded = fold_words(wording)
        if not folded:
            return np.zeros(0, np.intp), np.zeros((0, 0), np.float32)
        read = " ".join(self._read(folded))
        vector = sum(map(self._unit_vector, units(read)), np.zeros(self._vectors.shape[1], np.float32))
        meaning, by_words = self._vectors @ (vector / lengths(vector)), self._words.scores(wording)
        paired = dict(self._model.pairings(folded))
        alike = [_best(meaning, CLOSE, _BY_MEANING), _best(by_words, ALIKE, _BY_WORDS)]
        entries = np.unique(np.concatenate([*alike, *(np.flatnonzero(self._keys == term) for term in paired)]))
        said = claims(wording)
        entries = entries[[by_words[at] == EXACT or not said.contradicts(claims(self._names[at])) for at in entries]]
        if not len(entries):
            return entries, np.zeros((0, 0), np.float32)
        counts = np.array([paired.get(term, (0, 0)) for term in self._keys[entries].tolist()], np.float32)
        scores, named = by_words[entries], [claims(self._names[at]) for at in entries]
        columns = [
            meaning[entries],
            np.minimum(scores, 1),
            np.log1p(counts[:, 0]),
            scores == EXACT,
            scores == SLIP,
            counts[:, 0] / (sum(each[0] for each in paired.values()) + 0.5),
            counts[:, 1],
            *self._model.commonness(self._keys[entries]).T,
            [len(name.poles.keys() - said.poles.keys()) for name in named],
            [len(said.poles.keys() - name.poles.keys()) for name in named],
            [said.covers(name) for name in named],
            np.full(len(entries), bool(has_hangul(folded))),
            *self._coverage(read, entries),
        ]
        return entries, np.array(columns, np.float32).T

    def _read(self, folded: str) -> list[str]:
        return [word if self._model.knows(word) else self._words.corrected(word) for word in words(folded)]

    def _explained(self, wording: str, entries: NDArray[np.intp]) -> NDArray[np.bool_]:
        """A word that the model never saw weighs little, yet may be what matters. A name must have one like it."""
        explained = np.ones(len(entries), bool)
        for word in self._read(fold_words(wording)):
            # Most Korean words are new by their endings alone.
            if word.isalpha() and not has_hangul(word) and not self._model.knows(word):
                explained &= self._coverage(word, entries)[0] >= _LIKE_WORD
        return explained

    def _coverage(self, folded: str, entries: NDArray[np.intp]) -> list[Floats]:
        """Word by word, how much of the wording each name has a like word for, and the other way round."""
        asked, named = words(folded) or [""], [words(self._folded[at]) or [""] for at in entries]
        sizes = np.array([len(each) for each in named])
        starts = sizes.cumsum() - sizes
        ours = np.array([self._unit_vector(word) for word in asked])
        theirs = np.array([self._unit_vector(word) for name in named for word in name])
        our_weights, their_weights = lengths(ours), lengths(theirs)
        likeness = (ours / our_weights[:, None]) @ (theirs / their_weights[:, None]).T
        of_wording, of_name = np.maximum.reduceat(likeness, starts, axis=1), likeness.max(axis=0)
        our_shares = our_weights / our_weights.sum()
        their_shares = their_weights / np.repeat(np.add.reduceat(their_weights, starts), sizes)
        return [
            our_shares @ of_wording,
            (our_shares[:, None] * (1 - of_wording)).max(axis=0),
            np.add.reduceat(their_shares * of_name, starts),
            np.maximum.reduceat(their_shares * (1 - of_name), starts),
            np.minimum.reduceat(of_name, starts),
            np.log(sizes, dtype=np.float32),
            np.full(len(entries), np.log(len(asked)), np.float32),
        ]


def with_gaps(evidence: Floats) -> Floats:
    scores = evidence[:, [MEANING, WORDS]]
    return np.hstack([evidence, scores.max(axis=0) - scores])


def _best(scores: Floats, least: float, most: int) -> NDArray[np.intp]:
    found = np.flatnonzero(scores >= least)
    return found[np.argsort(-scores[found], kind="stable")[:most]]
