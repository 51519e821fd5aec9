"""Connections to a SQLCipher file. Without a secret it is plain SQLite.

Only SQLite may open a database that is in use: on POSIX, closing any other handle would drop its locks.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import Engine, QueuePool, create_engine
from sqlcipher3 import dbapi2 as sqlite

from app.errors import UserError, system_cause
from app.store.database import ENGINE_OPTIONS
from resources.translations import tr, tr_later

FILE = "cases.sqlite"
_SETTINGS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "fullfsync=ON",  # on macOS a plain fsync leaves the data in the drive's cache
    "foreign_keys=ON",
    "temp_store=MEMORY",
    "cache_size=-65536",
    "journal_size_limit=67108864",
)
_CAUSES = {
    sqlite.SQLITE_FULL: tr_later("The disk that holds {folder} is full."),
    sqlite.SQLITE_READONLY: tr_later("The workspace {folder} is read-only."),
    sqlite.SQLITE_CANTOPEN: tr_later(
        "The workspace {folder} cannot be opened. Check that you may write to its folder."
    ),
    sqlite.SQLITE_BUSY: tr_later("The workspace {folder} is busy with another window's or program's work. Try again."),
    sqlite.SQLITE_IOERR: tr_later("The disk that holds {folder} is full, or could not be read or written."),
}


class DamagedError(UserError):
    def __init__(self, folder: Path, cause: str = "") -> None:
        cause = cause or tr("The workspace {folder} is damaged.", folder=folder)
        super().__init__(tr("{cause} Restore a backup.", cause=cause), unchanged=True)


def connect(path: Path, secret: bytes | None, how: str = "mode=rw", patience: float = 30) -> Any:
    # Not as_uri(), whose form for a Windows share SQLite refuses.
    address = f"file:{quote(os.fsencode(path.resolve()))}?{how}"
    connection = sqlite.connect(address, patience, isolation_level=None, check_same_thread=False, uri=True)
    connection.execute("PRAGMA cipher_log_level = NONE")
    if secret:
        connection.execute(f'PRAGMA key = "{raw_key(secret)}"')
    return connection


def raw_key(secret: bytes) -> str:
    return f"x'{hashlib.sha256(secret).hexdigest()}'"


def engine(path: Path, secret: bytes | None) -> Engine:
    def opened() -> Any:
        connection = connect(path, secret)
        try:
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except BaseException:
            connection.close()  # or it would keep a damaged file from being restored
            raise
        return connection

    # The connection that was used last has the warmest cache, and a cold page must be decrypted.
    return create_engine(
        "sqlite://", module=sqlite, creator=opened, poolclass=QueuePool, pool_use_lifo=True, **ENGINE_OPTIONS
    )


def can_open(path: Path, secret: bytes | None) -> bool:
    """Whether the file's first page can be read with this secret. It takes no lock and writes nothing."""
    with translating_errors(path.parent), closing(connect(path, secret, "immutable=1")) as connection:
        try:
            connection.execute("PRAGMA writable_schema = ON")  # else a file whose end is still in its log seems cut
            return bool(connection.execute("PRAGMA schema_version").fetchone()[0])
        except sqlite.DatabaseError as error:
            if isinstance(as_user_error(error, path.parent), DamagedError):
                return False
            raise


def find_secret(path: Path, secrets: Iterable[bytes]) -> bytes | None:
    """The first of these secrets that opens the file."""
    return next((secret for secret in secrets if can_open(path, secret)), None)


def export(connection: Any, target: Path, secret: bytes) -> None:
    """Copies the database into an empty file, under this secret."""
    connection.execute("ATTACH ? AS sealed KEY ?", (str(target), raw_key(secret)))
    connection.execute("SELECT sqlcipher_export('sealed')")
    connection.execute("DETACH sealed")


def remove_log(path: Path) -> None:
    """Before another database takes this one's name."""
    for log in ("wal", "shm"):
        path.with_name(f"{path.name}-{log}").unlink(missing_ok=True)


def integrity_errors(connection: Any, secret: bytes | None, thorough: bool = False) -> list[str]:
    """Reads every page. `thorough` also checks the indexes against their tables."""
    try:
        found = _failing_pages(connection) if secret else []
        if not found and (thorough or not secret):
            check = "integrity_check" if thorough else "quick_check"
            found = [line for (line,) in connection.execute(f"PRAGMA {check}(5)") if line != "ok"]
    except sqlite.DatabaseError as error:
        if not isinstance(as_user_error(error, Path()), DamagedError):
            raise
        return [str(error)]
    return found


def exclusive_connection(path: Path, secret: bytes | None) -> Any:
    """A connection beside which no other exists or can be made."""
    connection = connect(path, secret, patience=0.5)
    try:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.executescript("BEGIN EXCLUSIVE; COMMIT")
    except sqlite.DatabaseError as error:
        connection.close()
        if error.sqlite_errorcode & 0xFF == sqlite.SQLITE_BUSY:
            raise UserError(
                tr("{folder} is open in another window or program. Close that first.", folder=path.parent)
            ) from error
        raise
    return connection


def _failing_pages(connection: Any) -> list[str]:
    """SQLCipher reads a page that fails its check as zeros, with no error, so a copy would hide the damage.

    Its own check reads the file beneath the log, where a page may not have arrived yet.
    """
    found = {line for (line,) in connection.execute("PRAGMA cipher_integrity_check")}
    if found:
        busy, logged, moved = connection.execute("PRAGMA wal_checkpoint").fetchone()
        if busy or moved < logged:
            return [line for (line,) in connection.execute("PRAGMA quick_check(5)") if line != "ok"]
        found &= {line for (line,) in connection.execute("PRAGMA cipher_integrity_check")}
    return sorted(found)[:5]


def as_user_error(error: BaseException | None, folder: Path) -> UserError | None:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite.SQLITE_CORRUPT, sqlite.SQLITE_NOTADB):
        return DamagedError(folder)
    return UserError(tr(_CAUSES[code], folder=folder), unchanged=True) if code in _CAUSES else None


@contextmanager
def translating_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite.DatabaseError as error:
        raise as_user_error(error, folder) or error from None
    except OSError as error:
        raise UserError(
            tr("{folder} cannot be used: {cause}.", folder=folder, cause=system_cause(error)), unchanged=True
        ) from error
