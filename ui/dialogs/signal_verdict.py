"""Gives a signal its status, with the reason."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.signals.verdicts import SignalStatus, Subject, Verdict
from resources.translations import tr, tr_context
from ui.widgets.basic import PlainLabel, combo_box
from ui.widgets.dialog import Dialog, form

# Each with its word, its tone and its meaning.
STATUSES = {
    SignalStatus.MONITORED: (tr("Monitored"), "accent", tr("Monitored: too little is known yet")),
    SignalStatus.VALIDATED: (tr("Validated"), "warning", tr("Validated: the cases justify an analysis")),
    SignalStatus.CONFIRMED: (tr_context("signal", "Confirmed"), "danger", tr("Confirmed: a risk that needs action")),
    SignalStatus.KNOWN: (tr_context("signal", "Known"), "good", tr("Known: the label covers it")),
    SignalStatus.REFUTED: (tr("Refuted"), "quiet", tr("Refuted: something else explains it")),
}


class VerdictDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        subject: Subject,
        earlier: Sequence[Verdict] | None,
        record: Callable[[SignalStatus, str], object],
    ) -> None:
        super().__init__(parent, tr("Assess the signal"), tr_context("verb", "Record"))
        self._record = record
        meanings = {status: meaning for status, (_, _, meaning) in STATUSES.items()}
        self.status = combo_box(tr("Status"), meanings, earlier[-1].status if earlier else None)
        self.reason = QPlainTextEdit(tabChangesFocus=True)
        self.present(
            PlainLabel(
                tr("{reaction} with {drug}", reaction=subject.reaction.name, drug=subject.drug), bold=True, wrap=True
            ),
            form((tr("Status"), self.status), (tr("Reason"), self.reason)),
            PlainLabel(
                tr("It leaves the list of pairs to look at, and returns when a new case comes."), "quiet", wrap=True
            ),
            size=(520, 300),
        )
        self.reason.setFocus()

    def submit(self) -> None:
        self._record(SignalStatus(self.status.currentData()), self.reason.toPlainText())
