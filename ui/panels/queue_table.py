"""The queue as a table, whose rows are asked for only as they come into view."""

from collections.abc import Callable, Iterable
from html import escape
from itertools import groupby

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QItemSelectionRange,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from app.case.fields import display_name
from app.case.model import CRITERIA
from app.store.queue import QueueFilter, QueueLine
from resources.translations import tr
from ui import theme
from ui.panels.queue_cells import COLUMNS, UNREACHABLE, Cell, Column
from ui.widgets.basic import day_width
from ui.widgets.row_list import Index, LongTable

_FLAGS, _ROLE = QItemSelectionModel.SelectionFlag, Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
# The first column holds the tick boxes, and the others are COLUMNS.
_TICKS, _BOX = 0, 16
_ICON_ROOM = 14 + theme.TIGHT + 2


class QueueTable(LongTable):
    opened = Signal(int)  # the row
    sorted_by = Signal(str)
    selection_changed = Signal()

    def __init__(self, line_at: Callable[[int], QueueLine | None]) -> None:
        super().__init__(tr("Inbox"))
        self._model = _Model(self, line_at)
        self._on_a_tick = False  # whether the last click was
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self, self._model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self._header = header = _Header(self)
        self.setHorizontalHeader(header)
        # With the table's own selection, a header would ask about every selected row each time that it is painted.
        for each in (header, self.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(self._model, self))
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._header_clicked)
        header.setSectionResizeMode(_TICKS, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(_TICKS, _BOX + 2 * theme.MARGIN)
        for place, each_column in enumerate(COLUMNS, 1):
            header.resizeSection(place, self._width_of(each_column))
            if not each_column.width:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    @property
    def selected_count(self) -> int:
        return sum(span.height() for span in self.selectionModel().selection().toList())

    def reset_to(self, count: int) -> None:
        place = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.count = count
        self._model.endResetModel()
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)
        self._tell()

    def select_rows(self, rows: Iterable[int]) -> None:
        """The rows come in ascending order."""
        chosen, index = QItemSelection(), self._model.index
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            together = [each for _, each in run]
            chosen.append(QItemSelectionRange(index(together[0], 0), index(together[-1], len(COLUMNS))))
        self.selectionModel().select(chosen, _FLAGS.ClearAndSelect)

    def point_at(self, position: int) -> None:
        """Puts the keyboard on a row."""
        self.setCurrentIndex(self._model.index(position, _TICKS))

    def show_order(self, wanted: QueueFilter) -> None:
        self._header.wanted = wanted
        self._header.viewport().update()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        self._tell()

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> QItemSelectionModel.SelectionFlag:
        """An arrow key without Shift leaves the ticks alone, so that Space can tick cases that lie apart."""
        shift = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        if not shift and not isinstance(event, QMouseEvent):
            return _FLAGS.NoUpdate
        return super().selectionCommand(index, event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current, plain = self.currentIndex(), not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and plain and current.isValid():
            self.opened.emit(current.row())
        elif event.key() == Qt.Key.Key_Space and current.isValid():
            self.selectionModel().select(current, _FLAGS.Toggle | _FLAGS.Rows)
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            # In a table Qt takes these for the ends of a row, and here a row is one thing.
            modifiers = event.modifiers() | Qt.KeyboardModifier.ControlModifier
            super().keyPressEvent(QKeyEvent(event.type(), event.key(), modifiers))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        self._on_a_tick = index.column() == _TICKS and event.button() == Qt.MouseButton.LeftButton
        self._on_a_tick &= not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        with self.held_still():
            if self._on_a_tick:
                self.setCurrentIndex(index)
                self.selectionModel().select(index, _FLAGS.Toggle | _FLAGS.Rows)
            else:
                super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._on_a_tick and event.buttons()):
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._on_a_tick:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() == _TICKS:
            self.mousePressEvent(event)
        elif index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit(index.row())

    def _width_of(self, column: Column) -> int:
        """Some languages need more than the usual room for a criterion or a date."""
        needed = {
            "risk": max(theme.chip_size(self.font(), display_name(name)).width() for name in CRITERIA) + _ICON_ROOM,
            "received": day_width(self),
        }
        usual = column.width * self.fontMetrics().horizontalAdvance("0")
        return max(usual, needed.get(column.order, 0) + theme.GAP + theme.TIGHT + 2)

    def _tell(self) -> None:
        self.horizontalHeader().updateSection(_TICKS)
        self.selection_changed.emit()

    def _header_clicked(self, place: int) -> None:
        if place != _TICKS:
            self.sorted_by.emit(COLUMNS[place - 1].order)
        elif self.selected_count == self._model.count:
            self.clearSelection()
        else:
            self.selectAll()


