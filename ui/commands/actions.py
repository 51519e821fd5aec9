"""A command is registered once, with its handler. That makes its menu entry, its shortcuts and its line of help."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar, QWidget

from inference.text.rule_files import merged
from resources.translations import tr
from ui import theme
from ui.widgets.outline import Line


class Scope(Flag):
    WINDOW = 0
    CASE = auto()  # acts on the open case, which must be in sight
    PANELS = auto()  # its keys act only in the case's panels, so that typing in a field never changes a span
    CONTEXT_MENU = auto()  # of the narrative
    KEEPS_TYPING = auto()  # leaves what is half typed in the form alone
    NOT_IN_DEMO = auto()
    REVIEW = CASE | PANELS
    SPAN = REVIEW | CONTEXT_MENU


@dataclass(frozen=True)
class Command:
    name: str
    label: str
    handler: Callable[[], object]
    keys: str = ""  # separated by spaces
    scope: Scope = Scope.WINDOW
    button: str = ""
    apart: bool = False  # a line above it in the menu
    icon: str = ""  # of the theme


Menus = dict[str, Sequence[Command]]  # by their names in _TITLES
_TITLES = {
    "file": tr("&File"),
    "edit": tr("&Edit"),
    "review": tr("&Review"),
    "case": tr("&Case"),
    "selection": tr("&Selection"),
    "workspace": tr("&Workspace"),
    "view": tr("&View"),
    "help": tr("&Help"),
}
# Korean puts the letter in brackets after the word.
_MNEMONIC = re.compile(r"\(&\w\)|&")


def build(window: QWidget, bar: QMenuBar, menus: Menus, run: Callable[[str], None]) -> dict[str, QAction]:
    actions = {}
    for name, commands in menus.items():
        menu = bar.addMenu(_TITLES[name])
        for command in commands:
            action = actions[command.name] = QAction(command.label, window)
            action.setIconText(command.button or command.label)
            if command.icon:
                action.setIcon(theme.icon(command.icon))
            action.setShortcuts([QKeySequence(key) for typed in command.keys.split() for key in _spellings(typed)])
            hint = f"{command.label.rstrip('…')} ({_shown(command.keys)})" if command.keys else command.label
            action.setToolTip(hint)
            action.setAutoRepeat(command.name.startswith(("next", "previous")))
            action.triggered.connect(lambda _=False, name=command.name: run(name))
            if command.apart:
                menu.addSeparator()
            menu.addAction(action)
    return actions


def restrict_shortcuts(actions: Sequence[QAction], panels: Sequence[QWidget]) -> None:
    for action in actions:
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    for panel in panels:
        panel.addActions(actions)


def key_lines(menus: Menus) -> Iterator[Line]:
    for name in ("review", "case", "selection", "edit", "file", "workspace", "view", "help"):
        yield Line(_MNEMONIC.sub("", _TITLES[name]), heading=True)
        yield from (Line(f"{_shown(each.keys)}\t{each.label.rstrip('…')}") for each in menus[name] if each.keys)
    yield Line(tr("In the narrative"), heading=True)
    yield Line("\t".join((_shown("Ctrl+Shift+Right"), tr("Select words, as in any text"))))
    yield Line("\t".join((tr("Ctrl+click"), tr("Link the selected words to those clicked"))))


def _shown(keys: str) -> str:
    return QKeySequence(keys.split()[0]).toString(QKeySequence.SequenceFormat.NativeText)


def _spellings(key: str) -> list[str]:
    """Also what the key types on other keyboards. No shortcut is a digit or a bracket: AZERTY has those on Shift."""
    return [key, *merged("words")["keys"].get(key, ())]
