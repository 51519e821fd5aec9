"""The command line. Each command imports what it needs, so that the quick ones start at once."""

import atexit
import gc
import io
import os
import sys

import typer

from app import error_reporting
from app.cli import access, brat, cases, dictionaries, maintenance, models, reports, signals, training
from resources.translations import tr

# A traceback's local variables would quote a patient's text.
cli = typer.Typer(
    help=tr("Caselight without its window."), add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
for subject in (cases, signals, reports, dictionaries, models, training, brat, maintenance, access):
    cli.add_typer(subject.commands)


@error_reporting.guard_process()
def main(program: typer.Typer = cli) -> None:
    # Cases hold few cycles. Python's usual collections would add a tenth to a long job, and its last to a short one.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # Windows would use its own code page for a pipe or a file
            stream.reconfigure(encoding="utf-8")
    try:
        program()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
