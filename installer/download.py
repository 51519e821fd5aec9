"""Packs a built folder for download: an archive with its notices, its bill of materials and their checksums."""

import platform
import shutil
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

from installer import BuildError, inventory, notices, requirements

VERSION = requirements.PROJECT["project"]["version"]
SYSTEM = {"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]
RELEASE = f"{VERSION}-{SYSTEM}-{platform.machine().lower()}"
CHECKSUMS, BILL = "SHA256SUMS", "sbom.cdx.json"


def empty(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)


def seal(folder: Path, found: inventory.Inventory) -> None:
    """The last step before the archive, since the checksums cover every file."""
    write_text(folder / "THIRD-PARTY-NOTICES.txt", notices.notices(found))
    write_text(folder / BILL, notices.bill_of_materials(found))
    write_text(folder / CHECKSUMS, notices.checksums(folder, folder.rglob("*")))


def publish(folder: Path, packed: list[Path], to: Path, most_bytes: int) -> list[Path]:
    for path in packed:
        check_size(path, most_bytes)
    made = [Path(shutil.move(path, to)) for path in packed]
    made.append(Path(shutil.copy(folder / BILL, to / f"{folder.name}.cdx.json")))
    write_text(to / f"{folder.name}.sha256", notices.checksums(to, made))
    return sorted(to.iterdir())


def check_size(path: Path, most_bytes: int) -> None:
    if (size := path.stat().st_size) >= most_bytes:
        raise BuildError(f"{path} has {size / 1e6:.0f} MB, and must stay under {most_bytes / 1e6:.0f}.")


def report(build: Callable[[], list[Path]]) -> None:
    try:
        for result in build():
            print(f"{result.stat().st_size / 1e6:6.1f} MB  {result}")
    except BuildError as error:
        sys.exit(str(error))


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def archive(folder: Path) -> Path:
    if SYSTEM == "windows":
        return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
    target = folder.with_name(f"{folder.name}.tar.gz")
    with tarfile.open(target, "w:gz", compresslevel=6) as packed:
        packed.add(folder, folder.name, filter=_for_anyone)
    return target


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Unpacked by an administrator, the files must not belong to whoever has the builder's user id there."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member
