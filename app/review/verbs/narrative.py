"""Editing a case's narrative, and going back to the draft."""

from app.io import limits
from app.prose.narrative import draft
from app.review.actions import Action
from app.review.case_narrative import KEY, NarrativeDecision, basis_of, narrative_of
from app.review.decisions import Change, decision_at
from app.review.state import Review


def edit(review: Review, text: str) -> Change:
    """Typing does not show that the reviewer has seen what changed in the fields, so an edited text keeps its basis."""
    limits.check_length(text)
    now, decided = narrative_of(review), decision_at(review.decisions, KEY, NarrativeDecision)
    if not text.strip():
        return redraft(now.lang)
    basis = decided.basis if decided and decided.text else basis_of(draft(review.case, now.lang))
    return Change(
        Action.of("edit_narrative"), {} if text == now.text else {KEY: NarrativeDecision(now.lang, text, basis)}
    )


def confirm(review: Review) -> Change:
    """The text still holds, though the fields have changed."""
    now = narrative_of(review)
    decision = NarrativeDecision(now.lang, now.text, basis_of(draft(review.case, now.lang)))
    return Change(Action.of("confirm_narrative"), {KEY: decision})


def redraft(lang: str) -> Change:
    return Change(Action.of("draft_narrative", lang=lang), {KEY: NarrativeDecision(lang)})
