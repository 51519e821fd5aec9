"""Commands that bring reports in and send cases out."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.intake import files
from app.operations import export_cases, import_files, import_records
from app.progress import Progress
from resources.translations import tr
from ui.commands.actions import Command
from ui.dialogs import receipts
from ui.dialogs.export_options import ExportDialog
from ui.dialogs.file_choosers import choose_files, choose_folder
from ui.dialogs.import_options import ImportDialog
from ui.dialogs.manual_entry import NewCaseDialog, PasteDialog
from ui.panels.queue import QueuePanel
from ui.session import ReviewSession
from ui.widgets.dialog import NoticeDialog


class ImportExportCommands:
    def __init__(self, session: ReviewSession, cases: QueuePanel, arrived: Callable[[], None]) -> None:
        self._session, self._queue, self._arrived = session, cases, arrived
        patterns = " ".join(f"*{suffix}" for suffix in files.SUFFIXES)
        kinds = ";;".join((tr("Reports ({patterns})", patterns=patterns), tr("All files (*)")))
        pick_files = partial(choose_files, session.window, tr("Import"), kinds, self.take)
        pick_folder = partial(choose_folder, session.window, tr("Import a folder"), lambda path: self.take([path]))
        self.menu = (
            Command("import", tr("Import files…"), pick_files, "Ctrl+O", button=tr("Import"), icon="download"),
            Command("folder", tr("Import a folder…"), pick_folder),
            Command(
                "paste",
                tr("Import pasted text…"),
                self.paste,
                "Ctrl+Shift+V",
                button=tr("Paste"),
                icon="clipboard-paste",
            ),
            Command(
                "new",
                tr("New case…"),
                partial(NewCaseDialog, session, self._open_blank),
                "Ctrl+N",
                button=tr("New case"),
                icon="plus",
            ),
            Command("export", tr("Export…"), self.export, "Ctrl+E", button=tr("Export"), apart=True, icon="upload"),
        )

    def take(self, paths: Sequence[Path]) -> None:
        ImportDialog(self._session, paths, self.receive)

    def paste(self, text: str | None = None) -> None:
        PasteDialog(self._session, QApplication.clipboard().text() if text is None else text, self._open)

    def export(self) -> None:
        ExportDialog(self._session, self._queue.selected, self._queue.numbers, self.send)

    def receive(
        self, paths: Sequence[Path], choices: files.ImportOptions | None, day_zero: str | None, quiet: bool = False
    ) -> None:
        def work(progress: Progress) -> import_records.ImportSummary:
            return import_files.import_paths(
                self._session.workspace, paths, choices, day_zero, lambda summary: progress(summary.total, 0), progress
            )

        def done(summary: import_records.ImportSummary) -> None:
            self._session.message_posted.emit(tr("Imported: {summary}", summary=summary), "quiet")
            if not quiet:
                NoticeDialog(self._session.window, tr("Import"), receipts.import_lines(summary))

        self._session.jobs.run(tr("Importing"), work, done, self._arrived)

    def send(self, request: export_cases.ExportRequest) -> None:
        def done(receipt: export_cases.ExportReceipt) -> None:
            NoticeDialog(self._session.window, tr("Export"), receipts.export_lines(self._session, request, receipt))

        self._session.jobs.run(
            tr("Exporting"), lambda progress: export_cases.export(self._session.workspace, request, progress), done
        )

    def _open(self, number: int) -> None:
        self._session.open(number)
        self._arrived()

    def _open_blank(self, number: int) -> None:
        self._open(number)
        self._session.form_wanted.emit("patient", [], "", [])
