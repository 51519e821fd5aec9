"""Opens a workspace in a PostgreSQL database. The server's own accounts are its reviewers."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from platformdirs import user_data_path
from psycopg import sql
from sqlalchemy import URL, Connection, create_engine, event, func, select, text
from sqlalchemy.pool import ConnectionPoolEntry

from app.errors import UserError
from app.store import schema_version, tables
from app.store.database import ENGINE_OPTIONS, Database, Unreachable
from app.store.login import Login
from app.store.server.refusal import refusal
from resources.translations import tr, tr_later

_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_CONNECTING = {
    "application_name": "Caselight",
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "tcp_user_timeout": 30_000,
    # A workstation that is switched off must not keep the others waiting, or keep the cases that it claimed.
    "options": "-c lock_timeout=60s -c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3 "
    "-c synchronous_commit=on -c jit=off",
}
# By the class of the error, or its whole code.
_CAUSES = {
    "42501": tr_later("Your account on {name} may not do this. Ask the workspace's owner to add you as a reviewer."),
    "55P03": tr_later("The workspace {name} is busy with another workstation's work. Try again."),
    "25006": tr_later("The workspace {name} is read-only."),
    "53100": tr_later("The disk of the server {name} is full."),
    "53": tr_later("The server {name} is short of memory or connections."),
    "XX": tr_later("The workspace {name} is damaged. Ask the server's administrator to restore it."),
}
_GROWING = (
    tables.versions,
    tables.report_keys,
    tables.file_contents,
    tables.originals,
    tables.suggestions,
    tables.audit,
    tables.exports,
    tables.exported,
)


class ServerDatabase(Database):
    BEGIN_READING = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # One writer at a time, as in a local workspace: the audit trail is a single chain.
    BEGIN_WRITING = "SELECT pg_advisory_xact_lock(0)"

    TYPE_YOUR_SECRET = tr_later("Type your own password.")

    def __init__(self, address: URL, login: Login, create: bool, upgrade: bool = False) -> None:
        self._address = address
        self.name = URL.create(
            "postgresql", None, None, address.host, address.port, address.database
        ).render_as_string()
        # For this workstation's own settings and packs.
        digest = hashlib.sha256(self.name.encode()).hexdigest()[:12]
        self.folder = user_data_path("Caselight", appauthor=False) / "Servers" / digest
        self.engine = create_engine("postgresql+psycopg://", pool_pre_ping=True, **ENGINE_OPTIONS)
        event.listen(self.engine, "do_connect", lambda *_: self._connect(self._login))
        event.listen(self.engine, "connect", lambda _, record: record.info.update(pool=self.engine.pool))
        event.listen(self.engine, "checkin", self._keep_or_close)
        self._closed = False
        self.sign_in(login)
        try:
            self._prepare(create, upgrade)
        except BaseException:
            self.close()
            raise
        self.folder.mkdir(0o700, parents=True, exist_ok=True)

    @contextmanager
    def claiming(self, numbers: Sequence[int], most: int) -> Iterator[Sequence[int]]:
        """The claims are locks, which the server lets go of as soon as a workstation has gone."""
        with self._transaction("SELECT 1") as connection:
            free = text("SELECT n FROM unnest(CAST(:all AS bigint[])) n WHERE pg_try_advisory_xact_lock(n) LIMIT :most")
            yield connection.scalars(free, {"all": list(numbers), "most": most}).all()

    def sign_in(self, login: Login) -> None:
        with self._connect(login) as connection:
            (name,) = connection.execute("SELECT session_user").fetchone() or ("",)
            # Where the server asks for no password, a lock would open to anyone.
            self.protected = connection.pgconn.used_password
        self._login, self.reviewer = login, name
        self.engine.dispose()

    def close(self) -> None:
        self._closed = True
        super().close()

    def _keep_or_close(self, connection: object, record: ConnectionPoolEntry) -> None:
        """One that was in use during a sign-in or the closing would otherwise stay open in a pool that nobody has."""
        if connection and (self._closed or record.info.get("pool") is not self.engine.pool):
            record.close()

    def reviewers(self) -> list[str]:
        query = """
            SELECT rolname FROM pg_roles WHERE rolcanlogin AND has_table_privilege(oid, 'audit', 'INSERT')
            AND (NOT rolsuper OR rolname = session_user) ORDER BY rolname"""
        with self.reading() as connection:
            return list(connection.scalars(text(query)))

    def standing_administrators(self, connection: Connection) -> list[str]:
        """The tables' owners, who alone can grant access to them."""
        query = """
            SELECT rolname FROM pg_roles, pg_class
            WHERE pg_class.oid = 'audit'::regclass AND pg_has_role(pg_roles.oid, relowner, 'USAGE')"""
        return list(connection.scalars(text(query)))

    def add_reviewer(self, connection: Connection, name: str, passphrase: str) -> None:
        if not connection.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :name"), {"name": name}):
            raise UserError(
                tr("The server has no account named {name}. Its administrator makes one with CREATE USER.", name=name)
            )
        growing = ", ".join(table.name for table in _GROWING)
        changing = ", ".join(["search", *(t.name for t in tables.metadata.tables.values() if t not in _GROWING)])
        self._as_owner(
            connection,
            f"GRANT SELECT ON alembic_version TO {{0}}; GRANT SELECT, INSERT ON {growing} TO {{0}}; "
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON {changing} TO {{0}}; "
            "GRANT USAGE ON ALL SEQUENCES IN SCHEMA {1} TO {0}",
            name,
        )

    @contextmanager
    def removing_reviewer(self, name: str) -> Iterator[Connection]:
        revoking = "REVOKE ALL ON ALL TABLES IN SCHEMA {1} FROM {0}; REVOKE ALL ON ALL SEQUENCES IN SCHEMA {1} FROM {0}"
        with self.writing() as connection:
            self._as_owner(connection, revoking, name)
            if connection.scalar(select(func.has_table_privilege(name, "audit", "INSERT"))):
                raise UserError(
                    tr("{name} has access through a group on the server, which its administrator can end.", name=name)
                )
            yield connection

    def set_passphrase(self, connection: Connection, passphrase: str) -> None:
        driver: Any = connection.connection.driver_connection
        # Hashed here, so that the password itself cannot reach the server's log.
        hashed = driver.pgconn.encrypt_password(passphrase.encode(), self.reviewer.encode(), b"scram-sha-256")
        driver.execute(sql.SQL("ALTER ROLE SESSION_USER PASSWORD {}").format(hashed.decode()))
        self._login = Login(self.reviewer, passphrase)

    def _connect(self, login: Login) -> psycopg.Connection[Any]:
        address = self._address
        local = address.host in _THIS_COMPUTER  # over a Unix socket, libpq leaves TLS out by itself
        # Patients' text crosses a network only encrypted, and to a server that has proved its name.
        given: dict[str, Any] = {**_CONNECTING, "sslmode": "prefer" if local else "verify-full", **address.query}
        named: dict[str, Any] = {"host": address.host, "port": address.port, "dbname": address.database}
        named |= {"user": login.name or address.username, "password": login.passphrase or address.password}
        try:
            return psycopg.connect(**given | {key: value for key, value in named.items() if value})
        except psycopg.Error as error:
            raise refusal(self.name, error) from None

    def _prepare(self, create: bool, upgrade: bool) -> None:
        with self.reading() as connection:
            stored = schema_version.stored_version(connection, self.name)
            if connection.scalar(text("SHOW server_encoding")) != "UTF8":
                raise UserError(
                    tr(
                        "The database {name} cannot hold every language. Create it with ENCODING 'UTF8'.",
                        name=self.name,
                    )
                )
        if stored is None and not create:
            raise UserError(tr("There is no workspace at {name}.", name=self.name))
        # Only the server's own backups can be made before a migration, so it waits to be asked for.
        if stored not in (None, schema_version.CURRENT) and not upgrade:
            raise UserError(
                tr(
                    "{name} has an older format. Back it up, then run caselight-cli upgrade as its owner.",
                    name=self.name,
                )
            )
        if stored != schema_version.CURRENT:
            with self.writing() as connection:
                schema_version.migrate(connection)

    def _as_owner(self, connection: Connection, statement: str, name: str) -> None:
        owning = "SELECT pg_has_role(relowner, 'USAGE'), current_schema() FROM pg_class WHERE oid = 'audit'::regclass"
        owner, schema = connection.execute(text(owning)).one()
        if not owner:
            raise UserError(tr("Only the account that made this workspace can add or remove reviewers."))
        driver: Any = connection.connection.driver_connection
        driver.execute(sql.SQL(statement).format(sql.Identifier(name), sql.Identifier(schema)))

    def _as_user_error(self, error: BaseException | None) -> UserError | None:
        code = getattr(error, "sqlstate", None) or ""
        if cause := _CAUSES.get(code) or _CAUSES.get(code[:2]):
            return UserError(tr(cause, name=self.name), unchanged=True)
        if isinstance(error, psycopg.OperationalError):
            return Unreachable(
                tr("The connection to {name} was lost. Check that your last change is there.", name=self.name)
            )
        return None
