"""The screened pairs as a sortable table, with a forest plot in one of its columns."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent

from app.signals.alerts import Alert
from app.signals.measures import Integers, Measure
from app.signals.screening import Screening
from app.signals.verdicts import Subject
from app.terminology.counting import Counted
from resources.translations import formats, tr, tr_context
from ui import theme
from ui.dialogs.signal_verdict import STATUSES
from ui.panels.queue_cells import Cell
from ui.panels.queue_table import draw_cell
from ui.panels.signals import charts, wording
from ui.panels.signals.cell_table import CellTable, Column

_COUNT, _MEASURED_ROWS = 2, 100
_Key = Callable[[Screening], np.ndarray]


class PairTable(CellTable):
    pair_chosen = Signal(int)  # its row in the screening
    cases_wanted = Signal()

    def __init__(self) -> None:
        self.screening: Screening
        self.rows: Integers = np.zeros(0, np.int64)
        self.measure = Measure.IC
        # Each column with what it sorts by.
        columns: list[tuple[Column, _Key]] = [
            (
                Column(tr("Drug"), 15, lambda at: Cell(self._subject(at).drug), draw=self._draw_drug),
                lambda s: _by_name(s.reports.drugs.terms)[s.drug],
            ),
            (
                Column(tr("Reaction"), 0, lambda at: Cell(self._subject(at).reaction.name)),
                lambda s: _by_name(s.reports.reactions.terms)[s.reaction],
            ),
            (
                Column(tr_context("count", "Cases"), 8, self._count, number=True),
                lambda s: s.own * (s.n.max() + 1) + s.n,
            ),
            *(
                (Column(each.name, 7, partial(self._figure, each), number=True), partial(_value, each))
                for each in Measure
            ),
            (
                Column(tr("Bounds"), 16, self._bounds, draw=self._draw_interval, draw_title=self._draw_axis),
                lambda s: s.estimates[self.measure].low,
            ),
            (Column(tr("Raised as"), 16, self._raised, draw=self._draw_raised), _gravity),
        ]
        super().__init__(tr("Drug-reaction pairs"), [column for column, _ in columns])
        self._keys = [key for _, key in columns]
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.chosen.connect(lambda at: self.pair_chosen.emit(int(self.rows[at])))
        self.opened.connect(self.cases_wanted)
        self.clicked.connect(lambda index: self.cases_wanted.emit() if index.column() == _COUNT else None)

    @property
    def current_row(self) -> int | None:
        return int(self.rows[self.currentIndex().row()]) if self.currentIndex().isValid() else None

    def list_rows(self, screening: Screening, rows: Integers) -> None:
        """The pair that was chosen stays so if it is among them, and otherwise the first is."""
        before = None if (row := self.current_row) is None else self.screening.subject(row)
        if self.order and len(rows):
            key = self._keys[self.order[0]](screening)[rows].astype(np.float64)
            rows = rows[np.argsort(-key if self.order[1] else key, kind="stable")]  # what has no value comes last
        self.reset_to(0)
        self.screening, self.rows = screening, rows
        self.reset_to(len(rows))
        self._fit_drugs()
        if len(rows):
            self.selectRow(int(np.argmax(rows == (screening.row_of(before) if before else None))))

    def show_measure(self, measure: Measure) -> None:
        self.measure = measure
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_drugs()

    def _fit_drugs(self) -> None:
        """They take what the first rows need, up to half of what they share with the reactions."""
        names = [self._subject(at).drug for at in range(min(self.count, _MEASURED_ROWS))]
        needed = max(map(self.fontMetrics().horizontalAdvance, [*names, self.columns[0].title])) + 2 * theme.MARGIN
        shared = self.viewport().width() - sum(map(self.columnWidth, range(_COUNT, len(self.columns))))
        self.setColumnWidth(0, min(needed, shared // 2))

    def _draw_drug(self, painter: QPainter, area: QRect, at: int) -> None:
        """Products often differ only at the end of their names, so a long one loses its middle."""
        room = area.width() - theme.GAP - theme.TIGHT
        name = self.fontMetrics().elidedText(self._subject(at).drug, Qt.TextElideMode.ElideMiddle, room)
        draw_cell(painter, area, self.font(), Cell(name))

    def _sort_by(self, place: int) -> None:
        self.order = place, not self.order[1] if self.order and self.order[0] == place else place >= _COUNT
        if self.count:
            rows = self.rows
            self.reset_to(0)
            self.list_rows(self.screening, rows)

    def _subject(self, at: int) -> Subject:
        return self.screening.subject(self.rows[at])

    def _count(self, at: int) -> Cell:
        found, row = self.screening, self.rows[at]
        n, own, unreviewed = int(found.n[row]), int(found.own[row]), int(found.unreviewed[row])
        hint = tr(
            "Signed: {signed}. Unreviewed: {unreviewed}. In the background: {background}.",
            signed=formats.number(own - unreviewed),
            unreviewed=formats.number(unreviewed),
            background=formats.number(n - own),
        )
        count = "+".join(map(formats.number, (own, n - own) if 0 < own < n else (n,)))
        return Cell(count, "warning" if unreviewed else "accent", hint=hint)

    def _figure(self, measure: Measure, at: int) -> Cell:
        estimate, row = self.screening.estimates[measure], self.rows[at]
        if np.isnan(estimate.value[row]):
            return Cell(wording.NO_VALUE, "faint", hint=tr("A cell of its two-by-two table is zero."))
        passed = measure in self.screening.passed and bool(self.screening.passed[measure][row])
        words = wording.figure(estimate.value[row])
        return Cell(words, "text" if passed else "quiet", bold=passed, hint=wording.bounded(estimate, row))

    def _bounds(self, at: int) -> Cell:
        return Cell(f"{self.measure.name} {wording.bounded(self.screening.estimates[self.measure], self.rows[at])}")

    def _draw_interval(self, painter: QPainter, area: QRect, at: int) -> None:
        estimate, row = self.screening.estimates[self.measure], self.rows[at]
        above = charts.stands_out(self.measure, self.screening.n[row], estimate.low[row])
        charts.draw_interval(painter, _plot(area), self.measure, estimate, row, "accent" if above else "faint")

    def _draw_axis(self, painter: QPainter, area: QRect) -> None:
        plot = _plot(area)
        half = plot.height() / 2
        painter.setFont(theme.scaled(self.font(), 0.8, bold=True))
        charts.write(painter, plot.adjusted(-8, 2, 8, -half), wording.INTERVALS[self.measure], "quiet", charts.CENTRE)
        painter.setFont(theme.scaled(self.font(), 0.75))
        charts.draw_axis(painter, plot.adjusted(0, half, 0, -1), self.measure)

    def _chips(self, at: int) -> list[tuple[str, str]]:
        found, row = self.screening, int(self.rows[at])
        raised = [(word, tone) for alert, (word, _, tone) in wording.ALERTS.items() if found.alerts[row] & alert]
        if not (verdicts := found.verdicts.get(row)):
            return raised
        new = [(wording.counted(tr("New cases"), found.new_cases[row]), "danger")] if found.new_cases[row] else []
        return [*new, STATUSES[verdicts[-1].status][:2]]

    def _raised(self, at: int) -> Cell:
        return Cell(", ".join(word for word, _ in self._chips(at)))

    def _draw_raised(self, painter: QPainter, area: QRect, at: int) -> None:
        if chips := self._chips(at):
            area = area.adjusted(theme.GAP, 0, 0, -1)
            taken = theme.draw_chip(painter, area, self.font(), *chips[0]) + theme.TIGHT
            painter.setFont(theme.scaled(self.font(), theme.SMALL))
            charts.write(
                painter, QRectF(area.adjusted(taken, 0, 0, 0)), f"+{len(chips) - 1}" * (len(chips) > 1), "quiet"
            )


def _plot(area: QRect) -> QRectF:
    return QRectF(area.adjusted(theme.GAP, 0, -theme.GAP, 0))


def _by_name(terms: Sequence[Counted]) -> Integers:
    return np.argsort(sorted(range(len(terms)), key=lambda at: terms[at].key))


def _value(measure: Measure, screening: Screening) -> np.ndarray:
    return screening.estimates[measure].value


def _gravity(screening: Screening) -> np.ndarray:
    weights = ((screening.alerts & alert.value > 0) << place for place, alert in enumerate(reversed(list(Alert))))
    return np.where(screening.assessed, screening.to_look_at << len(Alert), sum(weights))
