"""Loading and removing the site's dictionaries, and what a new MedDRA release changed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from app.operations import release_changes
from app.operations.release_changes import ReleaseChanges
from app.terminology import KINDS, Dictionary
from resources.translations import formats, tr
from ui.dialogs.file_choosers import choose_file, choose_folder
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, row
from ui.widgets.dialog import Dialog, NoticeDialog
from ui.widgets.outline import Line

_HOLDS = {"reaction": tr("(reactions)"), "drug": tr("(drugs)")}


class DictionariesDialog(Dialog):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session.window, tr("Dictionaries"), None, tr("Close"))
        self.editor = DictionariesEditor(session)
        self.present(self.editor, size=(720, 380))


class DictionariesEditor(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._loaded: list[tuple[str, str]] = []
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Dictionaries"))
        hint = tr(
            "None is bundled. For reactions, load your MedDRA release, NCI's CTCAE workbook or any sheet of "
            "terms. For drugs, the DrugBank vocabulary, the French or Korean list, or your formulary. Each "
            "is stored at once."
        )
        loading = [
            button(
                tr("Reaction terms…"),
                lambda: choose_file(self, tr("Reaction terms"), "*", partial(self.load, "reaction")),
            ),
            button(
                tr("MedDRA folder…"), lambda: choose_folder(self, tr("MedDRA release"), partial(self.load, "reaction"))
            ),
            button(tr("Drug names…"), lambda: choose_file(self, tr("Drug names"), "*", partial(self.load, "drug"))),
        ]
        changes = button(tr("Changed terms…"), partial(show_changes, session, self))
        buttons = row(*loading, STRETCH, changes, button(tr("Remove"), lambda: session.attempt(self._remove)))
        self.status = PlainLabel(tone="quiet")
        self.setLayout(column(PlainLabel(hint, "quiet", wrap=True), self.list, self.status, buttons))
        session.jobs.finished.connect(self._show)
        session.coding.progressed.connect(self._show_progress)
        session.coding.finished.connect(self.status.clear)
        self._show()

    def load(self, kind: str, path: Path) -> None:
        session = self._session
        before = release_changes.latest(session.workspace)

        def done(loaded: Dictionary) -> None:
            session.message_posted.emit(tr("{name} is loaded.", name=loaded.name), "quiet")
            if release_changes.latest(session.workspace) != before:
                show_changes(session, session.window)

        load = partial(session.coder.load, path, kind)
        session.attempt(lambda: session.jobs.run(tr("Loading the dictionary"), lambda _: load(), done, self._changed))

    def _remove(self) -> None:
        if self.list.currentRow() >= 0:
            self._session.coder.remove(*self._loaded[self.list.currentRow()])
            self._changed()
            self._show()

    def _changed(self) -> None:
        self._session.coding.restart()
        self._session.reload()

    def _show_progress(self, title: str, done: int, total: int) -> None:
        self.status.set_text(
            tr("Preparing the proposals: {share}", share=formats.percent(done / total))
            if total
            else tr("Preparing the proposals…")
        )

    def _show(self) -> None:
        coder = self._session.coder
        self._loaded = [(kind, name) for kind in KINDS for name in coder.dictionaries(kind)]
        versions = coder.opened.versions if coder.opened else {}
        self.list.clear()
        self.list.addItems(
            [" ".join(filter(None, (name, versions.get(name), _HOLDS[kind]))) for kind, name in self._loaded]
        )


def show_changes(session: ReviewSession, parent: QWidget) -> None:
    found = release_changes.latest(session.workspace)
    lines = _lines(found) if found else [Line(tr("No MedDRA release has replaced another here yet."))]
    NoticeDialog(parent, tr("Changed terms"), lines)


def _lines(found: ReleaseChanges) -> Iterator[Line]:
    yield Line(tr("From MedDRA {old} to {new}", old=found.old_version, new=found.new_version), heading=True)
    if not found.changes:
        yield Line(tr("No term of an open case has changed."))
    for change in found.changes:
        tone = "warning" if change.what == "retired" else "text"
        yield Line(release_changes.describe(change), tone, note=", ".join(change.cases))
    yield Line(tr("A term that is no longer current waits in its case's Coding tab. Signed cases keep their version."))
