"""Commands that run the models on texts, without a workspace."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import resources
from app.cli.console import progress, tell, update_bar, with_progress
from app.cli.options import Order, Output, PackFolder, Processor
from app.errors import UserError
from app.io import jsonl
from inference.analyser import Analyser
from inference.analysis import DateOrder
from inference.pack import Pack
from resources.translations import tr, tr_context

commands = typer.Typer()

Texts = Annotated[Path, typer.Argument(help=tr('JSON lines with "id" and "text", plain or .gz.'))]


@commands.command(help=tr("Analyse texts without a workspace."))
def analyse(
    source: Texts,
    output: Output,
    device: Processor = "auto",
    outcomes_only: Annotated[
        bool, typer.Option("--outcomes-only", help=tr("Triage alone, which is much faster."))
    ] = False,
    pack: PackFolder = resources.PACK,
    date_order: Order = None,
) -> None:
    _refuse_same_file(source, output)
    with Analyser(Pack.open(pack), device) as analyser:
        jsonl.write(output, _analysed(analyser, source, outcomes_only, date_order))


@commands.command(help=tr("Propose the case of each text, as the window would, without a workspace."))
def propose(
    source: Texts,
    output: Output,
    device: Processor = "auto",
    pack: PackFolder = resources.PACK,
    date_order: Order = None,
) -> None:
    from app.review.proposal import proposed_cases

    _refuse_same_file(source, output)
    with Analyser(Pack.open(pack), device) as analyser:
        jsonl.write(output, with_progress(tr("Proposing"), proposed_cases(analyser, jsonl.read(source), date_order)))
        tell(analyser.notice)


@commands.command(help=tr("Rank a dictionary's terms for each wording, without a workspace."))
def code(
    wordings: Annotated[Path, typer.Argument(help=tr("A text file with one wording a line."))],
    dictionary: Annotated[
        Path, typer.Option(help=tr("A MedDRA folder or zip, a published list, or a sheet of terms."))
    ],
    output: Output,
    kind: Annotated[Literal["reaction", "drug"], typer.Option(help=tr("What a plain sheet lists."))] = "reaction",
) -> None:
    from app import terminology
    from app.operations import code_lines

    for source in (wordings, dictionary):
        _refuse_same_file(source, output)
    lines, loaded = code_lines.read_wordings(wordings), terminology.load(dictionary, kind)
    with progress(tr("Reading the dictionary"), unit=tr_context("unit", "terms")) as bar:
        index = terminology.TermIndex([loaded], partial(update_bar, bar))
    with progress(tr("Coding"), unit=tr_context("unit", "wordings")) as bar:
        jsonl.write(output, code_lines.coded(index, lines, partial(update_bar, bar)))


@commands.command(help=tr("Score a pack against labelled documents."))
def evaluate(
    labelled: Annotated[Path, typer.Argument(help=tr("Labelled documents in the JSON format."))],
    pack: PackFolder = resources.PACK,
    device: Processor = "auto",
    as_json: Annotated[bool, typer.Option("--json", help=tr("One JSON object instead of a table."))] = False,
) -> None:
    from inference import evaluation

    gold = list(jsonl.read(labelled))
    if fault := next(filter(None, map(evaluation.fault, gold)), None):
        raise UserError(tr("{origin}: {cause}", origin=labelled, cause=fault))
    with Analyser(Pack.open(pack), device) as analyser:
        scores = evaluation.evaluate(
            gold, _analysed(analyser, labelled, not any("entities" in each for each in gold), None)
        )
    if not scores:
        raise UserError(tr('{file} has no labelled "entities" or "outcomes" to score against.', file=labelled))
    lines = [f"{'measure':44} precision  recall      F1  labelled"]
    lines += [
        "{:44} {precision:9.3f} {recall:7.3f} {f1:7.3f} {labelled:9}".format(name, **row)
        for name, row in scores.items()
    ]
    print(json.dumps(scores) if as_json else "\n".join(lines))


@commands.command(help=tr("Show the pack and the device, and test them."))
def doctor(
    pack: PackFolder = resources.PACK,
    device: Processor = "auto",
    place: Annotated[str | None, typer.Option("--workspace", "-w", help=tr("Test the pack that it uses."))] = None,
) -> None:
    from inference.encoder import gpu_verdicts

    if place:
        from app.cli.workspace_login import open_workspace
        from app.operations import packs

        with open_workspace(place) as workspace:
            pack = packs.current(workspace).folder
    if device != "cpu":
        gpu_verdicts.forget_all()
    with Analyser(Pack.open(pack), device) as analyser:
        passed = analyser.passes_self_test()
        print(
            tr("Pack: {name} in {pack}\nDevice: {device}", name=analyser.pack.name, pack=pack, device=analyser.device)
        )
    if not passed:
        raise UserError(
            tr("Self-test: failed. The pack missed the drug, the reaction or the admission in a plain sentence.")
        )
    print(tr("Self-test: passed"))


def _refuse_same_file(source: Path, output: Path) -> None:
    if output.resolve() == source.resolve():
        raise UserError(tr("The output would replace the input. Choose another file."))


def _analysed(
    analyser: Analyser, source: Path, outcomes_only: bool, order: DateOrder | None
) -> Iterator[dict[str, Any]]:
    read, again = tee(jsonl.read(source))
    results = analyser.analyse((document["text"] for document in again), outcomes_only, order)
    for result, document in zip(with_progress(tr("Analysing"), results), read, strict=True):
        yield {"id": document["id"], **result}
    tell(analyser.notice)
