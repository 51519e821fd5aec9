"""The main window, which puts the panels together and connects them to the commands."""

import gc
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QStackedWidget, QWidget

from app.store.workspace import Workspace
from resources.translations import tr
from ui.commands import actions
from ui.commands.actions import Command, Scope
from ui.commands.approval import ApprovalCommands
from ui.commands.assessment import assessment_commands
from ui.commands.case import CaseCommands
from ui.commands.case_file import CaseFileCommands
from ui.commands.import_export import ImportExportCommands
from ui.commands.several_cases import IN_THE_INBOX, SeveralCasesCommands
from ui.commands.spans import SpanCommands
from ui.commands.workspace import WorkspaceCommands
from ui.error_display import FAULT
from ui.folder_watch import FolderWatch
from ui.job_progress import AnalysisProgress, JobProgress
from ui.lock import LockScreen
from ui.manual import topics
from ui.manual.window import manual_window
from ui.panels.audit import AuditPage
from ui.panels.case_view import CaseView
from ui.panels.guide import FirstCaseGuide
from ui.panels.inbox import InboxPage
from ui.panels.narrative import NarrativeView
from ui.panels.open_case import OpenCasePage
from ui.panels.overview import OverviewPage
from ui.panels.queue import QueuePanel
from ui.panels.reports import ReportsPage
from ui.panels.signals.page import SignalsPage
from ui.panels.top_bar import Page, TopBar
from ui.panels.welcome import WelcomePage
from ui.refresh import RefreshCoordinator
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, column
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line


class _PageRow(NamedTuple):
    label: str
    icon: str
    key: str
    make: Callable[["Window"], Page]


# Each row is a page of the top bar and a command of the View menu.
_PAGES = {
    "inbox": _PageRow(tr("Inbox"), "inbox", "F2", lambda window: window.inbox),
    "case": _PageRow(tr("Case"), "file-text", "F5", lambda window: window.open_case),
    "signals": _PageRow(tr("Signals"), "activity", "F8", lambda window: SignalsPage(window.session)),
    "reports": _PageRow(tr("Reports"), "clipboard-list", "F11", lambda window: ReportsPage(window.session)),
    "overview": _PageRow(tr("Overview"), "chart-column", "F3", lambda window: OverviewPage(window.session)),
    "audit": _PageRow(tr("Audit"), "scroll-text", "F4", lambda window: AuditPage(window.session)),
}


