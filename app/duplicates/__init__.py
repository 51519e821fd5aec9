"""Finds cases that may report the same event. A person decides: new, follow-up or duplicate."""

from app.duplicates.blocking import keys

__all__ = ["keys"]
