"""Loading and removing the site's dictionaries, and what a new MedDRA release changed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from app.operations import release_changes
from app.operations.release_changes import ReleaseChanges
from app.terminology import KINDS, Dictionary
from ui.dialogs.file_choosers import choose_file, choose_folder
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, row
from ui.widgets.dialog import Dialog, NoticeDialog
from ui.widgets.outline import Line


class DictionariesDialog(Dialog):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session.window, "Dictionaries", None, "Close")
        self.editor = DictionariesEditor(session)
        self.present(self.editor, size=(720, 380))


class DictionariesEditor(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._loaded: list[tuple[str, str]] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Dictionaries")
        hint = (
            "None is bundled. For reactions, load your MedDRA release, NCI's CTCAE workbook or any sheet of terms. "
            "For drugs, the DrugBank vocabulary, the French or Korean list, or your formulary. Each is stored at once."
        )
        loading = [
            button("Reaction terms…", lambda: choose_file(self, "Reaction terms", "*", partial(self.load, "reaction"))),
            button("MedDRA folder…", lambda: choose_folder(self, "MedDRA release", partial(self.load, "reaction"))),
            button("Drug names…", lambda: choose_file(self, "Drug names", "*", partial(self.load, "drug"))),
        ]
        changes = button("Changed terms…", partial(show_changes, session, self))
        buttons = row(*loading, STRETCH, changes, button("Remove", lambda: session.attempt(self._remove)))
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
            session.message_posted.emit(f"{loaded.name} is loaded.", "quiet")
            if release_changes.latest(session.workspace) != before:
                show_changes(session, session.window)

        load = partial(session.coder.load, path, kind)
        session.attempt(lambda: session.jobs.run("Loading the dictionary", lambda _: load(), done, self._changed))

    def _remove(self) -> None:
        if self.list.currentRow() >= 0:
            self._session.coder.remove(*self._loaded[self.list.currentRow()])
            self._changed()
            self._show()

    def _changed(self) -> None:
        self._session.coding.restart()
        self._session.reload()

    def _show_progress(self, title: str, done: int, total: int) -> None:
        self.status.set_text(f"Preparing the proposals: {done / total:.0%}" if total else "Preparing the proposals…")

    def _show(self) -> None:
        coder = self._session.coder
        self._loaded = [(kind, name) for kind in KINDS for name in coder.dictionaries(kind)]
        versions = coder.opened.versions if coder.opened else {}
        self.list.clear()
        self.list.addItems(
            [" ".join(filter(None, (name, versions.get(name), f"({kind}s)"))) for kind, name in self._loaded]
        )


def show_changes(session: ReviewSession, parent: QWidget) -> None:
    found = release_changes.latest(session.workspace)
    lines = _lines(found) if found else [Line("No MedDRA release has replaced another here yet.")]
    NoticeDialog(parent, "Changed terms", lines)


def _lines(found: ReleaseChanges) -> Iterator[Line]:
    yield Line(f"From MedDRA {found.old_version} to {found.new_version}", heading=True)
    if not found.changes:
        yield Line("No term of an open case has changed.")
    for change in found.changes:
        tone = "warning" if change.what == "retired" else "text"
        yield Line(release_changes.describe(change), tone, note=", ".join(change.cases))
    yield Line("A term that is no longer current waits in its case's Coding tab. Signed cases keep their version.")
