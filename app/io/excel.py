"""The rows of an Excel workbook, as the text that its cells stand for."""

import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from app.errors import UserError
from app.io import cell_formats, limits, sources
from app.io.delimited import Row
from app.io.sources import Source
from resources.translations import tr

# openpyxl lets through whatever its parsers raise.
_DAMAGE = (KeyError, ValueError, TypeError, IndexError, AttributeError, SyntaxError, OverflowError)
_LAST_ROW = 1_048_576
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")


@contextmanager
def sheets(source: Source, limit: int = limits.WORKBOOK_BYTES) -> Iterator[list[Any]]:
    with source.open() as stream:
        with sources.open_archive(stream, limit) as package:
            for name in package.namelist():
                with package.open(name) as member:
                    if name.endswith((".xml", ".rels")) and b"<!DOCTYPE" in member.read(1 << 16).replace(b"\0", b""):
                        raise UserError(tr("It declares XML entities, which no spreadsheet program writes."))
        try:
            # The warnings are about styles and extensions that would be lost on saving.
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        except _DAMAGE as error:
            raise UserError(tr("It is damaged, or is not an Excel workbook.")) from error
        try:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state a size that is too small
            yield book.worksheets
        finally:
            book.close()


def rows(sheet: Any) -> Generator[Row, None, None]:
    """Every row that is not blank. A merged cell's text is in each of its rows."""
    try:
        merges = _merges(sheet)
        # By column: the last row that a merged cell reaches down to, and its text.
        reaching: dict[int, tuple[int, str]] = {}
        for number, cells in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
            texts = [_text(cell) for cell in cells]
            reaching = {at: reach for at, reach in reaching.items() if reach[0] >= number}
            if any(map(str.strip, texts)):
                texts += [""] * (max(reaching, default=-1) + 1 - len(texts))
                for at, (_, text) in reaching.items():
                    texts[at] = text
                yield Row(number, texts, merged=tuple(reaching))
            reaching |= {at: (last, texts[at]) for at, last in merges.get(number, ()) if at < len(texts)}
    except _DAMAGE as error:
        raise UserError(tr("Its sheet {title} is damaged.", title=sheet.title)) from error


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row: the column and the last row of each cell that is merged downwards.

    openpyxl lists them only for a sheet that it holds whole, so they are sought in the sheet's XML as it streams by.
    """
    found: dict[int, dict[int, int]] = {}
    with sheet._get_source() as stream:
        tail = b""
        while block := stream.read(1 << 20):
            for letters, first, last in _MERGE.findall(tail + block):
                if int(last) > int(first):
                    found.setdefault(int(first), {})[column_index_from_string(letters.decode()) - 1] = int(last)
            tail = block[-100:]
    return {first: list(ends.items()) for first, ends in found.items()}


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(text):
            # An escaped character outside the basic plane comes as two halves.
            return (
                unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in text else text
            )
        case bool(flag):
            return "yes" if flag else "no"
        case date() as day:
            return cell_formats.day_text(day, cell.number_format)
        case int(number):
            return cell_formats.integer_text(number, cell.number_format)
        case float(number):
            return f"{number:.15g}"
    return str(cell.value)
