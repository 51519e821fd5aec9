"""Tells what is said of a patient from a form's own labels and instructions, by each language's `forms.toml`."""

import re
from functools import cache

from app.intake import cells, columns, seriousness_cells
from inference.text.rule_files import either, merged

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z\d])|\n(?![a-z])|\t")
_LABEL_WORDS, _LONGEST = 3, 2000


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{either(merged('forms')[name])}")


def told_deaths(printed: str) -> list[str]:
    """The sentences that speak of a death, and neither ask about one nor say what to do after one."""
    sentences = (" ".join(each.split()) for each in _SENTENCE_END.split(printed))
    return [each for each in sentences if _tells_of_death(each[:_LONGEST])]


def _tells_of_death(sentence: str) -> bool:
    said = columns.words(sentence)
    if sentence.endswith(("?", ":")) or re.search("[☐□☒]", sentence) or is_instruction(sentence):
        return False
    label, _, answer = map(str.strip, sentence.rstrip(".").partition(":"))
    target = columns.target_of(label) if answer else None
    if target == "death_date":
        return cells.written_date(answer) is not None
    if target == "death":
        return bool(cells.flag(answer))
    if target == "cause_of_death":
        return bool(columns.words(answer)) and not (cells.is_unknown(answer) or cells.is_nothing(answer))
    if target in ("outcome", "serious"):
        return "/" not in answer and seriousness_cells.read(answer).outcome == "fatal"
    # "Patient died" alone labels a box. With a full stop or a date it is a statement.
    is_label = len(said.split()) <= _LABEL_WORDS and not re.search(r"\.$|\D\d", sentence)
    return not is_label and bool(_pattern("died").search(said))


def is_instruction(text: str) -> bool:
    return bool(_pattern("instruction").search(columns.words(text)))


def is_prompt(value: str) -> bool:
    """What a list shows until something is chosen, such as "Select one"."""
    said = columns.words(value)
    return not said or bool(_pattern("prompt").fullmatch(said))


def may_be_report(text: str) -> bool:
    return bool(_pattern("of_a_patient").search(columns.words(text)) or told_deaths(text))
