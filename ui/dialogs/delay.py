"""Asks why reports were late."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit

from app.operations.make_report import explain_delays
from app.review.timeliness import Sending
from resources.translations import tr, tr_plural
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel
from ui.widgets.dialog import Dialog, form


class DelayDialog(Dialog):
    def __init__(self, session: ReviewSession, late: Sequence[tuple[int, Sending]], done: Callable[[], object]) -> None:
        """`late` has each report with its case's number."""
        super().__init__(session.window, tr("Reason for the delay"), tr("Save"))
        self._session, self._late, self._done = session, late, done
        (number, first), *others = late
        review = session.workspace.review(number)
        self.reason = QLineEdit("" if others else review.decisions.get(first.reason_key, ""))
        question = (
            tr_plural(
                "Why was this report late? This replaces any reason that it has.",
                "Why were these {n} reports late? This replaces any reason that they have.",
                len(late),
            )
            if others
            else tr(
                "Why was the report of {case_number} to {receiver} late?",
                case_number=review.case_number,
                receiver=first.title,
            )
        )
        self.present(PlainLabel(question, wrap=True), form((tr("Reason"), self.reason)), size=(560, 0))
        self.reason.setFocus()

    def submit(self) -> None:
        explain_delays(self._session.workspace, self._late, self.reason.text())
        self._session.message_posted.emit(tr("Saved · The reason for the delay"), "quiet")
        self._session.reload()
        self._done()
