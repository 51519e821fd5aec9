"""One cell's words as a value. What cannot be read stays unknown, with a warning, and is kept as a note."""

import re
import time
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from typing import TypeVar

from app.intake.columns import words
from inference.analysis import Quantity
from inference.text.countries import country_code
from inference.text.rule_files import merged
from inference.values import read_value
from inference.values.dates import Preferences, WrittenDate, whole_date
from resources.translations import tr, tr_later, tr_stored
from resources.translations.formats import listed

T = TypeVar("T")
LONGEST = 200
UNREADABLE = tr_later('{label} "{text}" could not be read.')
BARE_NUMBER = re.compile(r"[\d.,\s]+(?:[Ee][+-]\d+)?")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_NAKED_MARK = re.compile(r"(?<![^\s(])(?=[.,]\d)")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[Ee][+-]0?\d(?!\d)")
_DECIMAL_MARK = re.compile(r"(?<![\d.,])(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))(?![\d.,])")
_THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![\d.,])")
# A date that lost its format is the count of days since this one. Only those from 1954 on are taken for such.
_EXCEL_EPOCH = date(1899, 12, 30)
# A day that has begun anywhere is not in the future, so a file reads the same in every time zone.
_EARLIEST_ZONE = timezone(timedelta(hours=14))
_EXCEL_DAY = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")
_TICKS = ("✓", "✔", "☑", "☒", "○")
CIRCLES, CROSSES = ("O", "o", "○"), ("X", "x", "×")

_PHRASES = merged("cells")
CONJUNCTIONS: list[str] = _PHRASES["conjunctions"]
ALTERNATIVES: list[str] = _PHRASES["alternatives"]


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return words(text).replace(" ", "")


_UNKNOWN, _NOTHING, _ALIVE = (set(map(_key, _PHRASES[name])) for name in ("unknown", "nothing", "alive"))
_DEATH_TERMS = set(map(_key, _PHRASES["death_terms"]))
_LONG_TEXT = re.compile(rf"(?:[^A-Za-z]*+[A-Za-z]){{{max(map(len, _UNKNOWN)) + 1}}}")
_MEANINGS: dict[str, dict[str, str]] = {
    kind: {_key(phrase): value for value, phrases in table.items() for phrase in (value, *phrases)}
    for kind, table in _PHRASES.items()
    if isinstance(table, dict)
}


def meaning(kind: str, text: str) -> str | None:
    """What a whole cell stands for, by a table of `cells.toml`."""
    return _MEANINGS[kind].get(_key(text)) if len(text) <= LONGEST else None


def is_unknown(text: str) -> bool:
    """Ids and names are seldom the same twice, and are spared the folding where a digit or their length tells."""
    if len(text) > LONGEST or text in _TICKS or text[-1:].isdigit():
        return False
    return not _LONG_TEXT.match(text) and _key(text) in _UNKNOWN


def is_nothing(text: str) -> bool:
    return len(text) <= LONGEST and _key(text) in _NOTHING


def is_alive(text: str) -> bool:
    return len(text) <= LONGEST and _key(text) in _ALIVE


def is_death_term(text: str) -> bool:
    return len(text) <= LONGEST and _key(text) in _DEATH_TERMS


def flag(text: str) -> bool | None:
    """An X is no answer, since it is a tick in English and a "no" in Korean."""
    said = "yes" if text in _TICKS else meaning("flag", text)
    return None if said is None else said == "yes"


def qualification(text: str) -> str | None:
    return meaning("qualification", text)


def role(text: str) -> str | None:
    return meaning("role", text)


def causality(text: str) -> str | None:
    """Only a category by its own name. "Related" is none, and stays as it was worded."""
    return meaning("causality", text)


def country(text: str) -> str | None:
    return None if is_unknown(text) else country_code(text)


@lru_cache(maxsize=4096)
def choice(kind: str, text: str) -> str | None:
    value = read_value(kind, text)
    return value if isinstance(value, str) else None


@lru_cache(maxsize=4096)
def quantity(kind: str, text: str, unit: str | None = None) -> Quantity | None:
    """`unit` is for a bare number."""
    if unit and BARE_NUMBER.fullmatch(text):
        text = f"{text} {unit}"
    if kind == "height":
        found = re.fullmatch(r"(\d{2,3}(?:[.,]\d+)?)\s*cm", text)
        return Quantity(float(found[1].replace(",", ".")), "cm") if found else None
    value = read_value(kind, text)
    return value if isinstance(value, Quantity) else None


