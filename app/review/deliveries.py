"""To which of the site's receivers a case is due, and what each has had of it and answered.

A site that has set no receivers keeps none of this: there, the case's status says it all.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any, Literal

import msgspec

from app.assessment import facts
from app.assessment.clock import is_foreign
from app.case.states import CaseStatus
from app.receivers import RECEIVERS
from app.review.decisions import Submission, decision_at
from app.review.state import Review
from app.settings import Account

DELIVERY, EXCUSED = "delivery", "excused"
State = Literal["submitted", "accepted", "refused"]


class Delivery(msgspec.Struct, frozen=True, omit_defaults=True):
    state: State
    signed_at: str | None  # of the signature that was sent
    on: str | None = None
    reference: str | None = None
    reason: str | None = None
    # What the receiver now holds of the case, and what it held before, which a refusal leaves it with.
    held: Submission | None = None
    before: Submission | None = None


def latest(review: Review, receiver: str) -> Delivery | None:
    return decision_at(review.decisions, f"{DELIVERY}/{receiver}", Delivery)


def current(review: Review, receiver: str) -> Delivery | None:
    """Of the case as it is now signed."""
    found = latest(review, receiver)
    return found if found and review.status.at and found.signed_at == review.status.at else None


def held_by(review: Review, receiver: str) -> Submission | None:
    """A case that was submitted before the site set its receivers counts as held by all of them."""
    if not (review.settings.receivers and _has_deliveries(review)):
        return review.submission
    return found.held if (found := latest(review, receiver)) else None


def has_left(review: Review) -> bool:
    """Whether any receiver has the case as it is now signed."""
    return any(each.state != "refused" for name in RECEIVERS if (each := current(review, name)))


def not_due(review: Review, account: Account) -> Literal["excused", "abroad", "never_had"] | None:
    """Why the case does not go to this receiver. In doubt, it goes."""
    if not review.settings.receivers:
        return None
    if f"{EXCUSED}/{account.receiver}" in review.decisions:
        return "excused"
    if (account.foreign == "all" and not review.is_nullified) or held_by(review, account.receiver):
        return None
    if review.is_nullified:
        return "never_had"
    case = review.case
    may_be_serious = not review.seriousness_confirmed or facts.criteria(case) or facts.fatal_outcome(case)
    wanted = not is_foreign(case, RECEIVERS[account.receiver]) or (account.foreign == "serious" and may_be_serious)
    return None if wanted else "abroad"


def waiting(review: Review) -> list[Account]:
    """The receivers that are still to get the case as it stands."""
    return [
        each
        for each in review.settings.accounts
        if not not_due(review, each) and ((found := current(review, each.receiver)) is None or found.state == "refused")
    ]


def recorded(
    review: Review, receivers: Iterable[str], state: State, on: date, reference: str | None, reason: str | None = None
) -> dict[str, Any]:
    """The decisions that say so."""
    values: dict[str, Any] = {}
    if review.submission and not _has_deliveries(review):
        sent = review.status.at if review.status.name == CaseStatus.SUBMITTED else None
        earlier = Delivery("submitted", sent, review.status.submitted_on, held=review.submission)
        values = {f"{DELIVERY}/{each.receiver}": earlier for each in review.settings.receivers}
    for name in receivers:
        known = current(review, name)
        before = known.before if known else held_by(review, name)
        day = known.on if known and known.state != "refused" else on.isoformat()
        held = before if state == "refused" else Submission.of(review.case, len(review.versions))
        said = reference or (known.reference if known else None)
        values[f"{DELIVERY}/{name}"] = Delivery(state, review.status.at, day, said, reason, held, before)
    return values


def _has_deliveries(review: Review) -> bool:
    return any(f"{DELIVERY}/{name}" in review.decisions for name in RECEIVERS)
