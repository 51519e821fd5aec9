"""What a new MedDRA release changes in the open cases."""

from collections import defaultdict
from typing import Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from app.store import codings, site
from app.store.tables import cases
from app.store.workspace import Workspace
from app.terminology.hierarchy import Meddra
from resources.translations import tr, tr_later

_KEY = "release_changes"


class TermChange(msgspec.Struct, frozen=True):
    what: Literal["retired", "preferred_term", "organ_class", "name"]
    term: str
    old: str | None
    new: str | None
    cases: tuple[str, ...] = ()  # by their case numbers


class ReleaseChanges(msgspec.Struct, frozen=True):
    old_version: str | None
    new_version: str | None
    changes: tuple[TermChange, ...]


def record(connection: Connection, before: Meddra, after: Meddra) -> None:
    """A translation of the loaded release changes nothing, and leaves the last list as it is."""
    if before.version == after.version:
        return
    users = defaultdict(list)
    for number, wordings in codings.of_open_cases(connection):
        for code in wordings.codes:
            users[code].append(number)
    found = ((_change(code, before, after), numbers) for code, numbers in users.items())
    named = {row.number: row.case_number for row in connection.execute(select(cases.c.number, cases.c.case_number))}
    changes = [replace(change, cases=tuple(named[each] for each in numbers)) for change, numbers in found if change]
    changes.sort(key=lambda change: (change.what != "retired", change.term))
    site.put(connection, _KEY, ReleaseChanges(before.version, after.version, tuple(changes)))


def latest(workspace: Workspace) -> ReleaseChanges | None:
    with workspace.database.reading() as connection:
        return msgspec.json.decode(site.get(connection, _KEY) or "null", type=ReleaseChanges | None)


def describe(change: TermChange) -> str:
    wording = {
        "retired": tr_later("“{term}” is no longer a current term."),
        "preferred_term": tr_later("“{term}” has moved from the preferred term “{old}” to “{new}”."),
        "organ_class": tr_later("“{term}” has moved from the organ class “{old}” to “{new}”."),
        "name": tr_later("“{term}” is now called “{new}”."),
    }
    return tr(wording[change.what], term=change.term, old=change.old, new=change.new)


def _change(code: str, before: Meddra, after: Meddra) -> TermChange | None:
    """The one that matters most."""
    if not (old := before.current(code)):
        return None
    term = old.term or code
    if not (new := after.current(code)):
        return TermChange("retired", term, None, None)
    if old.preferred != new.preferred:
        names = (preferred.term if preferred else None for preferred in (before.preferred(code), after.preferred(code)))
        return TermChange("preferred_term", term, next(names), next(names))
    was, now = before.organ_class(code), after.organ_class(code)
    if was and now and was.code != now.code:
        return TermChange("organ_class", term, was.name, now.name)
    return TermChange("name", term, old.term, new.term) if old.term != new.term else None
