"""One cell's words as a value. What cannot be read stays unknown, with a warning, and is kept as a note."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import TypeVar

from app.case.fields import QUALIFICATIONS
from app.intake.columns import words
from inference.analysis import DateOrder, Quantity
from inference.values import read_date, read_value

T = TypeVar("T")
_LONGEST = 200
BARE_NUMBER = re.compile(r"[\d.,\s]+")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_DECIMAL_MARK = re.compile(r"(?<![\d.,])(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))(?![\d.,])")
_THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![\d.,])")
# A date that lost its format is the count of days since this one. Only those from 1954 on are taken for such.
_EXCEL_EPOCH = date(1899, 12, 30)
_EXCEL_DAY = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")


def _meanings(table: dict[T, str]) -> dict[str, T]:
    return {words(phrase): value for value, phrases in table.items() for phrase in phrases.split(",")}


_UNKNOWN = _meanings(
    {
        None: "-, u, unk, unknown, not known, n/a, na, null, ni, not reported, not specified, not available, "
        "inconnu, inconnue, nr, nsp, non renseigné, non précisé, 모름, 불명, 미상, 알 수 없음, 정보 없음"
    }
)
_FLAGS = _meanings(
    {
        True: "y, yes, true, 1, oui, o, vrai, 예, 네, 유, 있음, 해당",
        False: "n, no, false, 0, non, faux, 아니오, 아니요, 무, 없음, 해당 없음",
    }
)
_TICKS = {"✓": True, "✔": True, "☑": True, "☒": True, "○": True}
_QUALIFICATIONS = {words(name): name for name in QUALIFICATIONS} | _meanings(
    {
        "physician": "doctor, gp, md, médecin, médecin généraliste, médecin spécialiste, 의사",
        "pharmacist": "pharmacien, pharmacienne, 약사",
        "other_health_professional": "nurse, midwife, infirmier, infirmière, sage-femme, "
        "autre professionnel de santé, 간호사, 기타 의료전문가",
        "lawyer": "avocat, 변호사",
        "consumer": "patient, patiente, parent, relative, consommateur, 소비자, 환자, 보호자",
    }
)
_COUNTRIES = _meanings(
    {
        "US": "usa, united states, états-unis, 미국",
        "GB": "uk, united kingdom, royaume-uni, 영국",
        "FR": "france, 프랑스",
        "KR": "south korea, korea, republic of korea, corée du sud, 한국, 대한민국",
        "CA": "canada",
        "BE": "belgium, belgique",
        "CH": "switzerland, suisse",
        "IE": "ireland, irlande",
        "AU": "australia, australie",
    }
)
# E2B's own wording, which names two outcomes at once.
_OUTCOMES = _meanings(
    {
        "sequelae": "recovered/resolved with sequelae",
        "not_recovered": "not recovered/not resolved, not recovered/not resolved/ongoing",
    }
)


def is_unknown(text: str) -> bool:
    return len(text) <= _LONGEST and text not in _TICKS and words(text) in _UNKNOWN


def flag(text: str) -> bool | None:
    """An X is no answer, since it is a tick in English and a "no" in Korean."""
    return _TICKS.get(text) or _FLAGS.get(words(text))


def qualification(text: str) -> str | None:
    return _QUALIFICATIONS.get(words(text))


def country(text: str) -> str | None:
    return _COUNTRIES.get(words(text)) or (text.upper() if re.fullmatch("[A-Za-z]{2}", text) else None)


def outcome(text: str) -> str | None:
    return _OUTCOMES.get(words(text)) or choice("outcome", text)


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


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these amounts prove, as 2,5 proves the comma and 1,500 nothing."""
    return {found[1] or found[2] for text in texts for found in _DECIMAL_MARK.finditer(text)}


@lru_cache(maxsize=4096)
def amount(kind: str, text: str, unit: str | None, mark: str | None) -> Quantity | None:
    """`mark` is the decimal mark. Without one, 1.500 could be a thousand times out, and has no value."""
    text = text.translate(_FULL_WIDTH)
    if is_doubtful_amount(text, mark):
        return None
    # A fourth decimal leaves the value rules in no doubt.
    plain = _THOUSANDS_OR_DECIMALS.sub(lambda n: f"{n[1]}.{n[3]}0" if n[2] == mark else n[1] + n[3], text)
    return quantity(kind, plain, unit)


def is_doubtful_amount(text: str, mark: str | None) -> bool:
    return not mark and bool(_THOUSANDS_OR_DECIMALS.search(text))


@lru_cache(maxsize=65536)
def readings(text: str) -> tuple[str, ...]:
    """None, one, or day first and month first."""
    return read_date(text, None)


def orders_shown(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that these dates prove, as 25/03/2024 proves the day first."""
    shown: set[DateOrder] = set()
    for text in texts:
        found = re.match(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\b", text)
        if found and len(dates := readings(text)) == 1 and dates[0][:4].endswith(found[3]):
            if int(found[1]) > 12:
                shown.add("dmy")
            elif int(found[2]) > 12:
                shown.add("mdy")
    return shown


class Reader:
    """Reads the cells of one row, and gathers its notes and warnings."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        self.warnings: list[str] = []

    def value(self, label: str, text: str, read: Callable[[str], T | None]) -> T | None:
        if not text:
            return None
        value = read(text) if len(text) <= _LONGEST else None
        if value is None:
            self._keep(label, text, "could not be read")
        return value

    def date(self, label: str, text: str, order: DateOrder | None) -> str | None:
        if not text:
            return None
        found = readings(text) if len(text) <= _LONGEST else ()
        if not found and (serial := _EXCEL_DAY.fullmatch(text)):
            found = ((_EXCEL_EPOCH + timedelta(int(serial[1]))).isoformat(),)
            self.warnings.append(f'{label} "{text[:40]}" was read as Excel\'s number for the day {found[0]}.')
        if order and len(found) == 2:
            found = (found[order == "mdy"],)
        if len(found) == 2:
            self._keep(label, text, f"could be {found[0]} or {found[1]}, and no date order was chosen")
        elif not found:
            self._keep(label, text, "is not a date that can be read")
        elif found[0] > date.today().isoformat():
            self._keep(label, text, "is in the future")
        else:
            return found[0]
        return None

    def _keep(self, label: str, text: str, why: str) -> None:
        self.notes[label] = text
        if not is_unknown(text):
            self.warnings.append(f'{label} "{text[:40]}" {why}. It is kept as a note.')
