"""The audit trail: who changed what, when and why. Each entry's digest covers the entry before it."""

import hashlib
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, RowMapping, func, or_, select

from app.review.actions import Action, names_worded_with
from app.store import site
from app.store.tables import audit, cases
from resources.translations.language import ENGLISH, current_language, speaking

# A `link` changes two cases at once, so neither can undo it alone. An `approval` or a `comment` is never undone.
Kind = Literal["import", "edit", "undo", "redo", "link", "approval", "comment", "export", "answer", "signal", "site"]
# The kinds that change a case.
CHANGING = ("import", "edit", "undo", "redo", "link", "approval", "comment", "answer")
# A key, its old value and its new one.
Difference = tuple[str, Any, Any]
Stored = RowMapping

_SEALED = ("number", "at", "who", "case", "kind", "action", "changes", "reason", "pack")
# Kept apart from the trail, so that the loss of its last entries shows too.
_LAST = "last_digest"


@dataclass(frozen=True)
class AuditEvent:
    kind: Kind
    action: Action | str  # an entry of format 0002 has only its sentence
    case: int | None = None
    changes: list[Difference] = field(default_factory=list)
    reason: str | None = None
    pack: str | None = None


@dataclass(frozen=True)
class AuditEntry:
    number: int
    at: datetime
    who: str
    event: AuditEvent


@dataclass(frozen=True)
class AuditFilter:
    case: int | None = None
    words: str = ""  # each in the name, the action, the reason or the pack, or a case's id
    kinds: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    # The searcher's, which still holds while an export words the rows in English.
    language: str = field(default_factory=current_language)


def differences(old: Mapping[str, Any], values: Mapping[str, Any]) -> list[Difference]:
    """They are compared as JSON, so that a tuple equals the list that it is stored as."""
    stored = msgspec.json.decode(msgspec.json.encode(values))
    return [(key, old.get(key), new) for key, new in stored.items() if new != old.get(key)]


def record(connection: Connection, who: str, events: Iterable[AuditEvent]) -> None:
    number, digest = length(connection), last_digest(connection)
    at, rows = datetime.now(UTC).isoformat(timespec="milliseconds"), []
    for number, event in enumerate(events, number + 1):  # noqa: B020
        row = vars(event) | {
            "number": number,
            "at": at,
            "who": who,
            "action": _in_english(event.action),
            "command": msgspec.json.encode(event.action).decode(),
            "changes": msgspec.json.encode(event.changes).decode(),
        }
        digest = _digest(digest, row)
        rows.append(row | {"digest": digest})
    if rows:
        connection.execute(audit.insert(), rows)
        site.put(connection, _LAST, digest)


def record_for_site(connection: Connection, who: str, action: Action) -> None:
    record(connection, who, [AuditEvent("site", action)])


def length(connection: Connection) -> int:
    return connection.scalar(select(func.max(audit.c.number))) or 0


def last_digest(connection: Connection) -> str:
    return msgspec.json.decode(site.get(connection, _LAST) or '""', type=str)


def entries(connection: Connection, wanted: AuditFilter, latest: int | None = None) -> Iterator[AuditEntry]:
    return map(entry, stored_rows(connection, wanted, latest))


def entry(row: Stored) -> AuditEntry:
    changes = msgspec.json.decode(row["changes"], type=list[Difference])
    action = msgspec.json.decode(row["command"], type=Action) if row["command"] else row["action"]
    event = AuditEvent(row["kind"], action, row["case"], changes, row["reason"], row["pack"])
    return AuditEntry(row["number"], datetime.fromisoformat(row["at"]), row["who"], event)


def stored_rows(connection: Connection, wanted: AuditFilter, latest: int | None = None) -> Generator[Stored]:
    """Oldest first; or the `latest` few, newest first."""
    query = select(audit).order_by(audit.c.number.desc() if latest else audit.c.number).limit(latest)
    for word in wanted.words.split()[:20]:
        named = audit.c.case.in_(
            select(cases.c.number).where(or_(cases.c.source_id == word, cases.c.case_number == word))
        )
        columns = (audit.c[name] for name in ("who", "action", "reason", "pack"))
        written = (column.icontains(word[:500], autoescape=True) for column in columns)
        with speaking(wanted.language):  # the stored sentence is English, which is not what a reader sees
            names = names_worded_with(word) if wanted.language != ENGLISH else []
        shown = (audit.c.command.contains(f'"{name}"', autoescape=True) for name in names)
        query = query.where(or_(named, *written, *shown))
    if wanted.case is not None:
        query = query.where(audit.c.case == wanted.case)
    if wanted.kinds:
        query = query.where(audit.c.kind.in_(wanted.kinds))
    if wanted.since:
        query = query.where(audit.c.at >= _midnight(wanted.since))
    if wanted.until:
        query = query.where(audit.c.at < _midnight(wanted.until + timedelta(1)))
    with connection.execute(query if latest else query.execution_options(yield_per=1000)) as rows:
        yield from rows.mappings()


def entries_of(connection: Connection, numbers: Sequence[int]) -> Iterator[AuditEntry]:
    """Case by case, oldest first."""
    query = select(audit).where(audit.c.case.in_(numbers)).order_by(audit.c.case, audit.c.number)
    return map(entry, connection.execute(query).mappings())


def undo_stacks(connection: Connection, case: int) -> tuple[list[AuditEntry], list[AuditEntry]]:
    """The case's edits that can be undone, and those that can be redone. What others build on clears both."""
    done: list[AuditEntry] = []
    undone: list[AuditEntry] = []
    for each in entries_of(connection, [case]):
        if each.event.kind == "undo":
            undone.append(done.pop())
        elif each.event.kind == "redo":
            done.append(undone.pop())
        elif each.event.kind == "edit":
            done.append(each)
            undone = []
        elif each.event.kind in ("import", "answer", "approval"):
            done, undone = [], []
    return done, undone


def first_break(connection: Connection) -> int | None:
    """The number of the first entry that was changed or is missing, or that follows a removed or reordered one."""
    digest = ""
    with closing(stored_rows(connection, AuditFilter())) as rows:
        for row in rows:
            digest = _digest(digest, dict(row))
            if digest != row["digest"]:
                return int(row["number"])
    return None if digest == last_digest(connection) else length(connection) + 1


@speaking(ENGLISH)
def _in_english(action: Action | str) -> str:
    return str(action)


def _midnight(day: date) -> str:
    """The start of the day here, as the trail writes times. Windows knows no local time outside these years."""
    return (
        datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), time())
        .astimezone(UTC)
        .isoformat(timespec="milliseconds")
    )


def _digest(previous: str, row: dict[str, Any]) -> str:
    sealed = [previous, *(row[name] for name in _SEALED), *[row["command"]] * (row["command"] is not None)]
    return hashlib.sha256(msgspec.json.encode(sealed)).hexdigest()
