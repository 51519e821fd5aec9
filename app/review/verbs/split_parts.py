"""Shares out a drug's doses, dates and action when it is split. The case model puts them all on one of its mentions."""

from typing import Any

from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan, span_id
from app.review.state import Review
from inference.text.sentences import sentences

# So few characters between two names only list them: ", ", " and ", " et de la ".
_LISTED = 10
# A dose that is told before its drug stands as close: "1 mg of colchicine".
_LEADING = 4


def shared_out(review: Review, drug: Item, gone: set[str]) -> dict[str, Any]:
    """Each part goes to the side of the mention that it is told with, as a suggestion unless it was corrected."""
    borders, mentions = sentences(review.text.text), {span.id for span in drug.mentions}
    suggested = set(map(span_id, review.extraction.entities))
    values: dict[str, Any] = {}
    for part in drug.parts:
        start, end = next((each for each in borders if each[1] > part.entity.start), (0, 0))
        beside = [span for span in drug.mentions if start <= span.entity.start < end]
        earlier = [span for span in drug.mentions if span.entity.start < start and part.state == "suggested"]
        if not (owners := _told_with(part, beside or earlier[-1:], drug.parts)):
            continue
        sides = {span.id in gone: span for span in owners}
        links = [k for k in review.spans.links_of(part) if k.head == part.id and k.tail in mentions]
        if sides.keys() == {link.tail in gone for link in links}:
            continue
        for link in links:
            moved = [link._replace(tail=span.id) for side, span in sides.items() if side != (link.tail in gone)]
            values |= {each.key: "accepted" for each in moved}
            if (link.tail in gone) not in sides:
                values[link.key] = "rejected"
                values |= _typed_over(review, f"{link.tail}+{part.id}", f"{moved[0].tail}+{part.id}")
        if part.state == "accepted" and not part.corrected and part.id in suggested:
            values[f"span/{part.id}"] = None
    return values


def _told_with(part: ReviewedSpan, mentions: list[ReviewedSpan], parts: list[ReviewedSpan]) -> list[ReviewedSpan]:
    """The mention before it, else the one after. "A and B were stopped on 5 March" is said of both."""
    before = [span for span in mentions if span.entity.start <= part.entity.start]
    after = mentions[len(before) :]
    leads = bool(before and after) and _gap(part, after[0]) <= _LEADING < _gap(before[-1], part)
    if leads and part.type == "dose" and not any(0 <= _gap(other, part) <= 1 for other in parts):
        return after[:1]
    owners = before[-1:] or after[:1]
    for span in (before[-2::-1] or after[1:] * (not before)) if part.type in ("date", "action") else ():
        one, other = sorted((span, owners[-1]), key=lambda each: each.entity.start)
        if _gap(one, other) > _LISTED or any(_gap(one, each) >= 0 and _gap(each, other) >= 0 for each in parts):
            break
        owners.append(span)
    return owners


def _gap(first: ReviewedSpan, second: ReviewedSpan) -> int:
    return second.entity.start - first.entity.end


def _typed_over(review: Review, old: str, new: str) -> dict[str, Any]:
    """What was typed over a regimen goes with its words."""
    typed = {key: value for key, value in review.decisions.items() if key.startswith(f"field/{old}/")}
    return dict.fromkeys(typed) | {key.replace(old, new, 1): value for key, value in typed.items()}
