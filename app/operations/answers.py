"""Gives each case the answer of the receiver that its file went to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, select

from app.case.records import Failure, located
from app.e2b import Acknowledgement
from app.operations.import_records import ImportSummary
from app.receivers import GENERAL, addressed
from app.review.verbs import status
from app.settings import Settings
from app.store.tables import exported, exports
from app.store.workspace import Workspace
from resources.translations import for_storage, tr, tr_stored
from resources.translations.language import ENGLISH, speaking

_Sent = Row[Any]


def record_answers(
    workspace: Workspace,
    answers: Sequence[Acknowledgement],
    origin: str,
    summary: ImportSummary,
    progress: Callable[[ImportSummary], object],
) -> None:
    settings = workspace.settings
    for sent, answer in _with_sunk_batches(workspace, list(_matched(workspace, answers, origin, summary))):
        progress(summary)
        review, receiver = workspace.review(sent.case), _receiver(sent, settings)
        id, why = sent.message_id, tr_stored(answer.reason) if answer.reason else tr("no reason was given")
        # Neither a test nor an answer to an earlier version may stop the clock of what is still to be sent.
        if receiver != GENERAL and addressed(sent.receiver).is_test_id(sent.receiver):
            said = (
                tr("{id} was accepted as a test, so it is still to be sent.", id=id)
                if answer.accepted
                else tr("{id} was refused ({why}) as a test, so it is still to be sent.", id=id, why=why)
            )
            summary.warnings.append(located(origin, said))
            summary.skipped += 1
        elif review.status.at != sent.signed_at:
            said = (
                tr("{id} was accepted, but the case has changed since.", id=id)
                if answer.accepted
                else tr("{id} was refused ({why}), but the case has changed since.", id=id, why=why)
            )
            summary.warnings.append(located(origin, said))
            summary.skipped += 1
        else:
            change = status.acknowledge(review, answer.accepted, answer.reason, answer.reference, receiver)
            changed = workspace.apply(review, change, kind="answer") is not review
            summary.updated += changed
            summary.skipped += not changed
            if not answer.accepted:
                summary.warnings.append(located(origin, tr("{id} was refused: {cause}", id=id, cause=why)))


def _sent(workspace: Workspace, *conditions: Any) -> Sequence[_Sent]:
    query = select(exported, exports.c.receiver, exports.c.batch).join(exports).where(~exports.c.draft, *conditions)
    with workspace.database.reading() as connection:
        return connection.execute(query.order_by(exports.c.number)).all()


def _matched(
    workspace: Workspace, answers: Sequence[Acknowledgement], origin: str, summary: ImportSummary
) -> Iterator[tuple[_Sent, Acknowledgement]]:
    for answer in answers:
        if answer.message_id:
            named = _sent(workspace, exported.c.message_id == answer.message_id)
            rows = [row for row in named if row.batch == answer.batch] or named
            if len({addressed(row.receiver).name for row in rows if row.receiver}) > 1:
                cause = tr("{id} went to several receivers, and it names none of their batches.", id=answer.message_id)
                summary.failures.append(Failure(origin, cause))
                continue
            rows = ([row for row in rows if row.receiver] or rows)[-1:]
        else:
            rows = _sent(workspace, exports.c.batch == answer.batch)
        if not rows:
            cause = tr("It answers {id}, which was not exported from here.", id=answer.message_id or answer.batch)
            summary.failures.append(Failure(origin, cause))
        yield from ((row, answer) for row in rows)


def _with_sunk_batches(
    workspace: Workspace, matched: list[tuple[_Sent, Acknowledgement]]
) -> Iterator[tuple[_Sent, Acknowledgement]]:
    """Where one fault sinks a batch, all its cases are refused: those called accepted, and those not named."""
    sunk = {row.export for row, answer in matched if answer.in_faulty_batch and addressed(row.receiver).all_or_nothing}
    yield from ((row, answer) for row, answer in matched if row.export not in sunk or not answer.accepted)
    refused = {(row.export, row.case) for row, answer in matched if not answer.accepted}
    for row in _sent(workspace, exported.c.export.in_(sunk)) if sunk else ():
        if (row.export, row.case) not in refused:
            with speaking(ENGLISH):
                why = for_storage(
                    "Another case of its batch was refused, and {receiver} files nothing from such a batch. Send "
                    "it again.",
                    receiver=addressed(row.receiver).title,
                )
            yield row, replace(matched[0][1], message_id=row.message_id, accepted=False, reason=why, reference=None)


def _receiver(sent: _Sent, settings: Settings) -> str:
    """The site may have given its general receiver a regulator's id."""
    name = addressed(sent.receiver).name
    in_use = [each.receiver for each in settings.accounts]
    return GENERAL if name not in in_use and sent.receiver == settings.receiver_id else name
