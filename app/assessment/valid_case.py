"""The four things that make a case valid (ICH E2D), and its day zero."""

from app.assessment import facts
from app.assessment.words import stated
from app.case.model import Case, Reporter
from app.case.problems import Problem
from resources.translations import tr


def validity(case: Case) -> list[Problem]:
    """One finding for each criterion that is not met. "Unknown" meets none, but a value that is only masked does."""
    patient, found = case.patient, []
    if not any(map(_is_identifiable, case.reporters)):
        message = tr("No identifiable reporter: give a qualification, a name, an organisation or a telephone number.")
        found.append(Problem(message, "reporter", None, "qualification", "stop"))
    ages = (patient.age, patient.age_group, patient.birth_date, patient.gestation)
    if not any((*ages, patient.sex, facts.known_words(patient.initials), facts.known_words(patient.record_number))):
        message = tr("No identifiable patient: give an age, age group, sex, initials, date of birth or record number.")
        found.append(Problem(message, "patient", None, "age", "stop"))
    if not any(facts.known_words(drug.name) or drug.code for drug in facts.suspects(case)):
        found.append(Problem(tr("No suspect or interacting drug."), "drugs", 0 if case.drugs else None, "role", "stop"))
    named = [each for each in case.reactions if facts.known_words(each.name) or each.code]
    if all(stated("no_reaction", each.name) for each in named) and not facts.died(case):
        found.append(Problem(tr("No reaction."), "reactions", None, "name", "stop"))
    return found


def _is_identifiable(reporter: Reporter) -> bool:
    names = (reporter.given_name, reporter.family_name, reporter.organisation, reporter.telephone, reporter.email)
    return any((*map(facts.known_words, (*names, reporter.street)), reporter.qualification))


def missing_day_zero(case: Case) -> list[Problem]:
    if case.report.day_zero:
        return []
    serious = facts.criteria(case) or facts.died(case) or case.report.serious
    message = tr("Clock unknown: give day zero, when anyone in the organisation first held a valid case.")
    return [Problem(message, "report", None, "day_zero", "warn" if serious else "note")]
