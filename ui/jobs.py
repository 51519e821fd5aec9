"""The one way in which work runs beside the window: its thread, its progress, its cancelling and its end."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from app.errors import UserError
from app.operations import analyse_cases
from app.progress import Progress, no_progress
from app.store.workspace import Workspace
from resources.translations import tr

MANY_ROWS = 20_000
Work = Callable[[Progress], Any]
Handler = Callable[[Any], object]  # of a job's result, or of its error


class Cancelled(BaseException):
    """Unwinds a job from its progress call. Readers take any Exception for a bad row, so this is none."""


class _Job(QThread):
    progressed = Signal(int, int)

    def __init__(self, parent: QObject, title: str, work: Work, done: Handler, failed: Handler) -> None:
        super().__init__(parent)
        self.title, self._work, self._done, self._failed, self._reported = title, work, done, failed, 0.0

    def run(self) -> None:
        try:
            self.conclude: Callable[[], object] = partial(self._done, self._work(self._progress))
        except Cancelled:
            self.conclude = lambda: None
        except Exception as error:
            self.conclude = partial(self._failed, error)

    def _progress(self, done: int, total: int) -> None:
        if self.isInterruptionRequested():
            raise Cancelled
        if time.monotonic() - self._reported > 0.1:
            self._reported = time.monotonic()
            self.progressed.emit(done, total)


class JobRunner(QObject):
    """Runs one job at a time. Only the work runs in the job's thread: all handlers run in the window's."""

    progressed = Signal(str, int, int)  # the job's title, how much is done, and of how much
    finished = Signal()

    def __init__(self, parent: QObject, failed: Handler) -> None:
        super().__init__(parent)
        self.job: _Job | None = None
        self._failed = failed

    def run(
        self, title: str, work: Work, done: Handler = lambda _: None, after: Callable[[], object] = lambda: None
    ) -> None:
        """`after` runs however the job ends, and then `done` if it was neither cancelled nor failed."""
        self.require_free()
        self.job, self._after = _Job(self, title, work, done, self._failed), after
        self.job.progressed.connect(self._progressed)
        self.job.finished.connect(self._finished)
        self._progressed(0, 0)
        self.job.start()

    def require_free(self) -> None:
        if self.job:
            raise UserError(tr("{title} is still under way. Wait for it, or cancel it.", title=self.job.title))

    def cancel(self) -> None:
        if self.job:
            self.job.requestInterruption()

    def stop(self) -> None:
        """Cancels the job and waits for it. None of its handlers runs."""
        self.cancel()
        if job := self.job:
            self.job = None
            job.wait()

    def _progressed(self, done: int, total: int) -> None:
        if self.job:
            self.progressed.emit(self.job.title, done, total)

    def _finished(self) -> None:
        # The signal of a job that was stopped can arrive after the next has begun.
        if (job := self.job) and job.isFinished():
            self.job = None
            job.deleteLater()
            self.finished.emit()
            self._after()
            job.conclude()


class LatestJob(JobRunner):
    """Only the last work that was asked for is shown."""

    def __init__(self, parent: QObject, failed: Handler) -> None:
        super().__init__(parent, lambda error: self.job or failed(error))
        self._next: tuple[Work, Handler] | None = None

    def ask(self, work: Work, done: Handler) -> None:
        self._next = work, done
        self.cancel() if self.job else self._start()

    def look_up(self, work: Work, done: Handler, rows: int) -> None:
        """Among few `rows` the answer comes at once, so that the next key acts on it."""
        if rows > MANY_ROWS:
            self.ask(work, done)
        else:
            self.stop()
            done(work(no_progress))

    def _start(self) -> None:
        if asked := self._next:
            self._next = None
            self.run("", asked[0], lambda result: self.job or asked[1](result), after=self._start)


class BackgroundTask(JobRunner):
    """One piece of work that shows no progress: each time that it is asked for, and `every` so many seconds."""

    def __init__(self, parent: QObject, work: Work, done: Handler, failed: Handler, every: int | None = None) -> None:
        super().__init__(parent, failed)
        self._work, self._done, self._timer = work, done, QTimer(self, singleShot=not every)
        self._timer.timeout.connect(self.trigger)
        if every:
            self._timer.start(every * 1000)

    def trigger(self) -> None:
        if not self.job:
            self.run(tr("Looking"), self._work, self._done)

    def trigger_soon(self) -> None:
        """Once the window has been painted."""
        self._timer.start(30)

    def stop(self) -> None:
        self._timer.stop()
        super().stop()


class AnalysisWorker(JobRunner):
    """One long job that holds the models, and analyses whatever is waiting each time that it is woken."""

    pack_opened = Signal(float)
    stepped = Signal(object)
    idle = Signal()
    device_known = Signal(str)

    def __init__(self, parent: QObject, workspace: Workspace, failed: Handler) -> None:
        super().__init__(parent, failed)
        self._workspace, self._woken = workspace, Event()
        self.paused = False
        self.urgent: int | None = None

    def wake(self) -> None:
        self._woken.set()
        if not self.job:
            self.run(tr("Analysing"), self._analyse)

    def cancel(self) -> None:
        super().cancel()
        self._woken.set()

    def _analyse(self, progress: Progress) -> None:
        if sys.platform == "linux":  # where it holds for this thread alone, and for those that it starts
            os.nice(8)
        with analyse_cases.analyser_for(self._workspace) as analyser:
            self.pack_opened.emit(analyser.pack.manifest.confident)
            while self._woken.wait():
                self._woken.clear()
                progress(0, 0)  # it may have been woken only to be cancelled
                steps = analyse_cases.analyse(self._workspace, analyser, lambda: self.urgent)
                while not self.paused and (step := next(steps, None)):
                    self.stepped.emit(step)
                    if step.kind == "extraction":
                        self.device_known.emit(analyser.device)
                    progress(step.done, step.total)
                self.device_known.emit(analyser.device)
                self.idle.emit()
