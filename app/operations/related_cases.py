"""Makes cases out of a case, and links cases. Each is one transaction over all the cases that it touches."""

from collections.abc import Sequence
from itertools import combinations, count

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from app.case.model import Case
from app.case.records import Record
from app.e2b.documents import embedded_files
from app.errors import UserError
from app.operations.import_records import insert_cases, originals_of
from app.operations.update_cases import Addition, Update
from app.review import attachments, links, parting
from app.review.state import Review
from app.store import originals, tables
from app.store.case_rows import last_number, load
from app.store.report_identity import IncomingReport
from app.store.workspace import Workspace, require_current
from resources.translations import for_storage, tr


def split(workspace: Workspace, review: Review, owners: Sequence[int], patients: int) -> list[int]:
    """The case keeps the first patient. Returns the new cases."""
    own, *others = parting.by_patient(review, owners, patients)
    return _part(workspace, review, own, others, "same_report")


def part_parent_and_child(workspace: Workspace, review: Review, owners: Sequence[int]) -> int:
    """Returns the new case: the child's, unless this one is the child's."""
    own, other = parting.by_parent_and_child(review, owners)
    return _part(workspace, review, own, [other], "parent" if parting.is_childs(review) else "child")[0]


def copy(workspace: Workspace, review: Review) -> int:
    return _part(workspace, review, review.imported, [parting.copy_of(review)], "copy")[0]


def link(workspace: Workspace, review: Review, other: int, kind: links.Kind | None) -> None:
    """`kind` is what the other case is to this one. None unlinks them."""
    if other == review.number:
        raise UserError(tr("A case cannot be linked to itself."))
    with workspace.database.writing() as connection:
        require_current(connection, review)
        _link(connection, workspace, review.number, other, kind)


def _part(workspace: Workspace, review: Review, own: Case, others: Sequence[Case], kind: links.Kind) -> list[int]:
    origin = for_storage("the case {id}", id=review.case_number)
    narrows = (own.narrative.split(), own.sections) != (review.imported.narrative.split(), review.imported.sections)
    if narrows and review.is_finished:
        raise UserError(tr("This case is no longer under review, and a split changes it. Reopen or amend it first."))
    with workspace.database.writing() as connection:
        require_current(connection, review)
        files, numbers = originals_of(connection, review.number), []
        for case in others:
            case = replace(case, id=_free_id(connection, review.imported.id))
            numbers.append(number := last_number(connection) + 1)
            fresh = Review(number, (case,), review.settings), IncomingReport(Record(case, origin, originals=files))
            insert_cases(connection, workspace.reviewer, [fresh])
            _pass_on_files(connection, workspace, review, number)
        if narrows:
            narrowed = Addition(IncomingReport(Record(own, origin)), narrows=True)
            Update(connection, review.number, [narrowed]).write(connection, workspace.reviewer)
        for one, other in combinations((review.number, *numbers), 2):
            _link(connection, workspace, one, other, kind)
    return numbers


def _pass_on_files(connection: Connection, workspace: Workspace, review: Review, number: int) -> None:
    """None is chosen for sending, since it may be about another patient."""
    (new,) = load(connection, [number])
    kept = {each.digest for each in embedded_files(new.imported)}
    embedded = [each for each in embedded_files(review.imported) if each.digest not in kept]
    originals.put_contents(connection, embedded)
    if entries := attachments.entries_of(embedded) | attachments.attached(review):
        workspace.apply_within(connection, new, attachments.add_entries(entries))


def _link(connection: Connection, workspace: Workspace, number: int, other: int, kind: links.Kind | None) -> None:
    one, two = load(connection, [number, other])
    workspace.apply_within(connection, one, links.link_to(two, kind), kind="link")
    workspace.apply_within(connection, two, links.link_to(one, kind and links.OPPOSITES.get(kind, kind)), kind="link")


def _free_id(connection: Connection, source_id: str) -> str:
    """The source's id with a count, so that the id itself still names the first case alone."""
    column = tables.cases.c.source_id
    names = (f"{source_id}.{each}" for each in count(2))
    return next(
        name
        for name in names
        if not connection.scalar(select(column).where(func.length(column) == len(name), column == name))
    )
