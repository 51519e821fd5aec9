"""A file's bytes, whether it lies on disk, in a zip or in an e-mail."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from app.errors import UserError, system_cause
from app.io import limits
from resources.translations import tr
from resources.translations.formats import number

# What reading a file raises when the file is at fault.
FILE_ERRORS = (UserError, OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeDecodeError)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def content(self) -> bytes:
        limits.check_size(self.size, limits.DOCUMENT_BYTES)
        with self.open() as stream:
            return stream.read(limits.DOCUMENT_BYTES)


def on_disk(path: Path, name: str) -> Source:
    size = path.stat().st_size
    if not path.is_file():
        raise UserError(tr("It is not an ordinary file."))
    return Source(name, size, lambda: path.open("rb"))


def in_memory(name: str, content: bytes) -> Source:
    return Source(name, len(content), lambda: io.BytesIO(content))


def is_system_file(name: str) -> bool:
    """What systems and Office leave beside people's files."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def open_archive(stream: IO[bytes], limit: int) -> zipfile.ZipFile:
    """A zip, a workbook or a Word file. A member never unpacks to more than the size that is checked here."""
    if stream.read(len(_OLD_OFFICE)) == _OLD_OFFICE:
        raise UserError(tr("It has a password or is in an old Office format. Save it again without either."))
    opened = zipfile.ZipFile(stream)
    if len(opened.infolist()) > limits.MEMBERS:
        raise UserError(tr("It holds more than {limit} files.", limit=number(limits.MEMBERS)))
    limits.check_size(sum(member.file_size for member in opened.infolist()), limit)
    if any(member.flag_bits & 1 for member in opened.infolist()):
        raise UserError(tr("It has a password. Unpack it first."))
    return opened


def members(opened: zipfile.ZipFile, name: str) -> list[Source]:
    return [
        Source(f"{name}/{member.filename}", member.file_size, partial(opened.open, member))
        for member in sorted(opened.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not any(map(is_system_file, PurePosixPath(member.filename).parts))
    ]


def error_message(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return tr("It cannot be opened: {cause}.", cause=system_cause(error))
    if isinstance(error, NotImplementedError):
        return tr("It is packed in a way that Caselight cannot read. Unpack it first.")
    return tr("It is damaged, or is not the kind of file that its name says.")
