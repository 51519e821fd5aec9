"""The places in a case that take a code, and how far the coding of each has come."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from app.case.fields import FIELDS
from app.case.model import Code
from app.terminology.codebook import Question

# For each section that has any: its code fields, with the kind of dictionary for each.
CODE_FIELDS = {
    section: {spec.name: spec.reads_as for spec in FIELDS[section] if spec.kind == "code"}
    for section in ("reactions", "drugs", "patient", "history", "tests")
}
# The fields whose words each code field stands for.
WORDED_BY = {"code": ("name", "site"), "indication_code": ("indication",), "cause_code": ("cause_of_death",)}


class CodeState(Enum):
    AUTOMATIC = auto()
    IMPORTED = auto()
    CHOSEN = auto()  # which may be to have no code
    OPEN = auto()
    REWORDED = auto()  # its code was given for other words
    OUTDATED = auto()  # its code is no current term of the loaded MedDRA release
    WAITING = auto()  # for its proposal
    NO_DICTIONARY = auto()
    UNCODED = auto()  # in a finished case, which asks no dictionary


@dataclass(frozen=True, slots=True)
class Slot:
    field: str
    words: Question
    state: CodeState
    candidates: tuple[Code, ...] = ()
    # Where it holds a MedDRA term: the question of what that has become in the loaded release.
    about_code: Question | None = None

    @property
    def left(self) -> bool:
        """Whether a reviewer has still to settle it."""
        return self.state in (CodeState.OPEN, CodeState.REWORDED, CodeState.OUTDATED)

    @property
    def left_by_wording(self) -> bool:
        """Whether a choice for the same words elsewhere may settle it. A code for other words needs its own look."""
        return self.left and self.state != CodeState.REWORDED and bool(self.words.wording)


def wording(field: str, value_of: Callable[[str], Any]) -> str:
    """A site follows in brackets, since "gastric bleeding" is another term than "bleeding"."""
    words, *site = map(value_of, WORDED_BY[field])
    return f"{words} ({site[0]})" if words and any(site) else words or ""
