"""What is asked before an export."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit

from app.errors import UserError
from app.operations import export_cases
from app.operations.export_formats import FORMATS
from app.receivers import RECEIVERS
from resources.translations import formats, tr
from ui.dialogs.file_choosers import choose_target, documents_folder, path_field
from ui.dialogs.receivers import TITLES
from ui.dialogs.redaction import RedactionDialog
from ui.session import ReviewSession
from ui.widgets.basic import combo_box
from ui.widgets.dialog import Dialog, form


class ExportDialog(Dialog):
    def __init__(
        self,
        session: ReviewSession,
        selected: Sequence[int],
        listed: Sequence[int],
        start: Callable[[export_cases.ExportRequest], None],
    ) -> None:
        super().__init__(session.window, tr("Export"), tr("Export"))
        self._session, self._start = session, start
        self._chosen = {"selected": list(selected), "listed": list(listed)}
        self._to_replace: Path | None = None
        titles = {name: kind.title for name, kind in FORMATS.items()}
        self.format = combo_box(tr("Format"), titles, export_cases.usual_format(session.workspace))
        self._settings = session.workspace.settings
        self.receiver = combo_box(tr("Receiver"), TITLES, self._settings.account().receiver)
        self.cases = combo_box(
            tr("Cases"),
            {
                None: "",
                "selected": tr("Selected in the inbox ({count})", count=formats.number(len(selected))),
                "listed": tr("Listed in the inbox ({count})", count=formats.number(len(listed))),
            },
        )
        self.draft = QCheckBox(tr("Draft: as they stand, signed off or not"))
        self.masked, self.bare = (
            QCheckBox(tr("Apply the EU masking profile")),
            QCheckBox(tr("De-identify, after a preview")),
        )
        self.target = QLineEdit()
        self.target.setAccessibleName(tr("File"))
        self._suggest()
        self.format.currentIndexChanged.connect(self._suggest)
        self.receiver.currentIndexChanged.connect(self._suggest)
        self.draft.toggled.connect(self._suggest)
        file = path_field(self.target, lambda chosen: choose_target(self, Path(self.target.text()), self._browsed))
        self.present(
            form(
                (tr("Format"), self.format),
                (tr("Receiver"), self.receiver),
                (tr("Cases"), self.cases),
                (tr("File"), file),
            ),
            self.draft,
            self.masked,
            self.bare,
            size=(560, 0),
        )

    def submit(self) -> None:
        kind, draft, target = (
            self.format.currentData(),
            self.draft.isChecked(),
            Path(self.target.text().strip()).expanduser(),
        )
        numbers = self._chosen.get(
            self.cases.currentData(), export_cases.default_cases(self._session.workspace, kind, draft)
        )
        if not numbers:
            raise UserError(tr("There is no such case. Sign one off, choose other cases, or export a draft."))
        if not target.is_absolute() or target.is_dir():
            raise UserError(tr("Choose the file to write."))
        if target.exists() and target != self._to_replace:
            self._to_replace = target
            raise UserError(tr("{name} exists. Press Export again to replace it.", name=target.name))
        receiver, masked = self._receiver(), self.masked.isEnabled() and self.masked.isChecked()
        export_cases.receiver_of(kind, self._settings, receiver)
        # The export itself picks those that are still due to the receiver.
        chosen = numbers if self.cases.currentData() else None
        request = export_cases.ExportRequest(kind, target, draft, chosen, masked, receiver=receiver)
        if self.bare.isChecked():
            RedactionDialog(
                self._session, numbers, lambda redactions: self._start(replace(request, redactions=redactions))
            )
        else:
            self._start(request)

    def _receiver(self) -> str | None:
        return self.receiver.currentData() if FORMATS[self.format.currentData()].is_e2b else None

    def _browsed(self, path: Path) -> None:
        """The system's dialog has asked about replacing it already."""
        self._to_replace = path
        self.target.setText(str(path))

    def _suggest(self) -> None:
        kind, draft = self.format.currentData(), self.draft.isChecked()
        count = formats.number(len(export_cases.default_cases(self._session.workspace, kind, draft)))
        receiver = self._receiver()
        if draft:
            usual = tr("All ({count})", count=count)
        elif any(each.receiver == receiver for each in self._settings.receivers):
            usual = tr("Signed off and still due to this receiver")
        elif FORMATS[kind].for_training:
            usual = tr("Signed off ({count})", count=count)
        else:
            usual = tr("Signed off and not yet submitted ({count})", count=count)
        self.cases.setItemText(0, usual)
        self.receiver.setEnabled(bool(receiver))
        always_masked = bool(receiver and RECEIVERS[receiver].masks)
        if always_masked or not self.masked.isEnabled():
            self.masked.setChecked(always_masked)
        self.masked.setEnabled(bool(receiver) and not always_masked)
        folder = Path(self.target.text()).parent if self.target.text() else documents_folder()
        self.target.setText(str(folder / export_cases.suggested_name(kind, draft, receiver)))
