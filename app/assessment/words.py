"""Finds a subject's phrases in any language. The phrases are data, in each language's `assessment.toml`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from inference.text.context import REACH, grammars
from inference.text.folding import fold
from inference.text.rule_files import any_word, by_language

_CONTRAST = re.compile(any_word("contrast"))
_fold = lru_cache(maxsize=8)(fold)


class Mention(NamedTuple):
    words: str  # as written
    parts: dict[str, str]  # the phrase's named groups, without case or accents
    assertion: str  # `stated`, `negated`, or `hypothetical` for what is feared, planned, asked about or long past


@cache
def _patterns(subject: str) -> list[re.Pattern[str]]:
    """A pattern for each phrase that has groups, and one for the rest of a language."""
    found = []
    for lang, grammar in grammars("assessment").items():
        phrases = by_language("assessment")[lang]["words"].get(subject, ())
        plain = "|".join(phrase for phrase in phrases if "(?P<" not in phrase)
        sources = [phrase for phrase in phrases if "(?P<" in phrase] + [plain] * bool(plain)
        found += [grammar.pattern(source, "anywhere") for source in sources]
    return found


def mentions(subject: str, text: str) -> Iterator[Mention]:
    folded = _fold(text)
    for pattern in _patterns(subject):
        for match in pattern.finditer(folded.text):
            start, end = folded.original(*match.span())
            parts = {name: words for name, words in match.groupdict().items() if words}
            yield Mention(" ".join(text[start:end].split()), parts, _assertion(folded.text, *match.span()))


# Every edit of a case asks the same of its narrative.
@lru_cache(maxsize=256)
def stated(subject: str, text: str) -> str | None:
    """The words of a mention that is neither negated nor hypothetical."""
    return next((each.words for each in mentions(subject, text) if each.assertion == "stated"), None)


def _assertion(text: str, start: int, end: int) -> str:
    """Whatever triage takes for a denial is one here too."""
    first = max((word.end() for word in _CONTRAST.finditer(text, max(0, start - REACH), start)), default=0)
    last = word.start() if (word := _CONTRAST.search(text, end, end + REACH)) else len(text)
    for rules, reason in (("assessment", "hypothetical"), ("assessment", "negated"), ("triage", "negated")):
        for grammar in grammars(rules).values():
            if grammar.set_aside(text, (start, end), (first, last), set(), (reason,), {}):
                return reason
    return "stated"
