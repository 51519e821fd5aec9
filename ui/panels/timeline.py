"""Drugs, reactions and tests along one axis of time."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from app.review.timeline import TimelineEntry, timeline_entries
from resources.translations import tr
from ui import theme
from ui.session import ReviewSession

_FAMILIES = {"drugs": "Drugs", "reactions": "Reactions", "tests": "Tests", "report": "Reactions", "patient": "Course"}
_TITLES = {"report": tr("Onset of the event"), "patient": tr("Death")}
_SHOWN, _NAMES = 4, 150
_KEPT_FOR_THE_TEXT = 540


class TimelinePanel(QScrollArea):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.chart = session, _Chart(session)
        self.setAccessibleName(tr("Timeline"))
        self.setWidget(self.chart)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        session.selected.connect(self.chart.update)

    def refresh(self) -> None:
        chart = self.chart
        chart.periods = timeline_entries(self._session.review) if self._session.review else []
        chart.setMinimumHeight(len(chart.periods) * chart.step + 8)
        chart.setAccessibleDescription("; ".join(f"{period.item.title} {period.words}" for period in chart.periods))
        chart.update()
        count, shown = len(chart.periods), max(_SHOWN, (self.window().height() - _KEPT_FOR_THE_TEXT) // 3 // chart.step)
        self.setFixedHeight(min(count, shown) * chart.step + (8 if count <= shown else 4) if count else 0)


class _Chart(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.periods: list[TimelineEntry] = []
        self.setFont(theme.scaled(self.font(), 0.9))
        self.step = self.fontMetrics().height() + 1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if 0 <= (index := int(event.position().y() - 4) // self.step) < len(self.periods):
            self._session.select(item=self.periods[index].item)

    def paintEvent(self, event: QPaintEvent) -> None:
        days = [day.toordinal() for period in self.periods for day in (period.start, period.end) if day] or [0]
        first, chosen = min(days), self._session.item
        dates = max((self.fontMetrics().horizontalAdvance(period.words) for period in self.periods), default=0)
        scale = (self.width() - _NAMES - dates - 40) / max(max(days) - first, 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.colour("paper"))
            painter.fillRect(0, 0, self.width(), 1, theme.colour("line"))
            for index, period in enumerate(self.periods):
                band, item = QRectF(0, 4 + index * self.step, self.width(), self.step), period.item
                if not band.intersects(event.rect()):
                    continue
                if item is chosen:
                    painter.fillRect(band, theme.colour("chosen"))
                name = self.fontMetrics().elidedText(
                    _TITLES.get(item.section, item.title), Qt.TextElideMode.ElideRight, _NAMES - 16
                )
                painter.setPen(theme.colour("text"))
                painter.drawText(
                    band.adjusted(theme.MARGIN, 0, 0, 0),
                    Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine,
                    name,
                )
                painter.setPen(theme.colour("quiet"))
                painter.drawText(
                    band.adjusted(0, 0, -8, 0),
                    Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
                    period.words,
                )
                middle, ink = band.center().y(), theme.colour(_FAMILIES[item.section])
                ends = [
                    QPointF(_NAMES + (day.toordinal() - first) * scale, middle)
                    for day in (period.start, period.end)
                    if day
                ]
                # A dotted tail runs towards the end that is unknown.
                tail = ends[0] + QPointF(22 if period.start else -22, 0)
                painter.setPen(QPen(ink, 3) if len(ends) > 1 else QPen(ink, 1.5, Qt.PenStyle.DotLine))
                painter.drawLine(ends[0], ends[1] if len(ends) > 1 else tail)
                painter.setPen(QPen(ink, 1.5))
                painter.setBrush(ink if item.in_case else theme.colour("paper"))
                for end in ends:
                    painter.drawEllipse(end, 3.5, 3.5)
