"""Wordings that mean the same, from each `synonyms/` folder. They lead to a dictionary's terms and hold no codes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from inference.coding.words import tokens
from inference.text.folding import fold_words
from inference.text.rule_files import FOLDER

Phrase = frozenset[str]


@cache
def synonyms() -> dict[str, dict[Phrase, dict[Phrase, float]]]:
    """Under one of its tokens, each phrase with the phrases that it may stand for and how closely."""
    found: dict[str, dict[Phrase, dict[Phrase, float]]] = defaultdict(lambda: defaultdict(dict))
    for targets, lay in _entries():
        for phrase in (*targets, *lay):
            meanings = found[min(phrase)][phrase]
            for rank, target in enumerate(targets):
                if target != phrase:
                    meanings[target] = max(meanings.get(target, 0), 0.95 - 0.005 * rank)
    return dict(found)


@lru_cache(maxsize=8192)
def equivalents(wording: str) -> Phrase:
    """The same for wordings that dictionaries use for each other, such as "pyrexia" and "fever"."""
    phrase = next(iter(_phrases(wording.replace(",", " "))), frozenset())
    return _first_wordings().get(phrase, phrase)


@cache
def _first_wordings() -> dict[Phrase, Phrase]:
    return {phrase: clinical[0] for clinical, _ in reversed(list(_entries())) for phrase in clinical}


def _entries() -> Iterator[tuple[list[Phrase], list[Phrase]]]:
    """Each line's wordings that dictionaries use, and those that only lead to them."""
    for path in sorted(FOLDER.glob("*/synonyms/*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                clinical, _, lay = line.partition("<")
                yield _phrases(clinical), _phrases(lay)


def _phrases(listed: str) -> list[Phrase]:
    folded = filter(None, map(fold_words, listed.split(",")))
    return [frozenset(tokens(each if each.isascii() else each.replace(" ", ""))) for each in folded]
