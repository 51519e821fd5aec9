"""Commands on the workspace as a whole."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.operations import verify_workspace
from app.settings import Settings
from resources.translations import tr, tr_context
from ui.commands.actions import Command, Scope
from ui.dialogs.backups import BackupsDialog
from ui.dialogs.code_wordings import CodeWordingsDialog
from ui.dialogs.packs import PackDialog
from ui.dialogs.reviewers import ReviewersDialog
from ui.dialogs.settings import SettingsDialog
from ui.lock import LockScreen
from ui.refresh import RefreshCoordinator
from ui.session import ReviewSession
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line


class WorkspaceCommands(QObject):
    # These need what is outside the window.
    another_wanted = Signal()
    restore_wanted = Signal()
    encryption_wanted = Signal()
    removal_wanted = Signal(str)

    def __init__(self, session: ReviewSession, refresher: RefreshCoordinator, lock: LockScreen) -> None:
        super().__init__(session)
        self._session, self._refresher, self._lock = session, refresher, lock
        session.settings_wanted.connect(lambda name: SettingsDialog(session, self.save_settings).reveal(name))
        backups = partial(BackupsDialog, session, partial(self._when_free, self.restore_wanted.emit))
        self.menu = (
            Command(
                "lock", tr("Lock, or change reviewer"), lock.lock, "Ctrl+L", Scope.KEEPS_TYPING | Scope.NOT_IN_DEMO
            ),
            Command("reviewers", tr("Reviewers and passphrases…"), self.reviewers, scope=Scope.NOT_IN_DEMO),
            Command("backups", tr("Backups…"), backups, scope=Scope.NOT_IN_DEMO),
            Command("wordings", tr("Code by wording…"), partial(CodeWordingsDialog, session)),
            Command("pack", tr("Model pack…"), partial(PackDialog, session, refresher.restart)),
            Command("verify", tr("Check the store and its audit trail"), self.verify),
            Command("workspace", tr("Open another workspace…"), self.another_wanted.emit, apart=True),
        )

    def open_settings(self, first: bool = False) -> None:
        SettingsDialog(self._session, self.save_settings, first)

    def save_settings(self, settings: Settings, seen: Settings | None = None) -> None:
        change = partial(self._session.workspace.change_settings, settings, seen=seen)
        self._session.jobs.run(tr("Applying the settings"), change, after=self._refresher.restart)

    def reviewers(self) -> None:
        session = self._session
        if session.workspace.shared or session.workspace.database.protected:
            dialog = ReviewersDialog(session.window, session.workspace, self._remove_reviewer)
            dialog.finished.connect(self._lock.read_minutes)
            dialog.rights_changed.connect(session.reload)
            dialog.rights_changed.connect(self._refresher.cases_changed)
        else:
            why = tr(
                "This workspace is not encrypted. It has no passphrases, and its reviewer is whoever is logged in."
            )
            encrypt = partial(self._when_free, self.encryption_wanted.emit)
            NoticeDialog(session.window, tr("Reviewers"), [Line(why)], (tr("Encrypt it…"), encrypt))

    def verify(self) -> None:
        self._session.jobs.run(
            tr("Checking"), partial(verify_workspace.verify, self._session.workspace), self._verified
        )

    def _remove_reviewer(self, name: str) -> None:
        self._session.attempt(lambda: self._when_free(partial(self.removal_wanted.emit, name)))

    def _when_free(self, act: Callable[[], object]) -> None:
        self._session.jobs.require_free()
        act()

    def _verified(self, found: list[str]) -> None:
        lines = [Line(fault, "danger") for fault in found[:200]] or [
            Line(tr("The store and its audit trail are intact."))
        ]
        NoticeDialog(self._session.window, tr_context("noun", "Check"), lines)
