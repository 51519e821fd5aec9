"""Sets Caselight up in `.venv`, then opens the demo, runs the tests or builds the bundle. It needs only Python."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A file's tests stay in one process, which builds their fixtures once. Each process loads the models, hence the limit.
IN_PARALLEL = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
# Each task's requirement and what it then runs.
TASKS = {
    "demo": (".", ["-m", "ui", "--demo"]),
    "test": (".[test]", ["-m", "pytest", *IN_PARALLEL]),
    "bundle": (".[bundle]", ["-m", "installer.bundle"]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    arguments, rest = parser.parse_known_args()
    requirement, command = TASKS[arguments.task]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    print("Setting up .venv. The first time takes a few minutes.", flush=True)
    return subprocess.call(install, cwd=ROOT) or subprocess.call([str(PYTHON), *command, *rest], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
