"""The command that makes a site's own model pack."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import resources
from app.cli.console import tell
from app.errors import UserError
from resources.translations import tr

if TYPE_CHECKING:
    from inference.pack import Comparison, Pack

# It is also the training kit's whole program, where a traceback's local variables would quote a patient's text.
commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@commands.command(help=tr("Train a model pack on your own labelled cases. Run it again to go on after a stop."))
def train(
    out: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the pack.")],
    files: Annotated[list[Path] | None, typer.Argument(help="Documents in the JSON format, plain or .gz.")] = None,
    workspace: Annotated[
        str | None, typer.Option("--workspace", "-w", help="Learn from this workspace's signed-off cases.")
    ] = None,
    pack: Annotated[
        Path | None,
        typer.Option(help="The pack to go on from and compare with.", show_default="the workspace's, or the bundled"),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="Start from this Hugging Face encoder. A name is downloaded; a folder is not.")
    ] = None,
    complete: Annotated[
        str | None,
        typer.Option(help="The types that the files mark everywhere, such as ade,drug.", show_default="all they use"),
    ] = None,
    epochs: Annotated[
        float | None, typer.Option(min=0.01, help="Passes over the cases.", show_default="4, or 10 with --encoder")
    ] = None,
    rate: Annotated[float | None, typer.Option(min=1e-7, max=0.1, help="The peak learning rate.")] = None,
    replay: Annotated[
        float, typer.Option(min=0, max=0.9, help="The share of built-in examples, against forgetting.")
    ] = 0.25,
    pretrain: Annotated[float, typer.Option(min=0, help="First guess hidden words for so many passes.")] = 0,
    new_words: Annotated[int, typer.Option(min=0, help="First add up to so many words to the vocabulary.")] = 0,
    device: Annotated[Literal["cpu", "cuda"], typer.Option(help="Where to train.")] = "cpu",
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="The same seed and cases give the same pack.")] = 1,
    name: Annotated[str, typer.Option(help="What the pack is called in the window and the audit trail.")] = "site",
) -> None:
    if not files and not workspace:
        raise UserError("Name files of labelled documents, or a workspace with -w.")
    _need_extra(files or [], workspace, out)
    from app.io import jsonl
    from inference.pack import Pack
    from inference.training import TrainingError
    from inference.training.site import labels, output

    try:
        output.check(out)
        sources = [(str(path), [_narrowed(each, complete) for each in jsonl.read(path)]) for path in files or []]
        current = Pack.open(pack or resources.PACK)
        if workspace:
            own, current = _read(workspace, bool(pretrain or new_words), current if pack else None)
            sources.append(("The workspace", own))
        given = [document for source, found in sources for document in labels.prepared(found, source, tell)]
        from inference.training.site import run  # loads torch, which takes seconds

        options = run.Options(encoder, epochs, rate, replay, pretrain, new_words, seed, name)
        made = run.train(given, current, out, options, device, tell)
    except TrainingError as error:
        raise UserError(str(error)) from error
    except OSError as error:
        raise UserError(f"{error.filename or out} cannot be written: {error.strerror or error}.") from error
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from the last checkpoint.")
        raise
    assert made.manifest.comparison
    _show(made.manifest.comparison)
    if made.manifest.confident > 1:
        print("It calls no suggestion confident: too few were right often enough on the cases kept to calibrate on.")
    print(f"The pack {made.name} is in {out}. It can reveal what it learned from: keep it as private as the cases.")


def _need_extra(files: list[Path], workspace: str | None, out: Path) -> None:
    from app.operations import training_steps

    if not training_steps.can_train():
        from app.store import location

        source = ["-w", location.without_password(location.locate(workspace))] if workspace else []
        steps = training_steps.steps([*(str(path.absolute()) for path in files), *source, "-o", str(out.absolute())])
        raise UserError("\n".join(step.text + (f"\n  {step.command}" if step.command else "") for step in steps))


def _narrowed(document: dict[str, Any], complete: str | None) -> dict[str, Any]:
    """What a document says that it marks everywhere can be narrowed, but not widened."""
    if complete is None:
        return document
    named, own = complete.replace(",", " ").split(), document.get("complete")
    return document | {"complete": [kind for kind in named if not isinstance(own, list) or kind in own]}


def _read(place: str, narratives: bool, chosen: "Pack | None") -> tuple[list[dict[str, Any]], "Pack"]:
    """A workspace's documents, and the pack that it uses unless another was chosen."""
    from app.cli.workspace_login import open_workspace
    from app.operations import export_annotations, packs
    from app.store.login import Login

    # A newer kit must not upgrade the workspace, which the Caselight that works in it would then refuse.
    with open_workspace(place, login=replace(Login.from_environment(), upgrade=False)) as workspace:
        current = chosen or packs.current(workspace)
        return [
            *export_annotations.labelled_documents(workspace),
            *(export_annotations.unlabelled_documents(workspace) if narratives else ()),
        ], current


def _show(comparison: "Comparison") -> None:
    print(f"Against {comparison.against}, on {comparison.cases:,} held-out cases:")
    print(f"{'measure':48} before   after  labelled")
    for each in comparison.measures:
        worse = "  worse" if each in comparison.worse else ""
        print(f"{each.name:48} {each.before:6.3f} {each.after:7.3f} {each.labelled:9,}{worse}")
