"""Commands that look after a workspace."""

import typer

from app.cli.options import Folder
from app.errors import UserError

commands = typer.Typer()


@commands.command()
def verify(folder: Folder) -> None:
    """Check the store and its audit trail."""
    from app.store import verifying
    from app.store.workspace import Workspace

    with Workspace(folder) as workspace:
        if faults := verifying.verify(workspace):
            raise UserError("\n".join(faults))
    print("The store and its audit trail are intact.")
