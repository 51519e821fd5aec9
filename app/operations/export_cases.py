"""Chooses the cases of an export, writes its file, and records it."""

import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from sqlalchemy import Connection, select

from app import e2b
from app.case.gaps import GapLog
from app.case.originals import Original
from app.case.outgoing import OutgoingCase, Timing
from app.case.problems import Problem, export_gap
from app.case.states import CaseStatus
from app.errors import UserError
from app.export.redaction import Redaction, deidentify, identifiers, redacted
from app.io.atomic_files import atomic_write
from app.io.sources import Source
from app.operations import code_lists
from app.operations.export_formats import FORMATS, Contents
from app.progress import Progress, no_progress
from app.receivers import GENERAL, RECEIVERS
from app.review import attachments, case_narrative, deliveries, links, timeliness
from app.review.actions import Action
from app.review.state import Review
from app.settings import Settings
from app.store import audit, audit_rows, codings, originals, queue, tables
from app.store.local.disk import OWN_FILES
from app.store.workspace import Workspace
from app.terminology.codebook import MEDDRA_CODE
from resources.translations import formats, tr
from resources.translations.language import ENGLISH, speaking

_AT_ONCE = 500


@dataclass(frozen=True)
class ExportRequest:
    format: str
    target: Path
    draft: bool = False
    numbers: Sequence[int] | None = None
    masked: bool = False
    # For a de-identified export: each case's redactions, as the reviewer left them. Any other case gets the rules'.
    redactions: Mapping[int, Sequence[Redaction]] | None = None
    receiver: str | None = None  # in place of the site's own


@dataclass
class ExportReceipt:
    written: list[dict[str, Any]] = field(default_factory=list)
    # The cases that were left out, by number and id, with the reasons.
    refused: list[tuple[int, str, list[Problem]]] = field(default_factory=list)
    gaps: GapLog = field(default_factory=GapLog)
    addressed_to: str | None = None  # an E2B file's N.1.4


class _Admitted(NamedTuple):
    review: Review
    case: OutgoingCase
    checked: e2b.Checked | None


def suggested_name(kind: str, draft: bool, receiver: str | None = None) -> str:
    return (
        f"{'DRAFT-' * draft}{'cases' if receiver in (None, GENERAL) else receiver}-{date.today()}{FORMATS[kind].suffix}"
    )


def usual_format(workspace: Workspace) -> str:
    """E2B refuses a case without MedDRA codes, so it is offered first only where MedDRA is loaded or E2B was sent."""
    files, e2b_names = tables.exports.c, [name for name, kind in FORMATS.items() if kind.is_e2b]
    sent = select(files.number).where(~files.draft, files.format.in_(e2b_names)).limit(1)
    with workspace.database.reading() as connection:
        return "e2b-r3" if MEDDRA_CODE in codings.edition(connection).kinds or connection.scalar(sent) else "xlsx"


def was_exported_signed(workspace: Workspace, number: int) -> bool:
    """Whether any final file has held this case as it was signed. A draft is not for sending."""
    sent, files = tables.exported, tables.exports
    query = select(sent.c.case).join(files).where(sent.c.case == number, sent.c.signed_at.is_not(None), ~files.c.draft)
    with workspace.database.reading() as connection:
        return connection.execute(query.limit(1)).first() is not None


def default_cases(workspace: Workspace, kind: str, draft: bool) -> list[int]:
    """Every case for a draft. Otherwise those signed off and not yet submitted, but labelled text takes both."""
    statuses = [None] if draft else [CaseStatus.SIGNED_OFF, CaseStatus.SUBMITTED][: 1 + FORMATS[kind].for_training]
    return queue.with_status(workspace, *statuses)


def receiver_of(kind: str, settings: Settings, wanted: str | None) -> str:
    """The one that a file of this format is written for."""
    if not FORMATS[kind].is_e2b:
        if wanted:
            raise UserError(tr("Only E2B is written for a receiver. Choose that format, or no receiver."))
        return GENERAL
    names = [wanted] if wanted else [each.receiver for each in settings.accounts]
    if not (takers := [name for name in names if RECEIVERS[name].takes_r2 or not FORMATS[kind].is_r2]):
        raise UserError(
            tr("{title} gets only E2B(R3). Choose that format, or the receiver “ich”.", title=RECEIVERS[names[0]].title)
        )
    return takers[0]


def outgoing_case(review: Review, receiver: str = GENERAL) -> OutgoingCase:
    status, change = review.status, review.decisions.get("change")
    sent_before = deliveries.held_by(review, receiver) is not None
    if change and change[0] == "amendment" and review.settings.receivers and not sent_before:
        change = None  # to this receiver it is a first report
    signed = (status.by, status.at) if status.signed else (None, None)
    case = case_narrative.outgoing(review)
    outgoing = OutgoingCase(
        case,
        review.number,
        len(review.versions),
        status.name,
        *signed,
        tuple(change) if change else None,
        case_number=review.case_number or None,
        sent_before=sent_before,
    )
    if status.approval:
        outgoing = replace(outgoing, approved_by=status.approval.by, approved_at=status.approval.at)
    return outgoing


