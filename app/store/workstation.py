"""The settings that name a computer's own devices and files. In a team, each workstation keeps its own."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from app.io.atomic_files import atomic_write
from app.settings import Settings

_OWN = ("device", "pack", "previous_pack", "schema", "watched_folder")
_FILE = "workstation.json"


def with_local_settings(folder: Path, shared: Settings) -> Settings:
    path = folder / _FILE
    return _with_own(shared, msgspec.json.decode(path.read_bytes(), type=Settings) if path.exists() else Settings())


def save_local_settings(folder: Path, settings: Settings) -> Settings:
    """Stores this workstation's part, and gives the part that the team shares."""
    with atomic_write(folder / _FILE) as file:
        file.write(msgspec.json.encode(_with_own(Settings(), settings)))
    return _with_own(settings, Settings())


def _with_own(settings: Settings, own: Settings) -> Settings:
    return replace(settings, **{name: getattr(own, name) for name in _OWN})
