"""A long table in the inbox's look, whose cells are asked for only as they come into view."""

from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ui import theme
from ui.panels.queue_cells import Cell
from ui.panels.queue_table import draw_cell
from ui.panels.signals.charts import LEFT, RIGHT, write
from ui.widgets.row_list import Index, LongTable

_ROLE = Qt.ItemDataRole


class Column(NamedTuple):
    title: str
    width: int  # in digits. Those with none share what is left
    cell: Callable[[int], Cell]
    number: bool = False
    # In place of the cell's words, and of the title.
    draw: Callable[[QPainter, QRect, int], object] | None = None
    draw_title: Callable[[QPainter, QRect], object] | None = None


class CellTable(LongTable):
    chosen = Signal(int)  # the row that is now the current one
    opened = Signal(int)

    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__(name)
        self.columns, self.count = columns, 0
        self.order: tuple[int, bool] | None = None  # the column, and whether it descends
        self.setModel(_Model(self))
        self.setItemDelegate(_Painter(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.setHorizontalHeader(header := _Header(self))
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        for place, column in enumerate(columns):
            title = QFontMetrics(theme.scaled(self.font(), theme.SMALL, bold=True)).horizontalAdvance(column.title)
            header.resizeSection(
                place, max(column.width * self.fontMetrics().horizontalAdvance("0"), title + theme.MARGIN)
            )
            if not column.width:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    def reset_to(self, count: int) -> None:
        self.model().beginResetModel()
        self.count = count
        self.model().endResetModel()
        self.horizontalHeader().viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and current.row() != previous.row():
            self.chosen.emit(current.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        with self.held_still():
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.opened.emit(index.row())


class _Model(QAbstractTableModel):
    def __init__(self, view: CellTable) -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index | None = None) -> int:
        return self._view.count

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._view.columns)

    def headerData(self, place: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> str | None:
        worded = orientation == Qt.Orientation.Horizontal and role in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole)
        return self._view.columns[place].title if worded else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> str | None:
        if role not in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole, _ROLE.ToolTipRole):
            return None
        cell = self._view.columns[index.column()].cell(index.row())
        if role == _ROLE.ToolTipRole:
            return f"<p>{escape(cell.hint or cell.words)}</p>" if cell.hint or cell.words else None
        return cell.words


class _Header(QHeaderView):
    def __init__(self, table: CellTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self.setSectionsClickable(True)
        self.setFixedHeight(table.verticalHeader().defaultSectionSize() + theme.TIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        column, order = self._table.columns[place], self._table.order
        painter.fillRect(rect, theme.colour("window"))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), theme.colour("line"))
        painter.setFont(theme.scaled(self.font(), theme.SMALL, bold=True))
        tone = "accent" if order and order[0] == place else "quiet"
        if column.draw_title:
            column.draw_title(painter, rect)
        else:
            area = QRectF(rect.adjusted(0, 0, -theme.GAP, 0) if column.number else rect.adjusted(theme.GAP, 0, 0, 0))
            write(painter, area, column.title, tone, RIGHT if column.number else LEFT)
        if order and order[0] == place:
            room = painter.fontMetrics().horizontalAdvance(column.title) + theme.GAP
            left = rect.right() - room - 14 if column.number else rect.left() + room
            area_of_icon = QRect(min(max(left, rect.left()), rect.right() - 14), rect.top(), 14, rect.height())
            theme.draw_icon(painter, area_of_icon, "chevron-down" if order[1] else "chevron-up", tone, 13)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: CellTable) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, column = QRect(option.rect), self._view.columns[index.column()]
        painter.fillRect(area, theme.colour("chosen" if option.state & QStyle.StateFlag.State_Selected else "paper"))
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), theme.colour("line", 0.7))
        if column.draw:
            column.draw(painter, area, index.row())
        elif column.number:
            cell = column.cell(index.row())
            painter.setFont(theme.scaled(option.font, bold=cell.bold))
            write(painter, QRectF(area.adjusted(0, 0, -theme.GAP, -1)), cell.words, cell.tone, RIGHT)
        else:
            draw_cell(painter, area, option.font, column.cell(index.row()))
