"""A list of two-line rows, which are asked for only as they come into view."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
from PySide6.QtGui import QFocusEvent, QFontMetrics, QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ui import theme

Index = QModelIndex | QPersistentModelIndex
BUTTON = 26
_GLYPH, _DETAIL_SIZE = 22, 0.93
# A pointer that has rested this many seconds is parked, and aims at nothing.
_AIMING = 5
_WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True)
class Row:
    title: str
    detail: str = ""
    glyph: str = ""  # the name of an icon
    tone: str = "quiet"  # of the glyph and the tag
    tag: str = ""
    corner: str = ""
    corner_tone: str = "quiet"
    buttons: tuple[str, ...] = ()  # the names of their icons
    indent: int = 0
    heading: bool = False
    struck: bool = False


class LongTable(QTableView):
    """What the lists of cases and of a case's parts share. Unlike Qt's list, a table does not lay out every row."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._moved = 0.0
        self._on_a_button = False  # whether the last click was
        self.setMouseTracking(True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        # A bar that came and went would push each row's buttons sideways, and one would take the other's place.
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
        if not (self._on_a_button and event.buttons()):
            super().mouseMoveEvent(event)


class RowList(LongTable):
    pressed_button = Signal(int, str)

    def __init__(self, name: str, row_at: Callable[[int], Row], wraps: bool = False) -> None:
        """With `wraps`, a row's detail is shown whole, on as many lines as `height_for` gives it."""
        super().__init__(name)
        self.row_at, self.wraps = row_at, wraps
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.height_of(2))

    def height_for(self, row: Row) -> int:
        metrics = QFontMetrics(theme.scaled(self.font(), _DETAIL_SIZE))
        area = _detail_area(QRect(0, 0, self.viewport().width(), 0), row, 0)
        detail = metrics.boundingRect(area, _WRAPPED, _one_line(row.detail)).height() if row.detail else 0
        return self.height_of(bool(row.title)) + detail

    def height_of(self, lines: int) -> int:
        return lines * self.fontMetrics().height() + 8

    def reset_to(self, count: int, heights: Sequence[int] = ()) -> None:
        place = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.count = count
        self._model.endResetModel()
        for position, height in enumerate(heights):
            self.setRowHeight(position, height)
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
        buttons = self.row_at(index.row()).buttons if index.isValid() else ()
        place = (self.viewport().width() - 4 - int(event.position().x())) // BUTTON
        self._on_a_button = 0 <= place < len(buttons) and event.button() == Qt.MouseButton.LeftButton
        if self._on_a_button:
            self.pressed_button.emit(index.row(), buttons[-1 - place])
        else:
            with self.held_still():
                super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Only a row that took the first click takes the second. A button here, or in a form, is pressed once."""
        if not self._on_a_button and self.indexAt(event.position().toPoint()) == self.currentIndex():
            super().mouseDoubleClickEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._on_a_button = True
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
        painter.fillRect(area, theme.colour("chosen" if chosen else "window" if row.heading else "paper"))
        if chosen:
            painter.fillRect(area.adjusted(0, 0, 3 - area.width(), 0), theme.colour("accent"))

        def write(
            where: QRect, words: str, tone: str, bold: bool = False, size: float = 1.0, right: bool = False
        ) -> int:
            scaled = theme.scaled(font, size, bold)
            scaled.setStrikeOut(row.struck and words == row.title)
            painter.setFont(scaled)
            painter.setPen(theme.colour(tone))
            metrics = QFontMetrics(painter.font())
            shown = metrics.elidedText(_one_line(words[:300]), Qt.TextElideMode.ElideRight, where.width())
            painter.drawText(
                where, _MIDDLE | (Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft), shown
            )
            return metrics.horizontalAdvance(shown) + 8 * bool(shown)

        if self._view.wraps:
            scaled = theme.scaled(font, _DETAIL_SIZE)
            scaled.setStrikeOut(row.struck)
            painter.setFont(scaled)
            painter.setPen(theme.colour("quiet" if row.title or row.struck else "text"))
            painter.drawText(_detail_area(area, row, QFontMetrics(font).height()), _WRAPPED, _one_line(row.detail))
        area = _inside(area, row)
        for symbol in reversed(row.buttons):
            tone = {"check": "good", "x": "danger"}.get(symbol, "accent")
            theme.draw_icon(painter, area.adjusted(area.width() - BUTTON + 4, 0, 4, 0), symbol, tone)
            area.adjust(0, 0, -BUTTON, 0)
        top = QRect(area.x(), area.y(), area.width(), QFontMetrics(font).height())
        if not row.heading:
            if row.glyph:
                theme.draw_icon(painter, QRect(top.x(), top.y(), theme.ICON, top.height()), row.glyph, row.tone, 14)
            top.adjust(_GLYPH, 0, 0, 0)
        if not self._view.wraps:
            write(top.translated(0, top.height()), row.detail, "quiet", size=_DETAIL_SIZE)
        top.adjust(0, 0, -write(top, row.corner, row.corner_tone, size=0.93, right=True), 0)
        room = QFontMetrics(font).horizontalAdvance(row.tag[:12])
        title = top.adjusted(0, 0, -room, 0)
        tone = "quiet" if row.heading or row.struck else "text"
        top.adjust(write(title, row.title, tone, True, 0.9 if row.heading else 1), 0, 0, 0)
        write(top, row.tag * bool(row.title), row.tone, size=0.93)
        painter.restore()


def _inside(area: QRect, row: Row) -> QRect:
    return area.adjusted(9 + 16 * row.indent, 4, -8, -4)


def _detail_area(area: QRect, row: Row, line: int) -> QRect:
    """It leaves room for two buttons on every row, so that its lines stay the same when they go."""
    return _inside(area, row).adjusted(_GLYPH, line * bool(row.title), -2 * BUTTON, 4)


def _one_line(words: str) -> str:
    return " ".join(words.split())
