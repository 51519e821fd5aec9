"""The text of a Word 97-2003 file, with what its form fields say."""

import io
import re
import struct
from collections.abc import Iterator

from app.errors import UserError
from app.intake import plain_text
from app.io import limits

_SAVE = "Open it in Word, and save it as .docx."
# The library leaves the names of fields in the text.
_CHOICES = re.compile("FORMCHECKBOX|FORMDROPDOWN")
_OTHER_FIELDS = re.compile(r'FORMTEXT ?|HYPERLINK "[^"\n]*" ?')
# See [MS-DOC]: the place of the character formats, and the properties that are sought among them.
_FORMATS_AT, _PAGE = 0xFA, 512
_DATA_AT, _IS_FIELD_DATA, _SYMBOL, _DELETED = 0x6A03, 0x0806, 0x6A09, 0x0800
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_BOX, _LIST, _UNSET = 1, 2, 25


def text(content: bytes) -> str:
    from legacy_doc import ExtractionOptions, LegacyDocError, extract_text
    from olefile import OleFileIO

    options = ExtractionOptions(max_file_bytes=limits.DOCUMENT_BYTES, max_text_bytes=limits.MARKUP_BYTES)
    try:
        said: str = extract_text(content, options=options).text
        with OleFileIO(io.BytesIO(content)) as ole:
            main = ole.openstream("WordDocument").read()
            table = ole.openstream("1Table" if main[0x0B] & 2 else "0Table").read()
            data = ole.openstream("Data").read() if ole.exists("Data") else b""
        formats = list(_formats(main, table))
        offsets = (each[_DATA_AT] for each in formats if _DATA_AT in each and each.get(_IS_FIELD_DATA))
        answers = [answer for at in offsets if (answer := _answer(data, at)) is not None]
    except (LegacyDocError, OSError, struct.error, ValueError, IndexError, OverflowError, RecursionError) as error:
        if "Encrypted" in str(error):
            raise UserError("It has a password. Save a copy without one.") from error
        raise UserError(f"It has no text, is damaged, or is not a Word 97-2003 file. {_SAVE}") from error
    if any(each.get(_DELETED, 0) & 1 for each in formats):
        raise UserError(f"It has tracked changes, whose deleted words cannot be told from the rest. {_SAVE}")
    # After a fast save, the formats are not in the order of the text.
    if len(answers) != len(_CHOICES.findall(said)) or (answers and main[0x0A] & 4):
        raise UserError(f"It is a form whose ticks cannot be read from this kind of file. {_SAVE}")
    if any(f"{each.get(_SYMBOL, 0) >> 16:04X}" in plain_text.SYMBOLS for each in formats):
        raise UserError(f"It has ticks or signs such as µ that cannot be read from this kind of file. {_SAVE}")
    in_order = iter(answers)
    return _OTHER_FIELDS.sub("", _CHOICES.sub(lambda _: next(in_order), said))


def _formats(main: bytes, table: bytes) -> Iterator[dict[int, int]]:
    """The properties of each run of characters."""
    start, size = struct.unpack_from("<II", main, _FORMATS_AT)
    count = max(size - 4, 0) // 8
    for number in dict.fromkeys(struct.unpack_from(f"<{count}I", table, start + 4 * (count + 1))):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        runs = page[-1]
        for half in filter(None, page[4 * (runs + 1) : 5 * runs + 4]):
            yield dict(_properties(page[2 * half + 1 : 2 * half + 1 + page[2 * half]]))


def _properties(packed: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 2 < len(packed):
        (name,) = struct.unpack_from("<H", packed, at)
        size = _OPERAND_BYTES[name >> 13] or packed[at + 2] + 1
        yield name, int.from_bytes(packed[at + 2 : at + 2 + size], "little")
        at += 2 + size


def _answer(data: bytes, start: int) -> str | None:
    """What a box or a list shows. None for any other field."""
    size, header = struct.unpack_from("<IH", data, start)
    field = io.BytesIO(data[start + header : start + min(size, 20_000)])
    if field.read(4) != b"\xff" * 4:
        return None
    bits, _, _ = struct.unpack("<3H", field.read(6))
    if bits & 3 not in (_BOX, _LIST):
        return None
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
