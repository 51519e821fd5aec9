"""The text of a Word 97-2003 file. The names in capitals are those of [MS-DOC].

A tick, a µ, a struck-out word and the end of a table's row are all formats of a character, so the libraries that give
only the characters would make a form say something else.
"""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from app.errors import UserError
from app.intake import picture_boxes, plain_text
from app.intake.word_form import CELL_END, ROW_END
from app.io import limits
from resources.translations import tr

Format = dict[int, int]
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC0, 0x0100, 0x0200
_CHARACTER_PAGES, _PARAGRAPH_PAGES, _CLX, _PAGE = 0xFA, 0x102, 0x1A2, 512
_DATA_AT, _IS_FIELD_DATA, _SYMBOL, _DELETED, _ENDS_ROW = 0x6A03, 0x0806, 0x6A09, 0x0800, 0x2417
_OPERAND_BYTES, _TABLE_DEFINITION = (1, 1, 2, 4, 2, 2, 0, 3), 0xD608
_BOX, _LIST, _UNSET = 1, 2, 25
_FIELD_MARK = re.compile("([\x13\x14\x15])")
_SYMBOL_FIELD = re.compile(r'SYMBOL (\d{2,3}) \\f "(?:Symbol|Wingdings)"')
# This marks a form field's answer among its instructions.
_ANSWER = "\uffff"
_SIGNS = dict.fromkeys(range(32), "") | {9: "\t", 7: CELL_END, 11: "\n", 12: "\n", 13: "\n", 28: ROW_END, 30: "-"}
_SIGNS |= dict.fromkeys((1, 8), picture_boxes.PICTURE)
_SIGNS |= plain_text.SYMBOL_TRANSLATION


