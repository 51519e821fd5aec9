"""Reads a window as a person would: which words it shows, and which of them are cut off."""

import re
from collections import Counter
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QScrollArea,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QTextEdit,
)

from resources.translations import FOLDER, catalogue_files
from resources.translations.language import current_language

# What a title bar and a task bar leave of 1366x768.
WIDTH, HEIGHT = 1366, 720
# What the scenes hold besides their reports.
OTHER_DATA = (
    "Rash on abacavir. It has gone. Two patients developed a rash. One was a breast-fed infant.",
    "Please look at the dose. Why? Mine. Theirs. More. Tour. nothing reads so. soon.",
    "Caselight tester zoe yves test workspace site earlier",
)
# Paths, file names, tags, the parts of messages, and names that are the same in every language.
_NO_WORDS = re.compile(
    r"\S*[/\\]\S*[/\\]\S*|\S+\.[a-z]{3,4}\b|\{\w*\}|<[^>]*>"
    r"|English|Return|RECEIVER|train -w"
)
_TERMS = {"warfarin", "melena", "nausea", "abacavir", "cefaclor", "ramipril"}
_CELLS_READ = 40


class Cut(NamedTuple):
    kind: str
    words: str

    def __str__(self):
        return f"Cut off in a {self.kind}: {self.words!r}"


class Painted:
    """Listens to what Caselight's own widgets draw, and to what they shorten."""

    def __init__(self, monkeypatch):
        self._words, self._cut = [], []
        draw, elide = QPainter.drawText, QFontMetrics.elidedText

        def drawing(painter, *arguments):
            self._words.append(words := arguments[-1])
            if isinstance(area := arguments[0], QRect | QRectF) and len(arguments) == 3:
                needed = painter.boundingRect(area, arguments[1], words)
                if needed.width() > area.width() + 2:
                    self._cut.append(Cut("drawing", words))
            draw(painter, *arguments)

        def eliding(metrics, words, *arguments):
            if (shown := elide(metrics, words, *arguments)) != words:
                self._cut.append(Cut("drawing", words))
            self._words.append(words)
            return shown

        monkeypatch.setattr(QPainter, "drawText", drawing)
        monkeypatch.setattr(QFontMetrics, "elidedText", eliding)

    def on(self, top):
        self._words, self._cut = [], []
        return top.grab(), [words for words in self._words if "…" not in words], self._cut


def words_of(widget):
    yield from (widget.toolTip(), widget.accessibleName(), widget.accessibleDescription(), widget.windowTitle())
    if isinstance(widget, QLabel | QAbstractButton | QSpinBox):
        yield widget.text()
    elif isinstance(widget, QLineEdit | QPlainTextEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QTextEdit):
        yield from widget.toPlainText().splitlines()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QMenu | QMenuBar):
        yield from (action.text() for action in widget.actions())
    elif isinstance(widget, QHeaderView):
        yield from (_title(widget, at) for at in range(widget.count()))
    elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
        cells = (model.index(row, 0).siblingAtColumn(at) for row in range(_CELLS_READ) for at in range(12))
        roles = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole)
        yield from (str(cell.data(role) or "") for cell in cells if cell.isValid() for role in roles)


def clipped(widgets):
    for widget in widgets:
        kind, width_of = type(widget).__name__, widget.fontMetrics().horizontalAdvance
        if isinstance(widget, QLabel) and widget.wordWrap():
            longest = max(map(width_of, re.split(r"[ \n/-]", widget.text())))
            if widget.text() and (widget.heightForWidth(widget.width()) > widget.height() or longest > widget.width()):
                yield Cut(kind, widget.text())
        elif isinstance(widget, QLabel | QAbstractButton):
            if widget.text() and widget.sizeHint().width() > widget.width() + 2:
                yield Cut(kind, widget.text())
        elif isinstance(widget, QComboBox):
            widget.initStyleOption(option := QStyleOptionComboBox())
            room = widget.style().subControlRect(
                QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
            )
            if width_of(widget.currentText()) > room.width():
                yield Cut(kind, widget.currentText())
        elif isinstance(widget, QLineEdit):
            if not widget.text() and width_of(widget.placeholderText()) > widget.width() - 14:
                yield Cut(kind, widget.placeholderText())
        elif isinstance(widget, QTabBar):
            if widget.sizeHint().width() > widget.width():
                yield Cut(kind, " | ".join(map(widget.tabText, range(widget.count()))))
        elif type(widget) is QHeaderView and widget.orientation() == Qt.Orientation.Horizontal:
            for at in range(widget.count()):
                if not widget.isSectionHidden(at) and width_of(_title(widget, at)) > widget.sectionSize(at) - 16:
                    yield Cut(kind, _title(widget, at))
        elif isinstance(widget, QScrollArea) and widget.horizontalScrollBar().maximum():
            yield f"A page is wider than its place: {type(widget.parentWidget()).__name__}"


def too_large(top):
    size = top.size().expandedTo(top.minimumSizeHint())
    if size.width() > WIDTH or (size.height() > HEIGHT and not isinstance(top, QMenu)):  # a menu scrolls
        yield f"{type(top).__name__} needs {size.width()}x{size.height()}"


def shared_mnemonics(top):
    if isinstance(top, QMenu):
        labels = [action.text() for action in top.actions()]
    else:
        labels = [
            each.text() for each in top.findChildren(QAbstractButton) if each.isVisible() and each.window() is top
        ]
        labels += [action.text() for bar in top.findChildren(QMenuBar) for action in bar.actions()]
    letters = Counter(letter.lower() for label in labels for letter in re.findall(r"&(\w)", label))
    yield from (f"The mnemonic {letter} is used twice" for letter, count in letters.items() if count > 1)


def vocabulary(texts):
    plain = " ".join(_NO_WORDS.sub(" ", text.replace("&", "")) for text in texts)
    # Korean joins its particles to a word, and a run with a digit in it is an id.
    return {word for word in re.findall(r"[a-zà-ÿœ0-9_]{2,}", plain.lower()) if word.isalpha()}


def english_only():
    """The words of the English messages that no translation uses."""
    _, entries = catalogue_files.read(FOLDER / f"{current_language()}.po")
    return vocabulary(english for _, english, _ in entries) - vocabulary(e for _, _, forms in entries for e in forms)


def is_data(fault):
    """A report's own words can be of any length, so what holds them may be shortened."""
    return isinstance(fault, Cut) and bool(vocabulary([fault.words]) & _TERMS)


def _title(header, at):
    return str(header.model().headerData(at, header.orientation()) or "")
