"""Asks the packages which releases of other libraries they were built with. `licences/embedded.toml` names these."""

from contextlib import closing

import sqlcipher3
from cryptography.hazmat.backends.openssl import backend
from psycopg import pq


def sqlcipher_version() -> str:
    return _pragma("cipher_version")[0]


def sqlcipher_openssl_version() -> str:
    return _pragma("cipher_provider_version")[1]


def cryptography_openssl_version() -> str:
    return backend.openssl_version_text().split()[1]


def libpq_version() -> str:
    return "{}.{}".format(*divmod(pq.version(), 10_000))


def _pragma(name: str) -> list[str]:
    with closing(sqlcipher3.connect(":memory:")) as connection:
        connection.execute("PRAGMA key = 'none'")  # the provider is chosen with the key
        return str(connection.execute(f"PRAGMA {name}").fetchone()[0]).split()
