"""The command line. Each command imports what it needs, so that the quick ones start at once."""

import json
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from tqdm import tqdm

import resources
from app import documents
from app.errors import UserError
from inference.analyser import Analyser
from inference.analysis import DateOrder
from inference.encoder import Device
from inference.gpu import GpuError
from inference.pack import Pack, PackError

if TYPE_CHECKING:
    from app.store.workspace import Workspace

# A traceback's local variables would quote a patient's text.
cli = typer.Typer(
    help="Caselight without its window.", add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)

Folder = Annotated[Path, typer.Option("--workspace", "-w", help="The workspace's folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
PackFolder = Annotated[Path, typer.Option("--pack", help="A model pack's folder.", show_default="the bundled pack")]
Processor = Annotated[Device, typer.Option(help="With gpu, fail rather than fall back to the CPU.")]
Order = Annotated[DateOrder | None, typer.Option(help="How to read 04/05/2023 where nothing else settles it.")]
MOST_LISTED = 200


@cli.command()
def analyse(
    source: Annotated[Path, typer.Argument(help='JSON lines with "id" and "text", plain or .gz.')],
    output: Output,
    device: Processor = "auto",
    outcomes_only: Annotated[bool, typer.Option("--outcomes-only", help="Triage alone, which is much faster.")] = False,
    pack: PackFolder = resources.PACK,
    date_order: Order = None,
) -> None:
    """Analyse texts without a workspace."""
    if output.resolve() == source.resolve():
        raise UserError("The output would replace the input. Choose another file.")
    with Analyser(Pack.open(pack), device) as analyser:
        documents.write(output, _analysed(analyser, source, outcomes_only, date_order))


@cli.command()
def evaluate(
    labelled: Annotated[Path, typer.Argument(help="Labelled documents in the JSON format.")],
    pack: PackFolder = resources.PACK,
    device: Processor = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object instead of a table.")] = False,
) -> None:
    """Score a pack against labelled documents."""
    from inference import evaluation

    gold = list(documents.read(labelled))
    if fault := next(filter(None, map(evaluation.fault, gold)), None):
        raise UserError(f"{labelled}: {fault}")
    with Analyser(Pack.open(pack), device) as analyser:
        scores = evaluation.evaluate(
            gold, _analysed(analyser, labelled, not any("entities" in each for each in gold), None)
        )
    if not scores:
        raise UserError(f'{labelled} has no labelled "entities" or "outcomes" to score against.')
    lines = [f"{'measure':44} precision  recall      F1  labelled"]
    lines += [
        "{:44} {precision:9.3f} {recall:7.3f} {f1:7.3f} {labelled:9}".format(name, **row)
        for name, row in scores.items()
    ]
    print(json.dumps(scores) if as_json else "\n".join(lines))


@cli.command("import")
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
        with _progress("Importing") as bar:
            tally = receiving.receive(workspace, files, choices, day_zero, lambda tally: _move(bar, tally.total))
        _complain([f"{failure.origin}: {failure.cause}" for failure in tally.failures], None)
        _complain(tally.warnings)
        print(tally, flush=True)
        if analysis:
            _analyse_waiting(workspace)
    raise typer.Exit(bool(tally.failures))


@cli.command("list")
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


@cli.command()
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

    with Workspace(folder) as workspace, _progress("Exporting") as bar:
        request = sending.Request(kind, output, draft, queue.with_ids(workspace, case) if case else None, masked)
        receipt = sending.export(workspace, request, lambda done, total: _move(bar, done, total))
    _complain([f"{gap.case_id or 'Batch'}: {gap.element}: {gap.message}" for gap in receipt.gaps])
    _complain([f"{name} was left out: {gap.message}" for _, name, gaps in receipt.refused for gap in gaps], None)
    print(f"{len(receipt.written):,} written, {len(receipt.refused):,} left out, {len(receipt.gaps):,} gaps")
    raise typer.Exit(bool(receipt.refused))


@cli.command()
def verify(folder: Folder) -> None:
    """Check the store and its audit trail."""
    from app.store import verifying
    from app.store.workspace import Workspace

    with Workspace(folder) as workspace:
        if faults := verifying.verify(workspace):
            raise UserError("\n".join(faults))
    print("The store and its audit trail are intact.")


@cli.command()
def doctor(pack: PackFolder = resources.PACK, device: Processor = "auto") -> None:
    """Show the pack and the device, and test them."""
    from inference.extraction.extractor import SELF_TEST

    with Analyser(Pack.open(pack), device) as analyser:
        (result,) = analyser.analyse([SELF_TEST])
        print(f"Pack: {analyser.pack.name} in {pack}\nDevice: {analyser.device}")
    if not (result["look_first"] and {"ade", "drug"} <= {entity["type"] for entity in result["entities"]}):
        raise UserError(
            "Self-test: failed. The pack missed the drug, the reaction or the admission in a plain sentence."
        )
    print("Self-test: passed")


def main() -> None:
    try:
        cli()
    except (UserError, PackError, GpuError) as error:
        sys.exit(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _analysed(
    analyser: Analyser, source: Path, outcomes_only: bool, order: DateOrder | None
) -> Iterator[dict[str, Any]]:
    remaining = documents.read(source)
    with _progress("Analysing") as bar:
        while batch := list(islice(remaining, 256)):
            for document, result in zip(
                batch, analyser.analyse([each["text"] for each in batch], outcomes_only, order), strict=True
            ):
                bar.update()
                yield {"id": document["id"], **result}


def _analyse_waiting(workspace: "Workspace") -> None:
    from app.store import analysing, queue

    with analysing.analyser_for(workspace.settings) as analyser, _progress("Triage") as bar:
        for step in analysing.analyse(workspace, analyser):
            if bar.desc.rstrip(": ") != step.kind.capitalize():
                bar.set_description(step.kind.capitalize(), refresh=False)
                bar.reset(step.total)
            _move(bar, step.done, step.total)
    if failed := queue.counts(workspace, "stage").get("failed"):
        raise UserError(f"The analysis failed on {failed:,} cases. They are stored, near the top of the queue.")


def _progress(title: str) -> "tqdm[Any]":
    return tqdm(desc=title, unit=" reports", delay=2, mininterval=0.2 if sys.stderr.isatty() else 10)


def _move(bar: "tqdm[Any]", done: int, total: int | None = None) -> None:
    bar.total = total
    bar.update(done - bar.n)


def _complain(lines: list[str], most: int | None = MOST_LISTED) -> None:
    more = [f"… and {len(lines) - most:,} more"] if most and len(lines) > most else []
    for line in lines[:most] + more:
        print(line, file=sys.stderr)
