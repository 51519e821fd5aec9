"""One written date, and the order of day, month and year that several of them share."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date

from msgspec import Struct

from inference.analysis import DateOrder
from inference.values import rules
from inference.values.quantities import value_of
from inference.values.spans import LONGEST, fold, trimmed

YEARS = range(1900, 2100)
# A two-digit date this few years ahead is as likely an expiry date or an appointment as a centenarian's birth.
DOUBTFUL_YEARS = 2
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
# The languages whose writers all agree on it.
ORDER_OF_LANGUAGE: dict[str | None, DateOrder] = {"fr": "dmy"}
YEAR_LAST = ORDERS[:2]
_LEAP_YEAR = 2000
# Read with the year last, 25/03/24 is a year older than with the year first, and 26/12/01 a suspicious 25 years.
_SUSPICIOUS_YEARS = 5

# Sets of orders, the weightiest first. Each narrows a date's readings, unless it would leave none.
Preferences = Sequence[Collection[DateOrder]]


class WrittenDate(Struct, frozen=True):
    """A date's readings. Without a year they take ISO 8601's form `--03-14`, or `--03`."""

    rule: str
    # Each order that makes a day of the calendar. The reading is "" where its century is doubtful.
    by_order: dict[DateOrder, str]
    # Whether it may be year first even in a text that is not Korean.
    maybe_year_first: bool = False

    @property
    def yearless(self) -> bool:
        return any(iso.startswith("-") for iso in self.by_order.values())

    @property
    def orders(self) -> Collection[DateOrder]:
        """The orders that its writer may use. A date without a year proves nothing."""
        return ORDERS if self.yearless else self.by_order.keys()

    def under(self, preferences: Preferences = ()) -> tuple[str, ...]:
        left = self.by_order
        for wanted in preferences:
            left = {order: iso for order, iso in left.items() if order in wanted} or left
        return tuple(dict.fromkeys(filter(None, left.values())))


def read_date(words: str, order: DateOrder | None) -> tuple[str, ...]:
    """Every ISO reading of one absolute date that `order` leaves: day first, then month first, then year first."""
    found = whole_date(words, None)
    return found.under([(order,), YEAR_LAST] if order else ()) if found else ()


def whole_date(words: str, lang: str | None) -> WrittenDate | None:
    """Words that stand alone, such as a cell, if they are a date with its year."""
    found = written(fold(words), lang) if len(words) <= LONGEST else None
    return None if not found or any(iso.startswith("-") for iso in found.under()) else found


def orders_fitting(days: Iterable[WrittenDate]) -> set[DateOrder]:
    """The orders that read all of these dates. 25/03/2024 leaves only the day first."""
    return set(ORDERS).intersection(*(day.orders for day in days))


def preferences(days: Collection[WrittenDate], usual: DateOrder | None) -> Preferences:
    """How to read dates that were written together: as they themselves show, and else in the usual order."""
    if usual:
        return [orders_fitting(days), (usual,), YEAR_LAST]
    past = [order for order in ORDERS if all(day.by_order.get(order) != "" for day in days)]
    return [orders_fitting(days), past, ORDERS if any(day.maybe_year_first for day in days) else YEAR_LAST]


def written(words: str, lang: str | None) -> WrittenDate | None:
    words = trimmed(rules.pattern("weekday", "start").sub("", trimmed(words)))
    for candidate in (words, trimmed(rules.pattern("time", "end").sub("", words))):
        for rule, match in rules.matches("date", candidate, lang=lang):
            parts = match.groupdict()
            year, month, day = parts.get("y"), parts.get("m"), parts.get("d")
            if name := parts.get("month"):
                month = value_of("month", name)
            if "a" in parts:
                if found := _numeric(rule.name, match):
                    return found
            elif rule.value == "short_year_first":
                # Where the language puts the year first, a slip such as 26.02.30 is no day of 1930.
                return WrittenDate(rule.name, {"ymd": iso}) if (iso := _iso(year, month, day)) else None
            elif iso := _iso(year, month, day):
                return WrittenDate(rule.name, dict.fromkeys(ORDERS, iso))
    return None


def _numeric(rule: str, match: re.Match[str]) -> WrittenDate | None:
    first, second, last = match["a"], match["b"], match.groupdict().get("y")
    tried: dict[DateOrder, str | None] = {"dmy": _iso(last, second, first), "mdy": _iso(last, first, second)}
    if not last:
        tried["ymd"] = tried["mdy"]
    elif len(first) == len(last) == 2:
        tried["ymd"] = _iso(first, second, last)
    if not any(tried.values()):
        return None
    # English writes 25/03/24 with slashes, so only other separators or a suspicious year suggest another order.
    # Nor is 30/10/21 a day of 1930.
    recent = bool(last) and (tried.get("ymd") or "").startswith("20")
    maybe = recent and ("/" not in match[0] or int(first) - int(last or 0) > _SUSPICIOUS_YEARS)
    return WrittenDate(rule, {order: iso for order, iso in tried.items() if iso is not None}, maybe)


def _iso(year: str | None, month: str | None, day: str | None) -> str | None:
    """None where there is no such day, and "" where its century is doubtful."""
    full = int(year or _LEAP_YEAR)
    place = (int(month or 1), int(day or 1))
    doubtful = False
    if year and len(year) == 2:
        today = date.today()
        full += today.year // 100 * 100
        if (full, *place) > (today.year, today.month, today.day):
            doubtful = full <= today.year + DOUBTFUL_YEARS
            full -= 100
    try:
        iso = date(full, *place).isoformat()
    except ValueError:
        return None
    if doubtful:
        return ""
    if full not in YEARS:
        return None
    return iso[: 10 if day else 7 if month else 4] if year else "-" + iso[4 : 10 if day else 7]
