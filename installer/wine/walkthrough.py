"""Installs the program and does an officer's first job in its window, with the keys that an officer would press."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Any

from openpyxl import load_workbook
from PIL import Image, ImageDraw

import resources
from installer import BuildError
from installer.screen import until
from installer.wine.computer import SOURCE, USER, Computer
from installer.wine.preparation import LOCALES
from resources.translations import tr
from resources.translations.language import speaking

# Wine cannot install for one user.
_PROGRAM = PureWindowsPath("C:/Program Files/Caselight")
_MENU_ENTRY = PureWindowsPath("C:/ProgramData/Microsoft/Windows/Start Menu/Programs/Caselight.lnk")
_SILENTLY = ("/VERYSILENT", "/SUPPRESSMSGBOXES")
_DATA, _DOCUMENTS = (PureWindowsPath("C:/users", USER, name) for name in ("AppData/Local/Caselight", "Documents"))
_PASSPHRASE = "only for this check"
_FAX = "She had a rash after amoxicillin 500 mg on 12/03/2024."
_MAIN = "Workspace – Caselight"


def use(computer: Computer, languages: Iterable[str]) -> None:
    _expect(installers := list(computer.path(SOURCE / "dist").glob("*-setup.exe")), "an installer: build one first")
    computer.windows(SOURCE / "dist" / installers[0].name, *_SILENTLY, "/ALLUSERS")
    _expect(computer.path(_MENU_ENTRY).exists(), "an entry in the Start menu")
    for language in languages:
        print(f"-- {language}", flush=True)
        with speaking(language):
            _Officer(computer, language).work()
    computer.windows(_PROGRAM / "unins000.exe", *_SILENTLY)
    until("the program removed", lambda: not computer.path(_PROGRAM / "caselight.exe").exists())
    _expect(computer.path(_DATA / "Workspace").exists(), "the workspace after the program was removed")
    print(f"Look at the pictures in {computer.folder / 'pictures'}.")


class _Officer:
    def __init__(self, computer: Computer, language: str) -> None:
        self._computer, self._screen, self._language = computer, computer.screen, language
        self._documents = computer.path(_DOCUMENTS)

    def work(self) -> None:
        shutil.rmtree(self._computer.path(_DATA), ignore_errors=True)
        for earlier in self._documents.glob("*.xlsx"):
            earlier.unlink()
        with self._window():
            self._make_workspace()
            self._import()
            self._review()
            self._export()
            self._press("F1", then=tr("Manual"), picture="manual")
            self._press("alt+F4", then=_MAIN)
        self._cli("verify")

    def _make_workspace(self) -> None:
        self._press(then=tr("New workspace"), picture="start")
        self._screen.type(f"{_PASSPHRASE}\t{_PASSPHRASE}")
        self._press("Return", then=tr("Recovery key"))
        self._press("Escape", then=tr("Welcome to Caselight"), picture="settings")
        self._press("Escape", then=_MAIN)

    def _import(self) -> None:
        shutil.copy(resources.DEMO, self._documents / "reports.csv")
        page = Image.new("1", (1200, 200), 1)
        ImageDraw.Draw(page).text((60, 80), _FAX, font_size=36)
        page.save(self._documents / "fax.tif", compression="group4")
        for name in ("reports.csv", "fax.tif"):
            self._press("ctrl+o", then=tr("Import"))
            self._screen.type(str(_DOCUMENTS / name))
            self._submit(tr("Import"), picture="import")
            self._submit(tr("Import"), picture="imported")
            self._press("Escape", then=_MAIN)
        until("the analysis", lambda: {case["analysis"] for case in self._cases()} == {"analysed"}, 600, 10)
        _expect(_FAX in [case["narrative"] for case in self._cases()], "the fax's words in a case")

    def _review(self) -> None:
        self._press("F2", then=_MAIN, picture="inbox")
        self._press("F5", then=_MAIN, picture="case")
        self._press("ctrl+shift+a", then=None)
        self._press("Return", then=_MAIN)
        # The fatal reaction and the date of death are never accepted with the rest.
        self._press("a", "a", "s", then=_MAIN, picture="reviewed")
        self._press("ctrl+Return", then=_MAIN, picture="signed")
        _expect("signed_off" in [case["status"] for case in self._cases()], "a signed case")

    def _export(self) -> None:
        self._press("ctrl+e", then=tr("Export"))
        self._press("Home", "Down", "Down", then=tr("Export"), picture="export")
        self._submit(tr("Export"), picture="exported")
        self._press("Escape", then=_MAIN)
        _expect(workbooks := list(self._documents.glob("*.xlsx")), "a workbook in Documents")
        _expect(load_workbook(workbooks[0])["Reactions"].max_row > 1, "the case's reactions in the workbook")

    @contextmanager
    def _window(self) -> Iterator[None]:
        # LANG sets Wine's language. Windows has no such variable, so the program must not see it.
        start = ("wine", "cmd", "/c", "set", "LANG=&&", "caselight.exe")
        command = self._computer.command(*start, within=_PROGRAM, LANG=f"{LOCALES[self._language]}.UTF-8")
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as window:
            try:
                yield
                self._screen.press("ctrl+q")
                _expect(window.wait(120) == 0, "the window end without a fault")
            except BaseException:
                self._keep_picture("failure")
                window.kill()
                raise

    def _press(self, *keys: str, then: str | None, picture: str = "") -> None:
        """Waits for the window with that title, or with None for any dialog."""
        self._screen.press(*keys)
        if then:
            until(then, lambda: self._screen.title().startswith(then))
        else:
            until("a dialog", lambda: self._screen.title() not in ("", _MAIN))
        time.sleep(2)  # a window has its title before it takes keys
        if picture:
            self._keep_picture(picture)

    def _submit(self, title: str, picture: str = "") -> None:
        """What follows has the same title as this dialog."""
        asking = self._screen.xdotool("getactivewindow")
        self._screen.press("Return")
        until("the dialog close", lambda: self._screen.xdotool("getactivewindow") != asking)
        self._press(then=title, picture=picture)

    def _keep_picture(self, name: str) -> None:
        (folder := self._computer.folder / "pictures").mkdir(exist_ok=True)
        self._screen.picture().save(folder / f"{self._language}-{name}.png")

    def _cases(self) -> list[dict[str, Any]]:
        # Among them, ONNX Runtime says that Wine has no graphics card.
        return [json.loads(line) for line in self._cli("list", "--json").splitlines() if line.startswith("{")]

    def _cli(self, *words: str) -> str:
        command = (_PROGRAM / "caselight-cli.exe", *words, "-w", _DATA / "Workspace")
        return self._computer.windows(*command, quiet=True, CASELIGHT_PASSPHRASE=_PASSPHRASE)


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise BuildError(f"Did not find {what}.")
