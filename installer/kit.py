"""Builds the training kit for this system into `dist-kit`. It brings its own Python, and needs no network.

Only Python and its standard library are frozen. The packages go in as they are installed, since torch and
transformers read their own sources and load their modules by name.
"""

import pkgutil
import shutil
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import PyInstaller.__main__

from installer import FOLDER, ROOT, contents, download, inventory, requirements

# Torch's CUDA build would be five times this.
MOST_BYTES = 500_000_000
WORK, DIST = ROOT / "build" / "kit", ROOT / "dist-kit"
PROGRAM = "caselight-train"
# For the window, scans, the GPU and the project's own plots.
_UNUSED_PACKAGES = {"pyside6-essentials", "rapidocr", "onnxruntime-ep-webgpu", "matplotlib"}
# Tools, and modules that would bring libraries of their own. Readline and GNU dbm are under the GPL.
_UNUSED_STANDARD = {
    *("antigravity", "distutils", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "this", "venv"),
    *("readline", "_dbm", "_gdbm", "nis", "_crypt", "curses", "_curses", "_curses_panel"),
    *("tkinter", "_tkinter", "turtle", "turtledemo"),
}
_UNUSED_FILES = (
    "../*",  # scripts
    "*.pyc",
    "*.pyi",
    "*/tests/*",
    "*.dist-info/direct_url.json",  # names a folder of the build machine
    "*.dist-info/licenses/*",  # they are in the notices, and torch's paths are too long for Windows
    "onnx/backend/test/*",
    "onnxruntime/capi/libonnxruntime.*",  # the C interface: the Python module has a copy of its own
    "onnxruntime/capi/onnxruntime.dll",
    "torch/bin/[!t]*",
    "torch/bin/t[!o]*",  # all but torch_shm_manager, without which torch does not load
    "torch/include/*",
    "torch/lib/*.lib",
    "torch/lib/lib*test*",
    "torch/test/*",
)


def build() -> list[Path]:
    download.empty(WORK, DIST)
    places = [f"--workpath={WORK}", f"--distpath={WORK / 'frozen'}"]
    PyInstaller.__main__.run([str(FOLDER / "kit.spec"), *places, "--log-level=WARN"])
    folder = (WORK / "frozen" / PROGRAM).rename(WORK / f"caselight-training-kit-{download.RELEASE}")
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copy(FOLDER / "programs" / "train.txt", folder / "README.txt")
    shutil.copytree(ROOT / "docs", folder / "docs")
    download.seal(folder, inventory.read(WORK / inventory.FILE))
    return download.publish(folder, [download.archive(folder)], DIST, MOST_BYTES)


def packages() -> set[str]:
    return {each.name for each in requirements.walk(["training"], without=_UNUSED_PACKAGES)}


def standard_modules() -> list[str]:
    """Nearly all that this Python has, since no import of a package is followed."""
    found = []
    for name in sorted(sys.stdlib_module_names - _UNUSED_STANDARD):
        if spec := find_spec(name):
            found += [name, *_submodules(name, spec.submodule_search_locations or ())]
    return found


def excluded_modules() -> list[str]:
    """PyInstaller must freeze no package, or its copy would hide the one that goes in as files."""
    installed = {*metadata.packages_distributions(), *contents.PACKAGES} - sys.stdlib_module_names
    return sorted(installed | _UNUSED_STANDARD)


def data() -> list[tuple[str, str]]:
    """Each file with its folder in the kit."""
    found = [(ROOT / path, path) for path in contents.own_files(without="ui")]
    for name in sorted(packages() | {"caselight"}):
        # Caselight's own record gives the version, and nothing else of an editable install is of use.
        wanted = "*.dist-info/METADATA" if name == "caselight" else "*"
        for path in metadata.files(name) or ():
            if fnmatch(path.as_posix(), wanted) and not any(fnmatch(path.as_posix(), each) for each in _UNUSED_FILES):
                found.append((Path(str(path.locate())), Path(path)))
    return [(str(source), str(inside.parent)) for source, inside in found]


def _submodules(package: str, folders: Sequence[str]) -> Iterator[str]:
    for each in pkgutil.iter_modules(folders):
        if each.name not in ("__main__", "test", "tests"):
            yield (name := f"{package}.{each.name}")
            yield from _submodules(name, [str(Path(folder, each.name)) for folder in folders if each.ispkg])


if __name__ == "__main__":
    download.report(build)
