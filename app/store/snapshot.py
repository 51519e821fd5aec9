"""Reads every case as it stood at a cut-off. The audit trail holds each signed version whole, and never changes."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import partial

import msgspec
from sqlalchemy import Connection, select

from app.case.followup import merged_case, resolve
from app.case.model import Case
from app.case.states import CaseStatus
from app.e2b import versions as senders
from app.errors import UserError
from app.progress import Progress, no_progress
from app.reports.request import CutOff
from app.reports.snapshot import Condenser, Duty, SignedCase, Snapshot
from app.store import audit, past, sendings, tables
from app.store.case_rows import last_number
from app.store.database import Database
from app.store.standing import History, histories
from resources.translations import tr

_AT_ONCE = 500
_TRAIL = tables.audit.c
_CASE = msgspec.json.Decoder(Case)


def cut_off(database: Database, day: date | None = None) -> CutOff:
    """At the end of that day, or else now."""
    if day and day > date.today():
        raise UserError(tr("The cut-off cannot be in the future."))
    with database.reading() as connection:
        last = list(audit.stored_rows(connection, audit.AuditFilter(kinds=audit.CHANGING, until=day), 1))
    return CutOff(last[0]["number"] if last else 0, day or date.today())


def read(database: Database, at: CutOff, progress: Progress = no_progress) -> Snapshot:
    """In many short transactions, since nothing that it reads can change meanwhile."""
    cases: dict[int, SignedCase] = {}
    labels: dict[int, str] = {}
    unsigned, condenser = [], Condenser()
    with database.reading() as connection:
        last = last_number(connection)
    for done in range(0, last, _AT_ONCE):
        progress(done, last)
        with database.reading() as connection:
            found = histories(connection, _TRAIL.case.between(done + 1, done + _AT_ONCE), at.entry)
            withdrawn = set(_nullified_by_sender(connection, found))
            labels |= _labels(connection, done + 1, done + _AT_ONCE)
        for number, history in found.items():
            if result := history.result():
                standing, (entry, _, signed, _) = result
                standing = "nullified" if number in withdrawn else standing
                imported = datetime.fromisoformat(history.imported_at).astimezone().date()
                cases[number] = condenser.condense(number, entry, standing, _CASE.decode(signed), imported)
            elif history.status.name != CaseStatus.CLOSED and number not in withdrawn:
                unsigned.append(number)
    return Snapshot(at, cases, unsigned, labels, partial(_fetch, database, cases))


def duties(database: Database, at: CutOff, progress: Progress = no_progress) -> list[Duty]:
    """Every report that had been sent at the cut-off, or was then still to be sent."""
    found: list[Duty] = []
    condenser = Condenser()
    with database.reading() as connection:
        last = last_number(connection)
    for done in range(0, last, _AT_ONCE):
        progress(done, last)
        with database.reading() as connection:
            entries = sendings.sent_and_waiting(connection, range(done + 1, done + _AT_ONCE + 1), at.entry)
            found += [Duty(e.number, e.sending, condenser.suspects(e.case), e.reason) for e in entries]
    return found


def _nullified_by_sender(connection: Connection, found: dict[int, History]) -> Iterator[int]:
    """By the reports that had come at the cut-off."""
    table = tables.versions.c
    named = select(table.case).where(table.case.in_(list(found)), table.record.contains('"C.1.11.1":"1"'))
    for number in set(connection.scalars(named)):
        held = select(table.record).where(table.case == number, table.number <= found[number].reports)
        versions, _ = resolve(map(_CASE.decode, connection.scalars(held.order_by(table.number))))
        if senders.nullifies(merged_case(versions)):
            yield number


def _labels(connection: Connection, first: int, last: int) -> dict[int, str]:
    table = tables.cases.c
    query = select(table.number, table.case_number).where(table.number.between(first, last))
    return {number: label or str(number) for number, label in connection.execute(query)}


def _fetch(database: Database, cases: dict[int, SignedCase], numbers: Sequence[int]) -> dict[int, Case]:
    query = select(_TRAIL.case, _TRAIL.changes).where(_TRAIL.number.in_([cases[each].entry for each in numbers]))
    with database.reading() as connection:
        return {
            number: _CASE.decode(past.status_in(new).signed)
            for number, stored in connection.execute(query)
            for key, _, new in past.CHANGES.decode(stored)
            if key == "status"
        }