def text(content: bytes) -> str:
    from olefile import OleFileIO

    try:
        with OleFileIO(io.BytesIO(content)) as ole:
            main = ole.openstream("WordDocument").read()
            version, flags = struct.unpack_from("<H6xH", main, 2)
            if flags & _ENCRYPTED:
                raise UserError(tr("It has a password. Save a copy without one."))
            if version < _WORD_97:
                raise UserError(tr("It is older than Word 97. Open it in Word, and save it as .docx."))
            table = ole.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
            data = ole.openstream("Data").read() if ole.exists("Data") else b""
        return _without_instructions("".join(_marked_up(main, table, data))).translate(_SIGNS)
    except (OSError, struct.error, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise UserError(
            tr("It is damaged, or is not a Word 97-2003 file. Open it in Word, and save it as .docx.")
        ) from error


def _marked_up(main: bytes, table: bytes, data: bytes) -> Iterator[str]:
    """The text of the body, followed by that of its footnotes, headers and text boxes."""
    runs = sorted(_formats(main, table, _CHARACTER_PAGES), key=lambda run: run[0])
    row_ends = {end for end, said in _formats(main, table, _PARAGRAPH_PAGES) if said.get(_ENDS_ROW)}
    ends = [end for end, _ in runs]
    for start, stop, width in _pieces(main, table):
        while start < stop:
            at = bisect_right(ends, start)
            end, said = (min(ends[at], stop), runs[at][1]) if at < len(runs) else (stop, {})
            run = main[start:end].decode("cp1252" if width == 1 else "utf-16-le", "replace")
            run, start = "".join(_with_row_ends(run, start, width, row_ends)), end
            if said.get(_DELETED, 0) & 1:
                yield "".join(_FIELD_MARK.findall(run))
            elif _SYMBOL in said:
                yield plain_text.SYMBOLS.get(f"F0{said[_SYMBOL] >> 16 & 0xFF:02X}", "\ufffd") * len(run)
            elif _DATA_AT in said and said.get(_IS_FIELD_DATA):
                yield f"{_ANSWER}{_answer(data, said[_DATA_AT])}{_ANSWER}"
            else:
                yield run


def _with_row_ends(run: str, start: int, width: int, row_ends: set[int]) -> Iterator[str]:
    """A cell and a row end with the same character."""
    *cells, rest = run.split("\x07")
    for cell in cells:
        start += len(cell) + 1 if width == 1 else len(cell.encode("utf-16-le")) + 2
        yield cell + ("\x1c" if start in row_ends else "\x07")
    yield rest


def _without_instructions(marked: str) -> str:
    """A field is its instruction and then its result. A box, a list and a symbol have only the first."""
    said, instructions = [], list[str | None]()
    for part in _FIELD_MARK.split(marked.replace("\x07\x1c", "\x1c")):
        if part == "\x13":
            instructions.append("")
        elif part in ("\x14", "\x15") and instructions:
            said.append(_shown(instructions.pop() or ""))
            instructions += [None] * (part == "\x14")
        elif instructions and instructions[-1] is not None:
            instructions[-1] += part
        else:
            said.append(part.replace(_ANSWER, ""))
    return "".join(said)


def _shown(instruction: str) -> str:
    if symbol := _SYMBOL_FIELD.search(instruction):
        return plain_text.SYMBOLS.get(f"F0{int(symbol[1]):02X}", "\ufffd")
    answer = "".join(instruction.split(_ANSWER)[1:2])
    if "FORMCHECKBOX" in instruction and not answer:
        raise UserError(tr("It is a form whose ticks cannot be read. Open it in Word, and save it as .docx."))
    return answer


def _pieces(main: bytes, table: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each stretch of the text lies, and how many bytes its characters have."""
    (at,) = struct.unpack_from("<I", main, _CLX)
    while table[at] == 1:
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = max(struct.unpack_from("<I", table, at + 1)[0] - 4, 0) // 12
    places, total = struct.unpack_from(f"<{count + 1}I", table, at + 5), 0
    for number, (first, last) in enumerate(pairwise(places)):
        limits.check_size(total := total + abs(last - first), limits.MARKUP_BYTES)
        (packed,) = struct.unpack_from("<I", table, at + 5 + 4 * len(places) + 8 * number + 2)
        start, width = ((packed & ~(1 << 30)) // 2, 1) if packed >> 30 & 1 else (packed, 2)
        if (stop := start + (last - first) * width) > len(main):
            raise IndexError(stop)
        yield start, stop, width


def _formats(main: bytes, table: bytes, listed_at: int) -> Iterator[tuple[int, Format]]:
    """Where each run of characters or each paragraph ends, with its properties."""
    start, size = struct.unpack_from("<II", main, listed_at)
    count, of_paragraphs = max(size - 4, 0) // 8, listed_at == _PARAGRAPH_PAGES
    for number in dict.fromkeys(struct.unpack_from(f"<{count}I", table, start + 4 * (count + 1))):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        ends = struct.unpack_from(f"<{page[-1]}I", page, 4)
        for end, half in zip(ends, page[4 * len(ends) + 4 :: 13 if of_paragraphs else 1], strict=False):
            at, size = 2 * half + 1, page[2 * half] * bool(half)
            if of_paragraphs and half:  # its length is in words, and its style comes first
                at, size = (at + 2, 2 * size - 3) if size else (at + 3, 2 * page[at] - 2)
            yield end, dict(_properties(page[at : at + size]))


def _properties(packed: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 2 < len(packed):
        (name,) = struct.unpack_from("<H", packed, at)
        stated = int.from_bytes(packed[at + 2 : at + 3 + (name == _TABLE_DEFINITION)], "little")
        size = _OPERAND_BYTES[name >> 13] or stated + 1
        yield name, int.from_bytes(packed[at + 2 : at + 2 + min(size, 4)], "little")
        at += 2 + size


def _answer(data: bytes, start: int) -> str:
    """What a box or a list shows."""
    size, header = struct.unpack_from("<IH", data, start)
    field = io.BytesIO(data[start + header : start + min(size, 20_000)])
    if field.read(4) != b"\xff" * 4:
        return ""
    bits, _, _ = struct.unpack("<3H", field.read(6))
    if bits & 3 not in (_BOX, _LIST):
        return ""
    _string(field, closed=True)  # its name
    (default,), chosen = struct.unpack("<H", field.read(2)), bits >> 2 & 31
    chosen = default if chosen == _UNSET else chosen
    if bits & 3 == _BOX:
        return plain_text.TICKED_BOX if chosen else plain_text.EMPTY_BOX
    for _ in range(5):  # its format, help texts and macros
        _string(field, closed=True)
    _, count, _ = struct.unpack("<3H", field.read(6))
    return "".join([_string(field, closed=False) for _ in range(count)][chosen : chosen + 1])


def _string(field: io.BytesIO, closed: bool) -> str:
    (length,) = struct.unpack("<H", field.read(2))
    return field.read(2 * (length + closed))[: 2 * length].decode("utf-16-le", "replace")
