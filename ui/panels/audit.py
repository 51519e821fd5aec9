"""The audit trail's latest entries."""

from PySide6.QtWidgets import QLineEdit, QTableWidgetItem, QWidget

from app.store.workspace import Workspace
from ui.widgets.plain import Text, column, row, table

_COLUMNS = {"When": 140, "Who": 90, "Case": 100, "Action": 280, "What": 220, "Before": 130, "After": 220, "Reason": 160}
_LATEST, _ROWS = 300, 2000


class AuditPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.search = QLineEdit(placeholderText="Search the trail, then Enter", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the trail")
        self.search.returnPressed.connect(self.refresh)
        self.table = table("Audit trail", list(_COLUMNS))
        self.table.horizontalHeader().setStretchLastSection(True)
        for place, width in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(place, width)
        hint = Text("The latest entries that match. The workbook holds each case's whole trail.", "quiet")
        self.setLayout(column(row(self.search, hint), self.table, margin=10))

    def refresh(self) -> None:
        rows = self._workspace.history(words=self.search.text().strip(), latest=_LATEST)[:_ROWS]
        self.table.setRowCount(len(rows))
        for line, each in enumerate(rows):
            cells = (
                f"{each.when:%Y-%m-%d %H:%M:%S}",
                each.who,
                each.case,
                each.action,
                each.what,
                each.old,
                each.new,
                each.reason,
            )
            for place, words in enumerate(cells):
                self.table.setItem(line, place, QTableWidgetItem((words or "")[:500]))
