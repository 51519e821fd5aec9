"""Commands that check, back up, restore and move a workspace."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import print_problems, progress, update_bar
from app.cli.options import Output, Where
from app.errors import UserError

commands = typer.Typer()

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD")]


@commands.command()
def verify(where: Where) -> None:
    """Check the store and its audit trail."""
    from app.cli.workspace_login import open_workspace
    from app.operations import verify_workspace
    from app.store import audit

    with open_workspace(where) as workspace:
        if faults := verify_workspace.verify(workspace):
            print_problems(faults[:-1])
            raise UserError(faults[-1])
        with workspace.database.reading() as connection:
            length, digest = audit.length(connection), audit.last_digest(connection)
    print("The store and its audit trail are intact." + f" Entry {length:,} has the digest {digest}." * bool(length))


@commands.command("audit")
def audit_(
    where: Where,
    output: Output,
    words: Annotated[str, typer.Option(help="A reviewer, a case's id, or words of the action or reason.")] = "",
    since: Day = None,
    until: Day = None,
) -> None:
    """Export the audit trail: as a workbook, or with its digests to a file that ends in .jsonl."""
    from app.cli.workspace_login import open_workspace
    from app.operations.export_audit_trail import export_trail
    from app.store import audit

    wanted = audit.AuditFilter(
        words=words, since=since.date() if since else None, until=until.date() if until else None
    )
    with open_workspace(where) as workspace, progress("Exporting") as bar:
        count = export_trail(workspace, wanted, output, lambda done, total: update_bar(bar, done))
    print(f"{count:,} entries written")


@commands.command()
def backup(
    where: Where,
    to: Annotated[Path | None, typer.Option(help="Keep this and later backups in a folder on another drive.")] = None,
) -> None:
    """Make a backup now."""
    from app.cli.workspace_login import open_workspace
    from app.operations import back_up

    with open_workspace(where) as workspace:
        if to and to.resolve() != getattr(back_up.backups_of(workspace).chosen, "parent", None):
            back_up.set_drive(workspace, to)
        made = back_up.run_now(workspace)
        print(made.folder)
        if astray := back_up.location_warning(workspace, made):
            raise UserError(astray)


@commands.command()
def restore(
    where: Where,
    backup: Annotated[Path | None, typer.Argument(help="A backup's folder. Without one, they are listed.")] = None,
) -> None:
    """Put a backup in the workspace's place. What it holds now is kept as one more backup."""
    from app.cli.workspace_login import with_login
    from app.store import location
    from app.store.local import replacement
    from app.store.local.backups import Backup, Backups

    place = location.folder(where)
    if backup is None:
        print("\n".join(f"{each}\t{each.folder}" for each in Backups(place).all()) or "There are no backups.")
        return
    chosen = Backup.at(backup)
    with_login(backup, lambda login: replacement.restore(place, chosen, login))
    print(f"Restored the backup of {chosen}.")


@commands.command("move")
def move_(where: Where, target: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Move a workspace and its backups to another folder, such as out of one that a cloud service synchronises."""
    from app.cli.workspace_login import with_login
    from app.store import location
    from app.store.local import relocation

    place = location.folder(where)
    with_login(place, lambda login: relocation.move(place, target, login))
    print(f"The workspace is now in {target}.")


@commands.command()
def copy(
    where: Where,
    target: Annotated[str, typer.Argument(help="An empty database, as postgresql://server/database, or a new folder.")],
) -> None:
    """Copy a workspace to a server, or from one. CASELIGHT_PASSPHRASE is the folder's, and is not sent."""
    from dataclasses import replace

    from app.cli.workspace_login import offer_recovery_key, open_workspace
    from app.operations import copy_workspace, reviewers
    from app.store import location
    from app.store.login import Login

    from_a_folder, to_a_folder = (isinstance(location.locate(each), Path) for each in (where, target))
    with open_workspace(where, login=None if from_a_folder else Login()) as source:
        reviewers.require_administrator(source)  # before an empty workspace is made for it
        theirs = replace(Login.from_environment(), name=source.reviewer) if to_a_folder else Login()
        with open_workspace(target, create=True, login=theirs, offer=False) as made:
            with progress("Copying") as bar:
                bar.unit = " rows"
                count = copy_workspace.copy(source, made, lambda done, total: update_bar(bar, done, total))
            if to_a_folder and made.database.protected:
                offer_recovery_key(made)
    print(f"{count:,} cases copied to {made.name}. From now on, a change to one workspace does not reach the other.")


@commands.command()
def upgrade(where: Where) -> None:
    """Bring a server's workspace to this release's format, once it is backed up. A folder upgrades itself."""
    from app.cli.workspace_login import with_login
    from app.store import location, schema_version

    place = location.locate(where)
    with_login(place, lambda login: location.connect(place, login, upgrade=True)).close()
    print(f"The workspace has the format {schema_version.CURRENT}.")
