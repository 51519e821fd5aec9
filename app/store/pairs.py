"""The cases that count in signals and reports, and their drug-reaction pairs. Both are rewritten with the case.

A case has a `signed` row for its latest signed version. While it is under review or awaits approval it has an unsigned
one, of its imported and accepted values. So it has both while a follow-up or an amendment is being reviewed. A closed
or nullified case has neither. Query with `counts`, which takes each case once.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from app.case.model import Case
from app.case.states import CaseStatus
from app.e2b import versions as senders
from app.review.decisions import Status
from app.review.state import Review
from app.settings import Settings
from app.signals.pairs import case_facts, pairs_of
from app.store.tables import audit, counted_cases, pairs


class Rows(NamedTuple):
    case: dict[str, Any]
    pairs: list[dict[str, Any]]


class Derived(NamedTuple):
    number: int
    rows: Rows | None
    # Where an earlier signature may still stand: the settings to count it by.
    earlier: Settings | None = None


def counts(include_unreviewed: bool) -> ColumnElement[bool]:
    """The condition on `counted_cases`. `pairs` joins it by `case` and `signed`."""
    return counted_cases.c.latest if include_unreviewed else counted_cases.c.signed


def derive(review: Review) -> Derived:
    status, change = review.status, review.decisions.get("change")
    nullified = (change and change[0] == "nullification") or senders.nullifies(review.imported)
    if status.name == CaseStatus.CLOSED or nullified:
        return Derived(review.number, None)
    rows = _rows(review.number, review.case, review.settings, status.at if status.is_final else None, latest=True)
    reopened = not status.is_final and (len(review.versions) > 1 or change or review.submission)
    return Derived(review.number, rows, review.settings if reopened else None)


def write(connection: Connection, derived: Sequence[Derived]) -> None:
    numbers = [each.number for each in derived]
    for table in (pairs, counted_cases):
        connection.execute(table.delete().where(table.c.case.in_(numbers)))
    add(connection, derived)


def add(connection: Connection, derived: Sequence[Derived]) -> None:
    """For cases that have no rows yet."""
    found = [each.rows for each in derived if each.rows]
    reopened = {each.number: each.earlier for each in derived if each.earlier}
    for number, status in _standing_signatures(connection, reopened).items():
        assert status.signed
        found.append(_rows(number, status.signed, reopened[number], status.at, latest=False))
    if found:
        connection.execute(counted_cases.insert(), [each.case for each in found])
    if lines := [line for each in found for line in each.pairs]:
        connection.execute(pairs.insert(), lines)


def _rows(number: int, case: Case, settings: Settings, signed_at: str | None, latest: bool) -> Rows:
    key = {"case": number, "signed": signed_at is not None}
    found = pairs_of(case, settings)
    lines = [key | {"place": place} | pair._asdict() for place, pair in enumerate(found)]
    return Rows(key | {"latest": latest, "signed_at": signed_at} | case_facts(case, found)._asdict(), lines)


def _standing_signatures(connection: Connection, numbers: Collection[int]) -> dict[int, Status]:
    """The last of each case that was not taken back. A follow-up or an amendment leaves a signature standing."""
    query = select(audit.c.case, audit.c.kind, audit.c.changes).where(
        audit.c.case.in_(numbers), audit.c.changes.contains('"signed":')
    )
    standing: dict[int, dict[str | None, Status]] = defaultdict(dict)
    for case, kind, stored in connection.execute(query.order_by(audit.c.number)) if numbers else ():
        changes = {key: values for key, *values in msgspec.json.decode(stored)}
        old, new = (msgspec.convert(value or {}, Status) for value in changes.get("status", (None, None)))
        amended = kind != "undo" and old.name == CaseStatus.SUBMITTED
        if old.is_final and old.at != new.at and kind != "import" and not amended:
            standing[case].pop(old.at, None)
        if new.is_final and new.signed:
            standing[case][new.at] = new
    return {case: list(each.values())[-1] for case, each in standing.items() if each}
