"""The tick boxes that a PDF page shows but does not hold as squares: pictures, or frames of four loose lines."""

import math
from collections.abc import Sequence
from contextlib import closing

import pypdfium2

from app.intake.pdf_page import Area, Phrase
from inference.ocr import marks
from inference.ocr.shapes import Rect

_SCALE, _MOST_PIXELS = 3, 5_000_000
_LETTER = 6  # a capital's height on a form, in points
_INK = 190  # of 255, which is white. A small picture is drawn blurred.


def find(page: pypdfium2.PdfPage, phrases: Sequence[Phrase]) -> dict[Area, bool]:
    """Whether each is ticked. One that is in doubt is left out."""
    whole, rotation = Area(*page.get_bbox()), page.get_rotation()
    scale = min(_SCALE, math.sqrt(_MOST_PIXELS / max(whole.width * whole.height, 1)))
    page.set_rotation(0)
    try:
        with closing(page.render(scale=scale, grayscale=True)) as picture:
            ink = picture.to_numpy() < _INK
    finally:
        page.set_rotation(rotation)

    def on_page(frame: Rect) -> Area:
        left, top, right, bottom = (each / scale for each in frame)
        return Area(whole.left + left, whole.top - bottom, whole.left + right, whole.top - top)

    def is_letter(frame: Rect) -> bool:
        area = on_page(frame)
        # A box reaches further left than the cross that was typed into it.
        return any(each.area.holds(area) and each.area.left < area.left + 1 / scale for each in phrases)

    boxes, _ = marks.tick_boxes(ink, _LETTER * scale, is_letter)
    return {on_page(box.area): box.ticked for box in boxes if not box.doubtful}
