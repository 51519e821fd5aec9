"""When a local workspace is backed up, and what its reviewer must be told of that."""

from datetime import timedelta
from pathlib import Path

from app.errors import UserError
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.store import audit
from app.store.local.backups import AUTOMATIC, EVERY, Backup, Backups
from app.store.local.database import LocalDatabase
from app.store.workspace import Workspace
from resources.translations import for_storage, tr

ASKED_FOR = for_storage("asked for")


def backups_of(workspace: Workspace) -> Backups:
    return _local(workspace).backups


def run_if_due(workspace: Workspace, every: timedelta = EVERY, progress: Progress = no_progress) -> Backup | None:
    """A server's backups are its administrator's."""
    if workspace.shared:
        return None
    with workspace.database.reading() as connection:
        digest = audit.last_digest(connection)
    return run_now(workspace, AUTOMATIC, progress) if backups_of(workspace).due(digest, every) else None


def run_now(workspace: Workspace, why: str = ASKED_FOR, progress: Progress = no_progress) -> Backup:
    database = _local(workspace)
    try:
        return database.backups.make(database.secret, why, progress)
    except UserError as error:
        raise UserError(tr("No backup could be made. {cause}", cause=error.cause), unchanged=error.unchanged) from error


def location_warning(workspace: Workspace, backup: Backup) -> str | None:
    """Says so if a backup did not reach the drive that was chosen."""
    chosen = backups_of(workspace).chosen
    if chosen and backup.folder.parent != chosen:
        return tr("{folder} is missing or full, so the backup was kept on the workspace's own disk.", folder=chosen)
    return None


def set_drive(workspace: Workspace, drive: Path | None) -> None:
    """None keeps them inside the workspace."""
    with workspace.recording(Action.of("backups_in", place=str(drive)) if drive else Action.of("backups_inside")):
        backups_of(workspace).choose(drive)


def _local(workspace: Workspace) -> LocalDatabase:
    if not isinstance(workspace.database, LocalDatabase):
        raise UserError(tr("A workspace on a server is backed up and restored there, with pg_dump or the like."))
    return workspace.database
