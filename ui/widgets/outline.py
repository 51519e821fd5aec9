"""A page of headings and lines, some of which lead somewhere."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser

from resources.translations import tr
from ui import theme


@dataclass(frozen=True)
class Line:
    text: str
    tone: str = "text"
    heading: bool = False
    # A second, quieter line, such as the reason.
    note: str | None = None
    link: str = ""
    follow: Callable[[], object] | None = None


class Outline(QTextBrowser):
    def __init__(self, name: str, lines: Iterable[Line] = ()) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(10)
        self.setTabStopDistance(160)
        self.anchorClicked.connect(self._follow)
        self.set_lines(lines)

    def set_lines(self, lines: Iterable[Line]) -> None:
        self.lines, place = list(lines), self.verticalScrollBar().value()
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for index, line in enumerate(self.lines):
            block = QTextBlockFormat()
            block.setTopMargin(14 if line.heading else 5)
            if index:
                cursor.insertBlock(block)
            cursor.insertText(line.text, _style(line.tone, line.heading))
            if line.follow:
                link = _style("accent")
                link.setAnchor(True)
                link.setAnchorHref(str(index))
                link.setFontUnderline(True)
                cursor.insertText("  " * bool(line.text), _style("text"))
                cursor.insertText(line.link or tr("Show"), link)
            if line.note:
                cursor.insertText(f"\u2028{line.note}", _style("quiet"))
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(place)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.set_lines(self.lines)

    def _follow(self, url: QUrl) -> None:
        if follow := self.lines[int(url.toString())].follow:
            follow()


def _style(tone: str, bold: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(theme.colour(tone))
    style.setFontWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return style
