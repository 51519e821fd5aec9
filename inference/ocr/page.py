"""Reads one page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np
from PIL import Image

from inference.ocr import faint_boxes, lines, marks, models, upright
from inference.ocr.lines import Line, Word
from inference.ocr.marks import TickBox
from inference.ocr.shapes import Mask, Patches, Rect, grown

# A4 at 200 dots an inch, at which a page is best given.
PIXELS = 3_900_000
# A capital's height, in pixels, at which the lines are looked for, and the most pixels to look at.
_SOUGHT_LETTER, _SOUGHT_PIXELS = 11, 1_600_000
# Only a page of noise has more.
_MOST_LINES = 1_000
# The share of a page, along each edge, that has the scanner's shadows and the punched holes.
_EDGE = 0.05
_FAINT = 200  # of 255, which is white


@dataclass(frozen=True)
class Page:
    """Its areas are those on the page once that is turned by `angle`, and has this `size`."""

    original: tuple[int, int]
    size: tuple[int, int]
    angle: float = 0.0
    letter: float = 20.0  # the height of a capital
    phrases: list[list[Word]] = field(default_factory=list)
    boxes: list[TickBox] = field(default_factory=list)
    across: list[Rect] = field(default_factory=list)  # ruled lines
    down: list[Rect] = field(default_factory=list)
    # The share of the page under ink that is none of these, such as a photograph or a scrawl.
    other_ink: float = 0.0

    def on_original(self, area: Rect) -> Rect:
        """As shares of its width and height."""
        return upright.turned_back(area, self.angle, self.size, self.original)


def read(picture: Image.Image, pause: Callable[[], object] = lambda: None) -> Page:
    """`pause` is called many times a second, and may raise to stop the work."""
    page = upright.whitened(picture)
    if not (turned := upright.set_upright(page)):
        return Page(picture.size, picture.size, other_ink=_share(_ink(page)[0], picture))
    pause()
    page, angle = turned
    ink, specks, letter = _ink(page)
    down, plumb_ink = marks.level_rules(ink.T, letter, shortest=3.3, gap=0.8)
    down = [each.transposed for each in down]
    # A fax leaves long gaps in a thin line that runs across.
    across, level_ink = marks.level_rules(ink, letter, shortest=6, gap=30, walls=down)
    boxes, box_ink = marks.tick_boxes(ink & ~level_ink & ~plumb_ink.T, letter, partial(_is_letter, page, letter))
    # A line under words stays, since taking it out would cut the tails of their letters.
    erased = plumb_ink.T | grown(box_ink) | (grown(specks) & ~ink)
    page = Image.fromarray(np.where(erased, np.uint8(255), np.asarray(page)))
    ink &= ~erased & ~level_ink
    scale = min(_SOUGHT_LETTER / letter, (_SOUGHT_PIXELS / (picture.width * picture.height)) ** 0.5)
    found = lines.find(page, models.line_cores(page, scale))
    pause()
    if len(found) > _MOST_LINES:
        return Page(picture.size, picture.size, other_ink=1.0)
    writing, parts = Image.fromarray(~ink).convert("L"), []
    for line in found:
        for part in _parts(line, [*down, *(each.area for each in boxes)], ink):
            pause()
            parts.append(lines.read(page, writing, part))
    faint = (np.asarray(page) < _FAINT) & ~grown(level_ink)
    boxes += (more := faint_boxes.find(faint, [word for part in parts for word in part], boxes, letter))
    phrases = [phrase for part in parts for phrase in _phrases(part, more, letter)]
    for line in found:
        ink[line.area.grown(0, abs(line.slope) * line.area.width / 2).slices] = False
    return Page(picture.size, page.size, angle, letter, phrases, boxes, across, down, _share(ink, picture))


def _ink(page: Image.Image) -> tuple[Mask, Mask, float]:
    """Its ink, its specks, and the height of a capital."""
    patches = Patches(np.asarray(page) < upright.INK)
    letters = patches.heights[(patches.heights >= 8) & (patches.heights < 150) & (patches.areas >= 20)]
    letter = float(np.percentile(letters, 80)) if len(letters) else 20.0
    is_speck = patches.areas <= min(4, letter**2 / 100)
    # What lies hard by a letter broke off it, as a comma's tail does in a fax.
    ink, specks = patches.only(~is_speck), patches.only(is_speck)
    near = grown(grown(ink))
    return ink | (specks & near), specks & ~near, letter


def _is_letter(page: Image.Image, letter: float, square: Rect) -> bool:
    """A fax can make a square of a D or an M, which the reader still knows by the word that it begins."""
    if square.height > 1.3 * letter:
        return False
    area = square.grown(3 * letter, 0.45 * letter)
    found = lines.characters(Line(area).picture(page), 1)
    own = [at for at, each in enumerate(found) if abs(each.place - 0.5) * area.width < square.width / 2]
    words = (found[max(at - 1, 0) : at + 2] for at in own if found[at].text.isalnum() and found[at].text.isascii())
    return any(sum(each.text.isalnum() for each in word) > 1 for word in words)


def _share(ink: Mask, picture: Image.Image) -> float:
    height, width = ink.shape
    rim = (max(ink.shape) - max(picture.size)) / 2  # what turning added
    inner = Rect(0, 0, width, height).grown(-_EDGE * width - rim, -_EDGE * height - rim)
    patches = Patches(ink[inner.slices])
    return float(patches.areas[patches.areas > 40].sum()) / ink.size


def _parts(line: Line, walls: Sequence[Rect], ink: Mask) -> Iterator[Line]:
    """Parted at each rule and box. A streak that runs through a word parts nothing."""
    area = line.area
    crossing = (each for each in walls if area.left < each.x < area.right and each.top - 3 < area.y < each.bottom + 3)
    core = area.grown(0, -area.height / 4)
    gaps = [(wall.x, Rect(wall.x - 6, core.top, wall.x + 6, core.bottom)) for wall in crossing]
    cuts = sorted(x for x, gap in gaps if ink[gap.slices].any(axis=0).sum() < 3)
    return (line.part(left, right) for left, right in pairwise((area.left, *cuts, area.right)))


def _phrases(words: Sequence[Word], boxes: Sequence[TickBox], letter: float) -> list[list[Word]]:
    """Parted at wide gaps and at boxes, without what the reader made of those."""
    phrases: list[list[Word]] = [[]]
    for word in words:
        is_box = len(word.text or "") < 2 and any(box.area.grown(2, 2).holds(word.area) for box in boxes)
        if phrases[-1]:
            last = phrases[-1][-1].area
            gap = Rect(last.right, last.top, word.area.left, last.bottom)
            if is_box or gap.width > 2 * letter or any(gap.holds(box.area) for box in boxes):
                phrases.append([])
        if not is_box:
            phrases[-1].append(word)
    return [each for each in phrases if each]
