"""Parting a report: the reviewer says whom each sentence is about, starting from a proposal."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLayout, QTableWidget, QTableWidgetItem, QWidget

from app.case.dates import named_day
from app.case.fields import display_name, format_age
from app.operations import related_cases
from app.review import parting
from inference.particulars.sentence_owners import EVERYONE, MOST_PATIENTS
from resources.translations import tr, tr_context
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, row, table
from ui.widgets.dialog import Dialog
from ui.widgets.no_wheel import SpinBox

Made = Callable[[list[int]], object]
_NO_UNDO = tr("This cannot be undone. What you accepted in a sentence that leaves this case must be accepted again.")


class _SentenceDialog(Dialog):
    """Each row has one tick: under everyone, or under one person."""

    def __init__(self, session: ReviewSession, title: str, confirm: str, owners: Sequence[int], made: Made) -> None:
        super().__init__(session.window, title, confirm)
        self._workspace, self._review, self._made = session.workspace, session.current, made
        self.owners, sentences = list(owners), parting.sentences_of(self._review)
        self.table = table(tr("Whom each sentence is about"), (tr("Sentence"),))
        self.table.setWordWrap(True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setRowCount(len(sentences))
        for at, sentence in enumerate(sentences):
            self.table.setItem(at, 0, QTableWidgetItem(" ".join(sentence.split())))
        self.table.cellClicked.connect(self._choose)
        self.table.itemChanged.connect(lambda item: self._choose(item.row(), item.column()))

    def name_people(self, names: Sequence[str]) -> None:
        """The first is everyone, who also gets the sentences of a person who is no longer listed."""
        self.table.setColumnCount(1 + len(names))
        self.table.setHorizontalHeaderLabels([tr("Sentence"), *names])
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(
            0, QHeaderView.ResizeMode.Stretch if len(names) < 6 else QHeaderView.ResizeMode.Fixed
        )
        header.resizeSection(0, 380)
        for at, owner in enumerate(self.owners):
            self._choose(at, 1 + (owner if owner < len(names) else EVERYONE))

    def show_with(self, *above: QWidget | QLayout) -> None:
        self.present(*above, self.table, PlainLabel(_NO_UNDO, "quiet", wrap=True), size=(860, 560))
        self.table.setCurrentCell(0, 1)
        self.table.setFocus()

    def _choose(self, at: int, column: int) -> None:
        if not column:
            return
        self.owners[at] = column - 1
        self.table.blockSignals(True)
        for place in range(1, self.table.columnCount()):
            if not (cell := self.table.item(at, place)):
                self.table.setItem(at, place, cell := QTableWidgetItem())
            person = self.table.model().headerData(place, Qt.Orientation.Horizontal)
            cell.setData(Qt.ItemDataRole.AccessibleTextRole, person)
            cell.setCheckState(Qt.CheckState.Checked if place == column else Qt.CheckState.Unchecked)
        self.table.blockSignals(False)


class SplitDialog(_SentenceDialog):
    def __init__(self, session: ReviewSession, made: Made) -> None:
        super().__init__(session, tr("Split by patient"), tr("Split"), parting.proposed_patients(session.current), made)
        self.patients = SpinBox(minimum=2, maximum=MOST_PATIENTS, value=max((2, *self.owners)))
        self.patients.setAccessibleName(tr("Patients"))
        self.patients.valueChanged.connect(self._count)
        self._count()
        hint = tr(
            "Tick whom each sentence is about. This case keeps patient 1. Each other patient gets a linked "
            "case, with the same reporter, day zero and original."
        )
        self.show_with(PlainLabel(hint, wrap=True), row(PlainLabel(tr("Patients")), self.patients, STRETCH))

    def submit(self) -> None:
        self._made(related_cases.split(self._workspace, self._review, self.owners, self.patients.value()))

    def _count(self) -> None:
        self.name_people(
            [
                tr_context("patients", "All"),
                *(tr("Patient {number}", number=each) for each in range(1, self.patients.value() + 1)),
            ]
        )


class ChildDialog(_SentenceDialog):
    def __init__(self, session: ReviewSession, made: Made) -> None:
        review = session.current
        childs = parting.is_childs(review)
        confirm = tr("Make the parent's case") if childs else tr("Make the child's case")
        super().__init__(session, tr("Parent and child"), confirm, parting.proposed_parent_and_child(review), made)
        self.name_people([tr("Both"), tr("Parent"), tr("Child")])
        parent = parting.as_parent(review)
        values = (
            parent.initials,
            format_age(parent.age),
            display_name(parent.sex or ""),
            named_day(parent.last_menstrual_period),
        )
        known = ", ".join(filter(None, values)) or tr("nothing is known yet")
        hint = (
            tr("Tick whom each sentence is about. This case stays the child's, and the parent gets a linked one.")
            if childs
            else tr(
                "Tick whom each sentence is about. The child gets a linked case, with the parent's drugs as "
                "suggestions and this patient as its parent ({known}).",
                known=known,
            )
        )
        self.show_with(PlainLabel(hint, wrap=True))

    def submit(self) -> None:
        self._made([related_cases.part_parent_and_child(self._workspace, self._review, self.owners)])
