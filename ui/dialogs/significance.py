"""Asks whether follow-up to a case that was sent is significant, and when it came."""

from PySide6.QtWidgets import QComboBox, QLineEdit

from app.case.fields import FIELD_BY_NAME, parse_value
from app.errors import UserError
from app.review import deadlines
from resources.translations import tr
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, combo_box, row
from ui.widgets.dialog import Dialog, form

EXPLANATION = tr(
    "This case has been sent. Follow-up is significant if it could change the assessment, as a new "
    "reaction, outcome, suspect drug or seriousness does. Only then does it start a clock of its own."
)
_ANSWERS = {None: tr("Choose…"), "yes": tr("Significant"), "no": tr("Not significant")}
_MOST_LISTED = 8


def significance_box(known: bool | None = None) -> QComboBox:
    return combo_box(tr("Significance"), _ANSWERS, None if known is None else "yes" if known else "no")


def answer(box: QComboBox) -> bool:
    if box.currentData() is None:
        box.setFocus()
        raise UserError(tr("Say whether the follow-up is significant."))
    return bool(box.currentData() == "yes")


class SignificanceDialog(Dialog):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session.window, tr("Is the follow-up significant?"), tr("OK"), tr("Decide later"))
        self._session = session
        self._asked = (deadlines.unjudged_follow_ups(session.current) or deadlines.unsent_follow_ups(session.current))[
            :_MOST_LISTED
        ]
        self.boxes = [significance_box(each.significant) for each in self._asked]
        self.days = [QLineEdit(each.received or "", placeholderText=tr("Received on")) for each in self._asked]
        rows = []
        for each, box, day in zip(self._asked, self.boxes, self.days, strict=True):
            day.setAccessibleName(tr("Day of receipt of follow-up {number}", number=each.place - 1))
            rows.append((tr("Follow-up {number}", number=each.place - 1), row(box, day)))
        self.present(PlainLabel(EXPLANATION, "quiet", wrap=True), form(*rows), None, size=(520, 190 + 34 * len(rows)))

    def submit(self) -> None:
        order, answers = self._session.current.settings.date_order, []
        for each, box, typed in zip(self._asked, self.boxes, self.days, strict=True):
            day = parse_value(FIELD_BY_NAME["report"]["day_zero"], typed.text(), order)
            if (significant := answer(box)) and not day:
                raise UserError(tr("Give the day on which your organisation first held the follow-up."))
            answers.append(each._replace(significant=significant, received=str(day) if day else None))
        self._session.do(deadlines.judge_follow_ups(self._session.current, answers))