class _Model(QAbstractTableModel):
    def __init__(self, view: QueueTable, line_at: Callable[[int], QueueLine | None]) -> None:
        super().__init__(view)
        self._line_at, self.count = line_at, 0

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def columnCount(self, parent: Index | None = None) -> int:
        return 1 + len(COLUMNS)

    def headerData(self, place: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> str | None:
        if orientation == Qt.Orientation.Horizontal and role in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole):
            return tr("Select all") if place == _TICKS else COLUMNS[place - 1].title
        return None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> str | None:
        if role in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole):
            return self.cell(index).words
        if role == _ROLE.ToolTipRole and (words := (cell := self.cell(index)).hint or cell.words):
            return f"<p>{escape(words)}</p>"
        return None

    def cell(self, index: Index) -> Cell:
        if index.column() == _TICKS:
            return Cell("")
        column = COLUMNS[index.column() - 1]
        line = self._line_at(index.row())
        return column.cell(line) if line else Cell("" if column.width else UNREACHABLE, "quiet")


class _Header(QHeaderView):
    def __init__(self, table: QueueTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table, self.wanted = table, QueueFilter()
        self.setSectionsClickable(True)
        self.setFixedHeight(table.verticalHeader().defaultSectionSize())

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        painter.fillRect(rect, theme.colour("window"))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), theme.colour("line"))
        if place == _TICKS:
            count = self._table.selected_count
            _draw_box(painter, rect, "" if not count else "check" if count == self.model().rowCount() else "minus")
            return
        column = COLUMNS[place - 1]
        title, sorts = column.title, column.order == self.wanted.order
        area = rect.adjusted(theme.GAP, 0, 0, 0)
        painter.setFont(theme.scaled(self.font(), theme.SMALL, bold=True))
        painter.setPen(theme.colour("accent" if sorts else "quiet"))
        painter.drawText(area, _LEFT, title)
        if sorts:
            arrow = "chevron-down" if column.descending != self.wanted.reverse else "chevron-up"
            area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(title))
            area.setWidth(theme.ICON + theme.TIGHT)
            theme.draw_icon(painter, area, arrow, "accent", 14)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: QueueTable, model: _Model) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, chosen = QRect(option.rect), bool(option.state & QStyle.StateFlag.State_Selected)
        painter.fillRect(area, theme.colour("chosen" if chosen else "paper"))
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), theme.colour("line", 0.7))
        if index.column() == _TICKS:
            if index.row() == self._view.currentIndex().row():
                painter.fillRect(area.adjusted(0, 0, 3 - area.width(), 0), theme.colour("accent"))
            _draw_box(painter, area, "check" * chosen)
            return
        draw_cell(painter, area, option.font, self._model.cell(index))


def draw_cell(painter: QPainter, area: QRect, font: QFont, cell: Cell) -> None:
    area = area.adjusted(theme.GAP, 0, -theme.TIGHT, -1)
    if cell.icon:
        theme.draw_icon(painter, QRect(area.x(), area.y(), 14, area.height()), cell.icon, cell.tone, 14)
        area.adjust(_ICON_ROOM, 0, 0, 0)
    if cell.chip:
        theme.draw_chip(painter, area, font, cell.words, cell.tone)
    elif cell.words:
        painter.setFont(theme.scaled(font, bold=cell.bold))
        painter.setPen(theme.colour(cell.tone))
        shown = painter.fontMetrics().elidedText(cell.words, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, _LEFT | Qt.TextFlag.TextSingleLine, shown)


def _draw_box(painter: QPainter, area: QRect, mark: str) -> None:
    box = QRect(0, 0, _BOX, _BOX)
    box.moveCenter(area.center() + QPoint(1, 0))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.colour("primary" if mark else "faint"))
    painter.setBrush(theme.colour("primary" if mark else "paper"))
    painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), theme.TIGHT, theme.TIGHT)
    painter.restore()
    if mark:
        theme.draw_icon(painter, box, f"controls/{mark}", size=12)
