"""A row of flat tabs, each with room for a count or a tick, so that no tab moves when its badge changes."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen

from resources.translations import tr_plural
from ui import theme
from ui.widgets.no_wheel import TabBar

_PAD, _BADGE = 10, 18


class TabStrip(TabBar):
    def __init__(self, name: str, titles: Mapping[str, str], badged: Collection[str] = ()) -> None:
        super().__init__()
        self._names: list[str] = []
        self.badges: dict[str, int] = {}
        self._badged = badged
        self.setAccessibleName(name)
        self.setExpanding(False)
        self.setDrawBase(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for each, title in titles.items():
            self.add(each, title)

    def add(self, name: str, title: str) -> None:
        self._names.append(name)
        self.addTab(title)

    @property
    def current(self) -> str:
        return self._names[self.currentIndex()]

    def choose(self, name: str) -> None:
        self.setCurrentIndex(self._names.index(name))

    def choose_next(self) -> None:
        order = [(self.currentIndex() + step) % self.count() for step in range(1, self.count() + 1)]
        self.setCurrentIndex(next(filter(self.isTabVisible, order)))

    def set_tab(self, name: str, offered: bool, badge: int | None) -> None:
        index = self._names.index(name)
        if not offered and index == self.currentIndex():
            self.setCurrentIndex(0)
        if offered != self.isTabVisible(index):
            self.setTabVisible(index, offered)
        if badge == self.badges.get(name):
            return
        title = self.tabText(index)
        if badge is None:
            del self.badges[name]
        else:
            self.badges[name] = badge
        self.setAccessibleTabName(
            index, title if badge is None else tr_plural("{title}, {n} left", "{title}, {n} left", badge, title=title)
        )
        self.update()

    def tabSizeHint(self, index: int) -> QSize:
        metrics = QFontMetrics(theme.scaled(self.font(), bold=True))
        room = (_BADGE + 5) * (self._names[index] in self._badged)
        return QSize(metrics.horizontalAdvance(self.tabText(index)) + 2 * _PAD + room, metrics.height() + 16)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("paper"))
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme.colour("line"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in filter(self.isTabVisible, range(self.count())):
                self._paint_tab(painter, index)

    def _paint_tab(self, painter: QPainter, index: int) -> None:
        area, chosen = QRectF(self.tabRect(index)), index == self.currentIndex()
        if chosen and self.hasFocus():
            painter.fillRect(area, theme.colour("chosen"))
        if chosen:
            painter.fillRect(area.adjusted(_PAD - 2, area.height() - 2, 2 - _PAD, 0), theme.colour("accent"))
        painter.setFont(theme.scaled(self.font(), bold=chosen))
        painter.setPen(theme.colour("text" if chosen else "quiet"))
        badge = self.badges.get(self._names[index])
        words = area if badge is None else area.adjusted(0, 0, -_BADGE - 5, 0)
        painter.drawText(words, Qt.AlignmentFlag.AlignCenter, self.tabText(index))
        plate = QRectF(area.right() - _PAD - _BADGE, area.center().y() - 8, _BADGE, 16)
        if badge == 0:
            painter.setPen(QPen(theme.colour("good"), 1.8, c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([plate.center() + QPointF(x, y) for x, y in ((-5, 0), (-2, 3.5), (4, -3.5))])
        elif badge:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("warning", 0.16))
            painter.drawRoundedRect(plate, 8, 8)
            painter.setFont(theme.scaled(self.font(), 0.8, bold=True))
            painter.setPen(theme.colour("warning"))
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, str(min(badge, 99)))
