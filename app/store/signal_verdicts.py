"""Reviewers' verdicts on signals. The audit trail is their only record, so none can change unseen."""

from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, select

from app.errors import UserError
from app.review.actions import Action
from app.signals.verdicts import SignalStatus, Subject, Verdict
from app.store import audit, roles, tables
from resources.translations import tr

_KEY = "signal"


class _Basis(msgspec.Struct):
    subject: Subject
    cases: list[int]


class _Stored(msgspec.Struct):
    verdict: SignalStatus
    cases: int
    basis: _Basis


def record(
    connection: Connection,
    who: str,
    subject: Subject,
    status: SignalStatus,
    reason: str,
    cases: Collection[int],
    before: Verdict | None,
) -> None:
    if not roles.given(connection, who) & roles.CASE_WORK:
        raise UserError(tr("Only a processor or a medical reviewer can assess a signal."), unchanged=True)
    if not reason.strip():
        raise UserError(tr("The audit trail needs a reason."))
    old = before and {"verdict": before.status, "cases": len(before.cases)}
    change = _KEY, old, _Stored(status, len(cases), _Basis(subject, sorted(cases)))
    action = Action.of("assess_signal", drug=subject.drug, reaction=subject.reaction.name, status=status.value)
    audit.record(connection, who, [audit.AuditEvent("signal", action, changes=[change], reason=reason.strip())])


def all_verdicts(connection: Connection) -> list[Verdict]:
    """The oldest first."""
    trail, found = tables.audit, []
    query = select(trail).where(trail.c.case.is_(None), trail.c.kind == "signal").order_by(trail.c.number)
    for entry in map(audit.entry, connection.execute(query).mappings()):
        stored = msgspec.convert(entry.event.changes[0][2], _Stored)
        said = entry.event.reason or "", entry.who, entry.at.astimezone().isoformat()
        found.append(Verdict(stored.basis.subject, stored.verdict, frozenset(stored.basis.cases), *said))
    return found
