"""The audit trail: its latest entries that match a filter, and their export."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidgetItem

from app.case.fields import parse_day
from app.case.problems import labelled
from app.operations.export_audit_trail import export_trail
from app.store import audit_rows, case_names, change_token
from app.store.audit import AuditFilter
from resources.translations import tr, tr_context, tr_plural
from resources.translations.formats import named_time
from ui import theme
from ui.dialogs.file_choosers import choose_target
from ui.error_display import show_error
from ui.jobs import LatestJob
from ui.panels.top_bar import Page
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, combo_box, container, row, snug, table

# In the order of an `AuditRow`, each with its width. The one with none takes what is left.
_COLUMNS = (
    (tr_context("audit trail", "Entry"), 65),
    (tr("When"), 185),
    (tr("Who"), 90),
    (tr("Case"), 170),
    (tr_context("audit trail", "Action"), 220),
    (tr("What"), 180),
    (tr_context("a change", "Before"), 110),
    (tr_context("a change", "After"), 0),
    (tr("Reason"), 110),
    (tr("Pack"), 70),
)
_KINDS = {
    "": tr("Everything"),
    "edit undo redo link": tr("Reviewers' changes"),
    "approval comment": tr("Approvals and comments"),
    "import": tr("Imports"),
    "export answer": tr("Exports and their answers"),
    "signal": tr("Assessments of signals"),
    "site": tr("Settings and access"),
}
_LATEST, _ROWS = 300, 2000


class AuditPage(Page):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._finding = session, LatestJob(self, partial(show_error, self))
        self._rows: list[audit_rows.AuditRow] = []
        self.search = QLineEdit(placeholderText=tr("A reviewer, a case's id or words, then Enter"))
        self.since, self.until = (
            QLineEdit(placeholderText=name) for name in (tr_context("period", "From"), tr_context("period", "To"))
        )
        self.kind = snug(combo_box(tr("Kind of entry"), _KINDS))
        for field in (self.search, self.since, self.until):
            field.setAccessibleName(field.placeholderText())
            field.setClearButtonEnabled(True)
            field.returnPressed.connect(self.refresh)
        for field in (self.since, self.until):
            field.setFixedWidth(130)
        self.kind.currentIndexChanged.connect(self.refresh)
        self.table = table(tr("Audit trail"), [title for title, _ in _COLUMNS])
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.table.currentCellChanged.connect(self._show_details)
        for place, (_, width) in enumerate(_COLUMNS):
            if width:
                self.table.setColumnWidth(place, width)
            else:
                self.table.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.hint = PlainLabel(tone="quiet", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        saving = button(
            tr("Export…"), lambda: choose_target(self, Path(f"audit-{date.today()}.xlsx"), self.export), "upload"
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
        self._session.attempt(self._look_up)

    def stop(self) -> None:
        self._finding.stop()

    def _look_up(self) -> None:
        workspace, wanted = self._session.workspace, self.wanted
        entries = change_token.current_token(workspace).entries
        self.hint.set_text(tr("Searching…"))
        self._finding.look_up(lambda _: workspace.history(wanted, _LATEST), self._show, entries)

    def export(self, target: Path) -> None:
        def written(count: int) -> None:
            said = tr_plural("{n} entry written to {target}", "{n} entries written to {target}", count, target=target)
            self._session.message_posted.emit(said, "quiet")

        def start() -> None:
            self._session.jobs.run(
                tr("Exporting the trail"), partial(export_trail, self._session.workspace, self.wanted, target), written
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
            when = f"{named_time(each.when)}:{each.when:%S}"
            for place, words in enumerate((each.number, when, *each[2 : len(_COLUMNS)])):
                self.table.setItem(line, place, QTableWidgetItem(str(words or "")[:500]))
        count = len({each.number for each in self._rows})
        whole = count < _LATEST and len(rows) <= _ROWS
        self.hint.set_text(
            tr_plural("{n} entry matches.", "{n} entries match.", count)
            if whole
            else tr_plural(
                "The latest entry. Export has them all.", "The latest {n} entries. Export has them all.", count
            )
        )

    def _show_details(self, line: int) -> None:
        if 0 <= line < len(self._rows):
            named = zip(_COLUMNS[4:], self._rows[line][4:], strict=False)
            said = (labelled(title, words[:500]) for (title, _), words in named if words)
            self.hint.set_text(" · ".join(said))

    def _day(self, field: QLineEdit) -> date | None:
        return parse_day(field.text(), self._session.workspace.settings.date_order) if field.text().strip() else None
