"""The right of the window: seriousness, the case and its pages, and the way to sign-off."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from app import assessment
from app.case.fields import FIELDS, display_name
from app.case.problems import Problem
from app.case.states import CaseStatus
from app.review.checks import blocking_checks
from ui.panels.case_list import CaseList
from ui.panels.case_page import CasePage
from ui.panels.form import FormPanel
from ui.panels.seriousness import SeriousnessPanel
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, column, row, tool_button


class SidePanel(CasePage):
    form_closed = Signal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        self.seriousness, self.case, self.form = (
            SeriousnessPanel(session, actions),
            CaseList(session),
            FormPanel(session),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.case)
        self._stack.addWidget(self.form)
        self.status_line, sign_off = PlainLabel(tone="quiet", size=0.93), tool_button(actions["sign_off"])
        sign_off.setMinimumSize(96, 28)
        foot = row(self.status_line, sign_off, margin=8)
        self.setLayout(column(self.seriousness, self._stack, foot, gap=0))
        self.form.closed.connect(self._close_form)
        session.form_wanted.connect(self._open_form)
        session.changed.connect(self._show)

    def reveal(self, problem: Problem) -> None:
        if problem.section in FIELDS:
            item = self._session.current.item(list(problem.ids))
            self._open_form(item.section if item else problem.section, list(problem.ids), problem.field or "", [])

    def _open_form(self, section: str, ids: list[str], field: str, drug: list[str]) -> None:
        if self.form.store():
            self.form.edit(section, ids, field, drug)
            self._session.tab_wanted.emit("case")
            self._stack.setCurrentWidget(self.form)
            self.form.setFocus()

    def _close_form(self) -> None:
        self._stack.setCurrentWidget(self.case)
        self.form_closed.emit()

    def _show(self) -> None:
        if not (review := self._session.review):
            return
        if review.status.name != CaseStatus.TO_REVIEW:
            self.status_line.set_text(f"{display_name(review.status.name).capitalize()}, by {review.status.by}", "good")
        elif stops := blocking_checks(review):
            self.status_line.set_text(stops[0].message, "quiet")
        elif invalid := assessment.validity(review.case):
            self.status_line.set_text(invalid[0].message, "warning")
        else:
            missing = assessment.completeness(review.case).missing
            self.status_line.set_text(f"Missing: {', '.join(missing)}" if missing else "Complete", "quiet")
