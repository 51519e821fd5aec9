"""One page of the manual, and the way back to those before it. It loads nothing but the manual's own files."""

import re
from collections.abc import Sequence
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRegularExpression, Qt, QUrl, Signal
from PySide6.QtGui import QFontDatabase, QImage, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

import resources
from resources.translations import tr
from ui import theme
from ui.manual import pages

_WIDEST = 860  # longer lines are hard to follow
_SHRUNK = 0.85  # so that the picture of a dialog is not taken for the dialog
_STYLE = Template("""
    h1, h2, h3 { font-weight: 600; }
    h1 { font-size: xx-large; margin-bottom: 10px; }
    h2 { font-size: x-large; margin-top: 24px; margin-bottom: 6px; }
    h3 { font-size: large; margin-top: 18px; margin-bottom: 4px; }
    p { margin-top: 8px; margin-bottom: 8px; }
    p.text, li { line-height: 125%; }
    li { margin-bottom: 3px; }
    strong { font-weight: 600; }
    a { color: $accent; }
    code { font-family: "$fixed"; background-color: $hover; }
    pre { font-family: "$fixed"; background-color: $hover; white-space: pre-wrap; }
    table { border-collapse: collapse; margin-top: 8px; margin-bottom: 8px; }
    th { text-align: left; font-weight: 600; background-color: $window; }
    th, td { padding: 5px 8px; border: 1px solid $line; }
    img { max-width: 100%; }
""")


class _Place(NamedTuple):
    address: str
    top: int  # the first character in sight, which stays the same at another width


class ManualBrowser(QTextBrowser):
    turned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.address = ""
        self.earlier: list[_Place] = []
        self.later: list[_Place] = []
        self._marked: Sequence[str] = ()
        self.setAccessibleName(tr("Manual"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setOpenLinks(False)
        self.document().setDocumentMargin(theme.WIDE)
        self.document().setIndentWidth(24)
        self.anchorClicked.connect(lambda url: self.go(url.toString()))

    @property
    def page(self) -> str:
        return self.address.partition("#")[0]

    def go(self, address: str) -> None:
        page, _, anchor = address.partition("#")
        if page not in pages.all_pages():
            return
        if self.address and address != self.address:
            self.earlier.append(self._place())
            self.later.clear()
        self._show(address)
        self.scrollToAnchor(anchor) if anchor else self.verticalScrollBar().setValue(0)

    def backward(self) -> None:
        self._step(self.earlier, self.later)

    def forward(self) -> None:
        self._step(self.later, self.earlier)

    def mark(self, words: Sequence[str]) -> None:
        """Lights each word that begins with one of these, on this page and the next ones."""
        self._marked, found, lit = words, [], QTextCharFormat()
        lit.setBackground(theme.colour("lit"))
        for word in words:
            pattern, cursor = QRegularExpression(rf"(*UCP)\b{QRegularExpression.escape(word)}"), QTextCursor()
            while not (cursor := self.document().find(pattern, cursor)).isNull():
                found.append(selection := QTextEdit.ExtraSelection())
                selection.cursor, selection.format = cursor, lit
        self.setExtraSelections(found)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """A picture is scaled here, since Qt's own scaling would make its words unreadable."""
        picture, ratio = QImage(str(resources.DOCS / "images" / QUrl(name).fileName())), self.devicePixelRatioF()
        if not picture.isNull():
            width = min(_SHRUNK * picture.width(), _WIDEST - 2 * theme.WIDE)
            picture = picture.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture

    def resizeEvent(self, event: QResizeEvent) -> None:
        spare = max(self.width() - self.verticalScrollBar().sizeHint().width() - _WIDEST, 0)
        self.setViewportMargins(spare // 2, 0, spare - spare // 2, 0)
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.address:
            self._return_to(self._place())

    def _step(self, source: list[_Place], target: list[_Place]) -> None:
        if source:
            target.append(self._place())
            self._return_to(source.pop())

    def _place(self) -> _Place:
        return _Place(self.address, self.cursorForPosition(self.viewport().rect().topLeft()).position())

    def _return_to(self, place: _Place) -> None:
        self._show(place.address)
        cursor, bar = QTextCursor(self.document()), self.verticalScrollBar()
        cursor.setPosition(place.top)
        bar.setValue(bar.value() + self.cursorRect(cursor).top() if place.top else 0)

    def _show(self, address: str) -> None:
        self.address = address
        colours = {name: theme.colour(name).name() for name in ("accent", "hover", "window", "line")}
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.document().setDefaultStyleSheet(_STYLE.substitute(colours, fixed=fixed))
        # Qt would stretch a picture's line as it does a line of text.
        self.setHtml(re.sub(r"<p>(?!<img)", '<p class="text">', pages.html(self.page)))
        self.document().size()  # lays the whole page out, so that it can be scrolled at once
        self.mark(self._marked)
        self.turned.emit()
