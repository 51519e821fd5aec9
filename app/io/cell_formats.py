"""What a cell's number format says that its value does not."""

import re
from datetime import date
from functools import lru_cache

# By row and column, from 0. Only the formats that `matters` picks are held.
Formats = dict[tuple[int, int], str]
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_WHOLE_DAY = 10


def day_text(day: date, number_format: str) -> str:
    """A spreadsheet stores "March 2024" as the first of the month. Only the format says that no day was given."""
    return day.isoformat()[: _day_length(number_format)]


def integer_text(number: int, number_format: str) -> str:
    return str(number).zfill(_digits(number_format))


def matters(number_format: str) -> bool:
    return _day_length(number_format) < _WHOLE_DAY or _digits(number_format) > 1


@lru_cache(maxsize=1024)
def _day_length(number_format: str) -> int:
    shown = _LITERALS.sub("", number_format).lower()
    return _WHOLE_DAY if "d" in shown or "y" not in shown else 7 if "m" in shown else 4


def _digits(number_format: str) -> int:
    return len(number_format) if set(number_format) == {"0"} else 0
