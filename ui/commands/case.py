"""Commands on the open case as a whole."""

from collections.abc import Callable
from datetime import date
from functools import partial

from app.case.fields import display_name, parse_day
from app.case.problems import Problem
from app.case.states import CaseStatus
from app.errors import UserError
from app.operations import analyse_cases
from app.operations.find_duplicates import likely_duplicates
from app.operations.readiness import asked_at_sign_off, to_settle, what_is_left
from app.progress import Progress
from app.review import site_defaults
from app.review.checks import blocking_checks, validity_checks
from app.review.serious_signs import is_unassessed
from app.review.state import Review
from app.review.verbs import criteria, status
from app.store import queue
from resources.translations import tr, tr_plural
from ui.commands.actions import Command, Scope
from ui.dialogs.duplicates import DuplicatesDialog
from ui.dialogs.manual_entry import FollowUpDialog
from ui.dialogs.seriousness import SeriousnessGrid
from ui.panels.queue import QueuePanel
from ui.panels.what_is_left import check_lines, optional_steps, remedy
from ui.session import ReviewSession
from ui.widgets.dialog import NoticeDialog, PickerDialog, QuestionDialog
from ui.widgets.outline import Line

# Each with its dialog's title and question.
_REVISIONS = {
    "amendment": (tr("Amendment"), tr("Why is this amendment made? The receiver is told.")),
    "nullification": (tr("Nullification"), tr("Why is this nullification made? The receiver is told.")),
}

_REQUEUED_AT_ONCE = 1000


