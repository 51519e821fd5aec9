"""Opens a workspace with the login in the environment, and asks at the terminal for what is missing."""

import getpass
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import typer

from app.cli.console import tell
from app.errors import UserError
from app.operations import reviewers
from app.store import location
from app.store.local import database, keys
from app.store.login import SHORTEST_PASSPHRASE, Locked, Login, validate_passphrase
from app.store.workspace import Workspace
from resources.translations import tr

T = TypeVar("T")

_TRIES = 3


def open_workspace(
    typed: str, create: bool = False, encrypt: bool = True, login: Login | None = None, offer: bool = True
) -> Workspace:
    place, login = location.locate(typed), replace(login or Login.from_environment(), encrypt=encrypt)
    if not (create and encrypt and isinstance(place, Path) and not database.exists(place) and not place.is_file()):
        return with_login(place, lambda login: Workspace(place, login, create), login)
    if not (login.passphrase or sys.stdin.isatty()):
        raise UserError(
            tr(
                "A new workspace is encrypted. Set CASELIGHT_PASSPHRASE, or run this at a terminal to be "
                "asked for one. On an encrypted disk, --no-encryption does without."
            )
        )
    if login.passphrase and len(login.passphrase) < SHORTEST_PASSPHRASE:
        tell(tr("CASELIGHT_PASSPHRASE is short enough to be guessed. caselight-cli passphrase changes it."))
    workspace = Workspace(place, replace(login, passphrase=login.passphrase or new_passphrase()), create)
    if offer:
        offer_recovery_key(workspace)
    return workspace


def with_login(place: location.Location, act: Callable[[Login], T], login: Login | None = None) -> T:
    login = login or Login.from_environment()
    for turn in range(_TRIES):
        try:
            return act(login)
        except Locked as error:
            if not sys.stdin.isatty():
                hint = tr("A script gives its login in CASELIGHT_REVIEWER and CASELIGHT_PASSPHRASE.")
                raise UserError(f"{error} {hint}") from error
            if turn or login.passphrase:
                tell(str(error))
            usual = login.name or (None if isinstance(place, Path) else place.username) or getpass.getuser()
            alone = isinstance(place, Path) and len(location.known_names(place)) == 1
            name = None if alone else typer.prompt(tr("Reviewer"), usual, err=True)
            login = replace(
                login, name=name, passphrase=ask_secret(tr("Passphrase") if isinstance(place, Path) else tr("Password"))
            )
    return act(login)


def recover_workspace(typed: str) -> Workspace:
    place, name = location.folder(typed), Login.from_environment().name
    if not name and sys.stdin.isatty():
        name = typer.prompt(tr("Reviewer"), getpass.getuser(), err=True)
    key = ask_secret(tr("Recovery key"))
    keys.parse_recovery_key(key)
    if not database.is_encrypted(place):
        raise UserError(tr("{place} is not encrypted, so it has no passphrase.", place=place))
    return Workspace(place, Login(name, new_passphrase(), key))


def new_passphrase(whose: str = "") -> str:
    typed = ask_secret(whose or tr("New passphrase"))
    return validate_passphrase(typed, ask_secret(tr("Once more")) if sys.stdin.isatty() else typed)


def ask_secret(name: str) -> str:
    """Typed unseen, or else the next line of standard input."""
    if sys.stdin.isatty():
        return str(typer.prompt(name, hide_input=True, err=True))
    return sys.stdin.readline().strip("\r\n\ufeff")


def offer_recovery_key(workspace: Workspace) -> None:
    """Only at a terminal, since a script's output may be kept in a log."""
    if sys.stderr.isatty():
        tell(tr("Keep this recovery key on paper, in a locked place: {key}", key=reviewers.recovery_key(workspace)))
    else:
        tell(tr("The workspace is encrypted. Keep the key that caselight-cli recovery-key prints, in a locked place."))
