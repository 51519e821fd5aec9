"""What belongs to the site and to no case: its settings, dictionaries and remembered codes."""

from functools import lru_cache

import msgspec
from sqlalchemy import Connection, bindparam, select

from app.settings import Settings
from app.store.tables import site

_GET = select(site.c.value).where(site.c.key == bindparam("named"))
_DELETE = site.delete().where(site.c.key == bindparam("named"))


def get(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(_GET, {"named": key})
    return value


def put(connection: Connection, key: str, value: object) -> None:
    """None removes the key."""
    connection.execute(_DELETE, {"named": key})
    if value is not None:
        connection.execute(site.insert(), {"key": key, "value": msgspec.json.encode(value).decode()})


def keys(connection: Connection, prefix: str) -> list[str]:
    return list(connection.scalars(select(site.c.key).where(site.c.key.startswith(prefix)).order_by(site.c.key)))


def settings(connection: Connection) -> Settings:
    return _decoded(get(connection, "settings") or "{}")


@lru_cache(maxsize=1)
def _decoded(stored: str) -> Settings:
    return msgspec.json.decode(stored, type=Settings)
