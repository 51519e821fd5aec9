"""The audit trail in readable rows, for the window and the workbook."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from app.case.fields import wording
from app.store import audit
from app.store.tables import cases

# Of use to the program alone, or too long to read in a row.
_HIDDEN = ("signed", "refers_to", "over", "source", "value_source", "version")


class Row(NamedTuple):
    number: int
    when: datetime
    who: str
    case: str | None
    action: str
    what: str | None
    old: str | None
    new: str | None
    reason: str | None
    pack: str | None


def rows(connection: Connection, entries: Iterable[audit.Entry]) -> Iterator[Row]:
    """One row for each value that an entry changed."""
    for entry in entries:
        event = entry.event
        case = connection.scalar(select(cases.c.source_id).where(cases.c.number == event.case))
        for key, old, new in event.changes or [("", None, None)]:
            changed = (key.replace("/", " ") or None, readable(old), readable(new))
            yield Row(
                entry.number, entry.at.astimezone(), entry.who, case, event.action, *changed, event.reason, event.pack
            )


def readable(value: Any, choice: bool = False) -> str | None:
    if isinstance(value, dict):
        shown = {key: readable(each, key in ("type", "name")) for key, each in value.items() if key not in _HIDDEN}
        bare = ("value", "entity", "verdict", "name")
        return (
            ", ".join(text if key in bare else f"{wording(key)}: {text}" for key, text in shown.items() if text)
            or "unknown"
        )
    if isinstance(value, list):
        return "; ".join(filter(None, map(readable, value)))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else wording(str(value)) if choice else str(value)
