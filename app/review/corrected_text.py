"""Takes out of a regimen's dosage text the words that a reviewer's correction has overruled."""

import re
from collections.abc import Iterator
from functools import lru_cache

from app.case.fields import Value
from app.review.items import Entry, Found, Item
from inference.analysis import Quantity
from inference.values import read_value, rules
from inference.values.numbers import in_digits
from inference.values.spans import fold

# Each field that a dosage text may repeat, and the type of its spans.
_TYPES = {"dose": "dose", "interval": "frequency", "route": "route", "duration": "duration", "form": "form"}
_WORD = re.compile(r"(?:[^\s,;()]|(?<=\d),(?=\d))+")
_MOST_WORDS = 6
_CUT, _KEPT = 1, 2

Range = tuple[int, int]


def follow_corrections(row: Item, found: Found) -> None:
    """`found` is what the narrative gave the row. A text that the reviewer typed is theirs, and stays."""
    text = row.entries.get("text")
    if not text or not text.value or text.origin == "entered":
        return

    def said(name: str) -> Value:
        if text.origin == "imported":
            return getattr(row.imported, name, None)
        return entry.value if (entry := found.get(name)) else None

    replaced = {name: said(name) for name in _TYPES if _is_corrected(row, name, said(name))}
    if replaced:
        row.entries["text"] = Entry(_rest(str(text.value), row, replaced) or None, text.origin, text.spans)


def _is_corrected(row: Item, name: str, said: Value) -> bool:
    if any(span.type == _TYPES[name] and span.entity.value_source == "reviewer" for span in row.parts):
        return True
    entry = row.entries.get(name)
    by_reviewer = entry is not None and (entry.origin == "entered" or any(span.corrected for span in entry.spans))
    return by_reviewer and not _same(row.value(name), said)


def _rest(text: str, row: Item, replaced: dict[str, Value]) -> str:
    """Words are cut out and never picked out, since "not daily" would otherwise become "daily"."""
    marks, cuts, unlocated = bytearray(len(text)), list[Range](), False
    for name, kind in _TYPES.items():
        stated = [*_stated(kind, text), *_marked(kind, text, row)]
        wrong = [at for at, value in stated if name in replaced and not _same(value, row.value(name))]
        if name == "dose" and "interval" in replaced:  # "40 mg/day" tells a rhythm too
            wrong += [at for at, value in stated if isinstance(value, Quantity) and value.basis == "total"]
        unlocated |= name in ("dose", "interval") and replaced.get(name) is not None and not stated
        cuts += wrong
        for (start, end), value in stated:
            # The "weekly" of "3 times weekly" must not be kept without its number.
            if name != "interval" or value is None or _same(value, row.value(name)):
                marks[start:end] = [_KEPT] * (end - start)
    for start, end in cuts:
        marks[start:end] = [_CUT] * (end - start)
    # A number that no rule read is part of the value after it, as in "2 x 500 mg", or is the value that was not found.
    for unread in list(re.finditer(b"\0+", marks)):
        start, end = unread.span()
        leads = bool(replaced.keys() & {"dose", "interval"}) and marks[end : end + 1] == bytes([_CUT])
        if (leads or unlocated) and _counts(text[start:end]):
            marks[start:end] = [_CUT] * (end - start)
    if _CUT not in marks:
        return text
    pieces = (_trimmed(text[slice(*piece.span())]) for piece in re.finditer(b"[^\1]+", marks))
    return "; ".join(piece for piece in pieces if any(map(str.isalnum, piece)))


def _counts(words: str) -> bool:
    words = in_digits(fold(words))
    return any(map(str.isdigit, words)) or rules.has("repeated", words)


def _marked(kind: str, text: str, row: Item) -> Iterator[tuple[Range, Value]]:
    """Where the text has the words of the row's spans of this type, and what those words say by themselves."""
    for span in (each for each in row.parts if each.type == kind):
        words = " ".join(span.words.split())
        value = words if kind == "form" else read_value(kind, words)
        for match in re.finditer(rf"(?<![a-z\d]){re.escape(words)}(?![a-z\d])", text, re.IGNORECASE):
            yield match.span(), value


@lru_cache(maxsize=256)
def _stated(kind: str, text: str) -> tuple[tuple[Range, Value], ...]:
    """The runs of words that the rules read as a value of this type. An imported text has no spans to go by."""
    words = list(_WORD.finditer(text))
    runs = {
        (first, last): read_value(kind, text[words[first].start() : words[last].end()])
        for first in range(len(words))
        for last in range(first, min(first + _MOST_WORDS, len(words)))
    }
    found = [
        ((words[first].start(), words[last].end()), value)
        for (first, last), value in runs.items()
        # The rules for doses and routes pass over further words.
        if value
        and (kind not in ("dose", "route") or value not in (runs.get((first + 1, last)), runs.get((first, last - 1))))
    ]
    # The "8 hours" of "every 8 hours" are no duration.
    rhythms = [at for at, _ in _stated("frequency", text)] if kind != "frequency" else []
    return tuple((at, value) for at, value in found if not any(a <= at[0] and at[1] <= b for a, b in rhythms))


def _same(one: Value, other: Value) -> bool:
    if isinstance(one, Quantity) and isinstance(other, Quantity):
        return (one.amount, one.unit) == (other.amount, other.unit)
    return one == other


def _trimmed(piece: str) -> str:
    if not re.fullmatch(r"[^()]*(?:\([^()]*\)[^()]*)*", piece):
        piece = re.sub(r"[()]", " ", piece)
    return " ".join(piece.split()).strip(" ,;:/-")
