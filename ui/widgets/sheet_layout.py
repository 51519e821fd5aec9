"""The rows of a sheet, where their cells lie, and how they are drawn."""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from math import ceil
from typing import Literal, NamedTuple

from msgspec import Struct
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen

from resources.translations import tr
from ui import theme

BUTTON = 24
_ICON, _PAD, _MARK = 28, theme.TIGHT, 20
# A line with Hangul is taller than the font says, and reaches into the padding above and below.
_ALIGNED = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextDontClip
_BUTTON_TONES = {"check": "good", "x": "danger", "plus": "accent"}


class Cell(Struct, frozen=True):
    text: str
    # What the sheet's owner knows it by. A cell without one cannot be chosen.
    key: Hashable = None
    # A `value` is chosen by one click and opened by the next. The others act at the first click, but for a `chip`.
    kind: Literal["value", "choice", "tick", "button", "link", "chip"] = "value"
    label: str = ""  # drawn before the text in a row's details, and read out everywhere
    note: str = ""  # after the text. A click on it only chooses the cell
    icon: str = ""
    tone: str = "text"
    strong: bool = False
    suggested: bool = False
    hint: str = ""  # never a report's words, since Qt may read a hint as markup

    @property
    def spoken(self) -> str:
        ticks = {"square-check": tr("ticked"), "square": tr("not ticked")}
        state = ticks.get(self.icon, tr("suggested") * self.suggested)
        return " ".join(filter(None, (self.label, self.text or tr("empty"), self.note, state)))


class SheetRow(Struct, frozen=True, cache_hash=True):
    """A line of columns, and details that run on under it or, with `beside`, to the right of the first."""

    key: Hashable
    columns: tuple[Cell, ...] = ()
    shares: tuple[float, ...] = (1.0,)
    details: tuple[Cell, ...] = ()
    beside: bool = False
    # The details stand in a grid whose columns hold at least this many characters.
    grid: int = 0
    icon: str = ""
    tone: str = "quiet"
    state: str = ""  # what the icon means, in words
    buttons: tuple[str, ...] = ()  # icons
    heading: bool = False
    struck: bool = False
    continues: bool = False  # it belongs to the row above

    @property
    def cells(self) -> tuple[Cell, ...]:
        return (*self.columns, *self.details)


class Placed(NamedTuple):
    cell: Cell
    area: QRect
    words: QRect
    small: bool
    labelled: bool


class RowLayout(NamedTuple):
    cells: list[Placed]
    buttons: dict[str, QRect]
    height: int


class _Metrics:
    """Shaping a text is most of a layout's time, and a long case repeats its labels and words many times."""

    def __init__(self, font: QFont) -> None:
        self.qt = QFontMetrics(font)
        self.height: int = self.qt.height()
        self.advance: Callable[[str], int] = lru_cache(maxsize=8192)(self.qt.horizontalAdvance)


@cache
def _font(base: QFont, small: bool, strong: bool) -> tuple[QFont, _Metrics]:
    font = theme.scaled(base, theme.SMALL if small else 0.96, strong)
    return font, _Metrics(font)


def lay_out(row: SheetRow, width: int, font: QFont) -> RowLayout:
    """The room for two buttons stays when they go, so that no cell moves."""
    left, top = _ICON if row.columns else theme.GAP, 0 if row.continues else 3
    room = max(width - left - (2 * BUTTON + _PAD if row.columns else _PAD), 60)
    placed, x = [], left
    for cell, share in zip(row.columns, row.shares, strict=False):
        placed.append(_place(cell, x, top, round(room * share) - 2, font, row.heading and x > left, False))
        x += round(room * share)
    y = bottom = max((each.area.bottom() + 1 for each in placed), default=top)
    if row.beside:
        left, y = x, top
    elif row.columns:
        room += 2 * BUTTON - _PAD
    room -= left - _ICON if row.beside else 0
    step = room // _grid_columns(row, room, font) if row.grid else 1
    x, line_end, small = left, y, bool(row.columns) and not row.grid
    for cell in row.details:
        wanted = min(ceil(_natural_width(cell, font, small) / step) * step, room)
        if x > left and x + wanted > left + room:
            x, y = left, line_end
        placed.append(_place(cell, x, y, wanted, font, small, True))
        x, line_end = x + wanted + (0 if row.grid else _PAD), max(line_end, placed[-1].area.bottom() + 1)
    line = _font(font, False, False)[1].height + 6
    buttons = {
        name: QRect(width - _PAD - BUTTON * (len(row.buttons) - at), top, BUTTON, line)
        for at, name in enumerate(row.buttons)
    }
    return RowLayout(placed, buttons, max(bottom, line_end) + 3)


