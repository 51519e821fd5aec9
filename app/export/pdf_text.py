"""Plain text on a PDF page. Text is drawn as characters, so nothing in it is ever read as markup."""

import io
import lzma
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

import resources

_PLAIN = str.maketrans({"\u2010": "-", "\u2011": "-", "\u00ad": None, "\u200b": None, "\ufeff": None})


def printable(text: str) -> tuple[str, set[str]]:
    """The text with "[U+1F600]" for each character that no font has, and those characters."""
    text = "\n".join(unicodedata.normalize("NFC", text).translate(_PLAIN).splitlines())
    text = re.sub(r"[^\S\n]", " ", text)
    missing = {character for character in set(text) - {"\n"} if not _font(character)}
    return text.translate({ord(character): f"[U+{ord(character):04X}]" for character in missing}), missing


def wrap(text: str, width: float, size: float) -> Iterator[tuple[int, str]]:
    """The lines of a printable text, each with the offset at which it starts. An over-long word is broken."""
    start = after_space = 0
    used = used_by_word = 0.0
    for at, character in enumerate(text):
        if character == "\n":
            yield start, text[start:at]
            start, used, used_by_word = at + 1, 0, 0
            continue
        advance = _width(character) * size
        while used + advance > width and character != " " and at > start:
            end = after_space if after_space > start else at
            yield start, text[start:end]
            start = end
            used = used_by_word = used_by_word if end < at else 0
        used, used_by_word = used + advance, used_by_word + advance
        if character == " ":
            after_space, used_by_word = at + 1, 0
    if start < len(text):
        yield start, text[start:]


def draw(canvas: Canvas, x: float, y: float, line: str, size: float, bold: bool = False) -> None:
    pen = canvas.beginText(x, y)
    for font, run in _runs(line, bold):
        pen.setFont(font, size)
        pen.textOut(run)
    canvas.drawText(pen)


def width_of(line: str, size: float, bold: bool = False) -> float:
    return sum(float(pdfmetrics.stringWidth(run, font, size)) for font, run in _runs(line, bold))


def _runs(line: str, bold: bool) -> Iterator[tuple[str, str]]:
    """Only Helvetica has a bold face."""
    for font, run in groupby(line, _font):
        yield "Helvetica-Bold" if bold and font == "Helvetica" else font, "".join(run)


@cache
def _font(character: str) -> str:
    if unicodedata.category(character).startswith("C"):
        return ""
    if _encodes(character, "cp1252"):
        return "Helvetica"
    embedded = (font.fontName for font in _embedded_fonts() if ord(character) in font.face.charToGlyph)
    return "Symbol" if _encodes(character, "symbol") else next(embedded, "")


@cache
def _embedded_fonts() -> tuple[TTFont, ...]:
    """A PDF reader need supply only Helvetica and Symbol. Vera comes with ReportLab, and adds accented letters."""
    korean = io.BytesIO(lzma.decompress(resources.KOREAN_FONT.read_bytes()))
    fonts = TTFont("Vera", "Vera.ttf"), TTFont("Korean", korean)
    for font in fonts:
        pdfmetrics.registerFont(font)
    return fonts


def _encodes(character: str, encoding: str) -> bool:
    try:
        character.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True


@cache
def _width(character: str) -> float:
    return float(pdfmetrics.stringWidth(character, _font(character), 1))
