"""Remembers how each GPU did in its self-test, in the user's cache folder. Nothing of any report is kept there."""

import hashlib
import os
import platform
import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

# A fault may pass without any upgrade that shows here.
FAULT_LASTS = 7 * 24 * 3600
# No portable call gives a driver's version, but installing one changes these.
_DRIVER_FOLDERS = ("/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d", "$SystemRoot/System32/DriverStore/FileRepository")
_DRIVER_SETTINGS = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH")


class Verdict(msgspec.Struct, frozen=True):
    fault: str | None
    time: float


class VerdictCache:
    """The verdict on one subject with today's system and drivers. A cache that cannot be used only costs a test."""

    def __init__(self, *subject: object) -> None:
        folders = [Path(os.path.expandvars(name)) for name in _DRIVER_FOLDERS]
        drivers = [folder.stat().st_mtime if os.access(folder, os.R_OK) else None for folder in folders]
        system = platform.release(), platform.version(), drivers, [os.environ.get(name) for name in _DRIVER_SETTINGS]
        self._path = _folder() / f"{hashlib.sha256(repr((subject, system)).encode()).hexdigest()[:32]}.json"

    def read(self) -> Verdict | None:
        try:
            verdict = msgspec.json.decode(self._path.read_bytes(), type=Verdict)
        except (OSError, msgspec.DecodeError):
            return None
        return verdict if verdict.fault is None or abs(time.time() - verdict.time) < FAULT_LASTS else None

    def write(self, fault: str | None) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(Verdict(fault, time.time())))

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def forget_all() -> None:
    shutil.rmtree(_folder(), ignore_errors=True)


def _folder() -> Path:
    return Path(os.environ.get("CASELIGHT_CACHE") or platformdirs.user_cache_path("caselight", False)) / "gpu-verdicts"
