"""Rows in, an Excel file out: typed cells, text that stays text, and nothing lost to Excel's limits."""

import io
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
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


class WorkbookWriter:
    """A workbook being written. Rows wait compressed in memory, since openpyxl's temporary files outlive a crash."""

    def __init__(self, banner: str, colour: str = "1F3A5F") -> None:
        self.banner = banner
        self.workbook = Workbook(write_only=True)
        self.workbook.properties.creator = "Caselight"
        self.workbook.properties.title = banner
        self.pages: dict[str, _Page] = {}
        self.styles: dict[str, int] = {}
        self._long_text: SheetWriter | None = None
        top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
        plain, white = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True, color="FFFFFF")
        shaded = PatternFill("solid", fgColor="E8EDF4")
        for style in (
            NamedStyle("Column heading", white, PatternFill("solid", fgColor=colour), alignment=wrapped),
            NamedStyle("Amount", plain, alignment=top),
            NamedStyle("Words", plain, alignment=top, number_format="@"),
            NamedStyle("Paragraph", plain, alignment=wrapped),
            NamedStyle("Total", Font(name="Calibri", size=11, bold=True), shaded, alignment=wrapped),
            NamedStyle("Day", plain, alignment=top, number_format="yyyy-mm-dd"),
            NamedStyle("Moment", plain, alignment=top, number_format="yyyy-mm-dd hh:mm:ss"),
        ):
            self.workbook.add_named_style(style)
            self.styles[style.name] = self.workbook._cell_styles.add(style.as_tuple())  # type: ignore[attr-defined]

    def keep_whole(self, sheet: str, row: int, column: str, text: str) -> str:
        """Puts a text that no cell can hold on a sheet of its own, and gives what its cell should say."""
        self._long_text = self._long_text or SheetWriter(self, LONG_TEXT, _LONG_COLUMNS)
        for number, part in enumerate(_parts(text), 1):
            self._long_text.add((sheet, row, column, number, part))
        return f"[The whole text is on the sheet “{LONG_TEXT}”.] {text[:1000]}…"

    def save(self, out: BinaryIO) -> None:
        with ZipFile(out, "w", ZIP_DEFLATED) as archive:
            _Packer(self, archive).write_data()


