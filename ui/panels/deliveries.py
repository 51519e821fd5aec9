"""The Receivers tab: to whom the open case is due, by when, and what each has answered."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from app.case.fields import REGIONAL_FIELDS, parse_day
from app.case.states import CaseStatus
from app.receivers import RECEIVERS
from app.review import deadlines, deliveries
from app.review.state import Review
from app.review.verbs import status
from app.review.wording import day
from app.settings import Account
from ui.session import ReviewSession
from ui.widgets.dialog import QuestionDialog
from ui.widgets.outline import Line

_NOT_DUE = {
    "excused": "Not due, as a reviewer decided.",
    "abroad": "Not due: the settings leave out such a case from abroad.",
    "never_had": "Not due: it has not had the case that is nullified.",
}
_FORMS = {"report": "Its fields on the report", "patient": "Its fields on the patient"}


def still_waiting(review: Review) -> int | None:
    """Counted once there is something to send."""
    return len(deliveries.waiting(review)) if review.status.name == CaseStatus.SIGNED_OFF else None


def lines(session: ReviewSession) -> Iterator[Line]:
    for account in session.current.settings.accounts:
        yield Line(RECEIVERS[account.receiver].title + " (test system)" * account.testing, heading=True)
        yield from _standing(session, account)
        for section, words in _FORMS.items():
            if spec := next((each for each in REGIONAL_FIELDS[section] if each.receiver == account.receiver), None):
                yield Line("", link=words, follow=partial(session.form_wanted.emit, section, [], spec.name, []))


def _standing(session: ReviewSession, account: Account) -> Iterator[Line]:
    review, name = session.current, account.receiver
    sent, state = deliveries.current(review, name), review.status.name
    if sent and sent.state != "refused":
        said = "Submitted on {}, and accepted." if sent.state == "accepted" else "Submitted on {}. No answer yet."
        yield Line(said.format(day(sent.on or "")), "good", note=sent.reference and f"Reference: {sent.reference}")
        return
    if why := deliveries.not_due(review, account):
        again = partial(_excuse, session, name, False) if why == "excused" else None
        yield Line(_NOT_DUE[why], "quiet", link="Make it due", follow=again)
        return
    if state in (CaseStatus.SUBMITTED, CaseStatus.CLOSED):
        yield Line("The case was finished with no record of this receiver.", "quiet")
        return
    if sent:
        yield Line("Refused, so it is still to be sent.", "danger", note=sent.reason or "No reason was given.")
    due = deadlines.deadline_for(review, account)
    late = due.due is not None and due.due < date.today()
    yield Line(
        f"Due {day(due.due.isoformat())}" if due.due else "No due date", "danger" if late else "text", note=due.reason
    )
    if state == CaseStatus.SIGNED_OFF:
        yield Line("", link="Mark as submitted…", follow=partial(_submit, session, name))
    yield Line("", link="Not due to this receiver…", follow=partial(_excuse, session, name, True))


def _excuse(session: ReviewSession, name: str, excused: bool) -> None:
    session.attempt(lambda: session.do(status.excuse(session.current, name, excused)))


def _submit(session: ReviewSession, name: str) -> None:
    def mark(typed: str, reference: str) -> None:
        review = session.current
        session.do(status.submit(review, parse_day(typed, review.settings.date_order), reference or None, name))

    question = f"This stops the clock for {RECEIVERS[name].title}."
    QuestionDialog(session.window, "Mark as submitted", question, {"Date": str(date.today()), "Reference": ""}, mark)
