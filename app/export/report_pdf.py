"""A periodic report on A4: what it covers, its counts, its tables under repeated headings, and its method."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Any, BinaryIO

from reportlab.lib.colors import Color, HexColor
from reportlab.lib.pagesizes import A4, landscape
from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFName, PDFStream
from reportlab.pdfgen.canvas import Canvas

from app.case.problems import labelled
from app.export.pdf_text import draw, printable, width_of, wrap
from app.progress import Progress
from app.reports.report import Report
from app.reports.tables import Cell, Count, Figure, Row, Table, as_text
from resources.translations import tr, tr_context
from resources.translations.formats import number

_INK, _QUIET, _FAINT, _NAVY, _RED = map(HexColor, ("#1a1f28", "#5a6372", "#8a92a0", "#1f3a5f", "#b3261e"))
_LINE, _SHADE, _NOTICE = map(HexColor, ("#d5d9e0", "#eef1f6", "#fdf3dc"))
_MARGIN, _SIZE, _LEADING, _PAD, _INDENT = 40, 8, 10.2, 4, 10
# The most characters that a table may have across to stay upright.
_UPRIGHT = 110
# `wrap` measures the regular face.
_BOLD_WIDER = 1.1
_PAGE_COUNT = "pages"


def write_report(report: Report, out: BinaryIO, progress: Progress) -> None:
    contents = report.contents
    tables = [table for table in contents.tables if table.in_pdf]
    wide = any(sum(column.width for column in table.columns) > _UPRIGHT for table in tables)
    pages = _Pages(out, report, landscape(A4) if wide else A4)
    pages.paragraph(report.title, 19, _NAVY, bold=True)
    pages.paragraph(report.subject, 11, above=2)
    said = report.said("organisation", "cut_off", "meddra", "id")
    pages.paragraph("   ·   ".join(said), _SIZE, _QUIET, above=4)
    pages.tiles(contents.counts)
    if contents.remarks:
        remarks = (labelled(label, as_text(figure)) for label, figure in contents.remarks)
        pages.paragraph("   ·   ".join(remarks), _SIZE, _QUIET, above=6)
    if contents.needs:
        pages.notice(contents.needs)
    done, total = 0, sum(len(table.rows) for table in tables)
    for table in tables:
        pages.heading(table.title, keep=70)
        if not len(table.rows):
            pages.paragraph(table.empty, 9, _QUIET)
            continue
        grid = _Grid(pages, table)
        for row in table.rows:
            progress(done := done + 1, total)
            grid.add(row)
    pages.heading(tr_context("table", "Method"), keep=12 * len(contents.method) + 12)
    for sentence in contents.method:
        pages.paragraph(sentence, _SIZE, _QUIET, above=3)
    pages.save()


@lru_cache(maxsize=4096)
def _lines(text: str, width: float, size: float, bold: bool = False, hanging: float = 0) -> list[tuple[float, str]]:
    """Each with its indent. Where a cell lists several things, the further lines of each hang under its first."""
    room = (width - hanging) / (_BOLD_WIDER if bold else 1)
    paragraphs = printable(text)[0].split("\n")
    return [(hanging * bool(start), line) for each in paragraphs for start, line in wrap(each, room, size)]


class _Pages:
    def __init__(self, out: BinaryIO, report: Report, size: tuple[float, float]) -> None:
        self.canvas = Canvas(out, pagesize=size)
        self.canvas.setTitle(labelled(report.title, report.subject))
        self.canvas.setAuthor(report.selection.basis.organisation or "")
        self.canvas.setCreator("Caselight")
        self.width, self.top = size[0] - 2 * _MARGIN, size[1] - _MARGIN
        self.y = self.top
        self._colour: Color | None = None
        cut_off = tr("Cut-off {day}", day=as_text(report.cut_off.day))
        footer = "   ·   ".join((f"{report.title} {report.id}", cut_off, report.subject))
        self._footer = _lines(footer, self.width - 90, 7)[0][1]

    @property
    def room(self) -> float:
        return self.y - _MARGIN - 6

    def text(self, x: float, y: float, line: str, size: float, colour: Color = _INK, bold: bool = False) -> None:
        self._dip(colour)
        draw(self.canvas, x, y, line, size, bold)

    def fill(self, x: float, width: float, height: float, colour: Color) -> None:
        """From the pen downwards."""
        self._dip(colour)
        self.canvas.rect(x, self.y - height, width, height, stroke=0, fill=1)

    def rule(self, colour: Color = _LINE, weight: float = 0.4) -> None:
        self.fill(_MARGIN, self.width, weight, colour)

    def paragraph(self, text: str, size: float, colour: Color = _INK, bold: bool = False, above: float = 0) -> None:
        self.y -= above
        for _, line in _lines(text, self.width, size, bold):
            self.make_room(size * 1.35)
            self.y -= size * 1.35
            self.text(_MARGIN, self.y + size * 0.3, line, size, colour, bold)

    def heading(self, title: str, keep: float) -> None:
        self.y -= 16
        self.make_room(20 + keep)
        self.paragraph(title, 11, _NAVY, bold=True)
        self.y -= 3

    def notice(self, text: str) -> None:
        lines = _lines(text, self.width - 16, 8.5)
        self.y -= 8
        self.fill(_MARGIN, self.width, height := 11.5 * len(lines) + 10, _NOTICE)
        for place, (_, line) in enumerate(lines, 1):
            self.text(_MARGIN + 8, self.y - 2.5 - 11.5 * place, line, 8.5)
        self.y -= height

    def tiles(self, counts: Sequence[Count]) -> None:
        self.y -= 12
        step = (self.width + 8) / len(counts)
        for place, (label, figure) in enumerate(counts):
            self.fill(x := _MARGIN + place * step, step - 8, 42, _SHADE)
            self.text(
                x + 10, self.y - 21, printable(as_text(figure))[0], 16, _RED if figure.alarming else _NAVY, bold=True
            )
            self.text(x + 10, self.y - 34, printable(label)[0], _SIZE, _QUIET)
        self.y -= 42

    def make_room(self, height: float) -> None:
        if self.room < height:
            self.turn()

    def turn(self) -> None:
        # The count of pages follows it, and is drawn once it is known.
        canvas = self.canvas
        page_of = printable(tr("Page {page} of", page=number(canvas.getPageNumber())))[0] + " "
        self.text(_MARGIN, _MARGIN - 14, self._footer, 7, _QUIET)
        self.text(self._count_at - width_of(page_of, 7), _MARGIN - 14, page_of, 7, _QUIET)
        canvas.doForm(_PAGE_COUNT)
        canvas.showPage()
        # ReportLab would hold every page's drawing as text until the end, which for a long listing is gigabytes.
        page: Any = canvas._doc.Pages[-1]  # type: ignore[attr-defined]
        packed: Any = zlib.compress(page.stream.encode("latin-1"), 3)
        page.Contents, page.stream = PDFStream(PDFDictionary({"Filter": PDFName("FlateDecode")}), packed), None
        self.y, self._colour = self.top, None

    def save(self) -> None:
        count = self.canvas.getPageNumber()
        self.turn()
        self.canvas.beginForm(_PAGE_COUNT)
        self.text(self._count_at, _MARGIN - 14, printable(number(count))[0], 7, _QUIET)
        self.canvas.endForm()
        self.canvas.save()

    def _dip(self, colour: Color) -> None:
        if colour is not self._colour:
            self.canvas.setFillColor(colour)
            self._colour = colour

    @property
    def _count_at(self) -> float:
        return _MARGIN + self.width - 12


class _Grid:
    """One table. A row stays on one page unless it is longer than a page."""

    def __init__(self, pages: _Pages, table: Table) -> None:
        self._pages, self._table = pages, table
        scale = pages.width / sum(column.width for column in table.columns)
        self._widths = [column.width * scale for column in table.columns]
        self._lefts = list(accumulate(self._widths[:-1], initial=_MARGIN))
        self._group: Cell = None
        self._headings()

    def add(self, row: Row) -> None:
        pages, bold, indent = self._pages, row.style in ("group", "total"), _INDENT * (row.style == "member")
        cells = [
            _lines(as_text(cell), width - 2 * _PAD - indent * (not place), _SIZE, bold, 5 * (self._table.lines > 1))
            for place, (cell, width) in enumerate(zip(row.cells, self._widths, strict=True))
        ]
        count, start = max(1, *map(len, cells)), 0
        # A group's heading keeps its first member with it.
        if pages.room < min(self._height(count) + 30 * (row.style == "group"), pages.top / 2):
            self._turn(row)
        self._group = row.cells[0] if row.style == "group" else self._group
        while start < count:
            if start:
                self._turn(row)
            shown = min(count - start, max(1, int((pages.room - self._height(0)) / _LEADING)))
            if bold:
                pages.fill(_MARGIN, pages.width, self._height(shown), _SHADE)
            if row.style == "total":
                pages.rule(_NAVY, 0.5)
            for place, lines in enumerate(cells):
                self._cell(place, lines[start : start + shown], _colour(row, place), bold, indent * (not place))
            pages.y -= self._height(shown)
            pages.rule()
            start += shown

    def _cell(
        self, place: int, lines: Sequence[tuple[float, str]], colour: Color, bold: bool, indent: float = 0
    ) -> None:
        left, figure = self._lefts[place], self._table.columns[place].kind == "number"
        for down, (hang, line) in enumerate(lines, 1):
            inset = self._widths[place] - _PAD - width_of(line, _SIZE, bold) if figure else _PAD + indent + hang
            self._pages.text(left + inset, self._pages.y - 0.4 - down * _LEADING, line, _SIZE, colour, bold)

    def _headings(self) -> None:
        pages, columns = self._pages, self._table.columns
        if any(column.group for column in columns):
            for group, members in groupby(range(len(columns)), lambda place: printable(columns[place].group)[0]):
                places = list(members)
                left, width = self._lefts[places[0]], sum(self._widths[place] for place in places)
                if group:
                    pages.text(
                        left + width - _PAD - width_of(group, _SIZE, True), pages.y - 10, group, _SIZE, _NAVY, True
                    )
                    pages.y -= 13.5
                    pages.fill(left + 2 * _PAD, width - 3 * _PAD, 0.5, _FAINT)
                    pages.y += 13.5
            pages.y -= 14
        cells = [_lines(c.heading, w - 2 * _PAD, _SIZE, True) for c, w in zip(columns, self._widths, strict=True)]
        for place, lines in enumerate(cells):
            self._cell(place, lines, _NAVY, True)
        pages.y -= self._height(max(map(len, cells)))
        pages.rule(_NAVY, 0.9)
        pages.y -= 0.9

    def _turn(self, row: Row) -> None:
        self._pages.turn()
        within = f", {as_text(self._group)}" if row.style == "member" else ""
        self._pages.paragraph(tr("{title} (continued)", title=self._table.title + within[:200]), _SIZE, _QUIET)
        self._headings()

    @staticmethod
    def _height(lines: int) -> float:
        return lines * _LEADING + 5.5


def _colour(row: Row, place: int) -> Color:
    cell = row.cells[place]
    return _RED if row.is_alarming(place) else _FAINT if isinstance(cell, Figure) and not cell.value else _INK
