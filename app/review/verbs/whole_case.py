"""Accepting a case that has been read and is right, as one command that one Undo takes back."""

from app.errors import UserError
from app.review import site_defaults
from app.review.actions import Action
from app.review.decisions import Change
from app.review.serious_signs import is_unassessed
from app.review.state import Review
from app.review.verbs import criteria, spans
from resources.translations import tr


def accept_all(review: Review) -> Change:
    """The suggestions, the seriousness as proposed, and the site's usual values.

    A death, a disagreement, and a seriousness that takes a choice or a reason are left to be decided one by one.
    """
    changes = []
    if items := spans.confident_items(review, 0):
        changes.append(spans.accept_items(review, items))
        review = review.after(changes[-1])
    if _is_plain(review) and not (confirming := criteria.confirm(review)).needs_reason:
        changes.append(confirming)
    if site_defaults.proposed(review):
        changes.append(site_defaults.take(review))
    if not changes:
        raise UserError(
            tr("Whatever is left is decided one by one: a death, a disagreement or a doubtful seriousness.")
        )
    action = changes[0].action
    for change in changes[1:]:
        action = Action.of("both", first=action, second=change.action)
    return Change(action, {key: value for change in changes for key, value in change.values.items()})


def _is_plain(review: Review) -> bool:
    """Whether the seriousness awaits nothing but a yes. What the model predicts against the proposal needs a look."""
    if is_unassessed(review):
        return False
    return not review.seriousness_confirmed and not any(
        each.name == "death" or each.unplaced or not all(item.in_case for item in each.reactions)
        if each.applies
        else each.predicted
        for each in review.criteria.values()
    )
