"""The files that a reviewer attached to a case, and those of its files that go out with it."""

from collections.abc import Mapping, Sequence

import msgspec

from app.case.originals import Original
from app.errors import UserError
from app.io import limits
from app.review.actions import Action
from app.review.decisions import Change, decisions_under
from app.review.state import Review
from resources.translations import tr
from resources.translations.formats import number

_LONGEST_TITLE = 2000  # C.1.6.1.r.1


class FileEntry(msgspec.Struct, frozen=True):
    """Under `send`, its name is the title that the receiver sees."""

    name: str
    media_type: str
    size: int


def attached(review: Review) -> dict[str, FileEntry]:
    """By digest."""
    return _entries(review, "file")


def chosen(review: Review) -> dict[str, FileEntry]:
    """By digest."""
    return _entries(review, "send")


def attach(review: Review, files: Sequence[Original]) -> Change:
    new = entries_of(files)
    if len(attached(review) | new) > limits.ATTACHMENTS:
        raise UserError(
            tr("A case can have up to {most} attached files. Nothing was attached.", most=limits.ATTACHMENTS)
        )
    return add_entries(new)


def entries_of(files: Sequence[Original]) -> dict[str, FileEntry]:
    return {each.digest: FileEntry(each.name, each.media_type, len(each.content)) for each in files}


def add_entries(files: Mapping[str, FileEntry]) -> Change:
    """By digest, of contents that the workspace holds."""
    action = Action.of("attach", file=", ".join(each.name for each in files.values()))
    return Change(action, {f"file/{digest}": entry for digest, entry in files.items()})


def detach(review: Review, digest: str) -> Change:
    """Its content stays in the workspace, as every earlier value does."""
    if not (entry := attached(review).get(digest)):
        raise UserError(tr("This file came with the report, so it stays with the case."))
    sent = {f"send/{digest}": None} if digest in chosen(review) else {}
    return Change(Action.of("detach", file=entry.name), {f"file/{digest}": None} | sent)


def send(review: Review, digest: str, entry: FileEntry) -> Change:
    if not 0 < len(entry.name.strip()) <= _LONGEST_TITLE:
        raise UserError(tr("Give the file a title of up to {most} characters.", most=number(_LONGEST_TITLE)))
    if sum(each.size for each in (chosen(review) | {digest: entry}).values()) > limits.SENT_BYTES:
        raise UserError(
            tr("The files that go out with one case may hold {most} MB together.", most=limits.SENT_BYTES // limits.MB)
        )
    return Change(Action.of("send_file", title=entry.name), {f"send/{digest}": entry})


def hold_back(review: Review, digest: str) -> Change:
    return Change(Action.of("hold_back_file", title=chosen(review)[digest].name), {f"send/{digest}": None})


def _entries(review: Review, prefix: str) -> dict[str, FileEntry]:
    found = {digest: msgspec.convert(each, FileEntry) for digest, each in decisions_under(review.decisions, prefix)}
    return dict(sorted(found.items(), key=lambda each: (each[1].name, each[0])))