class CaseCommands:
    def __init__(self, session: ReviewSession, cases: QueuePanel, arrived: Callable[[], None]) -> None:
        self._session, self._queue, self._arrived = session, cases, arrived
        case, review, grid = Scope.CASE, Scope.REVIEW, partial(SeriousnessGrid, session)
        session.place = lambda: (cases.position(), len(cases.numbers))
        cases.listed.connect(session.listed)
        self._visited: Problem | None = None
        session.opened.connect(self._forget_visit)
        session.seriousness_wanted.connect(grid)
        self.menu = (
            Command("seriousness", tr("Confirm the seriousness"), self.confirm, "S", review, tr("Confirm")),
            Command("grid", tr("Seriousness of each reaction…"), grid, "Shift+S", review, tr("Change…")),
            Command(
                "usual",
                tr("Use the site's usual values"),
                lambda: session.do(site_defaults.take(session.current)),
                "Shift+U",
                review,
            ),
            Command("left", tr("Go to what is left"), self.go_to_left, "W", review),
            Command(
                "sign_off",
                tr("Sign off and open the next"),
                self.sign_off,
                "Ctrl+Return Ctrl+Enter",
                case,
                tr("Sign off"),
            ),
            Command("next_case", tr("Next case"), partial(cases.step, 1), "Ctrl+Down", case, apart=True),
            Command("previous_case", tr("Previous case"), partial(cases.step, -1), "Ctrl+Up", case),
            Command(
                "duplicates",
                tr("Compare with likely duplicates…"),
                self.compare,
                "Ctrl+D",
                case,
                tr("Compare"),
                apart=True,
            ),
            Command(
                "follow_up", tr("Add a follow-up…"), lambda: FollowUpDialog(session, session.current, arrived), "", case
            ),
            Command("analyse", tr("Analyse again"), self.analyse_again, "", case),
            Command("submit", tr("Mark as submitted…"), self.submit, "Ctrl+M Ctrl+Shift+M", case, apart=True),
            Command("close", tr("Close as invalid, duplicate or not reportable…"), self.close, "Ctrl+K", case),
            Command(
                "reopen", tr("Reopen…"), lambda: session.do(status.reopen(session.current), cases.refresh), "", case
            ),
            Command("amend", tr("Amend…"), partial(self.revise, "amendment"), "", case),
            Command("nullify", tr("Nullify…"), partial(self.revise, "nullification"), "", case),
        )

    def confirm(self) -> None:
        review = self._session.current
        # Confirming a criterion accepts its reactions, so a doubtful one is shown first.
        placed = [item for criterion in review.criteria.values() for item in criterion.reactions]
        doubtful = any(not item.in_case and review.doubt(item) < self._session.confident for item in placed)
        # Empty boxes are no proposal where the report was not assessed, so one key never confirms them.
        if doubtful or is_unassessed(review) or any(criterion.unplaced for criterion in review.criteria.values()):
            SeriousnessGrid(self._session)
        else:
            self._session.do(criteria.confirm(review))

    def go_to_left(self) -> None:
        """To the first line, or to the one after it where that was the last gone to and is still there."""
        ways = {each: way for each in self._session.left if (way := remedy(self._session, each))}
        if not to_settle(list(ways)) and (step := next(optional_steps(self._session), None)):
            self._session.focus_wanted.emit(step[0])
            return
        if not ways:
            raise UserError(tr("Nothing is left to settle."))
        lines = list(ways)
        self._visited = lines[(lines.index(self._visited) + 1) % len(lines) if self._visited in lines else 0]
        ways[self._visited]()

    def _forget_visit(self) -> None:
        self._visited = None

    def sign_off(self) -> None:
        session, review = self._session, self._session.current
        if review.status.name == CaseStatus.TO_REVIEW and (stops := blocking_checks(review)):
            NoticeDialog(session.window, tr("Not ready to sign off"), check_lines(session, stops))
            return
        change = status.sign_off(review, session.workspace.reviewer)

        def sign() -> None:
            if session.current != review:
                raise UserError(tr("The case has changed meanwhile. Go back and look at it again."))
            session.do(change, self._queue.advance)

        found = asked_at_sign_off(what_is_left(review, as_it_stands=True), session.coder.has_meddra())
        if validity_checks(review):
            closing = partial(session.attempt, self.close)
            lines = [
                Line(tr("This case is not valid. Sign it off all the same?"), "danger", heading=True),
                *check_lines(session, found),
                Line(tr("If nothing more can be learnt, it can be closed."), link=tr("Close it"), follow=closing),
            ]
            NoticeDialog(session.window, tr("Not a valid case"), lines, (tr("Sign off anyway"), sign))
        elif any(each.element and each.level != "caution" for each in found):
            refused = Line(tr("A final E2B file would leave this case out. Sign it off all the same?"), "danger", True)
            NoticeDialog(
                session.window,
                tr("Not ready to send"),
                [refused, *check_lines(session, found)],
                (tr("Sign off anyway"), sign),
            )
        elif found:
            NoticeDialog(session.window, tr("Before you sign off"), check_lines(session, found), (tr("Sign off"), sign))
        else:
            sign()

    def compare(self) -> None:
        found = likely_duplicates(self._session.workspace, self._session.current)
        if not found:
            raise UserError(tr("No other case looks like this one."))
        DuplicatesDialog(self._session, found, self._arrived)

    def analyse_again(self) -> None:
        numbers = self._queue.chosen
        if len(numbers) == 1 and self._session.workspace.review(numbers[0]).status.name != CaseStatus.TO_REVIEW:
            raise UserError(tr("Only a case that is under review is analysed again. Reopen it first."))
        again = partial(analyse_cases.analyse_again, self._session.workspace, numbers)
        if len(numbers) > _REQUEUED_AT_ONCE:
            self._session.jobs.run(tr("Changing the cases"), lambda _: again(), after=self._arrived)
        else:
            again()
            self._arrived()

    def submit(self) -> None:
        session = self._session
        waiting = set(queue.matching(session.workspace, queue.QueueFilter(CaseStatus.SIGNED_OFF)))
        if not (numbers := [number for number in self._queue.chosen if number in waiting]):
            raise UserError(tr("Only a case that is signed off can be marked as submitted."))

        first = session.workspace.review(numbers[0])

        def mark_all(typed: str, reference: str) -> None:
            day = parse_day(typed, session.workspace.settings.date_order)

            def mark(review: Review) -> None:
                session.workspace.apply(review, status.submit(review, day, reference or None))

            def mark_the_rest(progress: Progress) -> None:
                for done, review in enumerate(queue.reviews(session.workspace, numbers[1:]), 1):
                    progress(done, len(numbers))
                    mark(review)

            if len(numbers) > 1:
                session.jobs.require_free()
            mark(first)  # at once, so that the dialog can still refuse its date
            if len(numbers) > 1:
                session.jobs.run(tr("Changing the cases"), mark_the_rest, after=self._arrived)
            else:
                self._queue.refresh()
                session.reload()

        hint = (
            tr("This stops the clock of {case_number}.", case_number=first.case_number)
            if len(numbers) == 1
            else tr_plural(
                "This stops the clock of {n} signed-off case.",
                "This stops the clock of {n} signed-off cases.",
                len(numbers),
            )
        )
        QuestionDialog(
            session.window,
            tr("Mark as submitted"),
            hint,
            {tr("Date"): str(date.today()), tr("Reference"): ""},
            mark_all,
        )

    def close(self) -> None:
        session = self._session
        changes = {name: status.close(session.current, name, session.workspace.reviewer) for name in status.CLOSINGS}
        PickerDialog(
            session.window,
            tr("Close as"),
            [
                (display_name(name), partial(session.do, change, self._queue.advance))
                for name, change in changes.items()
            ],
        )

    def revise(self, kind: str) -> None:
        session, review = self._session, self._session.current
        status.require_submitted(review)

        def make(reason: str) -> None:
            session.do(status.revise(review, kind, reason, session.workspace.reviewer), self._queue.refresh, reason)

        # In French, “Cancel” and “Nullify” are one word.
        QuestionDialog(session.window, *_REVISIONS[kind], {tr("Reason"): ""}, make, (tr("Confirm"), tr("Back")))
