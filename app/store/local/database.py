"""Opens the database in a workspace's folder, creating or migrating it."""

import getpass
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection

from app.errors import UserError
from app.store import audit, formats
from app.store.database import Database
from app.store.local import cipher, disk, keys
from app.store.local.backups import ABOUT, Backups
from app.store.login import Locked, Login, chosen_name

_CHECKED_AT_ONCE = 100_000_000


class LocalDatabase(Database):
    BEGIN_READING, BEGIN_WRITING = "BEGIN", "BEGIN IMMEDIATE"

    def __init__(self, folder: Path, login: Login, create: bool) -> None:
        self.folder, self.name, self.backups = folder, str(folder), Backups(folder)
        disk.refuse_a_share(folder)
        refuse_a_backup(folder)
        if not exists(folder):
            if not create:
                raise UserError(f"There is no workspace at {folder}.")
            self._create(login)
        # Held so that nobody opens a file that is being replaced.
        with disk.alone(folder):
            self.reviewer, self.secret = unlock(folder, login)
            self.protected, self.engine = self.secret is not None, cipher.engine(folder / cipher.FILE, self.secret)
            try:
                # What only reads may still rescue cases. A large file is checked by its backups, beside the window.
                if create and (folder / cipher.FILE).stat().st_size < _CHECKED_AT_ONCE and self.damage(thorough=False):
                    raise cipher.Damaged(folder)
                self._migrate()
                if login.recovery_key:
                    self._recover(login.passphrase or "")
            except BaseException:
                self.close()
                raise

    def damage(self, thorough: bool = True) -> list[str]:
        with cipher.explaining(self.folder), closing(cipher.connect(self.folder / cipher.FILE, self.secret)) as file:
            return cipher.damage(file, self.secret, thorough)

    def sign_in(self, login: Login) -> None:
        name, secret = unlock(self.folder, login)
        if secret != self.secret:
            raise Locked("That login is for another workspace.")
        self.reviewer = name
        if login.recovery_key:
            self._recover(login.passphrase or "")

    def reviewers(self) -> list[str]:
        return [slot.name for slot in keys.read(self.folder)] if self.protected else [self.reviewer]

    def admit(self, connection: Connection, name: str, passphrase: str) -> None:
        slot = keys.seal(self.required_secret, name, passphrase)
        if keys.named(slots := keys.read(self.folder), name):
            raise UserError(f"{name} is a reviewer already.")
        self._keep([*slots, slot])

    def dismiss(self, connection: Connection, name: str) -> None:
        if not (slots := [slot for slot in keys.read(self.folder) if slot.name != name]):
            raise UserError("The last reviewer cannot be removed.")
        self._keep(slots)

    def set_passphrase(self, connection: Connection, passphrase: str) -> None:
        slot, others = keys.seal(self.required_secret, self.reviewer, passphrase), []
        with suppress(cipher.Damaged):  # the recovery key mends a lost file
            others = [each for each in keys.read(self.folder) if each.name != self.reviewer]
        self._keep([*others, slot])

    @property
    def required_secret(self) -> bytes:
        if self.secret is None:
            raise UserError("This workspace is not encrypted, so it has no passphrases. Encrypt it first.")
        return self.secret

    def _explained(self, error: BaseException | None) -> UserError | None:
        return cipher.explained(error, self.folder)

    def _create(self, login: Login) -> None:
        if self.folder.is_file():
            raise UserError(f"{self.folder} is a file. A workspace is a folder.")
        if login.encrypt and not login.passphrase:
            raise Locked("A new workspace is encrypted, and needs a passphrase.")
        name, path = chosen_name(login.name or getpass.getuser()), self.folder / cipher.FILE
        with cipher.explaining(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with disk.alone(self.folder):
            if path.exists():  # another program was quicker
                return
            (self.folder / keys.FILE).unlink(missing_ok=True)  # of a creation that was cut short
            secret = keys.new_secret() if login.encrypt else None
            with disk.making(path) as part:
                self.engine = cipher.engine(part, secret)
                try:
                    with self.writing() as connection:
                        formats.migrate(connection)
                    with self._explaining(), self.engine.connect() as connection:
                        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    self.close()
                if secret:
                    keys.write(self.folder, [keys.seal(secret, name, login.passphrase or "")])

    def _migrate(self) -> None:
        with self.reading() as connection:
            stored = formats.stored(connection, self.name)
        if stored is None:
            raise cipher.Damaged(self.folder, "is empty")
        if stored != formats.CURRENT:
            self.backups.make(self.secret, "before an upgrade")
            with self.writing() as connection:
                formats.migrate(connection)

    def _recover(self, passphrase: str) -> None:
        with self.writing() as connection:
            audit.record(connection, self.reviewer, [audit.Event("site", "Set a passphrase with the recovery key")])
            self.set_passphrase(connection, passphrase)

    def _keep(self, slots: list[keys.Slot]) -> None:
        """An old passphrase must not go on opening the backups, since they share the workspace's secret."""
        keys.write(self.folder, slots)
        for backup in self.backups.all():
            with suppress(UserError):  # on a drive that cannot be written now
                if backup.about.cases is None or cipher.opens(backup.folder / cipher.FILE, self.secret):
                    keys.write(backup.folder, slots)


def refuse_a_backup(folder: Path) -> None:
    """Work done in one would be deleted with it."""
    with cipher.explaining(folder):
        if (folder / ABOUT).is_file():
            raise UserError(f"{folder} is a backup. Restore it, into its workspace or a new folder, to open it.")


def exists(folder: Path) -> bool:
    """A folder with keys or backups and no database is a damaged workspace, and no place for a new one."""
    with cipher.explaining(folder):
        unfinished = (folder / f"{cipher.FILE}.part").exists()
        remains = folder.is_dir() and (Backups(folder).all() or ((folder / keys.FILE).exists() and not unfinished))
        return (folder / cipher.FILE).is_file() or bool(remains)


def encrypted(folder: Path) -> bool:
    path = folder / cipher.FILE
    return not (path.is_file() and cipher.opens(path, None))


def unlock(folder: Path, login: Login) -> tuple[str, bytes | None]:
    """The reviewer, and the secret that opens the database in this folder."""
    path = folder / cipher.FILE
    if not path.is_file():
        raise cipher.Damaged(folder, f"has lost its {cipher.FILE}")
    if not encrypted(folder):
        return getpass.getuser(), None
    if not login.recovery_key:
        name, secret = keys.unlock(keys.read(folder), login)
        if not cipher.opens(path, secret):
            raise cipher.Damaged(folder)
        return name, secret
    if not cipher.opens(path, secret := keys.recovered(login.recovery_key)):
        raise Locked("That recovery key does not open this workspace. Nothing was changed.")
    if not login.passphrase:
        raise Locked("Choose a new passphrase.")
    slots = []
    with suppress(cipher.Damaged):
        slots = keys.read(folder)
    name = chosen_name(login.name or (slots[0].name if len(slots) == 1 else getpass.getuser()))
    return known.name if (known := keys.named(slots, name)) else name, secret
