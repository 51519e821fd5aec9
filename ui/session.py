"""The review session: the open case and what is selected in it. Every change passes through here."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from app.case.problems import Problem
from app.errors import UserError
from app.operations.coding import Coder
from app.operations.readiness import what_is_left
from app.review.decisions import Change, ReasonNeeded
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.store import audit
from app.store.workspace import Outdated, Workspace
from resources.translations import tr
from ui.coding_task import CodingTask
from ui.error_display import show_error
from ui.jobs import JobRunner
from ui.widgets.dialog import QuestionDialog

Callback = Callable[[], object]
# From so many characters on, laying a case out takes long enough to be noticed.
_LONG_TEXT = 40_000


class ReviewSession(QObject):
    opened = Signal()  # another case, or none
    changed = Signal()  # the case, or what it holds
    selected = Signal()
    listed = Signal()  # the list that cases are opened from has changed
    edited = Signal(int)  # a change to the case of this number was stored
    message_posted = Signal(str, str)  # a message and its tone
    # The form is wanted: a section, an item's ids (none for a new one), a field, and a new dosage's drug.
    form_wanted = Signal(str, list, str, list)
    problem_wanted = Signal(Problem)  # the tab and field where it is put right
    tab_wanted = Signal(str)  # by its name in case_tabs.py
    focus_wanted = Signal(str)  # that tab, with the keyboard in it
    settings_wanted = Signal(str)  # at this field
    seriousness_wanted = Signal(str)  # the grid, with this criterion to place

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self.window, self.workspace, self.coder = window, workspace, Coder(workspace)
        # Imports, exports and the other jobs that the status bar shows.
        self.jobs = JobRunner(self, partial(show_error, window))
        # The window's commands by name, for the buttons of a page.
        self.actions: Mapping[str, QAction] = {}
        self.coding = CodingTask(self, self.coder, partial(show_error, window))
        self.review: Review | None = None
        self.highlighted: tuple[tuple[int, int], ...] = ()
        # The lowest score that counts as confident: none, until the pack is open.
        self.confident = float("inf")
        # Each stores what is half typed on its page, and says whether that worked.
        self.editors: list[Callable[[], bool]] = []
        # Whether the reviewer is in the middle of a change.
        self.busy: Callable[[], bool] = lambda: False
        # The case that was finished a moment ago, which is what Undo then means.
        self.just_left: int | None = None
        # The open case's position in the list that it was opened from, and that list's length.
        self.place: Callable[[], tuple[int | None, int]] = lambda: (None, 0)
        self.asking = False
        self._left: tuple[Review, list[Problem]] | None = None
        self._span: str | None = None
        self._ids: list[str] = []

    @property
    def current(self) -> Review:
        if self.review is None:
            raise UserError(tr("Open a case first."))
        return self.review

    @property
    def left(self) -> list[Problem]:
        """What is left before the open case can be sent."""
        if not self._left or self._left[0] is not self.current:
            self._left = self.current, what_is_left(self.current)
        return self._left[1]

    @property
    def span(self) -> ReviewedSpan | None:
        return self.review.spans.by_id.get(self._span or "") if self.review else None

    @property
    def item(self) -> Item | None:
        if self.review and self._ids:
            return self.review.item(self._ids)
        return next(iter(self.current.items_of(self.span)), None) if self.span else None

    @property
    def item_chosen(self) -> bool:
        """Whether a whole item is selected, and not one of its spans."""
        return bool(self._ids) and self.item is not None

    def commit_edits(self) -> bool:
        return all(store() for store in self.editors)

    def open(self, number: int | None) -> bool:
        if not self.commit_edits():
            return False
        with self.workspace.foreground:
            self.review = None if number is None else self.workspace.review(number)
            self._span, self._ids, self.highlighted, self.just_left = None, [], (), None
            if long := self.review is not None and len(self.review.text.text) > _LONG_TEXT:
                self.message_posted.emit(tr("Opening a long report…"), "quiet")
            self.opened.emit()
            self.changed.emit()
            self.selected.emit()
            if long:
                self.message_posted.emit("", "quiet")
        return True

    def begin(self, place: int = 0) -> None:
        """Selects the suggestion that now stands at this place among those that are waiting."""
        waiting = self.review.open_items if self.review else []
        self.select(item=waiting[place % len(waiting)] if waiting else None)

    def reload(self) -> None:
        """Shows the case as it now stands, unless a colleague's change would slip in under one that is half made."""
        if not (seen := self.review):
            return
        now = self.workspace.review(seen.number)
        if now.revision != seen.revision:
            last = self.workspace.history(audit.AuditFilter(seen.number, kinds=audit.CHANGING), 1)[0]
            if last.who != self.workspace.reviewer:
                if self.busy():
                    return
                self.message_posted.emit(
                    tr("{who} has just changed this case: “{action}”", who=last.who, action=last.action), "warning"
                )
        self._show(now)

    def select(
        self, span: ReviewedSpan | None = None, item: Item | None = None, highlighted: Iterable[tuple[int, int]] = ()
    ) -> None:
        if item and not span:
            span = next(iter(self.current.open_spans(item) or item.spans), None)
        self._span, self._ids, self.highlighted = (
            span.id if span else None,
            list(item.ids) if item else [],
            tuple(highlighted),
        )
        self.selected.emit()

    def reselect(self) -> None:
        """After a change that may have given the selected words another row."""
        self.select(self.span)

    def go_to(self, check: Problem) -> None:
        """Shows where a finding is put right."""
        if check.span:
            self.tab_wanted.emit("text")
            spans = self.current.spans.by_id.values()
            self.select(
                next((m for m in spans if (m.entity.start, m.entity.end) == check.span), None), highlighted=[check.span]
            )
        elif check.section == "seriousness":
            self.seriousness_wanted.emit("")
        elif check.section == "original":
            self.tab_wanted.emit("original")
        elif check.section == "settings":
            self.settings_wanted.emit(check.field or "")
        else:
            self.problem_wanted.emit(check)

    def do(self, change: Change, then: Callback = lambda: None, reason: str | None = None) -> None:
        """Stores a change to the open case, asking for a reason where it needs one."""
        seen = self.current
        self._store(lambda why: (self.workspace.apply(seen, change, why), str(change.action)), then, reason)

    def record(self, write: Callable[[], Review], done: str, then: Callback) -> None:
        """As `do`, for what the workspace has a method of its own for."""
        self._store(lambda _: (write(), done), then)

    def undo(self) -> None:
        if self.just_left:
            self.open(self.just_left)
        seen = self.current
        self._store(lambda reason: self.workspace.undo(seen, reason), lambda: None)

    def redo(self) -> None:
        seen = self.current
        self._store(lambda reason: self.workspace.redo(seen), lambda: None)

    def attempt(self, command: Callback) -> None:
        """Runs a command. If it is refused, the status bar says why."""
        try:
            command()
        except UserError as error:
            self.message_posted.emit(str(error), "danger")

    def _store(
        self, write: Callable[[str | None], tuple[Review, str]], then: Callback, reason: str | None = None
    ) -> None:
        try:
            with self.workspace.foreground:
                review, action = write(reason)
                self._show(review)
        except ReasonNeeded as error:
            if reason is not None:
                raise UserError(tr("The audit trail needs a reason.")) from error
            self.asking = True
            asking = QuestionDialog(
                self.window, tr("Reason"), str(error), {tr("Reason"): ""}, lambda why: self._store(write, then, why)
            )
            asking.finished.connect(self._answered)
        except Outdated:
            self._show(self.workspace.review(self.current.number))
            raise
        else:
            self.just_left = None
            self.message_posted.emit(tr("Saved · {action}", action=action), "quiet")
            self.edited.emit(review.number)
            self.asking = False
            then()
            # Painted now, while triage stands aside, and not in turns with it.
            with self.workspace.foreground:
                for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
                    QApplication.sendPostedEvents(None, kind)

    def _answered(self) -> None:
        self.asking = False
        self.reload()

    def _show(self, review: Review) -> None:
        self.review = review
        self.changed.emit()
