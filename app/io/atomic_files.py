"""Writes a file so that its old contents stay until the new ones are complete, and a kill leaves nothing behind."""

import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from app.errors import UserError

# A part is named for its computer and its process, which tells an abandoned one from a colleague's in a shared folder.
_PART = f".caselight-{zlib.crc32(platform.node().encode()):08x}-"


@contextmanager
def atomic_write(target: Path, ready: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """The new file is private to its owner, since it holds patients' data. It has no name while it is written.

    `ready` is called once all of it is on the disk, and before it takes the target's name. It may still raise.
    """
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            with target.open("wb") as pipe:
                yield pipe
            ready()
            return
        real = Path(os.path.realpath(target))
        if sys.platform == "win32" and real.exists():
            real.open("r+b").close()  # one that is open in Excel cannot be replaced, which is better known at once
        _clear_abandoned(real.parent)
        part = real.with_name(f"{_PART}{os.getpid()}-{secrets.token_hex(4)}.part")
        linkable = _linkable(real.parent)
        try:
            with linkable or cast("BinaryIO", tempfile.TemporaryFile(dir=real.parent)) as out:
                yield out
                if linkable:
                    _sync(out)
                    ready()
                    # Only when it is given a descriptor does Python ask the system to follow this link.
                    os.link(f"/proc/self/fd/{out.fileno()}", part, src_dir_fd=out.fileno())
                else:
                    _copy(out, part)
                    ready()
            part.replace(real)
        except BaseException:
            with suppress(OSError):
                part.unlink()
            raise
        _sync_folder(real.parent)
    except OSError as error:
        raise UserError(f"{target} cannot be written: {error.strerror}.") from error


def portable_name(name: str) -> str:
    """A name that came with a report, as one that every system takes for a file in the chosen folder."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-80:].strip(". ") or "file"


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
