"""Rectangles, and the connected patches of a mask. Lengths are in pixels, from the top left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = (max(round(each), 0) for each in self)
        return slice(top, bottom), slice(left, right)

    @property
    def transposed(self) -> "Rect":
        return Rect(self.top, self.left, self.bottom, self.right)

    def grown(self, across: float, down: float) -> "Rect":
        return Rect(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def holds(self, other: "Rect") -> bool:
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom


class Patches:
    """The parts of a mask that hang together, each with a number from 0."""

    def __init__(self, mask: Mask) -> None:
        rows, starts, ends = runs(mask)
        _, numbers = np.unique(_roots(rows, starts, ends, mask.shape[1] + 2), return_inverse=True)
        count = int(numbers.max(initial=-1)) + 1
        self.areas = np.bincount(numbers, ends - starts, count)
        # Left, top, right and bottom.
        self.bounds = np.tile([mask.shape[1], mask.shape[0], 0, 0], (count, 1))
        for side, values in enumerate((starts, rows, ends, rows + 1)):
            (np.minimum if side < 2 else np.maximum).at(self.bounds[:, side], numbers, values)
        self.widths, self.heights = (self.bounds[:, 2:] - self.bounds[:, :2]).T
        self.labels = np.full(mask.shape, -1, np.int32)
        self.labels[mask] = np.repeat(numbers, ends - starts)

    def rect(self, number: int) -> Rect:
        return Rect(*self.bounds[number].tolist())

    def pixels(self, number: int) -> Mask:
        """Within its `rect`."""
        found: Mask = self.labels[self.rect(number).slices] == number
        return found

    def only(self, chosen: Mask) -> Mask:
        found: Mask = np.append(chosen, False)[self.labels]
        return found


def runs(mask: Mask) -> tuple[Numbers, Numbers, Numbers]:
    """The row, start and end of each unbroken stretch, in reading order."""
    rows, edges = np.divmod(np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False)), mask.shape[1] + 1)
    return rows[::2], edges[::2], edges[1::2]


def long_runs(mask: Mask, length: float) -> Mask:
    _, starts, ends = runs(mask)
    kept = np.zeros(mask.shape, bool)
    kept[mask] = np.repeat(ends - starts >= length, ends - starts)
    return kept


def thickened(mask: Mask) -> Mask:
    """By a pixel upwards and downwards, so that a ragged line has one unbroken row."""
    wider = mask.copy()
    wider[1:] |= mask[:-1]
    wider[:-1] |= mask[1:]
    return wider


def grown(mask: Mask) -> Mask:
    return thickened(thickened(mask).T).T


def _roots(rows: Numbers, starts: Numbers, ends: Numbers, stride: int) -> Numbers:
    """For each run, the first run of its patch."""
    first = np.searchsorted(rows * stride + ends, (rows - 1) * stride + starts)
    counts = np.searchsorted(rows * stride + starts, (rows - 1) * stride + ends, "right") - first
    lower = np.repeat(np.arange(len(rows)), counts)
    upper = np.arange(len(lower)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    roots = np.arange(len(rows))
    while (apart := roots[lower] != roots[upper]).any():
        lower, upper = lower[apart], upper[apart]
        np.minimum.at(roots, np.maximum(roots[lower], roots[upper]), np.minimum(roots[lower], roots[upper]))
        while ((further := roots[roots]) != roots).any():
            roots = further
    return roots
