"""What a case says in one place and denies in another."""

from collections.abc import Iterator

from app.assessment import facts
from app.assessment.finding import Finding
from app.assessment.periods import before
from app.case.model import Case


def contradictions(case: Case) -> list[Finding]:
    return [*_death(case), *_dates(case)]


def _death(case: Case) -> Iterator[Finding]:
    for index, reaction in enumerate(case.reactions):
        if reaction.outcome == "fatal" and "death" not in facts.criteria(case):
            yield Finding(f"{reaction.wording} is fatal, but death is not ticked.", "reactions", index, "outcome")


def _dates(case: Case) -> Iterator[Finding]:
    for index, reaction in enumerate(case.reactions):
        for drug in facts.suspects(case):
            if before(facts.onset(case, reaction), facts.first_dose(drug)):
                yield Finding(f"{reaction.wording} began before {drug.name}.", "reactions", index, "start")
