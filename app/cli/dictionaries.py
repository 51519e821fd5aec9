"""Commands that load a site's dictionaries and its own products."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.console import progress, update_bar
from app.cli.options import Where
from resources.translations import tr, tr_plural
from resources.translations.formats import number

if TYPE_CHECKING:
    from app.operations.coding import Coder

commands = typer.Typer()


@commands.command("load-dictionary", help=tr("Load a dictionary, and propose codes for the open cases."))
def load_dictionary(
    file: Annotated[Path, typer.Argument(help=tr("A MedDRA folder or zip, a published list, or a sheet of terms."))],
    workspace: Where,
    kind: Annotated[Literal["reaction", "drug"] | None, typer.Option(help=tr("What a plain sheet lists."))] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import release_changes
    from app.operations.coding import Coder

    with open_workspace(workspace) as opened:
        coder, before = Coder(opened), release_changes.latest(opened)
        loaded = coder.load(file, kind)
        name = " ".join(filter(None, (loaded.name, loaded.version)))
        print(tr_plural("{name}: {n} term", "{name}: {n} terms", len(loaded.terms), name=name))
        if (after := release_changes.latest(opened)) and after != before:
            for change in after.changes:
                print(f"{release_changes.describe(change)}\t{', '.join(change.cases)}")
        propose_codes(coder)


@commands.command("load-products", help=tr("Add a sheet's products to the register."))
def load_products(
    file: Annotated[Path, typer.Argument(help=tr("A sheet of the site's own products."))], workspace: Where
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import product_register
    from app.operations.coding import Coder

    with open_workspace(workspace) as opened:
        count = product_register.load(coder := Coder(opened), file)
        print(tr("Products: {count}", count=number(count)))
        propose_codes(coder)


@commands.command("load-codes", help=tr("Load a list that a receiver codes routes, forms or drugs by."))
def load_codes(
    file: Annotated[Path, typer.Argument(help=tr("A sheet with a column of names and one of codes."))],
    workspace: Where,
    kind: Annotated[
        Literal["edqm_routes", "edqm_forms", "mfds_products", "mfds_substances"],
        typer.Option(help=tr("What it lists.")),
    ],
    version: Annotated[str | None, typer.Option(show_default=tr("the sheet's own, or today's date"))] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import code_lists

    with open_workspace(workspace) as opened:
        table = code_lists.load(opened, file, kind, version)
    print(tr_plural("{n} code, version {version}", "{n} codes, version {version}", table.size, version=table.version))


def propose_codes(coder: "Coder") -> None:
    with progress(tr("Coding")) as bar:
        coder.catch_up(partial(update_bar, bar))
