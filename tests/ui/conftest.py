import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from app.store import queue
from ui import theme
from ui.window import Window


class Officer:
    """Drives the real window as a person does: each key goes to whatever has the focus."""

    def __init__(self, qtbot, workspace):
        self._qtbot, self.workspace, self.keystrokes = qtbot, workspace, 0
        self.window = Window(workspace)
        self.window.show()
        self.wait()

    @property
    def review(self):
        return self.window.session.current

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog)[::-1] if each.isVisible()), None)

    @property
    def sheet(self):
        return self.window.side.case

    @property
    def ticked(self):
        """The criteria that the sheet shows as holding."""
        return {cell.key.criterion for row in self.sheet.rows for cell in row.cells if cell.icon == "square-check"}

    @property
    def message(self):
        return self.window.message.text()

    def wait(self):
        """Until the background work is done."""

        def idle():
            return not self.window.session.jobs.job and set(queue.counts(self.workspace, "stage")) <= {"analysed"}

        self._qtbot.waitUntil(idle, timeout=120_000)
        with self._qtbot.waitSignal(self.window.analysis_progress.idle, timeout=120_000):
            self.window.analysis_progress.worker.wake()
        self._qtbot.waitUntil(lambda: not self.window.session.coding.job, timeout=120_000)

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focus(), combination.key(), combination.keyboardModifiers())
            self.keystrokes += 1

    def type(self, text, then=None):
        QTest.keyClicks(self._focus(), text)
        self.press(*[then] * bool(then))

    def select(self, words):
        """Walks the spans to the one with these words."""
        for _ in self.review.spans.by_id:
            self.press("J")
            if self.window.session.span.words == words:
                return self.window.session.span
        raise AssertionError(f"No span reads {words}")

    def click(self, widget, point):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)

    def follow(self, outline, words):
        """Follows the link on the line that holds these words."""
        index = next(at for at, line in enumerate(outline.lines) if words in line.text and line.follow)
        outline.anchorClicked.emit(str(index))

    def _focus(self):
        if popup := QApplication.activePopupWidget():
            return popup
        top = self.dialog or self.window
        top.activateWindow()
        self._qtbot.waitUntil(lambda: QApplication.activeWindow() is top)
        return QApplication.focusWidget() or top


@pytest.fixture
def sit_down(qtbot):
    theme.follow_system()
    officers = []

    def start(workspace):
        officers.append(Officer(qtbot, workspace))
        return officers[-1]

    yield start
    for officer in officers:
        officer.window.session.commit_edits = lambda: True
        officer.window.close()
        officer.window.deleteLater()
