"""Labels, buttons and layouts."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableWidget,
    QToolButton,
    QWidget,
)

from resources.translations.formats import named_date
from ui import theme
from ui.widgets.no_wheel import ComboBox

STRETCH = None
# Wider than the icon, since Qt leaves no gap between it and the words.
_BESIDE_WORDS = QSize(theme.ICON + 6, theme.ICON)


class PlainLabel(QLabel):
    """A label that never reads its words as markup, and never widens the window."""

    def __init__(
        self, words: str = "", tone: str = "text", size: float = 1.0, bold: bool = False, wrap: bool = False
    ) -> None:
        super().__init__()
        self._tone = tone
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setMinimumWidth(1)
        self.setFont(theme.scaled(self.font(), size, bold))
        self.set_text(words)

    def set_text(self, words: str, tone: str | None = None) -> None:
        self._tone = tone or self._tone
        self.setText(words)
        self._tint()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap():
            return super().paintEvent(event)
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)
        return None

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.ApplicationPaletteChange):
            self._tint()
        return super().event(event)

    def _tint(self) -> None:
        palette, wanted = self.palette(), theme.colour(self._tone)
        if palette.color(QPalette.ColorRole.WindowText) != wanted:
            palette.setColor(QPalette.ColorRole.WindowText, wanted)
            self.setPalette(palette)


class Chip(QLabel):
    """A state in a word or two, on a tinted pill. Without words it takes no room."""

    def __init__(self, words: str = "", tone: str = "quiet") -> None:
        super().__init__()
        self._tone = tone
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setText(words)

    def set_text(self, words: str, tone: str | None = None) -> None:
        self._tone = tone or self._tone
        self.setText(words)
        self.update()

    def sizeHint(self) -> QSize:
        return theme.chip_size(self.font(), self.text()) if self.text() else QSize(0, 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(60, 100))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.draw_chip(painter, self.rect(), self.font(), self.text(), self._tone)


class IconLabel(QWidget):
    """An icon that is no button."""

    def __init__(self, name: str = "", tone: str = "quiet", size: int = theme.ICON) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set_icon(name, tone)

    def set_icon(self, name: str, tone: str = "quiet") -> None:
        self.name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.name:
            with QPainter(self) as painter:
                theme.draw_icon(painter, self.rect(), self.name, self._tone, self.width())


def button(label: str, pressed: Callable[[], object], icon: str = "", primary: bool = False) -> QPushButton:
    made = QPushButton(label)
    if icon:
        made.setIcon(theme.icon(icon, "on_primary" if primary else "quiet"))
        made.setIconSize(_BESIDE_WORDS)
    if primary:
        theme.styled(made, "primary")
    made.setAutoDefault(False)
    made.clicked.connect(lambda: pressed())
    return made


def icon_button(icon: str, name: str, pressed: Callable[[], object], tone: str = "quiet") -> QToolButton:
    """A flat button that shows only its icon. The name is its hint, and what a screen reader says."""
    made = QToolButton(autoRaise=True)
    made.setIcon(theme.icon(icon, tone))
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.clicked.connect(lambda: pressed())
    return made


def tool_button(action: QAction, flat: bool = False) -> QToolButton:
    """A button that leaves the keyboard where it is."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAutoRaise(flat)
    if not action.icon().isNull():
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setIconSize(_BESIDE_WORDS)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def combo_box(name: str, options: Mapping[Any, str], current: object = None) -> QComboBox:
    """`currentData()` is the chosen option's key."""
    made = ComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    for key, label in options.items():
        made.addItem(label, key)
    made.setCurrentIndex(list(options).index(current) if current in options else 0)
    return made


def snug(box: QComboBox) -> QComboBox:
    """As wide as its longest option, in whatever language."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return box


def day_width(widget: QWidget) -> int:
    """Of the longest date, as the user's language writes it."""
    return max(widget.fontMetrics().horizontalAdvance(named_date(date(2000, month, 28))) for month in range(1, 13))


def table(name: str, headers: Sequence[str]) -> QTableWidget:
    made = QTableWidget(0, len(headers))
    made.setAccessibleName(name)
    made.setHorizontalHeaderLabels(list(headers))
    made.setTabKeyNavigation(False)
    made.setWordWrap(False)
    made.verticalHeader().hide()
    made.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    made.horizontalHeader().setHighlightSections(False)
    made.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    return made


def scroll_area() -> QScrollArea:
    made = QScrollArea(widgetResizable=True)
    made.setFrameShape(QScrollArea.Shape.NoFrame)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def container(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def _box(
    direction: QBoxLayout.Direction, parts: tuple[QWidget | QLayout | None, ...], margin: int, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QWidget):
            box.addWidget(part)
        else:
            box.addLayout(part)
    return box
