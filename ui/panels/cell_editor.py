"""The fields of one cell, typed where the cell is."""

from itertools import pairwise

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from ui import theme
from ui.panels.case_rows import Field
from ui.panels.form import FieldForm
from ui.session import ReviewSession
from ui.widgets.basic import column, container

_WIDTH = 290


class CellEditor(FieldForm):
    """It lies over the sheet and is no child of it, or a letter typed into a list of choices would be a command."""

    stepped = Signal(int)  # Tab has left it

    def __init__(self, session: ReviewSession, parent: QWidget) -> None:
        super().__init__(session)
        self.setParent(parent)
        theme.styled(self, "popover")
        self._fields, self._cell = QWidget(), QRect()
        self.setLayout(box := column(self._fields, margin=theme.GAP))
        box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.hide()
        self.closed.connect(self._close)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def open_at(self, field: Field, cell: QRect) -> None:
        fields = self.begin(field.section, list(field.ids), field.names, list(field.drug))
        fields.setContentsMargins(0, 0, 0, 0)
        box, old, self._fields = self.layout(), self._fields, container(fields)
        assert box
        box.replaceWidget(old, self._fields)
        old.hide()
        old.deleteLater()
        self._fields.show()
        self.follow(cell)
        self.show()
        self.raise_()
        self.setFocus(Qt.FocusReason.TabFocusReason)  # which selects the value, so that typing replaces it

    def follow(self, cell: QRect) -> None:
        """Over the cell, as far as its parent has room."""
        self._cell, parent = cell, self.parentWidget()
        assert parent
        width = min(max(_WIDTH, cell.width()), parent.width())
        height = max(self.heightForWidth(width), self.sizeHint().height())
        x, y = cell.left() - theme.GAP, cell.top() - theme.GAP
        self.setGeometry(
            max(min(x, parent.width() - width - 2), 0), max(min(y, parent.height() - height), 0), width, height
        )

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.editors:
            self.follow(self._cell)
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        editors = list(self.editors.values())[:: 1 if forward else -1]
        ahead = [b for a, b in pairwise(editors) if a.input.hasFocus()]
        if ahead:
            ahead[0].setFocus(Qt.FocusReason.TabFocusReason)
        else:
            self.finish()
            if not self.editors:
                self.stepped.emit(1 if forward else -1)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.drop()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finish()
        else:
            super().keyPressEvent(event)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if self.editors and new and new.window() is self.window() and not self.isAncestorOf(new):
            self.finish()

    def _close(self) -> None:
        if (sheet := self.parentWidget()) and (focused := QApplication.focusWidget()) and self.isAncestorOf(focused):
            sheet.setFocus()
        self.hide()
