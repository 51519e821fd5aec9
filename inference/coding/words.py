"""Words as they are compared: without case, accents, endings, or the differences between spellings."""

import re
from functools import lru_cache
from itertools import pairwise

from inference.text.folding import HANGUL, has_hangul
from inference.text.rule_files import word_list

_SPELLINGS = {"ae": "e", "oe": "e", "our": "or", "ph": "f", "y": "i", "z": "s"}
_SPELLING = re.compile("|".join(_SPELLINGS))
_ENDING = re.compile(r"(?<=...)(?:ings?|i?ed|[aei]*s|[aei]+)$")
_TOKENS = re.compile(rf"[{HANGUL}]+(?: [{HANGUL}]+)*|[^\W{HANGUL}]+")
_WHOLE = set(word_list("unstemmed_in_terms"))
EMPTY = set(word_list("empty_in_terms"))


def tokens(folded: str) -> list[str]:
    """Stems, each once. Korean is spaced as its writer likes, so its tokens are pairs of syllables."""
    found = []
    for word in _TOKENS.findall(folded):
        if has_hangul(word):
            found += [each for each in word.split() if len(each) == 1]
            found += map("".join, pairwise(word.replace(" ", "")))
        elif word not in EMPTY:
            found.append(_stem(word))
    return list(dict.fromkeys(found))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if len(word) < 4 or word in _WHOLE or not word.isalpha():
        return word
    return _ENDING.sub("", respelt(re.sub(r"(?<=...)ness$", "", word)))


def respelt(word: str) -> str:
    """One spelling for the British, the American and the French."""
    return re.sub(r"(.)\1", r"\1", _SPELLING.sub(lambda found: _SPELLINGS[found[0]], word))
