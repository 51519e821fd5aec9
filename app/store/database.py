"""Opens a workspace's database, creating or migrating it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from app.errors import UserError

FILE = "cases.sqlite"
_CAUSES = {
    sqlite3.SQLITE_FULL: "The disk that holds {} is full.",
    sqlite3.SQLITE_READONLY: "The workspace {} is read-only.",
    sqlite3.SQLITE_CANTOPEN: "The workspace {} cannot be opened. Check that you may write to its folder.",
    sqlite3.SQLITE_BUSY: "The workspace {} is busy with another program's work. Try again.",
    sqlite3.SQLITE_IOERR: "The disk that holds {} could not be read or written.",
    sqlite3.SQLITE_CORRUPT: "The workspace {} is damaged. Restore it from a copy.",
    sqlite3.SQLITE_NOTADB: "The workspace {} is damaged, or is no Caselight workspace.",
}


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self.folder = folder
        path = folder / FILE
        if not path.is_file():
            if folder.is_file():
                raise UserError(f"{folder} is a file. A workspace is a folder.")
            if not create:
                raise UserError(f"There is no workspace at {folder}.")
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            except OSError as error:
                raise UserError(f"The workspace {folder} cannot be made: {error.strerror}.") from error
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": 30, "isolation_level": None},
            hide_parameters=True,  # errors must not quote a patient's text
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=msgspec.json.decode,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._migrate(create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which holds up no writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on the disk by the time that the block ends."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (IntegrityError, ProgrammingError):
            raise
        except DBAPIError as error:
            if cause := _CAUSES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF):
                raise UserError(f"{cause.format(self.folder)} Nothing was changed.") from error
            raise

    def _migrate(self, create: bool) -> None:
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as connection:
            stored = MigrationContext.configure(connection).get_current_revision()
            if stored is None and (inspect(connection).get_table_names() or not create):
                raise UserError(f"{self.folder / FILE} is empty, or is no Caselight workspace.")
        if stored and stored not in known:
            raise UserError(f"The workspace {self.folder} was saved by a newer Caselight. Install that release.")
        if stored != known[0]:
            with self.writing() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for setting in (
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "temp_store=MEMORY",
        "cache_size=-65536",
    ):
        connection.execute(f"PRAGMA {setting}")
