"""Copies a whole workspace into an empty one: to a server, or from one."""

import shutil

from sqlalchemy import Connection, func, select

from app.errors import UserError
from app.operations import verify_workspace
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.store import roles, search, site, tables
from app.store.case_rows import load
from app.store.local.database import RECOVERY_KEPT
from app.store.workspace import Workspace
from resources.translations import tr

_BATCH = 500
_FILES_AT_ONCE = 5


def copy(source: Workspace, target: Workspace, progress: Progress = no_progress) -> int:
    """One transaction, which is checked against the audit trail before it counts. Returns the number of cases."""
    settings = source.settings
    with source.database.reading() as reading, target.database.writing() as writing:
        roles.require_administrator(source.database, reading)
        if _count(writing, "cases"):
            raise UserError(
                tr("{name} holds cases already. Copy into an empty workspace.", name=target.name), unchanged=True
            )
        if _count(writing, "audit"):
            raise UserError(
                tr("{name} has been set up already. Copy into a new workspace.", name=target.name), unchanged=True
            )
        cases = _count(reading, "cases")
        done, total = 0, cases + sum(_count(reading, name) for name in tables.metadata.tables)
        writing.execute(tables.site.delete())
        for table in tables.metadata.sorted_tables:
            at_once = _FILES_AT_ONCE if table is tables.file_contents else _BATCH
            for rows in reading.execute(select(table).execution_options(yield_per=at_once)).mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])
                progress(done := done + len(rows), total)
        site.put(writing, RECOVERY_KEPT, None)  # the copy has a key of its own
        for start in range(1, cases + 1, _BATCH):
            reviews = load(reading, range(start, min(start + _BATCH, cases + 1)))
            search.add(writing, {review.number: search.words_of(review) for review in reviews})
            progress(done := done + len(reviews), total)
        if writing.dialect.name == "postgresql":
            for table in (tables.suggestions, tables.exports):
                counter = func.pg_get_serial_sequence(table.name, "number")
                writing.execute(select(func.setval(counter, func.max(table.c.number))))
            writing.exec_driver_sql("ANALYZE")
        if faults := verify_workspace.disagreements(writing):
            raise UserError(tr("Nothing was copied, since the workspace fails its check: {cause}", cause=faults[0]))
        # Whoever copies it may have another name there. The others get their roles back when they are added.
        own = {target.reviewer: roles.given(reading, source.reviewer)} if roles.stored(reading) else {}
        roles.store(writing, target.reviewer, Action.of("copy_from", place=source.name), own)
        if (packs := source.folder / "packs").is_dir():
            shutil.copytree(packs, target.folder / packs.name, dirs_exist_ok=True)
    target.change_settings(settings)
    with source.recording(Action.of("copy_to", place=target.name)):
        return cases


def _count(connection: Connection, table: str) -> int:
    return connection.scalar(select(func.count()).select_from(tables.metadata.tables[table])) or 0
