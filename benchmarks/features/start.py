"""The process of one window. It opens that before it loads the benchmark, so that its start is the product's own."""

import pickle
import sys
import time

from PySide6.QtWidgets import QApplication

from app.store.workspace import Workspace
from ui import theme
from ui.launcher import Window


def main(place: str, pattern: str) -> None:
    application = QApplication([])
    theme.follow_system()
    with Workspace(place, create=True) as workspace:
        (window := Window(workspace)).show()
        application.processEvents()
        shown = time.time(), time.process_time()
        from benchmarks.features.window import work_through

        try:
            work_through(window, pickle.load(sys.stdin.buffer), pattern, *shown)
        finally:
            sys.excepthook = sys.__excepthook__
            window.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
