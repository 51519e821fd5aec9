"""The Case page: the open case, with the queue as a narrow list beside it if the reviewer wants that."""

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from app.store import inbox_preferences
from ui.panels.queue import QueuePanel
from ui.panels.top_bar import Page
from ui.panels.welcome import WelcomePage
from ui.session import ReviewSession
from ui.widgets.basic import column

_LIST_WIDTH = 290
# From this width on, the list leaves the case and its text room enough.
_ROOMY = 1600


class OpenCasePage(Page):
    def __init__(
        self, session: ReviewSession, cases: QueuePanel, case: QWidget, welcome: WelcomePage, toggle: QAction
    ) -> None:
        super().__init__()
        self._session, self._queue, self._welcome, self._toggle = session, cases, welcome, toggle
        self._case, self._stack = case, QStackedWidget()
        self._stack.addWidget(welcome)
        self._stack.addWidget(case)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(cases)
        splitter.addWidget(self._stack)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([_LIST_WIDTH, _ROOMY])
        self.setLayout(column(splitter))
        toggle.setCheckable(True)
        session.opened.connect(self._show)
        cases.listed.connect(self._show)
        self.load_preference()
        self._show()

    def enter(self) -> None:
        (self._case if self._session.review else self._welcome).setFocus()

    def load_preference(self) -> None:
        self._list_wanted = inbox_preferences.load(self._session.workspace).list_beside_case
        self._place_list()

    def toggle_list(self) -> None:
        self._list_wanted = self._queue.isHidden()
        self._place_list()
        inbox_preferences.change(self._session.workspace, list_beside_case=self._list_wanted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_list()

    def _place_list(self) -> None:
        shown = self.width() >= _ROOMY if self._list_wanted is None else self._list_wanted
        self._queue.setVisible(shown)
        self._toggle.setChecked(shown)

    def _show(self) -> None:
        self._stack.setCurrentIndex(self._session.review is not None)
        self._welcome.show_count(sum(self._queue.counts.values()))
