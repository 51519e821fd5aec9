"""The Reports page: which report, for what product and period, its preview, and its files."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QStackedWidget

from app.errors import UserError
from app.operations import make_report
from app.progress import Progress
from app.reports import compliance, periods
from app.reports.report import Report, subject_of
from app.reports.request import TITLES, Request
from app.reports.selection import product_names
from app.reports.tables import as_text
from app.store.saved_reports import SavedReport
from resources.translations import tr, tr_context
from resources.translations.formats import language_name, named_date
from resources.translations.language import LANGUAGES, current_language
from ui import theme
from ui.dialogs.delay import DelayDialog
from ui.dialogs.file_choosers import choose_target
from ui.panels.report_preview import ReportPreview
from ui.panels.top_bar import Page
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, combo_box, container, day_width, row, snug
from ui.widgets.dialog import PickerDialog
from ui.widgets.empty_state import EmptyState
from ui.widgets.tab_strip import TabStrip

_COUNTING, _OTHER_DAYS = tr("Counting for the report"), "other"
_Making = Callable[[Progress], Report]


class ReportsPage(Page):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._maker = session, make_report.ReportMaker(session.coder)
        self._waiting: _Making | None = None
        self._counted: _Making | None = None
        self._own_period = False  # until the reviewer chooses one, each report has its usual period
        self._answered = False  # whether the last count came to its end
        # What the fields held when the report was last asked for, and the earlier report that they were filled from.
        self._asked: tuple[str, ...] = ()
        self._earlier: SavedReport | None = None
        self.kinds = TabStrip(tr("Kind of report"), dict(TITLES.items()))
        self.product = combo_box(tr("Product"), {"": ""})
        self.product.setEditable(True)
        self.product.setInsertPolicy(self.product.InsertPolicy.NoInsert)
        self.period = combo_box(tr("Period"), {**periods.NAMES, _OTHER_DAYS: tr("Other days")})
        self.since, self.until, self.as_of = (
            QLineEdit(placeholderText=e) for e in (tr("First case"), tr("Cut-off"), tr("Now"))
        )
        self.by = combo_box(tr("Grouping"), {"ward": tr("By ward"), "reporter": tr("By reporter")})
        self.preview, self.empty, self._stack = ReportPreview(), EmptyState("clipboard-list"), QStackedWidget()
        self.earlier = button(tr("Earlier reports…"), lambda: session.attempt(self._offer_earlier), "history")
        names = {each: language_name(each, in_itself=True) for each in LANGUAGES}
        self.language = snug(combo_box(tr("Language of the file"), names, current_language()))
        self.language.setToolTip(tr("Language of the file"))
        self.excel = button(tr("Excel…"), partial(self._choose_file, ".xlsx"), "file-spreadsheet")
        self.pdf = button(tr("PDF…"), partial(self._choose_file, ".pdf"), "file-text", primary=True)
        self.explaining = button(tr("Give a reason…"), lambda: session.attempt(self._ask_reason))
        self._lay_out()
        self._take_period()
        self._connect()

    @property
    def is_counting(self) -> bool:
        job = self._session.jobs.job
        return bool((self._waiting and self.isVisible()) or (job and job.title == _COUNTING))

    def enter(self) -> None:
        self.setFocus()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """A count that nobody waits for must not hold up an import or another page."""
        jobs = self._session.jobs
        if not event.spontaneous() and jobs.job and jobs.job.title == _COUNTING:
            self._waiting = self._waiting or self._counted
            jobs.stop()
            jobs.finished.emit()

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._start)

    def refresh(self) -> None:
        self._asked = self._fields()
        self.by.setVisible(self.kinds.current == "summary")
        if self._earlier:
            self._make(partial(self._maker.again, self._earlier.id))
            return
        kind, product, since, until, as_of, by = self._asked
        order = self._session.workspace.settings.date_order

        def make(progress: Progress) -> Report:
            days = periods.typed_day(since, order), periods.typed_day(until, order, last=True)
            request = Request(kind, product or None, *days, by)  # type: ignore[arg-type]
            return self._maker.make(request, periods.typed_day(as_of, order, last=True), progress)

        self._make(make)

    def write(self, report: Report, target: Path) -> None:
        said = tr("Report {id} is written to {target}", id=report.id, target=target)
        work = partial(make_report.write, self._session.workspace, report, target, language=self.language.currentData())
        start = partial(self._session.jobs.run, tr("Writing the report"), work)
        self._session.attempt(partial(start, lambda _: self._session.message_posted.emit(said, "quiet")))

    def _lay_out(self) -> None:
        digit = self.fontMetrics().horizontalAdvance("0")
        self.product.setFixedWidth(30 * digit)
        for box in (self.period, self.by):
            snug(box)
        for field, name in (
            (self.since, tr_context("period", "From")),
            (self.until, tr_context("period", "To")),
            (self.as_of, tr("Cut-off")),
        ):
            field.setAccessibleName(name)
            field.setFixedWidth(day_width(self) + 3 * digit)
        self.as_of.setToolTip(tr("Count the cases as they were at the end of this day"))
        if typed := self.product.lineEdit():
            typed.setPlaceholderText(tr("All products"))
        if completer := self.product.completer():
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        files = row(self.earlier, self.language, self.excel, self.pdf, margin=theme.TIGHT, gap=theme.GAP)
        kinds = row(self.kinds, STRETCH, files)
        kinds.setContentsMargins(theme.TIGHT, 0, theme.GAP, 0)
        named = (
            row(PlainLabel(label, "quiet"), *parts, gap=theme.GAP)
            for label, *parts in (
                (tr("Product"), self.product),
                (
                    tr("Period"),
                    self.period,
                    self.since,
                    PlainLabel(tr_context("between two dates", "to"), "quiet"),
                    self.until,
                ),
                (tr("Cut-off"), self.as_of),
            )
        )
        choices = row(*named, self.by, STRETCH, gap=theme.WIDE)
        choices.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)
        self.preview.tools.addWidget(self.explaining)
        for each in (self.empty, self.preview):
            self._stack.addWidget(each)
        self.setLayout(page := column(theme.styled(container(kinds), "bar"), choices, self._stack, gap=0))
        page.setStretchFactor(self._stack, 1)

    def _connect(self) -> None:
        self.kinds.currentChanged.connect(self._kind_changed)
        self.period.activated.connect(self._period_chosen)
        for box in (self.product, self.period, self.by):
            box.activated.connect(self._changed)
        for field in (self.since, self.until):
            field.textEdited.connect(self._days_typed)
        for typed in filter(None, (self.since, self.until, self.as_of, self.product.lineEdit())):
            typed.editingFinished.connect(self._changed)
        self.preview.case_opened.connect(lambda number: self._session.attempt(partial(self._session.open, number)))
        # The runner says that a job has finished before that job's own handlers have run.
        self._session.jobs.finished.connect(lambda: QTimer.singleShot(0, self, self._start))

    def _fields(self) -> tuple[str, ...]:
        typed = (self.product.currentText(), self.since.text(), self.until.text(), self.as_of.text())
        return self.kinds.current, *(each.strip() for each in typed), self.by.currentData()

    def _kind_changed(self) -> None:
        if not self._own_period:
            self._show_period("last_month" if self.kinds.current == "summary" else "last_12_months")
            self._take_period()
        self._changed()

    def _period_chosen(self) -> None:
        self._own_period = True
        self._take_period()

    def _days_typed(self) -> None:
        self._own_period = True
        self._show_period(_OTHER_DAYS)

    def _show_period(self, name: str) -> None:
        self.period.setCurrentIndex(self.period.findData(name))

    def _take_period(self) -> None:
        if days := periods.usual(date.today()).get(self.period.currentData()):
            self.since.setText(as_text(days[0]))
            self.until.setText(as_text(days[1]))

    def _changed(self) -> None:
        if self._fields() != self._asked:
            self._earlier = None
            self.refresh()

    def _make(self, making: _Making) -> None:
        """It takes the place of a count that is under way, and waits for any other job."""
        self._waiting, job = making, self._session.jobs.job
        self._offer_files(False)
        if job and job.title == _COUNTING:
            self._session.jobs.cancel()
        elif job:
            self._say(tr("Waiting"), tr("{job} is under way. The report follows when that is done.", job=job.title))
        self._start()

    def _start(self) -> None:
        if not (making := self._waiting) or self._session.jobs.job or not self.isVisible():
            return

        def work(progress: Progress) -> tuple[Report, list[str]] | UserError:
            try:
                report = making(progress)
            except UserError as error:
                return error
            return report, product_names(report.selection.snapshot, report.selection.basis.register)

        self._counted, self._waiting, self._answered = making, None, False
        if self._stack.currentWidget() is self.empty:
            self._say(tr("Counting the signed cases"), "")
        self._session.jobs.run(_COUNTING, work, self._show, lambda: QTimer.singleShot(0, self, self._ended))

    def _ended(self) -> None:
        """No figures stay under choices that they were not made for."""
        if not (self.is_counting or self._answered):
            self._say(tr("The counting was stopped"), tr("Turn to this page again, or change a choice, to count anew."))

    def _show(self, result: tuple[Report, list[str]] | UserError) -> None:
        self._answered = True
        if self._waiting:
            return
        if isinstance(result, UserError):
            self._say(tr("This report cannot be made"), str(result))
            return
        report, names = result
        self._offer_products(names)
        if not report.has_cases:
            self._say(
                tr("No signed cases"),
                tr("A report counts the cases that were signed off at its cut-off, and none was."),
            )
            return
        self._stack.setCurrentWidget(self.preview)
        self.preview.show_report(report)
        self.explaining.setVisible(report.request.kind == "compliance")
        # A reason that is given now is not in a report of an earlier cut-off.
        self.explaining.setEnabled(not self.as_of.text().strip())
        self._offer_files(True)
        if self.hasFocus():
            self.preview.table.setFocus()

    def _say(self, title: str, hint: str) -> None:
        self.empty.title.set_text(title)
        self.empty.hint.set_text(hint)
        self._stack.setCurrentWidget(self.empty)

    def _offer_products(self, names: list[str]) -> None:
        if ["", *names] != [self.product.itemText(place) for place in range(self.product.count())]:
            typed = self.product.currentText()
            self.product.clear()
            self.product.addItems(["", *names])
            self.product.setEditText(typed)

    def _offer_files(self, offered: bool) -> None:
        self.excel.setEnabled(offered)
        self.pdf.setEnabled(offered)

    def _choose_file(self, suffix: str) -> None:
        self._changed()  # where a click takes no focus, what was just typed has not been counted yet
        if (report := self.preview.report) and not self.is_counting:
            choose_target(self, Path(make_report.suggested_name(report, suffix)), partial(self.write, report))

    def _ask_reason(self) -> None:
        view = self.preview.cases if self.preview.cases.isVisible() else self.preview.table
        if not (late := [(each.case, each.late) for each in view.selected_rows if each.case and each.late]):
            self.preview.turn_to(compliance.late_title())
            raise UserError(tr("Select the late reports first."))
        DelayDialog(self._session, late, self.refresh)

    def _offer_earlier(self) -> None:
        if not (saved := make_report.saved(self._session.workspace)):
            raise UserError(
                tr("No report has been written yet. Each one that you save as Excel or PDF is listed here.")
            )
        options = [(_described(each), partial(self._open_earlier, each)) for each in saved]
        PickerDialog(self, tr("Make an earlier report again"), options).resize(820, 440)

    def _open_earlier(self, saved: SavedReport) -> None:
        request = saved.request
        self.kinds.blockSignals(True)
        self.kinds.choose(request.kind)
        self.kinds.blockSignals(False)
        self.product.setEditText(request.product or "")
        self._days_typed()
        for field, day in ((self.since, request.since), (self.until, request.until), (self.as_of, saved.cut_off.day)):
            field.setText(as_text(day))
        self.by.setCurrentIndex(self.by.findData(request.by))
        self._earlier = saved
        self.refresh()


def _described(saved: SavedReport) -> str:
    written = tr("written on {day} by {by}", day=named_date(date.fromisoformat(saved.at[:10])), by=saved.by)
    parts = TITLES[saved.request.kind], subject_of(saved.request, saved.cut_off), written, saved.id
    return " · ".join(parts)
