"""The ruled lines and the tick boxes of a straight page. `letter` is the height of its usual capital."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from inference.ocr.shapes import Mask, Patches, Rect, grown, long_runs, runs, thickened

# In letters.
_SIDES, _LARGEST_TICK = (0.75, 3.2), 6
# Shares of a box's inside. Between the first two, its ink may be a speck or a slight tick.
_SPECK, _TICK, _SOLID = 0.025, 0.07, 0.97


@dataclass(frozen=True)
class TickBox:
    area: Rect
    ticked: bool
    doubtful: bool = False
    solid: bool = False  # it may be a bullet


def level_rules(
    ink: Mask, letter: float, shortest: float, gap: float, walls: Sequence[Rect] = ()
) -> tuple[list[Rect], Mask]:
    """The lines that run across, and their pixels. The least length, and the widest gap in a line, are in letters."""
    patches = Patches(long_runs(thickened(ink), shortest * letter))
    thin = patches.areas / np.maximum(patches.widths, 1) <= 3 + 0.3 * letter
    found: list[Rect] = []

    def goes_on(first: Rect, second: Rect) -> bool:
        if abs(first.y - second.y) > 5 or (apart := second.left - first.right) > gap * letter:
            return False
        # Two lines that each end at a wall are meant to.
        near = [wall.x for wall in walls if wall.top - 5 < first.y < wall.bottom + 5]
        return apart < letter or not all(any(abs(x - end) < 8 for x in near) for end in (first.right, second.left))

    for rule in sorted(map(patches.rect, np.flatnonzero(thin).tolist())):
        before = (at for at, each in enumerate(found) if goes_on(each, rule))
        if (at := next(before, None)) is None:
            found.append(rule)
        else:
            found[at] = found[at].joined(rule)
    return found, patches.only(thin)


def tick_boxes(ink: Mask, letter: float, is_letter: Callable[[Rect], bool]) -> tuple[list[TickBox], Mask]:
    """The boxes, and the pixels of their frames and ticks."""
    # Thickened, so that a frame with a small gap is still one patch.
    patches = Patches(grown(ink))
    small, large = np.minimum(patches.widths, patches.heights), patches.heights
    frames, pixels = list[tuple[Rect, bool]](), np.zeros(ink.shape, bool)
    for number in np.flatnonzero((small >= _SIDES[0] * letter + 2) & (large <= _LARGEST_TICK * letter * 3)).tolist():
        rect = patches.rect(number)
        own = patches.pixels(number) & ink[rect.slices]
        for square in _squares(own, letter):
            frame = Rect(
                square.left + rect.left, square.top + rect.top, square.right + rect.left, square.bottom + rect.top
            )
            if _stands_apart(ink, frame) and not any(each.holds(frame) for each, _ in frames) and not is_letter(frame):
                frames.append((frame, _overhang(own, square)))
                # A tick that runs on into the label is cut off where the label begins.
                reach = frame.grown(0.25 * frame.width, 0.6 * frame.height)
                whole = rect if rect.width < 2.2 * frame.width and rect.height < 2.2 * frame.height else reach
                pixels[whole.slices] |= patches.labels[whole.slices] == number
    boxes = []
    for frame, overhang in frames:
        if _is_in_comb(frame, [each for each, _ in frames]):
            pixels[frame.grown(2, 2).slices] = True
            pixels[_inside(ink, frame).slices] = False
        else:
            boxes.append(judged(ink, frame, overhang))
            pixels[frame.slices] = True
    return boxes, pixels


def judged(ink: Mask, frame: Rect, overhang: bool = False) -> TickBox:
    inside = ink[_inside(ink, frame).slices]
    marks = Patches(inside)
    share = float(marks.areas.max(initial=0)) / max(inside.size, 1)
    is_stroke = np.maximum(marks.widths, marks.heights).max(initial=0) > 0.45 * len(inside)
    ticked = share > _TICK or (share > _SPECK and bool(is_stroke))
    return TickBox(frame, ticked, not ticked and (overhang or share > 2 * _SPECK), share > _SOLID)


def _inside(ink: Mask, frame: Rect) -> Rect:
    """Clear of the frame, however thick each side is."""
    patch, most = ink[frame.slices], round(0.25 * frame.width)
    rows, columns = patch.mean(axis=1) > 0.6, patch.mean(axis=0) > 0.6
    sides = (columns, rows, columns[::-1], rows[::-1])
    left, top, right, bottom = (int(np.flatnonzero(each[:most]).max(initial=0)) + 3 for each in sides)
    return Rect(frame.left + left, frame.top + top, frame.right - right, frame.bottom - bottom)


def _squares(own: Mask, letter: float) -> Iterator[Rect]:
    """Four straight sides that meet in corners, as those of an O or a D do not."""
    across, down = thickened(own), thickened(own.T)
    rows = _bands(across, _SIDES[0] * letter * 0.8)
    columns = _bands(down, _SIDES[0] * letter * 0.8) if rows else []
    if len(rows) * len(columns) > 150:
        return
    for (top, bottom), (left, right) in product(_pairs(rows, letter), _pairs(columns, letter)):
        width, height = right - left, bottom - top
        if not 0.8 <= width / height <= 1.25:
            continue
        level, plumb = across[top:bottom, left:right], down[left:right, top:bottom]
        sides = (level[:2], level[-2:], plumb[:2], plumb[-2:])
        reach = max(round(0.14 * width), 2)
        tip = np.add.outer(np.arange(reach + 1), np.arange(reach + 1)) <= reach
        corners = (
            own[top:bottom, left:right][::y, ::x][: reach + 1, : reach + 1] & tip for y in (1, -1) for x in (1, -1)
        )
        if all(side.any(axis=0).mean() >= 0.88 for side in sides) and all(corner.any() for corner in corners):
            yield Rect(left, top, right, bottom)


def _bands(thick: Mask, length: float) -> list[tuple[int, int]]:
    """Where the rows that hold a long stroke start and end, without their thickening."""
    rows, starts, ends = runs(thick)
    has_stroke = np.zeros((1, len(thick)), bool)
    has_stroke[0, rows[ends - starts >= length]] = True
    _, starts, ends = runs(has_stroke)
    return [(start + 1, end - 1) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _pairs(bands: Sequence[tuple[int, int]], letter: float) -> list[tuple[int, int]]:
    """A box that is filled in is one band."""
    spans = [*((first[0], last[1]) for first, last in combinations(bands, 2)), *bands]
    return [(start, end) for start, end in spans if _SIDES[0] * letter <= end - start <= _SIDES[1] * letter]


def _stands_apart(ink: Mask, frame: Rect) -> bool:
    """Letters that run together can close a square too, but have more letters hard by."""
    gap = max(0.16 * frame.width, 3)
    beside = (
        Rect(frame.left - 1 - gap, frame.top, frame.left - 1, frame.bottom),
        Rect(frame.right + 1, frame.top, frame.right + 1 + gap, frame.bottom),
    )
    return all(ink[each.slices].any(axis=1).sum() < 0.45 * frame.height for each in beside)


def _overhang(own: Mask, square: Rect) -> bool:
    """Whether a stroke leaves the frame, as that of a tick does which missed the inside."""
    return bool(own.sum() - own[square.grown(2, 2).slices].sum() > square.width)


def _is_in_comb(frame: Rect, frames: Sequence[Rect]) -> bool:
    """A row of squares close together takes a date or a number, one character in each."""
    level = (each for each in frames if each is not frame and abs(each.y - frame.y) < 0.3 * frame.height)
    return any(abs(each.x - frame.x) < 1.5 * frame.width for each in level)
