"""What a workspace needs of the disk that it is on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from app.errors import UserError
from app.store.local import cipher
from resources.translations import tr

# What a workspace keeps in its folder.
OWN_FILES = (
    *("cases.sqlite*", "keys.json*", "former-keys.json", "workspace.json", "workstation.json"),
    *("backups", "packs", ".*.lock"),
)
# Their locks and shared memory do not reach other computers, and SQLite's log depends on both.
_NETWORK = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "ceph", "lustre", "9p", "ncpfs"),
    *("sshfs", "glusterfs", "gvfsd-fuse", "kio-fuse", "rclone", "s3fs", "ceph-fuse"),
}


def refuse_network_share(folder: Path) -> None:
    real = folder.resolve()  # which on Windows turns a mapped drive into its share's name
    mounts = [each for each in psutil.disk_partitions(all=True) if real.is_relative_to(each.mountpoint)]
    # Of two mounts at one place, the later one shows.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    remote = mount and (mount.fstype.lower().removeprefix("fuse.") in _NETWORK or "remote" in mount.opts.split(","))
    if remote or real.drive.startswith("\\\\"):
        raise UserError(
            tr(
                "{folder} is on a network share, where a workspace would be damaged. Keep it on this "
                "computer's own disk. To work as a team, use a PostgreSQL server.",
                folder=folder,
            )
        )


@contextmanager
def folder_lock(folder: Path, task: str = "upkeep") -> Iterator[None]:
    """One program at a time does this task in the folder. The lock ends with its program."""
    try:
        with cipher.translating_errors(folder), FileLock(folder / f".{task}.lock", timeout=600, mode=0o600):
            yield
    except Timeout as error:
        raise UserError(
            tr("Another program is looking after {folder}. Try again when it has finished.", folder=folder)
        ) from error


@contextmanager
def new_database_file(target: Path) -> Iterator[Path]:
    """An empty private file for a new database, which takes the target's name once it is whole and on the disk."""
    part = target.with_name(f"{target.name}.part")

    def clear() -> None:
        for path in part.parent.glob(f"{part.name}*"):
            path.unlink()

    clear()
    try:
        part.touch(0o600)
        yield part
        with part.open("r+b") as file:
            os.fsync(file)
        part.replace(target)
    finally:
        clear()
