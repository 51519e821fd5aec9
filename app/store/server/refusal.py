"""Why a server could not be connected to, whatever language it speaks.

A refusal at login comes with no error code, only a sentence in the server's language and encoding. Every language
names the account in a refusal of the account, and the database in a refusal of the database.
"""

import io
import re
from contextlib import suppress

import psycopg

from app.errors import UserError
from app.io import decoding
from app.io.sources import Source
from app.store.database import Unreachable
from app.store.login import Locked
from resources.translations import tr

# The client library's own words are always English. It puts two spaces after the server's word for "FATAL".
_ATTEMPT = re.compile(r"^(connection failed: )?(connection to server .*? failed: )?")
_SEVERITY = re.compile(r"[^:]+:  ")


def refusal(server: str, error: psycopg.Error) -> UserError:
    attempt, line = error.pgconn, _message(error).splitlines()[0]
    if attempt and attempt.needs_password:
        return Locked(tr("The server {server} needs your password.", server=server))
    line = _ATTEMPT.sub("", line)
    severity = _SEVERITY.match(line)
    said = " ".join(line[severity.end() if severity else 0 :].split()).rstrip(".")
    if (
        severity
        and attempt
        and attempt.used_password
        and _names_account(attempt.error_message, attempt.user, attempt.db)
    ):
        return Locked(
            tr("The server {server} refuses that name or password. It says: {cause}.", server=server, cause=said)
        )
    told = tr("The server {server} cannot be used: {cause}.", server=server, cause=said)
    if not severity and "certificate" in said:
        told += " " + tr("Name the file of its certificate with ?sslrootcert=FILE.")
    return Unreachable(told)


def _message(error: psycopg.Error) -> str:
    """The driver takes it for UTF-8, which a server on Windows does not use before the login."""
    if error.pgconn and "\ufffd" in str(error):
        raw = error.pgconn.error_message
        with suppress(UserError):
            return decoding.text_of(Source("", len(raw), lambda: io.BytesIO(raw)))
    return str(error)


def _names_account(message: bytes, account: bytes, database: bytes) -> bool:
    """Names come back as the bytes that were sent, between the quotation marks of the language."""
    others = message if database in account else message.replace(database, b"")
    return bool(re.search(rb'["\x80-\xff] ?%b ?["\x80-\xff]' % re.escape(account), others))
