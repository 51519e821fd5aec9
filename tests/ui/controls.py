"""Finds the controls of any window, dialog or menu, and knows how each kind is worked with the mouse."""

import ast
import importlib
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDial,
    QLabel,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

import ui
from tests.ui import mouse
from ui.widgets.outline import Outline
from ui.widgets.row_list import RowList
from ui.widgets.sheet import Sheet

SOURCE = Path(ui.__file__).parent
_WHOLES = (QLineEdit, QComboBox, QAbstractSpinBox, QTabBar, QMenuBar, QMenu, QAbstractItemView)
_MOUSE_HANDLERS = {"mousePressEvent", "mouseReleaseEvent", "mouseDoubleClickEvent", "contextMenuEvent"}


@dataclass(frozen=True)
class Control:
    owner: str  # the class of the panel or dialog that holds it
    label: str
    widget: QWidget
    operate: Callable[[], object]
    usable: bool
    # It only sets a value, which a button then acts on.
    sets: bool = False
    # The line of the source that made it, for a link or a plain button.
    site: tuple[str, int] | None = None

    @property
    def name(self):
        return self.owner, re.sub(r"[\d,]+|&", "", self.label)


def widget_classes():
    """Every page, panel and dialog that the source defines, but for those that only serve as a base."""
    modules = [path.relative_to(SOURCE.parent).with_suffix("") for path in SOURCE.rglob("[!_]*.py")]
    found = [each for module in modules for each in vars(importlib.import_module(".".join(module.parts))).values()]
    return {each for each in found if isinstance(each, type) and issubclass(each, QWidget) and is_ours(each)}


def sites():
    """The lines of the source that make a link or a plain button, which may come only in some rare state."""
    return {
        (str(path), node.lineno)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and (getattr(node.func, "id", "") == "button" or any(each.arg == "follow" for each in node.keywords))
    }


def caller(depth):
    frame = sys._getframe(depth + 1)
    return frame.f_code.co_filename, frame.f_lineno


def is_ours(kind):
    return kind.__module__.startswith("ui.")


def widgets_of(top):
    return [top, *(each for each in top.findChildren(QWidget) if each.window() is top)]


def controls_of(top, usable_only=False):
    for widget in widgets_of(top):
        # Qt's own pieces of a control, such as a field's clear button. A table's cells lie on its viewport instead.
        if widget is not top and isinstance(widget.parentWidget(), _WHOLES):
            continue
        if isinstance(widget, QAbstractButton) and not widget.property("first_words"):
            widget.setProperty("first_words", widget.text())  # it is the same button when Pause turns into Resume
        usable = widget.isVisible() and widget.isEnabled()
        if (usable or not usable_only) and (ways := list(_ways(widget))):
            outers = mouse.parents(widget) if widget is not top else ()
            owner = next((type(each).__name__ for each in outers if is_ours(type(each))), "")
            for label, operate, more in ways:
                yield Control(owner, label, widget, operate, **{**more, "usable": more.get("usable", True) and usable})


