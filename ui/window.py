"""The main window, which puts the panels together and connects them to the commands."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLineEdit,
    QMainWindow,
    QMenu,
    QPlainTextEdit,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from app.settings import Settings
from app.store import queue, reviewers, usefulness
from app.store.analysing import Step
from app.store.overview import overview
from app.store.workspace import Workspace
from ui import actions
from ui.commands.case import CaseCommands
from ui.commands.files import FileCommands
from ui.commands.spans import SpanCommands
from ui.commands.workspace import WorkspaceCommands
from ui.desk import Desk
from ui.dialogs.base import Notice
from ui.dialogs.packs import PackDialog
from ui.dialogs.settings import SettingsDialog
from ui.lock import Lock
from ui.panels.audit import AuditPage
from ui.panels.narrative import Narrative
from ui.panels.overview import OverviewPage
from ui.panels.progress import Analysing, Work
from ui.panels.queue import Queue
from ui.panels.reading import Reading
from ui.panels.side import Side
from ui.panels.welcome import Welcome
from ui.watching import Watching
from ui.widgets.outline import Line
from ui.widgets.plain import STRETCH, Text, column, holding, row, tool

_PAGES = ("queue", "overview", "audit")
_ON_A_SPAN = ("accept", "reject", "reject_one", "type", "labels", "resize", "link", "unlink", "frame", "edit", "code")
# These leave what is half typed in the form alone.
_HARMLESS = ("keys", "about", "pause", "lock")


class Window(QMainWindow):
    another_wanted = Signal()
    restore_wanted = Signal()
    encryption_wanted = Signal()
    closed = Signal()

    def __init__(self, workspace: Workspace, demo: bool = False) -> None:
        super().__init__()
        name = workspace.name if workspace.shared else workspace.folder.resolve().name
        self.setWindowTitle(f"{'Demo with invented cases' if demo else name} – Caselight")
        self._demo = demo
        # Each database call hands Python's lock to the analysis, which by default would keep it for 5 ms.
        sys.setswitchinterval(0.0002)
        self.setAcceptDrops(True)
        self.resize(1366, 720)
        self.desk = desk = Desk(self, workspace)
        self.commands = actions.build(self, self.menuBar(), self.run)
        self.work, self.analysing, self.message = Work(), Analysing(workspace), Text(tone="quiet")
        self.queue, self.narrative, self.side = Queue(desk), Narrative(desk), Side(desk, self.commands)
        self.reading, self.welcome = Reading(desk, self.narrative, self.commands), Welcome(self.commands)
        self.overview, self.audit = OverviewPage(), AuditPage(desk, self.work)
        self.reviewer = Text(tone="quiet", size=0.9)
        self.spans, self.files = (
            SpanCommands(desk, self.narrative),
            FileCommands(desk, self.queue, self.work, self.arrived),
        )
        self._on_the_case = self.spans.table | CaseCommands(desk, self.queue, self.arrived).table
        upkeep = WorkspaceCommands(
            desk, self.queue, self.work, self.arrived, self.restore_wanted.emit, self.encryption_wanted.emit
        )
        self._table: dict[str, Callable[[], object]] = {
            **self._on_the_case,
            **self.files.table,
            **upkeep.table,
            **{name: partial(self._turn_to, name) for name in _PAGES},
            "workspace": self.another_wanted.emit,
            "lock": lambda: self.lock.lock(),
            "pack": lambda: PackDialog(desk, self.work, self._restart_analysis),
            "settings": self.open_settings,
            "quit": self.close,
            "search": self._search,
            "tab": self.side.turn,
            "pause": self.analysing.toggle,
            "keys": lambda: Notice(self, "Keys", actions.key_lines()),
            "about": self._about,
        }
        # A long queue is sorted anew at most this often while the analysis runs.
        self._stale = QTimer(self, singleShot=True, interval=3000)
        self.watching = Watching(desk, self._busy_with_the_case, backs_up=not demo)
        for name in ("lock", "reviewers", "backups"):
            self.commands[name].setEnabled(not demo)
        self._lay_out()
        self._connect()
        self.welcome.setFocus()
        self._opened()
        self.arrived()
        if not workspace.settings_applied:
            self._save_settings(workspace.settings)

    def run(self, name: str) -> None:
        self.message.say("")
        if self.lock.locked:
            return
        if self._pages.currentIndex() and name in self._on_the_case:
            self._turn_to("queue")  # nothing is done to a case that cannot be seen
        elif name in _HARMLESS or self.desk.settle():
            self.desk.attempt(self._table[name])

    def arrived(self) -> None:
        """Cases have come or changed."""
        self.lock.minutes = reviewers.idle_minutes(self.desk.workspace)
        self.desk.reload()
        self._refresh()
        self.analysing.worker.wake()

    def open_settings(self, first: bool = False) -> None:
        SettingsDialog(self.desk, self.work, partial(self._save_settings, seen=self.desk.workspace.settings), first)

    def stop(self) -> None:
        """Ends all the work beside the window."""
        self.work.abandon()
        self.analysing.worker.stop()
        self.analysing.blockSignals(True)  # what it last said is still on its way, and would open the database again
        self.watching.stop()
        self.lock.stop()
        self._stale.stop()
        self.queue.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.run("paste")
        elif event.key() == Qt.Key.Key_Escape:
            self.narrative.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or (event.mimeData().hasText() and event.source() is None))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            self.files.take(paths)
        else:
            self.files.paste(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.desk.settle())
        if event.isAccepted():
            self.stop()
            self.closed.emit()

    def _lay_out(self) -> None:
        self._case, self._pages = QStackedWidget(), QStackedWidget()
        self._case.addWidget(self.welcome)
        self._case.addWidget(_split(self.reading, self.side, sizes=[690, 400], grows=0))
        for page in (_split(self.queue, self._case, sizes=[270, 1090], grows=1), self.overview, self.audit):
            self._pages.addWidget(page)
        group = QActionGroup(self)
        for name in _PAGES:
            group.addAction(self.commands[name]).setCheckable(True)
        self.commands["queue"].setChecked(True)
        buttons = [
            [tool(self.commands[name], flat=True) for name in names]
            for names in (("import", "new", "export", "undo", "redo"), _PAGES)
        ]
        contents = holding(column(row(*buttons[0], STRETCH, *buttons[1], margin=3, gap=2), self._pages, gap=0))
        workspace = self.desk.workspace
        self.lock = Lock(self, workspace, self.work, contents, workspace.database.protected and not self._demo)
        self.setCentralWidget(self.lock)
        self.statusBar().setContentsMargins(6, 0, 0, 0)
        self.statusBar().addWidget(self.message, 1)
        for part in (self.work, self.analysing, self.analysing.device, self.reviewer):
            self.statusBar().addPermanentWidget(part)
        actions.confine(
            self.commands,
            [
                self.narrative,
                self.queue.list,
                self.side.case,
                self.side.seriousness,
                *self.side.pages.values(),
                self.side.tabs.tabBar(),
            ],
        )

    def _connect(self) -> None:
        self.desk.said.connect(self.message.say)
        self.desk.opened.connect(self._opened)
        self.desk.settings_wanted.connect(self.open_settings)
        self.side.form_closed.connect(self.narrative.setFocus)
        self.narrative.customContextMenuRequested.connect(self._offer)
        self.analysing.stepped.connect(self._analysed)
        self.analysing.rested.connect(self._refresh)
        self.analysing.pack_opened.connect(self._calibrate)
        self._stale.timeout.connect(self._catch_up)
        self.watching.stored.connect(self._sort_soon)
        self.watching.unanalysed.connect(self._join_in)
        self.lock.changed.connect(self._name_reviewer)
        self.queue.order.currentIndexChanged.connect(self._rank)
        self.analysing.rested.connect(self._rank)
        self._name_reviewer()

    def _name_reviewer(self) -> None:
        workspace = self.desk.workspace
        plain = not (workspace.shared or workspace.database.protected)
        self.reviewer.say(f" · {workspace.reviewer}{' · not encrypted' * plain} ")
        if self.queue.wanted.assignee:
            self.queue.refresh()

    def _busy_with_the_case(self) -> bool:
        """Whether the reviewer is in the middle of a change, which must be judged against the view that it began on."""
        typing = isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit | QComboBox)
        in_form = typing and self.side.isAncestorOf(self.focusWidget())
        return in_form or self.lock.locked or any(dialog.isVisible() for dialog in self.findChildren(QDialog))

    def _sort_soon(self) -> None:
        if not self._stale.isActive():
            self._stale.start()

    def _join_in(self) -> None:
        if self.analysing.worker.isRunning() and not self.analysing.worker.paused:
            self.analysing.worker.wake()

    def _restart_analysis(self) -> None:
        self.analysing.worker.stop()
        self.arrived()

    def _rank(self) -> None:
        if self.queue.wanted.order == queue.MOST_USEFUL and not self.work.job:
            self.work.run("Ranking", partial(usefulness.rank, self.desk.workspace), lambda _: self.queue.refresh())

    def _opened(self) -> None:
        review = self.desk.review
        self._case.setCurrentIndex(review is not None)
        self.analysing.worker.urgent = review.number if review else None
        # Whoever is typing a search must not find their letters taken for commands.
        if review and not any(each.hasFocus() for each in self.queue.typed_into):
            self.narrative.setFocus()
        self.welcome.greet(sum(queue.counts(self.desk.workspace).values()) if not review else 0)

    def _analysed(self, step: Step) -> None:
        if self.desk.review and self.desk.review.number in step.numbers:
            self.desk.catch_up()
        self._sort_soon()

    def _refresh(self) -> None:
        self.queue.refresh()
        # The first case opens by itself, but only once triage has said which that is.
        if (
            not self.desk.review
            and self.queue.numbers
            and not queue.counts(self.desk.workspace, "stage").get("waiting")
        ):
            self.desk.open(self.queue.numbers[0])
        elif not self.desk.review:
            self._opened()

    def _catch_up(self) -> None:
        if self.desk.review:
            self.queue.refresh_quietly()
        else:
            self._refresh()

    def _calibrate(self, confident: float) -> None:
        self.desk.confident = confident
        self.desk.changed.emit()

    def _turn_to(self, name: str) -> None:
        self.commands[name].setChecked(True)
        self._pages.setCurrentIndex(_PAGES.index(name))
        if name == "overview":
            self.work.run("Counting", lambda _: overview(self.desk.workspace), self.overview.show_figures)
        elif name == "audit":
            self.audit.refresh()
        else:
            self.narrative.setFocus()

    def _search(self) -> None:
        self._turn_to("queue")
        self.queue.search.setFocus()
        self.queue.search.selectAll()

    def _offer(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.commands[name] for name in _ON_A_SPAN])
        menu.addSeparator()
        menu.addAction("Copy", self.narrative.copy)
        menu.popup(self.narrative.mapToGlobal(point))

    def _save_settings(self, settings: Settings, seen: Settings | None = None) -> None:
        change = partial(self.desk.workspace.change_settings, settings, seen=seen)
        self.work.run("Applying the settings", change, lambda _: None, self._restart_analysis)

    def _about(self) -> None:
        lines = [
            Line(
                f"Caselight {version('caselight')}",
                heading=True,
                note="Apache-2.0. It connects to nothing but a server that you name.",
            ),
            Line("The models only suggest. Nothing that they find leaves in an export until you accept it."),
            Line("Workspace", note=self.desk.workspace.name),
            Line("Device", note=self.analysing.device.text()),
        ]
        Notice(self, "About Caselight", lines)


def _split(*parts: QWidget, sizes: list[int], grows: int) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=3)
    for part in parts:
        splitter.addWidget(part)
    splitter.setStretchFactor(grows, 1)
    splitter.setSizes(sizes)
    return splitter
