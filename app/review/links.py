"""Which other cases a case is linked to. Each link is a decision of both cases."""

from typing import Literal, NamedTuple

from app.review.actions import Action
from app.review.decisions import Change, decisions_under
from app.review.state import Review

# What the other case is to this one.
Kind = Literal["parent", "child", "same_report", "related", "copy", "copied_from"]
OPPOSITES: dict[Kind, Kind] = {"parent": "child", "child": "parent", "copy": "copied_from", "copied_from": "copy"}
# A copy only saves typing, and is nothing that a receiver should weigh together with its source.
SENT: tuple[Kind, ...] = ("parent", "child", "same_report", "related")


class Link(NamedTuple):
    number: int
    kind: Kind


def links_of(review: Review) -> list[Link]:
    return sorted(Link(int(number), kind) for number, kind in decisions_under(review.decisions, "linked"))


def link_to(other: Review, kind: Kind | None) -> Change:
    """One case's half of a link. None takes the link away."""
    action = Action.of(f"link_{kind}" if kind else "unlink_case", other=other.case_number)
    return Change(action, {f"linked/{other.number}": kind})
