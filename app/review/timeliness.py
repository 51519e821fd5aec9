"""When a report of a case was due to a receiver and when it was sent, and the reason for one that was late."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from app.case.outgoing import Timing
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change, Decisions
from resources.translations import tr

LATE = "late"


class Sending(Struct, frozen=True, gc=False):
    """One report of a case to one receiver. A report that the receiver refused was not sent."""

    receiver: str
    title: str  # of the receiver
    place: int  # among the case's reports to that receiver, from 1
    kind: Literal["initial", "follow_up", "minor"]
    expedited: bool | None
    due: date | None
    clock_unknown: bool
    sent: date | None
    signed_at: str | None = None  # of the version that was sent

    @property
    def reason_key(self) -> str:
        """A reason that is given while the report is overdue still holds once it is sent."""
        return f"{LATE}/{self.receiver}/{self.place}"

    def days_late(self, today: date | None = None) -> int:
        """One that is not sent yet is late up to `today`."""
        day = self.sent or today
        return max((day - self.due).days, 0) if day and self.due else 0


def latest(sendings: Sequence[Sending]) -> Sending | None:
    """Of the version that was last sent, the report that came off worst."""
    last = [each for each in sendings if each.signed_at == sendings[-1].signed_at]
    return max(reversed(last), key=lambda each: (each.days_late(), each.clock_unknown), default=None)


def timing(sending: Sending, decisions: Decisions) -> Timing:
    days = sending.days_late() if sending.due else None
    return Timing(sending.due, sending.sent, days, decisions.get(sending.reason_key) if days else None, sending.title)


def explain(sending: Sending, reason: str) -> Change:
    if not reason.strip():
        raise UserError(tr("Type the reason."))
    return Change(Action.of("explain_delay", receiver=sending.title), {sending.reason_key: reason.strip()})
