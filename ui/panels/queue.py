"""The queue of cases. It is shown as the narrow list beside a case, which this panel is, and as the inbox's table."""

from collections.abc import Callable, Container
from functools import partial
from itertools import islice

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTableView, QWidget

from app.case.states import CaseStatus
from app.errors import UserError
from app.store import queue
from app.store.database import Unreachable
from resources.translations import formats, tr, tr_plural
from ui import theme
from ui.error_display import show_error
from ui.jobs import JobRunner, LatestJob
from ui.panels.queue_cells import narrow_row
from ui.panels.queue_filters import STATUSES, QueueFilters
from ui.panels.queue_table import QueueTable
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, container, row
from ui.widgets.row_list import RowList

_PAGE = 60
# Qt is slow with a selection in very many pieces, so a larger one does not outlast a change of order.
_MOST_KEPT = 2000


class QueuePanel(QWidget):
    listed = Signal()
    searching = Signal(str)  # the words that say so

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.numbers: list[int] = []
        self.counts: dict[str, int] = {}  # of all cases, by status
        self._lines: dict[int, queue.QueueLine | None] = {}
        self._following = False
        # A sort that fails leaves the queue as it is: the status bar already says that the server is away.
        self._sorting = JobRunner(self, lambda error: None)
        self._finding = LatestJob(self, self._not_found)
        self._afterwards: list[Callable[[], object]] = []
        self._edits = 0  # since the sort began, which would make its result stale
        self._later = QTimer(self, singleShot=True, interval=1000)
        self._later.timeout.connect(self.refresh_quietly)
        self._seen: set[int] = set()
        self.filters, self.table = QueueFilters(), QueueTable(self._line)
        self.search, self.list = self.filters.search, RowList(tr("Inbox"), lambda at: narrow_row(self._line(at)))
        self.typed_into = (*self.filters.fields, self.list)
        self.title, self.count = PlainLabel(bold=True), PlainLabel(tone="quiet", size=theme.SMALL)
        heading = theme.styled(container(row(self.title, STRETCH, self.count, margin=theme.MARGIN)), "bar")
        self.setLayout(column(heading, self.list, gap=0))
        self.setMinimumWidth(200)
        self.filters.changed.connect(lambda: session.attempt(self._filtered))
        self.search.returnPressed.connect(self._open_first)
        for field in (self.filters.drug, self.filters.reaction):
            field.returnPressed.connect(self.table.setFocus)
        self.table.sorted_by.connect(self.filters.sort_by)
        self.table.opened.connect(lambda at: session.attempt(partial(session.open, self.numbers[at])))
        self.list.selectionModel().currentChanged.connect(self._chosen)
        session.opened.connect(self._follow)
        session.edited.connect(self._restate)

    @property
    def wanted(self) -> queue.QueueFilter:
        return self.filters.wanted

    @property
    def selected(self) -> list[int]:
        """In the table while the inbox is shown, and otherwise in the list."""
        return self._selected_in(self.table if self._in_the_inbox else self.list)

    @property
    def chosen(self) -> list[int]:
        """What a command for several cases acts on. Beside a case that is not listed, it is that case."""
        if self._in_the_inbox and not self.selected:
            raise UserError(tr("Select some cases first."))
        return self.selected or [self._session.current.number]

    @property
    def is_pointed_at(self) -> bool:
        return self.list.is_pointed_at or self.table.is_pointed_at

    def select(self, numbers: Container[int]) -> None:
        rows = islice((at for at, number in enumerate(self.numbers) if number in numbers), _MOST_KEPT)
        self.table.select_rows(rows)

    def point_at_the_open_case(self) -> None:
        """It is not selected, or it would join whatever is ticked next."""
        if (position := self.position()) is not None:
            self.table.point_at(position)

    def refresh(self) -> None:
        """In a large workspace the list follows a moment later."""
        workspace, wanted = self._session.workspace, self.wanted
        with workspace.foreground:
            self._finding.look_up(lambda _: queue.matching(workspace, wanted), self._found, sum(self.counts.values()))
        if self._finding.job:
            self.count.set_text(note := tr("Searching…"))
            self.searching.emit(note)

    def refresh_quietly(self) -> None:
        """Sorts a long queue beside the window, not while it is aimed at, and not while several are selected."""
        if not (self._sorting.job or self._finding.job) and len(self.selected) < 2:
            wanted, self._edits = self.wanted, 0
            workspace = self._session.workspace
            self._sorting.run(tr("Sorting"), lambda _: queue.matching(workspace, wanted), partial(self._sorted, wanted))

    def stop(self) -> None:
        self._later.stop()
        self._sorting.stop()
        self._finding.stop()

    def _found(self, numbers: list[int]) -> None:
        self._list(numbers)
        while self._afterwards:
            self._session.attempt(self._afterwards.pop(0))

    def _not_found(self, error: Exception) -> None:
        self._afterwards.clear()
        show_error(self, error)

    def _sorted(self, wanted: queue.QueueFilter, numbers: list[int]) -> None:
        if self.is_pointed_at:
            self._later.start()
        elif wanted == self.wanted and not self._edits and len(self.selected) < 2:
            self._list(numbers)

    def _list(self, numbers: list[int]) -> None:
        """The open case stays open, wherever it now stands."""
        wanted, self._lines = self.wanted, {}
        self._edits += 1
        if numbers != self.numbers:
            kept = set(self._selected_in(self.table)) if self.table.selected_count <= _MOST_KEPT else set()
            current = self.table.currentIndex().row()
            pointed = self.numbers[current] if current >= 0 else None
            self.numbers = numbers
            self.list.reset_to(len(numbers))
            self.table.reset_to(len(numbers))
            self._follow(scroll=False)
            if kept:
                self.select(kept)
            if pointed and pointed in numbers:
                with self.table.held_still():
                    self.table.point_at(numbers.index(pointed))
        self.counts = queue.counts(self._session.workspace)
        self.title.set_text(STATUSES[wanted.status])
        count, filtered = len(numbers), wanted != self.filters.cleared
        self.count.set_text(tr_plural("{n} matches", "{n} match", count) if filtered else formats.number(count))
        self.table.show_order(wanted)
        for view in (self.list, self.table):
            view.viewport().update()
        self.listed.emit()

    def step(self, by: int) -> None:
        here = self.position()
        there = 0 if here is None else here + by
        if 0 <= there < len(self.numbers):
            self._session.open(self.numbers[there])

    def advance(self) -> None:
        """After a case is done: the first that has not been open yet, since a death may have come in above."""
        here, done = self.position(), self._session.current.number
        following = [] if here is None else self.numbers[here + 1 : here + 2]
        by_risk = self.wanted.status == CaseStatus.TO_REVIEW and self.wanted.order in ("risk", "due")
        unread = islice((number for number in self.numbers if number not in self._seen), by_risk)
        following = [*unread, *following]
        stays = here is None or self.wanted.status in (None, self._session.current.status.name)
        self._list([number for number in self.numbers if stays or number != done])
        self._session.open(next((number for number in (*following, *self.numbers[:2]) if number != done), None))
        self._session.just_left = done

    @property
    def _in_the_inbox(self) -> bool:
        return self.filters.isVisible()

    def _selected_in(self, view: QTableView) -> list[int]:
        spans = sorted((span.top(), span.bottom()) for span in view.selectionModel().selection().toList())
        return list(dict.fromkeys(number for top, bottom in spans for number in self.numbers[top : bottom + 1]))

    def position(self) -> int | None:
        try:
            return self.numbers.index(self._session.review.number) if self._session.review else None
        except ValueError:  # the open case is not listed
            return None

    def _filtered(self) -> None:
        self._afterwards = [self.list.scrollToTop, self.table.scrollToTop]
        self.refresh()

    def _open_first(self) -> None:
        if self._finding.job:
            self._afterwards.append(self._open_first)
        elif self.numbers:
            self.search.clearFocus()
            self._session.open(self.numbers[0])
            if self.list.isVisible():
                self.list.setFocus()

    def _chosen(self) -> None:
        index = self.list.currentIndex()
        if not self._following and index.isValid() and not self._session.open(self.numbers[index.row()]):
            QTimer.singleShot(0, self, self._follow)

    def _follow(self, scroll: bool = True) -> None:
        if self._session.review:
            self._seen.add(self._session.review.number)
        if (position := self.position()) != self.list.currentIndex().row():
            self._following = True
            self.list.choose(position, scroll)
            self._following = False

    def _restate(self, number: int) -> None:
        """An edit changes the case's line, but not its place: the queue must not move under the reviewer."""
        self._lines |= queue.lines(self._session.workspace, [number])
        self.list.update(self.list.currentIndex())

    def _line(self, position: int) -> queue.QueueLine | None:
        if self.numbers[position] not in self._lines:
            page = self.numbers[max(position - _PAGE // 3, 0) : position + _PAGE]
            try:
                self._lines |= queue.lines(self._session.workspace, page)
            except Unreachable:  # the status bar says so, and the queue is read anew once the server is back
                self._lines = dict.fromkeys(self.numbers) | self._lines
        return self._lines[self.numbers[position]]
