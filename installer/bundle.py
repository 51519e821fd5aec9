"""Builds the bundle for this system into `dist`: an archive, its bill of materials and their checksums."""

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import PyInstaller.__main__

import resources
from installer import FOLDER, ROOT, BuildError, contents, icons, inventory, notices

MOST_BYTES = 350_000_000
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
VERSION = contents.PROJECT["project"]["version"]
SYSTEM = {"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]
NAME = f"caselight-{VERSION}-{SYSTEM}-{platform.machine().lower()}"
CHECKSUMS, BILL = "SHA256SUMS", "sbom.cdx.json"


def build() -> list[Path]:
    for folder in (WORK, DIST):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    icons.draw(WORK)
    folder = _freeze()
    _furnish(folder, inventory.read(WORK / inventory.FILE))
    packed = [_archive(folder), *([_windows_setup(folder)] if SYSTEM == "windows" else [])]
    for path in packed:
        check_size(path)
    made = [Path(shutil.move(path, DIST)) for path in packed]
    made.append(Path(shutil.copy(folder / BILL, DIST / f"{NAME}.cdx.json")))
    _write(DIST / f"{NAME}.sha256", notices.checksums(DIST, made))
    return sorted(DIST.iterdir())


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) >= MOST_BYTES:
        raise BuildError(f"{path} has {size / 1e6:.0f} MB, and must stay under {MOST_BYTES / 1e6:.0f}.")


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
            _write(folder / script.name, script.read_text(encoding="utf-8").replace("@GLIBC@", str(found.glibc)))
            (folder / script.name).chmod(0o755)
    _write(folder / "THIRD-PARTY-NOTICES.txt", notices.notices(found))
    _write(folder / BILL, notices.bill_of_materials(found))
    _write(folder / CHECKSUMS, notices.checksums(folder, folder.rglob("*")))


def _archive(folder: Path) -> Path:
    if SYSTEM == "windows":
        return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
    target = WORK / f"{NAME}.tar.gz"
    with tarfile.open(target, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=_for_anyone)
    return target


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Unpacked by an administrator, the files must not belong to whoever has the builder's user id there."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def _windows_setup(folder: Path) -> Path:
    if not (compiler := shutil.which("iscc")):
        raise BuildError("The Windows installer needs Inno Setup 6, with its iscc on the PATH.")
    values = {"Version": VERSION, "Bundle": folder, "Icon": WORK / "caselight.ico"}
    options = ["/Q", f"/O{WORK}", f"/F{NAME}-setup", *(f"/D{name}={value}" for name, value in values.items())]
    subprocess.run([compiler, *options, FOLDER / "windows" / "caselight.iss"], check=True)
    return WORK / f"{NAME}-setup.exe"


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    try:
        for result in build():
            print(f"{result.stat().st_size / 1e6:6.1f} MB  {result}")
    except BuildError as error:
        sys.exit(str(error))
