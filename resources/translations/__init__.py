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

from resources.translations.formats import number
from resources.translations.language import ENGLISH, current_language

FOLDER = Path(__file__).parent
# The context of the messages that a workspace keeps in English.
STORED = "stored"

K = TypeVar("K")


class _Catalogue(NamedTuple):
    forms: dict[tuple[str | None, str], tuple[str, ...]]  # by context and English message
    plural_form: Callable[[int], int]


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
    """A note that is kept with a case. It is English whoever made it, and `tr_stored` translates it for a reader."""
    return _filled(message, values)


def tr_stored(text: str) -> str:
    """For display only. What `for_storage` did not make, such as a reviewer's own words, stays as it is."""
    return text if current_language() == ENGLISH else _stored_in(current_language(), text)


def _filled(template: str, values: dict[str, object]) -> str:
    return template.format_map(values) if values else template


def _translated(context: str | None, message: str) -> str:
    forms = _catalogue(current_language()).forms.get((context, message))
    return forms[0] if forms else message


@cache
def _catalogue(language: str) -> _Catalogue:
    if language == ENGLISH:
        return _Catalogue({}, lambda n: n != 1)
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        catalogue = read_po(file)
    forms = {}
    for message in catalogue:
        english = message.id if isinstance(message.id, str) else message.id[0]
        translated = (message.string,) if isinstance(message.string, str) else tuple(message.string or ())
        if english and translated and all(translated):
            forms[message.context, english] = translated
    return _Catalogue(forms, gettext.c2py(catalogue.plural_expr))


@lru_cache(4096)
def _stored_in(language: str, text: str) -> str:
    for words, pattern, translation in _stored_templates(language):
        if all(word in text for word in words) and (parts := pattern.fullmatch(text)):
            return _filled(translation, dict(parts.groupdict()))
    return text


@cache
def _stored_templates(language: str) -> list[tuple[list[str], re.Pattern[str], str]]:
    """Those with the most words of their own come first, since they are the surest match."""
    templates = []
    for (context, message), (translation, *_) in _catalogue(language).forms.items():
        if context == STORED:
            pieces = [(words, part) for words, part, _, _ in Formatter().parse(message)]
            pattern = "".join(re.escape(words) + (f"(?P<{part}>.*?)" if part else "") for words, part in pieces)
            templates.append(([words for words, _ in pieces], re.compile(pattern, re.DOTALL), translation))
    return sorted(templates, key=lambda template: -sum(map(len, template[0])))
