"""Whether a phrase is denied, feared, long past or said of another person, by one language's rules."""

import re
from collections.abc import Container
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct, convert

from inference.text.rule_files import by_language, either, expanded

# Context is read this far at most, which keeps the time linear whatever the patterns are.
REACH = 160
Reason = Literal["negated", "hypothetical", "other_person", "history", "other_sense"]
_BORDER = re.compile(r"[.!;\n。](?<!\bpt\.)(?<!\bdr\.)(?<!\bmr\.)(?<!\bmrs\.)(?!(?<=\.)\d)")


class Aside(Struct, forbid_unknown_fields=True):
    """A context in which a cue does not count. Every condition that is given must hold."""

    reason: Reason
    before: str = ""
    after: str = ""
    sentence: str = ""
    text: str = ""
    unless_sentence: str = ""
    unless_text: str = ""
    # Names of criteria or of rules.
    only: list[str] = []
    never: list[str] = []


class GrammarFile(Struct, kw_only=True):
    """In a pattern, `<name>` stands for an entry of `words`, and a space for `space`."""

    word_start: str
    word_end: str
    words: dict[str, str | list[str]]
    asides: dict[str, Aside]
    space: str = r"(?:[\s-]{1,6})"


class SetAside(NamedTuple):
    reason: str | None
    scope: tuple[int, int]
    name: str | None = None


class Grammar:
    """Compiling every pattern takes longer than reading some hundred reports, so each waits until a text needs it."""

    def __init__(self, file: GrammarFile) -> None:
        self._file = file
        self.pattern = cache(self._compile)

    def expand(self, source: str) -> str:
        return expanded(source, lambda name: either(self._file.words[name]), r"(?<!\?P)<([a-z_]+)>")

    def _compile(self, source: str, side: Literal["before", "after", "anywhere"]) -> re.Pattern[str]:
        start = "" if side == "after" else self._file.word_start
        end = "$" if side == "before" else self._file.word_end
        return re.compile(f"{start}(?:{self.expand(source).replace(' ', self._file.space)}){end}")

    def set_aside(
        self,
        text: str,
        span: tuple[int, int],
        clause: tuple[int, int],
        names: set[str],
        reasons: Container[str],
        searched: dict[re.Pattern[str], bool],
        only: str | None = None,
    ) -> SetAside | None:
        """The reason, span and name of the first context that fits. `searched` remembers searches of the whole text."""
        start, end = span
        before = _BORDER.split(text[max(clause[0], start - REACH) : start])[-1]
        after = _BORDER.split(text[end : min(clause[1], end + REACH)], maxsplit=1)[0]
        sentence = before + text[start:end] + after

        def in_sentence(source: str) -> bool:
            return bool(self.pattern(source, "anywhere").search(sentence))

        def in_text(source: str) -> bool:
            if (pattern := self.pattern(source, "anywhere")) not in searched:
                searched[pattern] = bool(pattern.search(text))
            return searched[pattern]

        for name, aside in self._file.asides.items():
            if aside.reason not in reasons or only not in (None, name):
                continue
            if (aside.only and names.isdisjoint(aside.only)) or not names.isdisjoint(aside.never):
                continue
            left = right = None
            if aside.after and not (right := self.pattern(aside.after, "after").match(after)):
                continue
            if aside.before and not (left := self.pattern(aside.before, "before").search(before)):
                continue
            if (
                (not aside.sentence or in_sentence(aside.sentence))
                and not (aside.unless_sentence and in_sentence(aside.unless_sentence))
                and (not aside.text or in_text(aside.text))
                and not (aside.unless_text and in_text(aside.unless_text))
            ):
                scope = start - len(left[0] if left else ""), end + len(right[0] if right else "")
                return SetAside(aside.reason, scope, name)
        return None


@cache
def grammars(name: str) -> dict[str, Grammar]:
    return {lang: Grammar(convert(file, GrammarFile)) for lang, file in by_language(name).items()}
