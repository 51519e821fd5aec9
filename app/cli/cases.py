"""Commands that bring cases into a workspace and take them out."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import Folder, Order, Output
from app.cli.printing import complain, move, progress
from app.errors import UserError

if TYPE_CHECKING:
    from app.store.workspace import Workspace

commands = typer.Typer()


@commands.command("import")
def import_(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(help="Reports, folders of them, or acknowledgements.")],
    analysis: Annotated[
        bool, typer.Option("--analyse/--no-analyse", help="Analyse the cases that are waiting.")
    ] = True,
    day_zero: Annotated[
        str | None, typer.Option(help='When you first held these reports, or "received" for the file\'s own dates.')
    ] = None,
    date_order: Order = None,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding, where it is misread.")] = None,
) -> None:
    """Import reports, creating the workspace if needed."""
    from dataclasses import replace

    from app.case.fields import FIELDS, read
    from app.store import importing, receiving
    from app.store.workspace import Workspace

    if missing := [path for path in files if not path.exists()]:
        raise UserError(f"There is no file {missing[0]}. Nothing was imported.")
    if day_zero and day_zero != importing.AS_RECEIVED:
        day_zero = str(read(FIELDS["report"][0], day_zero, date_order))
    with Workspace(folder, create=True) as workspace:
        usual = receiving.usual_choices(workspace)
        choices = replace(usual, date_order=date_order or usual.date_order, encoding=encoding)
        with progress("Importing") as bar:
            tally = receiving.receive(workspace, files, choices, day_zero, lambda tally: move(bar, tally.total))
        complain([f"{failure.origin}: {failure.cause}" for failure in tally.failures], None)
        complain(tally.warnings)
        print(tally, flush=True)
        if analysis:
            _analyse_waiting(workspace)
    raise typer.Exit(bool(tally.failures))


@commands.command("list")
def list_(
    folder: Folder, as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False
) -> None:
    """List the cases, riskiest first."""
    from app.review.standing import listing
    from app.store import queue
    from app.store.workspace import Workspace

    with Workspace(folder) as workspace:
        for row in map(listing, queue.reviews(workspace, queue.matching(workspace, queue.Filter()))):
            line = "{number:>6}  {id:14} {status:11} {concern:20} {summary}".format(**row)
            print(json.dumps(row) if as_json else "".join(filter(str.isprintable, line)))


@commands.command()
def export(
    folder: Folder,
    kind: Annotated[Literal["e2b-r3", "e2b-r2", "xlsx", "cioms", "annotations"], typer.Option("--format")],
    output: Output,
    draft: Annotated[bool, typer.Option("--draft", help="Every case as it stands, marked as a draft.")] = False,
    case: Annotated[list[str] | None, typer.Option(help="Only the case with this id. May be repeated.")] = None,
    masked: Annotated[bool, typer.Option("--eu-masking", help="Apply the EU masking profile to E2B.")] = False,
) -> None:
    """Export the cases that are signed off and not yet submitted."""
    from app.export import sending
    from app.store import queue
    from app.store.workspace import Workspace

    with Workspace(folder) as workspace, progress("Exporting") as bar:
        request = sending.Request(kind, output, draft, queue.with_ids(workspace, case) if case else None, masked)
        receipt = sending.export(workspace, request, lambda done, total: move(bar, done, total))
    complain([f"{gap.case_id or 'Batch'}: {gap.element}: {gap.message}" for gap in receipt.gaps])
    complain([f"{name} was left out: {gap.message}" for _, name, gaps in receipt.refused for gap in gaps], None)
    print(f"{len(receipt.written):,} written, {len(receipt.refused):,} left out, {len(receipt.gaps):,} gaps")
    raise typer.Exit(bool(receipt.refused))


def _analyse_waiting(workspace: "Workspace") -> None:
    from app.store import analysing, queue

    with analysing.analyser_for(workspace.settings) as analyser, progress("Triage") as bar:
        for step in analysing.analyse(workspace, analyser):
            if bar.desc.rstrip(": ") != step.kind.capitalize():
                bar.set_description(step.kind.capitalize(), refresh=False)
                bar.reset(step.total)
            move(bar, step.done, step.total)
    if failed := queue.counts(workspace, "stage").get("failed"):
        raise UserError(f"The analysis failed on {failed:,} cases. They are stored, near the top of the queue.")
