"""Tells the reviewer what went wrong: the cause where it is theirs to mend, and otherwise that it is a bug."""

from PySide6.QtCore import QEvent, QMessageLogContext, QObject, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from app import error_reporting
from resources.translations import tr
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line

_BUG = tr("Something went wrong")
# Tells each window that something was left half done, so that it shows again what is stored.
FAULT = QEvent.Type(QEvent.registerEventType())


def install_handlers(application: QApplication) -> None:
    """Shows each fault that nothing caught, from any thread, and keeps Qt's own messages from quoting a text.

    It comes after the application has started, so that Qt can still say why it found no screen.
    """
    qInstallMessageHandler(_log_without_message)
    error_reporting.install_hooks(_ErrorRelay(application).caught.emit)


def show_error(window: QWidget, error: BaseException) -> None:
    # A fault in painting recurs at once, and would bury the window in dialogs.
    shown = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    if isinstance(error, error_reporting.EXPLAINED):
        lines = [Line(str(error), "danger")]
        if not any(isinstance(each, NoticeDialog) and each.outline.lines == lines for each in shown):
            _show_notice(window, "Caselight", lines)
    elif not any(each.windowTitle() == _BUG for each in shown):
        lines = [
            Line(tr("This is a fault in Caselight. The window shows what is saved: check your last step, and go on.")),
            Line(
                tr("For the report of the fault. It holds no patient data."), note=error_reporting.error_location(error)
            ),
        ]
        _show_notice(window, _BUG, lines)


def _show_notice(window: QWidget, title: str, lines: list[Line]) -> None:
    NoticeDialog(window, title, lines)
    for each in QApplication.topLevelWidgets():
        QApplication.postEvent(each, QEvent(FAULT))


class _ErrorRelay(QObject):
    """Carries a fault to the window's thread, which alone may open a dialog."""

    caught = Signal(object)

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self.caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def _show(self, error: BaseException) -> None:
        shown = (each for each in QApplication.topLevelWidgets() if each.isVisible())
        if window := QApplication.activeWindow() or next(shown, None):
            show_error(window, error)


def _log_without_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg):
        error_reporting.print_error(f"{kind.name.removeprefix('Qt').removesuffix('Msg')} from Qt ({context.category})")
