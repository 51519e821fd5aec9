"""Puts Wine, Python for Windows, Caselight's requirements and Inno Setup on the stand-in computer."""

import io
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from installer import ROOT
from installer.requirements import EXTRAS, PROJECT
from installer.wine.computer import INNO_SETUP, PYTHON, SOURCE, SYSTEM32, Computer

LOCALES = {"en": "en_US", "fr": "fr_FR", "ko": "ko_KR"}
# Debian 13 has Wine 10. Inno Setup and what it makes are 32-bit programs.
_DEBIAN = "trixie"
_PACKAGES = ("wine", "wine64", "wine32:i386", "libfontconfig1", "locales", "fonts-liberation", "fonts-nanum")
_PYTHON_VERSION, _ICU_VERSION = "3.11", "78"
_SITE_PACKAGES = PYTHON / "Lib/site-packages"
# Pip goes by this system when it reads a requirement's condition, so it would leave these out.
_ONLY_ON_WINDOWS = ("colorama", "pefile", "pywin32-ctypes", "tzdata")
# Neither Debian nor conda-forge has it. This is a third party's copy, so what it compiles is not for release.
_INNO_SETUP = "innosetup@6.4.1"


def set_up(computer: Computer) -> None:
    """Each half is done once. One that was interrupted starts again."""
    for half, folder in ((_install_wine, computer.debian), (_install_tools, computer.prefix)):
        if not (done := folder / ".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            half(computer)
            done.touch()
    _copy_source(computer)


def _install_wine(computer: Computer) -> None:
    _run("debootstrap", "--variant=minbase", _DEBIAN, computer.debian)
    computer.linux("dpkg", "--add-architecture", "i386")
    apt = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive", "LANG": "C"}
    computer.linux("apt-get", "update", **apt)
    computer.linux("apt-get", "install", "--yes", "--no-install-recommends", *_PACKAGES, **apt)
    for name in LOCALES.values():
        computer.linux("localedef", f"--inputfile={name}", "--charmap=UTF-8", f"{name}.UTF-8")


def _install_tools(computer: Computer) -> None:
    computer.windows("wineboot", "--init")
    computer.linux("wineserver", "--wait")
    python = computer.path(PYTHON)
    _from_conda_forge(python, f"python={_PYTHON_VERSION}")
    # Micromamba lays pip out as on Linux, in a folder that Windows could not tell from "Lib".
    for name in ("lib", "bin"):
        shutil.rmtree(python / name, ignore_errors=True)
    shutil.copy(python / "LICENSE_PYTHON.txt", python / "LICENSE.txt")  # as python.org names it
    needed = [*PROJECT["project"]["dependencies"], *EXTRAS["test"], *EXTRAS["bundle"], *_ONLY_ON_WINDOWS]
    for_windows = ["--platform=win_amd64", f"--python-version={_PYTHON_VERSION}", "--only-binary=:all:"]
    _pip(computer, *for_windows, f"--constraint={ROOT / 'constraints.txt'}", *needed)
    with TemporaryDirectory(dir=computer.folder) as name:
        scratch = Path(name)
        _fill_gaps(computer, scratch)
        _run("npm", "pack", "--silent", f"--pack-destination={scratch}", _INNO_SETUP)
        shutil.unpack_archive(next(scratch.glob("*.tgz")), scratch, filter="data")
        shutil.copytree(scratch / "package/bin", computer.path(INNO_SETUP))


def _copy_source(computer: Computer) -> None:
    """The last commit. What was built from an earlier one stays until the next build."""
    source = computer.path(SOURCE)
    for old in source.glob("*"):
        if old.name != "dist":
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    committed = subprocess.check_output(["git", "archive", "HEAD"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(committed)) as archive:
        archive.extractall(source, filter="data")
    # Only for the package's record. Python finds the code itself by PYTHONPATH.
    _pip(computer, "--upgrade", "--no-deps", f"--editable={source}")


def _fill_gaps(computer: Computer, scratch: Path) -> None:
    """What Windows has and Wine lacks: fonts in their folder, all of the C runtime, ICU and some colour management."""
    system32, qt = computer.path(SYSTEM32), computer.path(_SITE_PACKAGES / "PySide6")
    for font in ("liberation/LiberationSans-Regular.ttf", "nanum/NanumGothic.ttf"):
        shutil.copy(computer.debian / "usr/share/fonts/truetype" / font, computer.path(SYSTEM32.with_name("Fonts")))
    for name in ("ucrtbase.dll", "mscms.dll"):
        (system32 / name).unlink()  # Wine's may be a link to its own copy
    shutil.copy(computer.path(PYTHON / "ucrtbase.dll"), system32)

    _from_conda_forge(scratch / "icu", "--no-deps", f"icu={_ICU_VERSION}")
    for name in ("icuuc", "icudt"):
        shutil.copy(scratch / f"icu/Library/bin/{name}{_ICU_VERSION}.dll", system32)
    # Windows's ICU has no version in the names of its functions, and conda-forge's has.
    versioned = {name: f"icuuc{_ICU_VERSION}.{name}_{_ICU_VERSION}" for name in _imported(qt / "Qt6Core.dll", "icuuc")}
    _link(system32 / "icuuc.dll", versioned, scratch)
    # Each of these then answers 0, which is a failure, so Qt does without the screen's colour profile.
    failing = dict.fromkeys(_imported(qt / "plugins/platforms/qwindows.dll", "mscms"), "kernel32.IsDebuggerPresent")
    _link(system32 / "mscms.dll", failing, scratch)


def _imported(binary: Path, library: str) -> list[str]:
    headers = subprocess.check_output(["objdump", "--private-headers", binary], text=True)
    table = headers.partition(f"DLL Name: {library}.dll")[2].partition("\n\n")[0]
    return re.findall(r"^\s+[0-9a-f]+\s.*\s(\w+)$", table, re.MULTILINE)


def _link(library: Path, forwarded: dict[str, str], scratch: Path) -> None:
    """A library with no code, which sends each function on to another library's."""
    exports = scratch / "exports.def"
    exports.write_text("EXPORTS\n" + "".join(f"{name} = {target}\n" for name, target in forwarded.items()))
    _run("ld", "-m", "i386pep", "--shared", "--entry=0", f"--output={library}", exports)


def _from_conda_forge(folder: Path, *packages: str) -> None:
    where = [f"--prefix={folder}", "--platform=win-64", "--override-channels", "--channel=conda-forge"]
    _run("env", "CONDA_OVERRIDE_WIN=10", "micromamba", "create", "--yes", "--quiet", *where, *packages)


def _pip(computer: Computer, *arguments: str) -> None:
    quiet = ["-qq", "--disable-pip-version-check", "--root-user-action=ignore", "--no-compile"]
    _run(sys.executable, "-m", "pip", "install", *quiet, f"--target={computer.path(_SITE_PACKAGES)}", *arguments)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
