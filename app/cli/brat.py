"""Commands that turn a brat corpus into the JSON format, and back."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import print_problems
from app.cli.options import Output
from app.errors import UserError
from app.io import jsonl
from resources.translations import tr, tr_plural
from resources.translations.formats import number

commands = typer.Typer()

MappingName = Annotated[
    str | None,
    typer.Option("--mapping", help=tr("A TOML file, or n2c2-2018."), show_default=tr("Caselight's own labels")),
]


@commands.command("brat-import", help=tr("Turn a brat corpus into labelled documents."))
def brat_import(
    folder: Annotated[Path, typer.Argument(help=tr("A folder of .txt and .ann files."))],
    output: Output,
    mapping: MappingName = None,
) -> None:
    from app import brat

    if output.suffix.lower() in (".txt", ".ann", ".toml"):
        raise UserError(tr("{output} could replace part of the corpus. End its name in .jsonl.", output=output))
    corpus = brat.read(folder, brat.load_mapping(mapping))
    jsonl.write(output, corpus.documents)
    print_problems(corpus.warnings)
    spans, links = (sum(len(each[key]) for each in corpus.documents) for key in ("entities", "relations"))
    complete = dict.fromkeys(name for each in corpus.documents for name in each["complete"])
    documents = tr_plural("{n} document", "{n} documents", len(corpus.documents))
    print(
        documents,
        tr_plural("{n} span", "{n} spans", spans),
        tr_plural("{n} relation", "{n} relations", links),
        sep=", ",
    )
    print(tr("Taken as marked everywhere: {types}", types=", ".join(complete) or tr("nothing")))


@commands.command("brat-export", help=tr("Write labelled documents as a brat corpus."))
def brat_export(
    source: Annotated[Path, typer.Argument(help=tr("Documents in the JSON format."))],
    output: Annotated[Path, typer.Option("--output", "-o", help=tr("A new or empty folder."))],
    mapping: MappingName = None,
) -> None:
    from app import brat

    written, left_out = brat.write(jsonl.read(source), output, brat.load_mapping(mapping))
    print_problems(
        [
            tr("{count} × {type} left out: the mapping has no name for it.", count=number(count), type=label)
            for label, count in left_out.items()
        ]
    )
    print(tr_plural("{n} document", "{n} documents", written))
