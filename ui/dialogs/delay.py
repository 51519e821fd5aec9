"""Asks why reports were late."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit

from app.operations.make_report import explain_delays
from app.review.timeliness import Sending
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel
from ui.widgets.dialog import Dialog, form


class DelayDialog(Dialog):
    def __init__(self, session: ReviewSession, late: Sequence[tuple[int, Sending]], done: Callable[[], object]) -> None:
        """`late` has each report with its case's number."""
        super().__init__(session.window, "Reason for the delay", "Save")
        self._session, self._late, self._done = session, late, done
        (number, first), *others = late
        review = session.workspace.review(number)
        self.reason = QLineEdit("" if others else review.decisions.get(first.reason_key, ""))
        question = (
            f"Why were these {len(late):,} reports late? This replaces any reason that they have."
            if others
            else f"Why was the report of {review.case_number} to {first.title} late?"
        )
        self.present(PlainLabel(question, wrap=True), form(("Reason", self.reason)), size=(560, 0))
        self.reason.setFocus()

    def submit(self) -> None:
        explain_delays(self._session.workspace, self._late, self.reason.text())
        self._session.message_posted.emit("Saved · The reason for the delay", "quiet")
        self._session.reload()
        self._done()