class Window(QMainWindow):
    closed = Signal()
    session: ReviewSession
    inbox: InboxPage
    open_case: OpenCasePage

    def __init__(self, workspace: Workspace, demo: bool = False) -> None:
        super().__init__()
        name = workspace.name if workspace.shared else workspace.folder.resolve().name
        self.setWindowTitle((tr("Demo with invented cases") if demo else name) + " – Caselight")
        # Each database call hands Python's lock to the analysis, which by default would keep it for 5 ms.
        sys.setswitchinterval(0.0002)
        gc.set_threshold(20_000, 20, 20)  # a full collection walks all of Qt's objects, and would stall an edit
        self.setAcceptDrops(True)
        self.resize(1366, 720)
        self.session = session = ReviewSession(self, workspace)
        self.work, self.analysis_progress = JobProgress(session.jobs), AnalysisProgress(workspace)
        self.queue, self.narrative = QueuePanel(session), NarrativeView(session)
        self.refresher = RefreshCoordinator(session, self.queue, self.analysis_progress, not demo)
        self.lock = LockScreen(self, session, contents := QWidget(), workspace.database.protected and not demo)
        self.files = ImportExportCommands(session, self.queue, self.refresher.cases_changed)
        self.watch = FolderWatch(session)
        self.workspace_commands = WorkspaceCommands(session, self.refresher, self.lock)
        self._menus = self._register()
        self._registered = {command.name: command for menu in self._menus.values() for command in menu}
        self.commands = actions.build(self, self.menuBar(), self._menus, self.run)
        self.message = PlainLabel(tone="quiet")
        self.case_view, self.welcome = CaseView(session, self.narrative, self.commands), WelcomePage(self.commands)
        self.side = self.case_view.side
        self.inbox = InboxPage(session, self.queue, self.commands)
        self.open_case = OpenCasePage(session, self.queue, self.case_view, self.welcome, self.commands["list"])
        self.case_view.setFocusProxy(self.narrative)
        self.page, self.pages = "case", {name: page.make(self) for name, page in _PAGES.items()}
        self.reviewer = PlainLabel(tone="quiet", size=0.9)
        self.guide = FirstCaseGuide(session, self.queue, lambda: self.page)
        session.busy = self._busy_with_the_case
        self._lay_out(contents)
        for action in self._actions(Scope.NOT_IN_DEMO):
            action.setEnabled(not demo)
        self._connect()
        self._show_page("case")
        self._name_reviewer()
        self.refresher.cases_changed()
        if not workspace.settings_applied:
            self.workspace_commands.save_settings(workspace.settings)

    @property
    def topic(self) -> str:
        """Where the manual tells of what is in front."""
        if self.lock.locked:
            return topics.LOCKED
        if self.page != "case":
            return topics.PAGES[self.page]
        if not self.session.review:
            return topics.FIRST
        left, right = self.case_view.text_side, self.case_view.case_side
        on_the_right = topics.TABS[right.strip.current]
        working_there = (focused := self.focusWidget()) and right.isAncestorOf(focused)
        return on_the_right if working_there else topics.TABS.get(left.strip.current, on_the_right)

    def run(self, name: str) -> None:
        self.message.set_text("")
        if self.lock.locked:
            return
        for_the_selection = self.page == "inbox" and name in IN_THE_INBOX
        command = self._registered[IN_THE_INBOX[name] if for_the_selection else name]
        if self.page != "case" and Scope.CASE in command.scope and not for_the_selection:
            self._show_page("case")  # nothing is done to a case that cannot be seen
        elif Scope.KEEPS_TYPING in command.scope or self.session.commit_edits():
            self.session.attempt(command.handler)
        self._tick_page()

    def stop(self) -> None:
        """Ends all the work beside the window."""
        self.session.jobs.stop()
        self.watch.task.stop()
        self.refresher.stop()
        self.lock.stop()
        self.queue.stop()
        for page in self.pages.values():
            page.stop()
        self.case_view.seeking.stop()

    def customEvent(self, event: QEvent) -> None:
        if event.type() == FAULT and self.isVisible():
            self._tick_page()
            self.session.changed.emit()
            for show_stored in (self.session.reload, self.queue.refresh, self.side.revert_unstored):
                self.session.attempt(show_stored)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.run("paste")
        elif event.key() == Qt.Key.Key_Escape:
            (self.narrative if self.page == "case" else self.pages[self.page]).setFocus()
        elif event.key() == Qt.Key.Key_Down and self.queue.search.hasFocus():
            (self.queue.list if self.queue.list.isVisible() else self.pages[self.page]).setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or (event.mimeData().hasText() and event.source() is None))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            self.files.take(paths)
        else:
            self.files.paste(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.lock.may_close() if self.lock.locked else self.session.commit_edits())
        if event.isAccepted():
            self.stop()
            self.closed.emit()

    def _register(self) -> actions.Menus:
        session, analysis, quiet = self.session, self.analysis_progress, Scope.KEEPS_TYPING
        return {
            "file": (
                *self.files.menu,
                Command("settings", tr("Settings…"), self.workspace_commands.open_settings, "Ctrl+,", apart=True),
                Command("quit", tr("Quit"), self.close, "Ctrl+Q", apart=True),
            ),
            "edit": (
                Command("undo", tr("Undo"), session.undo, "Ctrl+Z", Scope.CASE, icon="undo-2"),
                Command("redo", tr("Redo"), session.redo, "Ctrl+Y Ctrl+Shift+Z", Scope.CASE, icon="redo-2"),
                Command("search", tr("Search the cases"), self._search, "Ctrl+F", apart=True, icon="search"),
            ),
            "review": SpanCommands(session, self.narrative).menu,
            "case": (
                *CaseCommands(session, self.queue, self.refresher.cases_changed).menu,
                *ApprovalCommands(session, self.queue.advance).menu,
                *assessment_commands(session),
                *CaseFileCommands(session, self.refresher.cases_changed).menu,
            ),
            "selection": SeveralCasesCommands(session, self.queue, self.refresher.cases_changed).menu,
            "workspace": self.workspace_commands.menu,
            "view": (
                *(
                    Command(name, page.label, partial(self._show_page, name), page.key, icon=page.icon)
                    for name, page in _PAGES.items()
                ),
                Command("list", tr("List beside the case"), self._toggle_list, "F9", apart=True, icon="panel-left"),
                Command(
                    "tab",
                    tr("Next page beside the narrative"),
                    lambda: self.case_view.case_side.next_page(),
                    "F6",
                    Scope.CASE,
                ),
                Command("pause", tr("Pause or resume the analysis"), analysis.toggle, "", quiet, tr("Pause")),
                Command("cancel", tr("Cancel the analysis"), analysis.cancel, "", quiet),
            ),
            "help": (
                Command("manual", tr("Manual"), lambda: manual_window().open(self.topic), "F1", quiet),
                Command("guide", tr("Guide me through a case"), lambda: self.guide.start(), "", quiet),
                Command("keys", tr("Keys"), self._list_keys, "? Shift+F1", quiet),
                Command("about", tr("About Caselight"), self._about, "", quiet),
            ),
        }

    def _actions(self, scope: Scope) -> list[QAction]:
        return [self.commands[name] for name, command in self._registered.items() if scope in command.scope]

    def _lay_out(self, contents: QWidget) -> None:
        self._stack, group = QStackedWidget(), QActionGroup(self)
        for name, page in self.pages.items():
            self._stack.addWidget(page)
            group.addAction(self.commands[name]).setCheckable(True)
        bar = TopBar(group.actions(), self.queue.search, self.commands)
        contents.setLayout(column(bar, self.guide, self._stack, gap=0))
        self.setCentralWidget(self.lock)
        self.statusBar().setContentsMargins(6, 0, 0, 0)
        self.statusBar().addWidget(self.message, 1)
        for part in (self.watch, self.work, self.analysis_progress, self.analysis_progress.device, self.reviewer):
            self.statusBar().addPermanentWidget(part)
        side = self.case_view.key_panels
        actions.restrict_shortcuts(self._actions(Scope.PANELS), (self.narrative, self.queue.list, *side))
        self.queue.table.addAction(self.commands["seriousness"])

    def _connect(self) -> None:
        self.session.message_posted.connect(self.message.set_text)
        # At once, since a message may announce work that holds up the event loop.
        self.session.message_posted.connect(lambda: self.statusBar().repaint())
        self.session.opened.connect(self._opened)
        self.queue.search.textEdited.connect(self._show_matches)
        self.side.form_closed.connect(self.narrative.setFocus)
        self.narrative.customContextMenuRequested.connect(self._offer)
        for follower in (self.side.drop_typing, self._name_reviewer, self.refresher.poller.warn_again):
            self.lock.handed_over.connect(follower)
        for loader in (self.inbox.load_views, self.open_case.load_preference, self.session.changed.emit):
            self.lock.handed_over.connect(loader)

    def _name_reviewer(self) -> None:
        workspace = self.session.workspace
        plain = not (workspace.shared or workspace.database.protected)
        name = tr("{name} · not encrypted", name=workspace.reviewer) if plain else workspace.reviewer
        self.reviewer.set_text(f"    {name} ")
        if self.queue.wanted.is_personal:
            self.queue.refresh()

    def _busy_with_the_case(self) -> bool:
        """Whether the reviewer is in the middle of a change, which must be judged against the view that it began on."""
        typing = self.side.typing
        return typing or self.lock.locked or any(dialog.isVisible() for dialog in self.findChildren(QDialog))

    def _opened(self) -> None:
        if self.session.review and self.page != "case":
            self._show_page("case")
        # Whoever is typing a search must not find their letters taken for commands.
        elif self.session.review and not any(each.hasFocus() for each in self.queue.typed_into):
            self.narrative.setFocus()

    def _tick_page(self) -> None:
        """A page's button ticks itself when it is clicked, even where the page then cannot be turned."""
        self.commands[self.page].setChecked(True)
        self.commands["list"].setChecked(not self.queue.isHidden())

    def _show_page(self, name: str) -> None:
        self.page, self.refresher.opens_first = name, name == "case"
        self._stack.setCurrentWidget(self.pages[name])
        self._tick_page()
        self.pages[name].enter()
        self.guide.refresh()

    def _toggle_list(self) -> None:
        self._show_page("case")
        self.open_case.toggle_list()

    def _search(self) -> None:
        self.queue.search.setFocus()
        self.queue.search.selectAll()

    def _show_matches(self) -> None:
        if self.page != "inbox" and not self.queue.isVisible():
            self._show_page("inbox")
            self.queue.search.setFocus()

    def _offer(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, command in self._registered.items():
            if command.apart:  # Qt folds separators that stand together or at the top
                menu.addSeparator()
            if Scope.CONTEXT_MENU in command.scope:
                menu.addAction(self.commands[name])
        menu.addSeparator()
        menu.addAction(tr("Copy"), self.narrative.copy)
        menu.popup(self.narrative.mapToGlobal(point))

    def _list_keys(self) -> None:
        NoticeDialog(self, tr("Keys"), actions.key_lines(self._menus))

    def _about(self) -> None:
        lines = [
            Line(
                f"Caselight {version('caselight')}",
                heading=True,
                note=tr("Apache-2.0. It connects to nothing but a server that you name."),
            ),
            Line(tr("The models only suggest. Nothing that they find leaves in an export until you accept it.")),
            Line(tr("Workspace"), note=self.session.workspace.name),
            Line(tr("Device"), note=self.analysis_progress.device.text()),
        ]
        NoticeDialog(self, tr("About Caselight"), lines)
