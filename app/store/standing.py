"""Which of a case's signatures stands, by its audit trail. Signals and periodic reports both count that one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, case, or_, select

from app.case.states import CaseStatus
from app.reports.snapshot import Standing
from app.review.deliveries import DELIVERY
from app.store import past
from app.store.tables import audit

_TELLING = past.changing("status", "change", f"{DELIVERY}/")
_TRAIL = (
    select(audit.c.case, audit.c.number, audit.c.at, audit.c.kind, case((_TELLING, audit.c.changes)))
    .where(or_(audit.c.kind == "import", _TELLING))
    .order_by(audit.c.case, audit.c.number)
)


class Signature(NamedTuple):
    entry: int
    at: str | None
    signed: msgspec.Raw
    nullifies: bool


@dataclass
class History:
    """One case, replayed entry by entry."""

    imported_at: str = ""
    reports: int = 0
    status: past.StoredStatus = field(default_factory=past.StoredStatus)
    nullified: bool = False
    standing: dict[str | None, Signature] = field(default_factory=dict)  # by when it was signed
    last: Signature | None = None  # even if it was taken back
    delivered: dict[str, str | None] = field(default_factory=dict)  # when what each receiver took was signed

    def take(self, entry: int, at: str, kind: str, stored: str | None) -> None:
        self.imported_at = self.imported_at or at
        self.reports += kind == "import"
        changed = {key: new for key, _, new in past.CHANGES.decode(stored)} if stored else {}
        if "change" in changed:
            self.nullified = (msgspec.json.decode(changed["change"]) or [None])[0] == "nullification"
        if "status" in changed:
            self._move(entry, kind, past.status_in(changed["status"]))
        for key in (key for key in changed if key.startswith(f"{DELIVERY}/")):
            delivery = past.DELIVERY.decode(changed[key])
            self.delivered[key] = delivery.signed_at if delivery and delivery.state != "refused" else None

    def _move(self, entry: int, kind: str, new: past.StoredStatus) -> None:
        """A follow-up or an amendment leaves a signature standing. Reopening an unsent case, or Undo, takes it back."""
        old, self.status = self.status, new
        amended = kind != "undo" and (old.name == CaseStatus.SUBMITTED or old.at in self.delivered.values())
        if old.is_final and old.at != new.at and kind != "import" and not amended:
            self.standing.pop(old.at, None)
        if new.is_final and new.signed:
            self.last = self.standing[new.at] = Signature(entry, new.at, new.signed, self.nullified)

    def result(self) -> tuple[Standing, Signature] | None:
        """None where it has no signed version to show."""
        if self.status.name == CaseStatus.CLOSED:
            return self.last and ("duplicate" if self.status.closed_as == "duplicate" else "closed", self.last)
        if not (signature := next(reversed(self.standing.values()), None)):
            return None
        if self.nullified or signature.nullifies:
            return "nullified", signature
        return "signed" if self.status.is_final else "reopened", signature


def histories(connection: Connection, cases: ColumnElement[bool], until: int | None = None) -> dict[int, History]:
    """`cases` is a condition on the audit trail, and `until` one of its entries."""
    found: dict[int, History] = defaultdict(History)
    # The cut-off is applied here, or the database might walk the whole trail by its numbers for every batch.
    for number, *row in connection.execute(_TRAIL.where(cases)):
        if until is None or row[0] <= until:
            found[number].take(*row)
    return found
