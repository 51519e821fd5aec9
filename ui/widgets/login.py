"""The fields in which a reviewer says who they are."""

import getpass
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from app.store.login import Login, validate_name, validate_passphrase
from resources.translations import tr
from ui.widgets.no_wheel import ComboBox


def password_field(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setEchoMode(QLineEdit.EchoMode.Password)
    field.setAccessibleName(name)
    return field


def own_secret_label(server: bool) -> str:
    return tr("Your password") if server else tr("Your passphrase")


class LoginForm(QWidget):
    def __init__(self, names: Sequence[str], server: bool = False, new: bool = False) -> None:
        """With `new`, the passphrase is being chosen."""
        super().__init__()
        self._new, self._word = new, tr("Password") if server else tr("Passphrase")
        self.name = ComboBox(editable=True, insertPolicy=ComboBox.InsertPolicy.NoInsert)
        self.name.setAccessibleName(tr("Your name"))
        self.name.addItems(list(names))
        if not names or getpass.getuser() in names:
            self.name.setCurrentText(getpass.getuser())
        self.key = QLineEdit(placeholderText="XXXX-XXXX-XXXX-XXXX-XXXX-XXXX-XXXX-XXXX")
        self.key.setAccessibleName(tr("Recovery key"))
        self.passphrase, self.again = password_field(self._word), password_field(tr("Once more"))
        self.forgotten = QCheckBox(tr("I have forgotten it, and have the recovery key"))
        self._rows = rows = QFormLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field in (self.name, self.key, self.passphrase, self.again, self.forgotten):
            rows.addRow(field.accessibleName(), field)
        rows.setRowVisible(self.forgotten, not (server or new))
        self.forgotten.toggled.connect(self._arrange)
        self._arrange()

    @property
    def login(self) -> Login:
        name, typed = validate_name(self.name.currentText()), self.passphrase.text()
        if self._new or self.forgotten.isChecked():
            typed = validate_passphrase(typed, self.again.text())
        return Login(name, typed or None, (self.key.text() or "-") if self.forgotten.isChecked() else None)

    def forget(self) -> None:
        for field in (self.key, self.passphrase, self.again):
            field.setText("")  # which, unlike clear(), cannot be undone
        self.forgotten.setChecked(False)

    def _arrange(self) -> None:
        recovering = self.forgotten.isChecked()
        self._rows.setRowVisible(self.key, recovering)
        self._rows.setRowVisible(self.again, recovering or self._new)
        self._rows.labelForField(self.passphrase).setProperty(
            "text", tr("New passphrase") if recovering else self._word
        )
        (self.key if recovering else self.passphrase).setFocus()
