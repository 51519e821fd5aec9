"""The Receivers tab: to whom the open case is due, by when, and what each has answered."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from app.case.dates import named_day
from app.case.fields import REGIONAL_FIELDS, parse_day
from app.case.states import CaseStatus
from app.receivers import RECEIVERS
from app.review import deadlines, deliveries
from app.review.state import Review
from app.review.verbs import status
from app.settings import Account
from resources.translations import tr, tr_stored
from resources.translations.formats import named_date
from ui.session import ReviewSession
from ui.widgets.dialog import QuestionDialog
from ui.widgets.outline import Line

_NOT_DUE = {
    "excused": tr("Not due, as a reviewer decided."),
    "abroad": tr("Not due: the settings leave out such a case from abroad."),
    "never_had": tr("Not due: it has not had the case that is nullified."),
}
_FORMS = {"report": tr("Its fields on the report"), "patient": tr("Its fields on the patient")}


def still_waiting(review: Review) -> int | None:
    """Counted once there is something to send."""
    return len(deliveries.waiting(review)) if review.status.name == CaseStatus.SIGNED_OFF else None


def lines(session: ReviewSession) -> Iterator[Line]:
    for account in session.current.settings.accounts:
        title = RECEIVERS[account.receiver].title
        yield Line(tr("{receiver} (test system)", receiver=title) if account.testing else title, heading=True)
        yield from _delivery_lines(session, account)
        for section, words in _FORMS.items():
            if spec := next((each for each in REGIONAL_FIELDS[section] if each.receiver == account.receiver), None):
                yield Line("", link=words, follow=partial(session.form_wanted.emit, section, [], spec.name, []))


def _delivery_lines(session: ReviewSession, account: Account) -> Iterator[Line]:
    review, name = session.current, account.receiver
    sent, state = deliveries.current(review, name), review.status.name
    if sent and sent.state != "refused":
        said = (
            tr("Submitted on {on}, and accepted.")
            if sent.state == "accepted"
            else tr("Submitted on {on}. No answer yet.")
        )
        yield Line(
            said.format(on=named_day(sent.on or "")),
            "good",
            note=sent.reference and tr("Reference: {reference}", reference=sent.reference),
        )
        return
    if why := deliveries.not_due(review, account):
        again = partial(_excuse, session, name, False) if why == "excused" else None
        yield Line(_NOT_DUE[why], "quiet", link=tr("Make it due"), follow=again)
        return
    if state in (CaseStatus.SUBMITTED, CaseStatus.CLOSED):
        yield Line(tr("The case was finished with no record of this receiver."), "quiet")
        return
    if sent:
        yield Line(
            tr("Refused, so it is still to be sent."),
            "danger",
            note=tr_stored(sent.reason or "") or tr("No reason was given."),
        )
    due = deadlines.deadline_for(review, account)
    late = due.due is not None and due.due < date.today()
    yield Line(
        tr("Due {day}", day=named_date(due.due)) if due.due else tr("No due date"),
        "danger" if late else "text",
        note=due.reason,
    )
    if state == CaseStatus.SIGNED_OFF:
        yield Line("", link=tr("Mark as submitted…"), follow=partial(_submit, session, name))
    yield Line("", link=tr("Not due to this receiver…"), follow=partial(_excuse, session, name, True))


def _excuse(session: ReviewSession, name: str, excused: bool) -> None:
    session.attempt(lambda: session.do(status.excuse(session.current, name, excused)))


def _submit(session: ReviewSession, name: str) -> None:
    def mark(typed: str, reference: str) -> None:
        review = session.current
        session.do(status.submit(review, parse_day(typed, review.settings.date_order), reference or None, name))

    question = tr("This stops the clock for {receiver}.", receiver=RECEIVERS[name].title)
    QuestionDialog(
        session.window, tr("Mark as submitted"), question, {tr("Date"): str(date.today()), tr("Reference"): ""}, mark
    )
