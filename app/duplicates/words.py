"""A text as words, numbers and dates, in a form that survives retyping in English, French or Korean."""

import re

from app.assessment.facts import fold

# Korean is cut into pairs of syllables, which parts most stems from their particles.
_WORDS = re.compile(r"[0-9]+|[가-힣]{1,2}|[^\W\d_가-힣]+")
_MONTH_NAMES = (
    "jan january janv janvier",
    "feb february fev fevr fevrier",
    "mar march mars",
    "apr april avr avril",
    "may mai",
    "jun june juin",
    "jul july juil juillet",
    "aug august aout",
    "sep sept september septembre",
    "oct october octobre",
    "nov november novembre",
    "dec december decembre",
)
_MONTHS = {name: str(number) for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = "|".join(_MONTHS)
_DATES = re.compile(
    r"(?<![0-9])([0-9]{1,4})[-/.년] ?([0-9]{1,2})[-/.월] ?([0-9]{1,4})(?![0-9])"
    rf"|(?<![0-9])([0-9]{{1,2}})(?:er|st|nd|rd|th)?[- ]?({_MONTH})\.?[- ]?([0-9]{{2,4}})(?![0-9])"
    rf"|\b({_MONTH})\.? ([0-9]{{1,2}})(?:st|nd|rd|th)?,? ([0-9]{{4}})"
)


def words(text: str) -> list[str]:
    """A month becomes its number and a year its last two digits, so the format of a date makes no difference."""
    return [_number(word) if word.isdigit() else _MONTHS.get(word, word) for word in _WORDS.findall(fold(text))]


def dates(text: str) -> set[str]:
    """Each with its parts sorted, since the order of day and month is not known."""
    return {" ".join(sorted(words(" ".join(parts)))) for parts in _DATES.findall(fold(text))}


def _number(digits: str) -> str:
    return (digits[2:] if len(digits) == 4 and "1950" < digits < "2050" else digits).lstrip("0") or "0"
