"""The workspace's backups, and where they go."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QListWidget
from shiboken6 import isValid

from app.errors import UserError
from app.operations import back_up
from app.store.local.backups import Backup
from resources.translations import tr
from ui.dialogs.file_choosers import choose_folder
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, row
from ui.widgets.dialog import Dialog


class BackupsDialog(Dialog):
    def __init__(self, session: ReviewSession, restore: Callable[[], object]) -> None:
        self._backups = back_up.backups_of(workspace := session.workspace)
        super().__init__(session.window, tr("Backups"), None, tr("Close"))
        self._workspace, self._jobs = workspace, session.jobs
        self.list, self.where = QListWidget(), PlainLabel(wrap=True)
        self.list.setAccessibleName(tr("Backups"))
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.acts = {
            tr("Back up now"): self._back_up,
            tr("Keep them on another drive…"): lambda: choose_folder(self, tr("Keep backups in"), self.set_drive),
            tr("Keep them in the workspace"): lambda: self.set_drive(None),
            tr("Restore…"): lambda: self.attempt(restore),
        }
        self._buttons = [button(label, act) for label, act in self.acts.items()]
        how = (
            tr("A backup is made each hour of work, and when you quit. It is encrypted as the workspace is.")
            if workspace.database.protected
            else tr("A backup is made each hour of work, and when you quit. It is not encrypted, like the workspace.")
        )
        hint = PlainLabel(how, "quiet", wrap=True)
        self.present(hint, self.where, row(self.list, column(*self._buttons, STRETCH)), size=(640, 380))
        self._show()

    def set_drive(self, drive: Path | None) -> None:
        try:
            back_up.set_drive(self._workspace, drive)
        except UserError as error:
            self.refuse(str(error))
        else:
            self._back_up()

    def _back_up(self) -> None:
        try:
            self._jobs.run(tr("Backing up"), lambda tell: back_up.run_now(self._workspace, progress=tell), self._made)
        except UserError as error:
            self.refuse(str(error))

    def _made(self, backup: Backup) -> None:
        if isValid(self):  # it may have been closed meanwhile
            self._show()
            self.refuse(back_up.location_warning(self._workspace, backup) or "")

    def _show(self) -> None:
        if chosen := self._backups.chosen:
            self.where.set_text(tr("They go to {folder}", folder=chosen), "text")
        else:
            self.where.set_text(tr("They are on the workspace's own disk, and would be lost with it."), "warning")
        self._buttons[2].setEnabled(bool(chosen))
        self.list.clear()
        self.list.addItems([str(backup) for backup in self._backups.all()])
