"""One record for each export format: how it is written, and what it asks of its cases.

Every command of the command line reads this table as it starts, so a writer is imported only when it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from resources.translations import tr, tr_later

if TYPE_CHECKING:
    from app.case.gaps import GapLog
    from app.case.outgoing import OutgoingCase
    from app.e2b import Batch, Checked
    from app.progress import Progress
    from app.review.state import Review
    from app.store.audit_rows import AuditRow
    from app.store.workspace import Workspace


@dataclass(frozen=True)
class Contents:
    """A writer reads one of `cases`, `reviews` and `checked`, once. `trail` is of the cases that it has read."""

    workspace: Workspace
    batch: Batch
    cases: Iterator[OutgoingCase]
    reviews: Iterator[Review]
    trail: Iterator[AuditRow]
    checked: Iterator[Checked]
    progress: Progress  # for work that comes before the reading


@dataclass(frozen=True)
class Format:
    english_title: str  # which the audit trail keeps
    suffix: str
    write: Callable[[Contents, BinaryIO], GapLog | None]
    # It has a receiver, can be masked, must pass ICH's rules, and fixes the id under which a case is sent.
    is_e2b: bool = False
    has_schema: bool = False
    is_r2: bool = False
    # It takes submitted cases too, and has no draft and no de-identified form.
    for_training: bool = False
    most_cases: int | None = None

    @property
    def title(self) -> str:
        return tr(self.english_title)


def _write_r3(contents: Contents, out: BinaryIO) -> GapLog:
    from app.e2b import write_r3

    return write_r3(contents.checked, out, contents.batch)


def _write_r2(contents: Contents, out: BinaryIO) -> GapLog:
    from app.e2b import write_r2

    return write_r2(contents.checked, out, contents.batch)


def _write_workbook(contents: Contents, out: BinaryIO) -> GapLog | None:
    from app.export.workbook import write_workbook

    return write_workbook(contents.cases, contents.trail, out, contents.batch.draft)


def _write_cioms(contents: Contents, out: BinaryIO) -> GapLog:
    from app.export.cioms import write_cioms

    return write_cioms(contents.cases, out, contents.batch.settings, contents.batch.draft)


def _write_annotations(contents: Contents, out: BinaryIO) -> None:
    from app.operations.export_annotations import write_annotations

    write_annotations(contents.workspace, contents.reviews, out, contents.progress)


FORMATS = {
    "e2b-r3": Format("E2B(R3) XML", ".xml", _write_r3, is_e2b=True, has_schema=True),
    "e2b-r2": Format("E2B(R2) XML", ".xml", _write_r2, is_e2b=True, is_r2=True),
    "xlsx": Format(tr_later("Excel workbook"), ".xlsx", _write_workbook),
    # ReportLab holds a PDF whole until it is saved.
    "cioms": Format(tr_later("CIOMS I forms"), ".pdf", _write_cioms, most_cases=10_000),
    "annotations": Format(tr_later("Labelled text"), ".jsonl", _write_annotations, for_training=True),
}
