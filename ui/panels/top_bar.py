"""The bar at the top of the window, and the pages that it turns to."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from ui import theme
from ui.widgets.basic import STRETCH, row, tool_button


class Page(QWidget):
    def enter(self) -> None:
        """The reviewer has turned to this page, which now reads what it shows and takes the keyboard."""

    def stop(self) -> None:
        """Ends any work that the page does beside the window."""


class TopBar(QWidget):
    def __init__(self, pages: Sequence[QAction], search: QLineEdit, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        theme.styled(self, "bar")
        tabs = [theme.styled(tool_button(action), "page") for action in pages]
        for tab in tabs:
            tab.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum)
        small = [tool_button(actions[name], flat=True) for name in ("list", "undo", "redo")]
        for each in small:
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition).triggered.connect(
            search.returnPressed
        )
        # It gives way where the language has long words for the rest.
        search.setMinimumWidth(8 * (em := self.fontMetrics().horizontalAdvance("M")))
        search.setMaximumWidth(22 * em)
        files = [tool_button(actions[name]) for name in ("new", "import", "export")]
        layout = row(row(*tabs, gap=theme.TIGHT), STRETCH, row(*small, gap=0), search, *files, gap=theme.GAP)
        layout.setStretchFactor(search, 100)
        layout.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.fontMetrics().height() + 26)
