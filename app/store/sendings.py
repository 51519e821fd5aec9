"""Every report that was sent of a case, read from the audit trail, with the deadline that it had on that day."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, select

from app.assessment.clock import INITIAL, Clock, Deadline, deadline, profile_for
from app.case.followup import resolve
from app.case.model import Case
from app.case.states import CaseStatus
from app.receivers import GENERAL, RECEIVERS
from app.review import deadlines, deliveries
from app.review.state import Review
from app.review.timeliness import Sending
from app.settings import Account, Settings
from app.store import originals, past
from app.store.submissions import SentHistory, may_be_sent, replay
from app.store.tables import audit, versions
from app.store.value_changes import of_decisions

_SEALS = ("version/", originals.PREFIX)


class Entry(NamedTuple):
    number: int
    sending: Sending
    case: Case  # as it was sent, or as it stands
    reason: str | None


def of_cases(connection: Connection, histories: dict[int, SentHistory]) -> dict[int, list[Sending]]:
    """Oldest first."""
    found = defaultdict(list)
    if histories:
        for each in _sent(connection, histories, past.PastSettings(connection)):
            found[each.number].append(each.sending)
    return found


def sent_and_waiting(connection: Connection, numbers: Collection[int], cut_off: int) -> Iterator[Entry]:
    """What had been sent after that entry of the trail, and what was then still to be sent."""
    histories, settings = replay(connection, numbers, cut_off), past.PastSettings(connection)
    yield from _sent(connection, histories, settings)
    finished = (CaseStatus.SUBMITTED, CaseStatus.CLOSED)
    waiting = [(number, cut_off) for number, each in histories.items() if each.status.name not in finished]
    for review in _reviews_after(connection, waiting, settings):
        history = histories[review.number]
        for account in deliveries.waiting(review):
            place = 1 + sum((receiver or GENERAL) == account.receiver for receiver, _ in history.sent)
            sending = _sending(account, review.settings, place, *_deadline(review, account))
            yield Entry(review.number, sending, review.case, history.reasons.get(sending.reason_key))


def _sent(connection: Connection, histories: dict[int, SentHistory], settings: past.PastSettings) -> Iterator[Entry]:
    wanted = [(n, sent.entry - 1) for n, each in histories.items() for sent in each.sent.values() if not sent.plain]
    before = _reviews_after(connection, wanted, settings)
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


def _reviews_after(
    connection: Connection, wanted: Sequence[tuple[int, int]], settings: past.PastSettings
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
        history, values = SentHistory(), dict[str, Any]()
        for entry, kind, stored in trail[number]:
            if entry <= last:
                history.take(entry, kind, stored)
                values |= {key: new for key, _, new in of_decisions(msgspec.json.decode(stored))}
        # An import's entry also seals its version and its originals, which are no decisions.
        decisions = {k: v for k, v in values.items() if v is not None and not k.startswith(_SEALS)}
        reports = [msgspec.json.decode(record, type=Case) for record in records[number][: history.reports]]
        found, places = resolve(reports)
        sent = history.last_submission(places) if may_be_sent(reports, decisions) else None
        yield Review(number, tuple(found), settings.after(last), decisions=decisions, submission=sent)
