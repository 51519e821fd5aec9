"""What a PDF page shows, and where: its words, pictures and drawn tick boxes. Lengths are in points."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from app.case.scans import GRID, ScannedWord
from app.intake.plain_text import SYMBOL_TRANSLATION

# PDFium marks a hyphen at a line's end with one of the first two. It gives a symbol font's own codes.
_CHARACTERS = {0xFFFE: "-", 0x02: "-"} | SYMBOL_TRANSLATION
_TYPED_BOXES = {"☐": False, "□": False, "☒": True, "☑": True}
# A program may write all the boxes of a line before its words, since they are in another font.
_BOXES_IN_A_RUN = re.compile(f"[{''.join(_TYPED_BOXES)}]\\s*" * 2)
_BOX_SIDES = (5.5, 20)
_BOX_SEGMENTS = (4, 5)
_MOST_BOXES = 300
_INK = 140  # of 255, which is white


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, other: "Area") -> bool:
        x, y = other.centre
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def is_level_with(self, other: "Area") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > 0.4 * min(self.height, other.height)

    def joined(self, other: "Area") -> "Area":
        return Area(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@dataclass(eq=False)
class Phrase:
    """Words of one line with no wide gap between them."""

    text: str
    area: Area


def text_of(page: pypdfium2.PdfPage) -> str:
    with closing(page.get_textpage()) as layer:
        return str(layer.get_text_range()).translate(_CHARACTERS).strip()


def phrases(page: pypdfium2.PdfPage, boxes: Sequence[Area] = ()) -> list[Phrase]:
    """Without the lines to write on and the characters inside `boxes`, which would join one label to the next."""
    found: list[Phrase] = []
    space = ""
    with closing(page.get_textpage()) as layer:
        for index in range(layer.count_chars()):
            code = raw.FPDFText_GetUnicode(layer, index)
            character = _CHARACTERS.get(code) or (chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0xFFFE else " ")
            if character.isspace() or character == "_":
                space = " "
                continue
            area = Area(*layer.get_charbox(index, loose=True))
            if any(box.holds(area) for box in boxes):
                continue
            last = found[-1] if found else None
            if (
                last
                and last.area.is_level_with(area)
                and -area.height < area.left - last.area.right < 0.9 * area.height
            ):
                last.text, last.area = last.text + space + character, last.area.joined(area)
            else:
                found.append(Phrase(character, area))
            space = ""
    return found


def pictures(page: pypdfium2.PdfPage) -> list[Area]:
    return [area for _, area in _objects(page, raw.FPDF_PAGEOBJ_IMAGE)]


def recognised_words(page: pypdfium2.PdfPage) -> tuple[ScannedWord, ...]:
    """The invisible text that a scanner's own recognition lays over the picture of a page."""
    modes = map(raw.FPDFTextObj_GetTextRenderMode, page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    if not pictures(page) or raw.FPDF_TEXTRENDERMODE_INVISIBLE not in modes:
        return ()

    def on_grid(x: float, y: float) -> tuple[int, int]:
        across, down = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(page, 0, 0, GRID, GRID, 0, x, y, across, down)
        return across.value, down.value

    found = []
    for phrase in phrases(page):
        area, step = phrase.area, phrase.area.width / len(phrase.text)
        for word in re.finditer(r"\S+", phrase.text):
            corners = (
                on_grid(area.left + step * word.start(), area.top),
                on_grid(area.left + step * word.end(), area.bottom),
            )
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            found.append(ScannedWord(word[0], left, top, right, bottom))
    return tuple(found)


def count_drawings(page: pypdfium2.PdfPage) -> int:
    return sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH]))


def drawn_boxes(page: pypdfium2.PdfPage) -> list[Area]:
    """The small outlined squares of a form that was printed to PDF, and so has no fields left."""
    found: list[Area] = []
    whole = Area(*page.get_bbox())
    for path, area in _objects(page, raw.FPDF_PAGEOBJ_PATH):
        is_square = _BOX_SIDES[0] <= area.width <= _BOX_SIDES[1] and abs(area.width - area.height) < 0.2 * area.width
        is_square &= whole.joined(area) == whole
        if is_square and len(found) < _MOST_BOXES and _is_outline(path) and not any(box.holds(area) for box in found):
            found.append(area)
    return found + list(_typed_boxes(page))[:_MOST_BOXES] if _BOXES_IN_A_RUN.search(text_of(page)) else found


def _typed_boxes(page: pypdfium2.PdfPage) -> dict[Area, bool]:
    """The boxes that are characters, and whether each is ticked."""
    with closing(page.get_textpage()) as layer:
        if not any(box in layer.get_text_range().translate(_CHARACTERS) for box in _TYPED_BOXES):
            return {}
        signs = ((at, chr(min(raw.FPDFText_GetUnicode(layer, at), 0xFFFF))) for at in range(layer.count_chars()))
        boxes = ((at, _TYPED_BOXES.get(sign.translate(_CHARACTERS))) for at, sign in signs)
        return {Area(*layer.get_charbox(at)): ticked for at, ticked in boxes if ticked is not None}


def is_ticked(page: pypdfium2.PdfPage, box: Area) -> bool:
    """A tick may be a character, a stroke or a picture, so the box's inside is looked at."""
    if (typed := _typed_boxes(page).get(box)) is not None:
        return typed
    rotation = page.get_rotation()
    page.set_rotation(0)
    whole, rim = Area(*page.get_bbox()), 0.28 * box.width
    margins = (box.left - whole.left, box.bottom - whole.bottom, whole.right - box.right, whole.top - box.top)
    try:
        with closing(page.render(scale=4, crop=[margin + rim for margin in margins], grayscale=True)) as inside:
            return bool((inside.to_numpy() < _INK).mean() > 0.04)
    finally:
        page.set_rotation(rotation)


def _is_outline(path: pypdfium2.PdfObject) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    if not stroke.value or raw.FPDFPath_CountSegments(path) not in _BOX_SEGMENTS:
        return False
    # A cross has four points too, but lifts the pen.
    kinds = (raw.FPDFPathSegment_GetType(raw.FPDFPath_GetPathSegment(path, at)) for at in (1, 2, 3))
    return all(kind == raw.FPDF_SEGMENT_LINETO for kind in kinds)


def _objects(page: pypdfium2.PdfPage, kind: int) -> Iterator[tuple[pypdfium2.PdfObject, Area]]:
    for each in page.get_objects([kind]):
        bounds, container = each.get_bounds(), each.container
        while container:  # PDFium measures an object within the group that holds it
            bounds, container = container.get_matrix().on_rect(*bounds), container.container
        yield each, Area(*bounds)
