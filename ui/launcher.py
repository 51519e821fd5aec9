"""Takes a reviewer from the name of a workspace to its window, and out again."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from app import error_reporting
from app.errors import UserError
from app.io.atomic_files import atomic_write
from app.operations import back_up, reviewers
from app.store import location
from app.store.local.cloud_folders import CloudFolderError
from app.store.local.database import exists
from app.store.login import Locked
from app.store.workspace import Workspace
from resources.translations import tr
from ui.dialogs.file_choosers import choose_folder
from ui.dialogs.recovery import RecoveryKeyDialog
from ui.dialogs.workspace_access import (
    EncryptDialog,
    MoveDialog,
    NewWorkspaceDialog,
    Opened,
    RemoveReviewerDialog,
    RestoreDialog,
    UnlockDialog,
)
from ui.help_key import HelpKey
from ui.widgets.dialog import NoticeDialog, PickerDialog, QuestionDialog
from ui.widgets.outline import Line
from ui.window import Window

_HOME = user_data_path("Caselight", appauthor=False)
_LAST = "last workspace.txt"


def default_location() -> str:
    """The workspace that was last chosen in the window, or else the one in the user's data folder."""
    return _remembered() or str(_HOME / "Workspace")


def _remembered() -> str | None:
    with suppress(OSError, UnicodeError):
        return (_HOME / _LAST).read_text("utf-8")
    return None


def _unused_folder() -> Path:
    names = ("Workspace" if number == 1 else f"Workspace {number}" for number in count(1))
    return next(_HOME / name for name in names if not (_HOME / name).exists())


class Launcher(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.windows: list[Window] = []
        # Without a parent, nothing else holds it.
        self.dialog: QDialog | None = None
        # A backup on the way to a restore could push out the very one that is wanted.
        self._rewriting = False
        self._help_key = HelpKey(self)

    def enter(self, place: location.Location, then: Callable[[Workspace], object] | None = None) -> None:
        """Asks only for what the environment's login, or none, is not enough for."""
        opened = then or self.show
        try:
            workspace = Workspace(place, create=True)
        except CloudFolderError as error:
            self.dialog = move = MoveDialog(
                location.folder(place), self._show_and_remember, error.service, _unused_folder()
            )
            move.offer({tr("Another…"): partial(self.choose, move)})
        except UserError as error:
            new = isinstance(error, Locked) and isinstance(place, Path) and not exists(place)
            self.dialog = access_dialog = (
                NewWorkspaceDialog(place, opened) if new and isinstance(place, Path) else UnlockDialog(place, opened)
            )
            access_dialog.offer({tr("Another…"): partial(self.choose, access_dialog)})
            if isinstance(place, Path):
                access_dialog.offer({tr("Restore…"): partial(self._rewrite, RestoreDialog, place, access_dialog)})
            if not isinstance(error, Locked):
                error_reporting.print_error(str(error))
                access_dialog.refuse(str(error))
            elif new and str(place) == _remembered():
                access_dialog.refuse(
                    tr("The workspace that you last chose is not there. If it is on another drive, connect that.")
                )
        else:
            opened(workspace)

    def show(self, workspace: Workspace, demo: bool = False) -> Window:
        self.windows.append(window := Window(workspace, demo))
        window.workspace_commands.another_wanted.connect(partial(self.choose, window))
        window.workspace_commands.restore_wanted.connect(
            partial(self._rewrite, RestoreDialog, workspace.folder, window)
        )
        window.workspace_commands.encryption_wanted.connect(
            partial(self._rewrite, EncryptDialog, workspace.folder, window)
        )
        window.workspace_commands.removal_wanted.connect(partial(self._remove_reviewer, window))
        window.closed.connect(partial(self._leave, window, demo))
        window.guide.offer()
        window.show()

        def set_up() -> None:
            if not workspace.set_up and window in self.windows:
                window.workspace_commands.open_settings(first=True)

        if not demo and reviewers.recovery_key_owed(workspace):
            RecoveryKeyDialog(window, workspace).finished.connect(set_up)
        else:
            set_up()
        return window

    def choose(self, parent: QWidget) -> None:
        def go(typed: str | Path) -> None:
            place = location.locate(typed)
            self.enter(place, self._show_and_remember)
            if isinstance(parent, QDialog):
                parent.close()

        def on_a_server(typed: str) -> None:
            go(typed if "://" in typed else f"postgresql://{typed}")

        hint = tr("As postgresql://server/database. An empty database becomes a workspace.")
        address = {tr("Address"): ""}
        options = {
            tr("A folder on this computer…"): lambda: choose_folder(parent, tr("Open or create a workspace"), go),
            tr("A team's server…"): lambda: QuestionDialog(parent, tr("A team's server"), hint, address, on_a_server),
        }
        PickerDialog(parent, tr("Open or create a workspace"), list(options.items())).resize(420, 220)

    def _show_and_remember(self, workspace: Workspace) -> None:
        self.show(workspace)
        with suppress(OSError, UserError):  # a convenience, which a read-only profile does without
            _HOME.mkdir(0o700, parents=True, exist_ok=True)
            with atomic_write(_HOME / _LAST) as file:
                file.write(location.without_password(workspace.place).encode())

    def _remove_reviewer(self, window: Window, name: str) -> None:
        workspace = window.session.workspace
        needing = reviewers.needing_passphrases(workspace, name)
        access_dialog = partial(RemoveReviewerDialog, name=name, remover=workspace.reviewer, needing=needing)
        self._rewrite(access_dialog, workspace.folder, window)

    def _rewrite(self, kind: Callable[[Path, Opened], QDialog], folder: Path, parent: QWidget) -> None:
        """These replace the database, so its window closes first."""
        access_dialog = kind(folder, self.show)
        self._rewriting = True
        closed, self._rewriting = parent.close(), False
        if closed:
            self.dialog = access_dialog
            access_dialog.rejected.connect(lambda: self.enter(folder))
        else:
            access_dialog.close()

    def _leave(self, window: Window, demo: bool) -> None:
        self.windows.remove(window)
        window.hide()
        window.deleteLater()
        with window.session.workspace as workspace:
            try:
                made = None if demo or self._rewriting else back_up.run_if_due(workspace, timedelta())
                trouble = made and back_up.location_warning(workspace, made)
            except UserError as error:
                trouble = tr("Your work is saved. {error}", error=error)
        if trouble:
            self.dialog = NoticeDialog(None, "Caselight", [Line(trouble, "warning")])
