"""A stand-in for a Windows computer: Wine, in a folder that holds a Debian of its own."""

import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath
from tempfile import NamedTemporaryFile

from installer import BuildError
from installer.screen import Screen, virtual_screen

PYTHON, SOURCE, INNO_SETUP = (PureWindowsPath("C:/", name) for name in ("Python", "caselight", "InnoSetup"))
SYSTEM32 = PureWindowsPath("C:/windows/system32")
USER = "officer"
_PREFIX = "/wine"
_VARIABLES = {
    "PATH": "/usr/bin",
    "HOME": "/root",
    "USER": USER,
    "LANG": "en_US.UTF-8",
    "WINEPREFIX": _PREFIX,
    "WINEDEBUG": "-all",
    # Two libraries that `preparation` puts in take the place of Wine's. Nothing is to offer a download or a debugger.
    "WINEDLLOVERRIDES": "ucrtbase,mscms=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d",
}
# For what runs from the source. The installed program gets none of them.
_DEVELOPER = {"WINEPATH": f"{PYTHON / 'Library/bin'};{INNO_SETUP}", "PYTHONPATH": str(SOURCE)}


class Computer:
    def __init__(self, folder: Path, screen: Screen) -> None:
        self.folder, self.debian, self.screen = folder, folder / "debian", screen
        self.prefix = self.debian / _PREFIX[1:]  # Wine's word for one Windows, with its drive and its registry

    def path(self, windows: PureWindowsPath) -> Path:
        """Where a file of drive C is, seen from outside."""
        return self.prefix.joinpath("drive_c", *windows.parts[1:])

    def command(self, *words: object, within: PureWindowsPath | None = None, **variables: str) -> list[str]:
        """The command line that runs a program of that Debian. Its mounts are its own, and end with it."""
        root = shlex.quote(str(self.debian))
        mounts = "".join(f"mount --rbind /{name} {root}/{name} && " for name in ("dev", "proc", "sys"))
        folder = Path("/", self.path(within).relative_to(self.debian) if within else "")
        given = [
            f"{name}={value}" for name, value in (_VARIABLES | {"DISPLAY": self.screen.display} | variables).items()
        ]
        inside = ["env", "--ignore-environment", f"--chdir={folder}", *given, *map(str, words)]
        return ["unshare", "--mount", "sh", "-c", f'{mounts}exec chroot {root} "$@"', "sh", *inside]

    def linux(self, *words: object, **variables: str) -> None:
        subprocess.run(self.command(*words, within=None, **variables), check=True, stdout=subprocess.DEVNULL)

    def windows(
        self, *words: object, within: PureWindowsPath | None = None, quiet: bool = False, **variables: str
    ) -> str:
        """Runs a Windows program and returns what it prints. Unless `quiet`, that is shown as it comes."""
        command = self.command("wine", *words, within=within, **variables)
        # Not a pipe, which Wine's services would inherit and keep open.
        with NamedTemporaryFile() as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            follow = ["tail", "--follow", "--lines=+1", f"--pid={process.pid}", log.name]
            with nullcontext() if quiet else subprocess.Popen(follow):
                process.wait()
            printed = Path(log.name).read_text("utf-8", "replace")
        if process.returncode:
            raise BuildError(f"{printed * quiet}This failed under Wine: {' '.join(map(str, words))}")
        return printed

    def python(self, *words: object, **variables: str) -> None:
        self.windows(PYTHON / "python.exe", *words, within=SOURCE, quiet=False, **_DEVELOPER, **variables)


@contextmanager
def switched_on(folder: Path) -> Iterator[Computer]:
    """With a laptop's screen of its own. No Windows program outlasts it."""
    with virtual_screen(1366, 768) as screen:
        computer = Computer(folder, screen)
        try:
            yield computer
        finally:
            if computer.prefix.exists():
                subprocess.call(computer.command("wineserver", "--kill"))
