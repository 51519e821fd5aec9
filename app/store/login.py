"""Who is opening a workspace."""

import os
from dataclasses import dataclass, field
from typing import Self

from app.errors import UserError
from resources.translations import tr

SHORTEST_PASSPHRASE = 10
LONGEST_NAME = 63


class Locked(UserError):
    """The workspace opens with another name or passphrase, so it is worth asking again."""


@dataclass(frozen=True)
class Login:
    name: str | None = None
    passphrase: str | None = field(default=None, repr=False)
    # With this, `passphrase` is the name's new one.
    recovery_key: str | None = field(default=None, repr=False)
    # For a new workspace. A site whose disks are encrypted may do without.
    encrypt: bool = True
    # Whether opening a folder of an older format brings it up to date, or is refused.
    upgrade: bool = True

    @classmethod
    def from_environment(cls) -> Self:
        return cls(os.environ.get("CASELIGHT_REVIEWER") or None, os.environ.get("CASELIGHT_PASSPHRASE") or None)


def validate_passphrase(typed: str, again: str) -> str:
    if len(typed.strip()) < SHORTEST_PASSPHRASE:
        raise UserError(
            tr("A passphrase needs at least {limit} characters. A few words are easiest.", limit=SHORTEST_PASSPHRASE)
        )
    if typed != again:
        raise UserError(tr("The two passphrases differ. Type them again."))
    return typed


def validate_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UserError(tr("A reviewer needs a name, of at most {limit} characters.", limit=LONGEST_NAME))
    return name
