"""Dates keep their precision, so "2024-03" is every day of that month and is compared as such.

A case, the store and every export hold the ISO string. Only this module knows what its length means.
"""

from calendar import monthrange
from datetime import date
from functools import lru_cache
from typing import Self

from msgspec import Struct

from resources.translations.formats import named_date
from resources.translations.language import current_language

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


class PartialDate(Struct, frozen=True, gc=False):
    """A year, a month or a day, as the first and last day that it may stand for."""

    first: date
    last: date

    @classmethod
    @lru_cache(maxsize=4096)  # a case's few dates are read again for each pair of drug and reaction
    def parse(cls, iso: str | None) -> Self | None:
        """A date that is absent or impossible is unknown."""
        if not iso:
            return None
        try:
            first = date.fromisoformat(f"{iso}-01-01"[:10])
        except ValueError:
            return None
        return cls(first, end_of_month(first, 11 if len(iso) == 4 else 0) if len(iso) < 10 else first)

    @property
    def uncertain_days(self) -> int:
        return (self.last - self.first).days

    def days_until(self, other: Self) -> tuple[int, int]:
        """The fewest and the most that the two allow. Negative where the other comes first."""
        return (other.first - self.last).days, (other.last - self.first).days


def whole_day(iso: str | None) -> date | None:
    """None for a month or a year too."""
    parsed = PartialDate.parse(iso)
    return parsed.first if parsed and not parsed.uncertain_days else None


def days_between(one: str | None, other: str | None) -> tuple[int, int] | None:
    start, end = PartialDate.parse(one), PartialDate.parse(other)
    return start.days_until(end) if start and end else None


def is_before(one: str | None, other: str | None) -> bool:
    """Whether `one` comes first however the two are read."""
    days = days_between(one, other)
    return days is not None and days[0] > 0


def may_be_same(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def earliest(*days: str | None) -> str | None:
    """Of those that are known. A month comes before its own days."""
    return min(filter(None, days), default=None)


def latest(*days: str | None) -> str | None:
    return max(filter(None, days), default=None)


def is_newer(one: str | None, known: str | None) -> bool:
    """Whether `one` would replace `known` as the latest. A day is newer than its own month, and any date than none."""
    return (one or "") > (known or "")


def to_digits(iso: str) -> str:
    """20240305, 202403 or 2024, as in E2B."""
    return iso.replace("-", "")


def from_digits(digits: str) -> str | None:
    """The day, month or year that they begin with, if the calendar has it."""
    iso = "-".join(filter(None, (digits[:4], digits[4:6], digits[6:8])))
    return iso if PartialDate.parse(iso) else None


def spelt_out(iso: str | None) -> str:
    """05-MAR-2024, MAR-2024 or 2024, which no reader takes the wrong way round."""
    if not iso or len(iso) not in (7, 10) or not (parsed := PartialDate.parse(iso)):
        return iso or ""
    return "-".join(filter(None, (iso[8:], _MONTHS[parsed.first.month - 1], iso[:4])))


def named_day(day: str | date | None) -> str:
    """At the precision known, and with the month by name, so that nobody reads it the other way round."""
    return _named(str(day or ""), current_language())


@lru_cache(maxsize=4096)
def _named(iso: str, language: str) -> str:
    if len(iso) not in (7, 10) or not (parsed := PartialDate.parse(iso)):
        return iso
    return named_date(parsed.first, "yMMM" if parsed.uncertain_days else "yMMMd")


def months_between(first: date, last: date) -> list[date]:
    """The first day of each, with both ends."""
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    return [date(month // 12, month % 12 + 1, 1) for month in months]


def end_of_month(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date.max if year > date.max.year else date(year, month + 1, monthrange(year, month + 1)[1])