def export(workspace: Workspace, request: ExportRequest, progress: Progress = no_progress) -> ExportReceipt:
    """A case that may not leave is named in the receipt, and the others go. With none, nothing is written."""
    numbers = default_cases(workspace, request.format, request.draft) if request.numbers is None else request.numbers
    if not numbers and queue.counts(workspace).get(CaseStatus.AWAITING_APPROVAL):
        raise UserError(tr("The signed cases still await approval. Have them approved, or export a draft."))
    if not numbers:
        raise UserError(
            tr("There are no cases.")
            if request.draft
            else tr("No case is signed off and waiting. Sign one off, or export a draft.")
        )
    refuse_workspace_file(workspace, request.target)
    kind = FORMATS[request.format]
    if (most := kind.most_cases) and len(numbers) > most:
        raise UserError(
            tr(
                "One file holds at most {limit} {title}. Export these {count} in parts.",
                limit=formats.number(most),
                title=kind.title,
                count=formats.number(len(numbers)),
            )
        )
    if kind.for_training and (request.draft or request.redactions is not None):
        raise UserError(
            tr(
                "{title} is made of signed-off cases as they are: it has no draft, and is not de-identified.",
                title=kind.title,
            )
        )
    now, receipt = datetime.now().astimezone(), ExportReceipt()
    number = f"{'DRAFT-' * request.draft}{now:%Y%m%d%H%M%S}-{uuid.uuid4().hex[:6].upper()}"
    to = receiver_of(request.format, settings := workspace.settings, request.receiver)
    batch = e2b.Batch(number, now, settings, request.draft, request.masked, to, code_lists.loaded(workspace))
    admitted = _exportable(workspace, numbers, request, batch, receipt, progress)
    if (first := next(admitted, None)) is None:
        if not receipt.refused:
            raise UserError(tr("None of the signed-off cases is still due to {title}.", title=batch.receiver.title))
        return receipt
    with atomic_write(request.target, _recording(workspace, request, batch, receipt)) as out:
        receipt.gaps = _write(workspace, request, batch, chain([first], admitted), receipt, out, progress)
        if kind.has_schema and batch.settings.schema and out.readable():
            receipt.gaps.note(_schema_faults(out, Path(batch.settings.schema), request.draft))
    return receipt


def refuse_workspace_file(workspace: Workspace, target: Path) -> None:
    """No export replaces a file of this workspace or any other. Names are compared without case, as on Windows."""
    real = Path(os.path.realpath(target))
    folders = (
        path.parent for path in (real, *real.parents) if any(fnmatch(path.name.lower(), own) for own in OWN_FILES)
    )
    if any(folder == workspace.folder.resolve() or any(folder.glob("cases.sqlite")) for folder in folders):
        raise UserError(tr("{target} belongs to the workspace itself. Choose another file.", target=target))


def _schema_faults(out: BinaryIO, schema: Path, draft: bool) -> Iterator[Problem]:
    out.seek(0)
    # It has no name to be opened by, and the limit on an import's size is not for it.
    written = Source("export", 0, lambda: cast("BinaryIO", nullcontext(out)))
    for fault in e2b.check_schema(written, schema):
        if fault.blocking and not draft:
            raise UserError(tr("Nothing was written, since the file fails the schema: {cause}", cause=fault.message))
        yield fault


def _exportable(
    workspace: Workspace,
    numbers: Sequence[int],
    request: ExportRequest,
    batch: e2b.Batch,
    receipt: ExportReceipt,
    progress: Progress,
) -> Iterator[_Admitted]:
    """Each case that may leave, as it will leave."""
    sent_as, is_e2b, first = _first_ids(workspace), FORMATS[request.format].is_e2b, None
    only_due = is_e2b and request.numbers is None and not request.draft and batch.account in batch.settings.receivers
    dues = queue.due_dates(workspace, numbers)
    for done, review in enumerate(queue.reviews(workspace, numbers)):
        progress(done, len(numbers))
        if only_due and batch.account not in deliveries.waiting(review):
            continue
        case, reasons, checked = outgoing_case(review, batch.to), [], None
        if review.number in sent_as:
            case = replace(case, sent_as=sent_as[review.number])
        case = _with_timing(case, review, dues.get(review.number), reasons=request.redactions is None)
        if request.redactions is not None:
            chosen = request.redactions.get(review.number)
            if case.change:
                case = replace(case, change=(case.change[0], redacted(case.change[1], case.case)))
            case = replace(case, case=deidentify(case.case, identifiers(case.case) if chosen is None else chosen))
        elif is_e2b and (documents := _documents(workspace, review)):
            case = replace(case, documents=documents)
        if is_e2b and (linked := _linked_ids(workspace, review, sent_as)):
            case = replace(case, linked=linked)
        if not request.draft and not review.status.is_final:
            cause = tr("It awaits approval.") if review.status.signed else tr("It is not signed off.")
            reasons = [export_gap(case.case.id, "status", cause)]
        elif is_e2b:
            checked = e2b.check_for(case, batch, first)
            reasons = [] if request.draft else [gap for gap in checked.gaps if gap.blocking]
        if reasons:
            receipt.refused.append((review.number, case.case.id, reasons))
        else:
            sent = {"case": review.number, "version": case.version, "signed_at": case.signed_at}
            receipt.written.append(sent | {"message_id": e2b.message_id(case, review.settings)})
            if checked and not first:
                first, receipt.addressed_to = checked, checked.message.batch_receiver
            yield _Admitted(review, case, checked)


