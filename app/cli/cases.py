"""Commands that bring cases into a workspace and take them out."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.console import print_problems, printable, progress, show_page, tell, update_bar
from app.cli.dictionaries import propose_codes
from app.cli.options import Order, Output, Where
from app.errors import UserError, reporting_partial_work
from app.operations.export_formats import FORMATS
from app.receivers import RECEIVERS
from resources.translations import tr, tr_plural
from resources.translations.formats import number

if TYPE_CHECKING:
    from app.store.workspace import Workspace

commands = typer.Typer()


@commands.command("import", help=tr("Import reports, creating the workspace if needed."))
def import_(
    where: Where,
    files: Annotated[list[Path], typer.Argument(help=tr("Reports, folders of them, or acknowledgements."))],
    analysis: Annotated[
        bool, typer.Option("--analyse/--no-analyse", help=tr("Analyse the cases that are waiting."))
    ] = True,
    day_zero: Annotated[
        str | None, typer.Option(help=tr('When you first held these reports, or "received" for the file\'s own dates.'))
    ] = None,
    date_order: Order = None,
    encoding: Annotated[str | None, typer.Option(help=tr("The files' encoding, where it is misread."))] = None,
    encryption: Annotated[
        bool, typer.Option(help=tr("For a new workspace. Do without only on an encrypted disk."))
    ] = True,
) -> None:
    from dataclasses import replace

    from app.case.fields import FIELD_BY_NAME, parse_value
    from app.case.records import located
    from app.cli.workspace_login import open_workspace
    from app.operations import import_files, update_cases

    if missing := [path for path in files if not path.exists()]:
        raise UserError(tr("There is no file {file}. Nothing was imported.", file=missing[0]))
    if day_zero and day_zero != update_cases.AS_RECEIVED:
        day_zero = str(parse_value(FIELD_BY_NAME["report"]["day_zero"], day_zero, date_order))
    with open_workspace(where, create=True, encrypt=encryption) as workspace:
        usual = import_files.default_options(workspace)
        choices = replace(usual, date_order=date_order or usual.date_order, encoding=encoding)
        with progress(tr("Importing")) as bar:
            summary = import_files.import_paths(
                workspace,
                files,
                choices,
                day_zero,
                lambda so_far: update_bar(bar, so_far.total),
                partial(show_page, bar),
            )
        print_problems([located(failure.origin, failure.cause) for failure in summary.failures], None)
        print_problems(summary.warnings)
        print(summary, flush=True)
        if analysis:
            with reporting_partial_work(
                lambda: tr("The reports are stored. To finish their analysis, run analyse-queue.")
            ):
                _analyse_waiting(workspace)
        _back_up(workspace)
    raise typer.Exit(bool(summary.failures))


@commands.command("list", help=tr("List the cases, riskiest first."))
def list_(
    where: Where, as_json: Annotated[bool, typer.Option("--json", help=tr("One JSON object a line."))] = False
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.review.queue_entry import listing
    from app.store import queue

    with open_workspace(where) as workspace:
        for row in map(listing, queue.reviews(workspace, queue.matching(workspace, queue.QueueFilter()))):
            line = "{number:>6}  {id:14} {status:17} {concern:20} {summary}".format(**row)
            print(json.dumps(row) if as_json else printable(line))


@commands.command(help=tr("Export the cases that are signed off and not yet submitted."))
def export(
    where: Where,
    kind: Annotated[Literal[*FORMATS], typer.Option("--format")],  # type: ignore[valid-type]
    output: Output,
    draft: Annotated[bool, typer.Option("--draft", help=tr("Every case as it stands, marked as a draft."))] = False,
    case: Annotated[list[str] | None, typer.Option(help=tr("Only the case with this id. May be repeated."))] = None,
    masked: Annotated[bool, typer.Option("--eu-masking", help=tr("Apply the EU masking profile to E2B."))] = False,
    receiver: Annotated[
        Literal[*RECEIVERS] | None,  # type: ignore[valid-type]
        typer.Option(help=tr("Whom E2B is written for."), show_default=tr("the workspace's own")),
    ] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import export_cases
    from app.store import queue

    with open_workspace(where) as workspace, progress(tr("Exporting")) as bar:
        request = export_cases.ExportRequest(
            kind, output, draft, queue.with_ids(workspace, case) if case else None, masked, receiver=receiver
        )
        receipt = export_cases.export(workspace, request, partial(update_bar, bar))
    print_problems(receipt.gaps.lines(), None)
    print_problems(
        [
            tr("{name} was left out: {cause}", name=name, cause=gap.message)
            for _, name, gaps in receipt.refused
            for gap in gaps
        ],
        None,
    )
    print(
        tr(
            "{written} written, {refused} left out, {gaps} gaps",
            written=number(len(receipt.written)),
            refused=number(len(receipt.refused)),
            gaps=number(receipt.gaps.total),
        )
    )
    raise typer.Exit(bool(receipt.refused))


@commands.command(help=tr("Assign cases to a reviewer."))
def assign(
    where: Where,
    cases: Annotated[list[str], typer.Argument(help=tr("The cases' ids."))],
    to: Annotated[str | None, typer.Option(help=tr("A reviewer."), show_default=tr("nobody"))] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import several_cases
    from app.store import queue

    with open_workspace(where) as workspace:
        batch = several_cases.Batch(workspace, queue.with_ids(workspace, cases), several_cases.assign(workspace, to))
        with progress(tr("Changing the cases")) as bar:
            batch.run(partial(update_bar, bar))
    print(
        tr_plural("{n} assigned to {name}", "{n} assigned to {name}", batch.done, name=to)
        if to
        else tr_plural("{n} assigned to nobody", "{n} assigned to nobody", batch.done)
    )


@commands.command(help=tr("Analyse the cases that are waiting. Several workstations can share a server's queue."))
def analyse_queue(where: Where) -> None:
    from app.cli.workspace_login import open_workspace

    with open_workspace(where) as workspace:
        print(tr_plural("{n} analysed", "{n} analysed", _analyse_waiting(workspace)))


def _back_up(workspace: "Workspace") -> None:
    """The import stands, whatever becomes of its backup."""
    from app.operations import back_up

    try:
        with reporting_partial_work(lambda: tr("The reports are stored.")):
            made = back_up.run_if_due(workspace)
        tell(back_up.location_warning(workspace, made) if made else None)
    except UserError as error:
        tell(str(error))


def _analyse_waiting(workspace: "Workspace") -> int:
    from app.case.states import Stage
    from app.operations import analyse_cases
    from app.operations.coding import Coder
    from app.store import queue

    done, kind, titles = 0, "", {"triage": tr("Triage"), "extraction": tr("Extraction")}
    with analyse_cases.analyser_for(workspace) as analyser, progress(titles["triage"]) as bar:
        for step in analyse_cases.analyse(workspace, analyser):
            if kind != step.kind:
                bar.set_description(titles[kind := step.kind], refresh=False)
                bar.reset(step.total)
            update_bar(bar, step.done, step.total)
            done += len(step.numbers) * (step.kind == "extraction")
        tell(analyser.notice)
    propose_codes(Coder(workspace))
    if failed := queue.counts(workspace, "stage").get(Stage.FAILED):
        raise UserError(
            tr_plural(
                "The analysis failed on {n} case. It is stored, near the top of the inbox.",
                "The analysis failed on {n} cases. They are stored, near the top of the inbox.",
                failed,
            )
        )
    return done
