"""The text of a Hangul word processor's file, `.hwp` or `.hwpx`."""

import io
import re
import struct
import zlib

from lxml import etree

from app.errors import UserError
from app.io import limits, sources
from resources.translations import tr, tr_later

_PROTECTED = tr_later(
    "It is a protected Hangul document, with a password or for distribution only. Ask for an unprotected copy."
)
_DAMAGED = tr_later(
    "It is damaged, is under a rights manager, or is older than Hangul 2002. Save it again as .hwpx or PDF."
)
_COMPRESSED = 1
# A password, distribution only, and three kinds of rights management.
_PROTECTIONS = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 | 1 << 10
# A tab carries its width and its leader, which the library would give as characters.
_TAB = re.compile(rb"\t\0.{12}\t\0", re.DOTALL)


def text(content: bytes) -> str:
    try:
        return _of_package(content) if content.startswith(b"PK") else _of_binary(content)
    except (
        OSError,
        struct.error,
        ValueError,
        IndexError,
        OverflowError,
        RecursionError,
        etree.XMLSyntaxError,
    ) as error:
        raise UserError(tr(_DAMAGED)) from error


def _of_package(content: bytes) -> str:
    from hwpkit import extract_text_from_hwpx

    with sources.open_archive(io.BytesIO(content), limits.DOCUMENT_BYTES) as package:
        if "META-INF/manifest.xml" in package.namelist() and b"encryption-data" in package.read(
            "META-INF/manifest.xml"
        ):
            raise UserError(tr(_PROTECTED))
    return str(extract_text_from_hwpx(io.BytesIO(content)))


def _of_binary(content: bytes) -> str:
    """The library's own call would unpack a section of any size."""
    from hwpkit import records
    from olefile import OleFileIO

    parts, room = list[str](), limits.MARKUP_BYTES
    with OleFileIO(io.BytesIO(content)) as ole:
        (flags,) = struct.unpack_from("<I", ole.openstream("FileHeader").read(), 36)
        if flags & _PROTECTIONS:
            raise UserError(tr(_PROTECTED))
        while ole.exists(name := f"BodyText/Section{len(parts)}"):
            section = ole.openstream(name).read()
            if flags & _COMPRESSED:
                section = (unpacker := zlib.decompressobj(-15)).decompress(section, room + 1)
                if not unpacker.eof and len(section) <= room:
                    raise UserError(tr(_DAMAGED))
            room -= len(section)
            limits.check_size(limits.MARKUP_BYTES - room, limits.MARKUP_BYTES)
            mended = [each | {"body": _TAB.sub(b"\t\0", each["body"])} for each in records.parse(section)]
            parts.append(records.extract_text(mended))
    return "\n".join(parts)
