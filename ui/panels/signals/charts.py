"""The page's plots. A part that stands for some cases can be clicked."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.signals.measures import FEWEST_CASES, Estimate, Measure
from resources.translations import formats
from ui import theme
from ui.panels.signals.wording import NO_VALUE, bounded, counted

_ALIGN = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = (
    each | _ALIGN.AlignVCenter for each in (_ALIGN.AlignLeft, _ALIGN.AlignHCenter, _ALIGN.AlignRight)
)
# The axis of a forest plot in powers of two, which is IC's own scale. All rows share it.
_LEAST, _MOST = -4.0, 7.5


class Part(NamedTuple):
    label: str
    cases: int
    key: object = None
    tone: str = "accent"


def place_of(measure: Measure, value: float) -> float:
    return value if measure == Measure.IC else math.log2(max(value, 1e-9))


def stands_out(measure: Measure, cases: float, low: float) -> bool:
    """Whether the lower bound lies above what is expected."""
    return cases >= FEWEST_CASES and low > (0 if measure == Measure.IC else 1)


def ticks(measure: Measure, least: float = _LEAST, most: float = _MOST) -> dict[float, str]:
    """By their places. One is always where a pair is as frequent as expected."""
    if measure == Measure.IC:
        step = max(1, math.ceil((most - least) / 4))
        found = {float(at * step): str(at * step).replace("-", "−") for at in range(-9, 10)}
    else:
        base = 10 if most - least > 6 else 2
        found = {math.log2(base**power): formats.number(base**power) for power in range(-6, 10)}
    return {at: label for at, label in found.items() if least <= at <= most}


def across(area: QRectF, place: float) -> float:
    return area.left() + area.width() * (min(max(place, _LEAST), _MOST) - _LEAST) / (_MOST - _LEAST)


def draw_interval(painter: QPainter, area: QRectF, measure: Measure, estimate: Estimate, at: int, tone: str) -> None:
    """One row of a forest plot. An arrowhead shows a bound that lies off the axis."""
    painter.save()
    draw_grid(painter, area, measure)
    if not math.isnan(estimate.low[at]):
        value, low, high = (place_of(measure, each[at]) for each in estimate)
        y = area.center().y()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour(tone), 1.6))
        painter.drawLine(QPointF(across(area, low), y), QPointF(across(area, high), y))
        for end, back in ((low, 4), (high, -4)):
            if not _LEAST <= end <= _MOST:
                x = across(area, end)
                painter.drawPolyline([QPointF(x + back, y - 3), QPointF(x, y), QPointF(x + back, y + 3)])
        if _LEAST <= value <= _MOST:
            painter.fillRect(QRectF(across(area, value) - 3.5, y - 3.5, 7, 7), theme.colour(tone))
    painter.restore()


def draw_grid(painter: QPainter, area: QRectF, measure: Measure) -> None:
    for tick in ticks(measure):
        line = QRectF(round(across(area, tick)), area.top(), 1, area.height())
        painter.fillRect(line, theme.colour("line", 0.6) if tick else theme.colour("faint"))


def draw_axis(painter: QPainter, area: QRectF, measure: Measure) -> None:
    for tick, label in ticks(measure).items():
        write(painter, QRectF(across(area, tick) - 20, area.top(), 41, area.height()), label, "quiet", CENTRE)


def write(painter: QPainter, area: QRectF, words: str, tone: str = "text", align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(theme.colour(tone))
    shown = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine, shown)


class Chart(QWidget):
    picked = Signal(object)  # a part's key

    def __init__(self, name: str, lines: float) -> None:
        super().__init__()
        self.parts: Sequence[Part] = ()
        self.nothing = ""  # what it says in place of a plot
        self.regions: list[tuple[QRectF, Part, str]] = []
        self.setFont(theme.scaled(self.font(), theme.SMALL))
        self.line = self.fontMetrics().height() + theme.TIGHT
        self.setAccessibleName(name)
        self.setMinimumHeight(int(lines * self.line))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)

    def plot(self, parts: Sequence[Part], nothing: str = "") -> None:
        self.parts, self.nothing = parts, nothing
        self.setAccessibleDescription("; ".join(map(self.hint, range(len(parts)))) or nothing)
        self.update()

    def hint(self, at: int) -> str:
        return counted(self.parts[at].label, self.parts[at].cases)

    def draw(self, painter: QPainter) -> Sequence[QRectF]:
        """Returns the area of each part."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            areas = self.draw(painter) if self.parts else ()
            self.regions = [(area, self.parts[at], self.hint(at)) for at, area in enumerate(areas)]
            if not self.parts:
                write(painter, QRectF(self.rect()), self.nothing, "quiet", CENTRE)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        part, hint = self._at(event)
        self.setToolTip(hint and f"<p style='white-space:pre'>{escape(hint)}</p>")
        self.setCursor(Qt.CursorShape.PointingHandCursor if part and part.cases else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (part := self._at(event)[0]) and part.cases and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(part.key)

    def _at(self, event: QMouseEvent) -> tuple[Part | None, str]:
        return next(((part, hint) for area, part, hint in self.regions if area.contains(event.position())), (None, ""))


class _MeasuredChart(Chart):
    def plot_measure(self, parts: Sequence[Part], measure: Measure, estimate: Estimate, nothing: str = "") -> None:
        self.measure, self.estimate = measure, estimate
        self.plot(parts, nothing)

    def hint(self, at: int) -> str:
        return f"{super().hint(at)} · {self.measure.name} {bounded(self.estimate, at)}"


class ForestPlot(_MeasuredChart):
    def draw(self, painter: QPainter) -> Sequence[QRectF]:
        digit, step = self.fontMetrics().horizontalAdvance("0"), min(self.height() / (len(self.parts) + 1), 26) // 1
        counts = max(16 * digit, 6 * digit + max(self.fontMetrics().horizontalAdvance(e.label) for e in self.parts))
        rows = [QRectF(0, at * step, self.width(), step) for at in range(len(self.parts) + 1)]
        for at, (part, area) in enumerate(zip(self.parts, rows, strict=False)):
            write(painter, area, part.label)
            write(painter, area.adjusted(0, 0, counts - self.width(), 0), formats.number(part.cases), "quiet", RIGHT)
            plot = area.adjusted(counts + 2 * digit, 0, -19 * digit, 0)
            if part.cases:
                draw_interval(painter, plot, self.measure, self.estimate, at, part.tone)
            else:
                draw_grid(painter, plot, self.measure)
            write(painter, area, bounded(self.estimate, at) if part.cases else NO_VALUE, "text", RIGHT)
        draw_axis(painter, rows[-1].adjusted(counts + 2 * digit, 0, -19 * digit, 0), self.measure)
        return rows[:-1]


class TrendPlot(_MeasuredChart):
    def draw(self, painter: QPainter) -> Sequence[QRectF]:
        area = QRectF(self.rect()).adjusted(2.2 * self.line, self.line / 2, -theme.TIGHT, -self.line)
        known = [at for at in range(len(self.parts)) if not math.isnan(self.estimate.low[at])]
        value, low, high = ({at: place_of(self.measure, each[at]) for at in known} for each in self.estimate)
        least = max(min([-1, *low.values()]), min([0, *value.values()]) - 4)
        most, step = max([1, *high.values()]) + 0.2, area.width() / len(self.parts)

        def point(at: float, place: float) -> QPointF:
            return QPointF(
                area.left() + (at + 0.5) * step, area.top() + area.height() * (most - place) / (most - least)
            )

        for tick, label in ticks(self.measure, least, most).items():
            y = round(point(0, tick).y())
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme.colour("line" if tick else "faint"))
            write(painter, QRectF(0, y - 10, area.left() - theme.GAP, 20), label, "quiet", RIGHT)
        room = self.fontMetrics().horizontalAdvance(self.parts[-1].label) + theme.MARGIN
        for at in range(len(self.parts) - 1, -1, -math.ceil(room / step)):
            left = min(point(at, 0).x() - room / 2, self.width() - room + theme.TIGHT)
            write(painter, QRectF(left, area.bottom(), room, self.line), self.parts[at].label, "quiet", CENTRE)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("accent", 0.14))
        # The band reaches a little beyond the first and last point, so that a single period has one too.
        ends = [(known[0] - 0.3, known[0]), *zip(known, known, strict=True), (known[-1] + 0.3, known[-1])]
        band = [point(x, high[at]) for x, at in ends] + [point(x, low[at]) for x, at in ends[::-1]]
        painter.drawPolygon(QPolygonF(band))
        painter.setPen(QPen(theme.colour("accent"), 1.8))
        painter.drawPolyline([point(at, value[at]) for at in known])
        for at in known:
            painter.setBrush(theme.colour("accent" if self.parts[at].tone == "accent" else "paper"))
            painter.drawEllipse(point(at, value[at]), 3, 3)
        return [QRectF(area.left() + at * step, 0, step, self.height()) for at in range(len(self.parts))]


