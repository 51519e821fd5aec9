"""Ranks one dictionary's terms for each line of a text file, without a workspace."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from app.errors import UserError, system_cause
from app.io.sources import FILE_ERRORS
from app.progress import Progress
from app.terminology import TermIndex, file_contents
from resources.translations import tr


def read_wordings(path: Path) -> list[str]:
    """An empty line is kept, so that the answers stay in line with the file."""
    try:
        text = file_contents.text(file_contents.content(path))
    except FILE_ERRORS as error:
        raise UserError(tr("{path} cannot be read: {cause}", path=path, cause=system_cause(error))) from error
    if not text.strip():
        raise UserError(tr("{path} is empty.", path=path))
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def coded(index: TermIndex, wordings: Sequence[str], progress: Progress) -> Iterator[dict[str, Any]]:
    for done, wording in enumerate(wordings):
        progress(done, len(wordings))
        (proposal,) = index.propose([wording])
        candidates = [{"term": each.term, "code": each.code} for each in proposal.candidates]
        yield {"wording": wording, "candidates": candidates, "automatic": proposal.automatic}
