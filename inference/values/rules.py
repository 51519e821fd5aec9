"""Matches the rules of `values.toml`. `docs/languages.md` describes their syntax."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from msgspec import Struct, convert

from inference.text.rule_files import by_language, either, expanded

Match = re.Match[str]
# In ASCII mode Hangul is no word character, so `\b` also falls between "IV" and a particle.
_FLAGS = re.IGNORECASE | re.ASCII
_SHAPES = {
    "whole": r"\A(?:%s)\Z",
    "start": r"\A\s?(?:%s)(?!(?<=[a-z])[a-z])",
    "end": r"(?!(?<=[a-z])[a-z])(?:%s)\s?\Z",
    "anywhere": r"(?!(?<=[a-z])[a-z])(?:%s)(?!(?<=[a-z])[a-z])",
}
Place = Literal["whole", "start", "end", "anywhere"]


class ValueRule(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    match: str
    value: str
    amount: float | None = None
    basis: Literal["administration", "strength", "total"] | None = None
    # The one language of text in which the rule holds.
    only: str | None = None
    # A relative date: the side on which the words may name what they count from.
    event: Literal["before", "after"] | None = None
    # The model's values that these words are too weak to override.
    yields: tuple[str, ...] = ()


@cache
def rules(section: str) -> tuple[ValueRule, ...]:
    """A section's rules in every language, or in one: `month`, `en.month`. A rule's value defaults to its key."""
    only, _, table = section.rpartition(".")
    found = []
    for lang, tables in by_language("values", common_last=True).items():
        for key, body in tables.get(table, {}).items() if only in ("", lang) else ():
            fields = body if isinstance(body, dict) else {"match": body}
            if isinstance(fields["match"], list):
                fields = {**fields, "match": "|".join(fields["match"])}
            found.append(convert({"name": f"{lang}.{table}.{key}", "value": key, **fields}, ValueRule))
    if not found:
        raise KeyError(f"No rules are named {section}")
    return tuple(found)


def _expanded(pattern: str) -> str:
    return expanded(pattern, lambda section: either(rule.match for rule in rules(section))).replace(" ", r"\s?")


@cache
def _compiled(section: str, place: Place) -> tuple[tuple[ValueRule, re.Pattern[str]], ...]:
    return tuple((rule, re.compile(_SHAPES[place] % _expanded(rule.match), _FLAGS)) for rule in rules(section))


@cache
def pattern(section: str, place: Place = "anywhere") -> re.Pattern[str]:
    """Any rule of a section whose rules have no named groups."""
    return re.compile(_SHAPES[place] % _expanded(f"{{{section}}}"), _FLAGS)


def has(section: str, words: str, place: Place = "anywhere") -> bool:
    return pattern(section, place).search(words) is not None


def matches(
    section: str, words: str, place: Place = "whole", lang: str | None = None
) -> Iterator[tuple[ValueRule, Match]]:
    for rule, compiled in _compiled(section, place):
        if rule.only in (None, lang) and (match := compiled.search(words)):
            yield rule, match


def first(section: str, words: str, place: Place = "whole", lang: str | None = None) -> ValueRule | None:
    return next((rule for rule, _ in matches(section, words, place, lang)), None)


def mentions(section: str, words: str) -> list[tuple[ValueRule, Match]]:
    """Matches that do not overlap, leftmost and then longest first, so that "not recovered" hides "recovered"."""
    every = [(rule, match) for rule, compiled in _compiled(section, "anywhere") for match in compiled.finditer(words)]
    kept: list[tuple[ValueRule, Match]] = []
    for rule, match in sorted(every, key=lambda found: (found[1].start(), -found[1].end())):
        if not kept or match.start() >= kept[-1][1].end():
            kept.append((rule, match))
    return kept


def sole(section: str, words: str) -> ValueRule | None:
    """The rule found, where the words name exactly one of the section's values."""
    found = [rule for rule, _ in mentions(section, words)]
    return found[0] if len({rule.value for rule in found}) == 1 else None
