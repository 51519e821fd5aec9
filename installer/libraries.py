"""Which shared libraries a Linux bundle brings, and which it takes from the desktop that it runs on."""

import re
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import PurePath

from installer import BuildError, Entry

# Every desktop has these, and its own drivers and settings need its own copies: an older libstdc++ in the bundle would
# keep a newer Vulkan driver from loading. `docs/reference/install.md` lists them.
FROM_THE_SYSTEM = re.compile(
    r"(ld-linux[\w-]*|lib(c|m|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s|z|zstd"
    r"|GL|EGL|X11|X11-xcb|xcb|xcb-(randr|render|shm|sync|xfixes)|wayland-(client|cursor)"
    r"|fontconfig|freetype|glib-2\.0|gthread-2\.0|dbus-1|cups))\.so[.\d]*"
)


def needed(files: list[Entry]) -> list[Entry]:
    """Drops the libraries that nothing loads or that the system has, and fails if one is in neither place."""
    binaries = [entry for entry in files if entry[2] in ("BINARY", "EXTENSION")]
    waiting = [entry for entry in binaries if not _is_only_linked(entry)]
    kept = set(waiting)
    while waiting:
        name, source, _ = waiting.pop()
        for library in re.findall(r"NEEDED +(\S+)", _headers(source)):
            if not FROM_THE_SYSTEM.fullmatch(library):
                copies = {entry for entry in binaries if PurePath(entry[0]).name == library}
                if not copies:
                    raise BuildError(f"{name} needs {library}, which is missing here. See docs/reference/install.md.")
                waiting += copies - kept
                kept |= copies
    return [entry for entry in files if entry in kept or entry not in binaries]


def oldest_glibc(binaries: Iterable[str]) -> str:
    """The newest release that any of them asks for, which is the oldest that the bundle starts on."""
    asked = (found for path in binaries for found in re.findall(r"\bGLIBC_2\.(\d+)", _headers(path)))
    return f"2.{max(map(int, asked))}"


def _is_only_linked(entry: Entry) -> bool:
    """The system's libraries, which lie in the top folder, and Qt's. Any other may be loaded by its path."""
    name = entry[0]
    return name.startswith("PySide6/Qt/lib/") or ("/" not in name and name.startswith("lib") and "python" not in name)


@cache
def _headers(path: str) -> str:
    return subprocess.check_output(["objdump", "--private-headers", path], text=True)
