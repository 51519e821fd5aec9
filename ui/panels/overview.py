"""The workspace in plots."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.store.overview import Overview, overview
from resources.translations import tr
from resources.translations.formats import number, percent
from ui import theme
from ui.panels.top_bar import Page
from ui.session import ReviewSession

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Bars(QWidget):
    """Each bar has a solid part and, where its second value is greater, a paler one."""

    def __init__(self, title: str, tone: str, shares: bool = False) -> None:
        super().__init__()
        self._title, self._tone, self._shares = title, tone, shares
        self.values: Mapping[str, tuple[float, float]] = {}
        self.setAccessibleName(title)

    def plot(self, values: Mapping[str, int] | Mapping[str, tuple[float, float]]) -> None:
        self.values = {name: value if isinstance(value, tuple) else (value, value) for name, value in values.items()}
        self.setAccessibleDescription("; ".join(f"{name} {self._words(*value)}" for name, value in self.values.items()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        step = min(30, (self.height() - 56) / max(len(self.values), 1))
        advance = self.fontMetrics().horizontalAdvance
        figures = max((advance(self._words(*value)) for value in self.values.values()), default=0)
        names = min(max(self.width() * 0.38, max(map(advance, self.values), default=0) + 22), self.width() * 0.5)
        room = self.width() - names - figures - 20
        most = 1 if self._shares else max((value[1] for value in self.values.values()), default=0) or 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("line"))
            painter.setBrush(theme.colour("paper"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setPen(theme.colour("text"))
            painter.setFont(theme.scaled(self.font(), bold=True))
            painter.drawText(QRectF(14, 8, self.width(), 28), _LEFT, self._title)
            painter.setFont(self.font())
            for index, (name, (solid, whole)) in enumerate(self.values.items()):
                top = 44 + index * step
                shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(names) - 20)
                painter.drawText(QRectF(14, top, names, step), _LEFT, shown)
                for value, opacity in ((whole, 0.35), (solid, 1)):
                    bar = QPainterPath()
                    bar.addRoundedRect(QRectF(names, top + step * 0.26, room * value / most, step * 0.48), 3, 3)
                    painter.fillPath(bar, theme.colour(self._tone, opacity))
                painter.drawText(
                    QRectF(names + room * max(solid, whole) / most + 6, top, figures + 2, step),
                    _LEFT,
                    self._words(solid, whole),
                )

    def _words(self, solid: float, whole: float) -> str:
        return tr("{low} to {high}", low=percent(solid), high=percent(whole)) if self._shares else number(whole, 0)


class OverviewPage(Page):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._waiting = session, False
        session.jobs.finished.connect(lambda: QTimer.singleShot(0, self, self._count))
        self.plots = {
            "workload": Bars(tr("Workload"), "accent"),
            "deadlines": Bars(tr("Deadlines"), "Course"),
            "suggestions": Bars(tr("What became of the suggestions"), "Tests"),
            "reactions": Bars(tr("Commonest reactions"), "Reactions"),
            "drugs": Bars(tr("Commonest drugs"), "Drugs"),
            "completeness": Bars(tr("Fields filled, as imported and with the narrative"), "Tests", shares=True),
        }
        grid = QGridLayout(self)
        grid.setSpacing(theme.MARGIN)
        grid.setContentsMargins(*[theme.MARGIN] * 4)
        for index, plot in enumerate(self.plots.values()):
            grid.addWidget(plot, *divmod(index, 3))
        grid.setRowStretch(0, 1)
        grid.setRowStretch(1, 2)

    def enter(self) -> None:
        self.setFocus()
        self._waiting = True
        self._count()

    def _count(self) -> None:
        """While another job runs, the count waits for its end."""
        jobs, workspace, coder = self._session.jobs, self._session.workspace, self._session.coder
        if self._waiting and not jobs.job and not self.isHidden():
            self._waiting = False
            jobs.run(tr("Counting"), lambda _: overview(workspace, coder.meddra()), self.show_figures)

    def show_figures(self, figures: Overview) -> None:
        for name, plot in self.plots.items():
            plot.plot(getattr(figures, name))
