"""Ranked candidates for a reported wording.

A name scores by how much of the wording it explains and how much of itself the wording explains, with rare words
counting most. A word is explained by itself, by a near spelling or by a synonym.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from app.case.model import Code
from app.terminology.dictionary import Dictionary
from app.terminology.spelling import Speller
from app.terminology.thesaurus import Phrase, synonyms
from app.terminology.words import tokens
from inference.text.folding import fold_words
from inference.text.rule_files import word_list

MAX_CHARACTERS = 300
MAX_TOKENS = 24
_FLOOR = 0.3
_PER_GROUP = 3
_SITE = re.compile(r"(.*\S)\s*\(([^()]*)\)\s*", re.DOTALL)
_MINOR = frozenset(tokens(" ".join(word_list("minor_in_terms"))))
# Many unrelated terms share these. A name that has only them in common with a wording must be there whole.
_GENERIC = _MINOR | frozenset(tokens(" ".join(word_list("generic_in_terms"))))


@dataclass(frozen=True)
class Proposal:
    """The candidates for one wording, best first. `automatic` says that the first needs no look."""

    candidates: tuple[Code, ...] = ()
    automatic: bool = False


class TermIndex:
    """Built once for the dictionaries of one kind, and safe to ask from any thread."""

    def __init__(self, dictionaries: Iterable[Dictionary]) -> None:
        # An entry is one name or synonym of one term.
        self._terms = [(dictionary, term) for dictionary in dictionaries for term in dictionary.terms]
        self._exact: dict[str, list[int]] = defaultdict(list)
        holders = defaultdict(list)
        owners: list[int] = []
        favour = []
        for owner, (dictionary, term) in enumerate(self._terms):
            for rank, name in enumerate((term.name, *term.synonyms)):
                folded = fold_words(name[:MAX_CHARACTERS])
                self._exact[folded].append(len(owners))
                for token in tokens(folded):
                    holders[token].append(len(owners))
                owners.append(owner)
                # Among equals: a code that E2B takes, a term's own name, a preferred term.
                favour.append(
                    1 + 0.002 * bool(dictionary.meddra) + 0.001 * (not rank) + 0.001 * (term.group == term.code)
                )
        self._owners, self._favour = owners, np.array(favour, np.float32)
        self._holders = {token: np.array(entries, np.int32) for token, entries in holders.items()}
        self._sizes = np.full(len(owners), 1e-6, np.float32)
        for token, entries in self._holders.items():
            self._sizes[entries] += self._weight(token)
        self._known = {*holders, *(token for each in synonyms().values() for phrase in each for token in phrase)}
        self._stems = Speller(token for token in self._known if token.isalpha() and len(token) > 2)
        self._words = Speller({word for name in self._exact for word in name.split() if word.isalpha()})
        self._names = Speller(self._exact)

    def propose(self, wordings: Sequence[str]) -> list[Proposal]:
        """One proposal for each wording, in their order."""
        return [Proposal(tuple(self.candidates(wording)), self._names_one_term(wording)) for wording in wordings]

    def _names_one_term(self, wording: str) -> bool:
        """Whether the wording is a name as it stands, and each dictionary that has it means one thing by it."""
        folded = fold_words(wording)
        named = [self._terms[self._owners[entry]] for entry in self._exact.get(folded, [])] if folded else []
        meanings = {(dictionary.name, term.group or term.code or term.name) for dictionary, term in named}
        return bool(meanings) and len(meanings) == len({name for name, _ in meanings})

    def candidates(self, wording: str, limit: int = 8) -> list[Code]:
        """The best first, and none where nothing is like it. A site may follow in brackets: "bleeding (gastric)"."""
        scores = self._scores(wording[:MAX_CHARACTERS]) * self._favour
        likely = np.flatnonzero(scores >= _FLOOR)
        found: dict[Code, None] = {}
        groups: Counter[str] = Counter()
        for entry in likely[np.argsort(-scores[likely], kind="stable")]:
            if len(found) >= limit:
                break
            dictionary, term = self._terms[self._owners[entry]]
            code = dictionary.code(term)
            # The many wordings of one preferred term must not crowd out the next.
            if code not in found and not (term.group and groups[term.group] == _PER_GROUP):
                found[code] = None
                groups[term.group or ""] += 1
        return list(found)

    def _scores(self, wording: str) -> NDArray[np.float32]:
        name, site = sited.groups() if (sited := _SITE.fullmatch(wording)) else (wording, "")
        named = set(tokens(fold_words(name)))
        # The site goes first, as it does in a Korean compound.
        asked = sorted(tokens(fold_words(f"{site} {name}")), key=lambda token: token not in named)[:MAX_TOKENS]
        words = {token: word for word in fold_words(wording).split() for token in tokens(word)}
        spellings = [self._spellings(token, words.get(token, token)) for token in asked]
        explained = np.zeros((len(asked), len(self._owners)), np.float32)
        gained = np.zeros_like(explained)
        # What the wording explains of a name, counted by the name's words too: "fever" and "temperature" are one word.
        credited: dict[str, NDArray[np.float32]] = {}
        related, specific = np.zeros((2, len(self._owners)), bool)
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
        credits = np.zeros(len(self._owners), np.float32)
        for token, credit in credited.items():
            credits[self._holders[token]] += credit
        weights = np.array([self._weight(token) * (1 if token in named else 0.6) for token in asked], np.float32)
        of_wording = (weights[:, None] * explained[:, related]).sum(axis=0) / weights.sum()
        of_name = np.minimum(gained[:, related].sum(axis=0), credits[related]) / self._sizes[related]
        scores = np.zeros(len(self._owners), np.float32)
        # A name that says more than was reported is worse than one that says less.
        scores[related] = of_wording**0.5 * of_name * (specific[related] | (of_name > 0.9))
        folded = fold_words(wording)
        if any(token.isalpha() and token not in self._known for token in asked) and len(folded) > 4:
            for near, _ in self._names.near(folded, 1):
                scores[self._exact[near]] = 1.5
        if folded:
            scores[self._exact.get(folded, [])] = 2
        return scores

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
        held = len(self._holders[token]) if token in self._holders else math.sqrt(len(self._owners))
        return 3 + math.log1p(len(self._owners) / (held + 1)) / 2


def _shared(few: NDArray[np.int32], many: NDArray[np.int32]) -> NDArray[np.int32]:
    return few[many[np.searchsorted(many, few) % len(many)] == few]  # type: ignore[no-any-return]


def _allowed_typos(word: str) -> int:
    return 0 if len(word) < 4 or not word.isalpha() else 1 if len(word) < 7 else 2 if len(word) < 12 else 3
