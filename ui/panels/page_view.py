"""Pages one under another. Only those in sight are drawn, beside the window, and only those are kept."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate
from math import sqrt

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea

from app.errors import UserError
from app.io.pages import Pages
from resources.translations import tr
from ui import theme
from ui.error_display import show_error
from ui.jobs import JobRunner

# As shares of the width that fits.
_ZOOMS = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)
_MOST_PIXELS = 25_000_000
# A page is laid out no higher than this many times its width.
_TALLEST = 20
# A page's number, the size that it is drawn at, and its quarter turns.
_Drawing = tuple[int, tuple[int, int], int]


class PageView(QAbstractScrollArea):
    moved = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        # One that came and went would change the width that the pages are fitted to.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.jobs = JobRunner(self, partial(show_error, self))
        self.jobs.finished.connect(self.viewport().update)
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(40)
        self.verticalScrollBar().valueChanged.connect(self.moved)
        self.show_pages(None)

    @property
    def count(self) -> int:
        return len(self._heights)

    @property
    def page(self) -> int:
        """The one in the middle of the view, from 0."""
        return self._page_at(self.verticalScrollBar().value() + self.viewport().height() // 2)

    def show_pages(self, pages: Pages | None, upright: Mapping[int, int] | None = None) -> None:
        """`upright` has the quarter turns of the pages that are known to need any."""
        self._pages, self.zoom, self._turns, self._upright = pages, 1.0, 0, upright or {}
        self.lit: tuple[int, Sequence[QRectF]] = (0, ())
        # A page that could not be drawn has the cause in place of its picture.
        self.drawn: dict[int, tuple[_Drawing, QImage | str]] = {}
        self.verticalScrollBar().setRange(0, 0)
        self._lay_out()

    def light(self, index: int, areas: Sequence[QRectF]) -> None:
        """Marks these areas, which are shares of the page as it came, and brings the first into sight."""
        self.lit = (index, areas) if index < self.count else (0, ())
        self._reveal()
        self.viewport().update()

    def step_zoom(self, step: int) -> None:
        self.zoom = _ZOOMS[min(max(_ZOOMS.index(self.zoom) + step, 0), len(_ZOOMS) - 1)]
        self._lay_out()
        self._reveal()

    def turn(self) -> None:
        """Faxes often arrive on their side."""
        self._turns, self.drawn = (self._turns + 1) % 4, {}
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        in_sight = range(self._page_at(top), self._page_at(top + self.viewport().height()) + 1) if self.count else ()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(event.rect(), theme.colour("window"))
            for index in in_sight:
                area = self._area(index)
                painter.fillRect(area.adjusted(-1, -1, 1, 1), theme.colour("edge"))
                painter.fillRect(area, theme.colour("paper"))
                picture = self.drawn[index][1] if index in self.drawn else ""
                if isinstance(picture, QImage):
                    painter.drawImage(area, picture)
                else:
                    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                    painter.drawText(area.intersected(self.viewport().rect()), flags, picture)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            for lit in self.lit_in_view():
                painter.fillRect(lit, theme.colour("marker"))
                painter.setPen(theme.colour("primary"))
                painter.drawRect(lit)
        self.drawn = {index: each for index, each in self.drawn.items() if index in in_sight}
        wanted = (self._drawing(index) for index in in_sight)
        missing = next((each for each in wanted if self.drawn.get(each[0], (None,))[0] != each), None)
        if missing and (pages := self._pages) and not self.jobs.job and self.isVisible():
            self.jobs.run(tr("Drawing"), lambda _: _picture(pages, missing), partial(self._keep, pages, missing))

    def lit_in_view(self) -> list[QRectF]:
        index, areas = self.lit
        if not areas:
            return []
        page = self._area(index)
        onto = QTransform().translate(page.left(), page.top()).scale(page.width(), page.height())
        onto.translate(0.5, 0.5).rotate(90 * self._turns_of(index)).translate(-0.5, -0.5)
        return [onto.mapRect(each).adjusted(-2, -1, 2, 1) for each in areas]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def hideEvent(self, event: QHideEvent) -> None:
        self.jobs.stop()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and (turned := event.angleDelta().y()):
            self.step_zoom(1 if turned > 0 else -1)
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {"+": 1, "=": 1, "-": -1}.get(event.text()):
            self.step_zoom(step)
        else:
            super().keyPressEvent(event)

    def _keep(self, pages: Pages, drawing: _Drawing, picture: QImage | str) -> None:
        if pages is self._pages and drawing[2] == self._turns_of(drawing[0]):
            self.drawn[drawing[0]] = drawing, picture
            self.viewport().update()

    def _turns_of(self, index: int) -> int:
        return (self._turns + self._upright.get(index, 0)) % 4

    def _area(self, index: int) -> QRect:
        left = max(theme.MARGIN, (self.viewport().width() - self._width) // 2) - self.horizontalScrollBar().value()
        return QRect(left, self._tops[index] - self.verticalScrollBar().value(), self._width, self._heights[index])

    def _reveal(self) -> None:
        for lit in self.lit_in_view()[:1]:
            view, down, across = self.viewport(), self.verticalScrollBar(), self.horizontalScrollBar()
            if lit.top() < 0 or lit.bottom() > view.height():
                down.setValue(down.value() + round(lit.top() - view.height() / 3))
            if lit.left() < 0 or lit.right() > view.width():
                across.setValue(across.value() + round(lit.center().x() - view.width() / 2))

    def _page_at(self, height: int) -> int:
        return min(max(bisect_right(self._tops, height) - 1, 0), max(self.count - 1, 0))

    def _drawing(self, index: int) -> _Drawing:
        assert self._pages
        width, height = self._pages.sizes[index]
        shown = self._width * self.devicePixelRatioF() / (height if self._turns_of(index) % 2 else width)
        scale = min(shown, sqrt(_MOST_PIXELS / (width * height)))
        return index, (max(round(width * scale), 1), max(round(height * scale), 1)), self._turns_of(index)

    def _lay_out(self) -> None:
        """What was at the top of the view stays there."""
        view, down, across = self.viewport(), self.verticalScrollBar(), self.horizontalScrollBar()
        share = down.value() / max(down.maximum() + down.pageStep(), 1)
        self._width = max(round((view.width() - 2 * theme.MARGIN) * self.zoom), 1)
        sizes = enumerate(self._pages.sizes if self._pages else ())
        shapes = (w / h if self._turns_of(index) % 2 else h / w for index, (w, h) in sizes)
        self._heights = [max(round(self._width * min(shape, _TALLEST)), 1) for shape in shapes]
        self._tops = list(accumulate((each + theme.MARGIN for each in self._heights), initial=theme.MARGIN))
        down.setRange(0, max(self._tops[-1] - view.height(), 0))
        down.setPageStep(view.height())
        down.setValue(round(share * self._tops[-1]))
        across.setRange(0, max(self._width + 2 * theme.MARGIN - view.width(), 0))
        across.setPageStep(view.width())
        view.update()
        self.moved.emit()


def _picture(pages: Pages, drawing: _Drawing) -> QImage | str:
    try:
        drawn = pages.draw(*drawing[:2])
    except UserError as error:
        return str(error)
    # QImage only borrows these bytes, until it is copied.
    dots = drawn.tobytes()
    picture = QImage(dots, drawn.width, drawn.height, 3 * drawn.width, QImage.Format.Format_RGB888).copy()
    return picture.transformed(QTransform().rotate(90 * drawing[2]))
