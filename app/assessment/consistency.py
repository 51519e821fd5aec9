"""What a case says in one place and denies in another."""

from collections.abc import Iterator

from app.assessment import facts
from app.assessment.words import stated
from app.case.dates import PartialDate, days_between, earliest, is_before, named_day
from app.case.fields import age_in_years, display_name, format_age, format_value
from app.case.model import Case, Parent
from app.case.problems import Problem
from resources.translations import tr

# In years, and wide, since regions draw the borders differently.
_AGE_GROUPS = {
    "neonate": (0, 0.1),
    "infant": (0, 3),
    "child": (1, 18),
    "adolescent": (10, 20),
    "adult": (16, 130),
    "elderly": (60, 130),
}


def contradictions(case: Case) -> list[Problem]:
    rules = (_death, _miscarriage, _seriousness, _reaction_dates, _other_dates, _age, _narrative)
    return list(dict.fromkeys(finding for rule in rules for finding in rule(case)))


def _death(case: Case) -> Iterator[Problem]:
    ticked = "death" in facts.criteria(case)
    for index, reaction in enumerate(case.reactions):
        name, where = reaction.wording, ("reactions", index, "outcome")
        if reaction.outcome == "fatal" and not ticked:
            yield Problem(
                tr("The outcome of {name} is fatal, but the case is not serious by death.", name=name), *where
            )
        elif "death" in reaction.criteria and reaction.outcome not in (None, "fatal"):
            yield Problem(
                tr(
                    "{name} resulted in death, but its outcome is “{outcome}”.",
                    name=name,
                    outcome=format_value(reaction.outcome, "choice"),
                ),
                *where,
            )
    event = ("report", None, "outcome")
    if case.report.outcome == "fatal" and not ticked:
        yield Problem(tr("The event's outcome is fatal, but the case is not serious by death."), *event)
    elif ticked and case.report.outcome in ("recovered", "recovering"):
        yield Problem(
            tr(
                "The case is serious by death, but the event's outcome is “{outcome}”.",
                outcome=display_name(case.report.outcome),
            ),
            *event,
        )
    if facts.died(case) and not ticked and not facts.fatal_outcome(case):
        message = tr(
            "The patient died, but the case is not serious by death. That holds only if the death is unrelated."
        )
        yield Problem(message, "seriousness", None, "death")


def _miscarriage(case: Case) -> Iterator[Problem]:
    if case.patient.gestation or case.patient.age_group == "foetus" or case.parent != Parent():
        return
    for index, reaction in enumerate(case.reactions):
        fatal = reaction.outcome == "fatal" or "death" in reaction.criteria
        if fatal and stated("pregnancy_loss", facts.wordings(reaction)):
            message = tr(
                "{reaction} is marked fatal. Unless the mother died, it is medically important instead.",
                reaction=reaction.wording,
            )
            yield Problem(message, "reactions", index, "outcome")


def _seriousness(case: Case) -> Iterator[Problem]:
    held = facts.criteria(case)
    if case.report.serious and not held:
        yield Problem(tr("The source calls the case serious, but no criterion holds."), "seriousness")
    for name in held:
        if case.seriousness.get(name) is False:
            message = tr(
                "A reaction is serious by {criterion}, which the case rules out.", criterion=display_name(name)
            )
            yield Problem(message, "seriousness", None, name)


def _reaction_dates(case: Case) -> Iterator[Problem]:
    death = case.patient.death_date
    for index, reaction in enumerate(case.reactions):
        name, began = reaction.wording, facts.onset(case, reaction)
        # The event's onset is mended once, not at each reaction that borrows it.
        subject = name if reaction.start else tr("The event")
        where = ("reactions", index, "start") if reaction.start else ("report", None, "onset")
        for drug in facts.suspects(case):
            start = facts.first_dose(drug)
            if is_before(began, start) and (not reaction.suspected_drugs or facts.is_linked(drug, reaction)):
                yield Problem(
                    tr(
                        "{subject} began on {began}, before {drug} was started on {start}.",
                        subject=subject,
                        began=named_day(began),
                        drug=drug.name,
                        start=named_day(start),
                    ),
                    *where,
                )
        if is_before(death, began):
            yield Problem(
                tr(
                    "{subject} began on {began}, after the death on {death}.",
                    subject=subject,
                    began=named_day(began),
                    death=named_day(death),
                ),
                *where,
            )
        if is_before(reaction.end, reaction.start):
            yield Problem(
                tr(
                    "{name} ended on {end}, before it began on {began}.",
                    name=name,
                    end=named_day(reaction.end),
                    began=named_day(began),
                ),
                "reactions",
                index,
                "end",
            )
        if reaction.end and reaction.outcome == "not_recovered":
            yield Problem(
                tr("{name} ended on {end}, but is “not recovered”.", name=name, end=named_day(reaction.end)),
                "reactions",
                index,
                "outcome",
            )


