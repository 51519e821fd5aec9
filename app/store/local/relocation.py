"""Moves a closed workspace to another folder. The old one goes only once the new one is whole and opens."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from app.errors import UserError
from app.review.actions import Action
from app.store.local import cipher, cloud_folders, disk, key_rotation
from app.store.local.backups import Backups
from app.store.local.database import exists, refuse_backup_folder, unlock
from app.store.local.replacement import record_in_audit
from app.store.login import Login
from resources.translations import tr


def move(folder: Path, target: Path, login: Login) -> None:
    """Other files in the folder stay, since it may be one in which the user keeps their documents too."""
    refuse_backup_folder(folder)
    if not exists(folder):
        raise UserError(tr("There is no workspace at {folder}.", folder=folder))
    _refuse_as_target(target := target.resolve(), folder)
    with disk.folder_lock(folder):
        key_rotation.recover(folder)
        secret = unlock(folder, login)[1]
        cipher.exclusive_connection(folder / cipher.FILE, secret).close()
        own = [path for pattern in disk.OWN_FILES for path in folder.glob(pattern) if path.suffix != ".lock"]
        _copy(own, target)
        record_in_audit(target, login, Action.of("move_from", place=str(folder)))
        Backups(folder).follow(target)
        with suppress(OSError):  # the move stands, even if the service holds on to a file
            for path in own:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    with suppress(OSError):
        for lock in folder.glob(".*.lock"):
            lock.unlink()
        folder.rmdir()


def _refuse_as_target(target: Path, folder: Path) -> None:
    disk.refuse_network_share(target)
    with cipher.translating_errors(target):
        if target.exists() and (target.is_file() or any(target.iterdir())):
            raise UserError(tr("{target} is not empty. Choose a new or empty folder.", target=target), unchanged=True)
    cloud_folders.refuse(target)
    if target.is_relative_to(folder.resolve()):
        raise UserError(
            tr("{target} is inside the workspace. Choose a folder outside it.", target=target), unchanged=True
        )


def _copy(paths: list[Path], target: Path) -> None:
    part = target.with_name(f".{target.name}.caselight-part")
    with cipher.translating_errors(target):
        shutil.rmtree(part, ignore_errors=True)  # of a move that was cut short
        part.mkdir(0o700, parents=True)
        try:
            for path in paths:
                if path.is_dir():
                    shutil.copytree(path, part / path.name, copy_function=_copy_to_the_disk)
                else:
                    _copy_to_the_disk(path, part / path.name)
            if target.exists():
                target.rmdir()
            part.rename(target)
        finally:
            shutil.rmtree(part, ignore_errors=True)


def _copy_to_the_disk(source: str | Path, target: str | Path) -> None:
    shutil.copy(source, target)
    with Path(target).open("r+b") as file:
        os.fsync(file)
