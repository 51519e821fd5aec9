"""Shows the recovery key, and prints it."""

from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QTextDocument
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from app.operations import reviewers
from app.store.workspace import Workspace
from resources.translations import formats, tr
from ui import theme
from ui.widgets.basic import PlainLabel, button
from ui.widgets.dialog import Dialog

_ADVICE = tr(
    "If every passphrase is forgotten, only this key opens the workspace and its backups. Whoever "
    "has it can read every case, so keep it in a locked place, away from this computer. Removing a "
    "reviewer replaces it with a new one."
)


class RecoveryKeyDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        key = reviewers.recovery_key(workspace)
        super().__init__(parent, tr("Recovery key"), tr("I have kept it"), tr("Later"))
        self._workspace, self.key = workspace, PlainLabel(key)
        self.key.setFont(theme.scaled(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont), 1.4, True))
        self.key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.key.setMinimumSize(self.key.sizeHint().width() + 20, 56)
        printing = button(tr("Print…"), self._ask_for_a_printer)
        self.buttons.addButton(printing, QDialogButtonBox.ButtonRole.ResetRole)
        heading = PlainLabel(tr("Print this key, or write it down"), size=1.3, bold=True)
        self.present(heading, self.key, PlainLabel(_ADVICE, wrap=True), size=(560, 0))
        # Enter, pressed out of habit, must not say that it is kept.
        printing.setDefault(True)
        printing.setFocus()

    def submit(self) -> None:
        reviewers.recovery_key_kept(self._workspace)

    def print_on(self, printer: QPrinter) -> None:
        how = tr("To use it, open the workspace and tick “I have forgotten it, and have the recovery key”.")
        page = QTextDocument(defaultFont=QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        where = tr(
            "Workspace: {folder}\nPrinted by {name}, {day}",
            folder=self._workspace.folder.absolute(),
            name=self._workspace.reviewer,
            day=formats.named_date(date.today()),
        )
        page.setPlainText("\n\n".join((tr("Caselight recovery key"), self.key.text(), where, _ADVICE, how)))
        page.print_(printer)

    def _ask_for_a_printer(self) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        if QPrintDialog(printer, self).exec():
            self.print_on(printer)
