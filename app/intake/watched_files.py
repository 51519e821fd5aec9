"""Tells which files of a watched folder are whole. It only ever reads the folder."""

import hashlib
import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from app.errors import UserError, system_cause
from app.io import limits, sources
from resources.translations import tr
from resources.translations.formats import number

# A file is whole once it has stayed the same for so many seconds.
SETTLE = 10.0
# So many times as long, a whole file waits for others that are arriving beside it, as VAERS's three do, and one that is
# empty or locked is waited for.
_PATIENCE = 12
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".temp", ".lock", "~")


class WatchedFile(NamedTuple):
    path: Path
    # The same on each workstation that sees the folder, and another once the file is changed.
    key: str


class Arrivals:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._since: dict[WatchedFile, float] = {}

    def whole(self, now: float, done: Container[str]) -> list[WatchedFile]:
        """`now` is in seconds, and `done` has the keys of the files that need no import."""
        self._since = {file: self._since.get(file, now) for file in self._listed() if file.key not in done}
        waited = {file: (now - since) / SETTLE for file, since in self._since.items()}
        busy = {file.path.parent for file, periods in waited.items() if periods < 1}
        return [
            file
            for file, periods in waited.items()
            if periods >= _PATIENCE or (file.path.parent not in busy and _can_be_read(file.path))
        ]

    def _listed(self) -> Iterator[WatchedFile]:
        def refuse(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError) or Path(error.filename) == self.folder:
                raise UserError(
                    tr(
                        "The watched folder {folder} cannot be read: {cause}.",
                        folder=error.filename,
                        cause=system_cause(error),
                    )
                ) from error

        count = 0
        for folder, folders, names in os.walk(self.folder, onerror=refuse):
            folders[:] = sorted(name for name in folders if not sources.is_system_file(name))
            if (count := count + len(names)) > limits.MEMBERS:
                raise UserError(
                    tr(
                        "The watched folder has more than {limit} files. Move the old ones out.",
                        limit=number(limits.MEMBERS),
                    )
                )
            for name in sorted(names):
                if not (sources.is_system_file(name) or name.lower().endswith(_UNFINISHED)):
                    yield from self._described(Path(folder, name))

    def _described(self, path: Path) -> Iterator[WatchedFile]:
        try:
            about = path.stat()
        except OSError:  # it was moved meanwhile
            return
        said = f"{path.relative_to(self.folder).as_posix()}\n{about.st_size}\n{int(about.st_mtime)}"
        yield WatchedFile(path, hashlib.sha256(said.encode(errors="backslashreplace")).hexdigest()[:32])


def _can_be_read(path: Path) -> bool:
    """Windows gives a copy its full size at once, and keeps it locked until it is whole."""
    try:
        with sources.on_disk(path, path.name).open() as stream:
            return bool(stream.read(1))
    except (OSError, UserError):
        return False
