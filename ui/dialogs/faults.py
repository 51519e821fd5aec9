"""Tells the reviewer what went wrong: the cause where it is theirs to mend, and otherwise that it is a bug."""

from pathlib import Path
from traceback import extract_tb

from PySide6.QtWidgets import QWidget

from app.errors import UserError
from inference.gpu import GpuError
from inference.pack import PackError
from ui.dialogs.base import Notice
from ui.widgets.outline import Line

_BUG = "Something went wrong"


def report(window: QWidget, error: BaseException) -> None:
    if isinstance(error, UserError | PackError | GpuError):
        Notice(window, "Caselight", [Line(str(error), "danger")])
    # A fault in painting recurs at once, and would bury the window in dialogs.
    elif not any(notice.isVisible() and notice.windowTitle() == _BUG for notice in window.findChildren(Notice)):
        # Only the kind and the place: an error's own message may quote a patient's text.
        places = [
            f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"
            for frame in extract_tb(error.__traceback__)[-6:]
        ]
        lines = [
            Line("This is a fault in Caselight. Everything that you did before is saved, and you can go on."),
            Line(
                "For the report of the fault. It holds no patient data.",
                note=" ← ".join([type(error).__name__, *places[::-1]]),
            ),
        ]
        Notice(window, _BUG, lines)
