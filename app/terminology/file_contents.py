"""A dictionary's file as text or rows, within the limits."""

import csv
import gzip
import io
import re
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO

from app.errors import UserError
from app.io import decoding, limits, sources
from resources.translations import tr
from resources.translations.formats import number

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 60

Rows = list[list[str]]


def content(path: Path) -> bytes:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        return bounded(stream)


def bounded(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    limits.check_size(len(data), MAX_BYTES)
    return data


def text(data: bytes, candidates: Iterable[str] = decoding.ENCODINGS) -> str:
    source = sources.in_memory("", data)
    return decoding.text_of(source, decoding.encoding_of(source, candidates))


def sheets(path: Path) -> dict[str, Rows]:
    """The visible sheets of a workbook by title, or the one sheet of a text file."""
    data = content(path)
    return _workbook(data) if path.suffix.lower() in (".xlsx", ".xlsm") else {"": _delimited(text(data), path)}


def _workbook(data: bytes) -> dict[str, Rows]:
    from app.io import excel  # slow to import, and every command on a workspace imports this module

    # openpyxl warns of drawings and styles that it cannot keep, and only the cells matter here.
    with warnings.catch_warnings(action="ignore"), excel.sheets(sources.in_memory("", data), MAX_BYTES) as every:
        return {
            sheet.title: _rows(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True))
            for sheet in every
            if sheet.sheet_state == "visible"
        }


def _delimited(whole: str, path: Path) -> Rows:
    lines = [line for line in whole[:20_000].splitlines() if line.strip()]
    marks = [mark for mark in "\t;," if sum(mark in line for line in lines) > len(lines) / 2]
    # In a bare list, a comma belongs to its term: "Rash, maculo-papular".
    bare = marks == [","] and "," not in lines[0] and not any(re.search(r",(?! )", line) for line in lines)
    mark = marks[0] if marks and not bare else "\t"
    # The French lists hold lone quotation marks, which quote nothing.
    quote = None if "bdpm" in path.name.lower() else '"'
    return _rows(csv.reader(io.StringIO(whole, newline=""), delimiter=mark, quotechar=quote, strict=mark != "\t"))


def _rows(rows: Iterable[Iterable[object]]) -> Rows:
    filled = (row for row in rows if any(row))
    found = [
        ["" if cell is None else " ".join(str(cell).split()) for cell in islice(row, MAX_COLUMNS)]
        for row in islice(filled, MAX_ROWS + 1)
    ]
    if len(found) > MAX_ROWS:
        raise UserError(tr("It has more than {limit} rows.", limit=number(MAX_ROWS)))
    width = max(map(len, found), default=0)
    return [row + [""] * (width - len(row)) for row in found]
