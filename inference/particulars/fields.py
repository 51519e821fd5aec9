"""The value that some words give a field of the case."""

import re
import unicodedata
from typing import NamedTuple

from inference.particulars.patterns import choice, pattern, plain
from inference.text.countries import country_code
from inference.text.folding import HANGUL, JAMO

BIRTH_DATE = "patient.birth_date"
_CHOICES = {"reporter.qualification": "qualification", "report.report_type": "type"}


class Particular(NamedTuple):
    """Words that give a field. The offsets count in the plain text."""

    field: str
    start: int
    end: int
    rule: str


def value_of(field: str, words: str) -> str | None:
    words = " ".join(unicodedata.normalize("NFC", words).split())
    if field == "reporter.country":
        return country_code(words)
    if field in _CHOICES:
        return choice(_CHOICES[field], plain(words).text)
    return _initials(words) if field == "patient.initials" else words


def _initials(words: str) -> str:
    """The given name's letter comes first. A Korean name gives its first consonants, and a masked one stays."""
    if re.fullmatch(f"[{HANGUL}]{{2,4}}", words):
        firsts = (unicodedata.name(unicodedata.normalize("NFD", syllable)[0]) for syllable in words)
        return "".join(unicodedata.lookup(name.replace("CHOSEONG", "LETTER")) for name in firsts)
    if re.search(f"[{HANGUL}{JAMO}]", words) or re.fullmatch("[A-Za-z]{2,4}", words):
        return words.upper()
    family, comma, given = words.partition(",")
    names = re.findall(r"[^\s./]+", f"{given} {family}" if comma else words)
    if not comma and any(not name.isupper() for name in names):
        names.sort(key=lambda name: name.isupper() and len(name.replace("-", "")) > 2)
    names = [name for name in names if not pattern("{NAME_PARTICLE}").fullmatch(name)]
    letters = (name if re.fullmatch("[A-Z]-[A-Z](?:-[A-Z])?", name) else name.lstrip("-")[:1] for name in names)
    return "".join(letters).replace("-", "").upper()
