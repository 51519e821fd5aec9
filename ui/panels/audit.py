"""The audit trail: its latest entries that match a filter, and their export."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidgetItem

from app.case.fields import parse_day
from app.operations.export_audit_trail import export_trail
from app.store import audit_rows, case_names
from app.store.audit import AuditFilter
from ui import theme
from ui.dialogs.file_choosers import choose_target
from ui.panels.top_bar import Page
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, combo_box, container, row, table

_COLUMNS = {
    **{"Entry": 65, "When": 160, "Who": 90, "Case": 200, "Action": 260},
    **{"What": 160, "Before": 120, "After": 180, "Reason": 130, "Pack": 90},
}
_KINDS = {
    "": "Everything",
    "edit undo redo link": "Reviewers' changes",
    "approval comment": "Approvals and comments",
    "import": "Imports",
    "export answer": "Exports and their answers",
    "signal": "Assessments of signals",
    "site": "Settings and access",
}
_LATEST, _ROWS = 300, 2000


class AuditPage(Page):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._rows: list[audit_rows.AuditRow] = []
        self.search = QLineEdit(placeholderText="A reviewer, a case's id or words, then Enter")
        self.since, self.until = (QLineEdit(placeholderText=name) for name in ("From", "To"))
        self.kind = combo_box("Kind of entry", _KINDS)
        for field in (self.search, self.since, self.until):
            field.setAccessibleName(field.placeholderText())
            field.setClearButtonEnabled(True)
            field.returnPressed.connect(self.refresh)
        for part, width in ((self.since, 130), (self.until, 130), (self.kind, 210)):
            part.setFixedWidth(width)
        self.kind.currentIndexChanged.connect(self.refresh)
        self.table = table("Audit trail", list(_COLUMNS))
        self.table.horizontalHeader().setSectionResizeMode(
            list(_COLUMNS).index("After"), QHeaderView.ResizeMode.Stretch
        )
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.table.currentCellChanged.connect(self._show_details)
        for place, width in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(place, width)
        self.hint = PlainLabel(tone="quiet", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        saving = button(
            "Export…", lambda: choose_target(self, Path(f"audit-{date.today()}.xlsx"), self.export), "upload"
        )
        filters = row(self.search, self.kind, self.since, self.until, saving, margin=theme.MARGIN, gap=theme.GAP)
        details = theme.styled(container(row(self.hint, margin=theme.MARGIN)), "footer")
        self.table.setFrameShape(self.table.Shape.NoFrame)
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.setLayout(column(theme.styled(container(filters), "bar"), self.table, details, gap=0))

    @property
    def wanted(self) -> AuditFilter:
        kinds = tuple(self.kind.currentData().split())
        return AuditFilter(None, self.search.text(), kinds, self._day(self.since), self._day(self.until))

    def enter(self) -> None:
        self.refresh()
        self.table.setFocus()

    def refresh(self) -> None:
        self._session.attempt(lambda: self._show(self._session.workspace.history(self.wanted, _LATEST)))

    def export(self, target: Path) -> None:
        def start() -> None:
            self._session.jobs.run(
                "Exporting the trail",
                partial(export_trail, self._session.workspace, self.wanted, target),
                lambda count: self._session.message_posted.emit(f"{count:,} entries written to {target}", "quiet"),
            )

        self._session.attempt(start)

    def _show(self, rows: list[audit_rows.AuditRow]) -> None:
        named = case_names.renaming(
            self._session.workspace, (e for row in rows for e in (row.case, row.action, row.reason))
        )
        self._rows = [
            row._replace(case=named(row.case or ""), action=named(row.action), reason=named(row.reason or ""))
            for row in rows[:_ROWS]
        ]
        self.table.setRowCount(len(self._rows))
        for line, each in enumerate(self._rows):
            for place, words in enumerate((str(each.number), f"{each.when:%Y-%m-%d %H:%M:%S}", *each[2:])):
                self.table.setItem(line, place, QTableWidgetItem((words or "")[:500]))
        count = len({each.number for each in self._rows})
        whole = count < _LATEST and len(rows) <= _ROWS
        self.hint.set_text(
            f"{count:,} entries match." if whole else f"The latest {count:,} entries. Export has them all."
        )

    def _show_details(self, line: int) -> None:
        if 0 <= line < len(self._rows):
            named = zip(list(_COLUMNS)[4:], self._rows[line][4:], strict=True)
            self.hint.set_text(" · ".join(f"{name}: {words[:500]}" for name, words in named if words))

    def _day(self, field: QLineEdit) -> date | None:
        return parse_day(field.text(), self._session.workspace.settings.date_order) if field.text().strip() else None
