"""Numbers, dates, lists and the names of countries and languages, as the user's language writes them.

These are for reading. What is stored, and what another program reads, keeps ISO dates and decimal points.
"""

from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Literal

from resources.translations.language import ENGLISH, current_language

if TYPE_CHECKING:
    from babel import Locale

# In English the day comes first and the month is named, which nobody reads the other way round.
_ENGLISH_DATES = {"yMMMd": "d MMM y", "yMMM": "MMM y", "MMMd": "d MMM"}


def number(value: float | Decimal, decimals: int | None = None) -> str:
    """With thousands apart. Without `decimals`, it has all that the value has."""
    plain = f"{value:,}" if decimals is None else f"{value:,.{decimals}f}"
    return plain.translate(_separators(current_language()))


def percent(share: float, decimals: int = 0) -> str:
    sign: str = locale_of(current_language()).percent_formats[None].suffix[0]
    return number(100 * share, decimals) + sign


def named_date(day: date, skeleton: Literal["yMMMd", "yMMM", "MMMd"] = "yMMMd") -> str:
    """The skeleton says which of year, month and day are told."""
    from babel.dates import format_date

    language = current_language()
    locale = locale_of(language)
    pattern = _ENGLISH_DATES[skeleton] if language == ENGLISH else locale.datetime_skeletons[skeleton].pattern
    return format_date(day, pattern, locale)


def named_time(moment: datetime) -> str:
    return f"{named_date(moment.date())} {moment:%H:%M}"


def listed(items: Iterable[str], style: Literal["standard", "or"] = "standard") -> str:
    """Such as "a, b and c", or "a, b or c"."""
    from babel.lists import format_list

    language = current_language()
    return format_list(list(items), style, locale_of("en_GB" if language == ENGLISH else language))


def country_name(code: str) -> str:
    """Of an ISO 3166 code. Anything else stays as it is."""
    return str(locale_of(current_language()).territories.get(code, code))


def language_name(code: str, *, in_itself: bool = False) -> str:
    return str(locale_of(code if in_itself else current_language()).languages.get(code, code))


@cache
def locale_of(language: str) -> "Locale":
    from babel import Locale  # not at the top, since most commands never need its data

    return Locale.parse(language)


@cache
def _separators(language: str) -> dict[int, str]:
    if language == ENGLISH:
        return {}
    symbols = locale_of(language).number_symbols["latn"]
    return {ord(","): symbols["group"], ord("."): symbols["decimal"]}
