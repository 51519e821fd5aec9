"""Reactions that may change how a case is reported. A match prompts and never decides."""

from functools import lru_cache
from typing import Literal

from app.assessment import facts, labelling
from app.case.model import Case
from app.case.problems import Problem
from app.settings import Settings
from inference.text.folding import fold
from inference.triage.cues import CueFinder
from resources.translations import tr

# The groups of important events that are so often due to a drug that a single case deserves a look.
_DESIGNATED = (
    *("anaphylaxis", "severe_skin_reaction", "marrow_failure", "liver_failure", "kidney_failure"),
    *("arrhythmia", "loss_of_sense"),
)


def important_events(case: Case, settings: Settings) -> list[Problem]:
    """By a reaction's name and coded term, which triage never reads where they come from a field."""
    return [
        Problem(
            tr(
                "{reaction} is on the list of important medical events, but is not marked serious.",
                reaction=reaction.wording,
            ),
            "reactions",
            index,
            "name",
        )
        for index, reaction in enumerate(case.reactions)
        if not reaction.criteria and listed_as(facts.wordings(reaction), settings.important_events)
    ]


@lru_cache(maxsize=1 << 15)
def listed_as(wording: str, site_events: tuple[str, ...]) -> Literal["designated", "important"] | None:
    cues = CueFinder(site_events).find(fold(wording).text, None)
    named = [cue.source for cue in cues if cue.criterion == "medically_important" and not (cue.hint or cue.set_aside)]
    if any(source.rpartition(".")[2] in _DESIGNATED for source in named):
        return "designated"
    return "important" if named else None


def unexpected(case: Case, settings: Settings) -> list[Problem]:
    found = []
    for drug in facts.suspects(case):
        label = labelling.label_of(drug, settings)
        for index, reaction in enumerate(case.reactions):
            if reaction.criteria and (answer := labelling.expectedness(case, drug, reaction, label)).value is False:
                message = tr(
                    "{reaction} is serious and unexpected for {drug}. {reason}",
                    reaction=reaction.wording,
                    drug=drug.name,
                    reason=answer.reason,
                )
                found.append(Problem(message, "reactions", index, "name", "note"))
    return found
