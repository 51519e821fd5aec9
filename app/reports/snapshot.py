"""Every case at a cut-off, in the few facts that reports count."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, Literal, TypeVar

from msgspec import Struct

from app.assessment import facts
from app.case.dates import PartialDate
from app.case.model import Case, Drug
from app.reports.request import CutOff
from app.review.timeliness import Sending
from app.terminology.counting import Counted
from inference.text.folding import fold_words
from inference.text.rule_files import any_word

T = TypeVar("T", bound=Hashable)
Source = Literal["spontaneous", "solicited", "trial"]
# `reopened` counts as it was last signed. The others after it do not count.
Standing = Literal["signed", "reopened", "nullified", "duplicate", "closed"]


class Suspect(Struct, frozen=True, gc=False):
    name: str
    counted: Counted
    authorisation_number: str | None


class SignedCase(Struct, frozen=True, gc=False):
    number: int
    entry: int  # of the audit trail, which holds the case as it was signed
    standing: Standing
    day: date  # its day zero, or else the day of its import
    has_day_zero: bool
    source: Source
    criteria: tuple[str, ...]
    ward: str | None
    reporter: str | None
    profession: str | None
    drugs: tuple[Suspect, ...]
    reactions: tuple[tuple[Counted, bool], ...]  # each with whether it is serious

    @property
    def counts(self) -> bool:
        return self.standing in ("signed", "reopened")


class Duty(Struct, frozen=True, gc=False):
    """A report of a case that was sent, or is still to be sent."""

    number: int
    sending: Sending
    drugs: tuple[Suspect, ...]
    reason: str | None  # why it is late


@dataclass(frozen=True)
class Snapshot:
    cut_off: CutOff
    cases: Mapping[int, SignedCase]
    unsigned: Sequence[int]  # under review or awaiting approval, with no signature that stands
    labels: Mapping[int, str]  # the site's number of every case
    # Reads these of `cases` whole.
    fetch: Callable[[Sequence[int]], Mapping[int, Case]]
    duties: Sequence[Duty] | None = None  # read only for compliance


class Condenser:
    """Equal values are held once, since a large workspace repeats the same drugs, terms and days."""

    def __init__(self) -> None:
        self._held: dict[Any, Any] = {}

    def condense(self, number: int, entry: int, standing: Standing, case: Case, imported: date) -> SignedCase:
        once, day_zero, reporter = self._once, PartialDate.parse(case.report.day_zero), case.reporter
        name = reporter.full_name
        serious = facts.serious_reactions(case)
        reactions = ((Counted.of(each.wording, each.code), each in serious) for each in facts.reactions(case))
        return SignedCase(
            number,
            entry,
            standing,
            once(day_zero.first if day_zero else imported),
            day_zero is not None,
            source_of(case),
            once(criteria_of(case)),
            once(_known(_ward(case))),
            once(_known(name)),
            once(reporter.qualification),
            self.suspects(case),
            tuple(map(once, reactions)),
        )

    def suspects(self, case: Case) -> tuple[Suspect, ...]:
        return self._once(tuple(self._once(_suspect(drug)) for drug in facts.suspects(case)))

    def _once(self, value: T) -> T:
        held: T = self._held.setdefault(value, value)
        return held


def criteria_of(case: Case) -> tuple[str, ...]:
    held = facts.criteria(case)
    return ("death", *held) if facts.fatal_outcome(case) and "death" not in held else tuple(held)


def source_of(case: Case) -> Source:
    """ICH counts reports from regulators and the literature as spontaneous, unless they come from a study."""
    report = case.report
    if report.report_type == "study" or (report.study_type and not report.report_type):
        return "trial" if report.study_type == "trial" else "solicited"
    return "spontaneous"


def _ward(case: Case) -> str | None:
    """A sheet's column for it is kept among the notes. A department that was typed in review comes first."""
    noted = (text for heading, text in case.notes.items() if _is_ward_heading(heading))
    return case.reporter.department or next(noted, None)


@lru_cache(maxsize=1024)
def _is_ward_heading(heading: str) -> bool:
    return bool(re.fullmatch(any_word("ward_heading"), fold_words(heading)))


def _suspect(drug: Drug) -> Suspect:
    return Suspect(drug.name, Counted.of(drug.name, drug.code), drug.authorisation_number)


def _known(words: str | None) -> str | None:
    return " ".join(words.split()) if words and facts.known_words(words) else None
