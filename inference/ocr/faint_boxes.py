"""Boxes whose frames are broken, round or buried under their ticks. They are sought in the ink that was not read."""

from collections.abc import Sequence

import numpy as np

from inference.ocr import marks
from inference.ocr.lines import BOX_SIGNS, Word
from inference.ocr.marks import TickBox
from inference.ocr.shapes import Mask, Patches, Rect, grown

# In letters: a box's sides, and how far its label may stand from it.
_SIDES, _REACH = (0.55, 2.6), 4
# What the reader makes of a box, or of a tick without one, where it takes it for a word.
_LOOKALIKES = "OoD0UCLJXx"


def find(ink: Mask, words: Sequence[Word], known: Sequence[TickBox], letter: float) -> list[TickBox]:
    unread = ink.copy()
    for word in words:
        if word.text and word.text not in (*BOX_SIGNS, *_LOOKALIKES):
            unread[word.area.slices] = False
    patches = Patches(grown(grown(unread)))
    small, large = np.minimum(patches.widths, patches.heights) - 4, np.maximum(patches.widths, patches.heights) - 4
    fits = (small >= _SIDES[0] * letter) & (large <= _SIDES[1] * letter) & (large < 1.45 * small)
    sure, possible = list[TickBox](), list[TickBox]()
    for frame in (patches.rect(number).grown(-2, -2) for number in np.flatnonzero(fits).tolist()):
        read = next((word.text for word in words if word.text and frame.holds(word.area)), None)
        if any(_is_label(word, frame, letter) for word in words):
            box, is_hollow = marks.judged(unread, frame), _is_hollow(unread[frame.slices])
            if read and read in BOX_SIGNS:
                sure.append(TickBox(frame, not is_hollow, solid=box.solid or read in "■●"))
            elif is_hollow:
                (possible if read else sure).append(TickBox(frame, False))
            elif read in (None, "X", "x"):
                possible.append(TickBox(frame, True, doubtful=True))
    others = [each.area for each in (*known, *sure)]
    return sure + [each for each in possible if any(_is_in_line(each.area, other, letter) for other in others)]


def _is_label(word: Word, frame: Rect, letter: float) -> bool:
    gap = max(word.area.left - frame.right, frame.left - word.area.right)
    return len(word.text or "") > 1 and abs(word.area.y - frame.y) < letter and 0 < gap < _REACH * letter


def _is_hollow(patch: Mask) -> bool:
    """Clear in the middle, with ink on three sides at least."""
    down, across = (max(round(0.28 * side), 2) for side in patch.shape)
    sides = (patch[:down].any(axis=0), patch[-down:].any(axis=0), patch[:, :across].any(1), patch[:, -across:].any(1))
    return bool(patch[down:-down, across:-across].mean() < 0.05 and sum(each.mean() > 0.55 for each in sides) >= 3)


def _is_in_line(frame: Rect, other: Rect, letter: float) -> bool:
    """Over or under it, in one list."""
    return abs(frame.x - other.x) < 0.5 * letter and abs(frame.y - other.y) < 14 * letter
