"""What goes into the bundle and what stays out. These are rules, so a new module or data file needs no entry here."""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path, PurePath

from packaging.utils import canonicalize_name
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

from inference.ocr import models as ocr_models
from installer import ROOT, BuildError, Entry, requirements
from installer.requirements import PROJECT
from resources.translations.language import LANGUAGES

PACKAGES: list[str] = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
TRAINING = "inference.training"
# PyInstaller adds its start-up code.
ALWAYS = {"caselight", "pyinstaller", "pyinstaller-hooks-contrib"}
# For Korean, and for the tick boxes of forms, by the package that has each. Windows and macOS have their own.
_FONTS = {
    "fonts-nanum": Path("/usr/share/fonts/truetype/nanum/NanumGothic.ttf"),
    "fonts-dejavu-core": Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"),
}
# Required by tokenizers, which would use it only to download.
_UNUSED_PACKAGES = {"huggingface-hub"}
# Only its models are used. Its code stays out, and with that OpenCV and all else that it requires.
_MODELS_ONLY = {ocr_models.PACKAGE}
# Readline is under the GPL. Nothing here uses Qt's network library.
_UNUSED_MODULES = ["readline", "curses", "tkinter", "PySide6.QtNetwork"]
# PyInstaller takes every Qt plug-in, among them a VNC server and a touch input that listens on the network.
_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\."
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|platformthemes/libqxdgdesktopportal"
    r"|(iconengines|imageformats)/(lib)?qsvg"
    r"|(printsupport|styles|wayland-decoration-client|wayland-shell-integration)/"
)
# Those that Caselight speaks, and those that it reads, in which it must know the countries' names.
_LANGUAGES = {*LANGUAGES, *(folder.name for folder in (ROOT / "inference" / "languages").iterdir())}
_UNUSED_FILES = (
    "PySide6/opengl32sw.dll",
    # The C interface: the Python module has a copy of its own.
    "onnxruntime/capi/libonnxruntime.*",
    "onnxruntime/capi/onnxruntime.dll",
    "reportlab/fonts/DarkGarden*",
    "*.dist-info/direct_url.json",  # names a folder of the build machine
)


def modules() -> list[str]:
    """Our own, whether or not an import names them, and those that a library loads by name."""
    own = [_module(path) for path in own_files() if path.suffix == ".py" and path.stem != "__main__"]
    return [*own, "psycopg", "psycopg_binary", "sqlcipher3"]


def unwanted_modules() -> list[str]:
    """Whatever else is installed, such as torch, stays out even where a library would gladly import it."""
    wanted = allowed()
    others = [
        module
        for module, owners in metadata.packages_distributions().items()
        if not wanted & set(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    return [TRAINING, *_UNUSED_MODULES, *_MODELS_ONLY, *others]


def allowed() -> set[str]:
    """The Python packages of which something may be in the bundle."""
    required = {each.name for each in requirements.walk(without=_UNUSED_PACKAGES, alone=_MODELS_ONLY)}
    return required | ALWAYS


def data() -> list[tuple[str, str]]:
    """Each file with its folder in the bundle. Alembic reads the migrations as files."""
    own = [path for path in own_files() if path.suffix != ".py" or "migrations" in path.parts]
    found = [(str(ROOT / path), str(path.parent)) for path in own]
    found += collect_data_files("reportlab", includes=["fonts/Vera.ttf"])
    for model in (ocr_models.FINDER, ocr_models.READER):
        found.append((str(ocr_models.path_of(model)), str(PurePath(ocr_models.PACKAGE, model).parent)))
    # The models are found by their package's record, as the version is.
    for name in ("caselight", ocr_models.PACKAGE):
        (about,) = (path for path in metadata.files(name) or () if path.name == "METADATA")
        found.append((str(about.locate()), str(about.parent)))
    for package, font in _FONTS.items() if sys.platform == "linux" else ():
        if not font.is_file():
            raise BuildError(f"The bundle needs {font}. Install the package {package}.")
        found.append((str(font), "fonts"))
    return found


def gpu_plugin() -> list[tuple[str, str]]:
    """ONNX Runtime loads it by its path. There is none for Intel Macs."""
    return list(collect_dynamic_libs("onnxruntime_ep_webgpu")) if "onnxruntime-ep-webgpu" in allowed() else []


def is_wanted(entry: Entry) -> bool:
    name = PurePath(entry[0]).as_posix()
    if name.startswith("PySide6/") and "/plugins/" in name:
        return bool(_QT_PLUGINS.match(name.partition("/plugins/")[2]))
    if fnmatch(name, "PySide6/*translations/*"):
        return PurePath(name).name in {f"qtbase_{language}.qm" for language in LANGUAGES}
    if fnmatch(name, "babel/locale-data/*.dat"):
        # Every locale inherits from root, and British English, which the lists are in, from other Englishes.
        return (locale := PurePath(name).stem) in {"root", *_LANGUAGES} or locale.startswith("en_")
    return not any(fnmatch(name, pattern) for pattern in _UNUSED_FILES)


def without_loose_links(files: list[Entry]) -> list[Entry]:
    """PyInstaller links each library into the top folder, and those links must go with their libraries."""
    names = {name for name, _, _ in files}
    return [
        (name, source, kind)
        for name, source, kind in files
        if kind != "SYMLINK" or PurePath(name).parent.name or source in names or ".framework/" in source
    ]


def own_files(without: str = TRAINING) -> Iterator[Path]:
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*")):
            inside = path.relative_to(ROOT)
            hidden = any(part.startswith((".", "__pycache__")) for part in inside.parts)
            if path.is_file() and not hidden and not inside.is_relative_to(without.replace(".", "/")):
                yield inside


def _module(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")
