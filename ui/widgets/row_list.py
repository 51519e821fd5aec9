"""A list of two-line rows, which are asked for only as they come into view."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QFocusEvent, QFontMetrics, QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ui import theme

Index = QModelIndex | QPersistentModelIndex
_ICON_ROOM, _DETAIL_SIZE = 22, 0.93
# A pointer that has rested this many seconds is parked, and aims at nothing.
_AIMING = 5
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True)
class Row:
    title: str
    detail: str = ""
    icon: str = ""
    tone: str = "quiet"  # of the icon and the tag
    tag: str = ""
    corner: str = ""
    corner_tone: str = "quiet"


class LongTable(QTableView):
    """What the long lists and tables share. Unlike Qt's list, a table does not lay out every row."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._moved = 0.0
        self.setMouseTracking(True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        # A bar that came and went would push every row's cells sideways.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)

    @property
    def is_pointed_at(self) -> bool:
        """Whether someone may be about to click a row."""
        return self.underMouse() and time.monotonic() - self._moved < _AIMING

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Qt would scroll a row that is cut off into view when it is clicked, and so put another under the pointer."""
        self.setAutoScroll(False)
        place = self.verticalScrollBar().value()
        yield
        self.verticalScrollBar().setValue(place)
        self.setAutoScroll(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._moved = time.monotonic()
        super().mouseMoveEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row to find one that begins with the letter."""


class RowList(LongTable):
    def __init__(self, name: str, row_at: Callable[[int], Row]) -> None:
        super().__init__(name)
        self.row_at, self._pressed = row_at, False  # whether it was clicked since it was last shown
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)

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
        self._pressed = True
        with self.held_still():
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Only a row that took the first click takes the second, which may follow one on a form that has just gone."""
        if self._pressed and self.indexAt(event.position().toPoint()) == self.currentIndex():
            super().mouseDoubleClickEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._pressed = False
        super().hideEvent(event)


class _Model(QAbstractListModel):
    def __init__(self, view: RowList) -> None:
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
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area, font = self._view.row_at(index.row()), option.rect, self._view.font()
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.fillRect(area, theme.colour("chosen" if chosen else "paper"))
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

        top = QRect(area.x() + 9, area.y() + 4, area.width() - 17, QFontMetrics(font).height())
        if row.icon:
            theme.draw_icon(painter, QRect(top.x(), top.y(), theme.ICON, top.height()), row.icon, row.tone, 14)
        top.adjust(_ICON_ROOM, 0, 0, 0)
        write(top.translated(0, top.height()), row.detail, "quiet", size=_DETAIL_SIZE)
        top.adjust(0, 0, -write(top, row.corner, row.corner_tone, size=_DETAIL_SIZE, right=True), 0)
        title = top.adjusted(0, 0, -QFontMetrics(font).horizontalAdvance(row.tag[:12]), 0)
        top.adjust(write(title, row.title, "text", bold=True), 0, 0, 0)
        write(top, row.tag * bool(row.title), row.tone, size=_DETAIL_SIZE)
        painter.restore()
