"""Takes in what an officer receives: reports, and receivers' acknowledgements."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from app.case.records import Failure, Record
from app.errors import UserError, reporting_partial_work
from app.intake import files
from app.intake.receipts import Receipt
from app.operations.answers import record_answers
from app.operations.import_records import ImportSummary, store
from app.progress import Progress, no_progress
from app.store import site
from app.store.workspace import Workspace


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    choices: files.ImportOptions | None = None,
    day_zero: str | None = None,
    progress: Callable[[ImportSummary], object] = lambda summary: None,
    page_progress: Progress = no_progress,
) -> ImportSummary:
    choices = replace(choices or default_options(workspace), page_progress=page_progress)
    receipts: list[Receipt] = []

    def reports() -> Iterator[Record | Failure]:
        for item in files.read(paths, choices):
            if isinstance(item, Receipt):
                receipts.append(item)
            else:
                yield item

    summary = store(workspace, reports(), day_zero, progress)
    for receipt in receipts:
        try:
            with reporting_partial_work(summary.so_far):
                record_answers(workspace, receipt.answers, receipt.origin, summary, progress)
        except UserError as error:
            summary.failures.append(Failure(receipt.origin, str(error)))
    return summary


def default_options(workspace: Workspace) -> files.ImportOptions:
    """The site's date order, and what it last chose for each column header."""
    with workspace.database.reading() as connection:
        columns = msgspec.json.decode(site.get(connection, "columns") or "{}", type=dict[str, str | None])
        return replace(files.ImportOptions(), date_order=site.settings(connection).date_order, columns=columns)


def remember_columns(workspace: Workspace, columns: Mapping[str, str | None]) -> None:
    known = default_options(workspace).columns or {}
    with workspace.database.writing() as connection:
        site.put(connection, "columns", {**known, **columns})
