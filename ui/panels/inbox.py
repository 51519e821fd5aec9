"""The inbox: the queue's table under its views and filters, with what can be done to the selected cases."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget

from app.case.states import CaseStatus
from app.errors import UserError
from app.store import inbox_preferences
from app.store.queue import QueueFilter
from resources.translations import tr, tr_context, tr_plural
from resources.translations.formats import number
from ui import theme
from ui.panels.queue import QueuePanel
from ui.panels.queue_filters import STATUSES
from ui.panels.top_bar import Page
from ui.panels.welcome import WelcomePage
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, container, row, tool_button
from ui.widgets.dialog import QuestionDialog
from ui.widgets.empty_state import EmptyState
from ui.widgets.no_wheel import TabBar

# The commands in the bar under the table. The right-click menu has these and the rest.
_BUTTONS = ("assign", "set_day_zero", "set_report_type", "confirm_selected", "close_selected", "sign_off_selected")
_MENU = (_BUTTONS[:3], (*_BUTTONS[3:], "submit", "reopen_selected"), ("analyse", "export"))
_LONGEST_NAME = 40


class InboxPage(Page):
    def __init__(self, session: ReviewSession, cases: QueuePanel, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._queue, self._actions = session, cases, actions
        self._filters, self.table = cases.filters, cases.table
        self._views: dict[str, QueueFilter] = {}
        self._view: str | None = None  # the saved one that is shown
        self.tabs, self.count = TabBar(expanding=False), PlainLabel(tone="quiet")
        self.tabs.setAccessibleName(tr("Views"))
        self.clear = button(tr("Clear filters"), lambda: self._filters.choose(self._filters.cleared), "x")
        self.save = button(tr("Save view…"), self._ask_for_a_name, "bookmark-plus")
        self.forget = button(tr("Remove view"), lambda: session.attempt(self._forget), "bookmark-x")
        for each in (self.clear, self.save, self.forget):
            each.setFlat(True)
        self.everywhere = button(tr("Look in all cases"), lambda: self._show_status(None))
        self.nothing, self.welcome = EmptyState("search-x", self.everywhere), WelcomePage(actions)
        self.welcome.show_count(0)
        self._stack = QStackedWidget()
        for part in (self.table, self.nothing, self.welcome):
            self._stack.addWidget(part)
        self.buttons = {name: tool_button(actions[name]) for name in _BUTTONS}
        self._lay_out()
        self.setFocusProxy(self.table)
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.table.selection_changed.connect(self._count)
        self.table.customContextMenuRequested.connect(self._offer)
        cases.listed.connect(self._listed)
        cases.searching.connect(self.count.set_text)
        self.load_views()

    def enter(self) -> None:
        self._queue.point_at_the_open_case()
        self.setFocus()

    def load_views(self) -> None:
        """Those of whoever is signed in."""
        self._views = inbox_preferences.load(self._session.workspace).views
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for label in STATUSES.values():
                self.tabs.addTab(label)
            for name in self._views:
                self.tabs.addTab(theme.icon("bookmark"), name.replace("&", "&&"))
        self._listed()

    def _lay_out(self) -> None:
        views = row(self.tabs, STRETCH, self.clear, self.forget, self.save, gap=theme.TIGHT)
        top = theme.styled(container(layout := column(views, self._filters, gap=theme.GAP)), "bar")
        layout.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.MARGIN, theme.MARGIN)
        actions = row(self.count, STRETCH, *self.buttons.values(), gap=theme.GAP)
        actions.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)
        self.setLayout(column(top, self._stack, theme.styled(container(actions), "footer"), gap=0))

    def _listed(self) -> None:
        wanted, counts = self._filters.wanted, self._queue.counts
        if self._views.get(self._view or "") != wanted:
            self._view = None
        awaiting = CaseStatus.AWAITING_APPROVAL
        in_use = awaiting in (*counts, wanted.status) or self._session.workspace.settings.approval != "none"
        # Before the texts, since only those make Qt work out the bar's width anew.
        with QSignalBlocker(self.tabs):
            self.tabs.setTabVisible(list(STATUSES).index(awaiting), in_use)
        for place, (status, label) in enumerate(STATUSES.items()):
            self.tabs.setTabText(place, f"{label}  {number(counts.get(status, 0) if status else sum(counts.values()))}")
        shown = (
            len(STATUSES) + list(self._views).index(self._view) if self._view else list(STATUSES).index(wanted.status)
        )
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(shown)
        filtered = wanted != self._filters.cleared
        self.clear.setVisible(filtered)
        self.save.setVisible(not self._view)
        self.forget.setVisible(bool(self._view))
        self.nothing.title.set_text(tr("No case matches") if filtered else tr("No case is here"))
        self.everywhere.setVisible(wanted.status is not None)
        self._stack.setCurrentWidget(self.table if self._queue.numbers else self.nothing if counts else self.welcome)
        self._count()

    def _count(self) -> None:
        chosen, listed = self.table.selected_count, len(self._queue.numbers)
        if chosen:
            words = tr_plural("{n} of {count} selected", "{n} of {count} selected", chosen, count=number(listed))
        else:
            words = tr_plural("{n} case", "{n} cases", listed)
        self.count.set_text(words, "text" if chosen else "quiet")
        for each in self.buttons.values():
            each.setEnabled(bool(chosen))

    def _tab_chosen(self, place: int) -> None:
        if place < len(STATUSES):
            self._show_status(list(STATUSES)[place])
        else:
            self._view = list(self._views)[place - len(STATUSES)]
            self._filters.choose(self._views[self._view])

    def _show_status(self, status: str | None) -> None:
        """A saved view's filters go with it, but those that were set by hand stay."""
        leaves_a_view, self._view = self._view and self.tabs.currentIndex() < len(STATUSES), None
        self._filters.choose(QueueFilter(status) if leaves_a_view else replace(self._filters.wanted, status=status))

    def _ask_for_a_name(self) -> None:
        question = tr("The view keeps this status, search, filters and order. It replaces one of the same name.")
        self.setFocus()  # the button will be gone when the keyboard comes back
        QuestionDialog(self._session.window, tr("Save view"), question, {tr("Name"): ""}, self._save)

    def _save(self, name: str) -> None:
        if not 0 < len(name) <= _LONGEST_NAME:
            raise UserError(tr("Give the view a name of up to {most} characters.", most=_LONGEST_NAME))
        inbox_preferences.change(self._session.workspace, views=self._views | {name: self._filters.wanted})
        self._view = name
        self.load_views()

    def _forget(self) -> None:
        kept = {name: view for name, view in self._views.items() if name != self._view}
        inbox_preferences.change(self._session.workspace, views=kept)
        self.load_views()

    def _offer(self, point: QPoint) -> None:
        if not self.table.selected_count:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(
            theme.icon("file-text"),
            tr_context("command", "Open"),
            lambda: self.table.opened.emit(self.table.currentIndex().row()),
        )
        for names in _MENU:
            menu.addSeparator()
            menu.addActions([self._actions[name] for name in names])
        menu.popup(self.table.viewport().mapToGlobal(point))
