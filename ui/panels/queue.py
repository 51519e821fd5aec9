"""The queue of cases, with its filters."""

from datetime import date
from functools import partial
from itertools import islice

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from app.case.fields import display_name
from app.case.states import CaseStatus
from app.review.queue_entry import DEATH, MAYBE_DEATH
from app.store import queue
from app.store.database import Unreachable
from ui.jobs import JobRunner
from ui.panels.case_view import due_in
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, column, combo_box, container, row
from ui.widgets.row_list import Row, RowList

_KINDS = {
    "": "Any seriousness",
    "serious": "Possibly serious",
    "beyond_ticks": "Says more than its tick boxes",
    "bleeding": "Bleeding",
}
_DUE = {None: "Any due date", -1: "Overdue", 3: "Due within 3 days", 7: "Due within 7 days", 15: "Due within 15 days"}
_GLYPHS: dict[str, str] = {CaseStatus.SIGNED_OFF: "check", CaseStatus.SUBMITTED: "send", CaseStatus.CLOSED: "x"}
_PAGE = 60


class QueuePanel(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.numbers: list[int] = []
        self._lines: dict[int, queue.QueueLine | None] = {}
        self._following = False
        # A sort that fails leaves the queue as it is: the status bar already says that the server is away.
        self._sorting = JobRunner(self, lambda error: None)
        self._edits = 0  # since the sort began, which would make its result stale
        self._later = QTimer(self, singleShot=True, interval=1000)
        self._later.timeout.connect(self.refresh_quietly)
        self._seen: set[int] = set()
        self.search, self.drug, self.reaction = QLineEdit(), QLineEdit(), QLineEdit()
        self.status = combo_box("Status", dict.fromkeys((*map(str, CaseStatus), None), ""), CaseStatus.TO_REVIEW.value)
        self.order = combo_box("Order", {name: name for name in queue.ORDERS})
        self.kind, self.due = combo_box("Seriousness", _KINDS), combo_box("Due date", _DUE)
        self.whose = combo_box("Assigned to", {"": "Anyone's", "mine": "Assigned to me", "free": "Not assigned"})
        self.list, self.count, self._more = (
            RowList("Queue", self._row),
            PlainLabel(tone="quiet", size=0.9),
            QToolButton(),
        )
        self.typed_into = (self.search, self.drug, self.reaction, self.list)
        typing = QTimer(self, singleShot=True, interval=250)
        typing.timeout.connect(self._filtered)
        for field, name in ((self.search, "Search"), (self.drug, "Drug"), (self.reaction, "Reaction")):
            field.setPlaceholderText(name)
            field.setAccessibleName(name)
            field.setClearButtonEnabled(True)
            field.textChanged.connect(lambda: typing.start())
            field.returnPressed.connect(self._open_first)
        for box in (self.status, self.order, self.kind, self.due, self.whose):
            box.currentIndexChanged.connect(self._filtered)
        filters = container(column(self.kind, self.due, self.whose, row(self.drug, self.reaction)))
        filters.hide()
        self._more.setText("Filters")
        self._more.setCheckable(True)
        self._more.toggled.connect(filters.setVisible)
        top = column(row(self.search, self._more), row(self.status, self.order), filters, self.count, margin=8)
        self.setLayout(column(top, self.list, gap=0))
        self.list.selectionModel().currentChanged.connect(self._chosen)
        session.opened.connect(self._follow)
        session.edited.connect(self._restate)

    @property
    def wanted(self) -> queue.QueueFilter:
        kind = self.kind.currentData()
        return queue.QueueFilter(
            self.status.currentData(),
            kind == "serious",
            kind == "beyond_ticks",
            kind == "bleeding",
            self.due.currentData(),
            self.drug.text(),
            self.reaction.text(),
            self.search.text(),
            self.order.currentData(),
            {"mine": self._session.workspace.reviewer, "free": ""}.get(self.whose.currentData()),
        )

    @property
    def selected(self) -> list[int]:
        spans = self.list.selectionModel().selection().toList()
        return [number for span in spans for number in self.numbers[span.top() : span.bottom() + 1]]

    def refresh(self) -> None:
        with self._session.workspace.foreground:
            self._list(queue.matching(self._session.workspace, self.wanted))

    def refresh_quietly(self) -> None:
        """Sorts a long queue beside the window, not while it is aimed at, and not while several are selected."""
        if not self._sorting.job and len(self.selected) < 2:
            wanted, self._edits = self.wanted, 0
            workspace = self._session.workspace
            self._sorting.run("Sorting", lambda _: queue.matching(workspace, wanted), partial(self._sorted, wanted))

    def stop(self) -> None:
        self._later.stop()
        self._sorting.stop()

    def _sorted(self, wanted: queue.QueueFilter, numbers: list[int]) -> None:
        if self.list.is_pointed_at:
            self._later.start()
        elif wanted == self.wanted and not self._edits:
            self._list(numbers)

    def _list(self, numbers: list[int]) -> None:
        """The open case stays open, wherever it now stands."""
        wanted, self._lines = self.wanted, {}
        self._edits += 1
        if numbers != self.numbers:
            self.numbers = numbers
            self.list.reset_to(len(numbers))
            self._follow(scroll=False)
        counts = queue.counts(self._session.workspace)
        for index, name in enumerate(CaseStatus):
            self.status.setItemText(index, f"{display_name(name).capitalize()} {counts.get(name, 0):,}")
        self.status.setItemText(len(CaseStatus), f"All {sum(counts.values()):,}")
        self.count.setVisible(wanted != queue.QueueFilter(wanted.status, order=wanted.order))
        self.count.set_text(f"{len(numbers):,} match the search and filters")
        self.list.viewport().update()

    def step(self, by: int) -> None:
        here = self._position()
        there = 0 if here is None else here + by
        if 0 <= there < len(self.numbers):
            self._session.open(self.numbers[there])

    def advance(self) -> None:
        """After a case is done: the first that has not been open yet, since a death may have come in above."""
        here, done = self._position(), self._session.current.number
        following = [] if here is None else self.numbers[here + 1 : here + 2]
        by_risk = self.wanted.status == CaseStatus.TO_REVIEW and self.wanted.order in ("risk", "due")
        unread = islice((number for number in self.numbers if number not in self._seen), by_risk)
        following = [*unread, *following]
        stays = here is None or self.wanted.status in (None, self._session.current.status.name)
        self._list([number for number in self.numbers if stays or number != done])
        self._session.open(next((number for number in (*following, *self.numbers[:2]) if number != done), None))
        self._session.just_left = done

    def _position(self) -> int | None:
        try:
            return self.numbers.index(self._session.review.number) if self._session.review else None
        except ValueError:  # the open case is not listed
            return None

    def _filtered(self) -> None:
        self.refresh()
        self.list.scrollToTop()

    def _open_first(self) -> None:
        self._filtered()
        if self.numbers:
            self._session.open(self.numbers[0])
            self.list.setFocus()

    def _chosen(self) -> None:
        index = self.list.currentIndex()
        if not self._following and index.isValid() and not self._session.open(self.numbers[index.row()]):
            QTimer.singleShot(0, self, self._follow)

    def _follow(self, scroll: bool = True) -> None:
        if self._session.review:
            self._seen.add(self._session.review.number)
        if (position := self._position()) != self.list.currentIndex().row():
            self._following = True
            self.list.choose(position, scroll)
            self._following = False

    def _restate(self, number: int) -> None:
        """An edit changes the case's line, but not its place: the queue must not move under the reviewer."""
        self._lines |= queue.lines(self._session.workspace, [number])
        self.list.update(self.list.currentIndex())

    def _row(self, position: int) -> Row:
        if self.numbers[position] not in self._lines:
            page = self.numbers[max(position - _PAGE // 3, 0) : position + _PAGE]
            try:
                self._lines |= queue.lines(self._session.workspace, page)
            except Unreachable:  # the status bar says so, and the queue is read anew once the server is back
                self._lines = dict.fromkeys(self.numbers) | self._lines
        if (line := self._lines[self.numbers[position]]) is None:
            return Row("…", "The server cannot be reached", "", "quiet")
        tone = "danger" if line.priority >= MAYBE_DEATH else "warning" if line.serious else "quiet"
        glyph = "octagon-alert" if line.priority >= DEATH else "triangle-alert" if line.serious else "circle"
        corner = due_in(date.fromisoformat(line.due)) if line.due else ("", "quiet")
        detail = " · ".join(filter(None, (line.assignee and f"→ {line.assignee}", line.patient, line.summary)))
        tag = line.concern + " !" * line.beyond_ticks
        return Row(
            line.source_id,
            detail,
            _GLYPHS.get(line.status, glyph),
            tone,
            tag,
            corner[0].removeprefix("due in "),
            corner[1],
        )
