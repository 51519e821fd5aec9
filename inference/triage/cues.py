"""Finds the words that state a criterion or name an important event, by the rules in `rules/`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from inference.scheme import LANGUAGES
from inference.triage.folding import fold

RULES = Path(__file__).parent / "rules"
# Context is read this far at most, which keeps the time linear whatever the patterns are.
REACH = 160
Reason = Literal["negated", "hypothetical", "other_person", "history"]
_BORDER = re.compile(r"(?<!\bpt)(?<!\bdr)(?<!\bmr)(?<!\bmrs)\.(?!\d)|[!;\n。]")
_SPACE = r"(?:[\s-]{1,6})"


class Rule(Struct, forbid_unknown_fields=True):
    """`criterion` is `none` for words that only look like a cue. A `hint` informs the model and raises no prompt.

    A `firm` phrase holds its own context, and nothing sets it aside.
    """

    criterion: str
    phrases: list[str]
    hint: bool = False
    firm: bool = False


class Aside(Struct, forbid_unknown_fields=True):
    """A context in which a cue does not count. Every condition that is given must hold."""

    reason: Reason | Literal["other_sense"]
    before: str = ""
    after: str = ""
    sentence: str = ""
    text: str = ""
    unless_sentence: str = ""
    unless_text: str = ""
    # Names of criteria or of rules.
    only: list[str] = []
    never: list[str] = []


class RuleFile(Struct, forbid_unknown_fields=True):
    word_start: str
    word_end: str
    # A form's "yes" after a cue. No context sets such a cue aside: the "no" before it answered another question.
    affirmed: str
    words: dict[str, str]
    cues: dict[str, Rule]
    events: dict[str, list[str]]
    asides: dict[str, Aside]


class Cue(NamedTuple):
    """Offsets count in the folded text. `scope` takes in the context that set the cue aside."""

    start: int
    end: int
    criterion: str
    source: str
    hint: bool
    set_aside: str | None
    scope: tuple[int, int]


class _Language:
    def __init__(self, code: str, site_terms: Sequence[str]) -> None:
        self.code = code
        self.file = file = msgspec.toml.decode((RULES / f"{code}.toml").read_bytes(), type=RuleFile)
        rules = file.cues | {name: Rule("medically_important", phrases) for name, phrases in file.events.items()}
        self.rules = [(name, rule, "|".join(map(self._expand, rule.phrases))) for name, rule in rules.items()]
        if site_terms:
            terms = "|".join(sorted(site_terms, key=len, reverse=True))
            self.rules.append(("site_term", Rule("medically_important", []), terms))
        self.patterns = [re.compile(f"(?:{source}){file.word_end}") for _, _, source in self.rules]
        # One flat alternation lets `re` pass over most phrases on their first letter.
        self.gate = re.compile(f"{file.word_start}(?=(?:{'|'.join(s for _, _, s in self.rules)}){file.word_end})")
        self.affirmed = re.compile(file.affirmed + file.word_end)
        shapes = {"before": file.word_start + "(?:{})$", "after": "(?:{})" + file.word_end}
        anywhere = file.word_start + "(?:{})" + file.word_end
        self.asides = [
            (
                aside,
                {
                    key: re.compile(shapes.get(key, anywhere).replace("{}", self._expand(source)))
                    for key in ("before", "after", "sentence", "text", "unless_sentence", "unless_text")
                    if (source := getattr(aside, key))
                },
            )
            for aside in file.asides.values()
        ]

    def _expand(self, source: str) -> str:
        named = re.sub(r"<([a-z_]+)>", lambda name: f"(?:{self._expand(self.file.words[name[1]])})", source)
        return named.replace(" ", _SPACE)

    def matches(self, text: str) -> Iterator[tuple[int, int, str, Rule]]:
        """Left to right, the longest phrase at each place. A site's term never hides a stated criterion."""
        done = 0
        for hit in self.gate.finditer(text):
            start = hit.start()
            found = [
                (match.end(), name, rule)
                for pattern, (name, rule, _) in zip(self.patterns, self.rules, strict=True)
                if (match := pattern.match(text, start))
            ]
            own = [item for item in found if item[1] != "site_term" and start >= done]
            if own:
                done, name, rule = max(own, key=lambda item: item[0])
                yield start, done, name, rule
            if found[-1][1] == "site_term":
                yield start, *found[-1]

    def set_aside(
        self, text: str, start: int, end: int, names: set[str], searched: dict[re.Pattern[str], bool]
    ) -> tuple[str, int, int] | None:
        """The reason and the span of the first context that fits. `searched` remembers searches of the whole text."""
        if self.affirmed.match(text, end):
            return None
        before = _BORDER.split(text[max(0, start - REACH) : start])[-1]
        after = _BORDER.split(text[end : end + REACH], maxsplit=1)[0]
        sentence = before + text[start:end] + after

        def holds(key: str, pattern: re.Pattern[str]) -> bool:
            if key.endswith("text") and pattern not in searched:
                searched[pattern] = bool(pattern.search(text))
            found = searched[pattern] if key.endswith("text") else bool(pattern.search(sentence))
            return found != key.startswith("unless")

        for aside, patterns in self.asides:
            if (aside.only and names.isdisjoint(aside.only)) or not names.isdisjoint(aside.never):
                continue
            left = right = None
            if "after" in patterns and not (right := patterns["after"].match(after)):
                continue
            if "before" in patterns and not (left := patterns["before"].search(before)):
                continue
            if all(holds(key, pattern) for key, pattern in patterns.items() if key not in ("before", "after")):
                return aside.reason, start - len(left[0] if left else ""), end + len(right[0] if right else "")
        return None


@cache
def _language(code: str, site_terms: tuple[str, ...]) -> _Language:
    return _Language(code, site_terms)


class CueFinder:
    """`important_events` are a site's further terms: plain words, not patterns."""

    def __init__(self, important_events: Sequence[str] = ()) -> None:
        terms = [
            re.split(r"[\s-]+", folded) for term in important_events if (folded := fold(term).text.strip(" \t\n-"))
        ]
        latin = tuple(_SPACE.join(map(re.escape, words)) for words in terms if not re.search("[가-힣]", words[-1]))
        hangul = tuple(rf"{_SPACE}?".join(map(re.escape, words)) for words in terms if re.search("[가-힣]", words[-1]))
        self._languages = {code: _language(code, hangul if code == "ko" else latin) for code in LANGUAGES}

    def find(self, text: str, lang: str | None) -> list[Cue]:
        """The cues of a folded text. Reports mix languages, so all are tried, and the text's own has the first say."""
        own = self._languages[lang or "en"]
        others = [
            other
            for code, other in self._languages.items()
            if other is not own and (code != "ko" or not text.isascii())
        ]
        cues, taken = [], bytearray(len(text))
        searched: dict[re.Pattern[str], bool] = {}
        for language in (own, *others):
            for start, end, name, rule in language.matches(text):
                if language is not own and any(taken[start:end]):
                    continue
                taken[start:end] = b"\1" * (end - start)
                if rule.criterion == "none":
                    continue
                names = {name, rule.criterion}
                judges = () if rule.firm else dict.fromkeys((language, own))
                aside = next(filter(None, (one.set_aside(text, start, end, names, searched) for one in judges)), None)
                reason, first, last = aside or (None, start, end)
                if reason != "other_sense":
                    source = name if name == "site_term" else f"{language.code}.{name}"
                    cues.append(Cue(start, end, rule.criterion, source, rule.hint, reason, (first, last)))
        return sorted(cues, key=lambda cue: cue.start)
