"""One table of a report. A total is a link to its cases, and a row about a case is a link to that case."""

from collections import Counter
from datetime import date
from html import escape
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.errors import UserError
from app.reports.tables import Figure, Row, Table, as_text
from resources.translations import tr_plural
from ui import theme
from ui.widgets.basic import day_width
from ui.widgets.row_list import Index, LongTable

_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag
_NO_TABLE, _TOP = Table("", (), ()), QModelIndex()
# How much wider than it needs a column may grow, so that the eye can still follow a row across.
_LOOSEST = 1.45
_WRAPPED = _ALIGN.AlignTop | Qt.TextFlag.TextWordWrap


class ReportTable(LongTable):
    figure_opened = Signal(Figure, str)  # with what it counts
    case_opened = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._model = _Model(self)
        self._least: list[int] = []  # what each column needs for its heading and its dates
        self.setModel(self._model)
        self.setHorizontalHeader(_Header(self._model, self))
        self.setItemDelegate(_Painter(self._model, self))
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.clicked.connect(self._follow)
        self.doubleClicked.connect(self._open_case)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def selected_rows(self) -> list[Row]:
        spans = self.selectionModel().selection().toList()
        return [self._model.row(at) for at in sorted({at for s in spans for at in range(s.top(), s.bottom() + 1)})]

    def show_table(self, table: Table = _NO_TABLE) -> None:
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        by_case = bool(len(table.rows)) and self._model.row(0).case is not None
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows if by_case else self.SelectionBehavior.SelectItems)
        self.verticalHeader().setDefaultSectionSize(table.lines * self.fontMetrics().height() + 12)
        self._least = self._least_widths()
        self.updateGeometries()
        self._fit()
        self.scrollToTop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._follow(self.currentIndex())
            self._open_case(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(event.position().toPoint())
        linked = index.isValid() and _is_link(self._model.row(index.row()), index.column())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if linked else Qt.CursorShape.ArrowCursor)

    def _fit(self) -> None:
        if columns := self.table.columns:
            digit = self.fontMetrics().horizontalAdvance("0")
            step = min(
                max(self.viewport().width() / sum(each.width for each in columns), 0.8 * digit), _LOOSEST * digit
            )
            # A column that needs more than its share takes it from those that have room to spare.
            spare = [each.width * step - least for each, least in zip(columns, self._least, strict=False)]
            free = max(self.viewport().width() - step * sum(each.width for each in columns), 0)
            kept = min(max(sum(spare) + free, 0) / max(sum(each for each in spare if each > 0), 1), 1)
            for place, (least, more) in enumerate(zip(self._least, spare, strict=False)):
                self.setColumnWidth(place, least + int(max(more, 0) * kept))

    def _least_widths(self) -> list[int]:
        columns, rows = self.table.columns, [self._model.row(at) for at in range(min(len(self.table.rows), 20))]
        own, shared = (QFontMetrics(theme.scaled(self.font(), theme.SMALL, bold)) for bold in (False, True))
        members, day = Counter(each.group for each in columns), day_width(self)
        return [
            max(
                own.horizontalAdvance(each.heading),
                shared.horizontalAdvance(each.group) // members[each.group],
                day * any(isinstance(row.cells[place], date) for row in rows),
            )
            + theme.MARGIN
            + theme.TIGHT
            for place, each in enumerate(columns)
        ]

    def _follow(self, index: Index) -> None:
        row, place = self._model.row(index.row()), index.column()
        if not _is_link(row, place):
            return
        if isinstance(cell := row.cells[place], Figure):
            above = (self._model.row(at) for at in range(index.row(), -1, -1))
            group = next(each for each in above if each.style != "member")
            named = dict.fromkeys(as_text(each.cells[0]) for each in (group, row))
            self.figure_opened.emit(cell, " · ".join((*named, self.table.columns[place].title)))
        else:
            self.case_opened.emit(row.case)

    def _open_case(self, index: Index) -> None:
        """The first column has answered the first click already."""
        if (case := self._model.row(index.row()).case) and index.column():
            self.case_opened.emit(case)


def _is_link(row: Row, place: int) -> bool:
    cell = row.cells[place]
    return bool(cell.value) if isinstance(cell, Figure) else place == 0 and row.case is not None


