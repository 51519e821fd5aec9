"""What to ask the reporter about what a case lacks, the weightiest first. `prose.toml` words each question."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from app.assessment import bleeding, blood_loss, facts, special_situations, time_course
from app.case.dates import whole_day
from app.case.model import Case


class OpenQuestion(Struct, frozen=True, omit_defaults=True):
    name: str
    about: tuple[str, ...] = ()  # the drugs or reactions that all lack this


def questions(case: Case) -> list[OpenQuestion]:
    topics = (_essentials, _death, _reactions, _drugs, _bleeds, _situations, _background)
    return list(dict.fromkeys(question for topic in topics for question in topic(case)))


def _about(**lacking: Iterable[str]) -> Iterator[OpenQuestion]:
    """One question for all that lack the same thing."""
    for name, about in lacking.items():
        if listed := tuple(dict.fromkeys(about)):
            yield OpenQuestion(name, listed)


def _unless(**known: object) -> Iterator[OpenQuestion]:
    return (OpenQuestion(name) for name, answer in known.items() if not answer)


def _essentials(case: Case) -> Iterator[OpenQuestion]:
    return _unless(
        suspect=facts.suspects(case),
        reaction=facts.reactions(case) or facts.died(case),
        age=case.patient.age or case.patient.birth_date,
        sex=case.patient.sex,
    )


def _death(case: Case) -> Iterator[OpenQuestion]:
    patient = case.patient
    if facts.died(case):
        cause = patient.cause_of_death or patient.cause_code
        return _unless(death_date=whole_day(patient.death_date), death_cause=cause, autopsy=patient.autopsy is not None)
    return _unless(seriousness=case.seriousness or facts.criteria(case) or not facts.reactions(case))


def _reactions(case: Case) -> Iterator[OpenQuestion]:
    reactions = facts.reactions(case)
    return _about(
        onset=(each.wording for each in reactions if not whole_day(facts.onset(case, each))),
        outcome=(each.wording for each in reactions if not facts.outcome(case, each)),
        diagnosis=(each.wording for each in reactions if each.uncertain),
    )


def _drugs(case: Case) -> Iterator[OpenQuestion]:
    drugs = facts.suspects(case)
    # A vaccine is given once: there is nothing to stop, and its purpose is plain.
    taken = [drug for drug in drugs if not special_situations.is_vaccine(case, drug)]
    stopped = [drug for drug in taken if drug.action == "withdrawn"]
    unanswered = [
        drug
        for drug in taken
        if not facts.died(case)
        for reaction in facts.reactions(case)
        if time_course.rechallenge(case, drug, reaction).value in (None, "outcome_unknown")
    ]
    return _about(
        first_dose=(d.name for d in drugs if not whole_day(facts.first_dose(d))),
        lot=(d.name for d in drugs if special_situations.lacks_lot(case, d)),
        indication=(d.name for d in taken if not (d.indication or d.indication_code)),
        dose=(d.name for d in taken if not any(each.dose for each in d.dosages)),
        action=(d.name for d in taken if not d.action),
        last_dose=(d.name for d in stopped if not whole_day(facts.last_dose(d))),
        rechallenge=(d.name for d in unanswered if d in stopped),
        recurrence=(d.name for d in unanswered if d.action == "restarted"),
    )


def _bleeds(case: Case) -> Iterator[OpenQuestion]:
    undecided = {bleed.reaction for bleed in bleeding.bleeds(case) if bleed.major.value is None}
    for reaction in case.reactions:
        if reaction.name in undecided:
            if bleeding.critical_site(case, reaction).value is None:
                yield OpenQuestion("bleeding_site", (reaction.name,))
            yield from _unless(
                haemoglobin=blood_loss.haemoglobin_fell(case, reaction).value is not None,
                transfusion=blood_loss.transfused(case).value is not None,
            )


def _situations(case: Case) -> Iterator[OpenQuestion]:
    for name in ("pregnancy", "breastfeeding", "overdose", "medication_error"):
        if special_situations.situation(case, name):
            if name == "pregnancy":
                yield from _unless(last_period=case.patient.last_menstrual_period or case.parent.last_menstrual_period)
            yield OpenQuestion(name)


def _background(case: Case) -> Iterator[OpenQuestion]:
    return _unless(
        history=case.history or case.patient.history_text or case.sections.get("History"),
        other_medicines=any(drug.role == "concomitant" for drug in case.drugs) or case.sections.get("Other medicines"),
        qualification=case.reporter.qualification,
        country=case.report.country or case.reporter.country,
    )
