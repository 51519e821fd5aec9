"""The narrative, with its spans, their labels and the selected span's relations."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QLineF, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent, QPainter, QPaintEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame, QTextEdit

from app.review.reviewed_spans import ReviewedSpan
from resources.translations import tr
from ui import theme
from ui.panels import highlights
from ui.session import ReviewSession
from ui.widgets.offsets import Offsets


class NarrativeView(QTextEdit):
    link_wanted = Signal(object)

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._text: str | None = None
        self._offsets = Offsets("")
        self.hidden: set[str] = set()
        self.setAccessibleName(tr("Narrative"))
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        font = theme.scaled(self.font(), 1.12)
        font.setWordSpacing(1.5)
        self.setFont(font)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(theme.WIDE)
        session.changed.connect(self._show)
        session.selected.connect(self._reveal)

    @property
    def selection(self) -> tuple[int, int] | None:
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return None
        return self._offsets.from_qt(cursor.selectionStart()), self._offsets.from_qt(cursor.selectionEnd())

    @property
    def caret(self) -> int:
        return self._offsets.from_qt(self.textCursor().position())

    @property
    def spans(self) -> list[ReviewedSpan]:
        """Those that the legend lets through."""
        found = self._session.review.spans.by_id.values() if self._session.review else ()
        return [span for span in found if theme.FAMILY[span.type] not in self.hidden]

    def filter(self, family: str, shown: bool) -> None:
        self.hidden = self.hidden - {family} if shown else self.hidden | {family}
        self.viewport().update()

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """Where these characters lie in the viewport: a box for each line."""
        return list(self._boxes(self._offsets.to_qt(start), self._offsets.to_qt(end)))

    def span_at(self, point: QPoint) -> ReviewedSpan | None:
        place = self._place_at(point)
        near = [span for span in self.spans if span.entity.start <= place <= span.entity.end]
        hit = [
            m
            for m in near
            if any(box.adjusted(-2, -2, 2, 12).contains(point) for box in self.boxes(m.entity.start, m.entity.end))
        ]
        return min(hit, key=lambda span: len(span.words), default=None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)
        elif not self.selection:
            self._session.select(self.span_at(event.position().toPoint()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.selection:
            span = self.span_at(event.position().toPoint())
            if span and self._session.span and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.link_wanted.emit(span)
            else:
                self._session.select(span)

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = (self._place_at(QPoint(x, y)) for x, y in ((0, -40), (self.width(), self.height() + 40)))
        spans = [span for span in self.spans if span.entity.end >= first and span.entity.start <= last]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            highlights.paint_background(painter, self.boxes, self._session, spans, (first, last))
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.scaled(QApplication.font(), 0.75, bold=True))
            highlights.paint_foreground(painter, self.boxes, self._session, spans)
            painter.setPen(theme.colour("quiet"))
            for start, end in self._session.review.text.withdrawn if self._session.review else ():
                for box in self.boxes(max(start, first), min(end, last)) if start < last and end > first else ():
                    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))

    def _place_at(self, point: QPoint) -> int:
        return self._offsets.from_qt(self.cursorForPosition(point).position())

    def _boxes(self, start: int, end: int) -> Iterator[QRectF]:
        block, height = self.document().findBlock(start), self.fontMetrics().height()
        while block.isValid() and block.position() < end:
            origin, layout = self.document().documentLayout().blockBoundingRect(block).topLeft(), block.layout()
            first, last = max(start - block.position(), 0), min(end - block.position(), block.length() - 1)
            if first < last and layout.lineCount():
                for number in range(
                    layout.lineForTextPosition(first).lineNumber(),
                    layout.lineForTextPosition(last - 1).lineNumber() + 1,
                ):
                    line = layout.lineAt(number)
                    ends = (max(first, line.textStart()), min(last, line.textStart() + line.textLength()))
                    left, right = sorted(line.cursorToX(end)[0] for end in ends)  # type: ignore[index]
                    top = origin.y() + line.y() + line.ascent() - self.fontMetrics().ascent()
                    yield QRectF(origin.x() + left, top - self.verticalScrollBar().value(), right - left, height)
            block = block.next()

    def _show(self) -> None:
        text = self._session.review.text.text if self._session.review else ""
        if text != self._text:
            self._text, self._offsets = text, Offsets(text)
            self.setPlainText(self._offsets.shown)
            # Room under each line for the labels.
            spacing = QTextBlockFormat()
            spacing.setLineHeight(
                self.fontMetrics().height() * 0.9, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value
            )
            cursor = QTextCursor(self.document())
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.mergeBlockFormat(spacing)
            self._style(cursor)
        self.setPlaceholderText(
            tr("This case has no narrative. To give it one, choose Add a follow-up in the Case menu.")
            * bool(self._session.review)
        )
        self.viewport().update()

    def _style(self, cursor: QTextCursor) -> None:
        """Headings stand out, and an empty line takes little room."""
        heading, thin = QTextCharFormat(), QTextBlockFormat()
        heading.setFontWeight(QFont.Weight.Bold)
        thin.setLineHeight(6, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        cursor.beginEditBlock()
        for piece in self._session.review.text.pieces if self._session.review else ():
            cursor.setPosition(self._offsets.to_qt(piece.start))
            cursor.setPosition(self._offsets.to_qt(piece.body), QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(heading)
        for empty in re.finditer("\n(?=\u200b?\n)", self._offsets.shown):
            cursor.setPosition(self._offsets.to_qt(empty.end()))
            cursor.mergeBlockFormat(thin)
        cursor.endEditBlock()

    def _reveal(self) -> None:
        span = self._session.span
        if spans := self._session.highlighted or ([(span.entity.start, span.entity.end)] if span else []):
            cursor = self.textCursor()
            cursor.setPosition(self._offsets.to_qt(spans[0][0]))
            self.setTextCursor(cursor)
            top, bar = self.cursorRect().top(), self.verticalScrollBar()
            if not 30 < top < self.viewport().height() - 60:
                bar.setValue(bar.value() + top - self.viewport().height() // 3)
        self.viewport().update()
