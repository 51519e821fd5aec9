"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from inference.analysis import DateOrder, Device
from resources.translations import tr

Where = Annotated[str, typer.Option("--workspace", "-w", help=tr("Its folder, or postgresql://server/database."))]
Output = Annotated[Path, typer.Option("--output", "-o", help=tr("The file to write."))]
PackFolder = Annotated[
    Path, typer.Option("--pack", help=tr("A model pack's folder."), show_default=tr("the bundled pack"))
]
Processor = Annotated[Device, typer.Option(help=tr("With gpu, fail rather than fall back to the CPU."))]
Order = Annotated[DateOrder | None, typer.Option(help=tr("How to read 04/05/23 where nothing else settles it."))]