class _Model(QAbstractTableModel):
    table = _NO_TABLE

    def row(self, place: int) -> Row:
        try:
            return self.table.rows[place]
        except UserError as error:  # a long table reads its rows as they come into view, and the server may be away
            return Row((str(error), *[None] * (len(self.table.columns) - 1)))

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        words = as_text(self.row(index.row()).cells[index.column()])
        if role == _ROLE.DisplayRole:
            return words
        worth = words and self.table.columns[index.column()].kind == "text"
        return f'<p style="white-space: pre-wrap">{escape(words[:2000])}</p>' if worth else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        named = role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.table.columns[section].title if named and section < len(self.table.columns) else None


class _Header(QHeaderView):
    """Neighbours of one group share a heading above their own."""

    def __init__(self, model: _Model, view: ReportTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._model = model

    def sizeHint(self) -> QSize:
        lines = 1 + any(each.group for each in self._model.table.columns)
        return QSize(0, lines * (self.fontMetrics().height() + 6) + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        columns, line = self._model.table.columns, self.fontMetrics().height() + 6
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), theme.colour("paper"))
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme.colour("edge"))
            for group, members in groupby(range(len(columns)), lambda place: columns[place].group):
                areas = {at: QRect(self.sectionViewportPosition(at), 3, self.sectionSize(at), line) for at in members}
                painter.setFont(theme.scaled(self.font(), theme.SMALL))
                for at, area in areas.items():
                    own = area.translated(0, self.height() - line - 6)
                    _write(painter, own, columns[at].heading, "quiet", columns[at].kind == "number")
                if group:
                    shared = areas[min(areas)].united(areas[max(areas)])
                    painter.setFont(theme.scaled(self.font(), theme.SMALL, bold=True))
                    _write(painter, shared, group, "text", right=True)
                    painter.fillRect(shared.adjusted(theme.MARGIN, line - 1, -theme.MARGIN, 0), theme.colour("edge"))


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, view: ReportTable) -> None:
        super().__init__(view)
        self._model, self._view = model, view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, place, table, area = self._model.row(index.row()), index.column(), self._model.table, option.rect
        cell, strong = row.cells[place], row.style in ("group", "total")
        painter.save()
        chosen = option.state & QStyle.StateFlag.State_Selected
        painter.fillRect(area, theme.colour("chosen" if chosen else "window" if strong else "paper"))
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), theme.colour("line"))
        painter.setFont(theme.scaled(self._view.font(), bold=strong))
        tone = "accent" if _is_link(row, place) else "faint" if isinstance(cell, Figure) else "text"
        tone = "danger" if row.is_alarming(place) else tone
        area = area.adjusted(theme.WIDE * (row.style == "member" and not place), 6, 0, 0)
        metrics, inner = painter.fontMetrics(), area.adjusted(theme.MARGIN, 0, 0, 0)
        words = as_text(cell)[:2000]
        if place and table.lines > 1 and inner.contains(metrics.boundingRect(inner, _WRAPPED, words)):
            painter.setPen(theme.colour(tone))
            painter.drawText(inner, _WRAPPED, words)
        else:
            self._write_lines(painter, area, words.split("\n"), place, tone)
        painter.restore()

    def _write_lines(self, painter: QPainter, area: QRect, lines: list[str], place: int, tone: str) -> None:
        """Each is cut short. The cell's hint has them whole."""
        height, table = self._view.fontMetrics().height(), self._model.table
        if len(lines) > table.lines:
            more = tr_plural("and {n} more", "and {n} more", len(lines) - table.lines + 1)
            lines = [*lines[: table.lines - 1], more] if table.lines > 1 else [" ".join(lines)]
        for down, line in enumerate(lines):
            part = QRect(area.x(), area.y() + down * height, area.width(), height)
            _write(painter, part, line, "quiet" if down and not place else tone, table.columns[place].kind == "number")


def _write(painter: QPainter, area: QRect, words: str, tone: str, right: bool) -> None:
    inner = area.adjusted(0 if right else theme.MARGIN, 0, -theme.MARGIN if right else 0, 0)
    painter.setPen(theme.colour(tone))
    shown = painter.fontMetrics().elidedText(words[:500], Qt.TextElideMode.ElideRight, inner.width())
    side = _ALIGN.AlignRight if right else _ALIGN.AlignLeft
    painter.drawText(inner, side | _ALIGN.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
