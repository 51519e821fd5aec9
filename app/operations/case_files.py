"""A case's files: its originals, those that an E2B report embedded, and those that a reviewer attached."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.case.originals import Original, whole_file
from app.e2b.documents import embedded_files
from app.errors import UserError
from app.io import limits, sources
from app.io.atomic_files import atomic_write
from app.operations.export_cases import refuse_workspace_file
from app.review import attachments
from app.review.actions import Action
from app.review.state import Review
from app.store import audit, originals
from app.store.workspace import Workspace
from resources.translations import tr


@dataclass(frozen=True)
class CaseFile:
    kind: Literal["original", "embedded", "attached"]
    name: str
    media_type: str
    size: int
    digest: str
    follow_up: bool = False


def files_of(workspace: Workspace, review: Review) -> list[CaseFile]:
    """Each content once, the first report's original first."""
    with workspace.database.reading() as connection:
        stored = originals.of_case(connection, review.number)
    found = [
        *(CaseFile("original", e.name, e.media_type, e.size, e.digest, e.version > 1) for e in stored),
        *(
            CaseFile("embedded", e.name, e.media_type, len(e.content), e.digest)
            for e in embedded_files(review.imported)
        ),
        *(CaseFile("attached", e.name, e.media_type, e.size, d) for d, e in attachments.attached(review).items()),
    ]
    first = {each.digest: each for each in reversed(found)}
    return [each for each in found if first[each.digest] is each]


def content(workspace: Workspace, review: Review, file: CaseFile) -> bytes:
    if file.kind == "embedded":
        return next(each.content for each in embedded_files(review.imported) if each.digest == file.digest)
    with workspace.database.reading() as connection:
        return originals.content(connection, file.digest)


def attach(workspace: Workspace, review: Review, paths: Sequence[Path]) -> Review:
    """All of the files, or none."""
    files, room = [], limits.DOCUMENT_BYTES
    for path in paths:
        files.append(_read(path))
        if (room := room - len(files[-1].content)) < 0:
            raise UserError(
                tr(
                    "Attach at most {limit} MB at a time. Nothing was attached.",
                    limit=limits.DOCUMENT_BYTES // limits.MB,
                )
            )
    held = {each.digest for each in files_of(workspace, review)}
    if not (new := [each for each in files if each.digest not in held]):
        raise UserError(
            tr("The case has this file already.") if len(files) == 1 else tr("The case has these files already.")
        )
    with workspace.database.writing() as connection:
        originals.put_contents(connection, new)
        workspace.apply_within(connection, review, attachments.attach(review, new))
    return workspace.review(review.number)


def save_as(workspace: Workspace, review: Review, file: CaseFile, target: Path) -> None:
    refuse_workspace_file(workspace, target)

    @contextmanager
    def recording() -> Iterator[None]:
        event = audit.AuditEvent("export", Action.of("save_file", file=file.name, target=target.name), review.number)
        with workspace.database.writing() as connection:
            audit.record(connection, workspace.reviewer, [event])
            yield

    with atomic_write(target, recording()) as out:
        out.write(content(workspace, review, file))


def _read(path: Path) -> Original:
    name = path.name.encode(errors="replace").decode()
    try:
        source = sources.on_disk(path, name)
        limits.check_size(source.size, limits.ATTACHMENT_BYTES)
        if not source.size:
            raise UserError(tr("It is empty."))
        return whole_file(name, source.content())
    except sources.FILE_ERRORS as error:
        raise UserError(
            tr("{name} was not attached. {cause}", name=name, cause=sources.error_message(error))
        ) from error
