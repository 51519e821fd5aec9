"""What a feature is, and what is recorded of it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec


class Feature(NamedTuple):
    name: str
    run: Callable[[Any, int], object]
    # It is given the workspace's size divided by `per`, as a number of `unit`. With no unit it works on the workspace.
    per: int = 1
    unit: str = ""
    national: bool = False  # also timed in the very large workspace
    local: bool = False  # a server has no such feature

    def count(self, size: int) -> int:
        return max(size // self.per, 1)


class Features(list[Feature]):
    """In the order in which they run. Each prepares what it needs, so any may be left out."""

    def add(self, name: str, per: int = 1, unit: str = "", national: bool = False, local: bool = False) -> Callable:
        return lambda run: self.append(Feature(name, run, per, unit, national, local))

    def chosen(self, pattern: str, shared: bool, national: bool = False) -> list[Feature]:
        possible = (each for each in self if not (shared and each.local) and (each.national or not national))
        return [each for each in possible if re.search(pattern, each.name, re.IGNORECASE)]


class Time(msgspec.Struct, frozen=True):
    wall: float = 0.0
    processor: float = 0.0


FAILED = Time(-1, -1)


class Timing(msgspec.Struct, frozen=True):
    name: str
    taken: Time
    # In the window: the longest that it did not answer, with its own thread's processor time, and how it showed work.
    blocked: Time = Time()
    progress: str = ""
    megabytes: int = 0  # of a command, at its peak
