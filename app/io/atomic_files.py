"""Writes a file so that its old contents stay until the new ones are complete, and a kill leaves nothing behind."""

import errno
import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, cast

from app.errors import UserError, system_cause
from resources.translations import tr

# A part is named for its computer and its process, which tells an abandoned one from a colleague's in a shared folder.
_PART = f".caselight-{zlib.crc32(platform.node().encode()):08x}-"
_SHARING_VIOLATIONS = (32, 33)
_PAUSES = (0.02, 0.08, 0.2, 0.7)  # seconds


@contextmanager
def atomic_write(target: Path, recording: AbstractContextManager[object] | None = None) -> Iterator[BinaryIO]:
    """The new file is private to its owner, since it holds patients' data. It has no name while it is written.

    `recording` is a transaction that tells of the file. It is entered once all is on the disk, and the file takes the
    target's name inside it. So nothing is recorded of a file that is not in place, and if the transaction fails, the
    earlier file comes back.
    """
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            with target.open("wb") as pipe:
                yield pipe
            with recording or nullcontext():
                return
        real = Path(os.path.realpath(target))
        if sys.platform == "win32" and real.exists():
            # Windows replaces no file that is open or read-only, which is better known before the work than after it.
            _rename(real, real)
            real.open("r+b").close()
        _clear_abandoned(real.parent)
        part, linkable = _part_beside(real), _linkable(real.parent)
        try:
            with linkable or cast("BinaryIO", tempfile.TemporaryFile(dir=real.parent)) as out:
                yield out
                if linkable:
                    _sync(out)
                    # Only when it is given a descriptor does Python ask the system to follow this link.
                    os.link(f"/proc/self/fd/{out.fileno()}", part, src_dir_fd=out.fileno())
                else:
                    _copy(out, part)
            if recording:
                _place_and_record(part, real, recording)
            else:
                _place(part, real)
        finally:
            with suppress(OSError):
                part.unlink()
    except OSError as error:
        if _is_held(error):
            held = tr(
                "{file} is open in another program, such as Excel. Close it there, or choose another name.", file=target
            )
            raise UserError(held) from error
        raise UserError(tr("{file} cannot be written: {cause}.", file=target, cause=system_cause(error))) from error


def _is_held(error: OSError) -> bool:
    """Whether another program has the file open: on Windows, or on a Windows share."""
    return getattr(error, "winerror", None) in _SHARING_VIOLATIONS or error.errno == errno.EBUSY


def portable_name(name: str) -> str:
    """A name that came with a report, as one that every system takes for a file in the chosen folder."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-80:].strip(". ") or "file"


def _part_beside(real: Path) -> Path:
    return real.with_name(f"{_PART}{os.getpid()}-{secrets.token_hex(4)}.part")


def _place_and_record(part: Path, real: Path, recording: AbstractContextManager[object]) -> None:
    earlier = _part_beside(real)
    with ExitStack() as undo:
        with recording:
            if real.is_file():
                _rename(real, earlier)
                undo.callback(_rename, earlier, real)
            _place(part, real)
            undo.callback(_rename, real, part)
        undo.pop_all()
    with suppress(OSError):
        earlier.unlink()


def _place(part: Path, real: Path) -> None:
    _rename(part, real)
    _sync_folder(real.parent)


def _rename(source: Path, target: Path) -> None:
    """A virus scanner or a search index holds a new file for a moment, which is worth waiting for."""
    for pause in _PAUSES:
        try:
            source.replace(target)
            return
        except OSError as error:
            if not _is_held(error):
                raise
        time.sleep(pause)
    source.replace(target)


def _linkable(folder: Path) -> BinaryIO | None:
    """A file that can be given its name later. Linux has these, but not on a memory stick or a share.

    Other systems lack the flag, and refuse to open the folder without it.
    """
    try:
        return os.fdopen(os.open(folder, getattr(os, "O_TMPFILE", 0) | os.O_RDWR, 0o600), "w+b")
    except OSError:
        return None


def _copy(whole: BinaryIO, part: Path) -> None:
    whole.seek(0)
    with open(part, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as named:
        shutil.copyfileobj(whole, named)
        _sync(named)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file)


def _sync_folder(folder: Path) -> None:
    """Makes the new name outlast a power cut. Windows, and a folder that may only be written to, do not allow it."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _clear_abandoned(folder: Path) -> None:
    for part in folder.glob(f"{_PART}*.part"):
        import psutil  # seldom needed, and slow to load

        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(part.name.split("-")[2])):
                part.unlink()
