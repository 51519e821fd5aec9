"""Takes in what an officer receives: reports, and receivers' acknowledgements."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from sqlalchemy import select

from app import e2b
from app.case.records import Failure, Record
from app.errors import UserError, reporting_partial_work
from app.intake import files
from app.intake.receipts import Receipt
from app.operations.import_records import ImportSummary, store
from app.progress import Progress, no_progress
from app.review.verbs import status
from app.store import site
from app.store.tables import exported, exports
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
                for answer in receipt.answers:
                    _acknowledge(workspace, answer, receipt.origin, summary)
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


def _acknowledge(workspace: Workspace, answer: e2b.Acknowledgement, origin: str, summary: ImportSummary) -> None:
    query = select(exported).join(exports).where(~exports.c.draft).order_by(exports.c.number)
    with workspace.database.reading() as connection:
        in_batch = connection.execute(query.where(exports.c.batch == answer.batch)).all()
        named = connection.execute(query.where(exported.c.message_id == answer.message_id)).all()
    sent = ([row for row in named if row in in_batch] or named)[-1:] if answer.message_id else in_batch
    if not sent:
        summary.failures.append(
            Failure(origin, f"It answers {answer.message_id or answer.batch}, which was not exported from here.")
        )
    for row in sent:
        review = workspace.review(row.case)
        # An answer to an earlier version must not stop the clock of the one that is still to be sent.
        if review.status.at != row.signed_at:
            verdict = "accepted" if answer.accepted else f"refused ({answer.reason})"
            summary.warnings.append(f"{origin}: {row.message_id} was {verdict}, but the case has changed since.")
            summary.skipped += 1
            continue
        change = status.acknowledge(review, answer.accepted, answer.reason, answer.reference)
        changed = workspace.apply(review, change, kind="answer") is not review
        summary.updated += changed
        summary.skipped += not changed
        if not answer.accepted:
            summary.warnings.append(f"{origin}: {row.message_id} was refused: {answer.reason or 'no reason was given'}")
