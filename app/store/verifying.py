"""Checks that a workspace is whole, and that what it holds is what its audit trail says."""

from typing import Any

from sqlalchemy import func, select

from app.store import audit, tables
from app.store.importing import fingerprint
from app.store.workspace import Workspace


def verify(workspace: Workspace) -> list[str]:
    """Each fault, in plain words."""
    with workspace.database.reading() as connection:
        faults = [
            f"The database is damaged: {line}"
            for (line,) in connection.exec_driver_sql("PRAGMA integrity_check")
            if line != "ok"
        ]
        if number := audit.first_break(connection):
            return [*faults, f"Audit entry {number} was changed, or an entry before it was removed or moved."]
        for case in range(1, (connection.scalar(select(func.max(tables.cases.c.number))) or 0) + 1):
            told: dict[str, Any] = {}
            for entry in audit.entries(connection, case):
                told |= {key: new for key, _, new in entry.event.changes}
            stored = {
                row.key: row.value
                for row in connection.execute(select(tables.decisions).where(tables.decisions.c.case == case))
            }
            for row in connection.execute(select(tables.versions).where(tables.versions.c.case == case)):
                stored[f"version/{row.number}"] = fingerprint(row.record.encode())
            if stored != {key: value for key, value in told.items() if value is not None}:
                faults.append(f"Case number {case} is not as its audit trail says.")
    return faults
