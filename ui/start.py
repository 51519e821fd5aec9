"""Starts the program."""

import argparse
import secrets
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from app import error_reporting
from app.operations import demo, demo_history
from app.store import location
from app.store.login import Login
from app.store.workspace import Workspace
from resources.translations import tr
from ui import language, theme
from ui.error_display import install_handlers
from ui.launcher import Launcher, default_location


@error_reporting.guard_process()
def main() -> None:
    parser = argparse.ArgumentParser("caselight", description=tr("Review adverse-event reports, offline."))
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "workspace",
        nargs="?",
        default=default_location(),
        help=tr("its folder, made if needed, or postgresql://server/database (default: %(default)s)"),
    )
    choice.add_argument("--demo", action="store_true", help=tr("invented cases in a scratch workspace"))
    arguments = parser.parse_args()
    application = QApplication(sys.argv[:1])
    install_handlers(application)
    application.setApplicationName("Caselight")
    application.setDesktopFileName("caselight")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    language.translate_qt()
    theme.follow_system()
    launcher = Launcher()
    with ExitStack() as stack:
        if arguments.demo:
            # Under a key that nobody keeps, in case a real report is tried in it.
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="caselight-", ignore_cleanup_errors=True)))
            workspace = stack.enter_context(Workspace(folder, Login(passphrase=secrets.token_hex()), create=True))
            demo.fill(workspace)
            demo_history.add(workspace)
            launcher.show(workspace, demo=True)
        else:
            launcher.enter(location.locate(arguments.workspace))
        code = application.exec()
        for window in launcher.windows:
            window.stop()
    sys.exit(code)
