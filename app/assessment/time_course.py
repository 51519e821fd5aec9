"""How a reaction followed a drug in time: onset, dechallenge and rechallenge."""

from app.assessment import facts
from app.assessment.conclusion import Conclusion
from app.assessment.words import stated
from app.case.dates import PartialDate, days_between, is_before, named_day
from app.case.fields import display_name, format_value
from app.case.model import Case, Drug, Reaction
from resources.translations import tr, tr_plural
from resources.translations.formats import listed, number

IMPROVED = ("recovered", "recovering", "sequelae")
_REPORTED = ("recurred", "did_not_recur", "not_done")


def days_to_onset(case: Case, drug: Drug, reaction: Reaction) -> tuple[int, int] | None:
    """The fewest and the most days from the first dose that the dates allow. Negative where the reaction came first."""
    return days_between(facts.first_dose(drug), facts.onset(case, reaction))


def onset(case: Case, drug: Drug, reaction: Reaction) -> Conclusion[str]:
    start, began = facts.first_dose(drug), facts.onset(case, reaction)
    days = days_to_onset(case, drug, reaction)
    if days is None:
        if PartialDate.parse(start):
            return Conclusion(None, tr("No date for the reaction's onset."))
        if PartialDate.parse(began):
            return Conclusion(None, tr("No date for the drug's start."))
        return Conclusion(None, tr("No date for the drug's start or the reaction's onset."))
    least, most = days
    if reaction.start:
        reason = tr(
            "{drug} was started on {start}, and the reaction on {began}.",
            drug=drug.name,
            start=named_day(start),
            began=named_day(began),
        )
    else:
        reason = tr(
            "{drug} was started on {start}, and the event on {began}.",
            drug=drug.name,
            start=named_day(start),
            began=named_day(began),
        )
    if most < 0:
        return Conclusion(tr("{days} before the drug", days=_days(-most, -least)), reason)
    if least < 0:
        return Conclusion(None, tr("{reason} These dates do not show which came first.", reason=reason))
    return Conclusion(_days(least, most) if most else tr("same day"), reason)


def _days(least: int, most: int) -> str:
    if least == most:
        return tr_plural("{n} day", "{n} days", most)
    return tr_plural("{least} to {n} day", "{least} to {n} days", most, least=number(least))


def dechallenge(case: Case, drug: Drug, reaction: Reaction) -> Conclusion[bool]:
    """Whether the reaction abated once the drug was stopped or reduced."""
    if drug.action not in ("withdrawn", "reduced", "restarted"):
        if drug.action in (None, "unknown"):
            return Conclusion(None, tr("The action taken with the drug is unknown."))
        return Conclusion(
            None, tr("The dose was {action}, so there was no dechallenge.", action=format_value(drug.action, "choice"))
        )
    # A whole clause, which the reason goes on from.
    done = tr("The dose was reduced") if drug.action == "reduced" else tr("The drug was stopped")
    stopped = facts.last_dose(drug) if drug.action == "withdrawn" else None
    if is_before(stopped, facts.onset(case, reaction)):
        return Conclusion(
            None, tr("The drug was stopped on {stopped}, before the reaction began.", stopped=named_day(stopped))
        )
    if is_before(reaction.end, stopped):
        return Conclusion(
            None, tr("The drug was stopped on {stopped}, after the reaction had ended.", stopped=named_day(stopped))
        )
    outcome = facts.outcome(case, reaction)
    if drug.action == "restarted" and outcome not in IMPROVED:
        return Conclusion(
            None, tr("The drug was stopped and restarted. The case does not say how the reaction went in between.")
        )
    if outcome in (*IMPROVED, "not_recovered"):
        return Conclusion(
            outcome in IMPROVED, tr("{done}, and the outcome is “{outcome}”.", done=done, outcome=display_name(outcome))
        )
    if outcome == "fatal":
        return Conclusion(None, tr("{done}, but the reaction was fatal.", done=done))
    if reaction.end:
        return Conclusion(True, tr("{done}, and the reaction ended on {end}.", done=done, end=named_day(reaction.end)))
    return Conclusion(None, tr("{done}, but the outcome is unknown.", done=done))


def rechallenge(case: Case, drug: Drug, reaction: Reaction) -> Conclusion[str]:
    for each in reversed(facts.assessments(case, drug, reaction)):
        if each.rechallenge:
            return Conclusion(each.rechallenge, tr("As recorded in the case."))
    reported = {name: words for name in _REPORTED if (words := stated(name, facts.event_text(case)))}
    said = (
        tr("The report says {words}.", words=listed(tr("“{words}”", words=each) for each in reported.values()))
        if reported
        else ""
    )
    if len(reported) == len(facts.suspects(case)) == len(case.reactions) == 1:
        return Conclusion(next(iter(reported)), said)
    if reported:
        return Conclusion(None, tr("{said} Decide what holds for this drug and reaction.", said=said))
    if drug.action == "restarted":
        return Conclusion(
            "outcome_unknown", tr("The drug was restarted. The case does not record whether the reaction returned.")
        )
    return Conclusion(None, tr("The case does not say whether the drug was given again."))
