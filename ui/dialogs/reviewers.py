"""Who may open the workspace, their roles and passphrases, which cases need approval, and when the window locks."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QWidget

from app.case.fields import display_name, display_title
from app.errors import UserError
from app.operations import reviewers
from app.store.login import validate_passphrase
from app.store.roles import USUAL, Role
from app.store.workspace import Workspace
from resources.translations import tr, tr_context
from ui.dialogs.recovery import RecoveryKeyDialog
from ui.widgets.basic import STRETCH, PlainLabel, button, column, combo_box, container, row
from ui.widgets.dialog import Dialog, NoticeDialog, form
from ui.widgets.login import own_secret_label, password_field
from ui.widgets.no_wheel import SpinBox
from ui.widgets.outline import Line

_ROLES = {
    Role.PROCESSOR: tr("Processor: changes and signs cases"),
    Role.MEDICAL_REVIEWER: tr("Medical reviewer: also approves other people's cases"),
    Role.ADMINISTRATOR: tr("Administrator: manages reviewers, roles and approval"),
}
_RULES = {"none": tr("No case"), "serious": tr("Serious cases"), "all": tr("All cases")}


class ReviewersDialog(Dialog):
    rights_changed = Signal()

    def __init__(self, parent: QWidget, workspace: Workspace, remove: Callable[[str], object]) -> None:
        """`remove` closes the window and removes a reviewer of a workspace in a folder, whose key must change."""
        minutes = reviewers.idle_minutes(workspace)
        super().__init__(parent, tr("Reviewers"), None, tr("Close"))
        self._workspace, self.list = workspace, QListWidget()
        self.list.setAccessibleName(tr("Reviewers"))
        self._opener, self._remove_closed = workspace.reviewer, remove
        self.rule = PlainLabel()
        self.idle = SpinBox(minimum=0, maximum=240, value=minutes, suffix=" " + tr_context("unit", "min"))
        self.idle.setSpecialValueText(tr("Never"))
        acts = {tr("Add…"): self._add, tr("Roles…"): self._roles, tr("Remove…"): self._remove}
        acts |= {} if workspace.shared else {tr("Recovery key…"): self._recovery_key}
        self._managing = [button(label, act) for label, act in {tr("Change…"): self._approval, **acts}.items()]
        self._only = PlainLabel(tr("Only an administrator changes reviewers, roles and approval."), "quiet", wrap=True)
        hint = (
            tr("Each reviewer is an account on the server. The workspace's owner adds and removes them here.")
            if workspace.shared
            else tr("Each reviewer opens the workspace with their own name and passphrase, and signs under that name.")
        )
        buttons = column(
            *self._managing[1:],
            button(tr("Change my password…") if workspace.shared else tr("Change my passphrase…"), self._change),
            STRETCH,
        )
        choices = form(
            (tr("A second person approves"), row(self.rule, STRETCH, self._managing[0])),
            (tr("Lock the window when idle for"), self.idle),
        )
        self.present(
            PlainLabel(hint, "quiet", wrap=True), row(self.list, buttons), choices, self._only, size=(620, 420)
        )
        self._list()

    def done(self, result: int) -> None:
        try:
            if self._workspace.reviewer == self._opener:
                reviewers.set_idle_minutes(self._workspace, self.idle.value())
        finally:
            super().done(result)

    def _add(self) -> None:
        name, typed, again = QLineEdit(), password_field(tr("Their passphrase")), password_field(tr("Once more"))
        own = {} if self._workspace.shared else {tr("Their passphrase"): typed, tr("Once more"): again}
        ticks, held = _role_ticks(USUAL)

        def add() -> None:
            if not held():
                raise UserError(tr("A reviewer needs at least one role."))
            passphrase = validate_passphrase(typed.text(), again.text()) if own else ""
            reviewers.add(self._workspace, name.text(), passphrase, held())

        self._ask(tr("Add a reviewer"), {tr("Their name"): name, **own, tr("Roles"): ticks}, add)

    def _roles(self) -> None:
        if not self.list.selectedItems():
            return self.refuse(tr("Select a reviewer first."))
        name = list(self._team)[self.list.currentRow()]
        ticks, held = _role_ticks(self._team[name])
        return self._ask(
            tr("Roles of {name}", name=name),
            {tr("Roles"): ticks},
            lambda: reviewers.set_roles(self._workspace, name, held()),
        )

    def _approval(self) -> None:
        rule = combo_box(tr("A second person approves"), _RULES, self._workspace.settings.approval)
        note = PlainLabel(tr("It holds for what is signed from now on."), "quiet", wrap=True)
        rows = {tr("A second person approves"): rule, "": note}
        self._ask(tr("Approval"), rows, lambda: reviewers.set_approval(self._workspace, rule.currentData()))

    def _ask(self, title: str, fields: Mapping[str, QWidget], act: Callable[[], object]) -> None:
        asking = _ConfirmIdentityDialog(self, self._workspace, title, fields, act)
        asking.accepted.connect(self._list)
        asking.accepted.connect(self.rights_changed)

    def _remove(self) -> None:
        if not self.list.selectedItems():
            return self.refuse(tr("Select a reviewer first."))
        name = list(self._team)[self.list.currentRow()]
        try:
            reviewers.needing_passphrases(self._workspace, name)
        except UserError as error:
            return self.refuse(str(error))
        if not self._workspace.shared:
            # Afterwards, since this dialog still saves the idle time as it closes.
            self.accept()
            self._remove_closed(name)
            return None

        def remove() -> None:
            reviewers.remove(self._workspace, name)
            self._list()

        lines = [
            Line(tr("{name} will no longer be able to open this workspace. Their work and its trail stay.", name=name))
        ]
        NoticeDialog(self, tr("Remove a reviewer"), lines, (tr("Remove"), remove))
        return None

    def _change(self) -> None:
        server = self._workspace.shared
        new = tr("New password") if server else tr("New passphrase")
        typed, again = password_field(new), password_field(tr("Once more"))
        _ConfirmIdentityDialog(
            self,
            self._workspace,
            tr("Change my password") if server else tr("Change my passphrase"),
            {new: typed, tr("Once more"): again},
            lambda: reviewers.change_passphrase(self._workspace, validate_passphrase(typed.text(), again.text())),
        )

    def _recovery_key(self) -> None:
        _ConfirmIdentityDialog(
            self, self._workspace, tr("Show the recovery key"), {}, lambda: RecoveryKeyDialog(self, self._workspace)
        )

    def _list(self) -> None:
        self.refuse("")
        self.list.clear()
        self._team = reviewers.team(self._workspace)
        for name, held in self._team.items():
            roles = [role for role in Role if role in held]
            self.list.addItem(f"{name}\n{', '.join((*map(display_title, roles[:1]), *map(display_name, roles[1:])))}")
        self.rule.set_text(_RULES[self._workspace.settings.approval])
        manages = Role.ADMINISTRATOR in self._team.get(self._workspace.reviewer, ())
        for each in self._managing:
            each.setEnabled(manages)
        self._only.setVisible(not manages)


class _ConfirmIdentityDialog(Dialog):
    """Asks for the reviewer's own passphrase too, so that a passer-by at an open window gains no way in."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        title: str,
        fields: Mapping[str, QWidget],
        act: Callable[[], object],
    ) -> None:
        super().__init__(parent, title, tr("OK"))
        self._workspace, self._act, self.own = workspace, act, password_field(own_secret_label(workspace.shared))
        own = {own_secret_label(workspace.shared): self.own} if workspace.database.protected else {}
        self.fields = {**own, **fields}
        self.present(form(*self.fields.items()))
        next(iter(self.fields.values())).setFocus()

    def submit(self) -> None:
        self._workspace.database.confirm_identity(self.own.text())
        self._act()


def _role_ticks(held: Collection[Role]) -> tuple[QWidget, Callable[[], list[Role]]]:
    """The tick boxes, and what reads them."""
    boxes = {role: QCheckBox(label) for role, label in _ROLES.items()}
    for role, box in boxes.items():
        box.setChecked(role in held)
    return container(column(*boxes.values())), lambda: [role for role, box in boxes.items() if box.isChecked()]
