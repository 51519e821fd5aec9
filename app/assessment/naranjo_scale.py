"""Naranjo's adverse drug reaction probability scale (1981)."""

from collections.abc import Mapping
from dataclasses import dataclass

from resources.translations import tr, tr_later


@dataclass(frozen=True)
class Question:
    english: str  # as a stored statement has it
    yes: int
    no: int

    @property
    def text(self) -> str:
        return tr(self.english)


NARANJO = {
    "earlier_reports": Question(tr_later("Are there earlier conclusive reports of this reaction?"), 1, 0),
    "after_drug": Question(tr_later("Did the reaction appear after the drug was given?"), 2, -1),
    "dechallenge": Question(tr_later("Did it improve when the drug was stopped or an antagonist was given?"), 1, 0),
    "rechallenge": Question(tr_later("Did it return when the drug was given again?"), 2, -1),
    "alternative_causes": Question(tr_later("Could other causes have brought it about on their own?"), -1, 2),
    "placebo": Question(tr_later("Did it return on a placebo?"), -1, 1),
    "toxic_level": Question(tr_later("Was the drug found at a toxic level?"), 1, 0),
    "dose_response": Question(tr_later("Was it worse at a higher dose, or milder at a lower one?"), 1, 0),
    "earlier_reaction": Question(tr_later("Had the patient reacted like this to the same or a similar drug?"), 1, 0),
    "objective_evidence": Question(tr_later("Was it confirmed by objective evidence?"), 1, 0),
}
_CATEGORIES = ((9, "definite"), (5, "probable"), (1, "possible"))


def naranjo(answers: Mapping[str, bool | None]) -> tuple[int, str]:
    """The score and its category. An answer that is absent or unknown counts 0."""
    score = sum(NARANJO[key].yes if yes else NARANJO[key].no for key, yes in answers.items() if yes is not None)
    return score, next((category for least, category in _CATEGORIES if score >= least), "doubtful")
