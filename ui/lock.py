"""Covers the window when its reviewer has left it, until one of the reviewers signs in."""

import time

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMainWindow, QStackedWidget, QWidget

from app.errors import UserError
from app.operations import reviewers
from app.store import location
from resources.translations import tr
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, container, row
from ui.widgets.login import LoginForm

_INPUT = (QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.MouseMove, QEvent.Type.MouseButtonPress)
_UNSEEN = Qt.WidgetAttribute.WA_DontShowOnScreen


class IdleMonitor(QObject):
    """Watches only the windows' own input, since a filter on the whole program would slow all its painting."""

    stirred = Signal()  # comes first, since after a sleep the mouse may move before any timer runs

    def __init__(self, parent: QObject, application: QApplication) -> None:
        super().__init__(parent)
        self.since = time.time()  # the wall clock, which goes on while a laptop sleeps
        application.focusWindowChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (*_INPUT, QEvent.Type.Wheel, QEvent.Type.InputMethod):
            self.stirred.emit()
            self.since = time.time()
        return False

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)


class LockScreen(QStackedWidget):
    """Holds the window's contents behind its own page. Analysis and other jobs go on behind it."""

    handed_over = Signal()  # to another reviewer

    def __init__(self, window: QMainWindow, session: ReviewSession, contents: QWidget, usable: bool) -> None:
        super().__init__()
        self._window, self._session, self._usable = window, session, usable
        self._workspace = workspace = session.workspace
        self._application: QApplication = QApplication.instance()  # type: ignore[assignment]
        self.idleness = IdleMonitor(self, self._application)
        self.idleness.stirred.connect(self.check)
        self.read_minutes()
        self._left = False
        self._hidden: list[QDialog] = []
        self._focused: QWidget | None = None
        self._late = _LateDialogs(self)
        self.form, self.note, self.error = LoginForm([], workspace.shared), PlainLabel(wrap=True), PlainLabel(wrap=True)
        title, opening = PlainLabel(tr("Caselight is locked"), size=1.6, bold=True), button(tr("Unlock"), self.unlock)
        page = container(column(title, self.note, self.form, self.error, row(STRETCH, opening), gap=12))
        page.setFixedWidth(460)
        self.addWidget(contents)
        self.addWidget(container(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH)))
        self._timer = QTimer(self, interval=2000)
        self._timer.timeout.connect(self.check)
        self._timer.start()

    @property
    def locked(self) -> bool:
        return self.currentIndex() == 1

    def read_minutes(self) -> None:
        self.minutes = reviewers.idle_minutes(self._workspace)

    def check(self) -> None:
        if self._usable and self.minutes and time.time() - self.idleness.since > 60 * self.minutes:
            self.lock()

    def lock(self) -> None:
        if not self._usable:
            raise UserError(
                tr("This workspace asks for no passphrase, so it cannot be locked. Lock the computer instead.")
            )
        if self.locked:
            return
        while popup := QApplication.activePopupWidget():
            popup.close()
        self._focused = self._window.focusWidget()
        for dialog in self._window.findChildren(QDialog)[::-1]:
            if dialog.isVisible():
                self.hide_dialog(dialog)
        self._hidden.reverse()
        self._application.installEventFilter(self._late)
        name = self._workspace.reviewer
        self._left = bool(self._hidden) or self._session.busy()
        said = [tr("Any reviewer can unlock it with their own name.")]
        if self._left:
            said.append(tr("{name} left something unfinished, which is given up if someone else unlocks.", name=name))
        self.note.set_text(" ".join(said), "quiet")
        self.form.name.clear()
        self.form.name.addItems(location.known_names(self._workspace.place))
        self.form.name.setCurrentText(name)
        self._turn(locked=True)
        self.form.passphrase.setFocus()

    def unlock(self) -> None:
        before = self._workspace.reviewer
        try:
            login = self.form.login
            if not login.passphrase:
                raise UserError(tr("Type your password.") if self._workspace.shared else tr("Type your passphrase."))
            # What a job writes bears the name of whoever is signed in.
            if (job := self._session.jobs.job) and login.name != before:
                raise UserError(
                    tr(
                        "{title} is still under way for {name}. Wait until it has finished.",
                        title=job.title,
                        name=before,
                    )
                )
            self._workspace.database.sign_in(login)
        except UserError as error:
            self.error.set_text(str(error), "danger")
            self.form.passphrase.selectAll()
            return
        self._application.removeEventFilter(self._late)
        self.idleness.since = time.time()
        if self._workspace.reviewer != before:
            self.handed_over.emit()
        self._turn(locked=False)
        if self._focused:
            self._focused.setFocus()
        hidden, self._hidden = self._hidden, []
        for dialog in hidden:
            dialog.setAttribute(_UNSEEN, False)
            dialog.open() if self._workspace.reviewer == before else dialog.reject()

    def may_close(self) -> bool:
        """The first try is refused, where something would be lost."""
        left, self._left = self._left, False
        if left:
            self.error.set_text(
                tr(
                    "{reviewer} left something unfinished. Close again to give it up.",
                    reviewer=self._workspace.reviewer,
                ),
                "danger",
            )
        return not left

    def stop(self) -> None:
        self._usable = False
        self._timer.stop()
        self._application.removeEventFilter(self._late)

    def hide_dialog(self, dialog: QDialog) -> None:
        if isinstance(dialog, QFileDialog):  # the system's own cannot be shown twice
            dialog.reject()
        else:
            dialog.hide()
            self._hidden.append(dialog)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.locked and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.unlock()
        event.setAccepted(self.locked)

    def _turn(self, locked: bool) -> None:
        self.form.forget()
        self.error.set_text("")
        self.setCurrentIndex(locked)
        self._window.menuBar().setEnabled(not locked)
        self._window.statusBar().setVisible(not locked)
        self._window.setAcceptDrops(not locked)


class _LateDialogs(QObject):
    """A job that ends behind the lock must not show its report over it."""

    def __init__(self, lock: LockScreen) -> None:
        super().__init__(lock)
        self._lock = lock

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        showing = event.type() == QEvent.Type.Show and isinstance(watched, QDialog)
        if showing and isinstance(watched, QDialog) and watched in self._lock.window().findChildren(QDialog):
            watched.setAttribute(_UNSEEN)
            QTimer.singleShot(0, watched, lambda: self._lock.hide_dialog(watched))
        return False
