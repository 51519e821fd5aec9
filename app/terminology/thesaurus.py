"""Wordings that mean the same, from the files in `synonyms/`. They lead to a dictionary's terms and hold no codes."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from app.terminology.words import fold, tokens

Phrase = frozenset[str]


@cache
def synonyms() -> dict[str, dict[Phrase, dict[Phrase, float]]]:
    """Under one of its tokens, each phrase with the phrases that it may stand for and how closely."""
    found: dict[str, dict[Phrase, dict[Phrase, float]]] = defaultdict(lambda: defaultdict(dict))
    for path in sorted((Path(__file__).parent / "synonyms").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                clinical, _, lay = line.partition("<")
                targets = _phrases(clinical)
                for phrase in (*targets, *_phrases(lay)):
                    meanings = found[min(phrase)][phrase]
                    for rank, target in enumerate(targets):
                        if target != phrase:
                            meanings[target] = max(meanings.get(target, 0), 0.95 - 0.005 * rank)
    return dict(found)


def _phrases(listed: str) -> list[Phrase]:
    folded = filter(None, map(fold, listed.split(",")))
    return [frozenset(tokens(each if each.isascii() else each.replace(" ", ""))) for each in folded]
