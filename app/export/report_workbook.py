"""A periodic report as a workbook: a sheet that says what it covers, and one for each table."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from app.export.xlsx_writer import Column, Content, SheetWriter, WorkbookWriter
from app.progress import Progress
from app.reports.report import Report
from app.reports.tables import Cell, Figure, Row, Share, Table
from resources.translations import tr_context

_TALLEST = 20


def write_report(report: Report, out: BinaryIO, progress: Progress) -> None:
    book, contents = WorkbookWriter(f"{report.title} {report.id}"), report.contents
    about = SheetWriter(
        book,
        tr_context("periodic", "Report"),
        (Column(report.title, 44, wrap=True), Column(tr_context("table", "Value"), 100, wrap=True)),
    )
    for line in report.particulars.values():
        about.add(line)
    if contents.needs:
        about.add((tr_context("table", "Needs"), contents.needs))
    for label, figure in (*contents.counts, *contents.remarks):
        about.add((label, figure.value))
    for sentence in contents.method:
        about.add((tr_context("table", "Method"), sentence))
    done, total = 0, sum(len(table.rows) for table in contents.tables)
    for table in contents.tables:
        columns = _columns(table)
        sheet = SheetWriter(book, table.title, columns, 1 + bool(table.group_heading), _TALLEST)
        for row, cells in _rows(table):
            progress(done := done + 1, total)
            sheet.add(cells, total=row.style in ("group", "total"))
        if not len(table.rows):
            sheet.add((table.empty, *[None] * (len(columns) - 1)))
    book.save(out)


def _columns(table: Table) -> list[Column]:
    """A heading has two lines, and shares them with its filter's button."""
    columns = [
        Column(each.title, max(each.width + 2, len(each.title) // 2 + 6), wrap=each.kind == "text")
        for each in table.columns
    ]
    if not table.group_heading:
        return columns
    group, member = table.group_heading
    return [Column(group, 36, wrap=True), Column(member, 36, wrap=True), *columns[1:]]


def _rows(table: Table) -> Iterator[tuple[Row, Sequence[Content]]]:
    group: Content = None
    for row in table.rows:
        first, *rest = map(_content, row.cells)
        if not table.group_heading:
            yield row, (first, *rest)
        elif row.style == "member":
            yield row, (group, first, *rest)
        else:
            group = first
            kind = tr_context("table", "Subtotal") if row.style == "group" else tr_context("table", "Total")
            yield row, (first, kind, *rest)


def _content(cell: Cell) -> Content:
    if isinstance(cell, Figure):
        return cell.value
    return cell.percent if isinstance(cell, Share) else cell
