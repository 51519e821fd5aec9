"""What the rules say of the case as a whole, under the matrix."""

from collections.abc import Iterator
from functools import partial

from app import assessment
from app.case.dates import named_day
from app.case.problems import Problem, labelled
from app.review import deadlines, letters
from app.review.checks import locate_problem
from resources.translations import tr, tr_context, tr_plural
from resources.translations.formats import named_date, number
from ui.dialogs.significance import SignificanceDialog
from ui.panels.what_is_left import check_lines
from ui.session import ReviewSession
from ui.widgets.outline import Line

_JUDGED = {True: tr("significant"), False: tr("not significant"), None: tr("taken as significant until you say")}
_MAJOR = {True: tr("Major by ISTH: yes"), False: tr("Major by ISTH: no"), None: tr("Major by ISTH: unknown")}


def case_lines(session: ReviewSession) -> Iterator[Line]:
    for topic in (_validity, _situations, _bleeding, _completeness):
        yield from topic(session)


def _validity(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    due = deadlines.case_deadline(review)
    yield Line(tr("Validity and deadline"), heading=True)
    invalid = check_lines(session, (locate_problem(review, finding) for finding in assessment.validity(review.case)))
    yield from invalid or [Line(tr("Valid: a reporter, a patient, a suspect drug and a reaction."), "good")]
    day_zero = partial(session.go_to, Problem("", "report", field="day_zero", ids=("report",)))
    said = tr("Due {day}", day=named_date(due.due)) if due.due else tr("No due date")
    yield Line(said, note=due.reason, link=tr("Day zero"), follow=day_zero)
    if unsent := deadlines.unsent_follow_ups(review):
        notes = [
            tr(
                "Follow-up {number}, received {day}: {verdict}",
                number=each.place - 1,
                day=named_day(str(each.received)),
                verdict=_JUDGED[each.significant],
            )
            if each.received
            else tr(
                "Follow-up {number}, received on an unknown day: {verdict}",
                number=each.place - 1,
                verdict=_JUDGED[each.significant],
            )
            for each in unsent
        ]
        asking = partial(SignificanceDialog, session)
        yield Line(tr("Since the case was sent"), note="\u2028".join(notes), link=tr("Significant?"), follow=asking)


def _situations(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    if found := assessment.situations(review.case):
        yield Line(tr("Special situations"), heading=True)
        yield from check_lines(session, (locate_problem(review, finding) for finding in found))


def _bleeding(session: ReviewSession) -> Iterator[Line]:
    for bleed in assessment.bleeds(session.current.case):
        yield Line(tr("Bleeding: {reaction}", reaction=bleed.reaction), heading=True)
        yield Line(_MAJOR[bleed.major.value], note=bleed.major.reason)
        listed = {tr("Drugs"): bleed.drugs, tr("Tests"): bleed.tests, tr("Other causes"): bleed.alternative_causes}
        known = {tr_context("of the body", "Site"): bleed.site, tr("Severity"): bleed.severity} | {
            k: ", ".join(v) for k, v in listed.items()
        }
        said = (labelled(name, value or tr("not known")) for name, value in known.items())
        yield Line("  ·  ".join(said))


def _completeness(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    before, after = assessment.completeness(review.imported), assessment.completeness(review.case)
    yield Line(tr("Completeness"), heading=True)
    missing = tr("Missing: {fields}.", fields=", ".join(after.missing)) if after.missing else None
    scores = {"before": number(before.score, 2), "after": number(after.score, 2)}
    yield Line(tr("vigiGrade {before} as imported, {after} now", **scores), note=missing)
    to_letters = partial(session.tab_wanted.emit, "letters")
    if count := len(letters.open_questions(review)):
        said = tr_plural("The case leaves {n} question open.", "The case leaves {n} questions open.", count)
        yield Line(said, link=tr("Ask the reporter"), follow=to_letters)
    yield from (Line(each.message, "warning", follow=to_letters) for each in letters.reminders(review))
