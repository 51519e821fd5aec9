"""Commands that screen a workspace for signals."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import print_problems, progress, tell, update_bar
from app.cli.dictionaries import propose_codes
from app.cli.options import Output, Where

commands = typer.Typer()


class Stratum(StrEnum):
    AGE = auto()
    SEX = auto()
    YEAR = auto()


@commands.command()
def signals(
    workspace: Where,
    output: Output,
    include_unreviewed: Annotated[
        bool, typer.Option("--include-unreviewed", help="With their imported and accepted values.")
    ] = False,
    basis: Annotated[
        Literal["own", "pooled", "background"], typer.Option(help="Your cases, those with the background, or it alone.")
    ] = "own",
    level: Annotated[
        Literal["pt", "hlt", "hlgt", "soc", "smq", "smq-broad"], typer.Option(help="All but pt need MedDRA.")
    ] = "pt",
    since: Annotated[str | None, typer.Option(help="The first day, month or year of receipt.")] = None,
    until: Annotated[str | None, typer.Option(help="The last day, month or year of receipt.")] = None,
    serious: Annotated[bool | None, typer.Option("--serious/--non-serious", help="Only such cases.")] = None,
    min_age: Annotated[float | None, typer.Option(min=0, help="In years.")] = None,
    under_age: Annotated[float | None, typer.Option(min=0, help="In years.")] = None,
    sex: Annotated[Literal["female", "male"] | None, typer.Option(help="Only this sex.")] = None,
    stratify: Annotated[list[Stratum] | None, typer.Option(help="May be given several times.")] = None,
) -> None:
    """Write PRR, ROR, IC and EBGM for each drug and reaction, as .csv or .xlsx."""
    from app.cli.workspace_login import open_workspace
    from app.operations import find_signals
    from app.operations.coding import Coder
    from app.signals.levels import Level
    from app.signals.population import Restriction
    from app.signals.screening import Basis, Options

    find_signals.writer_for(output)
    with open_workspace(workspace) as opened, progress("Screening") as bar:
        days = find_signals.period(since or "", until or "", opened.settings.date_order)
        restriction = Restriction(*days, serious, min_age, under_age, sex)
        options = Options(include_unreviewed, Basis(basis), Level(level), restriction, tuple(stratify or ()))
        finder = find_signals.SignalFinder(coder := Coder(opened))
        if include_unreviewed:
            propose_codes(coder)
        found = finder.screen(options, lambda done, total: update_bar(bar, done, total))
        finder.export(found, found.ranked().tolist(), output)
    own, unsigned = int(found.reports.own.sum()), len(found.unsigned)
    print(
        f"Pairs: {len(found):,}. Signed cases: {own - unsigned:,}. Unreviewed cases: {unsigned:,}. "
        f"Background reports: {len(found.reports) - own:,}."
    )
    tell(find_signals.why_empty(found, finder.unreviewed))


@commands.command()
def background(
    workspace: Where,
    files: Annotated[list[Path] | None, typer.Argument(help="A FAERS quarter or VAERS years to load.")] = None,
    remove: Annotated[int | None, typer.Option(help="The number of a background.")] = None,
) -> None:
    """Load, remove or list the public reports that signals can be compared with."""
    from app.case.records import Failure
    from app.cli.workspace_login import open_workspace
    from app.operations import backgrounds

    failures: list[Failure] = []
    with open_workspace(workspace) as opened:
        if remove is not None:
            backgrounds.remove(opened, remove)
        if files:
            with progress("Reading") as bar:
                _, failures = backgrounds.load(opened, files, lambda done, _: update_bar(bar, done))
        for number, about in backgrounds.loaded(opened).items():
            print(f"{number}\t{about.name}\t{about.reports:,} reports\t{about.first or ''}\t{about.last or ''}")
    print_problems([f"{each.origin}: {each.cause}" for each in failures])
    if failures:
        raise typer.Exit(1)
