"""Each bleed with what hangs on it, and ISTH's criteria for major non-surgical bleeding."""

from dataclasses import dataclass

from app.assessment import facts
from app.assessment.finding import Answer
from app.assessment.words import mention
from app.case.model import Case, Reaction


@dataclass(frozen=True)
class Bleed:
    reaction: str
    site: str | None
    severity: str | None
    drugs: tuple[str, ...]
    tests: tuple[str, ...]
    alternative_causes: tuple[str, ...]
    major: Answer[bool]


def bleeds(case: Case) -> list[Bleed]:
    return [
        Bleed(r.name, r.site, r.severity, r.suspected_drugs, r.evidence, r.alternative_causes, _major(case, r))
        for r in case.reactions
        if r.bleeding
    ]


def _major(case: Case, reaction: Reaction) -> Answer[bool]:
    if facts.outcome(case, reaction) == "fatal":
        return Answer(True, "The bleed was fatal.")
    if site := mention("critical_site", facts.wordings(reaction)):
        return Answer(True, f"The site is critical: “{site}”.")
    return Answer(None, "No criterion is shown to be met.")
