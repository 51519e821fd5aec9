"""A follow-up letter on A4, with room to answer under each question."""

from typing import BinaryIO

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from app.export.pdf_text import draw, printable, wrap
from app.prose.letter import LetterText

_MARGIN, _SIZE, _LEADING, _INDENT, _RULED = 64, 10.5, 1.45, 20, 21
_LEFT, _RIGHT, _TOP = _MARGIN, A4[0] - _MARGIN, A4[1] - _MARGIN


def write_letter(letter: LetterText, out: BinaryIO) -> None:
    sheet = _Sheet(Canvas(out, pagesize=A4), letter.about[0])
    sheet.canvas.setTitle(letter.subject)
    sheet.canvas.setAuthor(letter.sender)
    sheet.canvas.setCreator("Caselight")
    if letter.sender:
        sheet.text(letter.sender, size=15)
        sheet.rule(_LEFT, 10)
    sheet.text("\n".join(letter.address), above=22)
    sheet.text(letter.date, above=12)
    sheet.text(letter.subject, above=18, size=12.5)
    sheet.text("\n".join(letter.about), above=4, size=9.5, grey=0.3)
    sheet.text(letter.greeting, above=16)
    sheet.text(letter.opening, above=8)
    for number, question in enumerate(letter.questions, 1):
        sheet.text(question, above=12, number=f"{number}.", keep=2 * _RULED)
        for _ in range(2):
            sheet.rule(_LEFT + _INDENT, _RULED)
    sheet.text(letter.reply, above=18, keep=80)
    sheet.text(letter.closing, above=8)
    sheet.text("\n".join(filter(None, (letter.signature, letter.sender))), above=22)
    sheet.finish_page()
    sheet.canvas.save()


class _Sheet:
    def __init__(self, canvas: Canvas, footer: str) -> None:
        self.canvas, self._footer, self._y = canvas, printable(footer)[0], _TOP

    def text(
        self, text: str, above: float = 0, size: float = _SIZE, grey: float = 0, number: str = "", keep: float = 0
    ) -> None:
        """`keep` is the room that must be left under it on the same page."""
        left = _LEFT + _INDENT * bool(number)
        lines = [line for _, line in wrap(printable(text)[0], _RIGHT - left, size)]
        self._y -= above
        self._make_room(min(len(lines), 6) * size * _LEADING + keep)
        for place, line in enumerate(lines):
            self._make_room(size * _LEADING)
            self._y -= size * _LEADING
            self.canvas.setFillGray(grey)
            if not place:
                draw(self.canvas, _LEFT, self._y, number, size)
            draw(self.canvas, left, self._y, line, size)

    def rule(self, left: float, above: float) -> None:
        self._make_room(above)
        self._y -= above
        self.canvas.setStrokeGray(0.72)
        self.canvas.setLineWidth(0.5)
        self.canvas.line(left, self._y, _RIGHT, self._y)

    def finish_page(self) -> None:
        self.canvas.setFillGray(0.4)
        draw(self.canvas, _LEFT, _MARGIN / 2, f"{self._footer}   ·   {self.canvas.getPageNumber()}", 8)
        self.canvas.showPage()
        self._y = _TOP

    def _make_room(self, height: float) -> None:
        if self._y - height < _MARGIN:
            self.finish_page()
