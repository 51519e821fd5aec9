"""A list of two-line rows, which are asked for only as they come into view."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ui import theme

Index = QModelIndex | QPersistentModelIndex
BUTTON = 26
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True)
class Row:
    title: str
    detail: str = ""
    glyph: str = ""
    tone: str = "quiet"  # of the glyph and the tag
    tag: str = ""
    corner: str = ""
    corner_tone: str = "quiet"
    buttons: str = ""  # one character each
    indent: int = 0
    heading: bool = False


class Rows(QTableView):
    """A table, since Qt's list lays out every row, and a queue may have hundreds of thousands."""

    pressed_button = Signal(int, str)

    def __init__(self, name: str, row_at: Callable[[int], Row]) -> None:
        super().__init__()
        self.row_at = row_at
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.height_of(2))

    def height_of(self, lines: int) -> int:
        return lines * self.fontMetrics().height() + 8

    def reset_to(self, count: int) -> None:
        place = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.count = count
        self._model.endResetModel()
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)

    def choose(self, position: int | None, scroll: bool = True) -> None:
        self.setAutoScroll(scroll)
        index = QModelIndex() if position is None else self._model.index(position)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.setAutoScroll(True)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first row current, which here opens another case."""
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        buttons = self.row_at(index.row()).buttons if index.isValid() else ""
        place = (self.viewport().width() - 4 - int(event.position().x())) // BUTTON
        if 0 <= place < len(buttons) and event.button() == Qt.MouseButton.LeftButton:
            self.pressed_button.emit(index.row(), buttons[-1 - place])
        else:
            super().mousePressEvent(event)


class _Model(QAbstractListModel):
    def __init__(self, view: Rows) -> None:
        super().__init__(view)
        self._view, self.count = view, 0

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        row = self._view.row_at(index.row())
        return ", ".join(filter(None, (row.title, row.tag, row.corner, row.detail)))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Rows) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area, font = self._view.row_at(index.row()), option.rect, self._view.font()
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.fillRect(area, theme.colour("chosen" if chosen else "window" if row.heading else "paper"))
        if chosen:
            painter.fillRect(area.adjusted(0, 0, 3 - area.width(), 0), theme.colour("accent"))

        def write(
            where: QRect, words: str, tone: str, bold: bool = False, size: float = 1.0, right: bool = False
        ) -> int:
            painter.setFont(theme.scaled(font, size, bold))
            painter.setPen(theme.colour(tone))
            metrics = QFontMetrics(painter.font())
            shown = metrics.elidedText(" ".join(words[:300].split()), Qt.TextElideMode.ElideRight, where.width())
            painter.drawText(
                where, _MIDDLE | (Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft), shown
            )
            return metrics.horizontalAdvance(shown) + 8 * bool(shown)

        area = area.adjusted(9 + 16 * row.indent, 4, -8, -4)
        for symbol in reversed(row.buttons):
            tone = {"✓": "good", "✗": "danger"}.get(symbol, "accent")
            write(area.adjusted(area.width() - BUTTON + 10, 0, 8, 0), symbol, tone, True, 1.15)
            area.adjust(0, 0, -BUTTON, 0)
        top = QRect(area.x(), area.y(), area.width(), QFontMetrics(font).height())
        if not row.heading:
            write(top, row.glyph, row.tone)
            top.adjust(18, 0, 0, 0)
        write(top.translated(0, top.height()), row.detail, "quiet", size=0.93)
        top.adjust(0, 0, -write(top, row.corner, row.corner_tone, size=0.93, right=True), 0)
        room = QFontMetrics(font).horizontalAdvance(row.tag[:12])
        title = top.adjusted(0, 0, -room, 0)
        top.adjust(
            write(title, row.title, "quiet" if row.heading else "text", not row.indent, 0.9 if row.heading else 1),
            0,
            0,
            0,
        )
        write(top, row.tag, row.tone, size=0.93)
        painter.restore()
