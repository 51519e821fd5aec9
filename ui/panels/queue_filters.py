"""The controls that say which cases the queue holds, and in what order."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from app.case.states import CaseStatus
from app.store.queue import MOST_USEFUL, QueueFilter
from resources.translations import tr, tr_context
from ui import theme
from ui.widgets.basic import combo_box, row

STATUSES: dict[str | None, str] = {
    CaseStatus.TO_REVIEW: tr_context("status", "To review"),
    CaseStatus.AWAITING_APPROVAL: tr_context("status", "Awaiting approval"),
    CaseStatus.SIGNED_OFF: tr_context("status", "Signed off"),
    CaseStatus.SUBMITTED: tr_context("status", "Submitted"),
    CaseStatus.CLOSED: tr_context("status", "Closed"),
    None: tr_context("status", "All"),
}
_KINDS = {
    "": tr("Any seriousness"),
    "serious": tr("Possibly serious"),
    "unraised": tr("Nothing raised"),
    "beyond_ticks": tr("Says more than its tick boxes"),
    "bleeding": tr("Bleeding"),
    "reminded": tr("Letter to chase"),
}
_DUE = {
    None: tr("Any due date"),
    -1: tr("Overdue"),
    3: tr("Due within 3 days"),
    7: tr("Due within 7 days"),
    15: tr("Due within 15 days"),
}
_WHOSE = {"": tr("Anyone's"), "mine": tr("Assigned to me"), "free": tr("Not assigned")}
# Each of these finds cases of one status only, so choosing it turns to that status.
_WAITING = {
    "to_approve": (tr("For my approval"), CaseStatus.AWAITING_APPROVAL),
    "sent_back": (tr("Sent back to me"), CaseStatus.TO_REVIEW),
}
_ORDERS = {
    "risk": tr("Riskiest first"),
    "due": tr("Due first"),
    "received": tr("Newest first"),
    MOST_USEFUL: tr("Most useful to review"),
    "number": tr("By case number"),
    "id": tr("By id"),
    "age": tr("By age"),
    "drugs": tr("By drug"),
    "reactions": tr("By reaction"),
    "status": tr("By status"),
    "assignee": tr("By assignee"),
}


class QueueFilters(QWidget):
    """The search field is one of them, though the top bar shows it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._status: str | None = CaseStatus.TO_REVIEW.value
        self._reverse = False
        self.search, self.drug, self.reaction = self.fields = QLineEdit(), QLineEdit(), QLineEdit()
        self.kind, self.due = combo_box(tr("Seriousness"), _KINDS), combo_box(tr("Due date"), _DUE)
        whose = _WHOSE | {name: label for name, (label, _) in _WAITING.items()}
        self.whose, self.order = combo_box(tr("Whose"), whose), combo_box(tr_context("sorting", "Order"), _ORDERS)
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(self.changed)
        for field, name in zip(self.fields, (tr("Search"), tr("Drug"), tr("Reaction")), strict=True):
            field.setPlaceholderText(name)
            field.setAccessibleName(name)
            field.setClearButtonEnabled(True)
            field.textChanged.connect(lambda: self._typing.start())
            field.returnPressed.connect(self._enter)
        self.order.currentIndexChanged.connect(self._order_chosen)
        self.whose.currentIndexChanged.connect(self._whose_chosen)
        for box in (self.kind, self.due):
            box.currentIndexChanged.connect(self.changed)
        parts = (self.kind, self.due, self.whose, self.drug, self.reaction, self.order)
        for part in parts:
            part.setMaximumWidth(15 * self.fontMetrics().horizontalAdvance("M"))
        self.setLayout(layout := row(*parts, gap=theme.GAP))
        for place in range(len(parts)):
            layout.setStretch(place, 1)
        layout.addStretch()

    @property
    def wanted(self) -> QueueFilter:
        kind, whose = self.kind.currentData(), self.whose.currentData()
        return QueueFilter(
            self._status,
            due_within=self.due.currentData(),
            drug=self.drug.text(),
            reaction=self.reaction.text(),
            words=self.search.text(),
            order=self.order.currentData(),
            assignee="" if whose == "free" else None,
            mine=whose == "mine",
            reverse=self._reverse,
            to_approve=whose == "to_approve",
            sent_back=whose == "sent_back",
            **{kind: True} if kind else {},
        )

    @property
    def cleared(self) -> QueueFilter:
        """The same status and order, with nothing filtered out."""
        return QueueFilter(self._status, order=self.order.currentData(), reverse=self._reverse)

    def choose(self, wanted: QueueFilter) -> None:
        self._status, self._reverse = wanted.status and str(wanted.status), wanted.reverse
        # Turning to another status leaves a filter that could find nothing there.
        fitting = [name for name, (_, status) in _WAITING.items() if self._status in (None, status)]
        personal = next((name for name in ("mine", *fitting) if getattr(wanted, name)), "")
        chosen: dict[QComboBox, object] = {
            self.kind: next((name for name in _KINDS if name and getattr(wanted, name)), ""),
            self.due: wanted.due_within,
            self.whose: personal or ("free" if wanted.assignee == "" else ""),
            self.order: wanted.order,
        }
        for box, key in chosen.items():
            with QSignalBlocker(box):
                box.setCurrentIndex(max(box.findData(key), 0))
        for field, words in zip(self.fields, (wanted.words, wanted.drug, wanted.reaction), strict=True):
            field.setText(words)
        self._typing.stop()
        self.changed.emit()

    def sort_by(self, order: str) -> None:
        """Asked again, it turns the order round."""
        wanted = self.wanted
        self.choose(replace(wanted, order=order, reverse=order == wanted.order and not wanted.reverse))

    def _whose_chosen(self) -> None:
        if waiting := _WAITING.get(self.whose.currentData()):
            self._status = waiting[1].value
        self.changed.emit()

    def _order_chosen(self) -> None:
        self._reverse = False
        self.changed.emit()

    def _enter(self) -> None:
        self._typing.stop()
        self.changed.emit()
