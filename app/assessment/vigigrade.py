"""The vigiGrade completeness score (Bergvall and others, 2014). It reads structured fields only."""

from dataclasses import dataclass
from math import prod
from statistics import fmean

from app.assessment import facts, time_course
from app.case.dates import PartialDate
from app.case.fields import display_name
from app.case.model import Case, Drug, Reaction


@dataclass(frozen=True)
class Completeness:
    score: float
    missing: tuple[str, ...]


def completeness(case: Case) -> Completeness:
    """The mean over pairs of suspect drug and reaction. A case without such a pair scores 0."""
    shared = _case_penalties(case)
    drugs, reactions = facts.suspects(case), facts.reactions(case)
    each = [_pair_penalties(case, drug, reaction) | shared for drug in drugs for reaction in reactions]
    if not each:
        absent = [name for name, items in (("suspect drug", drugs), ("reaction", reactions)) if not items]
        return Completeness(0.0, tuple(map(display_name, (*absent, *shared))))
    missing = dict.fromkeys(name for penalties in each for name in penalties)
    return Completeness(
        round(fmean(prod(penalties.values()) for penalties in each), 4), tuple(map(display_name, missing))
    )


def _pair_penalties(case: Case, drug: Drug, reaction: Reaction) -> dict[str, float]:
    found = {}
    days = time_course.days_to_onset(case, drug, reaction)
    if days is None or days[1] < 0:
        found["time to onset"] = 0.5
    elif days[0] < 0:
        found["exact time to onset"] = 0.7 if max(-days[0], days[1]) > 31 else 0.9
    if not (drug.indication or drug.indication_code):
        found["indication"] = 0.7
    if not facts.outcome(case, reaction):
        found["outcome"] = 0.7
    if not any(dosage.dose for dosage in drug.dosages):
        found["dose"] = 0.9
    return found


def _case_penalties(case: Case) -> dict[str, float]:
    patient, report = case.patient, case.report
    onsets = (report.onset, *(reaction.start for reaction in case.reactions))
    aged = patient.age or (PartialDate.parse(patient.birth_date) and any(map(PartialDate.parse, onsets)))
    comments = (case.narrative.strip(), report.reporter_comment, report.sender_comment)
    fields = (
        ("sex", patient.sex, 0.7),
        ("exact age", aged, 0.9) if patient.age_group else ("age", aged, 0.7),
        ("country", report.country or case.reporter.country, 0.9),
        ("reporter's occupation", case.reporter.qualification, 0.9),
        ("report type", report.report_type not in (None, "not_available"), 0.9),
        ("comments", any(comments), 0.9),
    )
    return {name: penalty for name, given, penalty in fields if not given}
