"""What a tab of the open case is, and the stack that builds and refreshes only the tab in sight."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from app.case.problems import Problem
from app.review.state import Review
from ui.session import ReviewSession
from ui.widgets.basic import column
from ui.widgets.tab_strip import TabStrip


class CasePage(QWidget):
    """A page need not listen to the session's `opened` and `changed`: it is refreshed whenever it is in sight."""

    # Whether a click on its tab also gives it the keyboard.
    takes_focus = False

    def showEvent(self, event: QShowEvent) -> None:
        if self.takes_focus and QApplication.mouseButtons():
            self.setFocus()

    def refresh(self) -> None:
        """Shows the open case as it now stands."""

    def reveal(self, problem: Problem) -> None:
        """Puts the focus where this problem is put right."""


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    # Called once, when the tab is first shown. A widget that is no `CasePage` must refresh itself.
    make: Callable[[ReviewSession], QWidget]
    # How much is left to do there. 0 shows a tick, and None nothing. It is asked after each edit, so it must be quick.
    badge: Callable[[Review], int | None] | None = None
    # Whether a line of "what is left" leads here. A line that no tab takes leads to the first.
    takes: Callable[[Problem], bool] = lambda problem: False
    # Whether this case has such a tab.
    offered: Callable[[Review], bool] = lambda review: True


class TabbedPages(QWidget):
    def __init__(
        self,
        session: ReviewSession,
        name: str,
        tabs: Sequence[Tab],
        more: Callable[[Review], Iterable[Tab]] = lambda review: (),
    ) -> None:
        """`more` gives the tabs whose number depends on the case."""
        super().__init__()
        self._more = more
        self._session, self._tabs = session, {tab.name: tab for tab in tabs}
        self._built: dict[str, QWidget] = {}
        self._fresh: set[str] = set()
        self.strip = TabStrip(name, {tab.name: tab.title for tab in tabs}, {tab.name for tab in tabs if tab.badge})
        self._stack = QStackedWidget()
        self.setLayout(column(self.strip, self._stack, gap=0))
        self.strip.currentChanged.connect(self._show_page)
        session.changed.connect(self._changed)
        session.tab_wanted.connect(self.turn_to)
        session.focus_wanted.connect(self._enter)

    def page(self, name: str) -> QWidget:
        if name not in self._built:
            self._built[name] = self._tabs[name].make(self._session)
            self._stack.addWidget(self._built[name])
        return self._built[name]

    def turn_to(self, name: str) -> None:
        if name in self._tabs:
            self.strip.choose(name)

    def next_page(self) -> None:
        self.strip.choose_next()
        self.page(self.strip.current).setFocus()

    def tab_for(self, problem: Problem) -> str:
        return next((name for name, tab in self._tabs.items() if tab.takes(problem)), next(iter(self._tabs)))

    def reveal(self, problem: Problem) -> None:
        self.turn_to(name := self.tab_for(problem))
        if isinstance(page := self.page(name), CasePage):
            page.reveal(problem)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_page()

    def _enter(self, name: str) -> None:
        if name in self._tabs:
            self.turn_to(name)
            self.page(name).setFocus()

    def _changed(self) -> None:
        self._fresh.clear()
        if review := self._session.review:
            for tab in (each for each in self._more(review) if each.name not in self._tabs):
                self._tabs[tab.name] = tab
                self.strip.add(tab.name, tab.title)
            for name, tab in self._tabs.items():
                offered = tab.offered(review)
                self.strip.set_tab(name, offered, tab.badge(review) if offered and tab.badge else None)
            self._show_page()

    def _show_page(self) -> None:
        if not self._session.review:
            return
        page = self.page(name := self.strip.current)
        self._stack.setCurrentWidget(page)
        if name not in self._fresh and isinstance(page, CasePage):
            self._fresh.add(name)
            page.refresh()
