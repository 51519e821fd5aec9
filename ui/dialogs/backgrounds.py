"""The public reports that signals can be compared with."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget
from shiboken6 import isValid

from app.case.dates import named_day
from app.case.problems import labelled
from app.case.records import Failure
from app.errors import UserError
from app.operations import backgrounds
from app.store.backgrounds import About
from resources.translations import formats, tr, tr_context, tr_plural, tr_stored
from ui.dialogs.file_choosers import choose_files, choose_folder
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, row
from ui.widgets.dialog import Dialog, NoticeDialog
from ui.widgets.outline import Line

_HINT = tr(
    "With few cases of your own, compare them with public reports: a FAERS quarter, or VAERS years "
    "with their three files each, as downloaded. They never become cases, and only their ids, terms, "
    "dates, ages, sexes and seriousness are kept."
)
_MOST_FAILURES = 50


class BackgroundsDialog(Dialog):
    def __init__(self, session: ReviewSession, changed: Callable[[bool], object]) -> None:
        """`changed` is told whether any is loaded now."""
        super().__init__(session.window, tr_context("signals", "Background"), None, tr("Close"))
        self._session, self._changed = session, changed
        self.list, self.status = QListWidget(), PlainLabel(tone="quiet")
        self.list.setAccessibleName(tr("Backgrounds"))
        self._show()
        files = button(tr("Load files…"), lambda: choose_files(self, tr("FAERS or VAERS files"), "*", self.load))
        folder = button(
            tr("Load a folder…"), lambda: choose_folder(self, tr("FAERS or VAERS"), lambda path: self.load([path]))
        )
        buttons = row(files, folder, STRETCH, button(tr("Remove"), partial(self._try, self._remove)))
        session.jobs.progressed.connect(self._show_progress)
        session.jobs.finished.connect(self.status.clear)
        self.present(PlainLabel(_HINT, "quiet", wrap=True), self.list, self.status, buttons, size=(640, 340))

    def load(self, paths: Sequence[Path]) -> None:
        session, changed = self._session, self._changed

        # It goes on in the status bar if the dialog is closed.
        def done(result: tuple[About, list[Failure]]) -> None:
            changed(True)
            if isValid(self):
                self._show()
            if failures := result[1]:
                lines = [
                    Line(
                        tr("Rows or files that were left out: {count}", count=formats.number(len(failures))),
                        heading=True,
                    )
                ]
                lines += [
                    Line(tr_stored(each.origin), "warning", note=each.cause) for each in failures[:_MOST_FAILURES]
                ]
                NoticeDialog(session.window, tr_context("signals", "Background"), lines)

        load = partial(backgrounds.load, session.workspace, paths)
        self._try(partial(session.jobs.run, tr("Loading the background"), load, done))

    def _try(self, act: Callable[[], object]) -> None:
        try:
            self.refuse("")
            act()
        except UserError as error:
            self.refuse(str(error))

    def _remove(self) -> None:
        if self.list.currentRow() < 0:
            raise UserError(tr("Choose a background first."))
        backgrounds.remove(self._session.workspace, self._numbers[self.list.currentRow()])
        self._show()
        self._changed(bool(self._numbers))

    def _show_progress(self, title: str, done: int, total: int) -> None:
        self.status.set_text(labelled(title, formats.number(done)))

    def _show(self) -> None:
        loaded = backgrounds.loaded(self._session.workspace)
        self._numbers = list(loaded)
        self.list.clear()
        for about in loaded.values():
            said = [about.name, tr_plural("{n} report", "{n} reports", about.reports)]
            if about.first and about.last:
                said.append(tr("received {first} to {last}", first=named_day(about.first), last=named_day(about.last)))
            self.list.addItem(" · ".join(said))
