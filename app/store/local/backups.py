"""Copies of a workspace, encrypted as it is. Each is a folder with the database and its keys."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from sqlcipher3 import DatabaseError

from app.errors import UserError
from app.io.atomic_files import atomic_write
from app.progress import Progress, no_progress
from app.store.local import cipher, disk, keys
from resources.translations import for_storage, tr, tr_context, tr_plural, tr_stored

AUTOMATIC = for_storage("automatic")
EVERY = timedelta(hours=1)
# Of the automatic ones, the last of this many hours, days and months in which there was one.
_KEPT = {"%Y%m%d%H": 3, "%Y%m%d": 5, "%Y%m": 3}
ABOUT = "backup.json"
_OWN = "Caselight "
# Beside the database and not in it, so that the backups of a damaged workspace can be found.
_PLACE = "workspace.json"


class _Place(msgspec.Struct):
    id: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)
    drive: str | None = None
    # Every drive that was ever chosen, since a new passphrase must reach all the backups.
    drives: set[str] = set()


class BackupInfo(msgspec.Struct, frozen=True):
    at: datetime
    why: str
    encrypted: bool
    # Unknown for the files of a damaged workspace.
    cases: int | None = None
    last_digest: str | None = None


@dataclass(frozen=True)
class Backup:
    folder: Path
    about: BackupInfo

    @classmethod
    def at(cls, folder: Path) -> "Backup":
        try:
            return cls(folder, msgspec.json.decode((folder / ABOUT).read_bytes(), type=BackupInfo))
        except (OSError, msgspec.DecodeError) as error:
            raise UserError(
                tr("{folder} is no backup. A backup is a folder that holds {file}.", folder=folder, file=ABOUT)
            ) from error

    @property
    def drive(self) -> Path | None:
        """The one that it was sent to, unless it is inside its workspace."""
        return self.folder.parent.parent if self.folder.parent.name.startswith(_OWN) else None

    def __str__(self) -> str:
        cases = self.about.cases
        held = tr_context("backup", "damaged") if cases is None else tr_plural("{n} case", "{n} cases", cases)
        return f"{self.about.at.astimezone():%Y-%m-%d %H:%M}, {held}, {tr_stored(self.about.why)}"


class Backups:
    def __init__(self, workspace: Path) -> None:
        self._workspace, self.inside = workspace, workspace / "backups"

    @property
    def chosen(self) -> Path | None:
        """The folder on another drive, if the site has named one."""
        place = self._place()
        return self._on(place.drive, place) if place.drive else None

    def choose(self, drive: Path | None) -> None:
        place = self._place()
        place.drive = str(drive.resolve()) if drive else None
        if drive and place.drive:
            place.drives.add(place.drive)
            with cipher.translating_errors(drive):
                self._on(place.drive, place).mkdir(0o700, exist_ok=True)
        with atomic_write(self._workspace / _PLACE) as file:
            file.write(msgspec.json.encode(place))

    def all(self) -> list[Backup]:
        """Newest first."""
        found, known = [], self._place()
        for place in (self.inside, *(self._on(drive, known) for drive in known.drives)):
            with suppress(OSError):  # a drive that is not there
                for about in place.glob(f"[0-9]*/{ABOUT}"):
                    with suppress(UserError):
                        found.append(Backup.at(about.parent))
        return sorted(found, key=lambda backup: backup.about.at, reverse=True)

    def due(self, last_digest: str, every: timedelta = EVERY) -> bool:
        """Whether there is work that no backup holds, and the last is old enough or the clock was set back."""
        last = next((backup.about for backup in self.all() if backup.about.cases is not None), None)
        if last is None:
            return bool(last_digest)
        return last.last_digest != last_digest and abs(datetime.now().astimezone() - last.at) >= every

    def make(self, secret: bytes | None, why: str = AUTOMATIC, progress: Progress = no_progress) -> Backup:
        """Where the chosen drive is missing or full, the backup stays inside the workspace."""
        with disk.folder_lock(self._workspace, "backup"):
            made = None
            if (chosen := self.chosen) and os.path.isdir(chosen):  # noqa: PTH112 (pathlib raises for a dead share)
                with suppress(UserError):
                    made = self._copy(chosen, secret, why, progress)
            made = made or self._copy(self.inside, secret, why, progress)
            self._prune(made)
        return made

    def set_aside(self, why: str) -> Backup:
        """Keeps the files of a closed workspace as they are, however damaged."""
        about = BackupInfo(datetime.now().astimezone(), why, (self._workspace / keys.FILE).exists())
        with disk.folder_lock(self._workspace, "backup"), self._new(self.inside, about) as part:
            for name in (cipher.FILE, f"{cipher.FILE}-wal", keys.FILE, keys.FORMER):
                if (self._workspace / name).exists():
                    shutil.copy(self._workspace / name, part)
            _describe(part, about)
        return Backup(self.inside / _name(about), about)

    def follow(self, moved: Path) -> None:
        """Hands the backups on other drives to the workspace in its new folder."""
        place = self._place()
        for drive in place.drives:
            with suppress(OSError):  # a drive that is not there
                self._on(drive, place).rename(Backups(moved)._on(drive, place))

    def _place(self) -> _Place:
        try:
            return msgspec.json.decode((self._workspace / _PLACE).read_bytes(), type=_Place)
        except (OSError, msgspec.DecodeError):
            return _Place()

    def _on(self, drive: str, place: _Place) -> Path:
        """A folder of this workspace's own, so that it never thins out another's backups, nor a copy of it these."""
        real = self._workspace.resolve()
        return Path(drive, f"{_OWN}{real.name} {hashlib.sha256(place.id.encode() + bytes(real)).hexdigest()[:6]}")

    def _copy(self, place: Path, secret: bytes | None, why: str, progress: Progress) -> Backup:
        with cipher.translating_errors(place), closing(cipher.connect(self._workspace / cipher.FILE, secret)) as source:
            if cipher.integrity_errors(source, secret):  # such a copy must not push out the good ones
                raise cipher.DamagedError(self._workspace)
            # One view for the whole copy, so that reviewers go on meanwhile.
            source.execute("BEGIN")
            (cases,) = source.execute("SELECT count(*) FROM cases").fetchone()
            (digest,) = source.execute("SELECT digest FROM audit ORDER BY number DESC LIMIT 1").fetchone() or ("",)
            about = BackupInfo(datetime.now().astimezone(), why, secret is not None, cases, digest)
            with self._new(place, about) as part:
                with (
                    disk.new_database_file(part / cipher.FILE) as path,
                    closing(cipher.connect(path, secret, "mode=rw&nolock=1")) as copy,
                ):
                    copy.execute("PRAGMA journal_mode = OFF")
                    try:
                        source.backup(copy, pages=2000, progress=lambda _, left, total: progress(total - left, total))
                    except DatabaseError as error:  # these come without their code
                        raise UserError(
                            tr("{place} cannot be written: {cause}.", place=place, cause=error), unchanged=True
                        ) from error
                if secret:
                    with suppress(cipher.DamagedError):  # then it opens with the recovery key
                        keys.copy(self._workspace, part)
                _describe(part, about)
        return Backup(place / _name(about), about)

    @contextmanager
    def _new(self, place: Path, about: BackupInfo) -> Iterator[Path]:
        place.mkdir(0o700, exist_ok=True)
        part = place / "unfinished"
        shutil.rmtree(part, ignore_errors=True)
        part.mkdir(0o700)
        try:
            yield part
            part.rename(place / _name(about))
        finally:
            shutil.rmtree(part, ignore_errors=True)

    def _prune(self, made: Backup) -> None:
        automatic = [each for each in self.all() if each.about.why == AUTOMATIC]
        here = [each for each in automatic if each.folder.parent == made.folder.parent]
        kept = {made}
        for period, count in _KEPT.items():
            kept.update(list({f"{each.about.at:{period}}": each for each in reversed(here)}.values())[-count:])
        plain = {each for each in self.all() if made.about.encrypted and not each.about.encrypted}
        for old in set(here) - kept | plain:
            with suppress(OSError):
                (old.folder / cipher.FILE).unlink(missing_ok=True)
                shutil.rmtree(old.folder)


def _name(about: BackupInfo) -> str:
    return f"{about.at:%Y-%m-%d %H.%M.%S.%f}"[:-3]


def _describe(folder: Path, about: BackupInfo) -> None:
    with atomic_write(folder / ABOUT) as file:
        file.write(msgspec.json.encode(about))
