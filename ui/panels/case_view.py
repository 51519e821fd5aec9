"""The open case: its header, and under that its text beside its pages."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from resources.translations import tr
from ui.panels.case_contents import CaseContents
from ui.panels.case_header import CaseHeader
from ui.panels.case_page import Tab, TabbedPages
from ui.panels.case_tabs import CASE_TABS, TEXT_TABS, follow_up_tabs
from ui.panels.narrative import NarrativeView
from ui.panels.text_page import TextPage
from ui.panels.what_is_left import LeftPanel
from ui.session import ReviewSession
from ui.widgets.basic import column, container


class CaseView(QWidget):
    def __init__(self, session: ReviewSession, narrative: NarrativeView, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        session.actions = actions
        self.header, self.left = CaseHeader(session), LeftPanel(session)
        self.seeking = self.header.seeking
        text = Tab("text", tr("Text"), partial(TextPage, narrative))
        self.text_side = TabbedPages(session, tr("Text side"), (text, *TEXT_TABS), follow_up_tabs)
        self.case_side = TabbedPages(session, tr("Case side"), CASE_TABS)
        # The commands act on these two, so they exist before any case is open.
        self.text, contents = self.text_side.page("text"), self.case_side.page("case")
        assert isinstance(contents, CaseContents)
        self.side = contents
        halves = QSplitter(childrenCollapsible=False, handleWidth=1)
        halves.addWidget(self.text_side)
        halves.addWidget(container(right := column(self.case_side, self.left, gap=0)))
        right.setStretchFactor(self.case_side, 1)
        halves.setSizes([4500, 5500])
        self.setLayout(box := column(self.header, halves, gap=0))
        box.setStretchFactor(halves, 1)
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            QShortcut(QKeySequence(key), narrative, self._enter_case).setContext(Qt.ShortcutContext.WidgetShortcut)
        session.problem_wanted.connect(self.case_side.reveal)
        session.opened.connect(partial(_turn_to_first_tabs, session))

    def _enter_case(self) -> None:
        """At the value of the selected words, or else at its top. Esc leads back to the text."""
        self.case_side.turn_to("case")
        self.side.setFocus()
        if not self.side.case.position:
            self.side.case.step(1)

    @property
    def key_panels(self) -> tuple[QWidget, ...]:
        """Where a letter is a command, since nothing is typed there."""
        return self.side.case, self.left.list, self.case_side.strip, self.text_side.strip


def _turn_to_first_tabs(session: ReviewSession) -> None:
    """A scan that gave no text has only its picture to show."""
    case = session.review.imported if session.review else None
    session.tab_wanted.emit("original" if case and case.scans and not case.narrative else "text")
    session.tab_wanted.emit("case")
