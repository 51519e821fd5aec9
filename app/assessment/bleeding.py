"""Each bleed with what hangs on it, and ISTH's criteria for major non-surgical bleeding."""

from dataclasses import dataclass

from app.assessment import blood_loss, facts
from app.assessment.conclusion import Conclusion
from app.assessment.words import stated
from app.case.dates import named_day
from app.case.fields import format_value
from app.case.model import Case, Reaction
from inference.text.folding import fold_key
from resources.translations import tr


@dataclass(frozen=True)
class Bleed:
    reaction: str
    site: str | None
    severity: str | None
    drugs: tuple[str, ...]
    tests: tuple[str, ...]
    alternative_causes: tuple[str, ...]
    major: Conclusion[bool]


def bleeds(case: Case) -> list[Bleed]:
    found = [reaction for reaction in case.reactions if _is_bleed(reaction)]
    return [_bleed(case, reaction, alone=len(found) == 1) for reaction in found]


def _is_bleed(reaction: Reaction) -> bool:
    """Its words speak only where the flag is unknown."""
    return bool(stated("bleeding", facts.wordings(reaction))) if reaction.bleeding is None else reaction.bleeding


def _bleed(case: Case, reaction: Reaction, alone: bool) -> Bleed:
    linked = {fold_key(name) for name in reaction.evidence}
    haemoglobin = blood_loss.haemoglobin_tests(case)
    # Blood loss is told of the patient. Among several bleeds it counts for the one that its test is linked to.
    owns_loss = alone or any(fold_key(test.name) in linked for test in haemoglobin)
    tests = [test for test in case.tests if fold_key(test.name) in linked or (alone and test in haemoglobin)]
    results = [
        " ".join(filter(None, (t.name, t.result or format_value(t.value), t.date and f"({named_day(t.date)})")))
        for t in tests
    ]
    listed = {fold_key(test.name) for test in tests}
    results += [name for name in reaction.evidence if fold_key(name) not in listed]
    losses = [blood_loss.haemoglobin_fell(case, reaction), blood_loss.transfused(case)]
    if not owns_loss:
        doubt = tr("It is not known which of the bleeds caused this.")
        losses = [Conclusion(None, f"{loss.reason} {doubt}") if loss.value else loss for loss in losses]
    return Bleed(
        reaction.name,
        reaction.site,
        reaction.severity,
        reaction.suspected_drugs or tuple(drug.name for drug in facts.suspects(case)),
        tuple(results),
        reaction.alternative_causes,
        _major([_fatal(case, reaction), critical_site(case, reaction), *losses]),
    )


def _major(criteria: list[Conclusion[bool]]) -> Conclusion[bool]:
    """One criterion makes it major. It is not major only when all four are known to fail."""
    if met := [each.reason for each in criteria if each.value]:
        return Conclusion(True, " ".join(met))
    if unknown := [each.reason for each in criteria if each.value is None]:
        return Conclusion(None, " ".join((tr("No criterion is shown to be met."), *unknown)))
    return Conclusion(False, " ".join(each.reason for each in criteria))


def _fatal(case: Case, reaction: Reaction) -> Conclusion[bool]:
    outcome = facts.outcome(case, reaction)
    if outcome == "fatal" or "death" in reaction.criteria:
        return Conclusion(True, tr("The bleed was fatal."))
    if fold_key(case.patient.cause_of_death) in facts.names(reaction):
        return Conclusion(True, tr("The bleed is the reported cause of death."))
    if facts.died(case) and outcome not in ("recovered", "sequelae"):
        return Conclusion(None, tr("The patient died, and the bleed is not recorded as the cause."))
    return (
        Conclusion(False, tr("The bleed was not fatal."))
        if outcome
        else Conclusion(None, tr("The outcome is unknown."))
    )


def critical_site(case: Case, reaction: Reaction) -> Conclusion[bool]:
    words = facts.wordings(reaction)
    if site := stated("critical_site", words):
        return Conclusion(True, tr("The site is critical (“{words}”).", words=site))
    if stated("other_site", words):
        return Conclusion(False, tr("The site is not a critical one."))
    if syndrome := stated("compartment", "\n".join((*map(facts.wordings, case.reactions), facts.event_text(case)))):
        return Conclusion(
            True, tr("The report names “{syndrome}”, which makes a bleed into muscle critical.", syndrome=syndrome)
        )
    return Conclusion(None, tr("The site is not known to be critical or otherwise."))
