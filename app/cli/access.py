"""Commands on who may open a workspace. Without a terminal, a new passphrase is a line of standard input."""

from typing import Annotated

import typer

from app.cli.console import tell
from app.cli.options import Where
from app.errors import UserError
from app.settings import ApprovalRule

commands = typer.Typer()


@commands.command("reviewers")
def reviewers_(
    where: Where,
    add: Annotated[str | None, typer.Option(metavar="NAME", help="On a server, an account that it has.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="NAME")] = None,
) -> None:
    """List, add or remove the reviewers. A removal gives a workspace in a folder a new key and recovery key."""
    from app.cli.workspace_login import new_passphrase, offer_recovery_key, open_workspace
    from app.operations import reviewers

    with open_workspace(where) as workspace:
        if add:
            reviewers.require_administrator(workspace)
            own = workspace.database.protected and not workspace.shared
            reviewers.add(workspace, add, new_passphrase(f"Passphrase for {add}") if own else "")
        if remove:
            passphrases = {}
            for name in reviewers.needing_passphrases(workspace, remove):
                tell(f"{name} has not signed in since the upgrade, and must do so first or get a new passphrase.")
                passphrases[name] = new_passphrase(f"New passphrase for {name}")
            reviewers.remove(workspace, remove, passphrases)
            if not workspace.shared:
                tell("The workspace has a new key, and the old recovery key no longer opens it.")
                offer_recovery_key(workspace)
        print("\n".join(workspace.database.reviewers()))


@commands.command("roles")
def roles_(
    where: Where,
    name: Annotated[str | None, typer.Argument(help="A reviewer, who gets exactly the roles that are named.")] = None,
    processor: Annotated[bool, typer.Option("--processor", help="Changes and signs cases.")] = False,
    medical: Annotated[bool, typer.Option("--medical-reviewer", help="Also approves others' cases.")] = False,
    administrator: Annotated[bool, typer.Option("--administrator", help="Manages reviewers and approval.")] = False,
    approval: Annotated[ApprovalRule | None, typer.Option(help="Which cases a second person must approve.")] = None,
) -> None:
    """Show or change the reviewers' roles, and which cases need approval."""
    from app.case.fields import display_name
    from app.cli.workspace_login import open_workspace
    from app.operations import reviewers
    from app.store.roles import Role

    held = [role for role, wanted in zip(Role, (processor, medical, administrator), strict=True) if wanted]
    if held and not name:
        raise UserError("Name the reviewer who is to have these roles.")
    with open_workspace(where) as workspace:
        if name:
            reviewers.set_roles(workspace, name, held)
        if approval:
            reviewers.set_approval(workspace, approval)
        for each, own in reviewers.team(workspace).items():
            print(f"{each}: {', '.join(display_name(role) for role in Role if role in own)}")
        print(f"Cases that need approval: {workspace.settings.approval}")


@commands.command()
def passphrase(
    where: Where,
    forgotten: Annotated[bool, typer.Option("--forgotten", help="Ask for the recovery key first.")] = False,
) -> None:
    """Change your passphrase."""
    from app.cli.workspace_login import new_passphrase, open_workspace, recover_workspace
    from app.operations import reviewers

    with recover_workspace(where) if forgotten else open_workspace(where) as workspace:
        if not forgotten:
            reviewers.change_passphrase(workspace, new_passphrase())
        print(f"The passphrase of {workspace.reviewer} is changed.")


@commands.command()
def recovery_key(where: Where) -> None:
    """Print the key that opens the workspace and its backups when a passphrase is forgotten."""
    from app.cli.workspace_login import open_workspace
    from app.operations import reviewers

    with open_workspace(where) as workspace:
        print(reviewers.recovery_key(workspace))


@commands.command()
def encrypt(where: Where) -> None:
    """Encrypt a workspace that was made without. Its plain backups are replaced by one encrypted backup."""
    from dataclasses import replace

    from app.cli.workspace_login import new_passphrase, offer_recovery_key, open_workspace, with_login
    from app.store import location
    from app.store.local import database, replacement
    from app.store.login import Login

    place, login = location.folder(where), Login.from_environment()
    if database.is_encrypted(place):  # then only what a kill left undone remains
        with_login(place, lambda given: replacement.encrypt(place, given))
        return
    login = replace(login, passphrase=login.passphrase or new_passphrase())
    replacement.encrypt(place, login)
    with open_workspace(where, login=login) as workspace:
        offer_recovery_key(workspace)
