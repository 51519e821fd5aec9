"""A cell that holds several values: "F/68", "172/61", "1500 mg x2/j"."""

import re
from functools import lru_cache
from typing import NamedTuple

from app.intake import cells, columns
from inference.analysis import Quantity
from inference.text.rule_files import either, merged

TARGETS = ("sex_and_age", "height_and_weight")
_LONGEST = 60
_BETWEEN = " /,;()-"
# Where one value may end and the next begin.
_BORDER = re.compile(r"(?<=[^\d.,])(?=\d)|(?<=\d)(?=[^\d.,])|(?=[\s/,;(×])|(?<=\w)(?=x ?\d)")
_COUNTED = re.compile(rf"(?<=\d) ?{either(merged('cells')['counted'])}\b", re.IGNORECASE)


class Regimen(NamedTuple):
    dose: Quantity | None = None  # of one administration
    interval: Quantity | None = None
    route: str | None = None


@lru_cache(maxsize=4096)
def parted(target: str, header: str, text: str) -> dict[str, str]:
    """Each part under its own target. None of them, if the cell is not made of such parts."""
    if len(text) > _LONGEST:
        return {}
    return _sex_and_age(text) if target == "sex_and_age" else _measures(header, text)


def _sex_and_age(text: str) -> dict[str, str]:
    # In "6M/F" the M is months, and in "68M" it is the sex.
    halves = [(head.strip(_BETWEEN), tail.strip(_BETWEEN)) for head, tail in _halves(text)]
    for one, other in (*halves, (text, "")):
        for sex, age in ((one, other), (other, one)):
            is_sex = not re.search(r"\d", sex) and bool(cells.choice("sex", sex))
            is_age = age[:1].isdigit() and "/" not in age and bool(cells.quantity("age", age, "years"))
            if (is_sex and (is_age or _is_blank(age))) or (is_age and _is_blank(sex)):
                return ({"sex": sex} if is_sex else {}) | ({"age": age} if is_age else {})
    return {}


def _is_blank(text: str) -> bool:
    return not text or cells.is_unknown(text)


def _measures(header: str, text: str) -> dict[str, str]:
    """Only the header says which comes first."""
    headers, parts = columns.parts_of(header), [part.strip() for part in text.split("/")]
    targets = [columns.target_of(each) or "" for each in headers]
    if len(parts) != 2 or sorted(targets) != ["height", "weight"]:
        return {}
    units = (columns.unit_in(each) or "" for each in headers)
    return {
        target: f"{part} {unit}".strip() if cells.BARE_NUMBER.fullmatch(part) else part
        for target, part, unit in zip(targets, parts, units, strict=True)
        if not _is_blank(part)
    }


@lru_cache(maxsize=4096)
def regimen(text: str, mark: str | None) -> Regimen:
    """Every part of the cell must be understood, or it gives no more than its words as a whole do."""
    if not text or len(text) > cells.LONGEST:
        return Regimen()
    text = _COUNTED.sub(" tablet", text)
    whole = cells.amount("dose", text, None, mark)
    rest, route = _without_route(text) if len(text) <= _LONGEST else ("", None)
    # "40 mg/j" is a total for the day, however it was divided.
    if (alone := whole or cells.amount("dose", rest, None, mark)) and alone.basis != "administration":
        return Regimen(route=route)
    for head, tail in reversed(_halves(rest)):
        head, tail = head.strip(" ,;"), tail.strip(" ,;()")
        for amount, frequency in ((head, tail), (tail, head)):
            if (dose := _each(amount, mark)) and (interval := cells.quantity("frequency", frequency)):
                return Regimen(dose, interval, route)
    return Regimen(alone, None, route if alone else None)


def _each(text: str, mark: str | None) -> Quantity | None:
    dose = cells.amount("dose", text, None, mark) if re.search(r"\d.*[^\W\d]", text) else None
    return dose if dose and dose.basis == "administration" else None


def _without_route(text: str) -> tuple[str, str | None]:
    for word in re.finditer(r"[\s,/]+([^\W\d][^\s\d,/]+)(?=[\s,/]|$)", text):
        if route := cells.choice("route", word[1]):
            return text[: word.start()] + text[word.end() :], route
    return text, None


def _halves(text: str) -> list[tuple[str, str]]:
    return [(text[:at], text[at:]) for border in _BORDER.finditer(text) if 0 < (at := border.start()) < len(text)]
