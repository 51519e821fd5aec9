"""Writes the installed versions to `constraints.txt`: `python -m installer.constraints`."""

import sys
from collections.abc import Iterator
from itertools import product

from packaging.requirements import Requirement
from packaging.version import Version

from installer import ROOT, requirements

FILE = ROOT / "constraints.txt"
_HEADER = """\
# The versions that Caselight was tested with. installer/bootstrap.py and .ci/run install these.
# To refresh them, upgrade the packages in .venv, run `.venv/bin/python -m installer.constraints`, and then .ci/run.
# A package that is not installed, such as one that only Windows needs, keeps its line and is changed by hand.
"""
_SYSTEMS = (
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "platform_machine": "x86_64"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "platform_machine": "AMD64"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix", "platform_machine": "arm64"},
)
_PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# Torch's CUDA build pins its own packages. OpenCV is never loaded, and its newest wheels need macOS 15.
_NOT_PINNED = {"cuda-bindings", "cuda-toolkit", "triton", "opencv-python-headless"}


def read() -> dict[str, str]:
    lines = (line for line in FILE.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    return {name: version for name, _, version in (line.partition("==") for line in lines)}


def required() -> Iterator[Requirement]:
    """With every extra, on every system."""
    for system, python in product(_SYSTEMS, _PYTHONS):
        values = system | {"python_version": python, "python_full_version": f"{python}.0"}
        found = requirements.walk(requirements.EXTRAS, without=_NOT_PINNED, system=values)
        yield from (each for each in found if not each.name.startswith("nvidia-"))


def faults(pins: dict[str, str]) -> list[str]:
    found = set()
    for each in required():
        if each.name not in pins:
            found.add(f"{each.name} is missing from {FILE.name}.")
        elif pins[each.name] not in each.specifier:
            found.add(f"{FILE.name} has {each.name} {pins[each.name]}, but {each.specifier} is required.")
    return sorted(found)


def main() -> None:
    # A local label, such as torch's +cpu, names a build that other systems do not have.
    known = read() | {name: Version(version).public for name, version in requirements.versions().items()}
    pins = {name: known[name] for name in sorted({each.name for each in required()} & known.keys())}
    lines = "".join(f"{name}=={version}\n" for name, version in pins.items())
    FILE.write_text(_HEADER + lines, encoding="utf-8", newline="\n")
    if left := faults(pins):
        sys.exit("\n".join(left))


if __name__ == "__main__":
    main()
