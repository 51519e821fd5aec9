"""Commands on the workspace as a whole."""

from collections.abc import Callable
from functools import partial

from app.errors import UserError
from app.store import assigning, verifying
from ui.desk import Desk
from ui.dialogs.backups import BackupsDialog
from ui.dialogs.base import Notice, Picker
from ui.dialogs.reviewers import Reviewers
from ui.panels.progress import Work
from ui.panels.queue import Queue
from ui.widgets.outline import Line

Act = Callable[[], object]


class WorkspaceCommands:
    def __init__(self, desk: Desk, cases: Queue, work: Work, changed: Act, restore: Act, encrypt: Act) -> None:
        self._desk, self._queue, self._work, self._changed, self._encrypt = desk, cases, work, changed, encrypt
        self.table: dict[str, Act] = {
            "assign": self.assign,
            "reviewers": self.reviewers,
            "backups": lambda: BackupsDialog(desk.window, desk.workspace, work, partial(self._when_free, restore)),
            "verify": lambda: work.run("Checking", lambda _: verifying.verify(desk.workspace), self._verified),
        }

    def assign(self) -> None:
        workspace, numbers = self._desk.workspace, self._queue.selected or [self._desk.current.number]

        def give(name: str | None) -> None:
            said = f"Saved · {len(numbers):,} assigned to {name or 'nobody'}"
            work = partial(assigning.assign, workspace, numbers, name)
            self._work.run("Assigning", work, lambda _: self._desk.said.emit(said, "quiet"), self._changed)

        names = sorted(workspace.database.reviewers(), key=lambda name: name != workspace.reviewer)
        title = "Assign this case to" if len(numbers) == 1 else f"Assign {len(numbers):,} cases to"
        Picker(self._desk.window, title, [(name or "Nobody", partial(give, name)) for name in (*names, None)])

    def reviewers(self) -> None:
        desk = self._desk
        if desk.workspace.shared or desk.workspace.database.protected:
            Reviewers(desk.window, desk.workspace).finished.connect(lambda: self._changed())
        else:
            why = "This workspace is not encrypted. It has no passphrases, and its reviewer is whoever is logged in."
            Notice(desk.window, "Reviewers", [Line(why)], ("Encrypt it…", partial(self._when_free, self._encrypt)))

    def _when_free(self, act: Act) -> None:
        if self._work.job:
            raise UserError(f"{self._work.job.title} is still under way. Wait for it, or cancel it.")
        act()

    def _verified(self, found: list[str]) -> None:
        lines = [Line(fault, "danger") for fault in found[:200]] or [Line("The store and its audit trail are intact.")]
        Notice(self._desk.window, "Check", lines)
