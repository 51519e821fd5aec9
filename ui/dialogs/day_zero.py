"""Asks when the organisation first held a report. Nothing is assumed: the choice starts at "not known"."""

from datetime import date

from PySide6.QtWidgets import QLineEdit, QWidget

from app.case.fields import FIELD_BY_NAME, parse_value
from app.errors import UserError
from app.operations.update_cases import AS_RECEIVED
from inference.analysis import DateOrder
from resources.translations import formats, tr
from ui.widgets.basic import combo_box, row


class DayZeroField(QWidget):
    def __init__(self, from_file: bool = False) -> None:
        super().__init__()
        today = tr("Today, {day}", day=formats.named_date(date.today()))
        options = {None: tr("Not known yet"), "today": today, "typed": tr("On this date:")}
        self.kind = combo_box(
            tr("Day zero"), options | ({AS_RECEIVED: tr("Each report's own received date")} if from_file else {})
        )
        self.date = QLineEdit(placeholderText="2024-03-15")
        self.date.hide()
        self.date.setAccessibleName(tr("Date of day zero"))
        self.kind.currentIndexChanged.connect(lambda: self.date.setVisible(self.kind.currentData() == "typed"))
        self.setToolTip(tr("When anyone in your organisation first held the report. It starts the clock."))
        self.setLayout(row(self.kind, self.date))

    def value(self, order: DateOrder | None) -> str | None:
        kind: str | None = self.kind.currentData()
        if kind != "typed":
            return str(date.today()) if kind == "today" else kind
        if not self.date.text().strip():
            raise UserError(tr("Type the date of day zero."))
        return str(parse_value(FIELD_BY_NAME["report"]["day_zero"], self.date.text(), order))
