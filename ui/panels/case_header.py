"""Who and what the open case is about, its clock, its alerts, and the way to the next one."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.case.dates import named_day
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
from app.store import case_names
from inference.scheme import SUSPECT_ROLES
from resources.translations import tr, tr_context, tr_stored
from resources.translations.formats import named_date, number
from ui import theme
from ui.dialogs.delay import DelayDialog
from ui.dialogs.significance import SignificanceDialog
from ui.error_display import show_error
from ui.jobs import BackgroundTask
from ui.panels.queue_filters import STATUSES
from ui.session import ReviewSession
from ui.widgets.basic import Chip, PlainLabel, button, column, container, icon_button, row, tool_button

_WITHOUT_DUE_DATE: dict[str | None, tuple[str, str]] = {
    "unknown": (tr("clock unknown"), "warning"),
    "periodic": (tr("periodic report"), "quiet"),
    "no_clock": (tr("no clock runs"), "quiet"),
}
_CHANGES = {"amendment": tr("Amendment: {reason}"), "nullification": tr("Nullification: {reason}")}


class CaseHeader(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        theme.styled(self, "bar")
        self.number, self.title = PlainLabel(size=theme.HEADING, bold=True), PlainLabel(size=theme.HEADING)
        self.verdict, self.clock, self.count = Chip(), PlainLabel(), PlainLabel(tone="quiet")
        self.source, self.alert = PlainLabel(tone="quiet"), PlainLabel(tone="warning", wrap=True)
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance(_place(999, 999)))
        self.compare = tool_button(actions["duplicates"])
        # By what the report tells of.
        self.splits = {
            "several_patients": tool_button(actions["split"]),
            "mother_and_child": tool_button(actions["child"]),
        }
        self.significance = button(tr("Significant?"), partial(SignificanceDialog, session))
        self.significance.setFixedHeight(self.compare.sizeHint().height())
        self.explaining = button(tr("Give a reason…"), self._explain_delay)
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
        self.count.set_text("" if here is None else _place(here + 1, count))
        self._steps[0].setEnabled(bool(here))
        self._steps[1].setEnabled((0 if here is None else here + 1) < count)

    def _explain_delay(self) -> None:
        if late := _late(review := self._session.current):
            DelayDialog(self._session, [(review.number, late)], lambda: None)

    def _opened(self) -> None:
        if review := self._session.review:
            self.source.set_text(case_names.source_of(self._session.workspace, review.number)[:40])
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
        self.verdict.set_text(*_verdict(review))
        self.clock.set_text(*_clock(review))
        duplicates = sum(review.decisions.keys().isdisjoint((f"distinct/{n}", f"linked/{n}")) for n in self._duplicates)
        duplicates *= review.status.name != CaseStatus.CLOSED
        alerts = [*_alerts(review), *[tr("It may be a duplicate of another case.")] * bool(duplicates)]
        self.alert.set_text(" ".join(alerts))
        self.significance.setVisible(bool(deadlines.unjudged_follow_ups(review)))
        self.explaining.setVisible(bool(_late(review)))
        told_of = {check.field for check in checks.other_patients(review)}
        for kind, split in self.splits.items():
            split.setVisible(kind in told_of)
        self.compare.setVisible(bool(duplicates))
        self._below.setMinimumHeight(max(self._below.minimumHeight(), self._below.heightForWidth(self._below.width())))


def _place(place: int, count: int) -> str:
    return tr("{place} of {count}", place=number(place), count=number(count))


def _about(review: Review) -> str:
    suspects = [drug for drug in review.items["drugs"] if drug.value("role") in SUSPECT_ROLES]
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
        return (
            (tr_context("case", "Fatal") if fatal else tr("Serious"), "danger")
            if serious
            else (tr("Not serious"), "good")
        )
    if serious or review.imported.report.serious:
        return tr("Fatal, to confirm") if fatal else tr("Serious, to confirm"), "danger"
    return tr("Seriousness to confirm"), "quiet"


def due_in(due: date) -> tuple[str, str]:
    days = (due - date.today()).days
    if days > 0:
        words = tr("due in {days} d", days=number(days))
    else:
        words = tr("{days} d overdue", days=number(-days)) if days else tr("due today")
    return words, "danger" if days <= 3 else "quiet"


def _clock(review: Review) -> tuple[str, str]:
    status = review.status
    if status.name == CaseStatus.SUBMITTED:
        return _submitted(review)
    if status.name == CaseStatus.CLOSED:
        return tr("Closed as {reason}", reason=display_name(status.closed_as or "")), "quiet"
    deadline = deadlines.case_deadline(review)
    words, tone = due_in(deadline.due) if deadline.due else _WITHOUT_DUE_DATE[deadline.lacking]
    said = f"{_clock_start(review)} · {words}"
    if status.name == CaseStatus.AWAITING_APPROVAL:
        return f"{STATUSES[status.name]} · {said}", tone
    return (f"{STATUSES[status.name]} · {said}", "good") if status.name == CaseStatus.SIGNED_OFF else (said, tone)


def _submitted(review: Review) -> tuple[str, str]:
    sent = review.submitted
    on = named_day(sent.sent.isoformat() if sent and sent.sent else review.status.submitted_on or "")
    if sent and sent.due and (days := sent.days_late()):
        return tr(
            "Due {due} · submitted on {on}, {days} d late", due=named_date(sent.due), on=on, days=number(days)
        ), "danger"
    if sent and sent.clock_unknown:
        return tr("Submitted on {on} · clock unknown", on=on), "warning"
    return tr("Submitted on {on}", on=on), "good"


def _late(review: Review) -> Sending | None:
    return review.submitted if review.submitted and review.submitted.days_late() else None


def _clock_start(review: Review) -> str:
    if (clock := deadlines.clock_of(review)).kind == "minor":
        return tr("Sent before")
    if clock.kind == "follow_up":
        return (
            tr("Follow-up of {day}", day=named_day(str(clock.since))) if clock.since else tr("Follow-up with no date")
        )
    return tr("Day zero {day}", day=named_day(zero)) if (zero := review.case.report.day_zero) else tr("No day zero")


def _alerts(review: Review) -> list[str]:
    found = []
    if deadlines.unjudged_follow_ups(review):
        found.append(tr("Follow-up has come since this case was sent."))
    if review.stage == Stage.FAILED:
        found.append(tr("The analysis failed. Read the whole narrative yourself."))
    elif review.stage != Stage.ANALYSED and review.text.text:
        found.append(tr("Not analysed yet."))
    if review.triage and not review.triage.assessed and review.text.text:
        found.append(tr("Not assessed: the models do not know this language."))
    if beyond := beyond_ticks(review):
        criteria = ", ".join(map(display_name, beyond))
        found.append(tr("The narrative suggests {criteria}, which the source did not tick.", criteria=criteria))
    found += [check.message for check in (*checks.other_patients(review), *letters.reminders(review))]
    if (answer := review.decisions.get("acknowledgement")) and not answer["accepted"]:
        found.append(tr("The receiver refused this case: {reason}", reason=_refusal(answer["reason"])))
    for name, receiver in RECEIVERS.items():
        if (sent := deliveries.current(review, name)) and sent.state == "refused":
            found.append(
                tr("{receiver} refused this case: {reason}", receiver=receiver.title, reason=_refusal(sent.reason))
            )
    if (late := _late(review)) and (reason := review.decisions.get(late.reason_key)):
        found.append(tr("The report to {receiver} was late: {reason}", receiver=late.title, reason=reason[:200]))
    if change := review.decisions.get("change"):
        found.append(_CHANGES[change[0]].format(reason=change[1]))
    return found


def _refusal(reason: str | None) -> str:
    return tr_stored(reason) if reason else tr("no reason was given")
