"""Commands on who may open a workspace. Without a terminal, a new passphrase is a line of standard input."""

from typing import Annotated

import typer

from app.cli.console import tell
from app.cli.options import Where
from app.errors import UserError
from app.settings import ApprovalRule
from resources.translations import tr

commands = typer.Typer()


@commands.command(
    "reviewers",
    help=tr("List, add or remove the reviewers. A removal gives a workspace in a folder a new key and recovery key."),
)
def reviewers_(
    where: Where,
    add: Annotated[str | None, typer.Option(metavar="NAME", help=tr("On a server, an account that it has."))] = None,
    remove: Annotated[str | None, typer.Option(metavar="NAME")] = None,
) -> None:
    from app.cli.workspace_login import new_passphrase, offer_recovery_key, open_workspace
    from app.operations import reviewers

    with open_workspace(where) as workspace:
        if add:
            reviewers.require_administrator(workspace)
            own = workspace.database.protected and not workspace.shared
            reviewers.add(workspace, add, new_passphrase(tr("Passphrase for {name}", name=add)) if own else "")
        if remove:
            passphrases = {}
            for name in reviewers.needing_passphrases(workspace, remove):
                tell(
                    tr(
                        "{name} has not signed in since the upgrade, and must do so first or get a new passphrase.",
                        name=name,
                    )
                )
                passphrases[name] = new_passphrase(tr("New passphrase for {name}", name=name))
            reviewers.remove(workspace, remove, passphrases)
            if not workspace.shared:
                tell(tr("The workspace has a new key, and the old recovery key no longer opens it."))
                offer_recovery_key(workspace)
        print("\n".join(workspace.database.reviewers()))


@commands.command("roles", help=tr("Show or change the reviewers' roles, and which cases need approval."))
def roles_(
    where: Where,
    name: Annotated[
        str | None, typer.Argument(help=tr("A reviewer, who gets exactly the roles that are named."))
    ] = None,
    processor: Annotated[bool, typer.Option("--processor", help=tr("Changes and signs cases."))] = False,
    medical: Annotated[bool, typer.Option("--medical-reviewer", help=tr("Also approves others' cases."))] = False,
    administrator: Annotated[bool, typer.Option("--administrator", help=tr("Manages reviewers and approval."))] = False,
    approval: Annotated[ApprovalRule | None, typer.Option(help=tr("Which cases a second person must approve."))] = None,
) -> None:
    from app.case.fields import display_name
    from app.cli.workspace_login import open_workspace
    from app.operations import reviewers
    from app.store.roles import Role

    held = [role for role, wanted in zip(Role, (processor, medical, administrator), strict=True) if wanted]
    if held and not name:
        raise UserError(tr("Name the reviewer who is to have these roles."))
    with open_workspace(where) as workspace:
        if name:
            reviewers.set_roles(workspace, name, held)
        if approval:
            reviewers.set_approval(workspace, approval)
        for each, own in reviewers.team(workspace).items():
            print(f"{each}: {', '.join(display_name(role) for role in Role if role in own)}")
        print(tr("Cases that need approval: {approval}", approval=workspace.settings.approval))


@commands.command(help=tr("Change your passphrase."))
def passphrase(
    where: Where,
    forgotten: Annotated[bool, typer.Option("--forgotten", help=tr("Ask for the recovery key first."))] = False,
) -> None:
    from app.cli.workspace_login import new_passphrase, open_workspace, recover_workspace
    from app.operations import reviewers

    with recover_workspace(where) if forgotten else open_workspace(where) as workspace:
        if not forgotten:
            reviewers.change_passphrase(workspace, new_passphrase())
        print(tr("The passphrase of {reviewer} is changed.", reviewer=workspace.reviewer))


@commands.command(help=tr("Print the key that opens the workspace and its backups when a passphrase is forgotten."))
def recovery_key(where: Where) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import reviewers

    with open_workspace(where) as workspace:
        print(reviewers.recovery_key(workspace))


@commands.command(
    help=tr("Encrypt a workspace that was made without. Its plain backups are replaced by one encrypted backup.")
)
def encrypt(where: Where) -> None:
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
