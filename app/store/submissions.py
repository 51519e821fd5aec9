"""What a case's receivers have had of it. A reopened case no longer says so itself, but its audit trail does."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, case, or_, select

from app.case.model import Case
from app.case.states import CaseStatus
from app.review.decisions import Submission, decisions_under
from app.review.deliveries import DELIVERY, Delivery
from app.review.timeliness import LATE
from app.store import past
from app.store.database import among
from app.store.tables import audit

_TELLING = past.changing("status", f"{DELIVERY}/", f"{LATE}/")
_TRAIL = (
    select(audit.c.case, audit.c.number, audit.c.kind, case((_TELLING, audit.c.changes)))
    .where(among(audit.c.case), or_(audit.c.kind == "import", _TELLING))
    .order_by(audit.c.case, audit.c.number)
)


class _Sent(NamedTuple):
    entry: int
    on: str
    signed: msgspec.Raw
    # Nothing had come or gone since the first report, so the clock can only be that of day zero.
    plain: bool


@dataclass
class SentHistory:
    """One case, replayed entry by entry."""

    reports: int = 0
    status: past.StoredStatus = field(default_factory=past.StoredStatus)
    # By receiver and signature. A site that has set no receivers names none.
    sent: dict[tuple[str | None, str | None], _Sent] = field(default_factory=dict)
    reasons: dict[str, str | None] = field(default_factory=dict)
    # By signature, once every receiver had it: how many reports had come by then, and the signed case.
    submitted: dict[str | None, tuple[int, msgspec.Raw]] = field(default_factory=dict)

    def last_submission(self, places: Sequence[int | None]) -> Submission | None:
        """`places` has each stored report's place among the versions, since not every report is one."""
        if not self.submitted:
            return None
        reports, signed = next(reversed(self.submitted.values()))
        return Submission.of(msgspec.json.decode(signed, type=Case), max(filter(None, places[:reports])))

    def take(self, entry: int, kind: str, stored: str | None) -> None:
        self.reports += kind == "import"
        old_status = self.status
        changes = past.CHANGES.decode(stored) if stored else []
        for key, old, new in sorted(changes, key=lambda change: change[0] != "status"):
            group, _, receiver = key.partition("/")
            if key == "status":
                self.status = past.status_in(new)
            elif group == DELIVERY:
                self._deliver(entry, kind, receiver, past.DELIVERY.decode(old), past.DELIVERY.decode(new))
            elif group == LATE:
                self.reasons[key] = msgspec.json.decode(new)
        if self.status.name == CaseStatus.SUBMITTED:
            self.submitted.setdefault(self.status.at, (self.reports, self.status.signed))
            if all(signed_at != self.status.at for _, signed_at in self.sent):
                self._send(entry, None, self.status.submitted_on)
        elif old_status.name == CaseStatus.SUBMITTED and kind in ("undo", "answer"):  # marked by mistake, or refused
            self.submitted.pop(old_status.at, None)
            self.sent.pop((None, old_status.at), None)

    def _deliver(self, entry: int, kind: str, receiver: str, old: Delivery | None, new: Delivery | None) -> None:
        if old and kind == "undo" and not (new and new.signed_at == old.signed_at):
            self.sent.pop((receiver, old.signed_at), None)
        if new and new.state == "refused":
            self.sent.pop((receiver, new.signed_at), None)
        elif new and new.signed_at == self.status.at and (None, new.signed_at) not in self.sent:
            self._send(entry, receiver, new.on)

    def _send(self, entry: int, receiver: str | None, on: str | None) -> None:
        status = self.status
        if on and status.signed:
            plain = self.reports == 1 and all(signed_at == status.at for _, signed_at in self.sent)
            self.sent.setdefault((receiver, status.at), _Sent(entry, on, status.signed, plain))


def may_be_sent(reports: Sequence[Case], decisions: Mapping[str, Any]) -> bool:
    """A submitted case is reopened only by a follow-up or as an amendment."""
    submitted = decisions.get("status", {}).get("name") == CaseStatus.SUBMITTED
    return len(reports) > 1 or "change" in decisions or submitted or any(decisions_under(decisions, DELIVERY))


def replay(connection: Connection, numbers: Collection[int], cut_off: int | None = None) -> dict[int, SentHistory]:
    found: dict[int, SentHistory] = defaultdict(SentHistory)
    for number, entry, kind, changes in connection.execute(_TRAIL, {"among": list(numbers)}) if numbers else ():
        if cut_off is None or entry <= cut_off:
            found[number].take(entry, kind, changes)
    return found
