"""The pages of a report that came as pictures: how well each was read, and where its words stand."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from operator import eq
from typing import Literal, NamedTuple

from msgspec import Struct

# In the narrative, for writing that could not be read.
ILLEGIBLE = "[…]"
# A place is in these parts of its page's width and height, from the top left.
GRID = 10_000
# Words are taken to be the page's where so many characters around them are the same too.
_LEAST_CONTEXT, _MOST_CONTEXT = 6, 200


class ScannedWord(Struct, frozen=True, array_like=True):
    text: str
    left: int
    top: int
    right: int
    bottom: int


class ScannedPage(Struct, frozen=True, omit_defaults=True):
    file: str  # the digest of its original
    name: str  # and that file's name
    page: int  # from 0
    read: Literal["whole", "part", "nothing"]
    turns: int = 0  # the quarter turns, clockwise, that set it upright
    words: tuple[ScannedWord, ...] = ()  # in the narrative's order


class Place(NamedTuple):
    page: ScannedPage
    words: Sequence[ScannedWord]


def unread(pages: Sequence[ScannedPage]) -> list[ScannedPage]:
    return [page for page in pages if page.read != "whole"]


class ScannedText:
    """Finds words again by what stands around them, since a mail, a follow-up or a split moves them in the text."""

    def __init__(self, pages: Sequence[ScannedPage]) -> None:
        self._words = [(page, word) for page in pages for word in page.words]
        self._text = "".join(word.text for _, word in self._words)
        self._ends = list(accumulate(len(word.text) for _, word in self._words))

    def holds(self, words: str) -> bool:
        return bool(self._text) and _bare(words) in self._text

    def place_of(self, text: str, start: int, end: int) -> Place | None:
        if not (words := _bare(text[start:end])):
            return None
        before, after = _bare(text[max(start - _MOST_CONTEXT, 0) : start]), _bare(text[end : end + _MOST_CONTEXT])

        def context(at: int) -> int:
            earlier, later = (
                self._text[max(at - len(before), 0) : at],
                self._text[at + len(words) : at + len(words) + len(after)],
            )
            return _in_common(earlier[::-1], before[::-1]) + _in_common(later, after)

        at = max(self._occurrences(words), key=context, default=None)
        if at is None or context(at) < min(_LEAST_CONTEXT, len(self._text) - len(words)):
            return None
        ends = zip(self._words, self._ends, strict=True)
        found = [(page, word) for (page, word), last in ends if at < last < at + len(words) + len(word.text)]
        return Place(found[0][0], [word for page, word in found if page is found[0][0]])

    def _occurrences(self, words: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(words, at + 1)) >= 0:
            yield at


def _in_common(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _bare(text: str) -> str:
    return "".join(text.split())
