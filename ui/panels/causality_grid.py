"""The matrix of reactions and suspect drugs. A cell is worked out only when it is drawn."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from app.case.fields import display_name
from app.review.causality_matrix import FRENCH, NARANJO, WHO_UMC, Cell, Matrix
from inference.scheme import CATEGORIES
from resources.translations import tr, tr_context
from ui import theme
from ui.widgets.row_list import Index

# What each key asks of the page.
KEYS: dict[int, str] = {
    Qt.Key.Key_Return: "take",
    Qt.Key.Key_Enter: "take",
    Qt.Key.Key_A: "take",
    Qt.Key.Key_Space: "choose",
    Qt.Key.Key_E: "expected",
    Qt.Key.Key_U: "unexpected",
    Qt.Key.Key_N: "naranjo",
    Qt.Key.Key_F: "french",
    Qt.Key.Key_Delete: "clear",
}
_MOST_ROWS, _NARROWEST = 4, 180
EXPECTEDNESS = {True: (tr("expected"), "quiet"), False: (tr("unexpected"), "danger")}
_METHODS = {NARANJO: tr("Naranjo {result}"), FRENCH: tr("French {result}")}
_SIDES = tr_context("whose assessment", "Company"), tr("Reporter")


class CausalityGrid(QTableView):
    asked = Signal(str)  # a value of KEYS, for the current cell

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Model(self)
        self.setModel(self.cells)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(tr("Causality and expectedness"))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        across.setMinimumSectionSize(_NARROWEST)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(2 * theme.chip_size(self.font(), "").height() + 3 * theme.TIGHT)
        for header in (across, down):
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.doubleClicked.connect(lambda: self.asked.emit("choose" if self.cell and self.cell.assessed else "take"))

    @property
    def cell(self) -> Cell | None:
        return self.cells.cell(index) if (index := self.currentIndex()).isValid() else None

    def show_matrix(self, matrix: Matrix, keep_place: bool) -> None:
        at = self.currentIndex()
        row, column = (max(at.row(), 0), max(at.column(), 0)) if keep_place else (0, 0)
        scrolled = [(bar, bar.value() * keep_place) for bar in (self.verticalScrollBar(), self.horizontalScrollBar())]
        self.cells.set_matrix(matrix)
        rows, columns = len(matrix.reactions), len(matrix.drugs)
        self.verticalHeader().setFixedWidth(200 if columns > 1 else 300)
        height = min(rows, _MOST_ROWS + 0.5) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height() * (columns > 2)
        self.setFixedHeight(int(height) + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth() + bar)
        for each, value in scrolled:
            each.setValue(value)
        self.go_to(min(row, rows - 1), min(column, columns - 1))

    def go_to(self, row: int, column: int) -> None:
        self.setCurrentIndex(self.cells.index(row, column))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _request(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (request := _request(event)):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.asked.emit(request)

    def keyboardSearch(self, search: str) -> None:
        """It would work out every cell to find its text."""


def _request(event: QKeyEvent) -> str | None:
    plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return KEYS.get(event.key()) if plain else None


def result_name(result: str | None) -> str:
    """A result that is no category of WHO-UMC or Naranjo is in its assessor's own words."""
    return display_name(result) if result and result in (*CATEGORIES, "definite", "doubtful") else result or ""


def company_result(cell: Cell) -> str:
    """WHO-UMC's category needs no name. The others are told by theirs."""
    others = [
        said.format(result=result_name(result)) for method, said in _METHODS.items() if (result := cell.result(method))
    ]
    others += [result_name(each.result) for each, _ in cell.ours]
    return result_name(cell.result(WHO_UMC)) or next(filter(None, others), "")


class _Model(QAbstractTableModel):
    _matrix: Matrix | None = None

    def set_matrix(self, matrix: Matrix) -> None:
        self.beginResetModel()
        self._matrix = matrix
        self.endResetModel()

    def cell(self, index: Index) -> Cell:
        assert self._matrix
        return self._matrix.cell(index.row(), index.column())

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._matrix.reactions) if self._matrix else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._matrix.drugs) if self._matrix else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not self._matrix or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        across = orientation == Qt.Orientation.Horizontal
        names = [d.name for d in self._matrix.drugs] if across else [r.wording for r in self._matrix.reactions]
        name = " ".join(names[section].split()) if section < len(names) else ""
        return name if role == Qt.ItemDataRole.DisplayRole else f"<p>{escape(name)}</p>"

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        cell = self.cell(index)
        ours = company_result(cell) or tr("{result}, proposed", result=result_name(cell.proposal.who_umc.value))
        theirs = ", ".join(result_name(each.result) for each, _ in cell.reported) or tr("not stated")
        return tr(
            "{reaction} with {drug}. Company: {ours}. Reporter: {theirs}.",
            reaction=cell.reaction.wording,
            drug=cell.drug.name,
            ours=ours,
            theirs=theirs,
        )


class _Painter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        assert isinstance(model, _Model)
        cell, font, area = model.cell(index), option.font, QRect(option.rect)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.colour("chosen"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.colour("accent"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        area.adjust(theme.GAP, theme.TIGHT, -theme.TIGHT, -theme.TIGHT)
        upper, lower = area.adjusted(0, 0, 0, -area.height() // 2), area.adjusted(0, area.height() // 2, 0, 0)
        painter.setFont(theme.scaled(font, theme.SMALL))
        painter.setPen(theme.colour("quiet"))
        indent = max(map(painter.fontMetrics().horizontalAdvance, _SIDES)) + theme.GAP
        for line, label in zip((upper, lower), _SIDES, strict=True):
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, label)
            line.adjust(indent, 0, 0, 0)
        if ours := company_result(cell):
            used = theme.draw_chip(painter, upper, font, ours, "accent")
        else:
            used = _proposed(painter, upper, result_name(cell.proposal.who_umc.value))
        upper.adjust(used + theme.TIGHT, 0, 0, 0)
        if cell.expected is not None:
            theme.draw_chip(painter, upper, font, *EXPECTEDNESS[cell.expected])
        elif (expected := cell.proposal.expected.value) is not None:
            _proposed(painter, upper, EXPECTEDNESS[expected][0])
        if theirs := cell.reported:
            theme.draw_chip(painter, lower, font, result_name(theirs[0][0].result), "text")
        else:
            painter.setPen(theme.colour("faint"))
            painter.drawText(lower.adjusted(theme.GAP, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, tr("not stated"))
        painter.restore()


def _proposed(painter: QPainter, area: QRect, value: str) -> int:
    """A dashed outline tells a proposal from a decision without colour."""
    metrics, words = painter.fontMetrics(), tr("{value}?", value=value)
    width, height = min(metrics.horizontalAdvance(words) + 2 * theme.GAP, area.width()), metrics.height() + 3
    pill = QRect(area.x(), area.center().y() - height // 2 + 1, width, height)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour("quiet"), 1, Qt.PenStyle.DashLine))
    painter.drawRoundedRect(pill, height / 2, height / 2)
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, metrics.elidedText(words, Qt.TextElideMode.ElideRight, width))
    return width
