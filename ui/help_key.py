"""F1 where the window's Help menu is out of reach: in a dialog, and on the lock screen."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication, QWidget

from ui.manual import topics
from ui.manual.window import ManualWindow, manual_window
from ui.window import Window


class HelpKey(QObject):
    """Watches only the windows' own input, since a filter on the whole program would slow all its painting."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        asked = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_F1
        if asked and not isinstance(front := QApplication.activeWindow(), ManualWindow):
            manual_window().open(_topic_of(front))
        return asked

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)


def _topic_of(widget: QWidget | None) -> str:
    if widget is None:
        return topics.FIRST
    if isinstance(widget, Window):
        return widget.topic
    return topics.DIALOGS.get(type(widget).__name__) or _topic_of(widget.parentWidget())
