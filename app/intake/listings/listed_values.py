"""The values of a listing's entries. Each is taken from its entry, so that what is left over can be kept as notes."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import TypeVar

from app.case.dates import from_digits
from app.case.fields import TIME_UNITS, age_in_years
from app.e2b.units import DOSE_UNITS, ich_spelling
from app.intake import cells
from app.intake.columns import words
from app.intake.listings.layout import Layout
from app.intake.listings.report import Entry
from inference.analysis import Quantity
from inference.values.dates import Preferences

T = TypeVar("T")

DATES = (
    "first_received",
    "received",
    "onset",
    "birth_date",
    "death_date",
    "reaction_start",
    "reaction_end",
    "drug_start",
    "drug_end",
)
_DIGITS = re.compile(r"(\d{4}(?:\d\d){0,2})(?:\.0)?")
# A comma before three digits could part thousands or decimals.
_MEASURE = re.compile(r"(\d{1,12}(?:\.\d{0,12}|,(?!\d{3}(?!\d))\d{1,12})?|\.\d{1,12})(?![\d.,]) ?(.*)")
_DECADES = "10.a"
_OLDEST = 130
_FOLDED_DOSE_UNITS = {unit.casefold(): unit for unit in DOSE_UNITS if "[iU]" not in unit}


@lru_cache(maxsize=256)
def label_of(target: str) -> str:
    return target.replace("_", " ").capitalize()


class Values:
    def __init__(self, layout: Layout, dates: Preferences) -> None:
        self.layout, self._dates = layout, dates
        self._reader = cells.CellReader()
        self.warnings = self._reader.warnings

    def text(self, entry: Entry, target: str) -> str | None:
        if (text := entry.values.pop(target, None)) is None:
            return None
        meant = self.layout.meaning(target, text)
        return meant if meant and meant.casefold() not in self.layout.unknown else None

    def read(
        self, entry: Entry, target: str, read: Callable[[str], T | None], codes: str = "", quiet: bool = False
    ) -> T | None:
        if (text := entry.values.pop(target, None)) is None:
            return None
        meant = self.layout.meaning(target, text)
        meant = self.layout.meaning(codes, text) if codes and meant == text else meant
        if meant and len(meant) <= cells.LONGEST and (value := read(meant)) is not None:
            return value
        if meant.casefold() not in self.layout.unknown:
            self.keep(entry, target, meant or text, quiet or not meant or cells.is_nothing(meant))
        return None

    def one_of(self, entry: Entry, target: str, choices: Collection[str]) -> str | None:
        return self.read(
            entry, target, lambda text: word if (word := words(text).replace(" ", "_")) in choices else None
        )

    def keep(self, entry: Entry, target: str, text: str, quiet: bool = False) -> None:
        entry.notes.append((label_of(target), text))
        if not quiet:
            self.warnings.append(cells.warning(cells.UNREADABLE, label_of(target), text, is_noted=True))

    def day(self, entry: Entry, target: str) -> str | None:
        if (text := entry.values.pop(target, None)) is None:
            return None
        if not (day := _past_day(text) or self._reader.date(label_of(target), _as_iso(text), self._dates)):
            entry.notes.append((label_of(target), text))
        return day

    def noted(self, label: str, text: str) -> str:
        """A note in plain words."""
        if label in self.layout.dated_notes:
            return _past_day(text) or cells.CellReader().date(label, _as_iso(text), self._dates) or text
        return self.layout.meaning(label, text)

    def measure(self, entry: Entry, target: str, make: Callable[[float, str], Quantity | None]) -> Quantity | None:
        """Its unit is in a column of its own, after the number, or implied. Without one it has no value."""
        unit_target = f"{target}_unit"
        unit, text = entry.values.pop(unit_target, ""), entry.values.pop(target, None)
        if text is None:
            return None
        if found := _MEASURE.fullmatch(text) if len(text) <= cells.LONGEST else None:
            said = found[2] or unit or self.layout.implies.get(unit_target, "")
            if value := make(float(found[1].replace(",", ".")), self.layout.meaning(unit_target, said)):
                return value
        self.keep(entry, target, f"{text} {self.layout.meaning(unit_target, unit)}".strip(), quiet=target != "age")
        return None


@lru_cache(maxsize=16384)
def _past_day(text: str) -> str | None:
    """A date in digits alone is the same in every order of dates, so it is read once."""
    return cells.CellReader().date("", _as_iso(text), ()) if _DIGITS.fullmatch(text) else None


def _as_iso(text: str) -> str:
    """201507 is a month here, which elsewhere could be a day with a short year."""
    digits = _DIGITS.fullmatch(text)
    return (from_digits(digits[1]) or f"{text}?") if digits else text


@lru_cache(maxsize=4096)
def age(amount: float, unit: str) -> Quantity | None:
    if unit == _DECADES:
        return Quantity(amount, unit) if amount * 10 <= _OLDEST else None
    found = Quantity(amount, unit) if unit in TIME_UNITS else _worded("age", amount, unit)
    years = age_in_years(found)
    return found if years is not None and years <= _OLDEST else None


def weight(amount: float, unit: str) -> Quantity | None:
    return _worded("weight", amount, unit)


def height(amount: float, unit: str) -> Quantity | None:
    return _worded("height", amount, unit or "cm")


def period(amount: float, unit: str) -> Quantity | None:
    if not amount:
        return None
    return Quantity(amount, unit) if unit in TIME_UNITS else _worded("duration", amount, unit)


@lru_cache(maxsize=4096)
def dose(amount: float, unit: str) -> Quantity | None:
    """A percentage is a strength."""
    spelt = ich_spelling(unit)
    spelt = spelt if spelt in DOSE_UNITS else _FOLDED_DOSE_UNITS.get(spelt.casefold(), "")
    found = Quantity(amount, spelt, "administration") if spelt else _worded("dose", amount, unit)
    return found if amount and found and found.basis == "administration" and found.unit != "%" else None


def _worded(kind: str, amount: float, unit: str) -> Quantity | None:
    return cells.amount(kind, f"{amount:.12g} {unit}", None, ".") if unit and not unit[0].isdigit() else None
