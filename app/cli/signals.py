"""Commands that screen a workspace for signals."""

from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import print_problems, progress, tell, update_bar
from app.cli.dictionaries import propose_codes
from app.cli.options import Output, Where
from resources.translations import formats, tr, tr_plural

commands = typer.Typer()


class Stratum(StrEnum):
    AGE = auto()
    SEX = auto()
    YEAR = auto()


@commands.command(help=tr("Write PRR, ROR, IC and EBGM for each drug and reaction, as .csv or .xlsx."))
def signals(
    workspace: Where,
    output: Output,
    include_unreviewed: Annotated[
        bool, typer.Option("--include-unreviewed", help=tr("With their imported and accepted values."))
    ] = False,
    basis: Annotated[
        Literal["own", "pooled", "background"],
        typer.Option(help=tr("Your cases, those with the background, or it alone.")),
    ] = "own",
    level: Annotated[
        Literal["pt", "hlt", "hlgt", "soc", "smq", "smq-broad"], typer.Option(help=tr("All but pt need MedDRA."))
    ] = "pt",
    since: Annotated[str | None, typer.Option(help=tr("The first day, month or year of receipt."))] = None,
    until: Annotated[str | None, typer.Option(help=tr("The last day, month or year of receipt."))] = None,
    serious: Annotated[bool | None, typer.Option("--serious/--non-serious", help=tr("Only such cases."))] = None,
    min_age: Annotated[float | None, typer.Option(min=0, help=tr("In years."))] = None,
    under_age: Annotated[float | None, typer.Option(min=0, help=tr("In years."))] = None,
    sex: Annotated[Literal["female", "male"] | None, typer.Option(help=tr("Only this sex."))] = None,
    stratify: Annotated[list[Stratum] | None, typer.Option(help=tr("May be given several times."))] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import find_signals
    from app.operations.coding import Coder
    from app.signals.levels import Level
    from app.signals.population import Restriction
    from app.signals.screening import Basis, Options

    find_signals.writer_for(output)
    with open_workspace(workspace) as opened, progress(tr("Screening")) as bar:
        days = find_signals.period(since or "", until or "", opened.settings.date_order)
        restriction = Restriction(*days, serious, min_age, under_age, sex)
        options = Options(include_unreviewed, Basis(basis), Level(level), restriction, tuple(stratify or ()))
        finder = find_signals.SignalFinder(coder := Coder(opened))
        if include_unreviewed:
            propose_codes(coder)
        found = finder.screen(options, partial(update_bar, bar))
        finder.export(found, found.ranked().tolist(), output)
    own, unsigned = int(found.reports.own.sum()), len(found.unsigned)
    print(
        tr(
            "Pairs: {pairs}. Signed cases: {signed}. Unreviewed cases: {unsigned}. Background reports: {background}.",
            pairs=formats.number(len(found)),
            signed=formats.number(own - unsigned),
            unsigned=formats.number(unsigned),
            background=formats.number(len(found.reports) - own),
        )
    )
    tell(find_signals.why_empty(found, finder.unreviewed))


@commands.command(help=tr("Load, remove or list the public reports that signals can be compared with."))
def background(
    workspace: Where,
    files: Annotated[list[Path] | None, typer.Argument(help=tr("A FAERS quarter or VAERS years to load."))] = None,
    remove: Annotated[int | None, typer.Option(help=tr("The number of a background."))] = None,
) -> None:
    from app.case.records import Failure, located
    from app.cli.workspace_login import open_workspace
    from app.operations import backgrounds

    failures: list[Failure] = []
    with open_workspace(workspace) as opened:
        if remove is not None:
            backgrounds.remove(opened, remove)
        if files:
            with progress(tr("Reading")) as bar:
                _, failures = backgrounds.load(opened, files, lambda done, _: update_bar(bar, done))
        for number, about in backgrounds.loaded(opened).items():
            size = tr_plural("{n} report", "{n} reports", about.reports)
            print(number, about.name, size, about.first or "", about.last or "", sep="\t")
    print_problems([located(each.origin, each.cause) for each in failures])
    if failures:
        raise typer.Exit(1)
