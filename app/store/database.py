"""What the store asks of a database. `local` and `server` each provide it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from sqlalchemy import ColumnElement, Connection, Engine, Table, bindparam
from sqlalchemy.exc import DBAPIError

from app.errors import UserError
from app.store.login import Locked, Login
from resources.translations import tr

ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # errors must not quote a patient's text
    "json_serializer": lambda value: msgspec.json.encode(value).decode(),
    "json_deserializer": msgspec.json.decode,
}


def among(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """Its values are given as `among` when the statement is run.

    Building a statement takes several times as long as running it, so those of every change are built once.
    """
    return column.in_(bindparam("among", expanding=True))


def insert_many(connection: Connection, table: Table, rows: list[tuple[Any, ...]], suffix: str = "") -> None:
    """For a table with dozens of rows to a case. They go straight to the driver, in the order of the columns."""
    if rows:
        marks = ", ".join(["?" if connection.dialect.name == "sqlite" else "%s"] * len(table.c))
        names = ", ".join(f'"{each.name}"' for each in table.c)
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks}) {suffix}", rows)


class Unreachable(UserError):
    """The server is away, and may be back in a moment."""


class Database(ABC):
    BEGIN_READING: ClassVar[str]
    BEGIN_WRITING: ClassVar[str]

    TYPE_YOUR_SECRET: ClassVar[str]

    engine: Engine
    name: str  # where it is, with no password
    folder: Path  # private, and on this computer
    reviewer: str
    # Whether it takes a passphrase or a password to get in.
    protected: bool

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view, which holds up no writer."""
        return self._transaction(self.BEGIN_READING)

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction, on the disk by the time that the block ends. Writers take turns."""
        return self._transaction(self.BEGIN_WRITING)

    @contextmanager
    def claiming(self, numbers: Sequence[int], most: int) -> Iterator[Sequence[int]]:
        """The first few of these cases that no other workstation is analysing, held until the block ends."""
        yield numbers[:most]

    def confirm_identity(self, passphrase: str) -> None:
        """Checks that the reviewer is still the one at the keyboard."""
        # Given none, the server's driver would look for a stored one.
        if self.protected and not passphrase:
            raise Locked(tr(self.TYPE_YOUR_SECRET))
        if self.protected:
            self.sign_in(Login(self.reviewer, passphrase))

    def damage(self) -> list[str]:
        """What the database finds wrong with its own files."""
        return []

    def close(self) -> None:
        self.engine.dispose()

    @abstractmethod
    def sign_in(self, login: Login) -> None:
        """Checks a login, and makes it the reviewer."""

    @abstractmethod
    def reviewers(self) -> list[str]: ...

    @abstractmethod
    def standing_administrators(self, connection: Connection) -> list[str]:
        """Those who are administrators whatever roles they were given, so that no workspace is left without."""

    @abstractmethod
    def add_reviewer(self, connection: Connection, name: str, passphrase: str) -> None: ...

    @abstractmethod
    def removing_reviewer(self, name: str) -> AbstractContextManager[Connection]:
        """A transaction that counts only together with the reviewer's removal."""

    @abstractmethod
    def set_passphrase(self, connection: Connection, passphrase: str) -> None: ...

    @abstractmethod
    def _as_user_error(self, error: BaseException | None) -> UserError | None:
        """The driver's error in plain words, unless it is a bug."""

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._translating_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if explained := self._as_user_error(error.orig):
                raise explained from error
            raise
        except msgspec.DecodeError as error:
            if isinstance(error, msgspec.ValidationError):
                raise
            raise UserError(
                tr("The workspace {name} is damaged. Restore a backup.", name=self.name), unchanged=True
            ) from error
