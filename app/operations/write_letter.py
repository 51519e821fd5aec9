"""Saves a follow-up letter as a PDF."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from app.export.letter_pdf import write_letter
from app.io.atomic_files import atomic_write
from app.operations.export_cases import refuse_workspace_file
from app.prose.letter import letter_text
from app.review.letters import Letter
from app.review.state import Review
from app.store.workspace import Workspace
from resources.translations import tr_context


def suggested_name(review: Review, number: int) -> str:
    name = tr_context("file name", "follow-up {reference} {number}", reference=_reference(review), number=number)
    return re.sub(r"[^\w.-]+", "-", f"{name}.pdf")


def save_letter(
    workspace: Workspace, review: Review, letter: Letter, target: Path, record: Callable[[], None] = lambda: None
) -> None:
    """`record` is called once the file is in place. If it fails, the file is taken away again."""
    refuse_workspace_file(workspace, target)
    text = letter_text(
        review.case,
        letter.to,
        letter.questions,
        letter.lang,
        reference=_reference(review),
        day=letter.written_on.isoformat(),
        sender=review.settings.organisation or "",
        signature=letter.by,
    )

    @contextmanager
    def recording() -> Iterator[None]:
        yield
        record()

    with atomic_write(target, recording()) as out:
        write_letter(text, out)


def _reference(review: Review) -> str:
    return review.case_number or review.imported.id
