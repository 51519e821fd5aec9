"""A refused login, from a stand-in that answers as PostgreSQL does in each language. The client library is real."""

import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import URL

from app.errors import UserError
from app.store.database import Unreachable
from app.store.login import Locked, Login
from app.store.workspace import Workspace

# The word for FATAL, a wrong password, and a database that is not there.
SERVERS = {
    "en": ("FATAL", 'password authentication failed for user "{}"', 'database "{}" does not exist'),
    "fr": (
        "FATAL",
        "authentification par mot de passe échouée pour l'utilisateur  « {} »",
        "la base de données « {} » n'existe pas",
    ),
    "ko": ("치명적오류", '사용자 "{}"의 암호 인증을 실패했습니다', '"{}" 데이터베이스 없음'),
    "de": ("FATAL", "Passwort-Authentifizierung für Benutzer »{}« fehlgeschlagen", "Datenbank »{}« existiert nicht"),
}
SPOKEN = [("en", "utf-8"), ("fr", "utf-8"), ("fr", "cp1252"), ("ko", "utf-8"), ("ko", "cp949"), ("de", "cp1252")]


def refused(account, database, severity, sentence):
    def packet(kind, body):
        return kind + struct.pack("!i", len(body) + 4) + body

    def serve():
        with listener.accept()[0] as client:
            client.recv(4096)
            client.sendall(packet(b"R", struct.pack("!i", 3)))  # asks for the password
            client.recv(4096)
            client.sendall(packet(b"E", b"S" + severity + b"\0M" + sentence + b"\0\0"))

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(30)
        pool.submit(serve)
        plain = {"sslmode": "disable", "gssencmode": "disable"}
        with pytest.raises(UserError) as raised:
            Workspace(
                URL.create("postgresql", None, None, *listener.getsockname(), database, plain), Login(account, "x")
            )
    return raised.value


def answer(language, encoding, which, name):
    before, after = SERVERS[language][which].split("{}")
    return SERVERS[language][0].encode(encoding), before.encode(encoding) + name.encode() + after.encode(encoding)


@pytest.mark.parametrize(("language", "encoding"), SPOKEN)
@pytest.mark.parametrize(("account", "database"), [("ana", "cases"), ("pv", "pv"), ("hélène", "pv"), ("박지은", "pv")])
def test_a_wrong_password_is_asked_for_again(language, encoding, account, database):
    error = refused(account, database, *answer(language, encoding, 1, account))
    assert isinstance(error, Locked) and "refuses that name or password" in str(error)


@pytest.mark.parametrize(("language", "encoding"), SPOKEN)
@pytest.mark.parametrize(("account", "database"), [("ana", "ana-cases"), ("de", "password"), ("박지은", "cases")])
def test_a_missing_database_is_told_in_the_servers_words(language, encoding, account, database):
    error = refused(account, database, *answer(language, encoding, 2, database))
    assert isinstance(error, Unreachable)
    assert str(error).endswith(f"cannot be used: {SERVERS[language][2].format(database)}.")
