"""Makes a periodic report, writes it as Excel or PDF, and makes an earlier one again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

from app.errors import UserError
from app.export import report_pdf, report_workbook
from app.io.atomic_files import atomic_write, portable_name
from app.operations.coding import Coder
from app.operations.export_cases import refuse_workspace_file
from app.progress import Progress, no_progress
from app.reports import report as reports
from app.reports.report import Report
from app.reports.request import CutOff, Request
from app.reports.selection import basis_of
from app.reports.snapshot import Snapshot
from app.review import timeliness
from app.review.actions import Action
from app.review.decisions import now
from app.review.timeliness import Sending
from app.store import saved_reports, snapshot
from app.store.case_rows import load
from app.store.saved_reports import SavedReport
from app.store.workspace import Workspace
from resources.translations import tr
from resources.translations.language import ENGLISH, current_language, speaking

WRITERS = {".xlsx": report_workbook.write_report, ".pdf": report_pdf.write_report}


class ReportMaker:
    """It keeps the cases of the last cut-off, so that another product or period does not read them again."""

    def __init__(self, coder: Coder) -> None:
        self._coder, self._workspace = coder, coder.workspace
        self._last: Snapshot | None = None

    def make(self, request: Request, as_of: date | None = None, progress: Progress = no_progress) -> Report:
        """From the cases at the end of the day `as_of`, or else as they are now."""
        cases = self._snapshot(snapshot.cut_off(self._workspace.database, as_of), request, progress)
        return reports.build(request, cases, basis_of(cases, self._workspace.settings, self._coder.meddra()))

    def again(self, report_id: str, progress: Progress = no_progress) -> Report:
        with self._workspace.database.reading() as connection:
            record, basis = saved_reports.get(connection, report_id)
        report = reports.build(record.request, self._snapshot(record.cut_off, record.request, progress), basis)
        if report.id != record.id:
            raise UserError(
                tr(
                    "Report {id} no longer comes out with the same figures. Either the workspace is damaged, "
                    "which verifying it shows, or this version of Caselight counts differently.",
                    id=record.id,
                )
            )
        return report

    def _snapshot(self, cut_off: CutOff, request: Request, progress: Progress) -> Snapshot:
        if not self._last or self._last.cut_off != cut_off:
            self._last = snapshot.read(self._workspace.database, cut_off, progress)
        if request.kind == "compliance" and self._last.duties is None:
            self._last = replace(self._last, duties=snapshot.duties(self._workspace.database, cut_off, progress))
        return self._last


def saved(workspace: Workspace) -> list[SavedReport]:
    with workspace.database.reading() as connection:
        return saved_reports.listed(connection)


def explain_delays(workspace: Workspace, late: Sequence[tuple[int, Sending]], reason: str) -> None:
    """Gives these reports, each with its case's number, one reason. It is stored for all or for none."""
    with workspace.database.writing() as connection:
        for number, sending in late:
            workspace.apply_within(connection, load(connection, [number])[0], timeliness.explain(sending, reason))


def suggested_name(report: Report, suffix: str) -> str:
    parts = (report.title.lower(), report.request.product, str(report.selection.until))
    return portable_name("-".join(" ".join(filter(None, parts)).split()) + suffix)


def check_target(workspace: Workspace, target: Path) -> None:
    if target.suffix.lower() not in WRITERS:
        raise UserError(tr("A report is written as Excel or PDF. End the file's name in .xlsx or .pdf."))
    refuse_workspace_file(workspace, target)


def write(
    workspace: Workspace, report: Report, target: Path, progress: Progress = no_progress, language: str | None = None
) -> None:
    """It is recorded as the file gets its name, so that no report exists that cannot be made again."""
    check_target(workspace, target)
    if not report.has_cases:
        raise UserError(tr("No case was signed off at the cut-off, and a report counts only signed cases."))

    @contextmanager
    def recording() -> Iterator[None]:
        with speaking(ENGLISH):
            action = Action.of(
                "make_report", report=report.id, title=report.title, subject=report.subject, file=target.name
            )
        with workspace.recording(action) as connection:
            entry = SavedReport(report.id, report.request, report.cut_off, workspace.reviewer, now())
            saved_reports.add(connection, entry, report.selection.basis)
            yield

    language = language or current_language()
    same = language == current_language()
    with atomic_write(target, recording()) as out, speaking(language):
        WRITERS[target.suffix.lower()](report if same else report.reworded(), out, progress)
