"""Commands on the cases that are selected in the inbox."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from app.case.fields import FIELD_BY_NAME, REPORT_TYPES, display_name, parse_value
from app.errors import UserError
from app.operations import several_cases
from app.operations.several_cases import Batch, Task
from app.review import site_defaults
from app.review.verbs.status import CLOSINGS
from resources.translations import formats, tr, tr_context, tr_plural
from ui.commands.actions import Command
from ui.dialogs.several_cases import SeveralCasesDialog, receipt_lines
from ui.panels.queue import QueuePanel
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, combo_box
from ui.widgets.dialog import NoticeDialog, PickerDialog

# In the inbox, the keys of these commands for the open case act on the selected cases instead.
IN_THE_INBOX = {
    "seriousness": "confirm_selected",
    "sign_off": "sign_off_selected",
    "close": "close_selected",
    "reopen": "reopen_selected",
    "submit": "submit",
    "analyse": "analyse",
}
_LEFT_OUT = tr("A case with any sign of seriousness is left out, and named afterwards.")
_REPLACING = tr("A case that has another value is left out, unless you give a reason for replacing it.")


class SeveralCasesCommands:
    def __init__(self, session: ReviewSession, cases: QueuePanel, arrived: Callable[[], None]) -> None:
        self._session, self._queue, self._arrived = session, cases, arrived
        self._last: tuple[Batch, str] | None = None
        self.menu = (
            Command("assign", tr("Assign…"), self.assign, "Ctrl+G", button=tr("Assign"), icon="user-plus"),
            Command(
                "set_day_zero", tr("Set day zero…"), self.set_day_zero, button=tr("Day zero"), icon="calendar-check"
            ),
            Command(
                "set_report_type",
                tr("Set the report type…"),
                self.set_report_type,
                button=tr("Report type"),
                icon="tag",
            ),
            Command(
                "confirm_selected",
                tr("Confirm as not serious…"),
                self.confirm,
                button=tr("Not serious"),
                apart=True,
                icon="shield-check",
            ),
            Command(
                "close_selected",
                tr_context("a case", "Close…"),
                self.close,
                button=tr_context("a case", "Close"),
                icon="archive",
            ),
            Command("sign_off_selected", tr("Sign off…"), self.sign_off, button=tr("Sign off"), icon="signature"),
            Command("reopen_selected", tr("Reopen…"), self.reopen, icon="rotate-ccw"),
            Command("left_out", tr("Show the cases that were last left out"), self.show_left_out, apart=True),
        )

    def assign(self) -> None:
        workspace, numbers = self._session.workspace, self._queue.chosen

        def give(name: str | None) -> None:
            self._start(numbers, tr_context("cases", "Assigned"), several_cases.assign(workspace, name))

        names = sorted(workspace.database.reviewers(), key=lambda name: name != workspace.reviewer)
        title = tr_plural("Assign this case to", "Assign {n} cases to", len(numbers))
        PickerDialog(
            self._session.window, title, [(name or tr("Nobody"), partial(give, name)) for name in (*names, None)]
        )

    def set_day_zero(self) -> None:
        typed, order = QLineEdit(placeholderText="2024-03-15"), self._session.workspace.settings.date_order

        def task(reason: str) -> Task:
            day = parse_value(FIELD_BY_NAME["report"]["day_zero"], typed.text(), order)
            return several_cases.set_report_field("day_zero", day, bool(reason))

        hint = tr("Day zero is when anyone in your organisation first held the report.")
        self._ask(
            tr("Set day zero"), tr("Given day zero"), (hint, _REPLACING), task, {tr("Day zero"): typed}, "optional"
        )

    def set_report_type(self) -> None:
        usual = self._session.workspace.settings.report_type
        kind = combo_box(tr("Report type"), {name: display_name(name) for name in REPORT_TYPES}, usual)

        def task(reason: str) -> Task:
            return several_cases.set_report_field("report_type", kind.currentData(), bool(reason))

        self._ask(
            tr("Set the report type"),
            tr("Given the report type"),
            (_REPLACING,),
            task,
            {tr("Report type"): kind},
            "optional",
        )

    def confirm(self) -> None:
        hints = (tr("All six criteria are ruled out in your name."), _LEFT_OUT)
        self._ask(
            tr("Confirm as not serious"),
            tr("Confirmed as not serious"),
            hints,
            lambda _: several_cases.confirm_not_serious,
        )

    def sign_off(self) -> None:
        session, workspace = self._session, self._session.workspace
        suggestions = combo_box(
            tr("Suggestions"),
            {
                False: tr("Accept the confident ones, and leave out a case with any other"),
                True: tr("Leave them, where a report lists its own drugs and reactions"),
            },
            several_cases.any_lists_its_own(workspace, self._queue.chosen),
        )
        defaults, usual = QCheckBox(tr("Take them where a report has none")), site_defaults.usual(workspace.settings)
        of_vaers = tr("A VAERS report is spontaneous, and its reporter is VAERS.")
        values = PlainLabel("\n".join(filter(None, (site_defaults.describe(usual), of_vaers))), wrap=True)
        assess = QCheckBox(tr("Take the proposed assessments in my name"))
        rows: dict[str, QWidget] = {
            tr("Suggestions"): suggestions,
            tr("Causality"): assess,
            tr("Usual values"): values,
            "": defaults,
        }

        def task(reason: str) -> Task:
            has_meddra = session.coder.has_meddra()
            return several_cases.sign_off(
                workspace,
                session.confident,
                has_meddra,
                suggestions.currentData(),
                defaults.isChecked(),
                assess.isChecked(),
            )

        hints = (
            tr("Each case is confirmed as not serious and signed in your name."),
            tr(
                "A case with any sign of seriousness, a disagreement, a failed check or a likely duplicate is "
                "left out, and named afterwards."
            ),
        )
        if workspace.settings.approval == "none":
            self._ask(tr("Sign off"), tr_context("cases", "Signed off"), hints, task, rows)
        else:
            self._ask(
                tr("Sign off"),
                tr_context("cases", "Signed"),
                (*hints, tr("A case that needs approval is sent for it.")),
                task,
                rows,
            )

    def close(self) -> None:
        kind = combo_box(tr("Close as"), {name: display_name(name) for name in CLOSINGS})

        def task(reason: str) -> Task:
            return several_cases.close(self._session.workspace, kind.currentData())

        self._ask(
            tr("Close the cases"), tr_context("cases", "Closed"), (_LEFT_OUT,), task, {tr("Close as"): kind}, "needed"
        )

    def reopen(self) -> None:
        hints = (tr("Cases that are signed off or closed go back to review."),)
        self._ask(tr("Reopen"), tr_context("cases", "Reopened"), hints, lambda _: several_cases.reopen, reason="needed")

    def show_left_out(self) -> None:
        if not self._last:
            raise UserError(tr("No case has been left out since the window was opened."))
        batch, done = self._last
        NoticeDialog(self._session.window, tr("Cases left out"), receipt_lines(self._session, batch, done))

    def _ask(
        self,
        title: str,
        done: str,
        hints: tuple[str, ...],
        task: Callable[[str], Task],
        rows: dict[str, QWidget] | None = None,
        reason: SeveralCasesDialog.Reason = "none",
    ) -> None:
        numbers = self._queue.chosen

        def start(why: str) -> None:
            self._start(numbers, done, task(why), why or None)

        SeveralCasesDialog(self._session.window, title, len(numbers), hints, rows or {}, reason, start)

    def _start(self, numbers: list[int], done: str, task: Task, reason: str | None = None) -> None:
        batch = Batch(self._session.workspace, numbers, task, reason)

        def ended() -> None:
            self._arrived()
            count, total = formats.number(batch.done), formats.number(len(numbers))
            said = tr("Saved · {done}: {count} of {total}", done=done, count=count, total=total)
            self._session.message_posted.emit(said, "quiet")
            if batch.left_out:
                self._last = batch, done
                self._queue.select({each.number for each in batch.left_out})

        def finished(_: Batch) -> None:
            if batch.left_out:
                self.show_left_out()

        self._session.jobs.run(tr("Changing the cases"), batch.run, finished, ended)
