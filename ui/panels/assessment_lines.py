"""What the rules say of the case as a whole, under the matrix."""

from collections.abc import Iterator
from functools import partial

from app import assessment
from app.case.fields import format_value
from app.case.problems import Problem
from app.review import deadlines, letters
from app.review.checks import locate_problem
from app.review.wording import day
from ui.dialogs.significance import SignificanceDialog
from ui.panels.what_is_left import check_lines
from ui.session import ReviewSession
from ui.widgets.outline import Line

_JUDGED = {True: "significant", False: "not significant", None: "taken as significant until you say"}


def case_lines(session: ReviewSession) -> Iterator[Line]:
    for topic in (_validity, _situations, _bleeding, _completeness):
        yield from topic(session)


def _validity(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    due = deadlines.case_deadline(review)
    yield Line("Validity and deadline", heading=True)
    invalid = check_lines(session, (locate_problem(review, finding) for finding in assessment.validity(review.case)))
    yield from invalid or [Line("Valid: a reporter, a patient, a suspect drug and a reaction.", "good")]
    day_zero = partial(session.go_to, Problem("", "report", field="day_zero", ids=("report",)))
    said = f"Due {day(due.due.isoformat())}" if due.due else "No due date"
    yield Line(said, note=due.reason, link="Day zero", follow=day_zero)
    if unsent := deadlines.unsent_follow_ups(review):
        notes = [
            f"Follow-up {each.place - 1}, received {each.received or 'on an unknown day'}: {_JUDGED[each.significant]}"
            for each in unsent
        ]
        asking = partial(SignificanceDialog, session)
        yield Line("Since the case was sent", note="\u2028".join(notes), link="Significant?", follow=asking)


def _situations(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    if found := assessment.situations(review.case):
        yield Line("Special situations", heading=True)
        yield from check_lines(session, (locate_problem(review, finding) for finding in found))


def _bleeding(session: ReviewSession) -> Iterator[Line]:
    for bleed in assessment.bleeds(session.current.case):
        yield Line(f"Bleeding: {bleed.reaction}", heading=True)
        yield Line(f"Major by ISTH: {format_value(bleed.major.value) or 'unknown'}", note=bleed.major.reason)
        listed = {"Drugs": bleed.drugs, "Tests": bleed.tests, "Other causes": bleed.alternative_causes}
        known = {"Site": bleed.site, "Severity": bleed.severity} | {k: ", ".join(v) for k, v in listed.items()}
        yield Line("  ·  ".join(f"{name}: {value or 'not known'}" for name, value in known.items()))


def _completeness(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    before, after = assessment.completeness(review.imported), assessment.completeness(review.case)
    yield Line("Completeness", heading=True)
    missing = f"Missing: {', '.join(after.missing)}." if after.missing else None
    yield Line(f"vigiGrade {before.score:.2f} as imported, {after.score:.2f} now", note=missing)
    to_letters = partial(session.tab_wanted.emit, "letters")
    if count := len(letters.open_questions(review)):
        said = "The case leaves 1 question open." if count == 1 else f"The case leaves {count} questions open."
        yield Line(said, link="Ask the reporter", follow=to_letters)
    yield from (Line(each.message, "warning", follow=to_letters) for each in letters.reminders(review))
