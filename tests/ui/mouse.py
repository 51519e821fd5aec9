"""Mouse events that enter at the window, as the system's do. Qt finds what lies under them, or that a dialog blocks."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QScrollArea, QTableWidget

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


def settle():
    for _ in range(2):
        QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def aim(widget, point=None):
    """Scrolls to a widget and moves onto it. Gives its window, and the point in that."""
    if point is None:
        point = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
        for outer in parents(widget):
            if isinstance(outer, QScrollArea):
                outer.ensureWidgetVisible(widget, 0, 0)
            elif isinstance(outer, QTableWidget):
                outer.scrollTo(outer.indexAt(widget.mapTo(outer.viewport(), point)))
    else:
        for area in (e for e in parents(widget) if isinstance(e, QScrollArea) and e.widget().isAncestorOf(widget)):
            area.ensureVisible(*widget.mapTo(area.widget(), point).toTuple(), 0, 8)
    top = widget.window()
    QTest.mouseMove(top.windowHandle(), where := widget.mapTo(top, point))
    return top, where


def click(widget, point=None, button=LEFT, twice=False):
    top, where = aim(widget, point)
    (QTest.mouseDClick if twice else QTest.mouseClick)(
        top.windowHandle(), button, Qt.KeyboardModifier.NoModifier, where
    )
    settle()


def wheel(widget, notches):
    top, where = aim(widget)
    QTest.wheelEvent(top.windowHandle(), QPointF(where), QPoint(0, 120 * notches))
    settle()


def choose(box, index):
    aim(box)
    click(box, QPoint(box.width() - 8, box.height() // 2))
    view = box.view()
    assert view.isVisible(), "the list did not open"
    view.scrollTo(wanted := view.model().index(index, 0))
    # Far from the arrow, since Qt takes a release where the list was opened for the end of that same click.
    click(view.viewport(), QPoint(5, view.visualRect(wanted).center().y()))


def in_row(rows, position):
    """The point of a row's words."""
    rows.scrollTo(index := rows.model().index(position, 0))
    return QPoint(40, rows.visualRect(index).center().y())


def place_of(sheet, words, label=None):
    """The first cell with these words or, with a `label`, that cell of its row. An icon's name gives a button."""
    at, place = next(
        (at, place) for at, row in enumerate(sheet.rows) for place, cell in enumerate(row.cells) if cell.text == words
    )
    if label in sheet.rows[at].buttons:
        return at, label
    return at, place if label is None else [cell.label for cell in sheet.rows[at].cells].index(label)


def in_sheet(sheet, position):
    """The point of a cell or a button, which is scrolled into sight."""
    area, bar = sheet.area_of(position), sheet.verticalScrollBar()
    bar.setValue(bar.value() + min(area.top(), max(area.bottom() - sheet.viewport().height(), 0)))
    return sheet.area_of(position).topLeft() + QPoint(10, 8)


def click_cell(sheet, words, label=None, **how):
    click(sheet.viewport(), in_sheet(sheet, place_of(sheet, words, label)), **how)


def right_click(widget, point):
    """The system follows the click with its own event for the menu."""
    click(widget, point, RIGHT)
    if not QApplication.activePopupWidget():
        asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, asked)


def pick(*labels):
    """From the menu that is open, and from those under it."""
    for label in labels:
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text().removeprefix("&").startswith(label))
        click(menu, menu.actionGeometry(action).center())


def on_link(outline, index):
    """The point of the link on this line."""
    block = outline.document().begin()
    while block.isValid():
        for part in block.begin():
            if part.fragment().charFormat().anchorHref() == str(index):
                cursor = QTextCursor(outline.document())
                cursor.setPosition(part.fragment().position() + 1)
                outline.setTextCursor(cursor)
                outline.ensureCursorVisible()
                return outline.cursorRect().center()
        block = block.next()
    raise AssertionError(f"Line {index} has no link")


def parents(widget):
    while widget := widget.parentWidget():
        yield widget
        if widget.isWindow():
            return
