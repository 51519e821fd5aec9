"""Several small tables in one list, whose cells are reached with the mouse or the arrows."""

from collections.abc import Hashable, Sequence

from PySide6.QtCore import QAbstractListModel, QEvent, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QTableView, QToolTip

from resources.translations import tr
from ui import theme
from ui.widgets.row_list import Index
from ui.widgets.sheet_layout import Cell, RowLayout, SheetRow, lay_out, note_area, paint_row

Position = tuple[int, int]  # a row, and a place among its cells
_BUTTON_HINTS = {"check": tr("Accept"), "x": tr("Reject"), "plus": tr("Add a row"), "ellipsis": tr("More")}


class Sheet(QTableView):
    """Until `forget`, no row shrinks, so that nothing slides under the pointer."""

    chosen = Signal()  # by the reviewer
    opened = Signal()  # the current cell
    pressed_button = Signal(int, str)
    menu_wanted = Signal(QPoint)

    def __init__(self, name: str, ruled: bool = True) -> None:
        super().__init__()
        self.rows: list[SheetRow] = []
        self.position: Position | None = None
        self._ruled = ruled
        self._layouts: dict[SheetRow, RowLayout] = {}
        self._heights: dict[Hashable, int] = {}
        self._hovered: tuple[int, int | str | None] | None = None
        # The last cell that Up or Down reached, and the column that they set out from.
        self._column: tuple[Position, int] | None = None
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMouseTracking(True)
        self.setAutoScroll(False)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would push every cell sideways.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(20)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)

    @property
    def cell(self) -> Cell | None:
        return self.rows[self.position[0]].cells[self.position[1]] if self.position else None

    def forget(self) -> None:
        self._heights, self._layouts, self.position = {}, {}, None
        self.set_rows([])

    def let_rows_shrink(self) -> None:
        self._heights = {}

    def set_rows(self, rows: Sequence[SheetRow]) -> None:
        """The current cell stays so where its row is still there."""
        scrolled, cell = self.verticalScrollBar().value(), self.cell
        was = (self.rows[self.position[0]].key, self.position[1]) if self.position else None
        self._model.beginResetModel()
        self.rows, self.position = list(rows), None
        self._layouts = {row: self._layouts[row] for row in rows if row in self._layouts}
        self._model.endResetModel()
        self._fit_rows()
        self.verticalScrollBar().setValue(scrolled)
        for at, row in enumerate(rows):
            if was and cell and row.key == was[0] and self._places(at):
                same = (place for place, each in enumerate(row.cells) if cell.key is not None and each.key == cell.key)
                self.choose((at, next(same, min(was[1], len(row.cells) - 1))), scroll=False)

    def choose(self, position: Position | None, scroll: bool = True) -> None:
        self.position = position
        index = self._model.index(position[0]) if position else QModelIndex()
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if position and scroll:
            bar, row, height = self.verticalScrollBar(), self.visualRect(index), self.viewport().height()
            area = row if row.height() < height else self.area_of(position)
            bar.setValue(bar.value() + min(area.top(), max(area.bottom() + 1 - height, 0)))
        self.viewport().update()

    def layout_of(self, at: int) -> RowLayout:
        if (row := self.rows[at]) not in self._layouts:
            self._layouts[row] = lay_out(row, self.viewport().width(), self.font())
        return self._layouts[row]

    def area_of(self, position: tuple[int, int | str]) -> QRect:
        """Of a cell or a button, in the viewport."""
        at, part = position
        layout = self.layout_of(at)
        area = layout.buttons[part] if isinstance(part, str) else layout.cells[part].area
        return area.translated(0, self.rowViewportPosition(at))

    def step(self, by: int) -> None:
        """To the next cell in reading order."""
        cells = [(at, place) for at in range(len(self.rows)) for place in self._places(at)][::by]
        ahead = [each for each in cells if not self.position or (each > self.position) == (by > 0)]
        if found := next((each for each in ahead if each != self.position), None):
            self._move_to(found)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._heights, self._layouts = {}, {}
            self._fit_rows()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first row current."""
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                self.step(1 if event.key() == Qt.Key.Key_Right else -1)
            case Qt.Key.Key_Up | Qt.Key.Key_Down if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._step_table(1 if event.key() == Qt.Key.Key_Down else -1)
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                self._step_line(1 if event.key() == Qt.Key.Key_Down else -1)
            case Qt.Key.Key_Home | Qt.Key.Key_End:
                self.position = None
                self.step(1 if event.key() == Qt.Key.Key_Home else -1)
            case Qt.Key.Key_PageUp | Qt.Key.Key_PageDown:
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + bar.pageStep() * (1 if event.key() == Qt.Key.Key_PageDown else -1))
            case Qt.Key.Key_Return | Qt.Key.Key_Enter | Qt.Key.Key_Space if self.cell and self.cell.key is not None:
                self.opened.emit()
            case _:
                event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (hovered := self._part_at(event.position().toPoint())) != self._hovered:
            self._hovered = hovered
            acts = hovered and (isinstance(hovered[1], str) or self._acts_at_once(hovered))
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if acts else Qt.CursorShape.ArrowCursor)
            self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        if not (hit := self._part_at(point)):
            return
        at, part = hit
        if isinstance(part, str) and left:
            self.pressed_button.emit(at, part)
        elif isinstance(part, int):
            note = note_area(self.layout_of(at).cells[part], self.font()).translated(0, self.rowViewportPosition(at))
            again = self.position == hit and self.rows[at].cells[part].kind == "value"
            opens = left and not note.contains(point) and (again or self._acts_at_once(hit))
            self._move_to((at, part), scroll=False)
            if opens:
                self.opened.emit()
        elif places := self._places(at):
            self._move_to((at, places[0]), scroll=False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It opens a value that took the first click. What acts at once is pressed only once."""
        hit = self._part_at(event.position().toPoint())
        if hit and hit == self.position and self.cell and self.cell.kind == "value":
            self.opened.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.position:
            by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
            below = self.viewport().mapToGlobal(self.area_of(self.position).bottomLeft())
            self.menu_wanted.emit(below if by_key else event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hovered = None
            self.viewport().update()
        elif isinstance(event, QHelpEvent) and (hit := self._part_at(event.pos())):
            row, part = self.rows[hit[0]], hit[1]
            hint = row.state if part is None else _BUTTON_HINTS[part] if isinstance(part, str) else row.cells[part].hint
            QToolTip.showText(event.globalPos(), hint, self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        width, first = self.viewport().width(), max(self.rowAt(event.rect().top()), 0)
        with QPainter(self.viewport()) as painter:
            for at in range(first, len(self.rows)):
                if (top := self.rowViewportPosition(at)) > event.rect().bottom():
                    break
                row, area = self.rows[at], QRect(0, 0, width, self.rowHeight(at))
                current = self.position[1] if self.position and self.position[0] == at else None
                painter.save()
                painter.translate(0, top)
                if self._ruled and (row.heading or current is not None):
                    painter.fillRect(area, theme.colour("window" if row.heading else "chosen"))
                if self._ruled and at and not row.continues:
                    painter.fillRect(0, 0, width, 1, theme.colour("line"))
                hovered = self._hovered[1] if self._hovered and self._hovered[0] == at else None
                shown = current if self._ruled or self.hasFocus() else None
                paint_row(painter, row, self.layout_of(at), self.font(), shown, hovered)
                painter.restore()

    def _fit_rows(self) -> None:
        for at, row in enumerate(self.rows):
            self._heights[row.key] = max(self._heights.get(row.key, 0) * self._ruled, self.layout_of(at).height)
            self.setRowHeight(at, self._heights[row.key])
        self.updateGeometries()

    def _places(self, at: int) -> list[int]:
        return [place for place, cell in enumerate(self.rows[at].cells) if cell.key is not None]

    def _acts_at_once(self, hit: tuple[int, int | str | None]) -> bool:
        cell = self.rows[hit[0]].cells[hit[1]] if isinstance(hit[1], int) else None
        return cell is not None and cell.kind != "chip" and (cell.kind != "value" or not cell.text)

    def _part_at(self, point: QPoint) -> tuple[int, int | str | None] | None:
        if (at := self.rowAt(point.y())) < 0:
            return None
        parts: list[int | str] = [*self.rows[at].buttons, *self._places(at)]
        return at, next((part for part in parts if self.area_of((at, part)).contains(point)), None)

    def _step_line(self, by: int) -> None:
        """To the nearest cell on the line above or below. A line with few cells does not lose the column."""
        if not self.position:
            return self.step(by)
        here = self.area_of(self.position)
        x = self._column[1] if self._column and self._column[0] == self.position else here.left()
        for at in range(self.position[0], len(self.rows) if by > 0 else -1, by):
            areas = {(at, place): self.area_of((at, place)) for place in self._places(at)}
            if beyond := [each for each, area in areas.items() if (area.top() - here.top()) * by > 4]:
                nearest = min(beyond, key=lambda each: (areas[each].top() * by, abs(areas[each].left() - x)))
                self._column = nearest, x
                return self._move_to(nearest)
        return None

    def _step_table(self, by: int) -> None:
        """To the first row of the next table, or to its heading if it has none."""
        headings = [at for at, row in enumerate(self.rows) if row.heading]
        firsts = [
            at if at + 1 in (*headings, len(self.rows)) or not self._places(at + 1) else at + 1 for at in headings
        ]
        here = self.position[0] if self.position else -1
        for at in (0, *firsts)[::by] if self.rows else ():
            if (at - here) * by > 0 and (places := self._places(at)) and (at or here >= 0):
                return self._move_to((at, places[0]))
        return None

    def _move_to(self, position: Position, scroll: bool = True) -> None:
        self.choose(position, scroll)
        if QAccessible.isActive() and self.cell:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.cell.spoken))
        self.chosen.emit()


class _Model(QAbstractListModel):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._sheet.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        row = self._sheet.rows[index.row()]
        return ", ".join(filter(None, (*(cell.spoken for cell in row.cells if cell.text), row.state)))
