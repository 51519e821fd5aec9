"""Starts the program."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

import resources
from app.errors import UserError
from app.store import demo
from app.store.workspace import Workspace
from ui import theme
from ui.dialogs.faults import report
from ui.window import Window


def main() -> None:
    parser = argparse.ArgumentParser("caselight", description="Review adverse-event reports, offline.")
    choice = parser.add_mutually_exclusive_group()
    usual = user_data_path("Caselight", appauthor=False) / "Workspace"
    choice.add_argument(
        "workspace", nargs="?", type=Path, default=usual, help="its folder, made if needed (default: %(default)s)"
    )
    choice.add_argument("--demo", action="store_true", help="invented cases in a scratch workspace")
    arguments = parser.parse_args()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Caselight")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    theme.follow_system()
    with ExitStack() as stack:
        folder = (
            Path(stack.enter_context(TemporaryDirectory(prefix="caselight-")))
            if arguments.demo
            else arguments.workspace
        )
        try:
            windows = [open_window(stack, folder, arguments.demo)]
        except UserError as error:
            print(error, file=sys.stderr)
            box = QMessageBox(QMessageBox.Icon.Critical, "Caselight", str(error), textFormat=Qt.TextFormat.PlainText)
            box.exec()
            sys.exit(1)
        sys.excepthook = lambda kind, error, trace: report(application.activeWindow() or windows[0], error)
        code = application.exec()
    sys.exit(code)


def open_window(stack: ExitStack, folder: Path, is_demo: bool = False) -> Window:
    """The stack holds the window, and closes its workspace when the program ends."""
    workspace = stack.enter_context(Workspace(folder, create=True))
    if is_demo:
        demo.fill(workspace)
    window = Window(workspace, "Demo with invented cases" if is_demo else None)
    stack.callback(window.analysing.worker.stop)
    window.workspace_wanted.connect(lambda other: open_window(stack, other))
    window.show()
    if not workspace.set_up:
        window.open_settings(first=True)
    return window
