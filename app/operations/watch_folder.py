"""Imports what lands in the site's watched folder. The workspace remembers each file, for all who work in it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from app.case.records import Failure, located
from app.error_reporting import error_location
from app.errors import UserError
from app.intake.watched_files import Arrivals, WatchedFile
from app.operations import import_files
from app.operations.import_records import ImportSummary
from app.progress import Progress, no_progress
from app.store import site
from app.store.workspace import Workspace
from resources.translations import tr, tr_again
from resources.translations.language import ENGLISH, speaking

_DONE, _CLAIMED, _UNSEEN = "watched:", "watching:", "watched_notices"
# Seconds after which a file that a window took and never finished is taken by another.
_LEASE = 15 * 60
_MOST_NOTICES = 1000


@dataclass(frozen=True)
class Notices:
    """What imports from the folder had to say, kept in English until someone has read it."""

    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def translated(self) -> "Notices":
        warnings = (each.partition(": ") for each in self.warnings)
        return Notices(
            [Failure(each.origin, tr_again(each.cause)) for each in self.failures],
            [located(origin, tr_again(cause)) for origin, _, cause in warnings],
        )


def check_folder(workspace: Workspace, folder: Path) -> None:
    if not folder.is_absolute() or not folder.is_dir():
        raise UserError(tr("There is no folder {folder}.", folder=folder))
    own, watched = workspace.folder.resolve(), folder.resolve()
    if own.is_relative_to(watched) or watched.is_relative_to(own):
        raise UserError(tr("The watched folder cannot hold the workspace, or lie inside it. Choose another."))


class FolderWatcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._done = workspace, set[str]()
        self._arrivals: Arrivals | None = None

    @property
    def is_watching(self) -> bool:
        return self._arrivals is not None

    def look(self, now: float, progress: Progress = no_progress) -> ImportSummary | None:
        """None where nothing was there to import. `now` is in seconds, by any steady clock."""
        if not (named := self._workspace.settings.watched_folder):
            self._arrivals = None
            return None
        if not self._arrivals or self._arrivals.folder != Path(named):
            self._arrivals = Arrivals(Path(named))
            with self._workspace.database.reading() as connection:
                self._done = {key.removeprefix(_DONE) for key in site.keys(connection, _DONE)}
        if not (whole := self._arrivals.whole(now, self._done)) or not (taken := self._claim(whole)):
            return None
        summary = None
        try:
            with speaking(ENGLISH):
                summary = self._import(taken, progress)
        except UserError as error:
            error.cause = tr_again(error.cause)
            raise
        finally:
            self._release(taken, summary)
        return summary

    def _import(self, files: Sequence[WatchedFile], progress: Progress) -> ImportSummary:
        """Nobody is there to say when a report was first held, so its day zero stays unknown."""
        paths = [file.path for file in files]
        try:
            return import_files.import_paths(
                self._workspace, paths, None, None, lambda done: progress(done.total, 0), progress
            )
        except (UserError, OSError):  # the workspace's fault, so the files are tried again
            raise
        except Exception as error:
            # A bug that one file brings out must not hold up the others, or recur every few seconds.
            if len(files) == 1:
                cause = tr(
                    "Caselight could not read it, by a fault of its own at {place}.", place=error_location(error)
                )
                return ImportSummary(failures=[Failure(paths[0].name, cause)])
        total = ImportSummary()
        for each in (self._import([file], progress) for file in files):
            total.new += each.new
            total.updated += each.updated
            total.skipped += each.skipped
            total.failures += each.failures
            total.warnings += each.warnings
        return total

    def _claim(self, files: Sequence[WatchedFile]) -> list[WatchedFile]:
        taken = []
        with self._workspace.database.writing() as connection:
            for file in files:
                if site.get(connection, _DONE + file.key):
                    self._done.add(file.key)
                elif abs(time.time() - float(site.get(connection, _CLAIMED + file.key) or 0)) > _LEASE:
                    site.put(connection, _CLAIMED + file.key, time.time())
                    taken.append(file)
        return taken

    def _release(self, files: Sequence[WatchedFile], summary: ImportSummary | None) -> None:
        """Without a summary the import was cut short, and the files are free to be taken again."""
        with self._workspace.database.writing() as connection:
            for file in files:
                site.put(connection, _CLAIMED + file.key, None)
                site.put(connection, _DONE + file.key, summary and True)
            if summary and (summary.failures or summary.warnings):
                held = _notices(connection)
                failures = [*held.failures, *(Failure(each.origin, each.cause) for each in summary.failures)]
                site.put(connection, _UNSEEN, Notices(failures, [*held.warnings, *summary.warnings][:_MOST_NOTICES]))
        self._done.update(file.key for file in files if summary)


def notices(workspace: Workspace) -> Notices:
    with workspace.database.reading() as connection:
        return _notices(connection)


def mark_read(workspace: Workspace, read: Notices) -> None:
    """What has come since stays."""
    failures, warnings = set(read.failures), set(read.warnings)
    with workspace.database.writing() as connection:
        held = _notices(connection)
        left = Notices([f for f in held.failures if f not in failures], [w for w in held.warnings if w not in warnings])
        site.put(connection, _UNSEEN, None if left == Notices() else left)


def _notices(connection: Connection) -> Notices:
    return msgspec.json.decode(site.get(connection, _UNSEEN) or "{}", type=Notices)
