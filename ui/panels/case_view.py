"""The open case: its header, and under that its text beside its pages."""

from collections.abc import Mapping
from datetime import date
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from app.case.fields import display_name
from app.case.states import CaseStatus, Stage
from app.operations.find_duplicates import likely_duplicates
from app.progress import Progress
from app.review import checks, deadlines
from app.review.queue_entry import beyond_ticks, patient_line
from app.review.state import Review
from ui.dialogs.significance import SignificanceDialog
from ui.error_display import show_error
from ui.jobs import BackgroundTask
from ui.panels.case_page import TabbedPages
from ui.panels.case_tabs import CASE_TABS, TEXT_TABS
from ui.panels.narrative import NarrativeView
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, container, row, tool_button

_WITHOUT_DUE_DATE: dict[str | None, tuple[str, str]] = {
    "unknown": ("clock unknown", "warning"),
    "periodic": ("periodic report", "quiet"),
    "no_clock": ("no clock runs", "quiet"),
}


class CaseView(QWidget):
    def __init__(self, session: ReviewSession, narrative: NarrativeView, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, session.actions = session, actions
        narrative.setParent(session.window)
        self.title, self.clock = PlainLabel(size=1.2, bold=True), PlainLabel()
        self.alert = PlainLabel(tone="warning", wrap=True)
        self.compare = tool_button(actions["duplicates"])
        self.significance = button("Significant?", partial(SignificanceDialog, session))
        self.significance.setSizePolicy(self.compare.sizePolicy())
        # Alerts come and go as the case is reviewed. Their room stays, or the narrative would jump under the pointer.
        self._alerts = container(row(self.alert, self.significance, self.compare))
        self.text_side = TabbedPages(session, "Text side", TEXT_TABS)
        self.case_side = TabbedPages(session, "Case side", CASE_TABS)
        self.text_side.page("text")
        self.side = self.case_side.page("case")
        halves = QSplitter(childrenCollapsible=False, handleWidth=1)
        for half in (self.text_side, self.case_side):
            halves.addWidget(half)
        halves.setSizes([1000, 1000])
        heading = column(row(self.title, STRETCH, self.clock), self._alerts, margin=8, gap=0)
        self.setLayout(box := column(heading, halves, gap=0))
        box.setStretchFactor(halves, 1)
        session.problem_wanted.connect(self.case_side.reveal)
        self._duplicates: list[int] = []
        self.seeking = BackgroundTask(self, self._seek, self._found, partial(show_error, self))
        session.opened.connect(self._opened)
        session.changed.connect(self._show)

    def _opened(self) -> None:
        self._duplicates = []
        self._alerts.setMinimumHeight(max(self.compare.sizeHint().height(), 2 * self.fontMetrics().lineSpacing()))
        self.seeking.trigger_soon()

    def _seek(self, progress: Progress) -> tuple[int | None, list[int]]:
        """Comparing thirty cases takes as long as all the rest of opening one."""
        if not (review := self._session.review):
            return None, []
        return review.number, [other.number for other, _ in likely_duplicates(self._session.workspace, review)]

    def _found(self, result: tuple[int | None, list[int]]) -> None:
        if self._session.review and self._session.review.number == result[0]:
            self._duplicates = result[1]
            self._show()
        elif self._session.review:
            self.seeking.trigger()

    def _show(self) -> None:
        if not (review := self._session.review):
            return
        version = f"version {len(review.versions)}" * (len(review.versions) > 1)
        self.title.set_text(
            " · ".join(filter(None, (review.imported.id, patient_line(review.items["patient"][0]), version)))
        )
        self.clock.set_text(*_clock(review))
        duplicates = sum(f"distinct/{number}" not in review.decisions for number in self._duplicates)
        duplicates *= review.status.name != CaseStatus.CLOSED
        alerts = [*_alerts(review), *["It may be a duplicate of another case."] * bool(duplicates)]
        self.alert.set_text(" ".join(alerts))
        self.significance.setVisible(bool(deadlines.unjudged_follow_ups(review)))
        self.compare.setVisible(bool(duplicates))
        self._alerts.setMinimumHeight(max(self._alerts.minimumHeight(), self._alerts.heightForWidth(self.width() - 16)))


def due_in(due: date) -> tuple[str, str]:
    days = (due - date.today()).days
    words = "due today" if days == 0 else f"due in {days:,} d" if days > 0 else f"{-days:,} d overdue"
    return words, "danger" if days <= 3 else "quiet"


def _clock(review: Review) -> tuple[str, str]:
    status = review.status
    if status.name == CaseStatus.SUBMITTED:
        return f"Submitted on {status.submitted_on}", "good"
    if status.name == CaseStatus.CLOSED:
        return f"Closed as {display_name(status.closed_as or '')}", "quiet"
    deadline = deadlines.case_deadline(review)
    words, tone = due_in(deadline.due) if deadline.due else _WITHOUT_DUE_DATE[deadline.lacking]
    said = f"{_clock_start(review)} · {words}"
    return (f"Signed off · {said}", "good") if status.name == CaseStatus.SIGNED_OFF else (said, tone)


def _clock_start(review: Review) -> str:
    if (clock := deadlines.clock_of(review)).kind == "minor":
        return "Sent before"
    if clock.kind == "follow_up":
        return f"Follow-up of {clock.since}" if clock.since else "Follow-up with no date"
    return f"Day zero {day}" if (day := review.case.report.day_zero) else "No day zero"


def _alerts(review: Review) -> list[str]:
    found = []
    if deadlines.unjudged_follow_ups(review):
        found.append("Follow-up has come since this case was sent.")
    if review.stage == Stage.FAILED:
        found.append("The analysis failed. Read the whole narrative yourself.")
    elif review.stage != Stage.ANALYSED and review.text.text:
        found.append("Not analysed yet.")
    if review.triage and not review.triage.assessed and review.text.text:
        found.append("Not assessed: the models do not know this language.")
    if beyond := beyond_ticks(review):
        found.append(f"The narrative suggests {', '.join(map(display_name, beyond))}, which the source did not tick.")
    found += [check.message for check in checks.other_patients(review)]
    if (answer := review.decisions.get("acknowledgement")) and not answer["accepted"]:
        found.append(f"The receiver refused this case: {answer['reason'] or 'no reason was given'}")
    if change := review.decisions.get("change"):
        found.append(f"{change[0].capitalize()}: {change[1]}")
    return found
