"""Works the real window, and watches whether it still answers."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QEventLoop, QThread, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QProgressBar

from benchmarks.features.timing import Time, Timing
from benchmarks.features.workspaces import Site, skip_analysis
from ui.jobs import JobRunner
from ui.window import Window

D = TypeVar("D", bound=QDialog)
_BEAT, _LOOK = 0.01, 0.25
# From worse to better: words such as "Screening…", a bar without an end, and a bar with one.
PROGRESS = ("", "note", "busy", "counted")


class Driver:
    """The analysis is paused, save where a feature asks for it."""

    def __init__(self, site: Site, window: Window) -> None:
        self.site, self.window, self.session, self.workspace = site, window, window.session, window.session.workspace
        self._worker = window.analysis_progress.worker
        self._worker.paused = True
        for by_the_clock in (window.lock, window.refresher.poller.backups):
            by_the_clock.stop()
        self._turns: list[Timing] = []
        self._busy: list[JobRunner] = []
        self._faults: list[object] = []
        sys.excepthook = lambda kind, error, trace: self._faults.append(error)
        self.session.message_posted.connect(lambda words, tone: tone == "danger" and self._faults.append(words))
        for runner in (self.session.jobs, self.session.coding, self._worker):
            runner._failed = self._faults.append

    def time(self, act: Callable[[], object], until: Callable[[], object] | None = None, goes_on: bool = False) -> None:
        """Until its work has ended and is painted. Of several turns, the median counts, and the longest block.

        One that `goes_on` is a further step of the last turn.
        """
        turn = self.wait(act, until)
        self._turns.append(_joined([self._turns.pop(), turn], sum) if goes_on else turn)

    def wait(self, act: Callable[[], object] = lambda: None, until: Callable[[], object] | None = None) -> Timing:
        loop, beat = QEventLoop(), QTimer(interval=round(1000 * _BEAT))
        started, last = _now(time.process_time), _now(time.thread_time)
        blocks, shown, looked = [], [""], started.wall

        def answer() -> None:
            nonlocal last, looked
            blocks.append(_since(last, time.thread_time))
            if self._faults or (until or self._is_idle)():
                loop.quit()
            elif time.perf_counter() - looked > max(_LOOK, (looked - started.wall) / 2):
                shown.append(self._progress())
                looked = time.perf_counter()
            last = _now(time.thread_time)

        def begin() -> None:
            act()
            QApplication.processEvents()
            beat.start()
            answer()

        beat.timeout.connect(answer)
        QTimer.singleShot(0, begin)
        QTimer.singleShot(0, lambda: self._faults and loop.quit())
        loop.exec()
        beat.stop()
        if self._faults:
            raise self._faults[0] if isinstance(self._faults[0], BaseException) else RuntimeError(self._faults[0])
        blocked = Time(max(each.wall for each in blocks), max(each.processor for each in blocks))
        return Timing("", _since(started, time.process_time), blocked, max(shown, key=PROGRESS.index))

    def result(self, name: str) -> Timing:
        turns, self._turns = self._turns, []
        self.wait(self.close_dialogs)
        return replace(_joined(turns, median), name=name)

    def recover(self) -> None:
        self._faults.clear()
        self._turns, self._worker.paused = [], True
        self.wait(self.close_dialogs)

    def dialog(self, kind: type[D]) -> D:
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def close_dialogs(self) -> None:
        for each in self.window.findChildren(QDialog):
            each.reject()

    def confirm(self) -> None:
        (dialog := self.dialog(QDialog)).accept()
        if dialog.isVisible():
            raise RuntimeError(dialog.error.text())

    @contextmanager
    def analysing(self) -> Iterator[None]:
        """What it has not reached by the end is passed over."""
        self._worker.paused = False
        self._worker.wake()
        yield
        stopped = []
        self._worker.idle.connect(note := lambda: stopped.append(True))
        self._worker.paused = True
        self.wait(self._worker.wake, lambda: stopped)
        self._worker.idle.disconnect(note)
        skip_analysis(self.workspace)

    def _is_idle(self) -> bool:
        """Looking through the window takes time, so it is done only once the jobs that it last had are over."""
        if not any(each.job for each in self._busy):
            runners = (each.parent() for each in self.window.findChildren(QThread))
            self._busy = [each for each in runners if each.job and each is not self._worker]
        return not self._busy

    def _progress(self) -> str:
        paused = self.window.analysis_progress.findChild(QProgressBar) if self._worker.paused else None
        if bars := [each for each in self.window.findChildren(QProgressBar) if each.isVisible() and each is not paused]:
            return "counted" if any(each.maximum() for each in bars) else "busy"
        return "note" * any(each.isVisible() and each.text().endswith("…") for each in self.window.findChildren(QLabel))


def _joined(turns: list[Timing], taken: Callable[[Iterable[float]], float]) -> Timing:
    return Timing(
        "",
        Time(taken(each.taken.wall for each in turns), taken(each.taken.processor for each in turns)),
        Time(max(each.blocked.wall for each in turns), max(each.blocked.processor for each in turns)),
        max((each.progress for each in turns), key=PROGRESS.index),
    )


def _now(processor: Callable[[], float]) -> Time:
    return Time(time.perf_counter(), processor())


def _since(start: Time, processor: Callable[[], float]) -> Time:
    return Time(time.perf_counter() - start.wall, processor() - start.processor)
