"""Who may open a workspace, and in which roles. Each change is in the audit trail."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace
from sqlalchemy import Connection

from app.errors import UserError
from app.review.actions import Action
from app.review.state import Review
from app.settings import ApprovalRule
from app.store import roles, signatures, site
from app.store.database import Database
from app.store.local import keys
from app.store.local.database import RECOVERY_KEPT, LocalDatabase
from app.store.login import validate_name
from app.store.roles import Role, Team
from app.store.workspace import Workspace
from resources.translations import tr

_IDLE = "idle_minutes"


def team(workspace: Workspace) -> Team:
    with workspace.database.reading() as connection:
        return roles.team(workspace.database, connection)


def has_role(workspace: Workspace, role: Role) -> bool:
    return role in team(workspace).get(workspace.reviewer, ())


def require_administrator(workspace: Workspace) -> None:
    """For asking before a passphrase is typed. Each change asks again as it is stored."""
    with workspace.database.reading() as connection:
        roles.require_administrator(workspace.database, connection)


def require_approver(workspace: Workspace, review: Review) -> None:
    with workspace.database.reading() as connection:
        signatures.require_approver(connection, workspace.reviewer, review.status)


def add(workspace: Workspace, name: str, passphrase: str = "", held: Collection[Role] = ()) -> None:
    """On a server the account exists already, with its own password.

    Given no roles, they are a processor, unless the workspace was copied from one in which they had others.
    """
    name, database = validate_name(name), workspace.database
    with database.writing() as connection:
        roles.require_administrator(database, connection)
        before = roles.team(database, connection)
        if name in before and held:
            raise UserError(tr("{name} is a reviewer already.", name=name))
        own = held or before.get(name) or roles.stored(connection).get(name, roles.USUAL)
        roles.store(connection, workspace.reviewer, Action.of("add_reviewer", reviewer=name), {**before, name: own})
        database.add_reviewer(connection, name, passphrase)


def set_roles(workspace: Workspace, name: str, held: Collection[Role]) -> None:
    database = workspace.database
    with database.writing() as connection:
        roles.require_administrator(database, connection)
        if name not in (before := roles.team(database, connection)):
            raise UserError(tr("{name} is no reviewer here.", name=name))
        if not held:
            raise UserError(tr("A reviewer needs at least one role."))
        if (after := {**before, name: frozenset(held)}) == before:
            return
        if not (workspace.shared or database.protected):
            raise UserError(tr("This workspace is not encrypted, so it cannot tell people apart. Encrypt it first."))
        roles.require_workable(connection, before, after)
        if Role.ADMINISTRATOR not in held and name in database.standing_administrators(connection):
            raise UserError(tr("{name} owns the database, and so stays an administrator.", name=name))
        action = Action.of("set_roles", reviewer=name, roles=tuple(role.value for role in Role if role in held))
        roles.store(connection, workspace.reviewer, action, after)


def set_approval(workspace: Workspace, rule: ApprovalRule) -> None:
    """It holds for what is signed from now on."""
    seen = workspace.settings
    workspace.change_settings(replace(seen, approval=rule), seen=seen)


def remove(workspace: Workspace, name: str, passphrases: Mapping[str, str] | None = None) -> None:
    """A workspace in a folder gets a new key. `passphrases` has one for each of `needing_passphrases`."""
    database = workspace.database
    for other in needing_passphrases(workspace, name):
        if isinstance(database, LocalDatabase) and passphrases and other in passphrases:
            with workspace.recording(Action.of("give_passphrase", reviewer=other)) as connection:
                database.set_passphrase(connection, passphrases[other], other)
    action = Action.of("remove_reviewer" if workspace.shared else "remove_and_rekey", reviewer=name)
    with database.removing_reviewer(name) as connection:
        roles.store(connection, workspace.reviewer, action, {**_without(database, connection, name), name: ()})


def needing_passphrases(workspace: Workspace, removed: str) -> list[str]:
    """Those who have not signed in since format 0002, and whose old passphrase could not open a new key.

    It refuses a removal that cannot be made.
    """
    database = workspace.database
    with database.reading() as connection:
        _without(database, connection, removed)
    waiting = database.without_public_key() if isinstance(database, LocalDatabase) else []
    return [name for name in waiting if name != removed]


def _without(database: Database, connection: Connection, removed: str) -> Team:
    """The team after a removal. It refuses one that may not be made."""
    roles.require_administrator(database, connection)
    if removed == database.reviewer:
        raise UserError(tr("You cannot remove yourself. Another administrator can."))
    if removed not in (before := roles.team(database, connection)):
        raise UserError(tr("{name} is no reviewer here.", name=removed))
    after = {name: held for name, held in before.items() if name != removed}
    roles.require_workable(connection, before, after)
    return after


def change_passphrase(workspace: Workspace, new: str) -> None:
    with workspace.recording(Action.of("change_passphrase")) as connection:
        workspace.database.set_passphrase(connection, new)


def idle_minutes(workspace: Workspace) -> int:
    """After which the window locks. With 0 it never does."""
    with workspace.database.reading() as connection:
        return int(site.get(connection, _IDLE) or 10)


def set_idle_minutes(workspace: Workspace, minutes: int) -> None:
    if minutes != idle_minutes(workspace):
        action = Action.of("lock_after", minutes=minutes) if minutes else Action.of("never_lock")
        with workspace.recording(action) as connection:
            site.put(connection, _IDLE, minutes)


def recovery_key(workspace: Workspace) -> str:
    """Whoever has it can set anyone's passphrase, so only administrators see it, and the trail says who has."""
    if not isinstance(workspace.database, LocalDatabase):
        raise UserError(tr("A workspace on a server has no recovery key. The server's administrator resets passwords."))
    require_administrator(workspace)
    key = keys.recovery_key(workspace.database.required_secret)
    with workspace.recording(Action.of("see_recovery_key")):
        return key


def recovery_key_owed(workspace: Workspace) -> bool:
    """Whether it has a recovery key that nobody has said they keep, and that this reviewer may see."""
    with workspace.database.reading() as connection:
        kept = site.get(connection, RECOVERY_KEPT)
    has_one = isinstance(workspace.database, LocalDatabase) and workspace.database.protected
    return has_one and not kept and has_role(workspace, Role.ADMINISTRATOR)


def recovery_key_kept(workspace: Workspace) -> None:
    with workspace.database.writing() as connection:
        site.put(connection, RECOVERY_KEPT, True)
