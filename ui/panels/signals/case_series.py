"""The cases behind any total of a pair: how they divide, and a line for each."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from app.case.dates import named_day
from app.case.fields import display_title
from app.case.problems import labelled
from app.errors import UserError
from app.signals import series
from app.signals.measures import Integers
from app.signals.series import Line
from resources.translations import formats, tr, tr_context
from ui import theme
from ui.panels.queue_cells import UNREACHABLE, Cell
from ui.panels.signals import wording
from ui.panels.signals.cell_table import CellTable, Column
from ui.panels.signals.charts import Breakdown, Part
from ui.session import ReviewSession
from ui.widgets.basic import column, combo_box

_PAGE = 100
_UNKNOWN = {None: (tr("Unknown"), "faint")}
_SEXES = {"female": tr_context("sex", "F"), "male": tr_context("sex", "M")}
_OUTCOMES = {"fatal": "danger", "not_recovered": "warning", "sequelae": "warning", "recovering": "good"}
# Each with what it divides by, and the name and tone of its parts, in their order.
_BREAKDOWNS: dict[str, tuple[Callable[[Line], object], Mapping[Any, tuple[str, str]]]] = {
    tr("Age"): (series.age_band, {at: (name, "accent") for at, name in enumerate(wording.AGES)}),
    tr("Outcome"): (
        series.outcome,
        {name: (display_title(name), tone) for name, tone in (_OUTCOMES | {"recovered": "good"}).items()},
    ),
    tr("Dechallenge"): (
        series.dechallenge,
        {True: (tr("Positive"), "Reactions"), False: (tr("Negative"), "accent")},
    ),
    tr("Completeness"): (
        series.is_well_documented,
        {True: (tr("Above 0.8"), "good"), False: (tr("Up to 0.8"), "warning")},
    ),
}


class CaseSeries(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._totals: dict[str, Integers] = {}
        self._read: Callable[[Integers], Sequence[Line]] = lambda numbers: ()
        self._lines: dict[int, Line] = {}
        self.numbers: Integers = np.zeros(0, np.int64)
        self.breakdowns = {name: Breakdown(name, 1.1) for name in _BREAKDOWNS}
        self.total = combo_box(tr("Cases to list"), {})
        self.total.setPlaceholderText(tr("No cases"))
        self.table = CellTable(
            tr("Case series"),
            [
                Column(title, width, partial(self._cell, cell), number)
                for title, width, cell, number in (
                    (tr("Case"), 14, _name, False),
                    (tr("Patient"), 7, _patient, False),
                    (tr("Days"), 5, _onset, True),
                    (tr("Outcome"), 0, _outcome, False),
                    (tr("Dechal."), 9, _dechallenge, False),
                    (tr("Lot"), 8, _lots, False),
                    (tr("Score"), 6, _score, True),
                )
            ],
        )
        self.table.horizontalHeader().setSectionsClickable(False)
        for chart in self.breakdowns.values():
            chart.setFixedHeight(chart.minimumHeight())
            chart.picked.connect(self.choose)
        self.total.currentIndexChanged.connect(self._list)
        self.table.opened.connect(lambda at: session.attempt(partial(self._open, at)))
        top = column(column(*self.breakdowns.values(), gap=3), self.total, margin=theme.MARGIN, gap=theme.GAP)
        self.setLayout(column(top, self.table, gap=0))

    def fill(
        self, lines: Sequence[Line], totals: Mapping[str, Integers], read: Callable[[Integers], Sequence[Line]]
    ) -> None:
        """`lines` are the pair's own. `totals` are the page's others, by name, and the first is listed."""
        self._lines, self._read, self._totals = {line.number: line for line in lines}, read, dict(totals)
        for name, (by, parts) in _BREAKDOWNS.items():
            found = series.divided([line for line in lines if line.number > 0 or by is series.age_band], by)
            held = [(label, tone, found[key]) for key, (label, tone) in {**parts, **_UNKNOWN}.items() if key in found]
            totals_of = {label: labelled(name, label) for label, _, _ in held}
            self._totals |= {totals_of[label]: numbers_of(some) for label, _, some in held}
            self.breakdowns[name].plot([Part(label, len(some), totals_of[label], tone) for label, tone, some in held])
            self.breakdowns[name].setVisible(bool(held))  # a background keeps only the age
        self.total.blockSignals(True)
        self.total.clear()
        for name, numbers in self._totals.items():
            if len(numbers):
                self.total.addItem(f"{name} ({formats.number(len(numbers))})", name)
        self.total.setCurrentIndex(0)
        self.total.blockSignals(False)
        self._list()

    def choose(self, total: str) -> None:
        self.total.setCurrentIndex(self.total.findData(total))

    def _list(self) -> None:
        self.table.reset_to(0)
        self.numbers = self._totals.get(self.total.currentData(), numbers_of(()))
        self.table.reset_to(len(self.numbers))

    def _cell(self, cell: Callable[[Line], Cell], at: int) -> Cell:
        if (number := int(self.numbers[at])) not in self._lines:
            try:
                self._lines |= {line.number: line for line in self._read(self.numbers[at : at + _PAGE])}
            except UserError:
                return Cell(UNREACHABLE, "quiet")
        line = self._lines.get(number)  # a colleague may have closed it since
        return cell(line) if line else Cell("")

    def _open(self, at: int) -> None:
        if self.numbers[at] < 0:
            raise UserError(tr("This report is of the background, which keeps only its id, terms, date, age and sex."))
        self._session.open(int(self.numbers[at]))


def numbers_of(lines: Sequence[Line]) -> Integers:
    return np.array([line.number for line in lines], np.int64)


def _name(line: Line) -> Cell:
    received = (
        tr("Received {day}.", day=named_day(line.received)) if line.received else tr("Received on an unknown day.")
    )
    if line.number < 0:
        return Cell(line.name, "quiet", hint=" ".join((tr("{name}, of the background.", name=line.name), received)))
    if not line.signed:
        return Cell(line.name, "warning", "circle-dashed", hint=" ".join((tr("Unreviewed."), received)))
    return Cell(line.name, "accent", hint=" ".join((received, tr("Double-click to open it."))))


def _patient(line: Line) -> Cell:
    age = "" if line.age is None else str(int(line.age))
    if line.age is not None and line.age < 2:
        age = tr("{months} mo", months=round(line.age * 12))
    return Cell(f"{age} {_SEXES.get(line.sex or '', '')}".strip())


def _onset(line: Line) -> Cell:
    days = line.pair.days_to_onset if line.pair else None
    return Cell("" if days is None else formats.number(days), hint=tr("Days from the first dose to the onset"))


def _outcome(line: Line) -> Cell:
    outcome, serious = series.outcome(line), line.pair.serious if line.pair else line.serious
    words = display_title(outcome or "")
    return Cell(
        words,
        "danger" if outcome == "fatal" else "text",
        bold=serious,
        hint=tr("Serious. {outcome}", outcome=words) * serious,
    )


def _dechallenge(line: Line) -> Cell:
    return Cell({True: tr("Positive"), False: tr("Negative"), None: ""}[series.dechallenge(line)])


def _lots(line: Line) -> Cell:
    return Cell(", ".join((line.pair.lots or "").splitlines()) if line.pair else "")


def _score(line: Line) -> Cell:
    return Cell(
        "" if line.completeness is None else formats.number(line.completeness, 2), hint=tr("vigiGrade completeness")
    )