class Histogram(Chart):
    def draw(self, painter: QPainter) -> Sequence[QRectF]:
        step, floor = self.width() / len(self.parts), self.height() - self.line
        columns = [QRectF(at * step, 0, step, self.height()) for at in range(len(self.parts))]
        painter.fillRect(QRectF(0, floor, self.width(), 1), theme.colour("edge"))
        for part, area in zip(self.parts, columns, strict=True):
            height = math.ceil((floor - self.line) * part.cases / max(each.cases for each in self.parts))
            painter.fillRect(QRectF(area.left() + 5, floor - height, step - 10, height), theme.colour(part.tone, 0.8))
            write(painter, QRectF(area.left() - 4, floor, step + 8, self.line), part.label, "quiet", CENTRE)
            if part.cases:
                above = QRectF(area.left() - 4, floor - height - self.line, step + 8, self.line)
                write(painter, above, formats.number(part.cases), "text", CENTRE)
        return columns


class Breakdown(Chart):
    """One bar in parts, each at least as wide as its name where all names fit."""

    def draw(self, painter: QPainter) -> Sequence[QRectF]:
        left, metrics, areas = 5.2 * self.line, self.fontMetrics(), []
        write(painter, QRectF(0, 0, left, self.height()), self.accessibleName(), "quiet")
        least = [metrics.horizontalAdvance(self.hint(at)) + theme.MARGIN for at in range(len(self.parts))]
        if sum(least) > self.width() - left:
            least = [metrics.horizontalAdvance(formats.number(part.cases)) + theme.GAP for part in self.parts]
        spare, total = max(self.width() - left - sum(least), 0), sum(part.cases for part in self.parts)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for part, width in zip(self.parts, least, strict=True):
            areas.append(area := QRectF(left, 0, width + spare * part.cases / total, self.height()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(part.tone, 0.16))
            painter.drawRoundedRect(area.adjusted(0, 0, -2, 0), 3, 3)
            words = counted(part.label, part.cases)
            fits = metrics.horizontalAdvance(words) + theme.TIGHT < area.width()
            write(painter, area.adjusted(0, 0, -2, 0), words if fits else formats.number(part.cases), "text", CENTRE)
            left = area.right()
        return areas
