"""Gives each answer its label, and decides which of the label's terms it answers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from inference.answers.marks import BREAKS, LONGEST_LABEL, AnswerMark, Says, marks_of
from inference.answers.words import any_of

Span = tuple[int, int]

RULES = {"word": "answered_label", "box": "tick_box", "sign": "plus_minus"}
_ASSERTIONS = {"yes": "occurred", "no": "negated", "blank": "negated", "unknown": "hypothetical"}
# An empty box denies a whole label of so many words. More are a sentence that runs on after it.
_MOST_WORDS = 12
_FEW_WORDS = 6
# These stand for another term of the label, and for a site or a severity.
_TERM, _MODIFIER = "\x01", "\x02"
_FILLER = rf"(?:{any_of('site')}?\s*{_MODIFIER}|{any_of('filler', 'determiner')}|\s)"
_PARTICULARS = any_of("detail", "site")
_PATTERNS = {
    "border": rf"[{BREAKS}\t;|:?]|[.!,](?!\d)(?<!\d\.)|  | - ",
    "box_border": rf"[{BREAKS}\t;|:?]|[.!](?!\d)|  | - ",
    "line_end": rf" *(?:[{BREAKS}]|\Z)",
    "sentence_end": rf"{any_of('sentence_end')}\Z",
    # From a term to the end of its label, and from the start of a label to a term.
    "closing": rf"(?>{any_of('joiner')}\s*{_FILLER}*?{_TERM}|{_FILLER})*+\Z",
    "opening": rf"(?>{_TERM}{_FILLER}*?{any_of('joiner')}|{_FILLER})*+\Z",
    "particulars": rf"(?>{_FILLER}|{_PARTICULARS})*+\Z",
    "linked": rf"{any_of('link', 'detail')}(?>[{_TERM}{_MODIFIER}\s]|{any_of('determiner', 'joiner')})*+\Z",
}


class Answer(NamedTuple):
    mark: AnswerMark
    label: Span
    # Whether the label of a box is known to end here, and does not run on into other text.
    closed: bool = False

    @property
    def rule(self) -> str:
        return RULES[self.mark.kind]

    @property
    def assertion(self) -> str:
        return _ASSERTIONS[self.mark.says]

    @property
    def span(self) -> Span:
        return min(self.mark.start, self.label[0]), max(self.mark.end, self.label[1])


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


class Answers:
    """The answers of a folded text, in its order."""

    def __init__(self, text: str) -> None:
        self._text, marks = text, marks_of(text)
        self.all: list[Answer] = []
        for at, mark in enumerate(marks):
            if mark.label_follows:
                self.all.append(self._following(mark, marks[at + 1].start if at + 1 < len(marks) else None))
            else:
                self.all.append(self._preceding(mark, marks[at - 1].end if at else 0))
        self._ends = [answer.mark.end for answer in self.all]

    def _preceding(self, mark: AnswerMark, earliest: int) -> Answer:
        start = max(earliest, mark.start - LONGEST_LABEL)
        words = self._text[start : mark.start].rstrip(f" \t:=?|._{BREAKS}")
        label = _pattern("border").split(words)[-1].lstrip()
        end = start + len(words)
        closed = mark.kind == "box" and len(label.split()) <= _MOST_WORDS
        # After the box before it or at the start of its line, a label cannot be the end of a sentence.
        closed &= (earliest > 0 and not words[: -len(label)].strip(" \t,;/|")) or self._begins_line(end - len(label))
        return Answer(mark, (end - len(label), end), closed)

    def _begins_line(self, at: int) -> bool:
        return self._text[max(0, at - 20) : at].rstrip(" \t*•-")[-1:] in BREAKS

    def _following(self, mark: AnswerMark, following: int | None) -> Answer:
        words = self._text[mark.end : min(following or len(self._text), mark.end + LONGEST_LABEL)]
        start = mark.end + len(words) - len(words := words.lstrip(" \t"))
        label = _pattern("box_border" if mark.kind == "box" else "border").split(words, maxsplit=1)[0].rstrip()
        end = start + len(label)
        closed = not self._text[end:following].strip(" \t,;/|") if following and following - end < 40 else False
        closed |= self._begins_line(mark.start) and _pattern("line_end").match(self._text, end) is not None
        if _pattern("sentence_end").search(label) and self._text[mark.start] in "□◻":
            mark = mark._replace(doubtful=True)
        return Answer(mark, (start, end), mark.kind == "box" and closed and len(label.split()) <= _MOST_WORDS)

    def around(self, start: int, end: int) -> Sequence[Answer]:
        """The answers whose label holds a part of this span."""
        at = bisect_right(self._ends, start)
        return [each for each in self.all[max(0, at - 1) : at + 2] if each.label[0] < end and start < each.label[1]]

    def unaffirmed(self, start: int, end: int) -> Answer | None:
        """The answer other than "yes" to a short label that holds this span, whatever it asks about it."""
        short = (each for each in self.around(start, end) if len(self._text[slice(*each.label)].split()) <= _FEW_WORDS)
        return next((each for each in short if each.mark.says != "yes" and not each.mark.doubtful), None)

    def denials(self, start: int, end: int) -> list[Answer]:
        """The nearest answers on either side of this span, if they deny something else."""
        at = bisect_right(self._ends, start)
        near = [each for each in self.all[max(0, at - 1) : at + 1] if abs(each.mark.start - start) < LONGEST_LABEL]
        return [] if self.around(start, end) else [each for each in near if each.assertion == "negated"]

    def denied(self, affirmed: Iterable[Span]) -> list[Span]:
        """The labels that say nothing happened, with their answers. One that holds any of `affirmed` is left out."""
        kept = {each.label for span in affirmed for each in self.around(*span)}
        return [
            each.span
            for each in self.all
            if each.assertion == "negated"
            and each.label not in kept
            and (each.closed or len(self._text[slice(*each.label)].split()) <= _FEW_WORDS)
        ]

    def clause(self, start: int, end: int) -> Span:
        """How far the context of a span may reach before it meets the answer to another label."""
        at = bisect_right(self._ends, start)
        later = (each.span[0] for each in self.all[at : at + 3] if each.span[0] >= end)
        return self._ends[at - 1] if at else 0, next(later, len(self._text))

    def settle(self, terms: Sequence[Span], modifiers: Sequence[Span] = ()) -> dict[Span, Answer]:
        """The answer to each term that its label asks about. "Cause of death: none" does not ask about the death."""
        if not self.all:
            return {}
        terms, modifiers, settled = sorted(set(terms)), sorted(modifiers), {}
        for term in terms:
            for answer in self.around(*term):
                first, last = answer.label
                others = [(*each, _TERM) for each in _within(terms, first, last) if each != term]
                others += [(*each, _MODIFIER) for each in _within(modifiers, first, last)]
                # A word such as "hospital" may be a term of its own, or only fill out "admitted to hospital".
                outlines = ((self._outline(first, term[0], o), self._outline(term[1], last, o)) for o in (others, ()))
                says = next(filter(None, (_said_of(answer, *outline) for outline in outlines)), None)
                if says and (term not in settled or says == "yes"):
                    settled[term] = answer._replace(mark=answer.mark._replace(says=says))
        return settled

    def _outline(self, start: int, end: int, others: Iterable[tuple[int, int, str]]) -> str:
        pieces = []
        for first, last, sign in sorted(others):
            if start <= first < end:
                pieces += [self._text[start:first], sign]
                start = last
        return "".join(pieces) + self._text[start:end]


def _within(spans: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    return spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]


def _said_of(answer: Answer, before: str, after: str) -> Says | None:
    """What the answer says of the term that stands between these two parts of its label."""
    mark = answer.mark
    opens, closes = bool(_pattern("opening").match(before)), bool(_pattern("closing").match(after))
    if len(mark.parts) > 1:
        return mark.parts[before.count("/")] if (before + after).count("/") == len(mark.parts) - 1 else None
    if opens and closes:
        return mark.says
    if mark.doubtful or mark.says == "unknown":
        return None
    if mark.says == "blank" and _pattern("particulars").match(before + after):
        return "blank"
    if mark.label_follows:
        # A tick before "No rash" affirms no rash, and a filled square may be a bullet.
        return mark.says if mark.says != "yes" and (answer.closed or opens) else None
    if mark.says == "no" and answer.closed:
        return "no"
    return mark.says if closes and (opens or not _pattern("linked").search(before)) else None
