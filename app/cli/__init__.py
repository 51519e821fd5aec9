"""The command line. Each command imports what it needs, so that the quick ones start at once."""

import os
import sys

import typer

from app.cli import cases, models, upkeep
from app.errors import UserError
from inference.gpu import GpuError
from inference.pack import PackError

# A traceback's local variables would quote a patient's text.
cli = typer.Typer(
    help="Caselight without its window.", add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
for subject in (cases, models, upkeep):
    cli.add_typer(subject.commands)


def main() -> None:
    try:
        cli()
    except (UserError, PackError, GpuError) as error:
        sys.exit(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
