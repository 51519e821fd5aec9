"""The versions of the store's format, and the migrations between them."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from app.errors import UserError
from resources.translations import tr

CURRENT = "0003"


def stored_version(connection: Connection, name: str) -> str | None:
    """The format that a database is in, or None if it is empty."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if not {"alembic_version", "cases", "audit"} <= set(tables):
        raise UserError(tr("{name} holds something else, and is no Caselight workspace.", name=name), unchanged=True)
    found: str = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
    if found > CURRENT:
        raise UserError(tr("The workspace {name} was saved by a newer Caselight. Install that release.", name=name))
    return found


def migrate(connection: Connection, to: str = CURRENT) -> None:
    """Runs inside the connection's transaction, so it happens wholly or not at all."""
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(config, to)
