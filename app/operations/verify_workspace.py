"""Checks that a workspace is whole, and that what it holds is what its audit trail says."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, func, select

from app.progress import Progress, no_progress
from app.store import audit, originals, roles, site, tables
from app.store.report_identity import fingerprint
from app.store.value_changes import of_decisions
from app.store.workspace import Workspace
from resources.translations import tr

_BATCH = 500


def verify(workspace: Workspace, progress: Progress = no_progress) -> list[str]:
    """Each fault, in plain words."""
    if damage := workspace.database.damage():
        return [tr("The database is damaged: {line}. Restore a backup.", line=line) for line in damage]
    with workspace.database.reading() as connection:
        return disagreements(connection, progress)


def disagreements(connection: Connection, progress: Progress = no_progress) -> list[str]:
    number = audit.first_break(connection)
    if number and number > audit.length(connection):
        return [tr("The audit trail's last entries, from entry {number} on, were removed or rewritten.", number=number)]
    if number:
        return [tr("Audit entry {number} was changed, or an entry before it was removed or moved.", number=number)]
    last = max(connection.scalar(select(func.max(each))) or 0 for each in (tables.cases.c.number, tables.audit.c.case))
    whole = originals.whole(connection)

    def batches() -> Iterator[range]:
        for start in range(1, last + 1, _BATCH):
            progress(start - 1, last)
            yield range(start, min(start + _BATCH, last + 1))

    return _mismatched_rights(connection) + [
        tr("Case number {case} is not as its audit trail says.", case=case)
        for numbers in batches()
        for case in _mismatched_cases(connection, numbers, whole)
    ]


def _mismatched_rights(connection: Connection) -> list[str]:
    entries = audit.entries(connection, audit.AuditFilter(kinds=("site",)))
    audited = {key: new for entry in entries for key, _, new in entry.event.changes}
    given = {key: held for key, held in audited.items() if key.startswith(f"{roles.KEY}/") and held}
    faults = []
    if given != roles.as_data(roles.stored(connection)):
        faults.append(tr("The reviewers' roles are not as the audit trail says."))
    if audited.get("approval", "none") != site.settings(connection).approval:
        faults.append(tr("The setting of which cases need approval is not as the audit trail says."))
    return faults


def _mismatched_cases(connection: Connection, numbers: range, whole: set[str]) -> list[int]:
    audited, stored = (defaultdict[int | None, dict[str, Any]](dict) for _ in range(2))
    for entry in audit.entries_of(connection, numbers):
        audited[entry.event.case] |= {key: new for key, _, new in of_decisions(entry.event.changes)}
    for row in connection.execute(select(tables.decisions).where(tables.decisions.c.case.in_(numbers))):
        if not row.key.startswith("file/") or row.key.removeprefix("file/") in whole:
            stored[row.case][row.key] = row.value
    for row in connection.execute(select(tables.versions).where(tables.versions.c.case.in_(numbers))):
        stored[row.case][f"version/{row.number}"] = fingerprint(row.record.encode())
    for (case, key), digests in originals.seals(connection, numbers).items():
        stored[case][key] = [each for each in digests if each in whole]
    listed = set(connection.scalars(select(tables.cases.c.number).where(tables.cases.c.number.in_(numbers))))
    return [
        case
        for case in numbers
        if case not in listed
        or stored[case] != {key: value for key, value in audited[case].items() if value is not None}
    ]