def _grid_columns(row: SheetRow, room: int, font: QFont) -> int:
    """As few as need no further line, so that the lines are equally full."""
    most = max(room // (row.grid * _font(font, False, False)[1].qt.averageCharWidth()), 1)
    return ceil(len(row.details) / ceil(len(row.details) / most)) if row.details else 1


def _before(cell: Cell, font: QFont, labelled: bool) -> int:
    label = _font(font, True, False)[1].advance(cell.label) + 5 if labelled and cell.label else 0
    return _PAD + _MARK * bool(cell.icon) + label + (_PAD + _PAD * bool(label)) * (cell.kind in ("chip", "button"))


def _after(cell: Cell, font: QFont) -> int:
    note = _font(font, True, False)[1].advance(cell.note) + 6 if cell.note else 0
    return _PAD + note + _PAD * (cell.kind in ("chip", "button"))


def _natural_width(cell: Cell, font: QFont, small: bool) -> int:
    words = _font(font, small, cell.strong)[1].advance(cell.text or "–")
    return _before(cell, font, True) + words + 2 + _after(cell, font)


def _place(cell: Cell, x: int, y: int, width: int, font: QFont, small: bool, labelled: bool) -> Placed:
    metrics, before = _font(font, small, cell.strong)[1], _before(cell, font, labelled)
    pad = 2 if small and labelled else 3
    words = QRect(x + before, y + pad, max(width - before - _after(cell, font), 12), metrics.height)
    if metrics.advance(cell.text) > words.width():
        words.setHeight(
            metrics.qt.boundingRect(words, _wrapping(cell.text, metrics, words.width()), cell.text).height()
        )
    return Placed(cell, QRect(x, y, width, words.height() + 2 * pad), words, small, labelled)


def _wrapping(text: str, metrics: _Metrics, width: int) -> int:
    """No value is cut off, so a word that is wider than its cell is broken."""
    fits = all(metrics.advance(word) <= width for word in text.replace("-", "- ").split())
    return _ALIGNED | (Qt.TextFlag.TextWordWrap if fits else Qt.TextFlag.TextWrapAnywhere)


def note_area(placed: Placed, font: QFont) -> QRect:
    words = _font(font, placed.small, placed.cell.strong)[1].advance(placed.cell.text)
    left = placed.words.left() + min(words, placed.words.width()) + 6
    width = _font(font, True, False)[1].advance(placed.cell.note)
    return QRect(left, placed.area.top(), width + 2 * bool(width), placed.area.height())


def paint_row(
    painter: QPainter, row: SheetRow, layout: RowLayout, font: QFont, current: int | None, hovered: int | str | None
) -> None:
    """From the row's own corner. `hovered` is a cell's place or a button's name."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if row.icon:
        line = _font(font, False, False)[1].height + 6
        theme.draw_icon(painter, QRect(_PAD, 3, _ICON - _PAD, line), row.icon, row.tone, 15)
    for at, placed in enumerate(layout.cells):
        _paint_cell(painter, row, placed, font, at == current, at == hovered)
    for name, area in layout.buttons.items():
        tone = _BUTTON_TONES.get(name, "quiet")
        if name == hovered:
            _plate(painter, area, tone, 0.15)
        theme.draw_icon(painter, area, name, tone)


def _paint_cell(painter: QPainter, row: SheetRow, placed: Placed, base: QFont, current: bool, hovered: bool) -> None:
    cell, area, words = placed.cell, placed.area, placed.words
    font, metrics = _font(base, placed.small, cell.strong)
    if cell.kind in ("chip", "button"):
        area = area.adjusted(words.left() - 2 * _PAD - area.left(), 0, 0, 0)
        _plate(painter, area.adjusted(0, 1, 0, -1), "accent" if cell.kind == "button" else "quiet", 0.12)
    if hovered and cell.key is not None:
        _plate(painter, area, "quiet", 0.12)
    if current:
        painter.setPen(QPen(theme.colour("accent"), 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(area).adjusted(0.6, 0.6, -0.6, -0.6), 4, 4)
    if cell.icon:
        mark = QRect(area.left() + _PAD, words.top(), _MARK - _PAD, metrics.height)
        theme.draw_icon(painter, mark, cell.icon, "quiet" if cell.tone == "text" else cell.tone, 15)
    painter.setFont(_font(base, True, False)[0])
    painter.setPen(theme.colour("quiet"))
    if placed.labelled and cell.label:
        painter.drawText(placed.area.left() + _PAD, words.top() + metrics.qt.ascent(), cell.label)
    if cell.note:
        painter.drawText(note_area(placed, base).left(), words.top() + metrics.qt.ascent(), cell.note)
    if row.struck:
        font = QFont(font)
        font.setStrikeOut(bool(cell.text))
    painter.setFont(font)
    tone = "text" if cell.kind == "link" else "accent" if cell.kind == "button" else cell.tone
    painter.setPen(theme.colour("faint" if row.struck or (not cell.text and tone == "text") else tone))
    shown = cell.text or "–" * (cell.key is not None)
    painter.drawText(words, _wrapping(shown, metrics, words.width()), shown)
    if cell.suggested and not row.struck:
        painter.setPen(QPen(theme.colour("accent"), 1, Qt.PenStyle.DashLine))
        end = words.left() + min(metrics.advance(shown), words.width())
        painter.drawLine(words.left(), words.bottom() + 1, end, words.bottom() + 1)
    if hovered and cell.kind == "choice" and metrics.advance(shown) < words.width() - 12:
        arrow = QRect(area.right() - 15, area.top() + 2, 14, metrics.height + 2)
        painter.fillRect(arrow, theme.colour("hover"))
        theme.draw_icon(painter, arrow, "chevron-down", "quiet", 13)


def _plate(painter: QPainter, area: QRect, tone: str, opacity: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(tone, opacity))
    painter.drawRoundedRect(area, 4, 4)
