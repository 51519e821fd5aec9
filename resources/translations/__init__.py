"""Caselight's own words in the user's language, from the gettext catalogues beside this file.

A message is a whole English sentence or label with named `{parts}`. Its values go in last, so users' text is never
read as a template.
"""

import gettext
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple, TypeVar

from resources.translations import catalogue_files
from resources.translations.formats import number
from resources.translations.language import ENGLISH, current_language

FOLDER = Path(__file__).parent
# The context of the messages that a workspace keeps in English.
STORED = "stored"

K = TypeVar("K")


class _Catalogue(NamedTuple):
    forms: dict[tuple[str | None, str], tuple[str, ...]]  # by context and English message
    plural_form: Callable[[int], int]


class _Template(NamedTuple):
    words: list[str]  # between its parts
    pattern: str
    translation: str


def tr(message: str, /, **values: object) -> str:
    return _filled(_translated(None, message), values)


def tr_context(context: str, message: str, /, **values: object) -> str:
    """For a word with several meanings, such as "Open" the verb and "Open" the status."""
    return _filled(_translated(context, message), values)


def tr_plural(singular: str, plural: str, n: int, /, **values: object) -> str:
    """`{n}` is the count, spelt as the language does."""
    catalogue = _catalogue(current_language())
    forms = catalogue.forms.get((None, singular))
    template = forms[catalogue.plural_form(n)] if forms else singular if n == 1 else plural
    return template.format(n=number(n), **values)


def tr_later(message: str, /) -> str:
    """Puts a table's entry in the catalogues and leaves it English. `tr` translates it where it is shown."""
    return message


class Labels(Mapping[K, str]):
    """A table of `tr_later` entries, each translated as it is looked up."""

    def __init__(self, english: Mapping[K, str]) -> None:
        self._english = english

    def __getitem__(self, key: K) -> str:
        return tr(self._english[key])

    def __iter__(self) -> Iterator[K]:
        return iter(self._english)

    def __len__(self) -> int:
        return len(self._english)


def for_storage(message: str, /, **values: object) -> str:
    """A note that is kept with a case. It is English whoever made it, and `tr_stored` translates it for a reader.

    A part named `origin`, `label` or `cause` may be such a note itself.
    """
    return _filled(message, values)


def tr_stored(text: str) -> str:
    """For display only. What `for_storage` did not make, such as a reviewer's own words, stays as it is."""
    return text if current_language() == ENGLISH else _reworded(current_language(), STORED, text)


def tr_again(text: str) -> str:
    """For display only: sentences that `tr` worded in English, as a notice for the whole team is."""
    return text if current_language() == ENGLISH else _reworded(current_language(), None, text)


def _filled(template: str, values: dict[str, object]) -> str:
    return template.format_map(values) if values else template


def _translated(context: str | None, message: str) -> str:
    forms = _catalogue(current_language()).forms.get((context, message))
    return forms[0] if forms else message


@cache
def _catalogue(language: str) -> _Catalogue:
    if language == ENGLISH:
        return _Catalogue({}, lambda n: n != 1)
    plural, entries = catalogue_files.read(FOLDER / f"{language}.po")
    return _Catalogue({(context, english): tuple(forms) for context, english, forms in entries}, gettext.c2py(plural))


@lru_cache(4096)
def _reworded(language: str, context: str | None, text: str) -> str:
    inner = {"origin": tr_stored, "label": tr_stored, "cause": tr_stored if context else tr_again}
    for template in _templates(language, context):
        if all(word in text for word in template.words) and (found := re.fullmatch(template.pattern, text, re.DOTALL)):
            parts: dict[str, object] = {name: inner.get(name, str)(part) for name, part in found.groupdict().items()}
            if (reworded := _filled(template.translation, parts)) != text:
                return reworded
    return text


@cache
def _templates(language: str, context: str | None) -> list[_Template]:
    """The surest first: those whose end is no free text, and among them those with the most words of their own."""
    templates = []
    for (its_context, message), (translation, *_) in _catalogue(language).forms.items():
        # Of the messages that are not stored, only a sentence is telling enough to be known again.
        if its_context == context and (context or message.endswith((".", "{cause}"))):
            pieces = list(Formatter().parse(message))
            parts = [part for _, part, _, _ in pieces if part]
            if len(set(parts)) == len(parts) and not any(spec for _, _, spec, _ in pieces):
                pattern = "".join(re.escape(words) + _part_pattern(part) for words, part, _, _ in pieces)
                templates.append(_Template([words for words, *_ in pieces], pattern, translation))
    return sorted(templates, key=lambda each: (each.pattern.endswith(".*?)"), -sum(map(len, each.words))))


def _part_pattern(name: str | None) -> str:
    """A count is digits, so that "Drug {n}" does not take "Drug history" for one of its kind."""
    return "" if not name else rf"(?P<{name}>\d[\d., ]*)" if name in ("n", "count", "rows") else f"(?P<{name}>.*?)"
