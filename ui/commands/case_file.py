"""Commands on the open case's files, and on the cases that are made from it or linked to it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.operations import case_files, related_cases
from app.review import links
from app.review.queue_entry import shown_patient
from app.store import queue
from resources.translations import tr, tr_plural
from ui.commands.actions import Command, Scope
from ui.dialogs.file_choosers import choose_files
from ui.dialogs.split_report import ChildDialog, SplitDialog
from ui.panels.linked_cases import KINDS, set_link
from ui.session import ReviewSession
from ui.widgets.dialog import NoticeDialog, Option, PickerDialog
from ui.widgets.outline import Line

_OFFERED = 30


class CaseFileCommands:
    def __init__(self, session: ReviewSession, arrived: Callable[[], None]) -> None:
        self._session, self._arrived, case = session, arrived, Scope.CASE
        self.menu = (
            Command(
                "original",
                tr("Show the original"),
                partial(session.tab_wanted.emit, "original"),
                "F7",
                case,
                apart=True,
            ),
            Command("attach", tr("Attach files…"), self.attach, "", case, tr("Attach…")),
            Command("split", tr("Split by patient…"), lambda: SplitDialog(session, self._made), "", case, tr("Split…")),
            Command(
                "child",
                tr("Split into parent and child…"),
                lambda: ChildDialog(session, self._made),
                "",
                case,
                tr("Parent and child…"),
            ),
            Command("copy_case", tr("Copy this case…"), self.copy, "", case),
            Command("link_case", tr("Link to another case…"), self.link, "", case),
        )

    def attach(self) -> None:
        session, number = self._session, self._session.current.number

        def attached(_: object) -> None:
            session.reload()
            session.edited.emit(number)
            session.tab_wanted.emit("original")

        def take(paths: list[Path]) -> None:
            workspace = session.workspace
            session.jobs.run(
                tr("Attaching"), lambda _: case_files.attach(workspace, workspace.review(number), paths), attached
            )

        choose_files(
            session.window, tr("Attach files"), tr("All files (*)"), lambda paths: session.attempt(partial(take, paths))
        )

    def copy(self) -> None:
        session, review = self._session, self._session.current

        def make() -> None:
            self._made([number := related_cases.copy(session.workspace, review)])
            session.open(number)

        line = Line(
            tr("The copy has all that was imported, accepted or typed here, under a number and an id of its own.")
        )
        NoticeDialog(session.window, tr("Copy this case"), [line], (tr("Copy"), make))

    def link(self) -> None:
        PickerDialog(self._session.window, tr("Link to which case?"), self._other_cases)

    def _other_cases(self, words: str) -> list[Option]:
        workspace, own = self._session.workspace, self._session.current.number
        found = queue.matching(workspace, queue.QueueFilter(words=words))
        numbers = [number for number in found[: _OFFERED + 1] if number != own]
        lines = queue.lines(workspace, numbers)
        return [
            (
                " · ".join(filter(None, (e.case_number, e.source, shown_patient(e.patient), e.summary))),
                partial(self._link_as, e),
            )
            for e in map(lines.__getitem__, numbers)
        ]

    def _link_as(self, other: queue.QueueLine) -> None:
        def link(kind: links.Kind) -> None:
            set_link(self._session, other.number, kind)
            self._session.tab_wanted.emit("linked")

        options = [(KINDS[kind], partial(link, kind)) for kind in links.SENT]
        PickerDialog(
            self._session.window, tr("What is {case_number} to this case?", case_number=other.case_number), options
        )

    def _made(self, numbers: list[int]) -> None:
        self._arrived()
        made = ", ".join(line.case_number for line in queue.lines(self._session.workspace, numbers).values())
        self._session.message_posted.emit(
            tr_plural("Saved · Made {cases}", "Saved · Made {cases}", len(numbers), cases=made), "quiet"
        )
