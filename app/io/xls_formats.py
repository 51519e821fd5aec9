"""The number formats of an `.xls` workbook's cells, which the library that reads its values does not tell.

The records are those of [MS-XLS]. A damaged file raises `struct.error`, `OSError` or `ValueError`.
"""

import io
import struct
from collections.abc import Iterator

from openpyxl.styles.numbers import BUILTIN_FORMATS

from app.io.cell_formats import Formats, matters

_BEGIN, _END, _SHEET, _FORMAT, _STYLE, _SEVERAL_NUMBERS = 0x809, 0x0A, 0x85, 0x41E, 0xE0, 0xBD
_ONE_NUMBER = (0x203, 0x27E, 0x06)  # whole, packed, and a formula's result
_EXCEL_97 = b"\0\6"


def read(content: bytes) -> list[Formats]:
    """For each sheet, in the workbook's order."""
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(content)) as ole:
        stream = ole.openstream("Workbook" if ole.exists("Workbook") else "Book").read()
    codes, styles, starts = dict(BUILTIN_FORMATS), list[int](), list[int]()
    for kind, body in _records(stream):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", body)[0]] = _code(body, is_unicode=stream[4:6] == _EXCEL_97)
        elif kind == _STYLE:
            styles += struct.unpack_from("<H", body, 2)
        elif kind == _SHEET:
            starts += struct.unpack_from("<I", body)
    wanted = {at: codes[number] for at, number in enumerate(styles) if matters(codes.get(number, ""))}
    # Each sheet ends where the next begins, so that no byte is read twice.
    ordered = sorted(set(starts))
    found = {
        start: {(row, column): wanted[style] for row, column, style in _cells(stream[start:end]) if style in wanted}
        for start, end in zip(ordered, [*ordered[1:], len(stream)], strict=False)
        if wanted
    }
    return [found.get(start, {}) for start in starts]


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    """Up to the end of the part that the stream opens with. A chart is a part inside its sheet's."""
    at = depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if (depth := depth + (kind == _BEGIN) - (kind == _END)) < 1:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _code(body: bytes, is_unicode: bool) -> str:
    if not is_unicode:
        return body[3:].decode("latin-1")
    (is_wide,) = struct.unpack_from("<B", body, 4)
    return body[5:].decode("utf-16-le" if is_wide & 1 else "latin-1", "replace")


def _cells(sheet: bytes) -> Iterator[tuple[int, int, int]]:
    """The row, the column and the style of each cell that holds a number."""
    for kind, body in _records(sheet):
        if kind in _ONE_NUMBER:
            yield struct.unpack_from("<HHH", body)
        elif kind == _SEVERAL_NUMBERS:
            row, first = struct.unpack_from("<HH", body)
            for column, (style,) in enumerate(struct.iter_unpack("<H4x", body[4:-2]), first):
                yield row, column, style
