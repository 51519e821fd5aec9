"""A second person's approval: which cases need it, and what is said on the way to it."""

from typing import Literal

import msgspec

from app.case.states import CaseStatus, Step
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Approval, Change, decisions_under, now
from app.review.state import Review
from resources.translations import Labels, tr, tr_later

# The signer to whom the case was sent back, until it is signed again.
SENT_BACK = "sent_back"
COMMENT = "comment"
# What an approval says, by its stored meaning.
MEANINGS = Labels(
    {
        "release": tr_later("I have reviewed this case, and approve it for sending."),
        "nullification": tr_later("I have reviewed this nullification, and approve it for sending."),
    }
)


class Comment(msgspec.Struct, frozen=True, omit_defaults=True):
    by: str
    at: str
    text: str
    step: Literal["approve", "send_back"] | None = None


def is_required(review: Review) -> bool:
    """Lowering a case's seriousness is itself what a second person should see, so it spares no approval."""
    if review.settings.approval != "serious":
        return review.settings.approval == "all"
    raised = any(each.applies or each.proposed for each in review.criteria.values())
    was_sent_as_serious = review.submission and review.submission.criteria
    return bool(raised or review.imported.report.serious or review.case.report.serious or was_sent_as_serious)


def comments(review: Review) -> list[Comment]:
    """Oldest first."""
    found = sorted(decisions_under(review.decisions, COMMENT), key=lambda each: int(each[0]))
    return [msgspec.convert(value, Comment) for _, value in found]


def sent_back_to(review: Review) -> str | None:
    return None if review.is_finished else review.decisions.get(SENT_BACK)


def signer(review: Review) -> str | None:
    """Who signed a case that awaits approval or was sent back."""
    return review.status.by if review.status.name == CaseStatus.AWAITING_APPROVAL else sent_back_to(review)


def meaning_of(review: Review) -> str:
    return "nullification" if review.is_nullified else "release"


def approve(review: Review, reviewer: str, comment: str) -> Change:
    """The store takes it only through `Workspace.approve`, which asks for the passphrase."""
    approval = Approval(reviewer, now(), meaning_of(review))
    status = msgspec.structs.replace(review.status, name=review.status.name.after(Step.APPROVE), approval=approval)
    said = _said(review, Comment(reviewer, approval.at, comment.strip(), "approve"))
    return Change(Action.of(f"approve_{approval.meaning}"), {"status": status, **said})


def send_back(review: Review, reviewer: str, comment: str) -> Change:
    review.status.name.after(Step.SEND_BACK)
    if not comment.strip():
        raise UserError(tr("Say what is to be put right."))
    said = _said(review, Comment(reviewer, now(), comment.strip(), "send_back"))
    return Change(
        Action.of("send_back", reviewer=review.status.by), {"status": None, SENT_BACK: review.status.by, **said}
    )


def add_comment(review: Review, reviewer: str, comment: str) -> Change:
    if not comment.strip():
        raise UserError(tr("Type a comment."))
    return Change(Action.of("comment"), _said(review, Comment(reviewer, now(), comment.strip())))


def _said(review: Review, comment: Comment) -> dict[str, Comment]:
    return {f"{COMMENT}/{len(comments(review)) + 1}": comment} if comment.text else {}
