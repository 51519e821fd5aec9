"""What the window says while no case is open."""

from collections.abc import Mapping

from PySide6.QtGui import QAction

from resources.translations import tr
from ui.widgets.basic import tool_button
from ui.widgets.empty_state import EmptyState

_KINDS = tr(
    "Drop files here, or paste a report's text.\nSheets, letters, forms, e-mails, E2B, FHIR, "
    "regulators’ downloads and folders all go in."
)


class WelcomePage(EmptyState):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        buttons = {name: tool_button(actions[name]) for name in ("inbox", "import", "paste", "new", "export")}
        super().__init__("inbox", *buttons.values())
        self._buttons = buttons
        self.hint.set_text(_KINDS)
        for each in buttons.values():
            each.setMinimumHeight(2 * self.fontMetrics().height())

    def show_count(self, cases: int) -> None:
        self.title.set_text(tr("No case is open") if cases else tr("Start by importing reports"))
        for name in ("inbox", "export"):
            self._buttons[name].setVisible(bool(cases))
