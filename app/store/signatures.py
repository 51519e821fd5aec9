"""Whose name a change to a case may bear, and what must be approved. `Workspace` asks here before it stores one."""

from sqlalchemy import Connection

from app.case.states import CaseStatus
from app.errors import UserError
from app.review import approval
from app.review.decisions import Status
from app.review.state import Review
from app.store import audit, roles
from app.store.roles import Role
from resources.translations import tr


def check(
    connection: Connection, who: str, event: audit.AuditEvent, before: Review, after: Review, confirmed: bool
) -> None:
    """`confirmed` says that `who` has just given their passphrase for this change."""
    held, changed = roles.given(connection, who), {key: (old, new) for key, old, new in event.changes}
    if not held & roles.CASE_WORK and event.kind != "answer" and set(changed) != {"assignee"}:
        raise UserError(tr("Only a processor or a medical reviewer can change a case."), unchanged=True)
    for key, (old, new) in changed.items():
        if key.startswith(f"{approval.COMMENT}/") and (old or new["by"] != who):
            raise UserError(tr("A comment bears the name of whoever is signed in, and is never changed."))
    if "status" not in changed:
        return
    was, now = before.status, after.status
    if event.kind == "approval":
        require_approver(connection, who, was)
    if confirmed and now.approval and now.approval.by == who and _signature(now) == _signature(was):
        return
    # Marking as submitted, and the receiver's answer, pass a signature on as it is.
    if was.is_final and now.is_final and (_signature(now), now.approval) == (_signature(was), was.approval):
        return
    # Undo puts back what the trail holds, and what was submitted stays a fact.
    if event.kind == "undo" and now.name == CaseStatus.SUBMITTED:
        return
    if event.kind != "undo" and now.name != CaseStatus.TO_REVIEW and now.by != who:
        raise UserError(tr("You are signed in as {who}, and can sign only under that name.", who=who), unchanged=True)
    if now.approval:
        raise UserError(tr("Only a medical reviewer's passphrase gives or restores an approval. Send the case again."))
    if now.is_final and approval.is_required(after):
        raise UserError(tr("This case needs a second person's approval. Send it for approval."))


def require_approver(connection: Connection, who: str, status: Status) -> None:
    if status.name != CaseStatus.AWAITING_APPROVAL:
        raise UserError(tr("This case does not await approval."))
    if status.by == who:
        raise UserError(tr("You signed this case, so another person approves it or sends it back."))
    if Role.MEDICAL_REVIEWER not in roles.given(connection, who):
        raise UserError(tr("Only a medical reviewer can approve a case or send it back."))


def _signature(status: Status) -> tuple[object, ...]:
    return status.by, status.at, status.signed
