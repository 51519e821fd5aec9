"""The audit trail: who changed what, when and why. Each entry's digest covers the entry before it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, or_, select

from app.store.tables import audit, cases

Kind = Literal["import", "edit", "undo", "redo", "export", "answer", "site"]
# A key, its old value and its new one.
Difference = tuple[str, Any, Any]

_SEALED = ("number", "at", "who", "case", "kind", "action", "changes", "reason", "pack")


@dataclass(frozen=True)
class Event:
    kind: Kind
    action: str
    case: int | None = None
    changes: list[Difference] = field(default_factory=list)
    reason: str | None = None
    pack: str | None = None


@dataclass(frozen=True)
class Entry:
    number: int
    at: datetime
    who: str
    event: Event


def record(connection: Connection, who: str, events: Iterable[Event]) -> None:
    last = connection.execute(select(audit.c.number, audit.c.digest).order_by(audit.c.number.desc()).limit(1)).first()
    number, digest = last or (0, "")
    at, rows = datetime.now(UTC).isoformat(timespec="milliseconds"), []
    for number, event in enumerate(events, number + 1):  # noqa: B020
        row = vars(event) | {
            "number": number,
            "at": at,
            "who": who,
            "changes": msgspec.json.encode(event.changes).decode(),
        }
        digest = _digest(digest, row)
        rows.append(row | {"digest": digest})
    if rows:
        connection.execute(audit.insert(), rows)


def entries(
    connection: Connection, case: int | None = None, latest: int | None = None, words: str = ""
) -> Iterator[Entry]:
    """Oldest first; or the `latest` few, newest first."""
    query = select(audit).order_by(audit.c.number.desc() if latest else audit.c.number).limit(latest)
    for word in words.split()[:20]:
        named = audit.c.case.in_(select(cases.c.number).where(cases.c.source_id == word))
        columns = (audit.c[name] for name in ("at", "who", "action", "reason"))
        query = query.where(or_(named, *(column.icontains(word[:500], autoescape=True) for column in columns)))
    for row in connection.execute(query if case is None else query.where(audit.c.case == case)):
        changes = msgspec.json.decode(row.changes, type=list[Difference])
        event = Event(row.kind, row.action, row.case, changes, row.reason, row.pack)
        yield Entry(row.number, datetime.fromisoformat(row.at), row.who, event)


def stacks(connection: Connection, case: int) -> tuple[list[Event], list[Event]]:
    """The case's edits that can be undone, and those that can be redone. An import or an answer clears both."""
    done: list[Event] = []
    undone: list[Event] = []
    for event in (entry.event for entry in entries(connection, case)):
        if event.kind == "undo":
            undone.append(done.pop())
        elif event.kind == "redo":
            done.append(undone.pop())
        elif event.kind == "edit":
            done.append(event)
            undone = []
        elif event.kind in ("import", "answer"):
            done, undone = [], []
    return done, undone


def first_break(connection: Connection) -> int | None:
    """The number of the first entry that was changed, or that follows a removed or reordered one."""
    digest = ""
    for row in connection.execute(select(audit).order_by(audit.c.number)).mappings():
        digest = _digest(digest, dict(row))
        if digest != row["digest"]:
            return int(row["number"])
    return None


def _digest(previous: str, row: dict[str, Any]) -> str:
    return hashlib.sha256(msgspec.json.encode([previous, *(row[name] for name in _SEALED)])).hexdigest()