class SheetWriter:
    """A table under a frozen, filtered header. Past Excel's last row it goes on in "Name 2", "Name 3" and so on."""

    def __init__(
        self, book: WorkbookWriter, name: str, columns: Sequence[Column], frozen: int = 0, tallest: int = 4
    ) -> None:
        self._tallest = tallest  # of a row, in lines
        self._book, self._name, self._columns, self._frozen = book, name, columns, frozen
        self._letters = [get_column_letter(number) for number in range(1, len(columns) + 1)]
        self._pages = 0
        self._next_worksheet()

    def add(self, row: Sequence[Content], total: bool = False) -> list[str]:
        """Writes a row, and gives the headings of the cells whose text went to the sheet of long texts."""
        if self._page.rows == MAX_ROWS:
            self._next_worksheet()
        number, styles = self._page.rows + 1, self._book.styles
        cells, moved, lines = [], [], 1
        for letter, column, content in zip(self._letters, self._columns, row, strict=True):
            if content is None or content == "":
                continue
            style, value = ("Words", content) if isinstance(content, str) else _typed(content)
            style = "Total" if total and not isinstance(content, date) else style
            if not isinstance(value, str):
                cells.append(f'<c r="{letter}{number}" s="{styles[style]}" t="n"><v>{value:.16g}</v></c>')
                continue
            if not _fits(value):
                value = self._book.keep_whole(self._page.sheet.title, number, column.heading, value)
                moved.append(column.heading)
            if column.wrap:
                style = style if total else "Paragraph"
                lines = max(lines, len(value) // column.width + value.count("\n") + 1)
            cells.append(_text_cell(f"{letter}{number}", styles[style], value))
        # Left to itself, Excel makes the row of a long narrative as tall as the screen.
        self._page.append(cells, min(lines, self._tallest))
        return moved

    def _next_worksheet(self) -> None:
        self._pages += 1
        sheet: Any = self._book.workbook.create_sheet(self._name + (f" {self._pages}" if self._pages > 1 else ""))
        sheet.freeze_panes = f"{get_column_letter(self._frozen + 1)}2"
        sheet.oddHeader.center.text = self._book.banner
        sheet.page_setup.orientation = "landscape"
        sheet.print_title_rows = "1:1"
        headings, style = [], self._book.styles["Column heading"]
        for letter, column in zip(self._letters, self._columns, strict=True):
            sheet.column_dimensions[letter].width = column.width
            headings.append(_text_cell(f"{letter}1", style, column.heading))
        self._page = self._book.pages[sheet.title] = _Page(sheet, self._letters[-1])
        self._page.append(headings, 2)


class _Page:
    """One worksheet. Its rows are spelt out here, since openpyxl takes ten times as long over each cell."""

    def __init__(self, sheet: Any, last_column: str) -> None:
        self.sheet, self._last_column = sheet, last_column
        self.rows = self._size = 0
        self._packer = zlib.compressobj(1)
        self._packed: list[bytes] = []

    def append(self, cells: Sequence[str], lines: int) -> None:
        self.rows += 1
        row = f'<row r="{self.rows}" ht="{15 * lines}" customHeight="1">{"".join(cells)}</row>'.encode()
        self._size += len(row)
        if packed := self._packer.compress(row):
            self._packed.append(packed)

    def write(self, archive: ZipFile) -> None:
        sheet, empty = self.sheet, io.BytesIO()
        sheet.auto_filter.ref = f"A1:{self._last_column}{self.rows}"
        sheet._writer = WorksheetWriter(sheet, empty)
        sheet._writer.write_top()
        sheet.close()
        sheet._drawing, sheet._rels = None, sheet._writer._rels
        top, bottom = re.split(b"<sheetData ?/>|<sheetData></sheetData>", empty.getvalue())
        unpacker = zlib.decompressobj()
        # Only a huge sheet gets Zip64, which some spreadsheet programs refuse.
        with archive.open(sheet.path[1:], "w", force_zip64=self._size > 2_000_000_000) as member:
            member.write(top + b"<sheetData>")
            for packed in (*self._packed, self._packer.flush()):
                member.write(unpacker.decompress(packed))
            member.write(b"</sheetData>" + bottom)


class _Packer(ExcelWriter):
    """openpyxl's own packing, with each sheet read from memory."""

    def __init__(self, book: WorkbookWriter, archive: ZipFile) -> None:
        super().__init__(book.workbook, archive)
        self._pages, self._zip = book.pages, archive

    def write_worksheet(self, ws: Any) -> None:
        self._pages[ws.title].write(self._zip)
        self.manifest.append(ws)


def _typed(content: float | date) -> tuple[str, float | str]:
    """A number or a date with its style, or as words where Excel has no number for it."""
    if not isinstance(content, date):
        return ("Amount", content) if math.isfinite(content) else ("Words", str(content))
    if isinstance(content, datetime) and content.tzinfo:
        content = content.astimezone(UTC).replace(tzinfo=None)
    if content.toordinal() < _FIRST_DAY:
        return "Words", str(content)
    return "Moment" if isinstance(content, datetime) else "Day", to_excel(content)  # type: ignore[no-untyped-call]


def _text_cell(place: str, style: int, text: str) -> str:
    """Always a string, or "=…" would be a formula, and "#N/A" an error."""
    if "_x" in text or not text.isprintable():
        text = _escape(text)
    space = ' xml:space="preserve"' if text[0].isspace() or text[-1].isspace() else ""
    spelt = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
    return f'<c r="{place}" s="{style}" t="inlineStr"><is><t{space}>{spelt}</t></is></c>'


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
