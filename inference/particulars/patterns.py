"""Matches the patterns of `particulars.toml` on a text as they see it. `docs/languages.md` has their syntax."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from inference.text.folding import Folded, bare_letters, by_cluster
from inference.text.rule_files import Table, by_language, either, expanded

Match = re.Match[str]
Range = tuple[int, int]


class ParticularRule(NamedTuple):
    name: str
    # In lower case. The pattern is tried only on a text that has one of them.
    needs: tuple[str, ...]
    pattern: re.Pattern[str]


@lru_cache(maxsize=32)
def plain(text: str) -> Folded:
    """Without accents, but with its capitals, which tell a name from a word."""
    if unicodedata.is_normalized("NFC", text):
        return Folded(bare_letters(text), range(len(text)), range(1, len(text) + 1))
    return by_cluster(text, lambda cluster: bare_letters(unicodedata.normalize("NFC", cluster)[0]))


def _files() -> dict[str, Table]:
    return by_language("particulars", common_last=True)


def part(name: str) -> str:
    """A part in every language that has it, with the parts that it names left as they are."""
    found = [file["parts"][name] for file in _files().values() if name in file["parts"]]
    if not found:
        raise KeyError(f"No part is named {name}")
    return either(found)


@cache
def pattern(source: str) -> re.Pattern[str]:
    # In ASCII mode Hangul is no word character, so `\b` also falls between a number and a particle.
    return re.compile(bare_letters(expanded(source, part)), re.ASCII | re.MULTILINE)


@cache
def choices(table: str) -> re.Pattern[str]:
    """Any wording of a table, in a group that is named after its key. Case does not count."""
    wordings: dict[str, list[str]] = {}
    for file in _files().values():
        for key, words in file.get(table, {}).items():
            wordings.setdefault(key, []).append(words)
    groups = (f"(?P<{key}>{'|'.join(each)})" for key, each in wordings.items())
    return pattern(f"(?i:{'|'.join(groups)})")


def choice(table: str, words: str) -> str | None:
    return match.lastgroup if (match := choices(table).fullmatch(words)) else None


@cache
def _rules(section: str) -> list[ParticularRule]:
    return [
        ParticularRule(
            f"{lang}.{section}.{name}", tuple(bare_letters(rule["needs"]).split("|")), pattern(rule["match"])
        )
        for lang, file in _files().items()
        for name, rule in file.get("rules", {}).get(section, {}).items()
    ]


def matches(section: str, text: str) -> Iterator[tuple[str, Match]]:
    """Each match of a section's rules in a plain text, with its rule's name."""
    holds = text.lower().__contains__
    for rule in _rules(section):
        if any(map(holds, rule.needs)):
            yield from ((rule.name, match) for match in rule.pattern.finditer(text))
