"""The cases that count in signals and reports, and their drug-reaction pairs. Both are rewritten with the case.

A case has a `signed` row for its latest signed version. While it is under review or awaits approval it has an unsigned
one, of its imported and accepted values. So it has both while a follow-up or an amendment is being reviewed. A closed
or nullified case has neither. Query with `counts`, which takes each case once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection

from app.case.model import Case
from app.case.states import CaseStatus
from app.e2b import versions as senders
from app.review.state import Review
from app.settings import Settings
from app.signals.pairs import case_facts, pairs_of
from app.store.database import among, insert_many
from app.store.standing import histories
from app.store.tables import audit, counted_cases, pairs

_DELETIONS = [table.delete().where(among(table.c.case)) for table in (pairs, counted_cases)]


class Rows(NamedTuple):
    case: dict[str, Any]
    pairs: list[tuple[Any, ...]]


class Derived(NamedTuple):
    number: int
    rows: Rows | None
    # Where an earlier signature may still stand: the settings to count it by.
    earlier: Settings | None = None


def counts(include_unreviewed: bool) -> ColumnElement[bool]:
    """The condition on `counted_cases`. `pairs` joins it by `case` and `signed`."""
    return counted_cases.c.latest if include_unreviewed else counted_cases.c.signed


def derive(review: Review) -> Derived:
    status = review.status
    if status.name == CaseStatus.CLOSED or review.is_nullified or senders.nullifies(review.imported):
        return Derived(review.number, None)
    rows = _rows(review.number, review.case, review.settings, status.at if status.is_final else None, latest=True)
    reopened = not status.is_final and review.revision > 0
    return Derived(review.number, rows, review.settings if reopened else None)


def write(connection: Connection, derived: Sequence[Derived]) -> None:
    numbers = [each.number for each in derived]
    for deletion in _DELETIONS:
        connection.execute(deletion, {"among": numbers})
    add(connection, derived)


def add(connection: Connection, derived: Sequence[Derived]) -> None:
    """For cases that have no rows yet."""
    found = [each.rows for each in derived if each.rows]
    reopened = {each.number: each.earlier for each in derived if each.earlier}
    for number, history in histories(connection, audit.c.case.in_(reopened)).items() if reopened else ():
        match history.result():
            case "reopened", signature:
                signed = msgspec.json.decode(signature.signed, type=Case)
                found.append(_rows(number, signed, reopened[number], signature.at, latest=False))
    if found:
        connection.execute(counted_cases.insert(), [each.case for each in found])
    insert_many(connection, pairs, [line for each in found for line in each.pairs])


def _rows(number: int, case: Case, settings: Settings, signed_at: str | None, latest: bool) -> Rows:
    key = {"case": number, "signed": signed_at is not None}
    found = pairs_of(case, settings)
    lines = [(*key.values(), place, *pair) for place, pair in enumerate(found)]
    return Rows(key | {"latest": latest, "signed_at": signed_at} | case_facts(case, found)._asdict(), lines)
