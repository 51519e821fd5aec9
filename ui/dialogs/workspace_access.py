"""The dialogs that come before a workspace's window: to make or unlock it, or to change it while it is closed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLayout, QLineEdit, QListWidget, QWidget

from app.errors import UserError
from app.operations import reviewers
from app.store import location
from app.store.local import relocation, replacement
from app.store.local.backups import Backup, Backups
from app.store.local.database import is_encrypted
from app.store.login import Login, validate_passphrase
from app.store.workspace import Workspace
from resources.translations import tr
from ui.dialogs.file_choosers import choose_folder, path_field
from ui.dialogs.job_dialog import JobDialog
from ui.dialogs.language import LanguageDialog
from ui.widgets.basic import STRETCH, PlainLabel, button, icon_button, row
from ui.widgets.dialog import form
from ui.widgets.login import LoginForm, password_field

Opened = Callable[[Workspace], object]


class _AccessDialog(JobDialog):
    def __init__(self, title: str, confirm: str, place: location.Location, opened: Opened, new: bool = False) -> None:
        super().__init__(None, f"{title} – Caselight", confirm, opened)
        self.place = place
        self.heading, self.where = (
            PlainLabel(title, size=1.3, bold=True),
            PlainLabel(location.display_location(place), "quiet", wrap=True),
        )
        self.form = LoginForm(location.known_names(place), server=not isinstance(place, Path), new=new)

    def present(self, *parts: QWidget | QLayout | None, size: tuple[int, int] = (520, 0)) -> None:
        """The language can be chosen here, since whoever cannot read the dialog gets no further."""
        heading = row(self.heading, STRETCH, icon_button("languages", tr("Language"), partial(LanguageDialog, self)))
        super().present(heading, self.where, *parts, size=size)

    def offer(self, others: Mapping[str, Callable[[], object]]) -> None:
        for label, act in others.items():
            self.buttons.addButton(button(label, act), QDialogButtonBox.ButtonRole.ResetRole)


class UnlockDialog(_AccessDialog):
    def __init__(self, place: location.Location, opened: Opened) -> None:
        super().__init__(tr("Open the workspace"), tr("Open"), place, opened)
        self.present(self.form, STRETCH)
        self.form.passphrase.setFocus()

    def work(self) -> Callable[[], Workspace]:
        return partial(Workspace, self.place, self.form.login, create=True)

    def refuse(self, cause: str) -> None:
        super().refuse(cause)
        self.form.passphrase.selectAll()


class NewWorkspaceDialog(_AccessDialog):
    def __init__(self, folder: Path, opened: Opened) -> None:
        super().__init__(tr("New workspace"), tr("Create"), folder, opened, new=True)
        self.plain = QCheckBox(tr("Do not encrypt it: this computer's disks are encrypted"))
        self.plain.toggled.connect(self.form.setDisabled)
        why = tr(
            "Your cases will be encrypted under this passphrase. The audit trail records your work under this name."
        )
        self.present(PlainLabel(why, wrap=True), self.form, self.plain, STRETCH)
        self.form.passphrase.setFocus()

    def work(self) -> Callable[[], Workspace]:
        login = Login(encrypt=False) if self.plain.isChecked() else self.form.login
        return partial(Workspace, self.place, login, create=True)


class EncryptDialog(_AccessDialog):
    def __init__(self, folder: Path, opened: Opened) -> None:
        super().__init__(tr("Encrypt the workspace"), tr("Encrypt"), folder, opened, new=True)
        self._folder = folder
        why = tr(
            "Its backups are not encrypted, so they will be deleted, and one encrypted backup made in their place."
        )
        self.present(PlainLabel(why, wrap=True), self.form, STRETCH)
        self.form.passphrase.setFocus()

    def work(self) -> Callable[[], Workspace]:
        return partial(_after, partial(replacement.encrypt, self._folder), self._folder, self.form.login)


class RemoveReviewerDialog(_AccessDialog):
    def __init__(self, folder: Path, opened: Opened, name: str, remover: str, needing: Sequence[str]) -> None:
        """`needing` are the reviewers whose passphrases could not open the new key."""
        super().__init__(tr("Remove {name}", name=name), tr("Remove"), folder, opened)
        self._name = name
        self.form.name.removeItem(self.form.name.findText(name))
        self.form.name.setCurrentText(remover)
        why = tr(
            "{name} will no longer be able to open this workspace. Their work and its trail stay. The "
            "workspace gets a new key, which the other reviewers' passphrases open, and a new recovery key, "
            "which you will be shown.",
            name=name,
        )
        parts: list[QWidget | QLayout] = [PlainLabel(why, wrap=True), self.form]
        self.passphrases = {
            each: (password_field(tr("New passphrase")), password_field(tr("Once more"))) for each in needing
        }
        for each, (typed, again) in self.passphrases.items():
            why = tr(
                "{name} has not signed in since the upgrade. Cancel and let them do so, or give them a new passphrase.",
                name=each,
            )
            parts += [
                PlainLabel(why, "warning", wrap=True),
                form((tr("New passphrase for {name}", name=each), typed), (tr("Once more"), again)),
            ]
        self.present(*parts, STRETCH)
        self.form.passphrase.setFocus()

    def work(self) -> Callable[[], Workspace]:
        login = self.form.login
        theirs = {name: validate_passphrase(one.text(), two.text()) for name, (one, two) in self.passphrases.items()}

        def remove() -> Workspace:
            with Workspace(self.place, login) as workspace:
                reviewers.remove(workspace, self._name, theirs)
            return Workspace(self.place, Login(login.name, login.passphrase))

        return remove


class MoveDialog(_AccessDialog):
    def __init__(self, folder: Path, opened: Opened, service: str, suggested: Path) -> None:
        super().__init__(tr("Move the workspace"), tr("Move"), folder, opened)
        self._folder, self.target = folder, QLineEdit(str(suggested))
        why = tr(
            "This workspace is in a folder that {service} synchronises, which can damage it and copies your "
            "patients' data to the cloud. To open it, move it to a folder that stays on this computer. Its "
            "backups go with it.",
            service=service,
        )
        target = path_field(self.target, lambda chosen: choose_folder(self, tr("Move the workspace to"), chosen))
        parts = (PlainLabel(why, wrap=True), form((tr("Move it to"), target)), self.form)
        self.present(*parts, STRETCH, size=(560, 0))
        self.form.setVisible(is_encrypted(folder))
        self.form.passphrase.setFocus()

    def work(self) -> Callable[[], Workspace]:
        if not (target := Path(self.target.text().strip())).is_absolute():
            raise UserError(tr("Choose the folder to move it to, or type its whole path."))
        return partial(_after, partial(relocation.move, self._folder, target), target, self.form.login)


class RestoreDialog(_AccessDialog):
    def __init__(self, folder: Path, opened: Opened) -> None:
        super().__init__(tr("Restore a backup"), tr("Restore"), folder, opened)
        self._folder, self._backups = folder, list[Backup]()
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Backups"))
        self.list.currentRowChanged.connect(self._chosen)
        for backup in reversed(Backups(folder).all()):
            self._add(backup)
        why = tr(
            "The workspace goes back to that moment, and forgets the work and the exports since. What it "
            "holds now is kept as one more backup."
        )
        browse = button(tr("A backup elsewhere…"), lambda: choose_folder(self, tr("A backup's folder"), self._browsed))
        parts = (PlainLabel(why, wrap=True), self.list, row(browse, STRETCH), self.form)
        self.present(*parts, size=(520, 480))
        self.list.setFocus()

    def work(self) -> Callable[[], Workspace]:
        if not self._backups:
            raise UserError(tr("This workspace has no backups that can be reached. Choose a backup elsewhere."))
        restore = partial(replacement.restore, self._folder, self._backups[self.list.currentRow()])
        return partial(_after, restore, self._folder, self.form.login)

    def _add(self, backup: Backup) -> None:
        self._backups.insert(0, backup)
        self.list.insertItem(0, str(backup))
        self.list.setCurrentRow(0)

    def _browsed(self, folder: Path) -> None:
        try:
            self._add(Backup.at(folder))
        except UserError as error:
            self.refuse(str(error))

    def _chosen(self, index: int) -> None:
        self.form.setVisible(index < 0 or self._backups[index].about.encrypted)


def _after(rewrite: Callable[[Login], None], folder: Path, login: Login) -> Workspace:
    rewrite(login)
    return Workspace(folder, Login(login.name, login.passphrase))
