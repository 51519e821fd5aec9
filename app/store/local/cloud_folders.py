"""Folders that a cloud service synchronises. It copies a database and its log apart, and patients' data with them."""

import os
import tomllib
import unicodedata
from functools import cache
from pathlib import Path, PurePath

import msgspec

from app.errors import UserError
from app.store.local import cipher
from resources.translations import tr

# With macOS's "Desktop & Documents Folders" on, these keep their paths, and iCloud's own folder links to them.
_ICLOUD, _ICLOUD_FOLDERS = "Library/Mobile Documents/com~apple~CloudDocs", ("Desktop", "Documents")


class _Service(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()

    def has_its_top_at(self, folder: Path) -> bool:
        plain = PurePath(unicodedata.normalize("NFC", str(folder)).casefold())
        # Unlike pathlib's, these tests do not raise for a folder that may not be read.
        return (
            any(map(plain.match, self.names))
            or any(os.path.isfile(folder / name) for name in self.files)  # noqa: PTH113
            or any(os.path.isdir(folder / name) for name in self.folders)  # noqa: PTH112
            or any(Path(top).resolve() == folder for top in map(os.environ.get, self.variables) if top)
        )


class CloudFolderError(UserError):
    """A workspace is in such a folder already."""

    def __init__(self, folder: Path, service: str) -> None:
        super().__init__(
            tr("{cause} Move it: caselight-cli move -w WORKSPACE NEW_FOLDER", cause=_danger(folder, service))
        )
        self.service = service


def refuse(folder: Path) -> None:
    if service := service_of(folder):
        if os.path.isfile(folder / cipher.FILE):  # noqa: PTH113
            raise CloudFolderError(folder, service)
        raise UserError(
            tr("{cause} Choose a folder that stays on this computer's own disk.", cause=_danger(folder, service))
        )


def service_of(folder: Path) -> str | None:
    real = folder.resolve()
    above = (real, *real.parents)
    if any(each.name in _ICLOUD_FOLDERS and os.path.lexists(each.parent / _ICLOUD / each.name) for each in above):
        return "iCloud"
    return next((name for name, service in _services().items() if any(map(service.has_its_top_at, above))), None)


def _danger(folder: Path, service: str) -> str:
    return tr(
        "{folder} is in a folder that {service} synchronises, where a workspace would be damaged.",
        folder=folder,
        service=service,
    )


@cache
def _services() -> dict[str, _Service]:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), dict[str, _Service])
