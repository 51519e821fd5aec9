"""Choosing which of a case's reporters is the primary source for regulatory purposes."""

from app.case.fields import FIELD_BY_NAME
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change
from app.review.items import Item
from app.review.state import Review
from app.review.verbs.form import remove_item, set_fields
from resources.translations import tr


def make_primary(review: Review, other: Item) -> Change:
    """The two change places. A primary reporter of whom nothing was known leaves no empty block behind."""
    (primary,) = review.items["reporter"]
    if any(item.imported and item.imported.kept for item in (primary, other)):
        raise UserError(tr("The E2B file names this case's primary reporter, and only its sender can name another."))
    was, now = ({name: item.value(name) for name in FIELD_BY_NAME["reporter"]} for item in (primary, other))
    changing = [name for name in was if was[name] != now[name]]
    promoted = set_fields(review, primary, {name: now[name] for name in changing})
    if any(was.values()):
        demoted = set_fields(review, other, {name: was[name] for name in changing})
    else:
        demoted = remove_item(review, other)
    return Change(Action.of("make_primary"), {**promoted.values, **demoted.values})
