"""Replaces a closed workspace's database: with a backup, or with itself under a new key."""

import getpass
import shutil
from contextlib import closing, suppress
from pathlib import Path

from msgspec import DecodeError
from sqlalchemy.exc import DBAPIError

from app.errors import UserError
from app.review.actions import Action
from app.store import audit, roles, schema_version, site
from app.store.local import cipher, cloud_folders, disk, key_rotation, keys
from app.store.local.backups import Backup, Backups
from app.store.local.database import (
    RECOVERY_KEPT,
    WRONG_RECOVERY_KEY,
    LocalDatabase,
    is_encrypted,
    refuse_backup_folder,
    unlock,
)
from app.store.login import Locked, Login, validate_name
from resources.translations import for_storage, tr
from resources.translations.language import ENGLISH, speaking


def restore(folder: Path, backup: Backup, login: Login) -> None:
    """What the workspace held becomes one more backup, so a restore can be taken back. The folder may be new."""
    disk.refuse_network_share(folder)
    cloud_folders.refuse(folder)
    refuse_backup_folder(folder)
    path, backups = folder / cipher.FILE, Backups(folder)
    with cipher.translating_errors(folder):
        if key_rotation.is_unfinished(folder):
            with disk.folder_lock(folder):
                key_rotation.recover(folder)
        secret, own_keys = _secret(folder, backup, login)
        if own_keys and path.exists() and not login.recovery_key:
            _require_administrator(folder, login)
        theirs = secret and _opening(backup, secret, folder)
        folder.mkdir(0o700, parents=True, exist_ok=True)
    with disk.folder_lock(folder), disk.new_database_file(path) as part:
        _copy(backup, theirs, part, secret)
        if path.exists():
            _set_aside(path, secret, backups)
        keys.copy_former(backup.folder, folder)
        with suppress(cipher.DamagedError):  # then the recovery key makes new ones
            if secret and not own_keys and not keys.has_other_secret(slots := keys.read(backup.folder), secret):
                keys.write(folder, slots)
        # A backup that is still inside its workspace has that workspace's installed packs two folders up.
        if (packs := backup.folder.parent.parent / "packs").is_dir() and not (folder / packs.name).exists():
            shutil.copytree(packs, folder / packs.name)
        cipher.remove_log(path)
    if backup.drive and not backups.all():  # on a new computer, they go on going there
        with suppress(UserError):
            backups.choose(backup.drive)
    with speaking(ENGLISH):
        action = Action.of("restore", backup=str(backup))
    record_in_audit(folder, login, action, new_key=theirs != secret)


def encrypt(folder: Path, login: Login) -> None:
    """Encrypts a workspace that was made without, and replaces its plain backups with an encrypted one."""
    with closing(LocalDatabase(folder, login, create=False)) as database:
        secret, backups = database.secret, database.backups
    if secret and all(backup.about.encrypted for backup in backups.all()):
        raise UserError(tr("{folder} is encrypted already.", folder=folder))
    backups.make(secret or _encrypt(folder, login))


def _encrypt(folder: Path, login: Login) -> bytes:
    if not login.passphrase:
        raise Locked(tr("An encrypted workspace needs a passphrase."))
    path, secret, name = folder / cipher.FILE, keys.new_secret(), validate_name(login.name or getpass.getuser())
    with (
        disk.folder_lock(folder),
        disk.new_database_file(path) as part,
        closing(cipher.exclusive_connection(path, None)) as plain,
    ):
        cipher.export(plain, part, secret)
        keys.write(folder, [keys.seal(secret, name, login.passphrase)])
    record_in_audit(folder, login, Action.of("encrypt"))
    return secret


def _copy(backup: Backup, theirs: bytes | None, part: Path, secret: bytes | None) -> None:
    """A backup from before a reviewer's removal must not bring back the secret that they knew."""
    shutil.copyfile(backup.folder / cipher.FILE, part)
    _check(part, theirs, backup)
    if secret and secret != theirs:
        with disk.new_database_file(part) as rekeyed, closing(cipher.connect(part, theirs)) as source:
            cipher.export(source, rekeyed, secret)


def _require_administrator(folder: Path, login: Login) -> None:
    """A restore takes roles and approvals back too. A damaged workspace cannot tell them, and anyone may rescue it."""
    name, secret = keys.unlock(slots := keys.read(folder), login)
    engine, held = cipher.engine(folder / cipher.FILE, secret), roles.ALL
    try:
        with suppress(DBAPIError, DecodeError), engine.connect() as connection:
            held = roles.given(connection, name)
    finally:
        engine.dispose()
    if len(slots) > 1 and roles.Role.ADMINISTRATOR not in held:
        raise UserError(tr("Only an administrator can restore a backup over this workspace."), unchanged=True)


def _opening(backup: Backup, secret: bytes, folder: Path) -> bytes | None:
    return cipher.find_secret(backup.folder / cipher.FILE, keys.secret_history(secret, folder, backup.folder))


def _check(part: Path, secret: bytes | None, backup: Backup) -> None:
    with closing(cipher.connect(part, secret, "immutable=1")) as connection:
        if cipher.integrity_errors(connection, secret, thorough=True):
            raise UserError(tr("The backup of {backup} is damaged. Choose another.", backup=backup), unchanged=True)
        if connection.execute("SELECT version_num FROM alembic_version").fetchone()[0] > schema_version.CURRENT:
            raise UserError(tr("This backup was made by a newer Caselight. Install that release."), unchanged=True)


def _secret(folder: Path, backup: Backup, login: Login) -> tuple[bytes | None, bool]:
    """The backup's secret, and whether the folder keeps its own keys. Another workspace is never replaced."""
    path, slots = folder / cipher.FILE, []
    with suppress(cipher.DamagedError):
        slots = keys.read(folder) if is_encrypted(folder) else []
    if slots and not login.recovery_key:
        secret: bytes | None = keys.unlock(slots, login)[1]
        ours = bool(secret and _opening(backup, secret, folder))
    else:
        secret = unlock(backup.folder, login, folder)[1]
        listed = backup.folder.resolve() in [each.folder.resolve() for each in Backups(folder).all()]
        ours = listed or (cipher.can_open(path, secret) if path.is_file() else not slots)
    if not ours:
        raise UserError(
            tr(
                "This backup is damaged, or is of another workspace than {folder}, and can go into a new folder.",
                folder=folder,
            ),
            unchanged=True,
        )
    if secret and keys.has_other_secret(slots, secret):
        raise Locked(tr(WRONG_RECOVERY_KEY), unchanged=True)
    return secret, bool(slots)


def _set_aside(path: Path, secret: bytes | None, backups: Backups) -> None:
    why = for_storage("before a restore")
    try:
        with cipher.translating_errors(path.parent):
            cipher.exclusive_connection(path, secret).close()
        if not cipher.can_open(path, secret):
            raise cipher.DamagedError(path.parent)
        backups.make(secret, why)
    except cipher.DamagedError:
        backups.set_aside(why)


def record_in_audit(folder: Path, login: Login, action: Action, new_key: bool = False) -> None:
    with closing(LocalDatabase(folder, login, create=False)) as database, database.writing() as connection:
        audit.record_for_site(connection, database.reviewer, action)
        if new_key:
            site.put(connection, RECOVERY_KEPT, None)
