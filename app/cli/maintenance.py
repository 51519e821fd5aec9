"""Commands that check, back up, restore and move a workspace."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import print_problems, progress, update_bar
from app.cli.options import Output, Where
from app.errors import UserError
from resources.translations import tr, tr_context, tr_plural
from resources.translations.formats import number

commands = typer.Typer()

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD")]


@commands.command(help=tr("Check the store and its audit trail."))
def verify(where: Where) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import verify_workspace
    from app.store import audit

    with open_workspace(where) as workspace:
        with progress(tr("Checking")) as bar:
            faults = verify_workspace.verify(workspace, partial(update_bar, bar))
        if faults:
            print_problems(faults[:-1])
            raise UserError(faults[-1])
        with workspace.database.reading() as connection:
            length, digest = audit.length(connection), audit.last_digest(connection)
    last = [tr("Entry {entry} has the digest {digest}.", entry=number(length), digest=digest)] if length else []
    print(tr("The store and its audit trail are intact."), *last)


@commands.command(
    "audit", help=tr("Export the audit trail: as a workbook, or with its digests to a file that ends in .jsonl.")
)
def audit_(
    where: Where,
    output: Output,
    words: Annotated[str, typer.Option(help=tr("A reviewer, a case's id, or words of the action or reason."))] = "",
    since: Day = None,
    until: Day = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations.export_audit_trail import export_trail
    from app.store import audit

    wanted = audit.AuditFilter(
        words=words, since=since.date() if since else None, until=until.date() if until else None
    )
    with open_workspace(where) as workspace, progress(tr("Exporting")) as bar:
        count = export_trail(workspace, wanted, output, lambda done, total: update_bar(bar, done))
    print(tr_plural("{n} entry written", "{n} entries written", count))


@commands.command(help=tr("Make a backup now."))
def backup(
    where: Where,
    to: Annotated[
        Path | None, typer.Option(help=tr("Keep this and later backups in a folder on another drive."))
    ] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import back_up

    with open_workspace(where) as workspace:
        if to and to.resolve() != getattr(back_up.backups_of(workspace).chosen, "parent", None):
            back_up.set_drive(workspace, to)
        with progress(tr("Backing up"), unit="") as bar:
            made = back_up.run_now(workspace, progress=partial(update_bar, bar))
        print(made.folder)
        if astray := back_up.location_warning(workspace, made):
            raise UserError(astray)


@commands.command(help=tr("Put a backup in the workspace's place. What it holds now is kept as one more backup."))
def restore(
    where: Where,
    backup: Annotated[Path | None, typer.Argument(help=tr("A backup's folder. Without one, they are listed."))] = None,
) -> None:
    from app.cli.workspace_login import with_login
    from app.store import location
    from app.store.local import replacement
    from app.store.local.backups import Backup, Backups

    place = location.folder(where)
    if backup is None:
        print("\n".join(f"{each}\t{each.folder}" for each in Backups(place).all()) or tr("There are no backups."))
        return
    chosen = Backup.at(backup)
    with_login(backup, lambda login: replacement.restore(place, chosen, login))
    print(tr("Restored the backup of {backup}.", backup=chosen))


@commands.command(
    "move",
    help=tr(
        "Move a workspace and its backups to another folder, such as out of one that a cloud service synchronises."
    ),
)
def move_(where: Where, target: Annotated[Path, typer.Argument(help=tr("A new or empty folder."))]) -> None:
    from app.cli.workspace_login import with_login
    from app.store import location
    from app.store.local import relocation

    place = location.folder(where)
    with_login(place, lambda login: relocation.move(place, target, login))
    print(tr("The workspace is now in {target}.", target=target))


@commands.command(
    help=tr("Copy a workspace to a server, or from one. CASELIGHT_PASSPHRASE is the folder's, and is not sent.")
)
def copy(
    where: Where,
    target: Annotated[
        str, typer.Argument(help=tr("An empty database, as postgresql://server/database, or a new folder."))
    ],
) -> None:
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
            with progress(tr("Copying"), unit=tr_context("unit", "rows")) as bar:
                count = copy_workspace.copy(source, made, partial(update_bar, bar))
            if to_a_folder and made.database.protected:
                offer_recovery_key(made)
    print(
        tr_plural("{n} case copied to {name}.", "{n} cases copied to {name}.", count, name=made.name),
        tr("From now on, a change to one workspace does not reach the other."),
    )


@commands.command(
    help=tr("Bring a server's workspace to this release's format, once it is backed up. A folder upgrades itself.")
)
def upgrade(where: Where) -> None:
    from app.cli.workspace_login import with_login
    from app.store import location, schema_version

    place = location.locate(where)
    with_login(place, lambda login: location.connect(place, login, upgrade=True)).close()
    print(tr("The workspace has the format {version}.", version=schema_version.CURRENT))
