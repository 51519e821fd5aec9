"""What is asked before an import: day zero and, for a sheet, what its columns hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidgetItem
from shiboken6 import isValid

from app.errors import UserError
from app.intake import files, tables
from app.operations import import_files
from resources.translations import tr, tr_plural, tr_stored
from ui.dialogs.day_zero import DayZeroField
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, combo_box, table
from ui.widgets.dialog import Dialog, form

DATE_ORDERS = {
    None: tr("Ask when it is not clear"),
    "dmy": tr("Day first: 4 May 2023"),
    "mdy": tr("Month first: 5 April 2023"),
    "ymd": tr("Year first: 23 May 2004"),
}
_MOST_NAMED, _MOST_PREVIEWED = 5, 10
_READ_AT_ONCE = 50_000  # bytes


class ImportDialog(Dialog):
    def __init__(
        self,
        session: ReviewSession,
        paths: Sequence[Path],
        start: Callable[[Sequence[Path], files.ImportOptions, str | None], None],
    ) -> None:
        super().__init__(session.window, tr("Import"), tr("Import"))
        self._session, self._paths, self._start = session, paths, start
        self._usual = import_files.default_options(session.workspace)
        self._guessed: dict[str, str | None] = {}
        self._unsettling: set[str | None] = set()
        self.targets: dict[str, QComboBox] = {}
        self.day_zero = DayZeroField(from_file=True)
        self.order = combo_box(tr("Dates"), DATE_ORDERS, self._usual.date_order)
        self.encoding = combo_box(tr("Encoding"), {None: tr("Detect it"), **files.ENCODINGS})
        self.encoding.currentIndexChanged.connect(self._preview)
        self.table = table(tr("Columns"), [tr("Column"), tr("First values"), tr("Read as")])
        self.table.horizontalHeader().setDefaultSectionSize(200)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        names = ", ".join(path.name for path in paths[:_MOST_NAMED])
        if (more := len(paths) - _MOST_NAMED) > 0:
            names = tr_plural("{files} and {n} more", "{files} and {n} more", more, files=names)
        options = form(
            (tr("Day zero"), self.day_zero), (tr("04/05/23 is"), self.order), (tr("Encoding"), self.encoding)
        )
        hint = PlainLabel(
            tr("Day zero is when anyone in your organisation first held the report. It starts the clock."),
            "quiet",
            wrap=True,
        )
        self.present(PlainLabel(names, bold=True, wrap=True), hint, options, self.table)
        self._preview()

    @property
    def choices(self) -> files.ImportOptions:
        columns = {**(self._usual.columns or {}), **self._changed()}
        return replace(
            self._usual, encoding=self.encoding.currentData(), date_order=self.order.currentData(), columns=columns
        )

    def submit(self) -> None:
        if self.order.currentData() in self._unsettling:
            self.order.setFocus()
            if self.order.currentData():
                raise UserError(
                    tr("Some of these dates end with the year. Say whether the day or the month comes first.")
                )
            raise UserError(
                tr("These dates read two ways or more. Say whether the day, the month or the year comes first.")
            )
        self._start(self._paths, self.choices, self.day_zero.value(self.order.currentData()))
        import_files.remember_columns(self._session.workspace, self._changed())

    def _changed(self) -> dict[str, str | None]:
        return {
            header: box.currentData()
            for header, box in self.targets.items()
            if box.currentData() != self._guessed[header]
        }

    def _preview(self) -> None:
        """A sheet is read to its end for its dates, so a large one is read beside the window."""
        paths, jobs = self._paths[:_MOST_PREVIEWED], self._session.jobs
        read = partial(_previews, paths, replace(self._usual, encoding=self.encoding.currentData()))
        if sum(map(_sheet_size, paths)) <= _READ_AT_ONCE:
            self._show(*read())
            return
        self._set_reading(True)
        self.table.hide()
        self.ask_to_wait()
        if jobs.job:
            QTimer.singleShot(200, self, self._preview)
        else:
            jobs.run(tr("Reading"), lambda _: read(), lambda result: self._show(*result) if isValid(self) else None)

    def _set_reading(self, reading: bool) -> None:
        for part in (self.encoding, self.buttons.buttons()[0]):
            part.setEnabled(not reading)

    def _show(self, found: list[files.Preview], faults: list[str]) -> None:
        self._set_reading(False)
        self.refuse("\n".join(faults))
        self._unsettling = {order for each in found for order in each.unsettling_orders}
        self._guessed = {header: target for each in found for header, target in each.columns.items()}
        samples = {
            header: [row[at] for row in each.rows if row[at]][:4]
            for each in found
            for at, header in enumerate(each.headers)
        }
        unmapped = tr("Keep in the text") if all(each.is_form for each in found) else tr("Keep as a note")
        self.targets = {
            header: combo_box(
                header, {None: unmapped} | {name: tr_stored(label) for name, label in files.TARGETS.items()}, target
            )
            for header, target in self._guessed.items()
        }
        self.table.setRowCount(len(self.targets))
        self.table.setVisible(bool(self.targets))
        for line, (header, box) in enumerate(self.targets.items()):
            self.table.setItem(line, 0, QTableWidgetItem(header))
            self.table.setItem(
                line, 1, QTableWidgetItem(" | ".join(" ".join(value[:120].split()) for value in samples[header]))
            )
            self.table.setCellWidget(line, 2, box)
        self.resize(*(800, 600) if self.targets else (520, max(230, self.heightForWidth(520))))


def _previews(paths: Sequence[Path], choices: files.ImportOptions) -> tuple[list[files.Preview], list[str]]:
    """Also why any could not be read."""
    found: list[files.Preview] = []
    faults = []
    for path in paths:
        try:
            found += filter(None, [files.preview(path, choices)])
        except UserError as error:
            faults.append(str(error))
    return found, faults


def _sheet_size(path: Path) -> int:
    with suppress(OSError):  # the preview names the cause
        return path.stat().st_size * (path.suffix.lower() in tables.SUFFIXES)
    return 0
