"""Opens the database in a workspace's folder, creating or migrating it."""

import getpass
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection

from app.errors import UserError
from app.review.actions import Action
from app.store import audit, schema_version, site
from app.store.database import Database
from app.store.local import cipher, cloud_folders, disk, key_rotation, keys
from app.store.local.backups import ABOUT, Backups
from app.store.login import Locked, Login, validate_name
from resources.translations import for_storage, tr, tr_later

RECOVERY_KEPT = "recovery_key_kept"
WRONG_RECOVERY_KEY = tr_later(
    "That recovery key does not open this workspace. Each removal of a reviewer brings a new one."
)
_CHECKED_AT_ONCE = 100_000_000


class LocalDatabase(Database):
    BEGIN_READING, BEGIN_WRITING = "BEGIN", "BEGIN IMMEDIATE"

    TYPE_YOUR_SECRET = tr_later("Type your own passphrase.")

    def __init__(self, folder: Path, login: Login, create: bool) -> None:
        self.folder, self.name, self.backups = folder, str(folder), Backups(folder)
        disk.refuse_network_share(folder)
        cloud_folders.refuse(folder)
        refuse_backup_folder(folder)
        if not exists(folder):
            if not create:
                raise UserError(tr("There is no workspace at {folder}.", folder=folder))
            self._create(login)
        # Held so that nobody opens a file that is being replaced.
        with disk.folder_lock(folder):
            key_rotation.recover(folder)
            self.reviewer, self.secret = unlock(folder, login)
            self.protected, self.engine = self.secret is not None, cipher.engine(folder / cipher.FILE, self.secret)
            try:
                # What only reads may still rescue cases. A large file is checked by its backups, beside the window.
                if create and (folder / cipher.FILE).stat().st_size < _CHECKED_AT_ONCE and self.damage(thorough=False):
                    raise cipher.DamagedError(folder)
                self._finish_rekeying()
                self._migrate(login.upgrade)
                self._renew_slot(login)
            except BaseException:
                self.close()
                raise

    def damage(self, thorough: bool = True) -> list[str]:
        with (
            cipher.translating_errors(self.folder),
            closing(cipher.connect(self.folder / cipher.FILE, self.secret)) as file,
        ):
            return cipher.integrity_errors(file, self.secret, thorough)

    def sign_in(self, login: Login) -> None:
        name, secret = unlock(self.folder, login)
        if secret != self.secret:
            raise Locked(tr("That login is for another workspace."))
        self.reviewer = name
        self._renew_slot(login)

    def reviewers(self) -> list[str]:
        return [slot.name for slot in keys.read(self.folder)] if self.protected else [self.reviewer]

    def standing_administrators(self, connection: Connection) -> list[str]:
        return names if len(names := self.reviewers()) == 1 else []

    def add_reviewer(self, connection: Connection, name: str, passphrase: str) -> None:
        slot = keys.seal(self.required_secret, name, passphrase)
        if keys.find_slot(slots := keys.read(self.folder), name):
            raise UserError(tr("{name} is a reviewer already.", name=name))
        self._keep([*slots, slot])

    @contextmanager
    def removing_reviewer(self, name: str) -> Iterator[Connection]:
        """The reviewer may have kept the secret, so it is changed. Nobody else may have the workspace open."""
        old, new = self.required_secret, keys.new_secret()
        with disk.folder_lock(self.folder):
            if waiting := [each for each in self.without_public_key() if each != name]:
                raise UserError(
                    tr(
                        "The workspace's new key cannot be given to {names}, who must first sign in once with this "
                        "release, or be given a new passphrase.",
                        names=", ".join(waiting),
                    ),
                    unchanged=True,
                )
            slots = [slot for slot in keys.read(self.folder) if slot.name != name]
            self.close()
            try:
                with (
                    key_rotation.rotate_key(self.folder, old, new, slots) as part,
                    self._writing_to(part, new) as connection,
                ):
                    site.put(connection, RECOVERY_KEPT, None)
                    yield connection
            finally:
                self.secret = new if key_rotation.is_unfinished(self.folder) else old
                self.engine = cipher.engine(self.folder / cipher.FILE, self.secret)
                key_rotation.recover(self.folder)
                self.engine.connect().close()  # it stays in the pool, by which others know that the workspace is open
            self._finish_rekeying()

    def without_public_key(self) -> list[str]:
        """The reviewers to whom a new secret cannot be sealed."""
        return [slot.name for slot in keys.read(self.folder) if not keys.is_resealable(slot, self.required_secret)]

    def set_passphrase(self, connection: Connection, passphrase: str, name: str | None = None) -> None:
        slot, slots = keys.seal(self.required_secret, name or self.reviewer, passphrase), []
        with suppress(cipher.DamagedError):  # the recovery key mends a lost file
            slots = keys.read(self.folder)
        self._keep(list({each.name: each for each in (*slots, slot)}.values()))

    @property
    def required_secret(self) -> bytes:
        if self.secret is None:
            raise UserError(tr("This workspace is not encrypted, so it has no passphrases. Encrypt it first."))
        return self.secret

    def _as_user_error(self, error: BaseException | None) -> UserError | None:
        return cipher.as_user_error(error, self.folder)

    def _create(self, login: Login) -> None:
        if self.folder.is_file():
            raise UserError(tr("{folder} is a file. A workspace is a folder.", folder=self.folder))
        if login.encrypt and not login.passphrase:
            raise Locked(tr("A new workspace is encrypted, and needs a passphrase."))
        name, path = validate_name(login.name or getpass.getuser()), self.folder / cipher.FILE
        with cipher.translating_errors(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with disk.folder_lock(self.folder):
            if path.exists():  # another program was quicker
                return
            (self.folder / keys.FILE).unlink(missing_ok=True)  # of a creation that was cut short
            secret = keys.new_secret() if login.encrypt else None
            with disk.new_database_file(path) as part:
                with self._writing_to(part, secret) as connection:
                    schema_version.migrate(connection)
                if secret:
                    keys.write(self.folder, [keys.seal(secret, name, login.passphrase or "")])

    @contextmanager
    def _writing_to(self, part: Path, secret: bytes | None) -> Iterator[Connection]:
        """One transaction on a database that is being made, after which it is closed and all in its one file."""
        self.engine = cipher.engine(part, secret)
        try:
            with self.writing() as connection:
                yield connection
            with self._translating_errors(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.close()

    def _migrate(self, allowed: bool) -> None:
        with self.reading() as connection:
            stored = schema_version.stored_version(connection, self.name)
        if stored is None:
            raise cipher.DamagedError(self.folder, tr("The workspace {folder} is empty.", folder=self.folder))
        if stored != schema_version.CURRENT:
            if not allowed:
                raise UserError(
                    tr(
                        "The workspace {name} was saved by an older Caselight, and was left as it is. Train with "
                        "that release, or open the workspace with this release of Caselight first.",
                        name=self.name,
                    )
                )
            self.backups.make(self.secret, for_storage("before an upgrade"))
            with self.writing() as connection:
                schema_version.migrate(connection)

    def _renew_slot(self, login: Login) -> None:
        """Signing in is the one moment at which the passphrase is known."""
        if login.recovery_key:
            with self.writing() as connection:
                audit.record_for_site(connection, self.reviewer, Action.of("recover"))
                self.set_passphrase(connection, login.passphrase or "")
        elif self.secret and self.reviewer in self.without_public_key():
            with suppress(UserError), self.writing() as connection:  # on a full disk, it waits for the next time
                self.set_passphrase(connection, login.passphrase or "")

    def _finish_rekeying(self) -> None:
        if key_rotation.is_unfinished(self.folder):
            self._keep(keys.read(self.folder))
            key_rotation.finish(self.folder)

    def _keep(self, slots: list[keys.Slot]) -> None:
        """An old passphrase must not go on opening the backups, since the workspace's secret leads to theirs."""
        keys.write(self.folder, slots)
        secrets = keys.secret_history(self.required_secret, self.folder)
        for backup in self.backups.all():
            with suppress(UserError):  # on a drive that cannot be written now
                if backup.about.cases is None or cipher.find_secret(backup.folder / cipher.FILE, secrets):
                    keys.copy(self.folder, backup.folder)


def refuse_backup_folder(folder: Path) -> None:
    """Work done in one would be deleted with it."""
    with cipher.translating_errors(folder):
        if (folder / ABOUT).is_file():
            raise UserError(
                tr("{folder} is a backup. Restore it, into its workspace or a new folder, to open it.", folder=folder)
            )


def exists(folder: Path) -> bool:
    """A folder with keys or backups and no database is a damaged workspace, and no place for a new one."""
    with cipher.translating_errors(folder):
        unfinished = (folder / f"{cipher.FILE}.part").exists()
        remains = folder.is_dir() and (Backups(folder).all() or ((folder / keys.FILE).exists() and not unfinished))
        return (folder / cipher.FILE).is_file() or bool(remains)


def is_encrypted(folder: Path) -> bool:
    path = folder / cipher.FILE
    return not (path.is_file() and cipher.can_open(path, None))


def unlock(folder: Path, login: Login, *related: Path) -> tuple[str, bytes | None]:
    """The reviewer and their secret. A backup may be under a former one, which it or a `related` folder holds."""
    path = folder / cipher.FILE
    if not path.is_file():
        raise cipher.DamagedError(
            folder, tr("The workspace {folder} has lost its {file}.", folder=folder, file=cipher.FILE)
        )
    if not is_encrypted(folder):
        return getpass.getuser(), None
    if not login.recovery_key:
        name, secret = keys.unlock(keys.read(folder), login)
        if not cipher.find_secret(path, keys.secret_history(secret, folder, *related)):
            raise cipher.DamagedError(folder)
        return name, secret
    if not cipher.find_secret(
        path, keys.secret_history(secret := keys.parse_recovery_key(login.recovery_key), folder, *related)
    ):
        raise Locked(tr(WRONG_RECOVERY_KEY), unchanged=True)
    if not login.passphrase:
        raise Locked(tr("Choose a new passphrase."))
    slots = []
    with suppress(cipher.DamagedError):
        slots = keys.read(folder)
    name = validate_name(login.name or (slots[0].name if len(slots) == 1 else getpass.getuser()))
    return known.name if (known := keys.find_slot(slots, name)) else name, secret
