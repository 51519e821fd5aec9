"""Tidies the borders that the tagger drew."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from inference.analysis import Entity
from inference.encoder.tokens import Tokens
from inference.extraction.tags import Span
from inference.particulars.headings import span_breaks
from inference.scheme import TYPES
from inference.text.folding import fold
from inference.text.rule_files import any_word
from inference.values import rules
from inference.values.date_borders import day_ranges
from inference.values.numbers import decimal_start

# Two of these side by side are one phrase, such as "twice daily". Two reactions or doses side by side are two.
_PHRASES = {TYPES.index(name) for name in ("frequency", "condition", "duration")}
_DATE = TYPES.index("date")
_TIMES = (_DATE, TYPES.index("duration"))
_NUMBERS = ("dose", "test_result", "weight", "age", "duration")
# Words or a dilution that were taken into a dose, as in "epinephrine 1:1000 .3 mL".
_BEFORE_DECIMAL = re.compile(r"(?:(?:1:)?10{3,4})?[A-Za-z,\s]*\s(?=\.\d+\s?[A-Za-z])")
_LOOSE = set(',;:/()[]"')
# Few corpora mark sites, so the tagger can take any word before a reaction for one.
_GRAMMAR = re.compile(rf"(?:{any_word('no_body_site')}\b\s*)+", re.IGNORECASE)
# A letter or two cut out of a longer code, such as the "G" of "G2P1", is no lot.
_SCRAP, _SHORTEST_LOT = re.compile(r"(?<=[A-Za-z\d])|[A-Za-z\d]{3}"), 3
_SURVIVAL, _REACH = re.compile(any_word("survival")), 20
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n")
_PARTNERS = {")": "(", "]": "[", "(": ")", "[": "]"}


def adjust_borders(text: str, tokens: Tokens, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in _trimmed(text, tokens, _split_at_breaks(text, tokens, _with_ranges(text, tokens, spans))):
        before = joined[-1] if joined else None
        beside = before and (before.type, before.last + 1) == (span.type, span.first)
        if (
            before
            and beside
            and span.type in _PHRASES
            and tokens.sentence[before.last] == tokens.sentence[span.first]
            and not span_breaks(text, int(tokens.starts[before.first]), int(tokens.ends[span.last]))
        ):
            joined[-1] = before._replace(last=span.last, confidence=min(before.confidence, span.confidence))
        else:
            joined.append(span)
    return joined


def _with_ranges(text: str, tokens: Tokens, spans: list[Span]) -> list[Span]:
    """However the tagger cut "4-13 March", it is two dates: one may start a drug and the other stop it."""
    if not any(span.type in _TIMES for span in spans):
        return spans
    spans = list(spans)
    for ends in day_ranges(text):
        first, last = (tokens.covering(*end) for end in ends)
        begin = bisect_left(spans, first.start, key=lambda span: span.last)
        found = spans[begin : bisect_left(spans, last.stop, key=lambda span: span.first)]
        if found and first.stop <= last.start and all(span.type in _TIMES for span in found):
            sure = min(span.confidence for span in found)
            spans[begin : begin + len(found)] = [Span(end.start, end.stop - 1, _DATE, sure) for end in (first, last)]
    return spans


def _split_at_breaks(text: str, tokens: Tokens, spans: list[Span]) -> Iterator[Span]:
    """A span that runs across a heading or into a list's next line is one span on each side."""
    for span in spans:
        first = span.first
        for start, end in span_breaks(text, int(tokens.starts[span.first]), int(tokens.ends[span.last])):
            gap = tokens.covering(start, end)
            if first < gap.start:
                yield span._replace(first=first, last=gap.start - 1)
            first = max(first, gap.stop)
        if first <= span.last:
            yield span._replace(first=first)


def with_decimal_points(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """The tagger takes the point of ".125 mg" for a full stop, and leaves it out or gives it to the span before."""
    whole: list[Entity] = []
    for entity in entities:
        start = decimal_start(text, entity.start) if entity.type in _NUMBERS else entity.start
        if entity.type == "dose" and (lead := _BEFORE_DECIMAL.match(text, start, entity.end)):
            start = lead.end()
        if whole and whole[-1].end > start:
            if rest := text[whole[-1].start : start].rstrip():
                whole[-1] = replace(whole[-1], end=whole[-1].start + len(rest))
            else:
                start = entity.start
        whole.append(replace(entity, start=start))
    return whole


def _trimmed(text: str, tokens: Tokens, spans: Iterable[Span]) -> Iterator[Span]:
    """Within one paragraph, and without a separator or an unmatched bracket at either end."""
    for span in spans:
        first, last = span.first, span.last
        if gap := _PARAGRAPH.search(text, tokens.starts[first], tokens.ends[last]):
            last = tokens.covering(tokens.starts[first], gap.start()).stop - 1
        words = text[tokens.starts[first] : tokens.ends[last]]
        if not any(map(str.isalnum, words)) or _is_misread(TYPES[span.type], words, text, int(tokens.starts[first])):
            continue
        while _is_loose(text[tokens.starts[first] : tokens.ends[first]], words):
            first += 1
        # A result may end in a minus sign.
        hyphen = "" if TYPES[span.type] == "test_result" else "-"
        while (piece := text[tokens.starts[last] : tokens.ends[last]]) == hyphen != "" or _is_loose(piece, words):
            last -= 1
        yield span._replace(first=first, last=last)


def _is_misread(kind: str, words: str, text: str, start: int) -> bool:
    """Whether these words, which stand at `start`, cannot be of the type that the tagger gave them."""
    if kind == "body_site":
        return bool(_GRAMMAR.fullmatch(words))
    if kind == "lot":
        return bool(_SCRAP.match(text, start)) and len(words) < _SHORTEST_LOT
    if kind == "age":
        return rules.has("catheter_size", fold(text[start : start + _REACH]).text, "start")
    # The tagger knows "survived" mostly from "did not survive", and so can take it for a death.
    if kind == "outcome" and _SURVIVAL.fullmatch(fold(words).text):
        return not rules.has("negation", fold(text[max(start - _REACH, 0) : start + len(words) + _REACH]).text)
    return False


def _is_loose(piece: str, words: str) -> bool:
    matched = any(_PARTNERS[sign] in words for sign in piece if sign in _PARTNERS)
    return bool(piece) and set(piece) <= _LOOSE and not matched
