"""The receivers' code lists that the site has loaded. Each is read once, however many cases are opened."""

import hashlib

import msgspec
from sqlalchemy import Connection

from app.store import site
from app.terminology.code_tables import KINDS, CodeTable, CodeTables

_DIGESTS = "code_tables"
_read: dict[str, dict[str, CodeTable]] = {}


def loaded(connection: Connection) -> CodeTables:
    if (digests := site.get(connection, _DIGESTS)) is None:
        return {}
    if (tables := _read.get(digests)) is None:
        stored = {kind: site.get(connection, f"code_table/{kind}") for kind in KINDS}
        tables = {kind: msgspec.json.decode(text, type=CodeTable) for kind, text in stored.items() if text}
        _read.clear()
        _read[digests] = tables
    return tables


def put(connection: Connection, kind: str, table: CodeTable | None) -> None:
    """None removes the list."""
    digests = msgspec.json.decode(site.get(connection, _DIGESTS) or "{}")
    site.put(connection, f"code_table/{kind}", table)
    site.put(connection, _DIGESTS, digests | {kind: hashlib.sha256(msgspec.json.encode(table)).hexdigest()})
