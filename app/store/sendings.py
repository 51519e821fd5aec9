"""Every report that was sent of a case, read from the audit trail, with the deadline that it had on that day."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, case, or_, select

from app.assessment.clock import INITIAL, Clock, Deadline, deadline, profile_for
from app.case.model import Case
from app.case.states import CaseStatus
from app.receivers import GENERAL, RECEIVERS
from app.review import deadlines, deliveries
from app.review.state import Review
from app.review.timeliness import LATE, Sending
from app.settings import Account, Settings
from app.store import past
from app.store.database import among
from app.store.tables import audit

_TELLING = past.changing("status", f"{deliveries.DELIVERY}/", f"{LATE}/")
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


class Entry(NamedTuple):
    number: int
    sending: Sending
    case: Case  # as it was sent, or as it stands
    reason: str | None


@dataclass
class _History:
    reports: int = 0
    status: past.StoredStatus = field(default_factory=past.StoredStatus)
    # By receiver and signature. A site that has set no receivers names none.
    sent: dict[tuple[str | None, str | None], _Sent] = field(default_factory=dict)
    reasons: dict[str, str | None] = field(default_factory=dict)

    def take(self, entry: int, kind: str, stored: str | None) -> None:
        self.reports += kind == "import"
        old_status = self.status
        changes = past.CHANGES.decode(stored) if stored else []
        for key, old, new in sorted(changes, key=lambda change: change[0] != "status"):
            group, _, receiver = key.partition("/")
            if key == "status":
                self.status = past.status_in(new)
            elif group == deliveries.DELIVERY:
                self._deliver(entry, kind, receiver, past.DELIVERY.decode(old), past.DELIVERY.decode(new))
            elif group == LATE:
                self.reasons[key] = msgspec.json.decode(new)
        if self.status.name == CaseStatus.SUBMITTED:
            if all(signed_at != self.status.at for _, signed_at in self.sent):
                self._send(entry, None, self.status.submitted_on)
        elif old_status.name == CaseStatus.SUBMITTED and kind in ("undo", "answer"):  # marked by mistake, or refused
            self.sent.pop((None, old_status.at), None)

    def _deliver(
        self, entry: int, kind: str, receiver: str, old: deliveries.Delivery | None, new: deliveries.Delivery | None
    ) -> None:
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


def of_cases(connection: Connection, numbers: Collection[int]) -> dict[int, list[Sending]]:
    """Oldest first."""
    found = defaultdict(list)
    if numbers:
        for each in _sent(connection, _histories(connection, numbers, None), past.PastSettings(connection)):
            found[each.number].append(each.sending)
    return found


def sent_and_waiting(connection: Connection, numbers: Collection[int], cut_off: int) -> Iterator[Entry]:
    """What had been sent after that entry of the trail, and what was then still to be sent."""
    histories, settings = _histories(connection, numbers, cut_off), past.PastSettings(connection)
    yield from _sent(connection, histories, settings)
    finished = (CaseStatus.SUBMITTED, CaseStatus.CLOSED)
    waiting = [(number, cut_off) for number, each in histories.items() if each.status.name not in finished]
    for review in past.reviews_after(connection, waiting, settings):
        history = histories[review.number]
        for account in deliveries.waiting(review):
            place = 1 + sum((receiver or GENERAL) == account.receiver for receiver, _ in history.sent)
            sending = _sending(account, review.settings, place, *_deadline(review, account))
            yield Entry(review.number, sending, review.case, history.reasons.get(sending.reason_key))


def _histories(connection: Connection, numbers: Collection[int], cut_off: int | None) -> dict[int, _History]:
    found: dict[int, _History] = defaultdict(_History)
    for number, entry, kind, changes in connection.execute(_TRAIL, {"among": list(numbers)}):
        if cut_off is None or entry <= cut_off:
            found[number].take(entry, kind, changes)
    return found


def _sent(connection: Connection, histories: dict[int, _History], settings: past.PastSettings) -> Iterator[Entry]:
    wanted = [(n, sent.entry - 1) for n, each in histories.items() for sent in each.sent.values() if not sent.plain]
    before = past.reviews_after(connection, wanted, settings)
    for number, history in histories.items():
        places = Counter[str]()
        for (receiver, signed_at), sent in history.sent.items():
            then, signed = settings.after(sent.entry), msgspec.json.decode(sent.signed, type=Case)
            account = then.account(receiver)
            places[account.receiver] += 1
            if sent.plain:
                found = INITIAL, deadline(signed, profile_for(signed, account, then), True)
            else:
                found = _deadline(next(before), account)
            sending = _sending(account, then, places[account.receiver], *found, date.fromisoformat(sent.on), signed_at)
            yield Entry(number, sending, signed, history.reasons.get(sending.reason_key))


def _deadline(review: Review, account: Account) -> tuple[Clock, Deadline]:
    clock = deadlines.clock_of(review.seen_by(deliveries.held_by(review, account.receiver)))
    return clock, deadlines.deadline_for(review, account)


def _sending(
    account: Account,
    settings: Settings,
    place: int,
    clock: Clock,
    found: Deadline,
    sent: date | None = None,
    signed_at: str | None = None,
) -> Sending:
    name, unknown = account.receiver, found.lacking == "unknown"
    title = (name == GENERAL and settings.receiver_id) or RECEIVERS[name].title
    return Sending(name, title, place, clock.kind, found.expedited, found.due, unknown, sent, signed_at)