def _with_timing(case: OutgoingCase, review: Review, due: date | None, reasons: bool) -> OutgoingCase:
    """A reason is free text, so a de-identified export has none."""
    decisions = review.decisions if reasons else {}
    timing = timeliness.timing(review.submitted, decisions) if review.submitted else Timing(due)
    return replace(case, timing=timing, submissions=tuple(timeliness.timing(e, decisions) for e in review.sendings))


def _documents(workspace: Workspace, review: Review) -> tuple[Original, ...]:
    if not (chosen := attachments.chosen(review).items()):
        return ()
    with workspace.database.reading() as connection:
        return tuple(Original(e.name, e.media_type, originals.content(connection, digest)) for digest, e in chosen)


def _linked_ids(workspace: Workspace, review: Review, sent_as: Mapping[int, str]) -> tuple[str, ...]:
    """The worldwide id of each linked case, unless that one is closed and so will never be sent."""
    if not (numbers := [link.number for link in links.links_of(review) if link.kind in links.SENT]):
        return ()
    return tuple(
        other.case.report.worldwide_id
        or e2b.message_id(replace(outgoing_case(other), sent_as=sent_as.get(other.number)), other.settings)
        for other in queue.reviews(workspace, numbers)
        if other.status.name != CaseStatus.CLOSED
    )


def _first_ids(workspace: Workspace) -> dict[int, str]:
    exports, exported = tables.exports, tables.exported
    names = [name for name, kind in FORMATS.items() if kind.is_e2b]
    query = select(exported).join(exports).where(~exports.c.draft, exports.c.format.in_(names))
    with workspace.database.reading() as connection:
        return {row.case: row.message_id for row in connection.execute(query.order_by(exports.c.number.desc()))}


def _write(
    workspace: Workspace,
    request: ExportRequest,
    batch: e2b.Batch,
    admitted: Iterator[_Admitted],
    receipt: ExportReceipt,
    out: BinaryIO,
    progress: Progress,
) -> GapLog:
    def trail_rows() -> Iterator[audit_rows.AuditRow]:
        """The trail quotes the narrative, so a de-identified workbook has none."""
        for some in _batches(receipt) if request.redactions is None else ():
            with workspace.database.reading() as connection, speaking(ENGLISH):
                rows = list(audit_rows.rows(connection, audit.entries_of(connection, [sent["case"] for sent in some])))
            yield from rows

    cases, reviews = (each.case for each in admitted), (each.review for each in admitted)
    checked = (each.checked for each in admitted if each.checked)
    contents = Contents(workspace, batch, cases, reviews, trail_rows(), checked, progress)
    return FORMATS[request.format].write(contents, out) or GapLog()


@contextmanager
def _recording(
    workspace: Workspace, request: ExportRequest, batch: e2b.Batch, receipt: ExportReceipt
) -> Iterator[None]:
    receiver = receipt.addressed_to
    row = {
        "at": batch.created.isoformat(),
        "file": str(request.target),
        "format": request.format,
        "draft": request.draft,
    }
    name, title = f"export{'_draft' * request.draft}{'_for' * bool(receiver)}", FORMATS[request.format].english_title
    with workspace.database.writing() as connection:
        query = tables.exports.insert().values(**row, batch=batch.number, receiver=receiver)
        number = connection.scalar(query.returning(tables.exports.c.number))
        for some in _batches(receipt):
            connection.execute(tables.exported.insert(), [sent | {"export": number} for sent in some])
        _audit(connection, workspace, receipt, name, title=title, file=request.target.name, receiver=receiver)
        yield


def _audit(
    connection: Connection, workspace: Workspace, receipt: ExportReceipt, name: str, **parts: str | None
) -> None:
    for some in _batches(receipt):
        actions = ((Action.of(name, version=sent["version"], **parts), sent["case"]) for sent in some)
        audit.record(connection, workspace.reviewer, (audit.AuditEvent("export", *each) for each in actions))


def _batches(receipt: ExportReceipt) -> Iterator[list[dict[str, Any]]]:
    return (receipt.written[start : start + _AT_ONCE] for start in range(0, len(receipt.written), _AT_ONCE))
