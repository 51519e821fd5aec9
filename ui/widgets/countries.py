"""A country is shown and offered by its name in the user's language. `parse_value` takes that back as its ISO code."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from inference.text.countries import country_code, unmistakable
from inference.text.folding import fold_key
from resources.translations.formats import country_name, locale_of
from resources.translations.language import current_language


def country_words(code: str) -> str:
    name = country_name(code)
    return name if country_code(name) == code else unmistakable(code)


def offer_countries(field: QLineEdit) -> None:
    """In a list, and never completed in the field, where DE for Germany would turn into Denmark."""
    completer = QCompleter(_names(), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    field.setCompleter(completer)


@cache
def _names() -> list[str]:
    known = locale_of(current_language()).territories.items()
    return sorted((name for code, name in known if country_code(name) == code), key=fold_key)
