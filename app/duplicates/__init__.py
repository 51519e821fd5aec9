"""Finds cases that may report the same event. A person decides: new, follow-up or duplicate."""

from app.duplicates.blocking import keys
from app.duplicates.scoring import Match, compare, compare_suggested, proposals

__all__ = ["Match", "compare", "compare_suggested", "keys", "proposals"]
