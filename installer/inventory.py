"""Traces each thing in the bundle to its maker and its licence. What cannot be traced fails the build."""

import json
import os
import pkgutil
import platform
import re
import subprocess
import sys
import sysconfig
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path, PurePath
from urllib.parse import quote

import msgspec

import resources
from inference.pack import Pack
from installer import FOLDER, ROOT, BuildError, Entry, contents, libraries, requirements

FILE = "inventory.json"
_TEXTS = FOLDER / "licences"
_LICENCE_FILE = re.compile(r"(.*/)?(licenses/.*|[^/]*(licen[cs]e|copying|notice)[^/]*)", re.IGNORECASE)
_CASELIGHT, _PYTHON, _PACK, _MICROSOFT = "caselight", "CPython", "model pack", "Microsoft C++ runtime"
# Others' work in `resources`, by name: its version, its licence, and the licence's text, whose folder holds the work.
_BORROWED = {
    "NanumGothicCoding": ("2.000", "OFL-1.1", resources.KOREAN_FONT.with_name("OFL.txt")),
    "Inter": ("4.0-beta7", "OFL-1.1", resources.WINDOW_FONT / "OFL.txt"),
    "Lucide": ("1.94.0", "ISC AND MIT", resources.ICONS / "LICENSE.txt"),
}


class Component(msgspec.Struct, omit_defaults=True):
    name: str
    version: str | None = None
    kind: str = "library"  # in CycloneDX's words
    purl: str | None = None
    licence: str | None = None
    texts: list[str] = []
    files: list[str] = []  # a module inside the programs is none
    parts: list["Component"] = []


class Inventory(msgspec.Struct):
    own: Component
    others: list[Component]
    glibc: str | None


def read(path: Path) -> Inventory:
    return msgspec.json.decode(path.read_bytes(), type=Inventory)


def write(path: Path, modules: list[Entry], files: list[Entry], packages: set[str] | None = None) -> None:
    """`packages` are the Python packages that may own a file: by default, the bundle's."""
    packages = packages or contents.allowed()
    installed = {_place(file.locate()): name for name in packages for file in metadata.files(name) or ()}
    owned: dict[str, list[str]] = defaultdict(list, {"pyinstaller": []})  # it makes the two programs themselves
    for entry in (*modules, *files):
        name, source, kind = entry
        if kind != "SYMLINK" and source not in (None, "-"):  # a namespace package has no source
            owner = installed.get(_place(source)) or _other_owner(name, Path(source))
            owned[owner] += [PurePath(name).as_posix()] if kind in ("BINARY", "EXTENSION", "DATA") else []
    found = {owner: _component(owner, sorted(names)) for owner, names in sorted(owned.items())}
    if bare := [name for name, each in found.items() if not any(part.texts for part in (each, *each.parts))]:
        raise BuildError(f"No licence text was found for {', '.join(bare)}. Add it to installer/licences.")
    binaries = (source for _, source, kind in files if kind in ("BINARY", "EXTENSION"))
    glibc = libraries.oldest_glibc(binaries) if sys.platform == "linux" else None
    path.write_bytes(msgspec.json.encode(Inventory(found.pop(_CASELIGHT), list(found.values()), glibc)))


def _other_owner(name: str, source: Path) -> str:
    """Of a file that none of the allowed Python packages installed."""
    if source.is_relative_to(resources.PACK):
        return _PACK
    for owner, (_, _, terms) in _BORROWED.items():
        if source.is_relative_to(terms.parent):
            return owner
    if any(source.is_relative_to(ROOT / folder) for folder in (*contents.PACKAGES, "installer")):
        return _CASELIGHT
    if re.match(r"(vcruntime|msvcp|concrt|ucrtbase|api-ms-win)", source.name, re.IGNORECASE):
        return _MICROSOFT
    standard = source.is_relative_to(sysconfig.get_path("stdlib"))
    # On Linux, Python's prefix may be /usr, which also holds the system's libraries.
    beside = sys.platform != "linux" and source.resolve().is_relative_to(Path(sys.base_prefix).resolve())
    if (
        ((standard or beside) and "site-packages" not in source.parts)
        or name == "base_library.zip"
        or name.startswith("libpython")
    ):
        return _PYTHON
    if source.parent.name == "localpycs":  # PyInstaller's own start-up modules
        return "pyinstaller"
    if sys.platform == "linux":
        # With a merged /usr, dpkg knows a library under only one of its two paths.
        pattern = "*" + str(source.resolve()).removeprefix("/usr")
        if answer := subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True).stdout:
            return f"deb:{answer.partition(': ')[0]}"
    raise BuildError(f"{source} would be in the bundle, but belongs to no known package.")


