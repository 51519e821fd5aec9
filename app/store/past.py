"""Reads the audit trail's changes, and the settings as they stood after an earlier entry."""

from bisect import bisect_right

import msgspec
from sqlalchemy import ColumnElement, Connection, or_, select

from app.case.states import FINAL, CaseStatus
from app.review.deliveries import Delivery
from app.settings import Settings
from app.store import site
from app.store.tables import audit

# What a deadline follows from, and what names its receiver.
_OF_DEADLINES = ("profile", "receivers", "receiver_id", "date_order")
# Each change of an entry, with its old and new values left as they are stored.
CHANGES = msgspec.json.Decoder(list[tuple[str, msgspec.Raw, msgspec.Raw]])
DELIVERY = msgspec.json.Decoder(Delivery | None)


class StoredStatus(msgspec.Struct, gc=False):
    """A `Status` whose signed case is decoded only where it is needed."""

    name: CaseStatus = CaseStatus.TO_REVIEW
    at: str | None = None
    signed: msgspec.Raw = msgspec.Raw(b"")
    submitted_on: str | None = None
    closed_as: str | None = None

    @property
    def is_final(self) -> bool:
        return self.name in FINAL


_STATUS = msgspec.json.Decoder(StoredStatus | None)


def status_in(stored: msgspec.Raw) -> StoredStatus:
    return _STATUS.decode(stored) or StoredStatus()


def changing(*keys: str) -> ColumnElement[bool]:
    """Finds the entries that change any of these keys. One that ends in a slash stands for all under it."""
    return or_(*(audit.c.changes.contains(f'["{key}' + '",' * (key[-1] != "/")) for key in keys))


_CHANGED_SETTINGS = select(audit.c.number, audit.c.changes).where(audit.c.case.is_(None), changing(*_OF_DEADLINES))


class PastSettings:
    """Only those that bear on deadlines. The others are left at their defaults."""

    def __init__(self, connection: Connection) -> None:
        today = site.settings(connection)
        values = {name: msgspec.to_builtins(getattr(today, name)) for name in _OF_DEADLINES}
        self._entries: list[int] = []
        self._settings = [msgspec.convert(values, Settings)]
        for entry, stored in sorted(connection.execute(_CHANGED_SETTINGS), reverse=True):
            values |= {key: old for key, old, _ in msgspec.json.decode(stored) if key in values}
            self._entries.insert(0, entry)
            self._settings.insert(0, msgspec.convert(values, Settings))

    def after(self, entry: int) -> Settings:
        return self._settings[bisect_right(self._entries, entry)]
