"""Commands that bring cases into a workspace and take them out."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.case.states import Stage
from app.cli.console import print_problems, progress, show_page, tell, update_bar
from app.cli.dictionaries import propose_codes
from app.cli.options import Order, Output, Where
from app.errors import UserError, reporting_partial_work
from app.operations.export_formats import FORMATS
from app.receivers import RECEIVERS

if TYPE_CHECKING:
    from app.store.workspace import Workspace

commands = typer.Typer()


@commands.command("import")
def import_(
    where: Where,
    files: Annotated[list[Path], typer.Argument(help="Reports, folders of them, or acknowledgements.")],
    analysis: Annotated[
        bool, typer.Option("--analyse/--no-analyse", help="Analyse the cases that are waiting.")
    ] = True,
    day_zero: Annotated[
        str | None, typer.Option(help='When you first held these reports, or "received" for the file\'s own dates.')
    ] = None,
    date_order: Order = None,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding, where it is misread.")] = None,
    encryption: Annotated[bool, typer.Option(help="For a new workspace. Do without only on an encrypted disk.")] = True,
) -> None:
    """Import reports, creating the workspace if needed."""
    from dataclasses import replace

    from app.case.fields import FIELDS, parse_value
    from app.cli.workspace_login import open_workspace
    from app.operations import import_files, update_cases

    if missing := [path for path in files if not path.exists()]:
        raise UserError(f"There is no file {missing[0]}. Nothing was imported.")
    if day_zero and day_zero != update_cases.AS_RECEIVED:
        day_zero = str(parse_value(FIELDS["report"][0], day_zero, date_order))
    with open_workspace(where, create=True, encrypt=encryption) as workspace:
        usual = import_files.default_options(workspace)
        choices = replace(usual, date_order=date_order or usual.date_order, encoding=encoding)
        with progress("Importing") as bar:
            summary = import_files.import_paths(
                workspace,
                files,
                choices,
                day_zero,
                lambda so_far: update_bar(bar, so_far.total),
                partial(show_page, bar),
            )
        print_problems([f"{failure.origin}: {failure.cause}" for failure in summary.failures], None)
        print_problems(summary.warnings)
        print(summary, flush=True)
        if analysis:
            with reporting_partial_work(lambda: "The reports are stored. To finish their analysis, run analyse-queue."):
                _analyse_waiting(workspace)
        _back_up(workspace)
    raise typer.Exit(bool(summary.failures))


@commands.command("list")
def list_(
    where: Where, as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False
) -> None:
    """List the cases, riskiest first."""
    from app.cli.workspace_login import open_workspace
    from app.review.queue_entry import listing
    from app.store import queue

    with open_workspace(where) as workspace:
        for row in map(listing, queue.reviews(workspace, queue.matching(workspace, queue.QueueFilter()))):
            line = "{number:>6}  {id:14} {status:17} {concern:20} {summary}".format(**row)
            print(json.dumps(row) if as_json else "".join(filter(str.isprintable, line)))


@commands.command()
def export(
    where: Where,
    kind: Annotated[Literal[*FORMATS], typer.Option("--format")],  # type: ignore[valid-type]
    output: Output,
    draft: Annotated[bool, typer.Option("--draft", help="Every case as it stands, marked as a draft.")] = False,
    case: Annotated[list[str] | None, typer.Option(help="Only the case with this id. May be repeated.")] = None,
    masked: Annotated[bool, typer.Option("--eu-masking", help="Apply the EU masking profile to E2B.")] = False,
    receiver: Annotated[
        Literal[*RECEIVERS] | None,  # type: ignore[valid-type]
        typer.Option(help="Whom E2B is written for.", show_default="the workspace's own"),
    ] = None,
) -> None:
    """Export the cases that are signed off and not yet submitted."""
    from app.cli.workspace_login import open_workspace
    from app.operations import export_cases
    from app.store import queue

    with open_workspace(where) as workspace, progress("Exporting") as bar:
        request = export_cases.ExportRequest(
            kind, output, draft, queue.with_ids(workspace, case) if case else None, masked, receiver=receiver
        )
        receipt = export_cases.export(workspace, request, lambda done, total: update_bar(bar, done, total))
    print_problems(receipt.gaps.lines(), None)
    print_problems([f"{name} was left out: {gap.message}" for _, name, gaps in receipt.refused for gap in gaps], None)
    print(f"{len(receipt.written):,} written, {len(receipt.refused):,} left out, {receipt.gaps.total:,} gaps")
    raise typer.Exit(bool(receipt.refused))


@commands.command()
def assign(
    where: Where,
    cases: Annotated[list[str], typer.Argument(help="The cases' ids.")],
    to: Annotated[str | None, typer.Option(help="A reviewer.", show_default="nobody")] = None,
) -> None:
    """Assign cases to a reviewer."""
    from app.cli.workspace_login import open_workspace
    from app.operations import several_cases
    from app.store import queue

    with open_workspace(where) as workspace:
        batch = several_cases.Batch(workspace, queue.with_ids(workspace, cases), several_cases.assign(workspace, to))
        batch.run()
    print(f"{batch.done:,} assigned to {to or 'nobody'}")


@commands.command()
def analyse_queue(where: Where) -> None:
    """Analyse the cases that are waiting. Several workstations can share a server's queue."""
    from app.cli.workspace_login import open_workspace

    with open_workspace(where) as workspace:
        print(f"{_analyse_waiting(workspace):,} analysed")


def _back_up(workspace: "Workspace") -> None:
    """The import stands, whatever becomes of its backup."""
    from app.operations import back_up

    try:
        with reporting_partial_work(lambda: "The reports are stored."):
            made = back_up.run_if_due(workspace)
        tell(back_up.location_warning(workspace, made) if made else None)
    except UserError as error:
        tell(str(error))


def _analyse_waiting(workspace: "Workspace") -> int:
    from app.operations import analyse_cases
    from app.operations.coding import Coder
    from app.store import queue

    done = 0
    with analyse_cases.analyser_for(workspace) as analyser, progress("Triage") as bar:
        for step in analyse_cases.analyse(workspace, analyser):
            if bar.desc.rstrip(": ") != step.kind.capitalize():
                bar.set_description(step.kind.capitalize(), refresh=False)
                bar.reset(step.total)
            update_bar(bar, step.done, step.total)
            done += len(step.numbers) * (step.kind == "extraction")
        tell(analyser.notice)
    propose_codes(Coder(workspace))
    if failed := queue.counts(workspace, "stage").get(Stage.FAILED):
        raise UserError(f"The analysis failed on {failed:,} cases. They are stored, near the top of the inbox.")
    return done
