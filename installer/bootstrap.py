"""Sets Caselight up in `.venv`, then opens the demo, runs the tests, or builds the bundle or the training kit.

It needs only Python.
"""

# So that an old Python gets as far as the message about its version.
from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "constraints.txt"
# Holds the fingerprint of the last finished set-up, and then the extras that are installed.
RECORD = VENV / "caselight-setup.txt"
# A file's tests stay in one process, which builds their fixtures once. Each process loads the models, hence the limit.
IN_PARALLEL = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
# Each task's extras and what it then runs.
TASKS = {
    "demo": ([], ["-m", "ui", "--demo"]),
    "test": (["test"], ["-m", "pytest", *IN_PARALLEL]),
    "bundle": (["bundle"], ["-m", "installer.bundle"]),
    "kit": (["bundle", "training"], ["-m", "installer.kit"]),
}
_SECONDS_BETWEEN_COUNTS = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    arguments, rest = parser.parse_known_args()
    if sys.version_info < (3, 11):  # noqa: UP036, since this is the one file that an older Python gets to run
        sys.exit(f"Caselight needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    extras, command = TASKS[arguments.task]
    try:
        set_up(extras)
        return subprocess.call([PYTHON, *command, *rest], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


def set_up(extras: list[str]) -> None:
    """Does nothing if the same requirements have been installed here before."""
    # An editable install names its folder, so a checkout that was moved is set up again.
    sources = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    fingerprint = hashlib.sha256(sources).hexdigest()
    recorded = RECORD.read_text(encoding="utf-8").split() if RECORD.exists() else []
    if {fingerprint, *extras} <= set(recorded):
        return
    # pip comes last, so without it an earlier attempt was cut short.
    if not any(SCRIPTS.glob("pip*")):
        print("Creating .venv.", flush=True)
        venv.create(VENV, with_pip=True)
    RECORD.unlink(missing_ok=True)
    if "training" in extras and sys.platform == "linux":
        _install_cpu_torch()
    print("Installing the tested versions into .venv. The first time takes a few minutes.", flush=True)
    if not _install("--editable", f".[{','.join(extras)}]" if extras else "."):
        sys.exit("The set-up failed, for the reason that pip gives above. The same command tries again.")
    kept = recorded if fingerprint in recorded else [fingerprint]
    RECORD.write_text("\n".join([*kept, *extras]), encoding="utf-8")
    print("Caselight is set up.", flush=True)


def _install_cpu_torch() -> None:
    """For Linux, PyPI has only the CUDA build, which is several gigabytes larger."""
    (pin,) = (line for line in CONSTRAINTS.read_text(encoding="utf-8").splitlines() if line.startswith("torch=="))
    if not _install(f"{pin}+cpu"):
        sys.exit(
            "The kit needs PyTorch's CPU build, which PyPI does not have. Install it, and run this again:\n"
            f"  .venv/bin/pip install --no-deps {pin}+cpu --index-url https://download.pytorch.org/whl/cpu"
        )


def _install(*requirements: str) -> bool:
    """pip shows its downloads, but then installs in silence, so the packages are counted as they arrive."""
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary"]
    shown = before = _count_packages()
    with subprocess.Popen([*command, "--constraint", CONSTRAINTS.name, *requirements], cwd=ROOT) as pip:
        while True:
            try:
                return pip.wait(_SECONDS_BETWEEN_COUNTS) == 0
            except subprocess.TimeoutExpired:
                if (count := _count_packages()) > shown:
                    print(f"  Packages installed so far: {count - before}", flush=True)
                    shown = count


def _count_packages() -> int:
    return len(list(VENV.glob(("Lib" if os.name == "nt" else "lib/*") + "/site-packages/*.dist-info")))


if __name__ == "__main__":
    sys.exit(main())
