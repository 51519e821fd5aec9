"""Signed-off cases as labelled text, in the JSON format."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import msgspec

from app.case.states import FINAL
from app.operations.event_groups import EventGroups
from app.progress import Progress, no_progress
from app.review.state import Review
from app.review.training_labels import labels
from app.store import queue
from app.store.workspace import Workspace


def labelled_documents(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """Every case that is signed off or submitted, oldest first."""
    return _documents(workspace, queue.reviews(workspace, _signed(workspace)))


def write_annotations(
    workspace: Workspace, reviews: Iterable[Review], out: BinaryIO, progress: Progress = no_progress
) -> None:
    for document in _documents(workspace, reviews, progress):
        out.write(msgspec.json.encode(document) + b"\n")


def unlabelled_documents(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """The texts of all the other cases. One that may duplicate a labelled case is in its group."""
    signed = _signed(workspace)
    groups, others = EventGroups(workspace, signed), set(queue.matching(workspace, queue.QueueFilter())) - set(signed)
    for review in queue.reviews(workspace, sorted(others)):
        if review.text.text:
            yield {"id": review.imported.id, "group": groups.of(review), "text": review.text.text}


def _signed(workspace: Workspace) -> list[int]:
    return queue.with_status(workspace, *FINAL)


def _documents(
    workspace: Workspace, reviews: Iterable[Review], progress: Progress = no_progress
) -> Iterator[dict[str, Any]]:
    # Over all the signed cases, so that a case's group does not depend on which others are exported with it.
    groups = EventGroups(workspace, _signed(workspace), progress)
    for review in reviews:
        yield {"id": review.imported.id, "group": groups.of(review), **labels(review)}
