"""The strip that guides a newcomer through a first case. Its step follows from the case, however the user got there."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.case.states import CaseStatus, Stage
from app.operations.export_cases import was_exported_signed
from app.review import approval
from app.store import queue
from resources.translations import tr, tr_plural
from ui import theme
from ui.manual.window import manual_window
from ui.panels.queue import QueuePanel
from ui.session import ReviewSession
from ui.widgets.basic import IconLabel, PlainLabel, button, column, icon_button, row


class Step(NamedTuple):
    title: str
    topic: str
    command: str = ""  # of the window, for the strip's button


STEPS = {
    "import": Step(tr("Bring in a report"), "manual/import.md", "import"),
    "open": Step(tr("Open a case"), "manual/inbox.md", "inbox"),
    "check": Step(tr("Check the proposal against the text"), "manual/review.md#check-the-proposal-against-the-text"),
    "decide": Step(tr("Accept or correct each row"), "manual/review.md#accept-or-reject", "next"),
    "seriousness": Step(tr("Confirm the seriousness"), "manual/review.md#confirm-the-seriousness", "grid"),
    "sign_off": Step(tr("Sign the case off"), "manual/sign-off.md"),
    "export": Step(tr("Export the case"), "manual/export.md", "export"),
}
_DONE = Step(tr("You have finished your first case"), "manual/export.md#record-the-submission")
_SIGNED = (CaseStatus.AWAITING_APPROVAL, CaseStatus.SIGNED_OFF, CaseStatus.SUBMITTED)


class FirstCaseGuide(QWidget):
    """Its height never changes, so the page under it stays where it is."""

    def __init__(self, session: ReviewSession, cases: QueuePanel, page: Callable[[], str]) -> None:
        super().__init__()
        self._session, self._queue, self._page = session, cases, page
        self.step = ""
        # Signing opens the next case, while the guide stays with the one that is still to be exported.
        self._followed: int | None = None
        self._checked: set[int] = set()
        self.title, self.advice = PlainLabel(bold=True), PlainLabel()
        self._marks = [IconLabel(size=12) for _ in STEPS]
        self.act = button("", lambda: session.actions[STEPS[self.step].command].trigger())
        self.act.setAccessibleName(tr("Do this step"))
        self.act.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.read_more = icon_button("book-open", tr("Read about this step in the manual"), self._read_more)
        self.close_button = icon_button("x", tr("Close the guide. The Help menu starts it again."), self.dismiss)
        for each in (self.read_more, self.close_button):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        words = column(row(row(*self._marks, gap=3), self.title, gap=theme.GAP), self.advice, gap=1)
        self.title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setLayout(box := row(words, self.act, self.read_more, self.close_button))
        box.setStretchFactor(words, 1)
        box.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.MARGIN, theme.TIGHT)
        self.setFixedHeight(2 * self.fontMetrics().height() + 3 * theme.TIGHT)
        theme.styled(self, "guide")
        self.hide()
        for changed in (session.changed, cases.listed, session.jobs.finished):
            changed.connect(self.refresh)
        session.selected.connect(self._looked)

    def offer(self) -> None:
        """Starts, unless this user of the computer has ever closed or finished it."""
        if not _ended_marker().exists():
            self.start()

    def start(self) -> None:
        self.step, self._followed, self._checked = "", None, set()
        self.show()
        self.refresh()

    def dismiss(self) -> None:
        self.hide()
        _remember_the_end()

    def refresh(self) -> None:
        if self.isHidden() or self.step == "done":
            return
        self.step, advice = self._after_signing() or self._before_signing()
        step, reached = STEPS.get(self.step, _DONE), [*STEPS, "done"].index(self.step)
        counted = tr("Your first case, step {n} of {total}: {step}", n=reached + 1, total=len(STEPS), step=step.title)
        self.title.set_text(step.title if step is _DONE else counted)
        self.advice.set_text(advice)
        for at, mark in enumerate(self._marks):
            mark.set_icon("circle-check" if at < reached else "circle", "accent" if at <= reached else "faint")
        self.act.setVisible(step.command not in ("", self._page()))
        if step.command:
            self.act.setText(self._session.actions[step.command].text())
        if step is _DONE:
            _remember_the_end()

    def _after_signing(self) -> tuple[str, str] | None:
        workspace, number = self._session.workspace, self._followed
        if number is None or (line := queue.lines(workspace, [number])[number]).status not in _SIGNED:
            return None
        if line.status == CaseStatus.AWAITING_APPROVAL:
            return "done", tr("{case} can be exported once a second person has approved it.", case=line.case_number)
        if line.status == CaseStatus.SUBMITTED:
            return "done", tr("{case} is marked as submitted, so its clock has stopped.", case=line.case_number)
        if was_exported_signed(workspace, number):
            return "done", tr("Send the file yourself, then mark the case as submitted to stop its clock.")
        return "export", tr(
            "{case} is signed. Export it as Excel or CIOMS, or as E2B once MedDRA is loaded.", case=line.case_number
        )

    def _before_signing(self) -> tuple[str, str]:
        review = self._session.review
        if not review or review.status.name != CaseStatus.TO_REVIEW or self._page() != "case":
            if self._queue.counts.get(CaseStatus.TO_REVIEW):
                return "open", tr("Double-click a case in the inbox. The riskiest are at the top.")
            return "import", tr("Drop a letter, an e-mail or a sheet on this window, or paste a report's text.")
        self._followed = review.number
        if review.stage in (Stage.WAITING, Stage.TRIAGED):
            return "check", tr("Read the report on the left while Caselight works out its proposal.")
        if review.open_items and review.number not in self._checked and not review.decisions:
            return "check", tr(
                "Read the report on the left. Then click a value on the right to see where it came from."
            )
        if review.open_items:
            return "decide", tr_plural(
                "{n} row is left. The tick accepts it and the cross rejects it. Click a value twice to change it.",
                "{n} rows are left. The tick accepts a row and the cross rejects it. Click a value twice to change it.",
                len(review.open_items),
            )
        if not review.seriousness_confirmed:
            return "seriousness", tr("Tick the criteria that apply, then confirm them. Do so even if none applies.")
        if approval.is_required(review):
            return "sign_off", tr("Settle what the list under the case still asks for, then press Send for approval.")
        return "sign_off", tr("Settle what the list under the case still asks for, then press Sign off.")

    def _looked(self) -> None:
        session = self._session
        if self.step == "check" and (session.span or session.item):
            self._checked.add(session.current.number)
            self.refresh()

    def _read_more(self) -> None:
        manual_window().open(STEPS.get(self.step, _DONE).topic)


def _ended_marker() -> Path:
    """With the user's data and not in a workspace, so that it also holds for the demo and the next workspace."""
    return user_data_path("Caselight", appauthor=False) / "guide ended"


def _remember_the_end() -> None:
    with suppress(OSError):  # a read-only profile does without
        _ended_marker().parent.mkdir(0o700, parents=True, exist_ok=True)
        _ended_marker().touch(0o600)
