"""The settings and the cases as they stood after an earlier entry of the audit trail."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, or_, select

from app.case.followup import resolve
from app.case.model import Case
from app.case.states import CaseStatus
from app.review.deliveries import Delivery
from app.review.state import Review
from app.settings import Settings
from app.store import originals, site
from app.store.submissions import last_submitted, may_be_sent
from app.store.tables import audit, versions
from app.store.value_changes import of_decisions

# What a deadline follows from, and what names its receiver.
_OF_DEADLINES = ("profile", "receivers", "receiver_id", "date_order")
_SEALS = ("version/", originals.PREFIX)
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
        return self.name in (CaseStatus.SIGNED_OFF, CaseStatus.SUBMITTED)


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


def reviews_after(
    connection: Connection, wanted: Sequence[tuple[int, int]], settings: PastSettings
) -> Iterator[Review]:
    """For each case and entry. They have no suggestions, which are not in the trail."""
    if not (numbers := {number for number, _ in wanted}):
        return
    trail, records = defaultdict(list), defaultdict(list)
    query = select(audit.c.case, audit.c.number, audit.c.kind, audit.c.changes).where(audit.c.case.in_(numbers))
    for number, *row in connection.execute(query.order_by(audit.c.case, audit.c.number)):
        trail[number].append(row)
    held = select(versions.c.case, versions.c.record).where(versions.c.case.in_(numbers))
    for number, record in connection.execute(held.order_by(versions.c.case, versions.c.number)):
        records[number].append(record)
    for number, last in wanted:
        entries = [(kind, changes) for entry, kind, changes in trail[number] if entry <= last]
        values: dict[str, Any] = {
            key: new for _, stored in entries for key, _, new in of_decisions(msgspec.json.decode(stored))
        }
        # An import's entry also seals its version and its originals, which are no decisions.
        decisions = {k: v for k, v in values.items() if v is not None and not k.startswith(_SEALS)}
        count = sum(kind == "import" for kind, _ in entries)
        reports = [msgspec.json.decode(record, type=Case) for record in records[number][:count]]
        found, places = resolve(reports)
        sent = last_submitted(connection, [number], last).get(number) if may_be_sent(reports, decisions) else None
        sent = sent and msgspec.structs.replace(sent, versions=max(filter(None, places[: sent.versions])))
        yield Review(number, tuple(found), settings.after(last), decisions=decisions, submission=sent)
