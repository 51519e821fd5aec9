"""Commands that load a site's dictionaries and its own products."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.console import progress, update_bar
from app.cli.options import Where

if TYPE_CHECKING:
    from app.operations.coding import Coder

commands = typer.Typer()


@commands.command("load-dictionary")
def load_dictionary(
    file: Annotated[Path, typer.Argument(help="A MedDRA folder or zip, a published list, or a sheet of terms.")],
    workspace: Where,
    kind: Annotated[Literal["reaction", "drug"] | None, typer.Option(help="What a plain sheet lists.")] = None,
) -> None:
    """Load a dictionary, and propose codes for the open cases."""
    from app.cli.workspace_login import open_workspace
    from app.operations import release_changes
    from app.operations.coding import Coder

    with open_workspace(workspace) as opened:
        coder, before = Coder(opened), release_changes.latest(opened)
        loaded = coder.load(file, kind)
        print(f"{' '.join(filter(None, (loaded.name, loaded.version)))}: {len(loaded.terms):,} terms")
        if (after := release_changes.latest(opened)) and after != before:
            for change in after.changes:
                print(f"{release_changes.describe(change)}\t{', '.join(change.cases)}")
        propose_codes(coder)


@commands.command("load-products")
def load_products(
    file: Annotated[Path, typer.Argument(help="A sheet of the site's own products.")], workspace: Where
) -> None:
    """Add a sheet's products to the register."""
    from app.cli.workspace_login import open_workspace
    from app.operations import product_register
    from app.operations.coding import Coder

    with open_workspace(workspace) as opened:
        print(f"Products: {product_register.load(coder := Coder(opened), file):,}")
        propose_codes(coder)


@commands.command("load-codes")
def load_codes(
    file: Annotated[Path, typer.Argument(help="A sheet with a column of names and one of codes.")],
    workspace: Where,
    kind: Annotated[
        Literal["edqm_routes", "edqm_forms", "mfds_products", "mfds_substances"], typer.Option(help="What it lists.")
    ],
    version: Annotated[str | None, typer.Option(show_default="the sheet's own, or today's date")] = None,
) -> None:
    """Load a list that a receiver codes routes, forms or drugs by."""
    from app.cli.workspace_login import open_workspace
    from app.operations import code_lists

    with open_workspace(workspace) as opened:
        table = code_lists.load(opened, file, kind, version)
    print(f"{table.size:,} codes, version {table.version}")


def propose_codes(coder: "Coder") -> None:
    with progress("Coding") as bar:
        coder.catch_up(lambda done, total: update_bar(bar, done, total))
