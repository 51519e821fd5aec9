"""What is left before the case can be sent: the list under every tab, and the Sign off page."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from app import assessment
from app.case.dates import named_day
from app.case.problems import Problem
from app.case.states import CaseStatus
from app.operations.readiness import SUGGESTIONS, to_settle
from app.review import approval, site_defaults
from app.review.causality_matrix import left_to_assess
from app.review.checks import locate_problem
from resources.translations import tr, tr_plural
from ui import theme
from ui.dialogs.significance import SignificanceDialog
from ui.panels import approval as approval_parts
from ui.panels.coding_page import codes_left, is_about_a_code
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, row, tool_button
from ui.widgets.outline import Line
from ui.widgets.sheet import Sheet
from ui.widgets.sheet_layout import Cell, SheetRow

_TONES = {"stop": "danger", "caution": "warning", "warn": "warning", "note": "text"}
_LINES = 3
_USUAL, _E2B, _COMMENT = "usual", "e2b", "comment"
_CODING, _ASSESSMENT = "coding", "assessment"  # the names of their tabs
# Who gave the case its status, without the day and with it.
_FINISHED: dict[str, tuple[str, str]] = {
    CaseStatus.SIGNED_OFF: (tr("Signed off by {by}"), tr("Signed off by {by} on {day}")),
    CaseStatus.SUBMITTED: (tr("Submitted by {by}"), tr("Submitted by {by} on {day}")),
    CaseStatus.CLOSED: (tr("Closed by {by}"), tr("Closed by {by} on {day}")),
}


class LeftPanel(QWidget):
    """Its height never changes, so the page above it stays where it is."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        theme.styled(self, "footer")
        self.title, self.list = PlainLabel(bold=True), Sheet(tr("What is left"), ruled=False)
        self.list.setFixedHeight(_LINES * (self.fontMetrics().height() + 6) + theme.TIGHT)
        self._accepting = [tool_button(session.actions[name]) for name in ("confident", "rest")]
        self.sign_off = tool_button(session.actions["sign_off"])
        self.sign_off.setMinimumWidth(84)
        self.approval = approval_parts.ApprovalButtons(session)
        top = row(self.title, STRETCH, *self._accepting, self.sign_off, self.approval, gap=theme.TIGHT)
        top.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, 0)
        self.setLayout(column(top, self.list, gap=0))
        self.list.opened.connect(self._follow)
        session.changed.connect(self._show)

    def _show(self) -> None:
        if not (review := self._session.review):
            return
        status, under_review = review.status, review.status.name == CaseStatus.TO_REVIEW
        usual = site_defaults.proposed(review) if under_review else {}
        # The one button stands for the lines that it would settle.
        left = [each for each in self._session.left if not site_defaults.settles(usual, each)]
        count = len(to_settle(left)) + (len(to_settle(left)) < len(to_settle(self._session.left)))
        if status.name == CaseStatus.SIGNED_OFF and count:
            self.title.set_text(tr("Signed off, but not fit to send"), "warning")
        elif status_line := approval_parts.status_line(review):
            self.title.set_text(*status_line)
        elif not under_review:
            self.title.set_text(_FINISHED[status.name][0].format(by=status.by), "good")
        else:
            self.title.set_text(
                *(tr_plural("{n} left to settle", "{n} left to settle", count), "text")
                if count
                else (tr("Ready to sign off"), "good")
            )
        self.approval.refresh()
        for each in (*self._accepting, self.sign_off):
            each.setVisible(self.approval.isHidden())
        onward = under_review and approval.is_required(review)
        self._session.actions["sign_off"].setIconText(tr("Send for approval") if onward else tr("Sign off"))
        self._accepting[0].setEnabled(bool(review.open_items))
        self._accepting[1].setEnabled(under_review and bool(review.open_items or not review.seriousness_confirmed))
        self.sign_off.setEnabled(under_review)
        self._stress(self.sign_off, under_review and not count)
        cells = [_cell(each) for each in left if each.level != "note"]
        if usual:
            after_the_stops = sum(each.level == "stop" or each.section == SUGGESTIONS for each in left)
            cells.insert(
                after_the_stops, Cell(tr("Fill in {values}", values=site_defaults.describe(usual)), _USUAL, "button")
            )
        if any(each.level == "note" for each in left):
            cells.append(Cell(tr("E2B is not set up. See what a final file would need."), _E2B, "link", icon="dot"))
        elif not cells and under_review:
            cells.append(Cell(tr("Nothing stands in the way of a final export."), icon="circle-check", tone="good"))
        cells += [Cell(words, tab, "link", icon="circle-dashed") for tab, words in optional_steps(self._session)]
        if said := approval_parts.to_read(review):
            cells.insert(0, Cell(said, _COMMENT, "link", icon="mail", tone="warning"))
        self.list.set_rows([SheetRow(None, details=tuple(cells))] * bool(cells))

    def _stress(self, button: QWidget, wanted: bool) -> None:
        if button.property("look") != (look := "primary" * wanted):
            button.setProperty("look", look)
            button.style().polish(button)

    def _follow(self) -> None:
        if self.list.cell and isinstance(problem := self.list.cell.key, Problem):
            self._session.attempt(remedy(self._session, problem) or (lambda: None))
        elif self.list.cell and self.list.cell.key == _USUAL:
            self._session.actions["usual"].trigger()
        elif self.list.cell and self.list.cell.key in (_CODING, _ASSESSMENT):
            self._session.focus_wanted.emit(self.list.cell.key)
        else:
            self._session.tab_wanted.emit("sign_off")