def _other_dates(case: Case) -> Iterator[Problem]:
    report, death = case.report, case.patient.death_date
    for index, drug in enumerate(case.drugs):
        for regimen, dosage in enumerate(drug.dosages):
            if is_before(dosage.end, dosage.start):
                message = tr(
                    "{drug} was stopped on {end}, before it was started on {start}.",
                    drug=drug.name,
                    end=named_day(dosage.end),
                    start=named_day(dosage.start),
                )
                yield Problem(message, "dosages", index, "end", dosage=regimen)
            if is_before(death, dosage.start):
                message = tr(
                    "{drug} was started on {start}, after the death on {death}.",
                    drug=drug.name,
                    start=named_day(dosage.start),
                    death=named_day(death),
                )
                yield Problem(message, "dosages", index, "start", dosage=regimen)
    if is_before(report.latest_information, report.day_zero):
        message = tr(
            "The latest information, of {latest_information}, is older than day zero, {day_zero}.",
            latest_information=named_day(report.latest_information),
            day_zero=named_day(report.day_zero),
        )
        yield Problem(message, "report", None, "latest_information")
    if is_before(report.day_zero, onset := _first_onset(case)):
        message = tr(
            "Day zero, {day_zero}, is before the first reaction began on {onset}.",
            day_zero=named_day(report.day_zero),
            onset=named_day(onset),
        )
        yield Problem(message, "report", None, "day_zero")


def _first_onset(case: Case) -> str | None:
    onsets = [facts.onset(case, reaction) for reaction in case.reactions] or [case.report.onset]
    return earliest(*onsets) if all(map(PartialDate.parse, onsets)) else None


def _age(case: Case) -> Iterator[Problem]:
    patient = case.patient
    age, days = age_in_years(patient.age), days_between(patient.birth_date, _first_onset(case))
    if days and patient.age_group != "foetus" and not patient.gestation:
        least, most = days[0] / 365.25, days[1] / 365.25
        if most < 0:
            yield Problem(
                tr("The patient was born on {birth_date}, after the onset.", birth_date=named_day(patient.birth_date)),
                "patient",
                None,
                "birth_date",
            )
        elif age is not None and not least - 1.1 < age < most + 1:
            message = tr(
                "The age is {age}, but the date of birth makes it {years} years at onset.",
                age=format_age(patient.age),
                years=int(most),
            )
            yield Problem(message, "patient", None, "age")
    youngest, oldest = _AGE_GROUPS.get(patient.age_group or "", (0, float("inf")))
    if age is not None and not youngest <= age <= oldest:
        message = tr(
            "The age is {age}, but the age group is “{age_group}”.",
            age=format_age(patient.age),
            age_group=format_value(patient.age_group, "choice"),
        )
        yield Problem(message, "patient", None, "age_group")


def _narrative(case: Case) -> Iterator[Problem]:
    """What extraction does not read. Where it reads a value that a field denies, the review shows both."""
    patient, text = case.patient, facts.event_text(case)
    if patient.sex == "male" and patient.last_menstrual_period:
        yield Problem(tr("The patient is male, but has a last menstrual period."), "patient", None, "sex")
    grown = (age_in_years(patient.age) or 0) > 12
    if patient.sex == "male" and grown and case.parent == Parent() and (words := stated("pregnancy", text)):
        yield Problem(
            tr("The patient is male, but the report says “{words}”. Whose pregnancy is it?", words=words),
            "patient",
            None,
            "sex",
        )
    if len(case.reactions) == len(facts.suspects(case)) == 1:
        reported = {name: words for name in ("recurred", "did_not_recur", "not_done") if (words := stated(name, text))}
        for index, each in enumerate(case.assessments):
            if each.rechallenge and reported and each.rechallenge not in reported:
                recorded, quoted = display_name(each.rechallenge), min(reported.values())
                message = tr(
                    "The rechallenge is “{recorded}”, but the report says “{quoted}”.", recorded=recorded, quoted=quoted
                )
                yield Problem(message, "assessments", index, "rechallenge")
