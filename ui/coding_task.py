"""Proposes codes in the background, for the open case first."""

from collections import deque
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.operations.coding import Coder
from app.progress import Progress
from app.store.database import Unreachable
from resources.translations import tr
from ui.jobs import Handler, JobRunner


class CodingTask(JobRunner):
    stepped = Signal(list)  # the numbers of the cases that have just got their proposals

    def __init__(self, parent: QObject, coder: Coder, failed: Handler) -> None:
        super().__init__(parent, partial(self._fail, failed))
        self._coder, self._urgent = coder, deque[int]()
        self._again = self._closed = self._broken = False

    def wake(self) -> None:
        self._again = bool(self.job)
        if not (self.job or self._closed or self._broken):
            self.run(tr("Proposing codes"), self._work, lambda _: self._wake_again())

    def wake_for(self, number: int) -> None:
        if number not in self._urgent:
            self._urgent.append(number)
        self.wake()

    def restart(self) -> None:
        """The dictionaries have changed, so what it is building is of no more use."""
        self._broken = False
        self.stop()
        self.wake()

    def close(self) -> None:
        self._closed = True
        self.blockSignals(True)
        self.stop()

    def _wake_again(self) -> None:
        if self._again:
            self.wake()

    def _work(self, progress: Progress) -> None:
        for numbers in self._coder.steps(progress, lambda: [self._urgent.pop()] if self._urgent else []):
            with self._coder.workspace.foreground:  # it stands aside while a reviewer waits
                self.stepped.emit(list(numbers))
        self._coder.prepare(progress)

    def _fail(self, show: Handler, error: BaseException) -> None:
        """A server that is away is reported elsewhere. Any other fault would come back at every edit."""
        if not isinstance(error, Unreachable):
            self._broken = True
            show(error)
