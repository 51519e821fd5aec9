"""Special situations, which are flagged even where there is no reaction."""

from collections.abc import Iterator

from app.assessment import facts
from app.assessment.words import stated
from app.case.model import Case, Drug, Parent
from app.case.problems import Problem
from resources.translations import tr, tr_later

_TITLES = {
    "pregnancy": tr_later("Pregnancy"),
    "breastfeeding": tr_later("Breastfeeding"),
    "overdose": tr_later("Overdose"),
    "medication_error": tr_later("Medication error"),
    "misuse": tr_later("Misuse"),
    "abuse": tr_later("Abuse"),
    "off_label": tr_later("Off-label use"),
    "occupational": tr_later("Occupational exposure"),
    "lack_of_effect": tr_later("Lack of effect"),
}


def situations(case: Case) -> list[Problem]:
    lots = [
        Problem(
            tr("{drug} is a vaccine or biological, and its lot is missing.", drug=drug.name), "dosages", index, "lot"
        )
        for index, drug in enumerate(case.drugs)
        if lacks_lot(case, drug)
    ]
    return [*filter(None, (situation(case, name) for name in _TITLES)), *_pregnancy_exposure(case), *lots]


def situation(case: Case, name: str) -> Problem | None:
    title = tr(_TITLES[name])
    for index, drug in enumerate(case.drugs):
        if name in drug.situations:
            return Problem(
                tr("{title}: recorded for {drug}.", title=title, drug=drug.name), "drugs", index, "name", "note"
            )
    for index, reaction in enumerate(case.reactions):
        if stated(name, facts.wordings(reaction)):
            return Problem(
                tr("{title}: reported as “{reaction}”.", title=title, reaction=reaction.wording),
                "reactions",
                index,
                "name",
            )
    if words := stated(name, facts.event_text(case)):
        return Problem(tr("{title}: the report says “{words}”.", title=title, words=words))
    if name == "pregnancy" and (case.patient.gestation or case.patient.age_group == "foetus"):
        return Problem(
            tr("{title}: the patient was exposed in the womb.", title=title), "patient", None, "gestation", "note"
        )
    return None


def lacks_lot(case: Case, drug: Drug) -> bool:
    if not facts.is_suspect(drug) or any(facts.known_words(dosage.lot) for dosage in drug.dosages):
        return False
    return is_vaccine(case, drug) or bool(stated("biological", facts.wordings(drug)))


def is_vaccine(case: Case, drug: Drug) -> bool:
    """VAERS names its vaccines by codes such as "FLU3", and takes reports of nothing else."""
    return case.source == "VAERS" or bool(stated("vaccine", facts.wordings(drug)))


def _pregnancy_exposure(case: Case) -> Iterator[Problem]:
    if case.parent != Parent():
        return
    if case.patient.gestation or case.patient.age_group == "foetus":
        yield Problem(
            tr("The patient was exposed in the womb, and the parent is not described."), "parent", None, "age"
        )
    elif not case.report.linked_report and (words := stated("womb", facts.event_text(case))):
        message = tr(
            "The report says “{words}”. A child exposed in the womb is a case of its own, linked to the parent.",
            words=words,
        )
        yield Problem(message, "report", None, "linked_report")
