"""A report on the screen: its counts, its tables, and under them the cases behind the total that was opened."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QSplitter, QStackedWidget, QToolButton

from app.case.problems import labelled
from app.reports.report import Report
from app.reports.tables import Count, Figure, as_text
from resources.translations import tr, tr_context, tr_plural
from resources.translations.formats import number
from ui import theme
from ui.panels.report_table import ReportTable
from ui.widgets.basic import STRETCH, IconLabel, PlainLabel, column, container, icon_button, row
from ui.widgets.empty_state import EmptyState
from ui.widgets.no_wheel import TabBar


class ReportPreview(QSplitter):
    case_opened = Signal(int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.report: Report | None = None
        self.title, self.about = PlainLabel(size=theme.HEADING, bold=True), PlainLabel(tone="quiet", size=theme.SMALL)
        self.needs, self._tiles, self._remarks = PlainLabel(wrap=True), row(gap=theme.GAP), row(gap=theme.MARGIN)
        notice = row(IconLabel("circle-help", "accent"), self.needs, margin=theme.GAP, gap=theme.GAP)
        notice.setStretchFactor(self.needs, 1)
        self._notice = theme.styled(container(notice), "banner")
        self.tabs = TabBar(expanding=False)
        self.tabs.setAccessibleName(tr("Tables of the report"))
        self.tabs.currentChanged.connect(self._show_table)
        self.table, self.cases = (
            ReportTable(tr_context("periodic", "Report")),
            ReportTable(tr("Cases behind the total")),
        )
        self.empty, self._stack = EmptyState("search-x"), QStackedWidget()
        for each in (self.table, self.empty):
            self._stack.addWidget(each)
        named = column(STRETCH, self.title, self.about, STRETCH, gap=theme.TIGHT)
        head = row(named, self._tiles, gap=theme.WIDE)
        head.setStretchFactor(named, 1)
        top = column(head, self._notice, self._remarks, gap=theme.TIGHT)
        top.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, 0)
        # The page puts buttons of its own here, beside the tabs.
        self.tools = row(self.tabs, STRETCH)
        self.tools.setContentsMargins(0, 0, theme.MARGIN, 0)
        upper = column(theme.styled(container(column(top, self.tools, gap=0)), "bar"), self._stack, gap=0)
        upper.setStretchFactor(self._stack, 1)
        self.opened = PlainLabel(bold=True)
        self.opened_count = PlainLabel(tone="quiet")
        closing = icon_button("x", tr("Close the list of cases"), self.close_cases)
        caption = row(self.opened, self.opened_count, STRETCH, closing, gap=theme.MARGIN)
        caption.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.GAP, theme.TIGHT)
        self._opened_pane = container(column(caption, self.cases, gap=0))
        self.addWidget(container(upper))
        self.addWidget(self._opened_pane)
        self._opened_pane.hide()
        self.table.figure_opened.connect(self.open_figure)
        for table in (self.table, self.cases):
            table.case_opened.connect(self.case_opened)

    def show_report(self, report: Report) -> None:
        """The same report stays as the reviewer left it, as after a look at one of its cases."""
        before, self.report = self.report, report
        if before and before.id == report.id:
            return
        contents, same_kind = report.contents, before and before.request.kind == report.request.kind
        self.title.set_text(report.subject)
        self.about.set_text("  ·  ".join(report.said("cut_off", "meddra", "id")))
        self.needs.set_text(contents.needs)
        self._notice.setVisible(bool(contents.needs))
        self._fill(self._tiles, [(CountTile(each), each) for each in contents.counts])
        self._fill(self._remarks, [(_remark(each), each) for each in contents.remarks])
        self._remarks.addStretch(1)
        place = self.tabs.currentIndex() if same_kind else 0
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for table in contents.tables:
            self.tabs.addTab(table.title)
        self.tabs.setCurrentIndex(place)
        self.tabs.blockSignals(False)
        self._show_table()

    def open_figure(self, figure: Figure, what: str) -> None:
        assert self.report
        self.cases.show_table(self.report.behind(figure))
        self.opened.set_text(what)
        if (count := len(figure.cases)) == figure.value:
            self.opened_count.set_text(tr_plural("{n} case", "{n} cases", count))
        else:
            self.opened_count.set_text(
                tr_plural("{total}, in {n} case", "{total}, in {n} cases", count, total=number(figure.value))
            )
        if self._opened_pane.isHidden():
            self._opened_pane.show()
            self.setSizes([self.height() * 4 // 7, self.height() * 3 // 7])
            self.table.scrollTo(self.table.currentIndex())

    def turn_to(self, title: str) -> None:
        self.tabs.setCurrentIndex([self.tabs.tabText(place) for place in range(self.tabs.count())].index(title))

    def close_cases(self) -> None:
        self._opened_pane.hide()
        self.cases.show_table()

    def _show_table(self) -> None:
        assert self.report
        table = self.report.contents.tables[self.tabs.currentIndex()]
        self.close_cases()
        self.table.show_table(table)
        self.empty.hint.set_text(table.empty)
        self._stack.setCurrentWidget(self.table if len(table.rows) else self.empty)

    def _fill(self, layout: QBoxLayout, buttons: list[tuple[QAbstractButton, Count]]) -> None:
        while item := layout.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        for each, count in buttons:
            each.setAccessibleName(_in_words(count))
            each.setCursor(Qt.CursorShape.PointingHandCursor)
            each.clicked.connect(partial(self.open_figure, count.figure, count.label))
            layout.addWidget(each)


def _in_words(count: Count) -> str:
    return labelled(count.label, as_text(count.figure))


def _remark(count: Count) -> QAbstractButton:
    made = theme.styled(QToolButton(autoRaise=True), "link")
    made.setText(_in_words(count))
    made.setFont(theme.scaled(made.font(), theme.SMALL))
    made.setMinimumWidth(1)
    return made


class CountTile(QAbstractButton):
    def __init__(self, count: Count) -> None:
        super().__init__()
        self._count = count
        self._large, self._small = theme.scaled(self.font(), theme.TITLE, True), theme.scaled(self.font(), theme.SMALL)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        large, small = QFontMetrics(self._large), QFontMetrics(self._small)
        width = max(small.horizontalAdvance(count.label), large.horizontalAdvance(as_text(count.figure)), 64)
        self.setFixedSize(QSize(width + 2 * theme.MARGIN, large.height() + small.height() + theme.MARGIN))

    def paintEvent(self, event: QPaintEvent) -> None:
        label, figure = self._count
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() else "line"))
            painter.setBrush(theme.colour("chosen" if self.underMouse() else "window"))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)
            inner = QRect(self.rect()).adjusted(theme.MARGIN, theme.TIGHT, 0, -theme.TIGHT - 2)
            painter.setFont(self._large)
            painter.setPen(theme.colour("danger" if figure.alarming else "text" if figure.value else "faint"))
            painter.drawText(inner, Qt.AlignmentFlag.AlignTop, as_text(figure))
            painter.setFont(self._small)
            painter.setPen(theme.colour("quiet"))
            painter.drawText(inner, Qt.AlignmentFlag.AlignBottom, label)
