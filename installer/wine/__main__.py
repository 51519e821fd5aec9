"""Checks the Windows build of the last commit under Wine. Run it as root on Debian.

It needs debootstrap, binutils, xvfb, openbox, xdotool, micromamba and npm.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from installer import ROOT, BuildError
from installer.wine import preparation, walkthrough
from installer.wine.computer import SOURCE, switched_on

_TOOLS = ("debootstrap", "ld", "objdump", "Xvfb", "openbox", "xdotool", "micromamba", "npm")
_STEPS = {
    "set-up": "installs Wine and the tools unless they are there, and copies the last commit",
    "test": "runs the tests of files, locks, dates, fonts and the window, or those named with --tests",
    "build": "builds the archive and the installer",
    "test-bundle": "runs the bundle's tests on the archive",
    "use": "installs the program, and takes its window from import to export",
}
# Where Windows differs. The rest of the suite computes, and does that alike everywhere.
_TESTS = (
    "tests/app/io",
    "tests/app/operations/test_open_targets.py",
    "tests/app/store/local",
    "tests/app/store/server/test_refusal.py",
    "tests/inference/test_values.py",
    "tests/ui/dialogs/test_packs.py",
    "tests/ui/test_hangul.py",
    "tests/ui/test_import_to_export.py",
    "tests/ui/test_launcher_and_lock.py",
    "tests/ui/test_theme.py",
    "tests/ui/test_watched_folder.py",
)


def main() -> None:
    listed = "\n".join(f"  {name:13}{does}" for name, does in _STEPS.items())
    parser = argparse.ArgumentParser(
        "python -m installer.wine",
        description=__doc__,
        epilog=f"steps:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--steps", nargs="+", choices=_STEPS, default=_STEPS, metavar="STEP", help="default: all")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "wine", help="default: build/wine")
    parser.add_argument("--languages", nargs="+", choices=preparation.LOCALES, default=preparation.LOCALES)
    parser.add_argument("--tests", nargs=argparse.REMAINDER, default=_TESTS, help="all that follows is for pytest")
    given = parser.parse_args()
    if missing := [tool for tool in _TOOLS if not shutil.which(tool)]:
        raise BuildError(f"Install these first: {', '.join(missing)}.")
    with switched_on(given.folder.resolve()) as computer:
        if "set-up" not in given.steps and not computer.path(SOURCE).exists():
            raise BuildError(f"{computer.folder} is not set up. Run the step set-up first.")
        for step in (step for step in _STEPS if step in given.steps):
            print(f"== {step}", flush=True)
            if step == "set-up":
                preparation.set_up(computer)
            elif step == "test":
                computer.python("-m", "pytest", "--quiet", *given.tests)
            elif step == "build":
                computer.python("-m", "installer.bundle")
            elif step == "test-bundle":
                computer.python("-m", "pytest", "--quiet", "tests/test_bundle.py", CASELIGHT_TEST_BUNDLE="dist")
            else:
                walkthrough.use(computer, given.languages)
    print("Passed.")


if __name__ == "__main__":
    try:
        main()
    except (BuildError, TimeoutError, subprocess.SubprocessError) as error:
        sys.exit(str(error))
