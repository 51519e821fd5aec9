"""What each reviewer may do. Until roles are first stored, everybody has them all."""

from collections.abc import Collection, Mapping
from enum import StrEnum, auto

import msgspec
from sqlalchemy import Connection

from app.errors import UserError
from app.review.actions import Action
from app.store import audit, site
from app.store.database import Database
from resources.translations import tr

KEY = "roles"


class Role(StrEnum):
    PROCESSOR = auto()
    MEDICAL_REVIEWER = auto()
    ADMINISTRATOR = auto()


Team = Mapping[str, frozenset[Role]]
ALL, USUAL = frozenset(Role), frozenset({Role.PROCESSOR})
# Those who change and sign cases.
CASE_WORK = frozenset({Role.PROCESSOR, Role.MEDICAL_REVIEWER})


def stored(connection: Connection) -> Team:
    return msgspec.json.decode(site.get(connection, KEY) or "{}", type=dict[str, frozenset[Role]])


def given(connection: Connection, name: str) -> frozenset[Role]:
    """A name that came in another way, such as through a group on the server, is a processor's."""
    return known.get(name, USUAL) if (known := stored(connection)) else ALL


def team(database: Database, connection: Connection) -> Team:
    standing = database.standing_administrators(connection)
    return {
        name: given(connection, name) | ({Role.ADMINISTRATOR} if name in standing else set())
        for name in database.reviewers()
    }


def holders(members: Team, role: Role) -> list[str]:
    return [name for name, held in members.items() if role in held]


def require_administrator(database: Database, connection: Connection) -> None:
    if database.reviewer not in (found := holders(team(database, connection), Role.ADMINISTRATOR)):
        raise UserError(
            tr("Only an administrator can do this. Ask {names}.", names=", ".join(found))
            if found
            else tr("Only an administrator can do this. Ask the owner of the database.")
        )


def can_approve(members: Team) -> bool:
    """Whether someone can approve what another has signed."""
    working = [name for name, held in members.items() if held & CASE_WORK]
    return len(working) > 1 and bool(holders(members, Role.MEDICAL_REVIEWER))


def require_workable(connection: Connection, before: Team, after: Team) -> None:
    if not holders(after, Role.ADMINISTRATOR):
        raise UserError(tr("A workspace needs an administrator. Make someone else one first."))
    if site.settings(connection).approval != "none" and can_approve(before) and not can_approve(after):
        raise UserError(
            tr(
                "Nobody would be left to approve another person's cases. Make someone a medical reviewer, or "
                "stop requiring approval first."
            )
        )


def store(connection: Connection, who: str, action: Action, members: Mapping[str, Collection[Role]]) -> None:
    """Records each change in the trail. A name with no role is dropped, and one that is not named keeps its roles."""
    old, new = as_data(stored(connection)), as_data(members)
    changes = audit.differences(old, new)
    audit.record(connection, who, [audit.AuditEvent("site", action, changes=changes)])
    site.put(connection, KEY, {key.removeprefix(f"{KEY}/"): held for key, held in (old | new).items() if held})


def as_data(members: Mapping[str, Collection[Role]]) -> dict[str, list[str] | None]:
    """As the audit trail has them."""
    return {f"{KEY}/{name}": [role.value for role in Role if role in held] or None for name, held in members.items()}
