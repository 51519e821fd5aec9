"""Finds how an .ann file counts its text. Tools differ over line ends, the byte order mark and what a character is."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from app.brat.standoff import Range, Span
from resources.translations import tr

_WIDTHS: tuple[Callable[[str], int], ...] = (
    len,
    lambda character: 1 + (character > "\uffff"),  # UTF-16 units
    lambda character: len(character.encode()),
)
_NEAR = 200


def locate_spans(text: str, spans: Sequence[Span]) -> list[list[Range] | None]:
    """Each span's fragments in code points, under the one way of counting that fits most. None where it does not."""
    best: list[list[Range] | None] = [None] * len(spans)
    for places in _countings(text):
        found = [_fitted(text, span, places) for span in spans]
        best = min(best, found, key=lambda each: each.count(None))
        if None not in best:
            break
    return best


def offset_hint(text: str, span: Span) -> str:
    start = span.fragments[0][0]
    words = span.quote.strip()
    around = range(max(0, start - _NEAR), start + _NEAR) if words else ()
    if found := [at for at in around if text.startswith(words, at)]:
        nearest = min(found, key=lambda at: abs(at - start))
        return tr("Its words are at {start} {end}: correct the offsets.", start=nearest, end=nearest + len(words))
    return tr("Check that the .txt file is the one that was annotated, or delete the line.")


def _countings(text: str) -> Iterator[dict[int, int]]:
    """From an offset to a code point. The file may have gained or lost its mark or its CRs since it was annotated."""
    for width, line_end, marked in product(_WIDTHS, (None, 1, 2), (False, True)):
        places, offset = {}, width("\ufeff") * marked
        for at, character in enumerate(text):
            if not (line_end and character == "\n" and text[at - 1 : at] == "\r"):
                places[offset] = at
                ends_line = line_end and (character == "\n" or text.startswith("\r\n", at))
                offset += line_end if line_end and ends_line else width(character)
        yield places | {offset: len(text)}


def _fitted(text: str, span: Span, places: dict[int, int]) -> list[Range] | None:
    """Spaces are not compared: a quote has one for a line break, and editors strip those at its end."""
    if not all(start < end and start in places and end in places for start, end in span.fragments):
        return None
    fragments = [(places[start], places[end]) for start, end in span.fragments]
    words = "".join(text[start:end] for start, end in fragments)
    return fragments if "".join(words.split()) == "".join(span.quote.split()) else None
