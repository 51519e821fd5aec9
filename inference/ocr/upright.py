"""Evens out a page's light, and finds by how much it must be turned for its lines to be level and upright."""

from math import cos, radians, sin

import numpy as np
from PIL import Image, ImageFilter

from inference.ocr import lines, models
from inference.ocr.shapes import Mask, Patches, Rect

INK = 150  # of 255, which is white
_GLANCE = 550_000  # pixels, which are enough to see where the lines run
_MOST_SKEW = 15
# Lines are read both ways up until one way leads by so many sure letters.
_SAMPLES, _DECIDED = 10, 20


def whitened(page: Image.Image) -> Image.Image:
    """Grey, with white paper and black ink, whatever the paper's colour and the shadows on it."""
    grey = page.convert("L")
    paper = grey.reduce(8).filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.BoxBlur(3))
    levels = np.asarray(grey, np.float32) / np.maximum(
        np.asarray(paper.resize(grey.size, Image.Resampling.BILINEAR)), 60
    )
    dark = levels[levels < 0.8]
    black = float(np.percentile(dark[::7], 10)) if len(dark) else 0.0
    black = min(black, 0.6)  # or the grain of an empty page would become ink
    return Image.fromarray((np.clip((levels - black) / (0.95 - black), 0, 1) * 255).astype(np.uint8))


def set_upright(page: Image.Image) -> tuple[Image.Image, float] | None:
    """With the degrees, counter-clockwise, by which it was turned. None where it has no text."""
    cores = models.line_cores(page, min((_GLANCE / (page.width * page.height)) ** 0.5, 1))
    patches = Patches(np.asarray(cores) > lines.CORE)
    if not len(patches.areas):
        return None
    near = cores.filter(ImageFilter.MaxFilter(5)).resize(page.size, Image.Resampling.NEAREST)
    ink = (np.asarray(page) < INK) & (np.asarray(near) > lines.CORE)
    lying, standing = patches.widths > 1.5 * patches.heights, patches.heights > 1.5 * patches.widths
    angle = 90 + _skew(np.rot90(ink)) if patches.areas[standing].sum() > patches.areas[lying].sum() else _skew(ink)
    page = page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    found = lines.find(page, cores.rotate(angle, Image.Resampling.BILINEAR, expand=True))
    return (page.rotate(180), angle + 180) if _is_upside_down(page, found) else (page, angle)


def _is_upside_down(page: Image.Image, found: list[lines.Line]) -> bool:
    """By which way up some lines are read better. A fax's header may face the other way, so the edges count less."""
    votes = 0.0
    for line in sorted(found, key=lambda line: -line.area.width / line.area.height)[:_SAMPLES]:
        area = line.area
        picture = line.part(area.left, min(area.right, area.left + 7 * area.height)).picture(page)
        weight = 0.1 if min(area.y, page.height - area.y) < 0.08 * page.height else 1
        votes += weight * (_sureness(picture.rotate(180)) - _sureness(picture))
        if abs(votes) > _DECIDED:
            break
    return votes > 0


def turned_back(area: Rect, angle: float, size: tuple[int, int], original: tuple[int, int]) -> Rect:
    """Where an area of the turned page, of this size, lies on the original, as shares of its width and height."""
    c, s = cos(radians(angle)), sin(radians(angle))
    corners = [(x - size[0] / 2, y - size[1] / 2) for x in (area.left, area.right) for y in (area.top, area.bottom)]
    xs = [(x * c - y * s) / original[0] + 0.5 for x, y in corners]
    ys = [(x * s + y * c) / original[1] + 0.5 for x, y in corners]
    return Rect(min(xs), min(ys), max(xs), max(ys))


def _sureness(picture: Image.Image) -> float:
    return sum(each.chance**4 for each in lines.characters(picture) if each.text.isascii() and each.text.isalnum())


def _skew(ink: Mask) -> float:
    """The angle at which the ink falls into the sharpest rows."""
    ys, xs = (each[:: max(len(each) // 40_000, 1)] for each in np.nonzero(ink))
    if not len(ys):
        return 0.0

    def sharpness(angle: float) -> float:
        rows = ys * cos(radians(angle)) - xs * sin(radians(angle))
        return float((np.bincount((rows - rows.min() + 0.5).astype(int)).astype(float) ** 2).sum())

    rough = max((step / 2 for step in range(-2 * _MOST_SKEW, 2 * _MOST_SKEW + 1)), key=sharpness)
    return max((rough + step / 20 for step in sorted(range(-9, 10), key=abs)), key=sharpness)
