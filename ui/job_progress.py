"""The status bar's share of background work: its progress, and the buttons that stop it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from app.operations.analyse_cases import AnalysisStep
from app.store.database import Unreachable
from app.store.workspace import Workspace
from resources.translations import formats, tr, tr_plural
from ui.error_display import show_error
from ui.jobs import AnalysisWorker, JobRunner
from ui.widgets.basic import PlainLabel, button, row


class _ProgressMeter(QWidget):
    def __init__(self, name: str, stop: str, stopped: Callable[[], object], *more: QPushButton) -> None:
        super().__init__()
        self.words, self.stop = PlainLabel(size=0.9), button(stop, stopped)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(name)
        self._bar.setFixedSize(110, 8)
        self._since = ("", 0, 0.0)
        for each in (self.stop, *more):
            each.setFlat(True)
            each.setStyleSheet("padding-top: 0; padding-bottom: 0; min-height: 0")
            each.setFixedHeight(self.fontMetrics().height() + 4)
        self.setLayout(row(self.words, self._bar, self.stop, *more))
        self.hide()

    def move_to(self, title: str, done: int, total: int) -> None:
        if self._since[0] != title or done < self._since[1] or self.isHidden():
            self._since = (title, done, time.monotonic())
        words, seconds = title, time.monotonic() - self._since[2]
        if total:
            words = tr("{title} {done} of {total}", title=title, done=formats.number(done), total=formats.number(total))
        elif done:
            words = f"{title} {formats.number(done)}"
        if total and seconds > 3 and done > self._since[1]:
            left = seconds / (done - self._since[1]) * (total - done)
            minutes = tr_plural("{n} min left", "{n} min left", round(left / 60))
            words += " · " + (minutes if left > 90 else tr_plural("{n} s left", "{n} s left", round(left)))
        self.words.set_text(words)
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self.show()


class JobProgress(_ProgressMeter):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(tr("Progress"), tr("Cancel"), jobs.cancel)
        jobs.progressed.connect(self.move_to)
        jobs.finished.connect(self.hide)


class AnalysisProgress(_ProgressMeter):
    stepped = Signal(object)
    idle = Signal()
    pack_opened = Signal(float)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            tr("Progress of the analysis"), tr("Pause"), self.toggle, button(tr("Cancel"), lambda: self.cancel())
        )
        self.device = PlainLabel(tone="quiet", size=0.9)
        self.device.setMaximumWidth(380)
        self.disconnected = False  # from its server, so that it is worth starting again
        self.worker = AnalysisWorker(self, workspace, self._failed)
        self.worker.stepped.connect(self._stepped)
        self.worker.idle.connect(self._on_idle)
        self.worker.pack_opened.connect(self.pack_opened)
        self.worker.device_known.connect(self._name_device)

    def toggle(self) -> None:
        self._pause(bool(self.worker.job) and not self.worker.paused)
        self.worker.wake()

    def cancel(self) -> None:
        """Frees the models' memory. The cases go on waiting, until more arrive or the analysis is resumed."""
        self.worker.stop()
        self.disconnected = False
        self._pause(False)
        # After whatever the worker said last.
        QTimer.singleShot(0, self, self._cancelled)

    def _cancelled(self) -> None:
        self.hide()
        self.device.set_text(tr("The analysis is cancelled. The View menu resumes it"), "warning")

    def _pause(self, paused: bool) -> None:
        self.worker.paused = paused
        self.stop.setText(tr("Resume") if paused else tr("Pause"))

    def _stepped(self, step: AnalysisStep) -> None:
        self.move_to(tr("Triage") if step.kind == "triage" else tr("Analysing"), step.done, step.total)
        self.stepped.emit(step)

    def _on_idle(self) -> None:
        self.words.set_text(tr("The analysis is paused"))
        self.setVisible(self.worker.paused)
        self.idle.emit()

    def _name_device(self, name: str) -> None:
        self.device.set_text(name, "quiet")

    def _failed(self, error: Exception) -> None:
        self.hide()
        self.disconnected = isinstance(error, Unreachable)
        self.device.set_text(
            tr("The analysis waits for the server") if self.disconnected else tr("The analysis has stopped"), "danger"
        )
        if not self.disconnected:
            show_error(self.window(), error)
