"""Where a workspace is: a folder, or the address of a PostgreSQL database."""

import re
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from app.errors import UserError
from app.store.database import Database
from app.store.local import keys
from app.store.local.database import LocalDatabase
from app.store.login import Login
from resources.translations import tr

Location = Path | URL


def locate(typed: str | Location) -> Location:
    if not isinstance(typed, str):
        return typed
    if not re.match(r"[a-z][\w+]+://", typed.strip(), re.IGNORECASE):
        return Path(typed)
    wrong = UserError(tr("A server's address looks like postgresql://server/database."))
    try:
        address = make_url(typed.strip())
    except (ArgumentError, ValueError):
        raise wrong from None  # and not the address, which may hold a password
    if address.get_backend_name().lower() not in ("postgresql", "postgres") or not address.database:
        raise wrong
    return address


def folder(typed: str | Location) -> Path:
    if not isinstance(place := locate(typed), Path):
        raise UserError(tr("This is for a workspace in a folder. A server is looked after by its administrator."))
    return place


def without_password(place: Location) -> str:
    if isinstance(place, Path):
        return str(place.absolute())
    query = {key: value for key, value in place.query.items() if "password" not in key}
    return URL.create("postgresql", None, None, place.host, place.port, place.database, query).render_as_string()


def display_location(place: Location) -> str:
    return without_password(place).partition("?")[0] if isinstance(place, URL) else str(place.absolute())


def known_names(place: Location) -> list[str]:
    """The reviewers that can be named before anyone has signed in."""
    if isinstance(place, URL):
        return [place.username] if place.username else []
    with suppress(UserError, OSError):
        return [slot.name for slot in keys.read(place)]
    return []


def connect(place: Location, login: Login, create: bool = False, upgrade: bool = False) -> Database:
    if isinstance(place, Path):
        return LocalDatabase(place, login, create)
    from app.store.server.database import ServerDatabase  # a local workspace never loads the network's code

    return ServerDatabase(place, login, create, upgrade)