def optional_steps(session: ReviewSession) -> Iterator[tuple[str, str]]:
    """What other tabs still count though the case can be sent without it, each with its tab."""
    review = session.current
    if review.status.name != CaseStatus.TO_REVIEW or review.open_items:
        return
    if (count := codes_left(review)) and not any(map(is_about_a_code, to_settle(session.left))):
        yield _CODING, tr_plural("{n} wording has no code yet.", "{n} wordings have no code yet.", count)
    if count := left_to_assess(review):
        yield _ASSESSMENT, tr_plural("{n} pair is not assessed yet.", "{n} pairs are not assessed yet.", count)


def _cell(problem: Problem) -> Cell:
    icon, tone = ("eye", "warning") if problem.level == "caution" else ("chevron-right", "accent")
    return Cell(" ".join(problem.message.split()), problem, "link", icon=icon, tone=tone)


def remedy(session: ReviewSession, problem: Problem) -> Callable[[], object] | None:
    if problem.section == "follow_up":
        return partial(SignificanceDialog, session)
    if problem.section == SUGGESTIONS:
        return partial(_first_suggestion, session)
    return partial(session.go_to, problem) if problem.section or problem.span else None


def _first_suggestion(session: ReviewSession) -> None:
    session.tab_wanted.emit("case")
    session.begin()


def check_lines(session: ReviewSession, checks: Iterable[Problem]) -> list[Line]:
    return [Line(check.message, _TONES[check.level], follow=remedy(session, check)) for check in checks]


def sign_off_lines(session: ReviewSession) -> Iterator[Line]:
    review, left = session.current, session.left
    if (status := review.status).at:
        said = tr("Signed by {by} on {day}") if approval_parts.status_line(review) else _FINISHED[status.name][1]
        yield Line(said.format(by=status.by, day=named_day(status.at[:10])), "good", heading=True)
    yield from approval_parts.lines(session)
    messages = {each.message for each in left}
    findings = (locate_problem(review, each) for each in assessment.findings(review.case, review.settings))
    # While suggestions are open, the case as it stands lacks what they would give.
    others = [each for each in findings if each.message not in messages and not review.open_items]
    for title, problems in (
        (tr("Left to settle"), to_settle(left)),
        (tr("To read before you sign"), [each for each in left if each.level == "caution"]),
        (tr("For a final E2B file"), [each for each in left if each.level == "note"]),
        (tr("Worth a look"), others),
    ):
        if problems:
            yield Line(title, heading=True)
            yield from (Line(each.message, follow=remedy(session, each)) for each in problems)
    if not left:
        yield Line(tr("Nothing is left to settle."), "good", heading=True)
    if optional := list(optional_steps(session)):
        yield Line(tr("The case can be sent without these"), heading=True)
        yield from (Line(words, follow=partial(session.focus_wanted.emit, tab)) for tab, words in optional)
