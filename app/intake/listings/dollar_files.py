"""The rows of FDA's files, in which `$` parts the cells and FDA quotes nothing."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from app.errors import UserError
from app.intake.listings.layout import Column, Layout, layout_of, missing_number
from app.intake.listings.report import ListedTable
from app.io import decoding, limits
from app.io.delimited import Row
from app.io.gzipped import unpacked
from app.io.sources import Source
from inference.values.dates import preferences
from resources.translations import for_storage, formats, tr, tr_later

_START = 4096
_OPENS_ROW = re.compile(r"\d+\$")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_UNREAD = Column("Row that could not be read", None, for_storage("Row that could not be read"))
_MENDED = tr_later('A "$" in one of its rows was read as part of a text.')
_BROKEN = tr_later("One of its rows has too many or too few cells, and is kept as a note.")


def is_one(source: Source) -> bool:
    headers = _headers(source)
    return len(headers) > 1 and bool(layout_of(headers) or missing_number(headers))


def _headers(source: Source) -> list[str]:
    """The headers are ASCII, so they are found before the encoding is."""
    with unpacked(source).open() as stream:
        start = stream.read(_START).replace(b"\0", b"").decode("ascii", "ignore")
    first = next((line for line in start.splitlines() if "$" in line.strip("$ ")), "")
    return [header.strip() for header in first.rstrip("$ ").split("$")]


def table(source: Source, encoding: str | None) -> ListedTable:
    if not (layout := layout_of(headers := _headers(source))):
        raise missing_number(headers) or UserError(tr("It has no rows that can be read."))
    limits.check_size(source.size, limits.TABLE_BYTES)
    source = unpacked(source)
    columns = (*map(layout.column, headers), _UNREAD)
    rows = partial(_rows, source, encoding or decoding.encoding_of(source), _Mender(layout, headers))
    return ListedTable(layout, source.name, columns, rows, preferences([], layout.date_order))


class _Mender:
    """Finds where a row's cells belong when they are not as many as the headers."""

    def __init__(self, layout: Layout, headers: list[str]) -> None:
        self.width = len(headers)
        self._shapes = [(at, shape) for at, header in enumerate(headers) if (shape := layout.shape(header))]
        self._texts = layout.text_places(headers)

    def rows(self, number: int, cells: list[str], is_ended: bool) -> Iterator[Row]:
        width, at = self.width, 0
        # Some of the old files lack the line end between two rows.
        while len(cells) - at >= 2 * width and cells[at + width].isdecimal() and self._fits(cells[at : at + width]):
            yield Row(number, cells[at : at + width])
            at += width
        cells = cells[at:]
        # The old files end each row with a further "$". A last row that is short was cut off.
        if self._fits(cells) and (is_ended or len(cells) >= width):
            yield Row(number, cells[:width])
        elif mended := max(filter(self._fits, self._joinings(cells)), key=self._proof, default=None):
            yield Row(number, mended[:width], warnings=(tr(_MENDED),))
        elif cells[width:] == [""]:  # a value of its own is odd, which reading it will tell
            yield Row(number, cells[:width])
        else:
            sure = cells[: min(self._texts, default=width - 2) + 1][: len(cells) - (not is_ended)]
            yield Row(number, [*sure, *[""] * (width - len(sure)), "$".join(cells)], warnings=(tr(_BROKEN),))

    def _joinings(self, cells: list[str]) -> Iterator[list[str]]:
        extra = len(cells) - self.width
        for count in filter(lambda count: count > 0, (extra, extra - 1)):
            for at in self._texts:
                yield [*cells[:at], "$".join(cells[at : at + count + 1]), *cells[at + count + 1 :]]

    def _proof(self, cells: list[str]) -> int:
        """A blank fits any shape, and shows nothing."""
        return sum(bool(cells[at]) for at, _ in self._shapes if at < len(cells))

    def _fits(self, cells: list[str]) -> bool:
        shaped = (shape.fullmatch(cells[at].strip()) for at, shape in self._shapes if at < len(cells))
        return not any(map(str.strip, cells[self.width :])) and all(shaped)


def _rows(source: Source, encoding: str, mender: _Mender) -> Iterator[Row]:
    with decoding.open_text(source, encoding) as stream:
        width = mender.width
        for number, line, is_ended in _lines(stream, width):
            cells = line.split("$")
            if '"' in line:
                cells = list(map(_unquoted, cells))
            if len(cells) == width:
                yield Row(number, cells)
            else:
                yield from mender.rows(number, cells, is_ended)


def _unquoted(cell: str) -> str:
    """As a statistics program saves it again. A lone mark is FDA's own text."""
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _lines(stream: IO[str], width: int) -> Iterator[tuple[int, str, bool]]:
    """Each row under the header, with the lines that a line break in one of its texts made, and whether it ended."""
    header, parts, first, length, marks, is_ended = "", list[str](), 0, 0, 0, True
    for number, read in enumerate(iter(partial(stream.readline, limits.ROW_CHARACTERS + 1), ""), 1):
        line = read.strip("\r\n\ufeff\x1a")
        if not header:  # titles come before it
            header = line.strip() if "$" in line.strip("$ ") else ""
            continue
        if not line[:1].isdecimal() and (not line.strip("$ \t") or line.strip() == header):
            continue
        if not parts and line.count("$") >= width - 1 and len(read) <= limits.ROW_CHARACTERS:
            yield number, line, line != read
            continue
        if parts and _OPENS_ROW.match(line):
            yield first, " ".join(parts), True
            parts, length, marks = [], 0, 0
        first, length, marks = first if parts else number, length + len(read), marks + line.count("$")
        if length > limits.ROW_CHARACTERS:
            raise UserError(
                tr(
                    "Its row {row} has more than {limit} characters.",
                    row=first,
                    limit=formats.number(limits.ROW_CHARACTERS),
                )
            )
        parts.append(line)
        is_ended = read.endswith(("\n", "\r"))
        if marks >= width - 1:
            yield first, " ".join(parts), is_ended
            parts, length, marks = [], 0, 0
    if parts:
        yield first, " ".join(parts), is_ended
