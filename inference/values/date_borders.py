"""Dates whose span holds only a part of them, or two of them: "[15 Jan] 2024", "[4]-13 March", "[4-13 March]"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from inference.text.folding import bare_letters
from inference.values import rules
from inference.values.dates import WrittenDate, written
from inference.values.spans import SpanContext, trimmed

_LAST_DAY = 31
_DAY = re.compile(r"\d\d?")


# An edit of a long narrative reads its timeline anew, and nearly all of its dates are as they were.
@lru_cache(maxsize=4096)
def written_around(span: SpanContext) -> WrittenDate | None:
    """The span's date, with the month and the year that stand beside it or at the other end of its range."""
    own = written(span.words, span.lang)
    if own and not own.yearless:
        return own
    wider = (written(words, span.lang) for words in _widened(span))
    return next(filter(None, wider), own) or _recut(span)


def _recut(span: SpanContext) -> WrittenDate | None:
    """For a border that fell inside a date in digits, "[4.]25", or beyond it, as in "[23Dec2020 09]:45"."""
    line = span.before + span.words + span.after
    for _, match in rules.mentions("one_word_date", line):
        if match.start() < len(span.before) + len(span.words) and match.end() > len(span.before):
            return written(match[0], span.lang) if match.start() <= len(span.before) else None
    return None


def _widened(span: SpanContext) -> list[str]:
    words = trimmed(span.words)
    if not _DAY.search(words):
        return []
    lead, _, trail = span.words.partition(words)
    left = _part("date_opens", span.before + lead, "end")
    right = _part("date_goes_on", trail + span.after, "start")
    # In "28-3 March" the first day is of the month before.
    for _, match in rules.matches("range_goes_on", span.after, "start"):
        if len(days := _DAY.findall(words)) == 1:
            right = match["part"] if int(days[0]) < int(match["last"]) else ""
    return [each for each in (left + words + right, words + right, left + words) if each != words]


def _part(section: str, words: str, place: rules.Place) -> str:
    return next((match["part"] for _, match in rules.matches(section, words, place)), "")


def day_ranges(text: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The spans of the first and the last day of each range that names its month once: "4-13 March 2025"."""
    for _, match in rules.mentions("day_range", bare_letters(text)):
        first, last = (int(_DAY.findall(match[end])[0]) for end in ("first", "last"))
        if first < last <= _LAST_DAY:
            yield match.span("first"), match.span("last")
