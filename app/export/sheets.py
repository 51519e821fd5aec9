"""Rows in, an Excel file out: typed cells, text that stays text, and nothing lost to Excel's limits."""

import gzip
import io
import math
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

Content = str | int | float | date | datetime | None

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
LONG_TEXT = "Long text"
# What XML cannot hold, and an underscore that Excel would take for the start of its own escape for these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# Excel believes that 1900 was a leap year, and knows no earlier one.
_FIRST_DAY = date(1900, 3, 1).toordinal()


@dataclass(frozen=True)
class Column:
    heading: str
    width: int = 16
    wrap: bool = False


_LONG_COLUMNS = (
    Column("Sheet"),
    Column("Row", 9),
    Column("Column"),
    Column("Part", 8),
    Column("Text", 120, wrap=True),
)


class Book(ExitStack):
    """A workbook being written. Rows wait compressed in memory, since openpyxl's temporary files outlive a crash."""

    def __init__(self, banner: str, colour: str) -> None:
        super().__init__()
        self.banner = banner
        self.workbook = Workbook(write_only=True)
        self.workbook.properties.creator = "Caselight"
        self.workbook.properties.title = banner
        self.spools: dict[str, io.BytesIO] = {}
        self._long_text: Sheet | None = None
        top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
        plain, white = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True, color="FFFFFF")
        for style in (
            NamedStyle("Column heading", white, PatternFill("solid", fgColor=colour), alignment=wrapped),
            NamedStyle("Words", plain, alignment=top, number_format="@"),
            NamedStyle("Paragraph", plain, alignment=wrapped),
            NamedStyle("Amount", plain, alignment=top),
            NamedStyle("Day", plain, alignment=top, number_format="yyyy-mm-dd"),
            NamedStyle("Moment", plain, alignment=top, number_format="yyyy-mm-dd hh:mm:ss"),
        ):
            self.workbook.add_named_style(style)

    def keep_whole(self, sheet: str, row: int, column: str, text: str) -> str:
        """Puts a text that no cell can hold on a sheet of its own, and gives what its cell should say."""
        self._long_text = self._long_text or Sheet(self, LONG_TEXT, _LONG_COLUMNS)
        for number, part in enumerate(_parts(text), 1):
            self._long_text.add((sheet, row, column, number, part))
        return f"[The whole text is on the sheet “{LONG_TEXT}”.] {text[:1000]}…"

    def save(self, out: BinaryIO) -> None:
        self.close()
        with ZipFile(out, "w", ZIP_DEFLATED) as archive:
            _Packer(self, archive).write_data()


class Sheet:
    """A table under a frozen, filtered header. Past Excel's last row it goes on in "Name 2", "Name 3" and so on."""

    def __init__(self, book: Book, name: str, columns: Sequence[Column], frozen: int = 0) -> None:
        self._book, self._name, self._columns, self._frozen = book, name, columns, frozen
        self._pages = 0
        self._turn_page()

    def add(self, row: Sequence[Content]) -> list[str]:
        """Writes a row, and gives the headings of the cells whose text went to the sheet of long texts."""
        if self._rows == MAX_ROWS:
            self._turn_page()
        self._rows += 1
        cells: list[Cell | None] = []
        moved, lines = [], 1
        for column, content in zip(self._columns, row, strict=True):
            if isinstance(content, str):
                if not _fits(content):
                    content = self._book.keep_whole(self._page.title, self._rows, column.heading, content)
                    moved.append(column.heading)
                if column.wrap:
                    lines = max(lines, len(content) // column.width + content.count("\n") + 1)
            cells.append(None if content is None or content == "" else self._cell(content, column.wrap))
        # Left to itself, Excel makes the row of a long narrative as tall as the screen.
        self._append(cells, min(lines, 4))
        return moved

    def _append(self, cells: Sequence[Cell | None], lines: int) -> None:
        self._page.row_dimensions[self._rows].height = 15 * lines
        self._page.append(cells)
        del self._page.row_dimensions[self._rows]
        self._page.auto_filter.ref = f"A1:{get_column_letter(len(cells))}{self._rows}"

    def _cell(self, content: str | int | float | date, wrap: bool) -> Cell:
        if isinstance(content, datetime) and content.tzinfo:
            content = content.astimezone(UTC).replace(tzinfo=None)
        if (isinstance(content, date) and content.toordinal() < _FIRST_DAY) or (
            isinstance(content, float) and not math.isfinite(content)
        ):
            content = str(content)
        cell = WriteOnlyCell(self._page)
        cell.value = _escape(content) if isinstance(content, str) else content
        match content:
            case str():
                cell.data_type = "s"  # or "=…" would be a formula, and "#N/A" an error
                cell.style = "Paragraph" if wrap else "Words"
            case datetime():
                cell.style = "Moment"
            case date():
                cell.style = "Day"
            case _:
                cell.style = "Amount"
        return cell

    def _turn_page(self) -> None:
        self._pages += 1
        self._rows = 1
        page: Any = self._book.workbook.create_sheet(self._name + (f" {self._pages}" if self._pages > 1 else ""))
        self._page = page
        page.freeze_panes = f"{get_column_letter(self._frozen + 1)}2"
        page.oddHeader.center.text = self._book.banner
        page.page_setup.orientation = "landscape"
        page.print_title_rows = "1:1"
        for number, column in enumerate(self._columns, 1):
            page.column_dimensions[get_column_letter(number)].width = column.width
        spool = self._book.spools[page.title] = io.BytesIO()
        packed: Any = self._book.enter_context(gzip.GzipFile(fileobj=spool, mode="wb", compresslevel=1))
        page._writer = WorksheetWriter(page, packed)
        page._writer.write_top()
        self._book.callback(page.close)
        headings = [self._cell(column.heading, wrap=True) for column in self._columns]
        for heading in headings:
            heading.style = "Column heading"
        self._append(headings, 2)


class _Packer(ExcelWriter):
    """openpyxl's own packing, with each sheet read from memory."""

    def __init__(self, book: Book, archive: ZipFile) -> None:
        super().__init__(book.workbook, archive)
        self._spools, self._zip = book.spools, archive

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing, ws._rels = None, ws._writer._rels
        spool = self._spools[ws.title]
        # Only a huge sheet gets Zip64, which some spreadsheet programs refuse.
        huge = spool.tell() > 20_000_000
        spool.seek(0)
        with gzip.GzipFile(fileobj=spool) as rows, self._zip.open(ws.path[1:], "w", force_zip64=huge) as member:
            shutil.copyfileobj(rows, member)
        self.manifest.append(ws)


def _escape(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _fits(text: str) -> bool:
    """Excel counts UTF-16 units, and openpyxl counts the escapes too."""
    return len(text) <= MAX_CELL // 7 or len(_escape(text).encode("utf-16-le")) <= 2 * MAX_CELL


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        size = 32_000
        while not _fits(text[start : start + size]):
            size //= 2
        yield text[start : start + size]
        start += size
