"""Linking spans, and moving a drug's parts between its regimens."""

from collections.abc import Sequence
from typing import Any

from app.case.fields import display_name
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from app.review.state import Review
from app.review.verbs.spans import accept_decisions
from inference import scheme
from resources.translations import tr


def possible_links(one: ReviewedSpan, other: ReviewedSpan) -> list[ReviewedLink]:
    """Every link that the scheme allows between two spans, whichever is the head."""
    earlier, later = sorted((one, other), key=lambda span: span.entity.start)
    return [
        ReviewedLink(name, head.id, tail.id)
        for name in scheme.RELATIONS
        for head, tail in ((later, earlier), (earlier, later))[: 1 if name.startswith("same_") else 2]
        if head.id != tail.id and scheme.may_link(name, head.type, tail.type)
    ]


def describe(review: Review, link: ReviewedLink) -> str:
    spans = review.spans.by_id
    return f"{spans[link.head].words} — {display_name(link.type)} — {spans[link.tail].words}"


def link(review: Review, new: ReviewedLink) -> Change:
    head, tail = review.spans.by_id[new.head], review.spans.by_id[new.tail]
    if new.type == "same_frame":
        return _join_frame(review, head, tail)
    values = accept_decisions(review, [head, tail]) | {new.key: "accepted"}
    # A date is one thing to an entity, so naming another relation replaces the last.
    if new.type in scheme.DATE_RELATIONS:
        others = [k for k in review.spans.links_of(head) if k.tail == tail.id and k.type != new.type]
        values |= {other.key: "rejected" for other in others}
    frames = review.spans.frames.get(tail.id, [])
    if head.type in scheme.FRAME_PARTS and frames and not any(head in frame for frame in frames):
        nearest = min(frames, key=lambda frame: min(abs(part.entity.start - head.entity.start) for part in frame))
        values |= _together(head, nearest)
    return Change(Action.of("link", head=head.words, kind=new.type, tail=tail.words), values)


def unlink(review: Review, old: ReviewedLink) -> Change:
    head, tail = review.spans.by_id[old.head], review.spans.by_id[old.tail]
    return Change(Action.of("unlink", head=head.words, kind=old.type, tail=tail.words), {old.key: "rejected"})


def move_to_frame(review: Review, part: ReviewedSpan, drug: ReviewedSpan, frame: Sequence[ReviewedSpan]) -> Change:
    """Puts a part in this regimen of the drug alone. With no `frame` it starts a new one."""
    own = {other.id for each in review.spans.frames.get(drug.id, []) for other in each}
    values = accept_decisions(review, [part, drug])
    values |= {
        k.key: "rejected" for k in review.spans.links_of(part) if k.type == "same_frame" and {k.head, k.tail} <= own
    }
    return Change(Action.of("move_regimen", what=part.words), values | _together(part, frame))


def _join_frame(review: Review, one: ReviewedSpan, other: ReviewedSpan) -> Change:
    for part, member in ((one, other), (other, one)):
        for drug, frames in review.spans.frames.items():
            for frame in frames:
                if member in frame:
                    values = accept_decisions(review, [part, member]) | _together(part, frame)
                    if not any(part in each for each in frames):
                        values[
                            ReviewedLink("start_of" if part.type == "date" else "attribute_of", part.id, drug).key
                        ] = "accepted"
                    return Change(Action.of("join_regimen", what=part.words, other=member.words), values)
    raise UserError(tr("Link one of the two to its drug first."))


def _together(part: ReviewedSpan, frame: Sequence[ReviewedSpan]) -> dict[str, Any]:
    return {k.key: "accepted" for other in frame for k in possible_links(part, other) if k.type == "same_frame"}
