"""The parts of a wording that have vectors: its words, their runs of letters, and neighbouring words.

Each is named by a hash, as terms are, so that the model holds no list of names.
"""

import re
import unicodedata
import zlib
from itertools import pairwise

from inference.coding.words import EMPTY, respelt
from inference.text.folding import HANGUL, has_hangul

_WORD = re.compile(rf"[{HANGUL}]+|\d+|[^\W\d{HANGUL}]+")
_LONGEST_WORD = 40


def key(folded: str) -> int:
    return zlib.crc32(folded.encode())


def words(folded: str) -> list[str]:
    return [word[:_LONGEST_WORD] for word in _WORD.findall(folded) if word not in EMPTY]


def units(folded: str) -> list[str]:
    """A text's vector is the sum of these: its words, and each two neighbours in either order."""
    found = words(folded)
    return [*dict.fromkeys((*found, *(f"{a} {b}" if a < b else f"{b} {a}" for a, b in pairwise(found))))]


def pieces(unit: str) -> list[str]:
    """They give a vector to a word that was never seen. The mark keeps a piece apart from the word that it spells."""
    if " " in unit or unit.isdigit():
        return []
    if has_hangul(unit):
        runs = [unit[at : at + size] for size in (1, 2, 3) for at in range(len(unit) - size + 1)]
        # An ending changes a stem's last syllable, and leaves only its first letter.
        runs += [one + unicodedata.normalize("NFD", other)[0] for one, other in pairwise(unit)]
    else:
        word = f"<{respelt(unit)}>"
        runs = [word[at : at + size] for size in (3, 4, 5) for at in range(len(word) - size + 1)]
    return [f"#{run}" for run in runs]


def parts(unit: str) -> list[tuple[str, float]]:
    """The rows of the table that add up to a unit's vector, each with its weight."""
    found = pieces(unit)
    return [(unit, 1.0), *((piece, len(found) ** -0.5) for piece in found)]
