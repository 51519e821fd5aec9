"""The chosen pair: why it is raised, its measures, its course in time, its cases and its verdicts."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QStackedWidget, QToolButton, QWidget

from app.case.dates import named_day
from app.operations.find_signals import SignalFinder
from app.signals import alerts, series
from app.signals.measures import Integers, Measure
from app.signals.one_pair import Measured, PairStudy
from app.signals.screening import Screening
from app.signals.series import Line
from resources.translations import formats, tr, tr_context, tr_plural
from ui import theme
from ui.dialogs.signal_verdict import STATUSES
from ui.panels.signals import wording
from ui.panels.signals.case_series import CaseSeries, numbers_of
from ui.panels.signals.charts import ForestPlot, Histogram, Part, TrendPlot, stands_out
from ui.session import ReviewSession
from ui.widgets import outline
from ui.widgets.basic import STRETCH, Chip, PlainLabel, button, column, container, row, scroll_area
from ui.widgets.tab_strip import TabStrip

_TABS = {"measures": tr("Measures"), "time": tr("Over time"), "cases": tr("Case series"), "verdicts": tr("Assessments")}
_CELLS = (
    tr("This drug with this reaction"),
    tr("This drug without it"),
    tr("Other drugs with it"),
    tr("Other drugs without it"),
)
_SCREENS = {
    Measure.PRR: "",
    Measure.ROR: tr("Lower bound above 1"),
    Measure.IC: tr("IC025 above 0"),
    Measure.EBGM: tr("EB05 above 2"),
}


class PairDetail(QWidget):
    def __init__(self, session: ReviewSession, finder: SignalFinder, assess: Callable[[], object]) -> None:
        super().__init__()
        theme.styled(self, "paper")
        self._finder, self._measure = finder, Measure.IC
        self.shown: tuple[Screening, int, PairStudy] | None = None
        self.title, self.summary = PlainLabel(size=theme.HEADING, bold=True), PlainLabel(tone="quiet")
        self.chips = [Chip() for _ in wording.ALERTS]
        self.assess = button(tr("Assess…"), assess, primary=True)
        self.figures = {each: (PlainLabel(), PlainLabel(tone="quiet", size=theme.SMALL)) for each in Measure}
        self.cells = [self._cell(name) for name in _CELLS]
        self.forest, self.trend = ForestPlot(tr("Subgroups"), 7.2), TrendPlot(tr("Measure over time"), 7)
        self.onsets = Histogram(tr("Time to onset"), 5)
        self.forest_title, self.trend_title, self.onset_title = (_heading() for _ in range(3))
        self.trend_note, self.onset_note = (PlainLabel(tone="quiet", size=theme.SMALL) for _ in range(2))
        self.series, self.verdicts = CaseSeries(session), outline.Outline(tr("Why it is raised, and its assessments"))
        self.tabs, self._stack = TabStrip(tr("About the pair"), _TABS), QStackedWidget()
        for page in (self._measures_page(), self._time_page(), self.series, self.verdicts):
            self._stack.addWidget(page)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        for chart in (self.forest, self.trend, self.onsets):
            chart.picked.connect(self.list_cases)
        chips = row(*self.chips, STRETCH, gap=theme.TIGHT)
        chips.addStrut(theme.chip_size(self.font(), "0").height())
        named = row(column(self.title, self.summary, gap=2), self.assess, gap=theme.GAP)
        named.setStretch(0, 1)
        head = column(named, chips, gap=theme.GAP)
        head.setContentsMargins(theme.MARGIN, theme.MARGIN, theme.MARGIN, 0)
        self.setLayout(column(head, self.tabs, self._stack, gap=0))

    def show_pair(self, screening: Screening, at: int, study: PairStudy, lines: list[Line]) -> None:
        self.shown, subject = (screening, at, study), screening.subject(at)
        self.title.set_text(tr("{reaction} with {drug}", reaction=subject.reaction.name, drug=subject.drug))
        own, unreviewed, n = int(screening.own[at]), int(screening.unreviewed[at]), int(screening.n[at])
        counts = {
            tr_context("cases", "Signed"): own - unreviewed,
            tr_context("cases", "Unreviewed"): unreviewed,
            tr_context("signals", "Background"): n - own,
        }
        said = [wording.counted(name, count) for name, count in counts.items() if count]
        self.summary.set_text(
            " · ".join((*said, tr("Expected: {count}", count=wording.figure(screening.expected[at]))))
        )
        missing = wording.why_no_value(*map(len, study.cells[1:]))
        for measure, (value, note) in self.figures.items():
            value.set_text(wording.bounded(screening.estimates[measure], at))
            passed = measure in screening.passed and bool(screening.passed[measure][at])
            note.set_text(missing if np.isnan(screening.estimates[measure].low[at]) else _SCREENS[measure] * passed)
        for cell, numbers in zip(self.cells, study.cells, strict=True):
            cell.setText(formats.number(len(numbers)))
        totals = (
            dict(zip(_CELLS, study.cells, strict=True)) | _raised_by(screening, at, lines) | self._plot_onsets(lines)
        )
        totals |= {wording.SUBGROUPS[name]: some for name, some in study.subgroups.reports.items()}
        totals |= {_up_to(period): some for period, some in study.over_time.reports.items()}
        self.series.fill(lines, totals, partial(self._finder.lines, screening, at))
        self.show_measure(self._measure)
        self.show_verdicts()

    def show_measure(self, measure: Measure) -> None:
        self._measure = measure
        if not self.shown:
            return
        study, bounds = self.shown[2], wording.INTERVALS[measure]
        self.forest_title.set_text(tr("In subgroups: {bounds}", bounds=bounds))
        parts = _parts(study.subgroups, measure, wording.SUBGROUPS.__getitem__, str)
        self.forest.plot_measure(parts, measure, study.subgroups.estimates[measure])
        self.trend_title.set_text(tr("With all reports until then: {bounds}", bounds=bounds))
        parts, estimate = _parts(study.over_time, measure, str, _up_to), study.over_time.estimates[measure]
        nothing = (
            tr("A cell of its table is zero in every period.")
            if parts
            else tr("None of its cases has a date of receipt.")
        )
        self.trend.plot_measure([] if np.isnan(estimate.low).all() else parts, measure, estimate, nothing)
        first = next((part.label for part in parts if part.tone == "accent"), None)
        never = tr("Its lower bound has not been above what is expected.")
        note = tr("Its lower bound was first above what is expected in {period}.", period=first) if first else never
        self.trend_note.set_text(note * bool(self.trend.parts))

    def show_verdicts(self) -> None:
        assert self.shown
        screening, at, _ = self.shown
        raised = [said for alert, said in wording.ALERTS.items() if screening.alerts[at] & alert]
        for chip, (word, _, tone) in zip(self.chips, [*raised, *[("", "", "quiet")] * len(self.chips)], strict=False):
            chip.set_text(word, tone)
            chip.setVisible(bool(word))
        lines = [outline.Line(tr("Why it is raised"), heading=True)]
        lines += [outline.Line(why) for _, why, _ in raised] or [outline.Line(tr("Nothing raises it."), "quiet")]
        for lot, n in screening.clusters.get(at, {}).items():
            lines.append(outline.Line(wording.counted(tr("Cases on lot {lot}", lot=lot), n)))
        lines.append(outline.Line(tr("Assessments"), heading=True))
        if new := screening.new_cases[at]:
            since = wording.counted(tr("Cases that have come since the last assessment"), new)
            lines.append(outline.Line(since, "danger"))
        for verdict in screening.verdicts.get(at, [])[::-1]:
            cases = tr("cases: {count}", count=formats.number(len(verdict.cases)))
            said = " · ".join((STATUSES[verdict.status][0], verdict.by, named_day(verdict.at[:10]), cases))
            lines.append(outline.Line(said, note=verdict.reason))
        if at not in screening.verdicts:
            lines.append(
                outline.Line(tr("Nobody has assessed it yet. A signal is a reason to look, never proof."), "quiet")
            )
        self.verdicts.set_lines(lines)

    def list_cases(self, total: str = _CELLS[0]) -> None:
        self.tabs.choose("cases")
        if self.shown:
            self.series.choose(total)

    def _plot_onsets(self, lines: list[Line]) -> dict[str, Integers]:
        found = series.divided(lines, series.onset_band)
        totals = {
            tr("Days to onset: {days}", days=name): numbers_of(found.get(at, ()))
            for at, name in enumerate(wording.ONSETS)
        }
        parts = [Part(name, len(totals[key]), key) for name, key in zip(wording.ONSETS, totals, strict=True)]
        days = [line.pair.days_to_onset for line in lines if line.pair and line.pair.days_to_onset is not None]
        self.onsets.plot(parts if days else [], tr("It needs the day of the first dose and that of the onset."))
        self.onset_title.set_text(tr("Days from the first dose to the onset"))
        known = ""
        if days:
            known = tr_plural(
                "Median: {median}. Known for {known} of {n} case.",
                "Median: {median}. Known for {known} of {n} cases.",
                len(lines),
                median=formats.number(median := float(np.median(days)), int(not median.is_integer())),
                known=formats.number(len(days)),
            )
        self.onset_note.set_text(known)
        return totals

    def _cell(self, name: str) -> QToolButton:
        made = theme.styled(QToolButton(autoRaise=True), "link")
        made.setAccessibleName(name)
        made.setToolTip(tr("List these cases"))
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        made.clicked.connect(lambda: self.list_cases(name))
        return made

    def _measures_page(self) -> QWidget:
        grid, right = QGridLayout(), Qt.AlignmentFlag.AlignRight
        grid.setHorizontalSpacing(theme.WIDE)
        grid.setVerticalSpacing(3)
        for at, (measure, (value, note)) in enumerate(self.figures.items()):
            for place, label in enumerate((PlainLabel(measure.name, bold=True), value, note)):
                grid.addWidget(label, at, place)
        grid.setColumnStretch(2, 1)
        table = QGridLayout()
        table.setHorizontalSpacing(theme.WIDE)
        table.setVerticalSpacing(0)
        for at, (side, top) in enumerate(
            ((tr("This drug"), tr("With the reaction")), (tr("Other drugs"), tr("Without it"))), 1
        ):
            table.addWidget(PlainLabel(side, "quiet", theme.SMALL), at, 0)
            table.addWidget(PlainLabel(top, "quiet", theme.SMALL), 0, at, right)
        for at, cell in enumerate(self.cells):
            table.addWidget(cell, 1 + at // 2, 1 + at % 2, right)
        table.setColumnStretch(3, 1)
        return _page(grid, table, column(self.forest_title, self.forest, gap=theme.TIGHT))

    def _time_page(self) -> QWidget:
        trend = column(self.trend_title, self.trend_note, self.trend, gap=2)
        onsets = column(self.onset_title, self.onset_note, self.onsets, gap=2)
        return _page(trend, onsets)


def _up_to(period: str) -> str:
    return tr("Up to {period}", period=period)


def _heading() -> PlainLabel:
    return PlainLabel(size=theme.SMALL, bold=True)


def _page(*parts: QLayout) -> QWidget:
    area = scroll_area()
    area.setWidget(theme.styled(container(column(*parts, margin=theme.MARGIN, gap=theme.MARGIN)), "paper"))
    return area


def _parts(
    measured: Measured, measure: Measure, label: Callable[[str], str], total: Callable[[str], str]
) -> list[Part]:
    lows = measured.estimates[measure].low
    return [
        Part(label(name), n := len(some), total(label(name)), "accent" if stands_out(measure, n, low) else "faint")
        for (name, some), low in zip(measured.reports.items(), lows, strict=True)
    ]


def _raised_by(screening: Screening, at: int, lines: list[Line]) -> dict[str, Integers]:
    """The cases behind the totals of the heading, of the lots and of the last verdict."""
    some = {
        tr_context("cases", "Signed"): [e for e in lines if e.signed],
        tr_context("cases", "Unreviewed"): [e for e in lines if e.number > 0 and not e.signed],
    }
    some[tr_context("signals", "Background")] = [line for line in lines if line.number < 0]
    if verdicts := screening.verdicts.get(at):
        some[tr("New since the last assessment")] = [
            e for e in lines if e.number > 0 and e.number not in verdicts[-1].cases
        ]
    for line in lines if at in screening.clusters else ():
        for lot in set(map(alerts.lot_key, ((line.pair and line.pair.lots) or "").splitlines())):
            if lot in screening.clusters[at]:
                some.setdefault(tr("Lot {lot}", lot=lot), []).append(line)
    return {name: numbers_of(found) for name, found in some.items()}
