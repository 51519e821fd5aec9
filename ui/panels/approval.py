"""What the open case shows of its approval: the two buttons, where it stands, and the comments."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from PySide6.QtWidgets import QWidget

from app.case.problems import labelled
from app.case.states import CaseStatus
from app.errors import UserError
from app.operations import reviewers
from app.review import approval
from app.review.state import Review
from resources.translations import tr
from resources.translations.formats import named_time
from ui import theme
from ui.session import ReviewSession
from ui.widgets.basic import row, tool_button
from ui.widgets.outline import Line

_SAID = {
    "approve": tr("{by} approved it on {at}"),
    "send_back": tr("{by} sent it back on {at}"),
    None: tr("{by} on {at}"),
}


class ApprovalButtons(QWidget):
    """In sight while the case awaits approval, and enabled for those who may give it."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.send_back, self.approve = (tool_button(session.actions[name]) for name in ("send_back", "approve"))
        self.setLayout(row(self.send_back, theme.styled(self.approve, "primary"), gap=theme.TIGHT))

    def refresh(self) -> None:
        review, allowed = self._session.current, False
        self.setVisible(awaiting := review.status.name == CaseStatus.AWAITING_APPROVAL)
        if awaiting:
            with suppress(UserError):
                reviewers.require_approver(self._session.workspace, review)
                allowed = True
        self.setEnabled(allowed)


def status_line(review: Review) -> tuple[str, str] | None:
    """The words and tone for a case that awaits approval, has it, or was sent back."""
    status = review.status
    if status.name == CaseStatus.AWAITING_APPROVAL:
        return tr("Signed by {by}, and awaiting approval", by=status.by), "warning"
    if status.name == CaseStatus.SIGNED_OFF and status.approval:
        return tr("Signed by {by}, and approved by {approver}", by=status.by, approver=status.approval.by), "good"
    return (tr("Sent back to {name}", name=name), "warning") if (name := approval.sent_back_to(review)) else None


def to_read(review: Review) -> str | None:
    """Why the case came back, or the last word on one that awaits approval, in one line."""
    said = approval.comments(review)
    if approval.sent_back_to(review):
        last = [each for each in said if each.step == "send_back"][-1]
        return " ".join(tr("Sent back by {by}: {text}", by=last.by, text=last.text).split())
    if said and review.status.name == CaseStatus.AWAITING_APPROVAL:
        return " ".join(labelled(said[-1].by, said[-1].text).split())
    return None


def lines(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    if given := review.status.approval:
        meaning = tr("“{words}”", words=approval.MEANINGS[given.meaning])
        yield Line(
            tr("Approved by {by} on {at}", by=given.by, at=_moment(given.at)), "good", heading=True, note=meaning
        )
    said = approval.comments(review)
    if said or review.settings.approval != "none":
        yield Line(tr("Comments"), heading=True, link=tr("Add a comment"), follow=session.actions["comment"].trigger)
    for each in said:
        words = "\u2028".join(each.text.splitlines())
        yield Line(words, note=_SAID[each.step].format(by=each.by, at=_moment(each.at)))


def _moment(at: str) -> str:
    return named_time(datetime.fromisoformat(at).astimezone())
