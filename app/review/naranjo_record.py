"""A reviewer's Naranjo assessment. Its answers are kept as data, beside the statement that exports carry."""

from collections.abc import Mapping
from typing import Any

from app.assessment import NARANJO, naranjo
from app.review.items import Item, Overrides
from app.review.state import Review


def values(answers: Mapping[str, bool | None]) -> dict[str, Any]:
    known = {key: yes for key, yes in answers.items() if yes is not None}
    score, category = naranjo(known)
    said = [f"Score {score}.", *(f"{NARANJO[key].english} {'Yes' if yes else 'No'}." for key, yes in known.items())]
    return {"method": "Naranjo", "result": category, "statement": " ".join(said), "answers": known}


def answers(review: Review, assessment: Item) -> dict[str, bool]:
    if stored := Overrides(review.decisions).of(assessment.ids, "answers"):
        return dict(stored.value)
    # Format 0002 kept only the statement. No migration may rewrite a decision, since the audit trail seals it.
    text = assessment.value("statement") or ""
    return {
        key: yes
        for key, question in NARANJO.items()
        for word, yes in (("No", False), ("Yes", True))
        if f"{question.english} {word}." in text
    }
