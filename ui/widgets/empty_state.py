"""What stands in the place of a list or page that has nothing to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ui import theme
from ui.widgets.basic import STRETCH, IconLabel, PlainLabel, column, row


class EmptyState(QWidget):
    def __init__(self, icon: str, *buttons: QWidget) -> None:
        super().__init__()
        theme.styled(self, "paper")
        self.picture = IconLabel(icon, "faint", 44)
        self.title, self.hint = PlainLabel(size=theme.TITLE, bold=True, wrap=True), PlainLabel(tone="quiet", wrap=True)
        for label in (self.title, self.hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (row(self.picture), self.title, self.hint, row(STRETCH, *buttons, STRETCH, margin=theme.GAP))
        self.setLayout(column(STRETCH, *parts, STRETCH, margin=theme.WIDE, gap=theme.MARGIN))
