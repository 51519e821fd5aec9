"""Spacing, type, colours and icons, by day and by night. `resources/style.qss` gives Qt's controls their look.

The colours of the span families come from Okabe and Ito's palette, which colour-blind readers can tell apart.

The icons are Lucide's. To add one, choose it at lucide.dev, run `npm pack lucide-static`, and copy `icons/NAME.svg`
from that archive to `resources/icons/`. Then `icon("NAME")` is it, in any of the colours below.
"""

import lzma
from functools import cache
from string import Template
from typing import Literal, TypeVar

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetrics, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

import resources

# Spacing in pixels: inside a control, between neighbours, around a panel, and between the sections of a page.
TIGHT, GAP, MARGIN, WIDE = 4, 8, 12, 20
RADIUS, ICON = 6, 16
# Sizes of type, as factors for `scaled` and PlainLabel.
SMALL, HEADING, TITLE = 0.9, 1.15, 1.5
_SMALLEST_POINTS = 9.75

# Each colour by day and by night.
_COLOURS = {
    "window": ("#f5f6f8", "#1c1f25"),
    "paper": ("#ffffff", "#15171c"),
    "button": ("#ffffff", "#262a32"),
    "hover": ("#eef1f5", "#2c313a"),
    "line": ("#e1e4ea", "#2e333c"),  # between things
    "edge": ("#c9ced8", "#434a56"),  # around a control
    "text": ("#1a1f28", "#e6e8ec"),
    "quiet": ("#5a6372", "#9ba4b2"),
    "faint": ("#8a92a0", "#737c8a"),  # what is disabled
    "accent": ("#1a5cc8", "#7db2ff"),
    "primary": ("#1f63d6", "#2b69d4"),  # fills the one button that matters most
    "primary_hover": ("#1953b6", "#3a78e2"),
    "on_primary": ("#ffffff", "#ffffff"),
    "chosen": ("#e3edfd", "#1f3352"),
    "progress": ("#8db4f3", "#2b69d4"),
    "danger": ("#b3261e", "#ff8a80"),
    "warning": ("#8a5a00", "#f0b849"),
    "good": ("#17754a", "#5fcf96"),
    "lit": ("#ffe94d", "#6b6100"),
    "marker": ("#ffe94d", "#ffe94d"),  # on a scanned page, which is white in both
    "Reactions": ("#c44a00", "#ff8f4d"),
    "Drugs": ("#0066a8", "#56b4e9"),
    "History": ("#a1457c", "#e39ac4"),
    "Course": ("#8f6a00", "#f0d042"),
    "Tests": ("#007a5a", "#35c79e"),
    "Other": ("#5c6470", "#a9b1bc"),
}
FAMILIES = {
    "Reactions": ("ade", "body_site", "severity"),
    "Drugs": ("drug", "dose", "form", "route", "frequency", "condition", "lot", "action"),
    "History": ("disease", "procedure"),
    "Course": ("seriousness", "hospitalisation", "outcome", "causality"),
    "Tests": ("test_name", "test_result"),
    "Other": ("date", "duration", "age", "sex", "weight", "particular"),
}
FAMILY = {kind: family for family, kinds in FAMILIES.items() for kind in kinds}
_ROLES = {
    "window": ("Window", "AlternateBase"),
    "paper": ("Base", "ToolTipBase"),
    "button": ("Button",),
    "line": ("Mid", "Dark"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "quiet": ("PlaceholderText",),
    "accent": ("Link", "Accent"),
    "primary": ("Highlight",),
    "on_primary": ("HighlightedText",),
}
# The first seven are backgrounds, and the rest are buttons.
Look = Literal["bar", "footer", "popover", "paper", "card", "banner", "guide", "primary", "page", "link"]
_Widget = TypeVar("_Widget", bound=QWidget)


def colour(name: str, opacity: float = 1.0) -> QColor:
    found = QColor(_COLOURS[name][QApplication.palette().window().color().lightness() < 128])
    found.setAlphaF(opacity)
    return found


def scaled(font: QFont, factor: float = 1.0, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def styled(widget: _Widget, look: Look) -> _Widget:
    """Gives a widget one of the style sheet's looks, before it is first shown."""
    widget.setProperty("look", look)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


@cache
def icon(name: str, tone: str = "quiet") -> QIcon:
    """It takes its colour when it is drawn, and so follows a change between day and night."""
    return QIcon(_TintedIcon(name, tone))


def draw_icon(painter: QPainter, area: QRect, name: str, tone: str = "quiet", size: int = ICON) -> None:
    """In the middle of the area."""
    square = QRectF(area.x() + (area.width() - size) // 2, area.y() + (area.height() - size) // 2, size, size)
    painter.save()
    _drawing(name, colour(tone).name()).render(painter, square)
    painter.restore()


def chip_size(font: QFont, words: str) -> QSize:
    metrics = QFontMetrics(scaled(font, SMALL, bold=True))
    return QSize(metrics.horizontalAdvance(words) + 2 * GAP, metrics.height() + TIGHT)


def draw_chip(painter: QPainter, area: QRect, font: QFont, words: str, tone: str) -> int:
    """A word or two on a tinted pill, at the left of the area. Returns the width that it took."""
    size = chip_size(font, words).boundedTo(area.size())
    pill = QRect(QPoint(area.x(), area.y() + (area.height() - size.height()) // 2), size)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(tone, 0.13))
    painter.drawRoundedRect(pill, size.height() / 2, size.height() / 2)
    painter.setPen(colour(tone))
    painter.setFont(scaled(font, SMALL, bold=True))
    shown = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, size.width() - GAP)
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, shown)
    painter.restore()
    return size.width()


@cache
def follow_system() -> None:
    QApplication.setStyle("Fusion")
    for file in resources.WINDOW_FONT.glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QApplication.font()
    font.setFamilies(["Inter", font.family(), *_korean_stand_in()])
    font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Inter would draw "->" as an arrow and "2x3" with a times sign, and a report must read as it was written.
    font.setFeature(QFont.Tag("calt"), 0)
    QApplication.setFont(font)
    hints = QApplication.styleHints()
    paint(hints.colorScheme() == Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.connect(lambda scheme: paint(scheme == Qt.ColorScheme.Dark))


def _korean_stand_in() -> list[str]:
    """The bundled font is a typewriter's, so it serves only where the system has none for Korean."""
    if QFontDatabase.families(QFontDatabase.WritingSystem.Korean):
        return []
    added = QFontDatabase.addApplicationFontFromData(lzma.decompress(resources.KOREAN_FONT.read_bytes()))
    return QFontDatabase.applicationFontFamilies(added)


def paint(dark: bool) -> None:
    colours = {name: pair[dark] for name, pair in _COLOURS.items()}
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(colours[name]))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours["faint"]))
    QApplication.setPalette(palette)
    sheet = Template(resources.STYLE.read_text(encoding="utf-8"))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    controls = (resources.ICONS / "controls").as_posix()
    application.setStyleSheet(sheet.substitute(colours, radius=f"{RADIUS}px", controls=controls))


@cache
def _drawing(name: str, ink: str) -> QSvgRenderer:
    return QSvgRenderer((resources.ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", ink.encode()))


class _TintedIcon(QIconEngine):
    def __init__(self, name: str, tone: str) -> None:
        super().__init__()
        self._name, self._tone = name, tone
        _drawing(name, colour(tone).name())  # a wrong name fails here, not in the middle of painting

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        tone = "faint" if mode == QIcon.Mode.Disabled else "accent" if state == QIcon.State.On else self._tone
        draw_icon(painter, rect, self._name, tone, min(rect.width(), rect.height()))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        made = QPixmap(size)
        made.fill(Qt.GlobalColor.transparent)
        with QPainter(made) as painter:
            self.paint(painter, made.rect(), mode, state)
        return made

    def clone(self) -> QIconEngine:
        return _TintedIcon(self._name, self._tone)
