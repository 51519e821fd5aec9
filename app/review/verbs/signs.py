"""Making a finding a reaction of its own, or the sign of another."""

from typing import Any

from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from app.review.state import Review
from app.review.verbs import spans
from inference.scheme import FINDINGS, SUSPECT_ROLES
from resources.translations import tr


def promote(review: Review, span: ReviewedSpan) -> Change:
    """A sign or any other finding becomes a reaction. A drug that was set aside joins the case."""
    item = _named_by(review, span)
    if span.type == "drug":
        return spans.accept_items(review, [item])
    if any(item is each for each in review.items["reactions"]):
        raise UserError(tr("{item} is a reaction already.", item=item.title))
    return Change(Action.of("make_reaction", what=item.title), _as_event(review, item))


def nest_under(review: Review, span: ReviewedSpan, reaction: Item) -> Change:
    """Its own signs go with it."""
    item = _named_by(review, span)
    if not item.narrated:
        raise UserError(tr("{item} was imported or typed as a block of its own. Remove it instead.", item=item.title))
    if any(span.entity.value == "fatal" for span in item.parts) or review.is_fatal(item):
        raise UserError(
            tr("{item} has a fatal outcome, which a sign cannot carry. Change its outcome first.", item=item.title)
        )
    link = ReviewedLink("sign_of", item.mentions[0].id, reaction.mentions[0].id)
    values = spans.accept_decisions(review, [*item.mentions, *reaction.mentions]) | _as_event(review, item)
    return Change(Action.of("make_sign", what=item.title, reaction=reaction.title), values | {link.key: "accepted"})


def diagnoses_for(review: Review, span: ReviewedSpan) -> list[Item]:
    """The reactions that the span could be a sign of: the others that the narrative names."""
    others = [item for item in review.items["reactions"] if item.mentions and span not in item.mentions]
    return others if span.type in FINDINGS else []


def _named_by(review: Review, span: ReviewedSpan) -> Item:
    named = review.folded_of(span) or next((item for item in review.items_of(span) if span in item.mentions), None)
    if named is None or span.type not in ("drug", *FINDINGS):
        raise UserError(tr("Select a sign, a reaction or another finding that the patient had."))
    return named


def _as_event(review: Review, item: Item) -> dict[str, Any]:
    """Accepts the finding as an event: the sign of none and, if it was history, no suspect drug's indication."""
    first = item.mentions[0]
    values = spans.accept_decisions(review, item.spans)
    values |= {} if first.type == "ade" else spans.retype(review, first, "ade").values
    links = (link for span in item.mentions for link in review.spans.links_of(span) if link.head == span.id)
    suspects = (drug for drug in review.items["drugs"] if drug.value("role") in SUSPECT_ROLES)
    blamed = {span.id for drug in suspects for span in drug.mentions if first.type != "ade"}
    wrong = (link for link in links if link.type == "sign_of" or (link.type == "indication_of" and link.tail in blamed))
    return values | {link.key: "rejected" for link in wrong}
