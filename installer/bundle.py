"""Builds the bundle for this system into `dist`: an archive, its bill of materials and their checksums."""

import shutil
import subprocess
from pathlib import Path

import PyInstaller.__main__

import resources
from installer import FOLDER, ROOT, BuildError, download, icons, inventory
from installer.download import SYSTEM, VERSION, write_text

MOST_BYTES = 350_000_000
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
NAME = f"caselight-{download.RELEASE}"


def build() -> list[Path]:
    download.empty(WORK, DIST)
    icons.draw(WORK)
    folder = _freeze()
    _furnish(folder, inventory.read(WORK / inventory.FILE))
    packed = [download.archive(folder), *([_windows_setup(folder)] if SYSTEM == "windows" else [])]
    return download.publish(folder, packed, DIST, MOST_BYTES)


def _freeze() -> Path:
    frozen, folder = WORK / "frozen", WORK / NAME
    places = [f"--workpath={WORK}", f"--distpath={frozen}"]
    PyInstaller.__main__.run([str(FOLDER / "caselight.spec"), *places, "--log-level=WARN"])
    if SYSTEM == "macos":
        folder.mkdir()
        (frozen / "Caselight.app").rename(folder / "Caselight.app")
    else:
        (frozen / "caselight").rename(folder)
    return folder


def _furnish(folder: Path, found: inventory.Inventory) -> None:
    for name in ("LICENSE", "README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    if SYSTEM == "linux":
        shutil.copy(resources.ICON, folder / "caselight.svg")
        for script in (FOLDER / "linux").glob("*.sh"):
            write_text(folder / script.name, script.read_text(encoding="utf-8").replace("@GLIBC@", str(found.glibc)))
            (folder / script.name).chmod(0o755)
    download.seal(folder, found)


def _windows_setup(folder: Path) -> Path:
    if not (compiler := shutil.which("iscc")):
        raise BuildError("The Windows installer needs Inno Setup 6.4 or later, with its iscc on the PATH.")
    values = {"Version": VERSION, "Bundle": folder, "Icon": WORK / "caselight.ico"}
    options = ["/Q", f"/O{WORK}", f"/F{NAME}-setup", *(f"/D{name}={value}" for name, value in values.items())]
    subprocess.run([compiler, *options, FOLDER / "windows" / "caselight.iss"], check=True)
    return WORK / f"{NAME}-setup.exe"


if __name__ == "__main__":
    download.report(build)
