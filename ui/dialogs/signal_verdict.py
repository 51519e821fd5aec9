"""Gives a signal its status, with the reason."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.signals.verdicts import SignalStatus, Subject, Verdict
from ui.widgets.basic import PlainLabel, combo_box
from ui.widgets.dialog import Dialog, form

# Each with its word, its tone and its meaning.
STATUSES = {
    SignalStatus.MONITORED: ("Monitored", "accent", "Monitored: too little is known yet"),
    SignalStatus.VALIDATED: ("Validated", "warning", "Validated: the cases justify an analysis"),
    SignalStatus.CONFIRMED: ("Confirmed", "danger", "Confirmed: a risk that needs action"),
    SignalStatus.KNOWN: ("Known", "good", "Known: the label covers it"),
    SignalStatus.REFUTED: ("Refuted", "quiet", "Refuted: something else explains it"),
}


class VerdictDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        subject: Subject,
        earlier: Sequence[Verdict] | None,
        record: Callable[[SignalStatus, str], object],
    ) -> None:
        super().__init__(parent, "Assess the signal", "Record")
        self._record = record
        meanings = {status: meaning for status, (_, _, meaning) in STATUSES.items()}
        self.status = combo_box("Status", meanings, earlier[-1].status if earlier else None)
        self.reason = QPlainTextEdit(tabChangesFocus=True)
        self.present(
            PlainLabel(f"{subject.reaction.name} with {subject.drug}", bold=True, wrap=True),
            form(("Status", self.status), ("Reason", self.reason)),
            PlainLabel(
                "It leaves the list of pairs to look at, and returns when a new case comes.", "quiet", wrap=True
            ),
            size=(520, 300),
        )
        self.reason.setFocus()

    def submit(self) -> None:
        self._record(SignalStatus(self.status.currentData()), self.reason.toPlainText())
