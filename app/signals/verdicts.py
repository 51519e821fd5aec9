"""What a reviewer has made of a signal."""

from enum import StrEnum, auto

from msgspec import Struct

from app.signals.levels import Level
from app.terminology.counting import Counted


class SignalStatus(StrEnum):
    MONITORED = auto()
    VALIDATED = auto()
    CONFIRMED = auto()
    KNOWN = auto()
    REFUTED = auto()


class Subject(Struct, frozen=True):
    drug: str
    reaction: Counted
    level: Level


class Verdict(Struct, frozen=True):
    subject: Subject
    status: SignalStatus
    cases: frozenset[int]  # those that it had then. Any other brings it up again
    reason: str
    by: str
    at: str
