"""The audit trail as a file: a workbook to read, or JSON lines from which its digests can be worked out again."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from app.errors import UserError
from app.export.workbook import AUDIT
from app.export.xlsx_writer import SheetWriter, WorkbookWriter
from app.io.atomic_files import atomic_write
from app.operations.export_cases import refuse_workspace_file
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.store import audit, audit_rows
from app.store.workspace import Workspace
from resources.translations import tr
from resources.translations.language import ENGLISH, speaking


def export_trail(
    workspace: Workspace,
    wanted: audit.AuditFilter,
    target: Path,
    progress: Progress = no_progress,
) -> int:
    """Returns the number of entries."""
    refuse_workspace_file(workspace, target)
    count = 0

    def counted(rows: Iterable[audit.Stored]) -> Iterator[audit.Stored]:
        nonlocal count
        for count, row in enumerate(rows, 1):
            progress(count, 0)
            yield row

    @contextmanager
    def recording() -> Iterator[None]:
        if not count:
            raise UserError(tr("No entry of the audit trail matches. Nothing was written."))
        with workspace.recording(Action.of("export_trail", count=count, file=target.name)):
            yield

    with atomic_write(target, recording()) as out, workspace.database.reading() as connection:
        rows = counted(audit.stored_rows(connection, wanted))
        if target.suffix.lower() == ".jsonl":
            sealed = ({name: value for name, value in row.items() if value or name != "command"} for row in rows)
            out.writelines(msgspec.json.encode(row) + b"\n" for row in sealed)
        else:
            sheet = SheetWriter(book := WorkbookWriter("Caselight audit trail"), "Audit", AUDIT)
            with speaking(ENGLISH):
                for row in audit_rows.rows(connection, map(audit.entry, rows)):
                    sheet.add(row[: len(AUDIT)])
            book.save(out)
    return count
