"""A command is registered once, with its handler. That makes its menu entry, its shortcuts and its line of help."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar, QWidget

from inference.text.rule_files import merged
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


Menus = dict[str, Sequence[Command]]


def build(window: QWidget, bar: QMenuBar, menus: Menus, run: Callable[[str], None]) -> dict[str, QAction]:
    actions = {}
    for title, commands in menus.items():
        menu = bar.addMenu(title)
        for command in commands:
            action = actions[command.name] = QAction(command.label, window)
            action.setIconText(command.button or command.label)
            if command.icon:
                action.setIcon(theme.icon(command.icon))
            action.setShortcuts([QKeySequence(key) for typed in command.keys.split() for key in _spellings(typed)])
            action.setToolTip(f"{command.label.rstrip('…')} ({_shown(command)})" if command.keys else command.label)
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
    for title in ("&Review", "&Case", "&Selection", "&Edit", "&File", "&Workspace", "&View"):
        yield Line(title.removeprefix("&"), heading=True)
        yield from (Line(f"{_shown(command)}\t{command.label.rstrip('…')}") for command in menus[title] if command.keys)
    yield Line("In the narrative", heading=True)
    yield Line("Ctrl+Shift+Right\tSelect words, as in any text")
    yield Line("Ctrl+click\tLink the selected words to those clicked")


def _shown(command: Command) -> str:
    return QKeySequence(command.keys.split()[0]).toString(QKeySequence.SequenceFormat.NativeText)


def _spellings(key: str) -> list[str]:
    """Also what the key types on other keyboards. No shortcut is a digit or a bracket: AZERTY has those on Shift."""
    return [key, *merged("words")["keys"].get(key, ())]
