"""WHO-UMC and Naranjo for each suspect drug and reaction, pre-filled from the case."""

from dataclasses import dataclass

from app.assessment import facts, labelling, time_course
from app.assessment.conclusion import Conclusion
from app.assessment.naranjo_scale import NARANJO
from app.assessment.words import stated
from app.case.dates import days_between, is_before
from app.case.model import Case, Drug, Reaction
from app.settings import Settings
from inference.text.folding import fold_key
from resources.translations import tr

_LONG_AFTER = 90  # days


@dataclass(frozen=True)
class Pair:
    drug: str
    reaction: str
    onset: Conclusion[str]
    dechallenge: Conclusion[bool]
    rechallenge: Conclusion[str]
    expected: Conclusion[bool]
    who_umc: Conclusion[str]
    naranjo: dict[str, Conclusion[bool]]
    label_version: str | None


def pairs(case: Case, settings: Settings) -> list[Pair]:
    return [pair(case, drug, each, settings) for drug in facts.suspects(case) for each in facts.reactions(case)]


def pair(case: Case, drug: Drug, reaction: Reaction, settings: Settings) -> Pair:
    label = labelling.label_of(drug, settings)
    record = facts.recorded_expectedness(case, drug, reaction)
    expected = labelling.expectedness(case, drug, reaction, label)
    onset, rechallenge = time_course.onset(case, drug, reaction), time_course.rechallenge(case, drug, reaction)
    dechallenge = time_course.dechallenge(case, drug, reaction)
    answers: dict[str, Conclusion[bool]] = dict.fromkeys(NARANJO, Conclusion(None, tr("The case does not say.")))
    answers["after_drug"] = _after_drug(case, drug, reaction, onset)
    answers["dechallenge"] = dechallenge
    recurred = {"recurred": True, "did_not_recur": False}.get(rechallenge.value or "")
    answers["rechallenge"] = Conclusion(recurred, rechallenge.reason)
    answers["alternative_causes"] = _alternatives(case, drug, reaction)
    if expected.value:
        answers["earlier_reports"] = Conclusion(True, tr("The reaction is expected. {reason}", reason=expected.reason))
    if drug.action == "reduced" and dechallenge.value:
        answers["dose_response"] = dechallenge
    if reaction.evidence:
        answers["objective_evidence"] = Conclusion(
            True, tr("Linked tests: {evidence}.", evidence=", ".join(reaction.evidence))
        )
    if level := stated("toxic_level", facts.event_text(case)):
        answers["toxic_level"] = Conclusion(
            len(facts.suspects(case)) == 1 or None, tr("The report says “{words}”.", words=level)
        )
    if any(other.role == "past" and facts.names(other) & facts.names(drug) for other in case.drugs):
        answers["earlier_reaction"] = Conclusion(
            None, tr("The patient had this drug before. The case does not say how it went.")
        )
    version = record.label_version if record else label.label_version if label else None
    who_umc = _who_umc(answers, _missing_data(case, drug, reaction))
    return Pair(drug.name, reaction.wording, onset, dechallenge, rechallenge, expected, who_umc, answers, version)


def _after_drug(case: Case, drug: Drug, reaction: Reaction, onset: Conclusion[str]) -> Conclusion[bool]:
    days = time_course.days_to_onset(case, drug, reaction)
    if days and (days[0] >= 0 or days[1] < 0):
        return Conclusion(days[0] >= 0, onset.reason)
    if facts.is_linked(drug, reaction):
        return Conclusion(True, tr("The report attributes the reaction to the drug, though no dates show the order."))
    return Conclusion(None, onset.reason)


def _alternatives(case: Case, drug: Drug, reaction: Reaction) -> Conclusion[bool]:
    """Never "no": that a report names no other cause does not show that there is none."""
    conflicts = [
        other.name
        for other in facts.suspects(case)
        if not facts.names(other) & facts.names(drug)
        and "interacting" not in (other.role, drug.role)
        and (not reaction.suspected_drugs or facts.is_linked(other, reaction))
        and not is_before(facts.onset(case, reaction), facts.first_dose(other))
    ]
    causes = [cause for cause in reaction.alternative_causes if fold_key(cause) not in facts.names(drug)]
    if named := dict.fromkeys((*causes, *conflicts)):
        return Conclusion(True, tr("Other possible causes: {named}.", named=", ".join(named)))
    nearby = [
        *(other.name for other in case.drugs if other.role == "concomitant"),
        *(each.name for each in case.history),
    ]
    if nearby:
        return Conclusion(None, tr("The case names no other cause. Consider: {nearby}.", nearby=", ".join(nearby)))
    return Conclusion(None, tr("The case names no other cause."))


def _missing_data(case: Case, drug: Drug, reaction: Reaction) -> str | None:
    """Why more data are needed."""
    if reaction.uncertain:
        return tr("The diagnosis is only suspected, so more data are needed.")
    days, _ = days_between(facts.last_dose(drug), facts.onset(case, reaction)) or (0, 0)
    if days > _LONG_AFTER:
        return tr(
            "The reaction began at least {days} days after the last dose. Judge whether the drug can act so late.",
            days=days,
        )
    return None


def _who_umc(answers: dict[str, Conclusion[bool]], doubt: str | None) -> Conclusion[str]:
    after, others = answers["after_drug"], answers["alternative_causes"]
    abated, recurred = answers["dechallenge"], answers["rechallenge"]
    if after.value is False:
        if recurred.value:
            return Conclusion(
                "unassessable",
                tr("The reaction came first, yet returned on rechallenge. {reason}", reason=after.reason),
            )
        return Conclusion("unlikely", tr("The reaction came before the drug. {reason}", reason=after.reason))
    if not (after.value or abated.value or recurred.value):
        return Conclusion(
            "unassessable", tr("Nothing shows that the reaction followed the drug. {reason}", reason=after.reason)
        )
    if doubt:
        return Conclusion("conditional", doubt)
    if others.value:
        return Conclusion("possible", tr("The reaction followed the drug. {reason}", reason=others.reason))
    if recurred.value is False:
        return Conclusion(
            "possible",
            tr(
                "The reaction followed the drug, but did not return on rechallenge.",
            ),
        )
    if not abated.value:
        return Conclusion(
            "possible",
            tr(
                "The reaction followed the drug, but withdrawal does not support the link. {reason}",
                reason=abated.reason,
            ),
        )
    if after.value and recurred.value and answers["objective_evidence"].value:
        return Conclusion(
            "certain",
            tr(
                "The reaction followed the drug, abated on withdrawal, returned on rechallenge and was confirmed "
                "by a test. No other cause is named."
            ),
        )
    return Conclusion(
        "probable",
        tr(
            "The reaction followed the drug and abated on withdrawal. No other cause is named.",
        ),
    )
