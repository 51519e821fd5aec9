"""A file that belongs to a case: what its report came as, or what was attached to it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

PDF, MAIL, TEXT, XML, OTHER = "application/pdf", "message/rfc822", "text/plain", "text/xml", "application/octet-stream"
# The system's own table differs between computers. The first suffix of each type is the usual one.
_SUFFIXES = {
    PDF: (".pdf",),
    MAIL: (".eml",),
    TEXT: (".txt", ".text", ".log"),
    XML: (".xml", ".sgm"),
    "text/csv": (".csv", ".tsv", ".tab"),
    "text/html": (".html", ".htm"),
    "image/jpeg": (".jpg", ".jpeg", ".jfif"),
    "image/png": (".png",),
    "image/tiff": (".tif", ".tiff"),
    "image/gif": (".gif",),
    "image/bmp": (".bmp",),
    "image/webp": (".webp",),
    "application/rtf": (".rtf",),
    "application/dicom": (".dcm",),
    "application/zip": (".zip",),
    "application/json": (".json", ".jsonl", ".ndjson"),
    "application/vnd.ms-outlook": (".msg",),
    "application/x-hwp": (".hwp",),
    "application/hwp+zip": (".hwpx",),
    "application/vnd.oasis.opendocument.spreadsheet": (".ods",),
    "application/msword": (".doc",),
    "application/vnd.ms-excel": (".xls",),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": (".docx",),
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": (".xlsx",),
}
_TYPES = {suffix: media_type for media_type, suffixes in _SUFFIXES.items() for suffix in suffixes}


@dataclass(frozen=True)
class Original:
    name: str
    media_type: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:32]


def whole_file(path: str, content: bytes) -> Original:
    name = PurePosixPath(path).name
    return Original(name, media_type_of(name), content)


def of_rows(origin: str, rows: Iterable[Iterable[tuple[str, str]]]) -> Original:
    """A report's own rows of a table: each filled cell on a line, after its header."""
    written = ("".join([f"{header}: {cell}\n" for header, cell in row if cell.strip()]) for row in rows)
    return part_of_file(origin, TEXT, "\n".join(written).encode(errors="replace"))


def part_of_file(origin: str, media_type: str, content: bytes) -> Original:
    return Original(origin.rpartition("/")[2], media_type, content)


def media_type_of(name: str) -> str:
    return _TYPES.get(PurePosixPath(name).suffix.lower(), OTHER)


def with_suffix(name: str, media_type: str) -> str:
    """The name as a file's, which a row's or a message's is not."""
    suffixes: Sequence[str] = _SUFFIXES.get(media_type, ())
    return name if not suffixes or name.lower().endswith(tuple(suffixes)) else name + suffixes[0]
