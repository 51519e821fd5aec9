"""The audit trail in readable rows, for the window and the workbook."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, select

from app.case.fields import FIELD_BY_NAME, Field, display_name, format_value
from app.case.followup import resolve
from app.case.model import Case
from app.review.actions import Action
from app.review.items import stored_value
from app.review.text import ReviewText
from app.store import audit, originals
from app.store.tables import cases, versions
from app.store.value_changes import PREFIX, of_decisions
from resources.translations import tr, tr_later, tr_stored

# Of use to the program alone, or too long to read in a row.
_HIDDEN = (
    "signed",
    "codebook",
    "wording",
    "refers_to",
    "over",
    "source",
    "value_source",
    "version",
    "overrules",
)

_CHOICES = ("type", "name", "verdict", "assertion", "role", "kind", "closed_as")
# The keys whose whole value is a code, or a list of codes.
_CODED = ("link/", "item/", "roles")
_BLOCKS = {
    "patient": tr_later("the patient"),
    "report": tr_later("the report"),
    "reporter": tr_later("the reporter"),
    "parent": tr_later("the parent"),
}
_SPAN = re.compile(r"(?:\b[a-z])?(\d+)-(\d+)x*")


class AuditRow(NamedTuple):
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
    field: str | None = None  # where the row is of a changed value


def rows(connection: Connection, entries: Iterable[audit.AuditEntry]) -> Iterator[AuditRow]:
    """One row for each value that an entry changed."""

    @lru_cache(maxsize=8)
    def text_of(number: int | None) -> str:
        records = connection.scalars(select(versions.c.record).where(versions.c.case == number).order_by("number"))
        return ReviewText.of(resolve(msgspec.json.decode(record, type=Case) for record in records)[0]).text

    remaining = iter(entries)
    while batch := list(islice(remaining, 500)):
        named = select(cases.c.number, cases.c.source_id).where(cases.c.number.in_({e.event.case for e in batch}))
        ids = {row.number: row.source_id for row in connection.execute(named)}
        for entry in batch:
            event, start = entry.event, (entry.number, entry.at.astimezone(), entry.who)
            # Only a closing's reason may be the program's own words.
            is_closing = isinstance(event.action, Action) and event.action.name == "close"
            reason = tr_stored(event.reason) if event.reason and is_closing else event.reason
            action = str(event.action)
            values = [change for change in event.changes if change[0].startswith(PREFIX)]
            for key, old, new in of_decisions(event.changes) or [("", None, None)] * (not values):
                if key.startswith(originals.PREFIX) or (
                    key.startswith("field/") and (values or event.kind == "import")
                ):
                    continue
                if key.startswith("field/") and old is None and new and new.get("over") is not None:
                    old = new["over"]  # an entry of format 0002 has the imported value only here
                text = text_of(event.case) if _SPAN.search(key) or key.startswith("criterion/") else ""
                coded = key.startswith(_CODED)
                was, now = (readable(_worded(text, each), coded) for each in (old, new))
                yield AuditRow(
                    *start, ids.get(event.case), action, _quoting(text, key) or None, was, now, reason, event.pack
                )
            for key, old, new in values:
                field, was, now = _value_row(key, old, new)
                yield AuditRow(
                    *start,
                    ids.get(event.case),
                    action,
                    tr("field {field}", field=field),
                    was,
                    now,
                    reason,
                    event.pack,
                    field,
                )


def _value_row(key: str, old: Any, new: Any) -> tuple[str, str | None, str | None]:
    _, section, name, title = key.split("/", 3)
    spec = FIELD_BY_NAME[section].get(name, Field(name, name))

    def shown(stored: Any) -> str | None:
        return format_value(stored_value(spec, stored), spec.kind) or None

    owner = title or (tr(_BLOCKS[section]) if section in _BLOCKS else display_name(section))
    return tr("{field} of {owner}", field=spec.label, owner=owner), shown(old), shown(new)


def _quoting(text: str, key: str) -> str:
    """A key with each span's id as the words that it was first made on."""
    parts = (_SPAN.sub(lambda span: f"“{text[int(span[1]) : int(span[2])][:60]}”", part) for part in key.split("/"))
    return " ".join(map(display_name, parts))


def _worded(text: str, value: Any) -> Any:
    if isinstance(value, dict) and "applies" in value:
        return value | {"reactions": [_quoting(text, each) for each in value["reactions"]]}
    # What a narrative or a signal's verdict rests on is for the program. A dose's basis is a word, and is shown.
    if isinstance(value, dict) and isinstance(value.get("basis"), dict):
        return value | {"basis": None}
    if not (isinstance(value, dict) and "entity" in value):
        return value
    entity = dict(value["entity"])
    words = text[entity.pop("start") : entity.pop("end")]
    return value | {"entity": {"words": f"“{words}”", **entity}}


def readable(value: Any, choice: bool = False) -> str | None:
    if isinstance(value, dict):
        shown = {key: readable(each, key in _CHOICES) for key, each in value.items() if key not in _HIDDEN}
        bare = ("value", "entity", "verdict", "name", "words")
        return ", ".join(
            text if key in bare else tr("{name}: {value}", name=display_name(key), value=text)
            for key, text in shown.items()
            if text
        ) or display_name("unknown")
    if isinstance(value, list):
        return "; ".join(filter(None, (readable(each, choice) for each in value)))
    if isinstance(value, bool):
        return format_value(value)
    return None if value is None else display_name(str(value)) if choice else str(value)
