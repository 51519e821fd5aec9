"""One written date, on its own."""

from datetime import date

from msgspec import Struct

from inference.analysis import DateOrder
from inference.values import rules
from inference.values.quantities import value_of
from inference.values.spans import LONGEST, fold, trimmed

YEARS = range(1900, 2100)
# A two-digit date this few years ahead is as likely an expiry date or an appointment as a centenarian's birth.
DOUBTFUL_YEARS = 2
_LEAP_YEAR = 2000


class Written(Struct, frozen=True):
    """A date's readings. Without a year they take ISO 8601's form `--03-14`."""

    rule: str
    readings: tuple[str, ...]
    # Set where only one order makes a date of the digits. Two readings are day first, then month first.
    shows: DateOrder | None = None

    def under(self, order: DateOrder | None) -> tuple[str, ...]:
        return (self.readings[order == "mdy"],) if order and len(self.readings) == 2 else self.readings


def read_date(words: str, order: DateOrder | None) -> tuple[str, ...]:
    """Every ISO reading of one absolute date: none, one, or two (day first, month first) when `order` is None."""
    found = written(fold(words), None) if len(words) <= LONGEST else None
    return tuple(reading for reading in found.under(order) if not reading.startswith("-")) if found else ()


def written(words: str, lang: str | None) -> Written | None:
    words = trimmed(rules.pattern("weekday", "start").sub("", trimmed(words)))
    for candidate in (words, trimmed(rules.pattern("time", "end").sub("", words))):
        for rule, match in rules.matches("date", candidate, lang=lang):
            parts = match.groupdict()
            year, month, day = parts.get("y"), parts.get("m"), parts.get("d")
            if name := parts.get("month"):
                month = value_of("month", name)
            if "a" not in parts:
                if iso := _iso(year, month, day):
                    return Written(rule.name, (iso,))
                continue
            day_first, month_first = _iso(year, parts["b"], parts["a"]), _iso(year, parts["a"], parts["b"])
            if readings := tuple(dict.fromkeys(iso for iso in (day_first, month_first) if iso)):
                shows: DateOrder | None = "dmy" if int(parts["a"]) > 12 else "mdy" if int(parts["b"]) > 12 else None
                if shows or (day_first and month_first):
                    return Written(rule.name, readings, shows if year else None)
    return None


def _iso(year: str | None, month: str | None, day: str | None) -> str | None:
    full = int(year or _LEAP_YEAR)
    place = (int(month or 1), int(day or 1))
    if year and len(year) == 2:
        today = date.today()
        full += today.year // 100 * 100
        if (full, *place) > (today.year, today.month, today.day):
            if full <= today.year + DOUBTFUL_YEARS:
                return None
            full -= 100
    try:
        iso = date(full, *place).isoformat()
    except ValueError:
        return None
    if full not in YEARS:
        return None
    return iso[: 10 if day else 7 if month else 4] if year else "-" + iso[4:]
