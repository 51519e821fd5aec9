"""Plain text on a PDF page. Text is drawn as characters, so nothing in it is ever read as markup."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

# Every PDF reader supplies Helvetica and Symbol, and maps this Korean face to one of its own. Vera comes with
# ReportLab, and adds a few accented letters.
_KOREAN = "HYGothic-Medium"
_VERA = TTFont("Vera", "Vera.ttf")
pdfmetrics.registerFont(UnicodeCIDFont(_KOREAN))
pdfmetrics.registerFont(_VERA)
_ENCODINGS = {"Helvetica": "cp1252", "Symbol": "symbol", _KOREAN: "cp949"}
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


def draw(canvas: Canvas, x: float, y: float, line: str, size: float) -> None:
    pen = canvas.beginText(x, y)
    for font, run in groupby(line, _font):
        pen.setFont(font, size)
        pen.textOut("".join(run))
    canvas.drawText(pen)


@cache
def _font(character: str) -> str:
    if unicodedata.category(character).startswith("C"):
        return ""
    fonts = [font for font, encoding in _ENCODINGS.items() if _encodes(character, encoding)]
    if "Helvetica" not in fonts and ord(character) in _VERA.face.charToGlyph:
        return "Vera"
    return fonts[0] if fonts else ""


def _encodes(character: str, encoding: str) -> bool:
    try:
        character.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True


@cache
def _width(character: str) -> float:
    return float(pdfmetrics.stringWidth(character, _font(character), 1))