def _component(owner: str, files: list[str]) -> Component:
    if owner == _CASELIGHT:
        version = requirements.PROJECT["project"]["version"]
        return Component(owner, version, "application", None, "Apache-2.0", [_text(ROOT / "LICENSE")], files)
    if owner == _PACK:
        pack, texts = Pack.open(resources.PACK), [_text(_TEXTS / "Model.txt"), _text(_TEXTS / "Apache-2.0.txt")]
        name = pack.manifest.training["encoder"]
        base = Component(name, None, "machine-learning-model", f"pkg:huggingface/{name}", "Apache-2.0", texts)
        return Component("Caselight model pack", pack.name, "machine-learning-model", files=files, parts=[base])
    if owner in _BORROWED:
        version, licence, terms = _BORROWED[owner]
        return Component(owner, version, licence=licence, texts=[_text(terms)], files=files)
    if owner == _PYTHON:
        version = platform.python_version()
        text = _text(Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"), "LICENSE.txt"))
        return Component(owner, version, "platform", f"pkg:generic/python@{version}", "Python-2.0", [text], files)
    if owner == _MICROSOFT:
        text = "Copyright (C) Microsoft Corporation. Distributable Code under the Visual Studio licence terms."
        return Component(owner, texts=[text], files=files)
    return _debian(owner.removeprefix("deb:"), files) if owner.startswith("deb:") else _python_package(owner, files)


def _debian(package: str, files: list[str]) -> Component:
    query = ["dpkg-query", "--show", "--showformat=${Package} ${Version}", package]
    name, version = subprocess.check_output(query, text=True).split()
    text = _text(Path("/usr/share/doc", name, "copyright"))
    # Debian keeps the long licences once, and a copyright file only points to them.
    pointed = sorted({Path(path.rstrip(".")) for path in re.findall(r"/usr/share/common-licenses/[\w.-]+", text)})
    purl = f"pkg:deb/{platform.freedesktop_os_release()['ID']}/{name}@{quote(version)}"
    return Component(name, version, purl=purl, texts=[text, *map(_text, filter(Path.is_file, pointed))], files=files)


def _python_package(name: str, files: list[str]) -> Component:
    package = metadata.distribution(name)
    about, paths = package.metadata, package.files or []
    classified = [line.rpartition(" :: ")[2] for line in about.get_all("Classifier", []) if line.startswith("License")]
    declared = [*about.get_all("License-Expression", []), *about.get_all("License", []), *classified]
    texts = [
        _text(Path(str(path.locate())))
        for path in paths
        if _LICENCE_FILE.fullmatch(path.as_posix())
        and path.suffix not in (".py", ".pyc", ".pyi")
        and contents.is_wanted((str(path), "", "DATA"))
    ]
    parts = [*_embedded(name, files), *(_crates(paths) if files else ())]
    licence = next((each for each in declared if "\n" not in each), None)
    return Component(
        name, package.version, "library", f"pkg:pypi/{name}@{package.version}", licence, texts, files, parts
    )


def _embedded(package: str, files: list[str]) -> Iterator[Component]:
    for part in tomllib.loads(_text(_TEXTS / "embedded.toml")).get(package, ()):
        if any(fnmatch(file, part.get("files", "*")) for file in files):
            version = pkgutil.resolve_name(part["version"])() if "version" in part else None
            texts = [_text(_TEXTS / name) for name in part["texts"]]
            yield Component(part["name"], version, licence=part["licence"], texts=texts)


def _crates(paths: list[metadata.PackagePath]) -> Iterator[Component]:
    """A wheel that was built from Rust says in a bill of its own what was compiled in."""
    for path in (path for path in paths if path.parent.name == "sboms" and path.suffix == ".json"):
        for crate in json.loads(path.read_binary()).get("components", ()):
            if crate.get("purl", "").startswith("pkg:cargo/") and crate.get("scope") == "required":
                licence = next((each.get("expression") for each in crate.get("licenses", ())), None)
                yield Component(crate["name"], crate["version"], purl=crate["purl"].partition("?")[0], licence=licence)


def _place(path: object) -> str:
    return os.path.normcase(os.path.realpath(str(path)))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
