"""The queue: which cases match a filter, in what order, and the line that each shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Select, Text, case, cast, func, literal, select

from app.case.states import CaseStatus
from app.errors import UserError
from app.review.state import Review
from app.store import case_names, roles, search
from app.store.case_rows import load
from app.store.tables import AGE, DRUGS, ID_LENGTH, REACTIONS, RECENCY, URGENCY, cases, findings
from app.store.workspace import Workspace
from inference.text.folding import fold_key
from resources.translations import tr

MOST_USEFUL = "usefulness"
_RISK = cases.c.priority.desc()
# Saved views hold these names. A case that lacks the value comes last.
ORDERS: dict[str, tuple[Any, ...]] = {
    "risk": (_RISK,),
    "due": (URGENCY, _RISK),
    "received": (RECENCY,),
    MOST_USEFUL: (cases.c.usefulness.desc(),),
    "id": (ID_LENGTH, cases.c.source_id),
    "number": (),
    "age": (AGE,),
    "drugs": (DRUGS,),
    "reactions": (REACTIONS,),
    "status": (case({name.value: place for place, name in enumerate(CaseStatus)}, value=cases.c.status), _RISK),
    "assignee": (cases.c.assignee.is_(None), func.lower(cases.c.assignee), _RISK),
}


@dataclass(frozen=True)
class QueueFilter:
    status: str | None = None
    serious: bool = False
    beyond_ticks: bool = False
    bleeding: bool = False
    due_within: int | None = None  # days
    drug: str = ""
    reaction: str = ""
    words: str = ""
    order: str = "risk"
    assignee: str | None = None  # empty for the cases that nobody has
    mine: bool = False  # assigned to whoever is signed in
    reverse: bool = False
    unraised: bool = False  # nothing has marked it as possibly serious
    reminded: bool = False  # a follow-up letter's reminder has fallen due
    to_approve: bool = False  # by whoever is signed in
    sent_back: bool = False  # to whoever is signed in

    @property
    def is_personal(self) -> bool:
        return self.mine or self.to_approve or self.sent_back


@dataclass(frozen=True)
class QueueLine:
    number: int
    source_id: str
    status: str
    stage: str
    priority: float
    concern: str
    serious: bool
    beyond_ticks: bool
    due: str | None
    patient: str
    summary: str
    assignee: str | None
    case_number: str
    received: str | None
    drugs: str | None
    reactions: str | None
    signer: str | None
    days_late: int | None
    origin: str

    @property
    def source(self) -> str:
        return case_names.source_name(self.source_id, self.origin)


def matching(workspace: Workspace, wanted: QueueFilter) -> list[int]:
    """The sum on `status` changes nothing, but makes SQLite walk the order's index and not that of the status."""
    conditions: list[ColumnElement[bool]] = [
        cases.c[name] for name in ("serious", "beyond_ticks", "bleeding") if getattr(wanted, name)
    ]
    if wanted.status:
        conditions.append(cases.c.status + "" == wanted.status)
    if wanted.due_within is not None:
        conditions.append(cases.c.due <= (date.today() + timedelta(wanted.due_within)).isoformat())
    if wanted.assignee is not None:
        conditions.append(cases.c.assignee == (wanted.assignee or None))
    if wanted.reminded:
        conditions.append(cases.c.reminder <= date.today().isoformat())
    if wanted.unraised:
        conditions.append(~cases.c.serious)
    if wanted.mine:
        conditions.append(cases.c.assignee == workspace.reviewer)
    # Any part of a name, so that "statin" finds them all.
    sought = [(findings.c.drugs, fold_key(wanted.drug)), (findings.c.reactions, fold_key(wanted.reaction))]
    named = [column.contains(words[:500], autoescape=True) for column, words in sought if words]
    with workspace.database.reading() as connection:
        query = select(cases.c.number).where(*conditions).order_by(*ORDERS[wanted.order], cases.c.number)
        numbers = _numbers(connection, query)
        # Crossed here, since SQLite would first build a tree of all that match.
        if named:
            numbers = numbers[np.isin(numbers, _numbers(connection, select(findings.c.case).where(*named)))]
        if wanted.to_approve or wanted.sent_back:
            theirs = _waiting_for(connection, workspace.reviewer, wanted.to_approve)
            numbers = numbers[np.isin(numbers, _numbers(connection, theirs))]
        if wanted.words.strip():
            numbers = numbers[np.isin(numbers, _numbers(connection, search.cases_with_words(connection, wanted.words)))]
    listed: list[int] = numbers[:: -1 if wanted.reverse else 1].tolist()
    return listed