def plain_digits(amount: str) -> str:
    """With plain digits, and with the zero that .125 lacks, since a lone mark is easily lost."""
    plain = _NAKED_MARK.sub("0", amount.translate(_FULL_WIDTH))
    if found := _EXPONENT.match(plain):
        # Excel's scientific format. With six decimals, its mark cannot be taken for one of thousands.
        return f"{float(found[0].replace(',', '.')):.6f}{plain[found.end() :]}"
    return plain


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these amounts prove, as 2,5 proves the comma and 1,500 nothing."""
    return {found[1] or found[2] for text in texts for found in _DECIMAL_MARK.finditer(plain_digits(text))}


@lru_cache(maxsize=4096)
def amount(kind: str, text: str, unit: str | None, mark: str | None) -> Quantity | None:
    """`mark` is the decimal mark. Without one, 1.500 could be a thousand times out, and has no value."""
    text = plain_digits(text)
    if is_doubtful_amount(text, mark):
        return None
    # A fourth decimal leaves the value rules in no doubt.
    plain = _THOUSANDS_OR_DECIMALS.sub(lambda n: f"{n[1]}.{n[3]}0" if n[2] == mark else n[1] + n[3], text)
    return quantity(kind, plain, unit)


def is_doubtful_amount(text: str, mark: str | None) -> bool:
    return not mark and bool(_THOUSANDS_OR_DECIMALS.search(text))


@lru_cache(maxsize=65536)
def written_date(text: str, lang: str | None = None) -> WrittenDate | None:
    return whole_date(text, lang)


def written_dates(texts: Iterable[str], lang: str | None = None) -> list[WrittenDate]:
    return [day for text in texts if (day := written_date(text, lang))]


@lru_cache(maxsize=1)
def _today(minute: int) -> str:
    return datetime.fromtimestamp(minute * 60, _EARLIEST_ZONE).date().isoformat()


def warning(why: str, label: str, text: str, is_noted: bool, **parts: str) -> str:
    """`why` is a message about a cell, with its `label` and its `text`."""
    cause = tr(why, label=tr_stored(label), text=text[:40], **parts)
    return tr("{cause} It is kept as a note.", cause=cause) if is_noted else cause


class CellReader:
    """Reads the cells of one row, and gathers its notes and warnings."""

    def __init__(self, keeps_notes: bool = True) -> None:
        """Without `keeps_notes`, the words stand in the narrative already, and no warning speaks of a note."""
        self._keeps_notes = keeps_notes
        self.notes: dict[str, str] = {}
        self.warnings: list[str] = []

    def value(self, label: str, text: str, read: Callable[[str], T | None]) -> T | None:
        if not text:
            return None
        value = read(text) if len(text) <= LONGEST else None
        if value is None:
            self.keep(label, text)
        return value

    def date(self, label: str, text: str, preferred: Preferences, lang: str | None = None) -> str | None:
        if not text:
            return None
        day = written_date(text, lang) if len(text) <= LONGEST else None
        # Most dates read the same in every order.
        found = day.under(preferred if len(set(day.by_order.values())) > 1 else ()) if day else ()
        if not found and (serial := _EXCEL_DAY.fullmatch(text)):
            found = ((_EXCEL_EPOCH + timedelta(int(serial[1]))).isoformat(),)
            self.warn(
                tr_later('{label} "{text}" was read as Excel\'s number for the day {day}.'), label, text, day=found[0]
            )
        if len(found) > 1:
            doubt = tr_later('{label} "{text}" could be {days}, and no date order that settles it was chosen.')
            self.keep(label, text, doubt, days=listed(found, "or"))
        elif not found:
            self.keep(label, text, tr_later('{label} "{text}" is not a date that can be read.'))
        elif found[0] > _today(int(time.time() // 60))[: len(found[0])]:
            self.keep(label, text, tr_later('{label} "{text}" is in the future.'))
        else:
            return found[0]
        return None

    def keep(self, label: str, text: str, why: str = UNREADABLE, **parts: str) -> None:
        self.notes[label] = text
        if not is_unknown(text):
            self.warnings.append(warning(why, label, text, self._keeps_notes, **parts))

    def warn(self, why: str, label: str, text: str, **parts: str) -> None:
        self.warnings.append(warning(why, label, text, False, **parts))
