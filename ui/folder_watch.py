"""The status bar's part for the watched folder. It imports by the clock, and opens nothing by itself."""

import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app import error_reporting
from app.operations import watch_folder
from app.operations.import_records import ImportSummary
from app.operations.watch_folder import Notices
from app.progress import Progress
from resources.translations import tr, tr_plural
from ui.dialogs import receipts
from ui.jobs import BackgroundTask
from ui.session import ReviewSession
from ui.widgets.basic import button, row
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line

_TITLE, _EVERY = tr("Watched folder"), 5


class FolderWatch(QWidget):
    """It shows only while there is something to read."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session.window)
        self._session, self._watcher = session, watch_folder.FolderWatcher(session.workspace)
        self._notices, self._trouble = Notices(), ""
        self.button = button(_TITLE, self._open)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.button))
        self.task = BackgroundTask(self, self._look, self._looked, self._failed, _EVERY)
        self._show()

    def _look(self, progress: Progress) -> tuple[ImportSummary | None, Notices]:
        return self._watcher.look(time.monotonic(), progress), watch_folder.notices(self._session.workspace)

    def _looked(self, found: tuple[ImportSummary | None, Notices]) -> None:
        """The queue learns of the new cases as it does of a colleague's, so the open case is left alone."""
        summary, self._notices, self._trouble = *found, ""
        if summary:
            self._session.message_posted.emit(
                tr("Imported from the watched folder: {summary}", summary=summary), "quiet"
            )
        self._show()

    def _failed(self, error: BaseException) -> None:
        if not self._watcher.is_watching:  # the workspace cannot be reached, which is told elsewhere
            return
        explained = isinstance(error, error_reporting.EXPLAINED)
        fault = tr("Caselight has a fault at {place}", place=error_reporting.error_location(error))
        self._trouble = str(error) if explained else fault
        self._show()

    def _show(self) -> None:
        failures, warnings = len(self._notices.failures), len(self._notices.warnings)
        if self._trouble:
            self.button.setText(tr("Watched folder: stopped"))
        elif failures:
            self.button.setText(tr_plural("Watched folder: {n} failed", "Watched folder: {n} failed", failures))
        else:
            self.button.setText(tr_plural("Watched folder: {n} to note", "Watched folder: {n} to note", warnings))
        self.setVisible(bool(self._trouble or failures or warnings))

    def _open(self) -> None:
        trouble = [Line(self._trouble, "danger", note=tr("Caselight keeps trying."))] if self._trouble else []
        shown = self._notices.translated()
        lines = [*trouble, *receipts.notice_lines(shown.failures, shown.warnings)]
        NoticeDialog(self._session.window, _TITLE, lines, (tr("Mark as read"), partial(self._read, self._notices)))

    def _read(self, notices: Notices) -> None:
        watch_folder.mark_read(self._session.workspace, notices)
        self._notices = Notices()
        self._show()
