"""What this installation's user must do to train a pack. The window and the command line say the same."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from resources.translations import tr

# The packages of the `training` extra that the `train` command loads.
EXTRA = ("torch", "transformers", "onnx", "onnxscript", "scipy", "sklearn")


@dataclass(frozen=True)
class Step:
    text: str
    command: str | None = None


def can_train() -> bool:
    return all(map(find_spec, EXTRA))


def steps(arguments: list[str]) -> list[Step]:
    """Up to the run of `train` with these arguments."""
    if getattr(sys, "frozen", False):
        kit = tr(
            "This program cannot train by itself. Unpack Caselight's training kit for release {version} on this "
            "computer. It needs no Python and no network. Ask whoever gave you Caselight for it.",
            version=metadata.version("caselight"),
        )
        program = os.curdir + os.sep + "caselight-train"
        return [Step(kit), Step(tr("Open a terminal in the kit's folder, and run:"), _typed(program, *arguments))]
    program = shutil.which("caselight-cli", path=sysconfig.get_path("scripts")) or "caselight-cli"
    train = Step(tr("To train, run this in a terminal:"), _typed(program, "train", *arguments))
    if can_train():
        return [train]
    # On Windows the window runs in a Python that has no console, where pip could show nothing.
    python = Path(sys.executable).with_name(Path(sys.executable).name.replace("pythonw", "python"))
    # pip takes the installed Caselight for this name, and fetches only what its extra lacks.
    install = _typed(str(python), "-m", "pip", "install", "caselight[training]")
    return [
        Step(
            tr("Training needs more Python packages. Install them with this command, which needs a network:"), install
        ),
        train,
    ]


def _typed(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