def _ways(widget):
    name = widget.accessibleName()
    if isinstance(widget, QAbstractButton):
        more = {"sets": isinstance(widget, QCheckBox), "site": getattr(widget, "site", None)}
        yield (
            name or widget.property("first_words"),
            partial(_fired, widget.clicked, partial(mouse.click, widget)),
            more,
        )
    elif isinstance(widget, QComboBox):
        count = widget.count()
        # Of a long list, the ends stand for the rest.
        for at in range(count) if count <= 4 else (0, 1, count - 1):
            yield (
                f"{name}: option {'abcd'[min(at, 3)]}",
                partial(_fired, widget.activated, partial(mouse.choose, widget, at)),
                {"sets": True},
            )
    elif isinstance(widget, QAbstractSpinBox):
        step = partial(mouse.click, widget, QPoint(widget.width() - 6, 5))
        yield name, partial(_fired, widget.valueChanged, step), {"sets": True}
    elif isinstance(widget, QTabBar):
        for at in filter(widget.isTabVisible, range(widget.count())):
            yield widget.tabText(at), partial(mouse.click, widget, widget.tabRect(at).center()), {}
    elif isinstance(widget, QMenuBar | QMenu):
        for action in (each for each in widget.actions() if not each.isSeparator()):
            signal = action.menu().aboutToShow if action.menu() else action.triggered
            pick = partial(_pick, widget, action)
            yield action.text(), partial(_fired, signal, pick), {"usable": action.isEnabled() and action.isVisible()}
    elif isinstance(widget, Outline):
        for at, line in enumerate(widget.lines):
            if line.follow:
                follow = partial(_fired, widget.anchorClicked, partial(_follow, widget, at))
                yield f"{name}: {line.text[:10]}: {line.link}", follow, {"site": line.site}
    elif isinstance(widget, Sheet):
        yield from _cells(widget)
    elif isinstance(widget, RowList):
        yield from _rows(widget)
    elif isinstance(widget, QAbstractItemView):
        count = widget.model().rowCount() if widget.model() else 0
        for label, at in {"first": 0, "middle": count // 2, "last": count - 1}.items() if count else ():
            yield f"{name}: {label}", partial(_click_cell, widget, at), {"sets": True}
    elif is_ours(type(widget)) and _MOUSE_HANDLERS & vars(type(widget)).keys():
        inside = getattr(widget, "viewport", lambda: widget)()
        for label, how in {"left": {}, "right": {"button": mouse.RIGHT}, "double": {"twice": True}}.items():
            yield (
                f"{name}: {label} click",
                partial(mouse.click, inside, QPoint(40, min(34, inside.height() // 2)), **how),
                {},
            )
    elif isinstance(widget, QLineEdit | QPlainTextEdit | QTextEdit | QSlider | QDial):
        yield name, partial(mouse.click, widget), {"sets": True}
    elif isinstance(widget, QLabel):
        assert "href" not in widget.text(), "This test cannot yet find a link in a label"


def _rows(rows):
    """The rows share a name, so that one of them is tried."""
    for at in range(rows.model().rowCount()):
        yield f"{rows.accessibleName()}: row", partial(_click_row, rows, at), {}


def _cells(sheet):
    """Cells and buttons are named by their kind, so that one of each is tried."""
    for at, row in enumerate(sheet.rows):
        section = f"{sheet.accessibleName()}: {getattr(row.key, 'section', '')}{' heading' * row.heading}"
        for place, cell in enumerate(row.cells):
            if cell.key is not None:
                label = f"{section} {cell.kind} {getattr(cell.key, 'section', None) or type(cell.key).__name__}"
                yield label, partial(_fired, sheet.chosen, partial(_click_part, sheet, (at, place), twice=True)), {}
        for name in row.buttons:
            yield (
                f"{section} {name}",
                partial(_fired, sheet.pressed_button, partial(_click_part, sheet, (at, name))),
                {},
            )


def _click_part(sheet, position, twice=False):
    mouse.click(sheet.viewport(), mouse.in_sheet(sheet, position), twice=twice)


def _fired(signal, act):
    """A click that missed its control must not count as a test of it."""
    heard = []

    def hear(*_):
        heard.append(True)

    connection = signal.connect(hear)
    act()
    QWidget.disconnect(connection)
    assert heard, "the click did not reach it"


def _pick(menu, action):
    mouse.click(menu, menu.actionGeometry(action).center())


def _follow(outline, at):
    mouse.click(outline.viewport(), mouse.on_link(outline, at))


def _click_row(rows, at):
    mouse.click(rows.viewport(), mouse.in_row(rows, at), twice=True)


def _click_cell(view, at):
    view.scrollTo(index := view.model().index(at, 0))
    mouse.click(view.viewport(), view.visualRect(index).center())
