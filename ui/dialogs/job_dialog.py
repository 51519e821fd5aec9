"""A dialog whose answer takes a while to act on."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QApplication, QWidget

from app import error_reporting
from app.errors import UserError
from ui.jobs import JobRunner
from ui.widgets.dialog import Dialog


class JobDialog(Dialog):
    """`then` gets the work's result. If the work is refused, the dialog stays open with the cause."""

    def __init__(self, parent: QWidget | None, title: str, confirm: str, then: Callable[[Any], object]) -> None:
        super().__init__(parent, title, confirm)
        self._then, self.jobs = then, JobRunner(self, self._failed)
        self._focused: QWidget | None = None

    def work(self) -> Callable[[], Any]:
        """Reads the fields, and gives what is to be done beside the window."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            work = self.work()
        except UserError as error:
            self.refuse(str(error))
            return
        self.ask_to_wait()
        self._focused = QApplication.focusWidget()
        self.setEnabled(False)
        self.jobs.run(self.windowTitle(), lambda _: work(), self._done, self._enable)

    def reject(self) -> None:
        if not self.jobs.job:
            super().reject()

    def _enable(self) -> None:
        self.setEnabled(True)
        if self._focused:
            self._focused.setFocus()

    def _done(self, result: object) -> None:
        self.attempt(lambda: self._then(result))

    def _failed(self, error: Exception) -> None:
        explained = isinstance(error, error_reporting.EXPLAINED)
        self.refuse(str(error) if explained else "")
        if not explained:
            raise error
