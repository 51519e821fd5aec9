"""Finds a subject's phrases in English, French or Korean. The phrases are data, in `phrases/`."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from app.assessment.facts import fold

_REACH = 80
_CLAUSE = re.compile(r"[;:!?\n]|\.(?!\d)|\b(?:but|however|mais|cependant|toutefois)\b|지만|으나|는데")


@cache
def _pattern(subject: str) -> re.Pattern[str]:
    latin, hangul = [], []
    for path in sorted((Path(__file__).parent / "phrases").glob("*.toml")):
        listed = tomllib.loads(path.read_text(encoding="utf-8"))[subject]
        # Korean joins particles to its words and spaces them freely.
        if path.stem == "ko":
            hangul += [phrase.replace(" ", " ?") for phrase in listed]
        else:
            latin += listed
    return re.compile("|".join((rf"\b(?:{'|'.join(latin)})(?!\w)", *hangul)))


@lru_cache(maxsize=16)
def _clauses(text: str) -> list[str]:
    lines = "\n".join(fold(line) for line in text.replace("’", "'").splitlines())
    return _CLAUSE.split(lines)


def matches(subject: str, text: str) -> Iterator[re.Match[str]]:
    """Each mention that is not negated, within its clause and without case or accents."""
    for clause in _clauses(text):
        yield from _pattern(subject).finditer(clause)


def mention(subject: str, text: str) -> str | None:
    return next((match[0] for match in matches(subject, text)), None)
