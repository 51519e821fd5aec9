"""Signing a case off, and what happens to it afterwards."""

from datetime import date
from typing import Any

from msgspec.structs import replace

from app.case.fields import display_name
from app.case.states import CaseStatus, Step
from app.errors import UserError
from app.receivers import GENERAL, RECEIVERS
from app.review import approval, deliveries
from app.review.actions import Action
from app.review.case_narrative import narrated_case
from app.review.checks import blocking_checks
from app.review.decisions import Change, Decisions, Status, now
from app.review.state import Review
from resources.translations import tr
from resources.translations.formats import listed

CLOSINGS = ("invalid", "duplicate", "not_reportable")


def sign_off(review: Review, reviewer: str) -> Change:
    """Where the site asks for it, the signed case then awaits approval."""
    name = review.status.name.after(Step.SIGN_OFF)
    if found := blocking_checks(review):
        raise UserError(" ".join(check.message for check in found))
    signed = _signed(review, name, reviewer)
    action = Action.of("sign_off" if signed.is_final else "send_for_approval")
    return Change(action, {"status": signed, approval.SENT_BACK: None})


def submit(review: Review, on: date, reference: str | None, receiver: str | None = None) -> Change:
    """To one receiver, or to all that are waiting. The case is submitted once none is."""
    submitted = _submitted(review.status, on, reference)
    names = [receiver] if receiver else [each.receiver for each in deliveries.waiting(review)]
    if not (review.settings.receivers and names):
        return Change(Action.of("submit"), {"status": submitted})
    values = deliveries.recorded(review, names, "submitted", on, reference)
    action = Action.of("submit_to", receiver=", ".join(RECEIVERS[name].title for name in names))
    return Change(action, values | _once_all_have_it(review, values, on, reference))


def excuse(review: Review, receiver: str, excused: bool) -> Change:
    """Says that the case is not due to one of the site's receivers, or takes that back."""
    title, values = RECEIVERS[receiver].title, {f"{deliveries.EXCUSED}/{receiver}": excused or None}
    if not excused:
        again = review.status.name.allows(Step.REFUSAL) and not deliveries.current(review, receiver)
        status = {"status": _unsent(review.status)} if again else {}
        return Change(Action.of("due", receiver=title), {**values, **status})
    sent = [each.on for name in RECEIVERS if (each := deliveries.current(review, name)) and each.on]
    done = _once_all_have_it(review, values, date.fromisoformat(max(sent)), None) if sent else {}
    return Change(
        Action.of("not_due", receiver=title),
        values | done,
        tr("Why is this case not due to {receiver}?", receiver=title),
    )


def _once_all_have_it(review: Review, values: Decisions, on: date, reference: str | None) -> dict[str, Any]:
    if not review.status.name.allows(Step.SUBMIT):
        return {}
    after = review.with_decisions(values)
    done = deliveries.has_left(after) and not deliveries.waiting(after)
    return {"status": _submitted(review.status, on, reference)} if done else {}


def close(review: Review, closing: str, reviewer: str) -> Change:
    status = Status(_for_the_receiver(review).after(Step.CLOSE), reviewer, now(), closed_as=closing)
    return Change(
        Action.of("close", closing=closing),
        {"status": status},
        tr("Why is this case {closing}?", closing=display_name(closing)),
    )


def close_as_copy(review: Review, other: Review, reviewer: str) -> Change:
    more = [
        display_name(name)
        for name, each in review.criteria.items()
        if each.applies and not other.criteria[name].applies
    ]
    if more:
        raise UserError(
            tr(
                "This case tells of {criteria}, and the other does not. Make this one its follow-up, so that "
                "nothing is lost.",
                criteria=listed(more),
            )
        )
    if other.status.name == CaseStatus.CLOSED:
        raise UserError(tr("The other case is closed. Make this one its follow-up, so that nothing is lost."))
    return close(review, "duplicate", reviewer)


def assign(reviewer: str | None) -> Change:
    return Change(Action.of("assign", reviewer=reviewer) if reviewer else Action.of("unassign"), {"assignee": reviewer})


def keep_apart(other: Review) -> Change:
    return Change(Action.of("keep_apart", other=other.imported.id), {f"distinct/{other.number}": True})


def reopen(review: Review) -> Change:
    return Change(Action.of("reopen"), {"status": None}, tr("Why is this case reopened?"))


def require_submitted(review: Review) -> None:
    _for_the_receiver(review).after(Step.AMENDMENT)


def revise(review: Review, kind: str, reason: str, reviewer: str) -> Change:
    """An `amendment` reopens a submitted case. A `nullification` is ready to send as it was signed."""
    name = _for_the_receiver(review).after(Step(kind))
    status = None if name == CaseStatus.TO_REVIEW else _signed(review, name, reviewer)
    return Change(Action.of(kind), {"status": status, "change": (kind, reason), "acknowledgement": None}, tr("Why?"))


def acknowledge(
    review: Review, accepted: bool, reason: str | None, reference: str | None, receiver: str = GENERAL
) -> Change:
    """The receiver's answer. A case that was refused is still to be sent, so its clock runs again."""
    status = review.status
    if review.settings.receivers:
        return _answer(review, receiver, accepted, reason, reference)
    if accepted and status.name.allows(Step.SUBMIT):
        status = _submitted(status, date.today(), reference)
    elif not accepted and status.name.allows(Step.REFUSAL):
        status = _unsent(status)
    action = Action.of("accepted" if accepted else "refused")
    return Change(action, {"status": status, "acknowledgement": {"accepted": accepted, "reason": reason}})


def _answer(review: Review, receiver: str, accepted: bool, reason: str | None, reference: str | None) -> Change:
    today = date.today()
    values = deliveries.recorded(review, [receiver], "accepted" if accepted else "refused", today, reference, reason)
    if accepted:
        values |= _once_all_have_it(review, values, today, reference)
    elif review.status.name.allows(Step.REFUSAL) and deliveries.waiting(review.with_decisions(values)):
        values["status"] = _unsent(review.status)
    return Change(Action.of("accepted_by" if accepted else "refused_by", receiver=RECEIVERS[receiver].title), values)


def _unsent(status: Status) -> Status:
    return replace(status, name=status.name.after(Step.REFUSAL), submitted_on=None)


def _signed(review: Review, name: CaseStatus, reviewer: str) -> Status:
    if approval.is_required(review):
        name = name.after(Step.SEND_FOR_APPROVAL)
    return Status(name, reviewer, now(), narrated_case(review), codebook=review.sure_codes)


def _submitted(status: Status, on: date, reference: str | None) -> Status:
    return replace(status, name=status.name.after(Step.SUBMIT), submitted_on=on.isoformat(), reference=reference)


def _for_the_receiver(review: Review) -> CaseStatus:
    """The receiver still holds a case that is being amended or nullified, or that others are still to get."""
    return CaseStatus.SUBMITTED if "change" in review.decisions or deliveries.has_left(review) else review.status.name