def _waiting_for(connection: Connection, name: str, to_approve: bool) -> Select[int]:
    """The cases that this reviewer can approve, or else those that were sent back to them."""
    query = select(cases.c.number)
    if not to_approve:
        return query.where(cases.c.signer == name, cases.c.status + "" == CaseStatus.TO_REVIEW)
    may = roles.Role.MEDICAL_REVIEWER in roles.given(connection, name)
    return query.where(literal(may), cases.c.status == CaseStatus.AWAITING_APPROVAL, cases.c.signer != name)


def _numbers(connection: Connection, query: Select[int]) -> NDArray[np.int64]:
    """As one string, since fetching 200,000 rows one by one takes longer than finding them."""
    joined = connection.scalar(select(func.aggregate_strings(cast(query.subquery().c[0], Text), ",")))
    return np.fromstring(joined or "", np.int64, sep=",")


def with_status(workspace: Workspace, *statuses: str | None) -> list[int]:
    """Oldest first. None is any status."""
    return sorted(number for status in statuses for number in matching(workspace, QueueFilter(status)))


def with_ids(workspace: Workspace, ids: Sequence[str]) -> list[int]:
    """The cases that have these ids from their sources. What is no such id may be a case number."""
    found, unknown = set[int](), set(ids)
    with workspace.database.reading() as connection:
        for column in (cases.c.source_id, cases.c.case_number):
            for number, name in connection.execute(select(cases.c.number, column).where(column.in_(unknown))).all():
                found.add(number)
                unknown.discard(name)
    if unknown:
        raise UserError(tr("There is no case with the id {id}.", id=min(unknown)))
    return sorted(found)


def lines(workspace: Workspace, numbers: Sequence[int]) -> dict[int, QueueLine]:
    stored = (cases.c[field.name] for field in fields(QueueLine) if field.name != "origin")
    columns: list[ColumnElement[Any]] = [*stored, case_names.ORIGIN]
    query = select(*columns).where(cases.c.number.in_(numbers))
    with workspace.database.reading() as connection:
        return {row.number: QueueLine(*row) for row in connection.execute(query)}


def due_dates(workspace: Workspace, numbers: Sequence[int]) -> dict[int, date]:
    """Of those that are still to be sent, and have a deadline."""
    query = select(cases.c.number, cases.c.due).where(cases.c.due.is_not(None))
    found: dict[int, date] = {}
    with workspace.database.reading() as connection:
        for start in range(0, len(numbers), 500):
            some = connection.execute(query.where(cases.c.number.in_(numbers[start : start + 500])))
            found |= {number: date.fromisoformat(due) for number, due in some}
    return found


def counts(workspace: Workspace, by: str = "status") -> dict[str, int]:
    """How many cases have each `status`, or are at each `stage`."""
    with workspace.database.reading() as connection:
        rows = connection.execute(select(cases.c[by], func.count()).group_by(cases.c[by]))
        return {row[0]: row[1] for row in rows}


def reviews(workspace: Workspace, numbers: Sequence[int]) -> Iterator[Review]:
    """These cases in their order, a few in memory at a time."""
    for start in range(0, len(numbers), 200):
        with workspace.database.reading() as connection:
            loaded = load(connection, numbers[start : start + 200])
        yield from loaded
