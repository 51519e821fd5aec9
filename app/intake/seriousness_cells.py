"""A cell of outcomes or seriousness criteria, which may list several: "Hospitalisation / Death"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from app.case.model import CRITERIA
from app.intake import cells, columns

_BETWEEN = re.compile(rf"[;,/|+&·•\n()]|\s[-–]\s|\.\s|\s(?:{'|'.join(cells.CONJUNCTIONS)})\s", re.IGNORECASE)
_OR = re.compile(rf"\s(?:{'|'.join(cells.ALTERNATIVES)})\s", re.IGNORECASE)
_TICKED, _EMPTY = r"[☒☑■✓✔]|\[[xXvV]\]", r"[☐□]|\[ ?\]"
_BOX = re.compile(f"({_TICKED}|{_EMPTY})")
_ANSWERED = re.compile(r"(.+?)\s*[:=?]\s*(.+)")
# "Death (no)", "Death - yes" and "Death (-)" are a label with its answer, and no list of two.
_ASIDE = re.compile(r"\s*\(([^()]*)\)|\s[-–]\s([^;,/|\n]+)")
_OUTCOME_WORDS = 3
_SIGNS = {"-": "no", "+": "yes"}


@dataclass
class SeriousnessCell:
    outcome: str | None = None
    # By criterion, and under "serious" for the case as a whole.
    answers: dict[str, bool] = field(default_factory=dict)
    is_whole: bool = True  # every part of the cell was understood


@lru_cache(maxsize=4096)
def read(text: str) -> SeriousnessCell:
    if len(text) > cells.LONGEST:
        return SeriousnessCell(is_whole=False)
    found, outcomes = SeriousnessCell(), set()
    for label, answer in _parts(text):
        outcome, names = _outcome(label), _criteria(label)
        found.is_whole &= answer is not None and bool(outcome or names)
        if outcome and answer:
            outcomes.add(outcome)
        for name, held in names.items() if answer is not None else ():
            if held or answer:  # an unticked "Not serious" says nothing
                found.answers[name] = found.answers.get(name, False) or (held and bool(answer))
    if "fatal" in outcomes:
        found.outcome = "fatal"
    elif len(outcomes) == 1 and found.is_whole:
        (found.outcome,) = outcomes
    elif outcomes:
        # In "Recovered, then relapsed" the part that was not understood has the last word.
        found.is_whole = False
    return found


def box(name: str, text: str) -> bool | None:
    """A criterion's own column says yes or no, or names the criterion."""
    if (held := cells.flag(text)) is not None:
        return held
    if name == "death" and cells.is_alive(text):
        return False
    found = read(text)
    return found.answers.get(name) if found.is_whole and len(found.answers) == 1 else None


def is_outcome(text: str) -> bool:
    """Whether the cell is an outcome and no more."""
    return len(text.split()) <= _OUTCOME_WORDS and read(text).is_whole and bool(read(text).outcome)


def _parts(text: str) -> Iterator[tuple[str, bool | None]]:
    """Each thing that the cell names, and whether it holds."""
    if cells.is_unknown(text) or cells.meaning("outcome", text) or cells.meaning("criterion", text):
        yield text, True
    elif _BOX.search(text):
        pieces = [piece.strip(" ;,/|\n") for piece in _BOX.split(text)]
        # The boxes follow their labels where the cell opens with a label and ends with a box.
        labels = pieces[:-1:2] if pieces[0] and not pieces[-1] else pieces[2::2]
        ticked = [label for label, box in zip(labels, pieces[1::2], strict=True) if re.fullmatch(_TICKED, box)]
        if pieces[0] and pieces[-1] and any(cells.flag(label) is not None for label in ticked):
            yield pieces[0], cells.flag(ticked[0])
        else:
            yield from ((label, True) for label in ticked)
    else:
        for part in filter(None, map(str.strip, _BETWEEN.split(_ASIDE.sub(_as_answer, text)))):
            if not (pair := _ANSWERED.fullmatch(part)):
                yield part, True
            elif (answer := cells.flag(pair[2])) is None and _introduces(pair[1]):
                yield pair[2], True
            else:
                yield pair[1], answer


def _introduces(label: str) -> bool:
    """As in "Yes: hospitalisation" and "Outcome: fatal"."""
    return bool(cells.flag(label)) or columns.target_of(label) in ("serious", "outcome")


def _as_answer(aside: re.Match[str]) -> str:
    said = (aside[1] or aside[2] or "").strip()
    said = _SIGNS.get(said, said)
    return f": {said}" if cells.flag(said) is not None or (said and cells.is_unknown(said)) else aside[0]


def _outcome(text: str) -> str | None:
    if cells.meaning("criterion", text):
        return None
    return cells.meaning("outcome", text) or cells.choice("outcome", text)


def _criteria(text: str) -> dict[str, bool]:
    if (flag := cells.flag(text)) is not None:
        return {"serious": flag}
    names = [cells.meaning("criterion", text) or (target if (target := columns.target_of(text)) in CRITERIA else None)]
    if not names[0] and len(options := _OR.split(text)) > 1:
        # "Admission or longer stay" names one criterion twice.
        first, *others = map(_criteria, options)
        if first and all(other == first for other in others):
            return first
    if not names[0]:
        admitted = cells.choice("hospitalisation", text) in ("admitted", "prolonged")
        names = [
            "death" if _outcome(text) == "fatal" else None,
            "hospitalisation" if admitted else None,
            cells.choice("seriousness", text),
        ]
    return {"serious" if name == "non_serious" else name: name != "non_serious" for name in names if name}
