"""Who and what the open case is about, its clock, its alerts, and the way to the next one."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.case.fields import display_name
from app.case.states import CaseStatus, Stage
from app.operations.find_duplicates import likely_duplicates
from app.progress import Progress
from app.receivers import RECEIVERS
from app.review import checks, deadlines, deliveries, letters
from app.review.items import Item
from app.review.queue_entry import beyond_ticks, patient_line
from app.review.state import Review
from app.review.timeliness import Sending
from app.review.wording import day
from ui import theme
from ui.dialogs.delay import DelayDialog
from ui.dialogs.significance import SignificanceDialog
from ui.error_display import show_error
from ui.jobs import BackgroundTask
from ui.session import ReviewSession
from ui.widgets.basic import Chip, PlainLabel, button, column, container, icon_button, row, tool_button

_WITHOUT_DUE_DATE: dict[str | None, tuple[str, str]] = {
    "unknown": ("clock unknown", "warning"),
    "periodic": ("periodic report", "quiet"),
    "no_clock": ("no clock runs", "quiet"),
}


class CaseHeader(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        theme.styled(self, "bar")
        self.number, self.title = PlainLabel(size=theme.HEADING, bold=True), PlainLabel(size=theme.HEADING)
        self.verdict, self.clock, self.count = Chip(), PlainLabel(), PlainLabel(tone="quiet")
        self.source, self.alert = PlainLabel(tone="quiet"), PlainLabel(tone="warning", wrap=True)
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 of 000"))
        self.compare = tool_button(actions["duplicates"])
        # By what the report tells of.
        self.splits = {
            "several_patients": tool_button(actions["split"]),
            "mother_and_child": tool_button(actions["child"]),
        }
        self.significance = button("Significant?", partial(SignificanceDialog, session))
        self.significance.setFixedHeight(self.compare.sizeHint().height())
        self.explaining = button("Give a reason…", self._explain_delay)
        self.explaining.setFixedHeight(self.compare.sizeHint().height())
        self._steps = [
            icon_button(icon, actions[name].toolTip(), actions[name].trigger)
            for name, icon in (("previous_case", "chevron-left"), ("next_case", "chevron-right"))
        ]
        top = row(self.number, self.title, self.verdict, row(self._steps[0], self.count, self._steps[1], gap=0), gap=12)
        top.setStretchFactor(self.title, 1)
        below = row(
            self.source,
            self.alert,
            *self.splits.values(),
            self.significance,
            self.compare,
            self.explaining,
            self.clock,
            gap=theme.MARGIN,
        )
        below.setStretchFactor(self.alert, 1)
        # Alerts come and go as the case is reviewed. Their room stays, or the text would jump under the pointer.
        self._below = container(below)
        self.setLayout(box := column(top, self._below, gap=0))
        box.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.MARGIN, theme.TIGHT)
        self._duplicates: list[int] = []
        self._sought_at: Stage | None = None
        self.seeking = BackgroundTask(self, self._seek, self._found, partial(show_error, self))
        session.opened.connect(self._opened)
        session.changed.connect(self._show)
        session.listed.connect(self._show_place)

    def _show_place(self) -> None:
        here, count = self._session.place()
        self.count.set_text("" if here is None else f"{here + 1:,} of {count:,}")
        self._steps[0].setEnabled(bool(here))
        self._steps[1].setEnabled((0 if here is None else here + 1) < count)

    def _explain_delay(self) -> None:
        if late := _late(review := self._session.current):
            DelayDialog(self._session, [(review.number, late)], lambda: None)

    def _opened(self) -> None:
        self._duplicates = []
        self._below.setMinimumHeight(self.compare.sizeHint().height())
        self._show_place()
        self._sought_at = None

    def _seek(self, progress: Progress) -> tuple[Review | None, list[int]]:
        """Comparing thirty cases takes as long as all the rest of opening one."""
        if not (review := self._session.review):
            return None, []
        return review, [other.number for other, _ in likely_duplicates(self._session.workspace, review)]

    def _found(self, result: tuple[Review | None, list[int]]) -> None:
        now, then = self._session.review, result[0]
        if now and then and (now.number, now.stage) == (then.number, then.stage):
            self._duplicates = result[1]
            self._show()
        elif self._session.review:
            self.seeking.trigger()

    def _show(self) -> None:
        if not (review := self._session.review):
            return
        if review.stage != self._sought_at:  # the suggestions may show a duplicate that the text alone did not
            self._sought_at = review.stage
            self.seeking.trigger_soon()
        self.number.set_text(review.case_number or review.imported.id)
        self.title.set_text(_about(review))
        self.source.set_text(review.imported.id[:40])
        self.verdict.set_text(*_verdict(review))
        self.clock.set_text(*_clock(review))
        duplicates = sum(review.decisions.keys().isdisjoint((f"distinct/{n}", f"linked/{n}")) for n in self._duplicates)
        duplicates *= review.status.name != CaseStatus.CLOSED
        alerts = [*_alerts(review), *["It may be a duplicate of another case."] * bool(duplicates)]
        self.alert.set_text(" ".join(alerts))
        self.significance.setVisible(bool(deadlines.unjudged_follow_ups(review)))
        self.explaining.setVisible(bool(_late(review)))
        told_of = {check.field for check in checks.other_patients(review)}
        for kind, split in self.splits.items():
            split.setVisible(kind in told_of)
        self.compare.setVisible(bool(duplicates))
        self._below.setMinimumHeight(max(self._below.minimumHeight(), self._below.heightForWidth(self._below.width())))


def _about(review: Review) -> str:
    suspects = [drug for drug in review.items["drugs"] if drug.value("role") in ("suspect", "interacting")]
    # The gravest reaction names the case.
    reactions = [item for each in review.criteria.values() for item in each.reactions] + review.items["reactions"]
    course = " → ".join(filter(None, (_few(suspects), _few(reactions))))
    return "  ·  ".join(filter(None, (patient_line(review.items["patient"][0]), course)))


def _few(items: list[Item]) -> str:
    names = list(dict.fromkeys(" ".join(item.name.split()) for item in items))
    return ", ".join(names[:2]) + f" +{len(names) - 2}" * (len(names) > 2)


def _verdict(review: Review) -> tuple[str, str]:
    serious, fatal = any(each.applies for each in review.criteria.values()), review.criteria["death"].applies
    if review.seriousness_confirmed:
        return ("Fatal" if fatal else "Serious", "danger") if serious else ("Not serious", "good")
    if serious or review.imported.report.serious:
        return "Fatal, to confirm" if fatal else "Serious, to confirm", "danger"
    return "Seriousness to confirm", "quiet"


def due_in(due: date) -> tuple[str, str]:
    days = (due - date.today()).days
    words = "due today" if days == 0 else f"due in {days:,} d" if days > 0 else f"{-days:,} d overdue"
    return words, "danger" if days <= 3 else "quiet"


def _clock(review: Review) -> tuple[str, str]:
    status = review.status
    if status.name == CaseStatus.SUBMITTED:
        return _submitted(review)
    if status.name == CaseStatus.CLOSED:
        return f"Closed as {display_name(status.closed_as or '')}", "quiet"
    deadline = deadlines.case_deadline(review)
    words, tone = due_in(deadline.due) if deadline.due else _WITHOUT_DUE_DATE[deadline.lacking]
    said = f"{_clock_start(review)} · {words}"
    if status.name == CaseStatus.AWAITING_APPROVAL:
        return f"Awaiting approval · {said}", tone
    return (f"Signed off · {said}", "good") if status.name == CaseStatus.SIGNED_OFF else (said, tone)


def _submitted(review: Review) -> tuple[str, str]:
    sent = review.submitted
    on = day(sent.sent.isoformat() if sent and sent.sent else review.status.submitted_on or "")
    if sent and sent.due and (days := sent.days_late()):
        return f"Due {day(sent.due.isoformat())} · submitted on {on}, {days:,} d late", "danger"
    if sent and sent.clock_unknown:
        return f"Submitted on {on} · clock unknown", "warning"
    return f"Submitted on {on}", "good"


def _late(review: Review) -> Sending | None:
    return review.submitted if review.submitted and review.submitted.days_late() else None


def _clock_start(review: Review) -> str:
    if (clock := deadlines.clock_of(review)).kind == "minor":
        return "Sent before"
    if clock.kind == "follow_up":
        return f"Follow-up of {day(str(clock.since))}" if clock.since else "Follow-up with no date"
    return f"Day zero {day(zero)}" if (zero := review.case.report.day_zero) else "No day zero"


def _alerts(review: Review) -> list[str]:
    found = []
    if deadlines.unjudged_follow_ups(review):
        found.append("Follow-up has come since this case was sent.")
    if review.stage == Stage.FAILED:
        found.append("The analysis failed. Read the whole narrative yourself.")
    elif review.stage != Stage.ANALYSED and review.text.text:
        found.append("Not analysed yet.")
    if review.triage and not review.triage.assessed and review.text.text:
        found.append("Not assessed: the models do not know this language.")
    if beyond := beyond_ticks(review):
        found.append(f"The narrative suggests {', '.join(map(display_name, beyond))}, which the source did not tick.")
    found += [check.message for check in (*checks.other_patients(review), *letters.reminders(review))]
    if (answer := review.decisions.get("acknowledgement")) and not answer["accepted"]:
        found.append(f"The receiver refused this case: {answer['reason'] or 'no reason was given'}")
    for name, receiver in RECEIVERS.items():
        if (sent := deliveries.current(review, name)) and sent.state == "refused":
            found.append(f"{receiver.title} refused this case: {sent.reason or 'no reason was given'}")
    if (late := _late(review)) and (reason := review.decisions.get(late.reason_key)):
        found.append(f"The report to {late.title} was late: {reason[:200]}")
    if change := review.decisions.get("change"):
        found.append(f"{change[0].capitalize()}: {change[1]}")
    return found
