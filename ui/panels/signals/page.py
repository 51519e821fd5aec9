"""The Signals page: the controls, the table of pairs and the chosen pair."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QSplitter, QStackedWidget

from app.errors import UserError
from app.operations.find_signals import SignalFinder, why_empty
from app.signals import one_pair
from app.signals.measures import Measure
from app.signals.screening import Basis, Options, Screening
from app.signals.verdicts import SignalStatus
from resources.translations import formats, tr
from ui import theme
from ui.dialogs.backgrounds import BackgroundsDialog
from ui.dialogs.file_choosers import choose_target
from ui.dialogs.signal_verdict import VerdictDialog
from ui.error_display import show_error
from ui.jobs import LatestJob
from ui.panels.signals.controls import SignalControls
from ui.panels.signals.pair_detail import PairDetail
from ui.panels.signals.pair_table import PairTable
from ui.panels.signals.wording import counted
from ui.panels.top_bar import Page
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, container, row
from ui.widgets.empty_state import EmptyState

_NOTHING_LISTED = {
    "open": (
        tr("Nothing to look at"),
        tr("No pair is raised that has not been assessed. Choose “All pairs” to see the rest."),
    ),
    "assessed": (tr("Nothing is assessed yet"), tr("Choose a pair under “To look at”, and assess it.")),
}


class SignalsPage(Page):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._finder = session, SignalFinder(session.coder)
        self.screening: Screening | None = None
        self._options: Options | None = None
        self._has_cases = False
        self._screening, self._studying = LatestJob(self, self._failed), LatestJob(self, self._failed)
        self.saving = button(tr("Save list…"), self._choose_file, "upload")
        self.backgrounds = button(tr("Background…"), self._open_backgrounds, "database")
        self.controls = SignalControls(self.backgrounds, self.saving)
        self.table, self.detail = PairTable(), PairDetail(session, self._finder, self._assess)
        self.empty, self.note = EmptyState("activity"), PlainLabel(tone="quiet", size=theme.SMALL)
        self.warning = PlainLabel(tone="warning", size=theme.SMALL, bold=True)
        self._split, self._stack = QSplitter(childrenCollapsible=False, handleWidth=1), QStackedWidget()
        for part, stretch in ((self.table, 3), (self.detail, 1)):
            self._split.addWidget(part)
            self._split.setStretchFactor(self._split.count() - 1, stretch)
        self._split.setSizes([866, 500])
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._split)
        footer = row(self.note, self.warning, gap=theme.MARGIN)
        footer.setStretch(0, 1)
        footer.setContentsMargins(theme.MARGIN, theme.TIGHT + 1, theme.MARGIN, theme.TIGHT)
        layout = column(self.controls, self._stack, theme.styled(container(footer), "footer"), gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.controls.options_changed.connect(partial(self.refresh, again=False))
        self.controls.view_changed.connect(self._list)
        self.table.pair_chosen.connect(self._study)
        self.table.cases_wanted.connect(self.detail.list_cases)
        session.jobs.finished.connect(lambda: self.refresh() if self.isVisible() else None)
        self._say(tr("Screening…"), "")

    @property
    def busy(self) -> bool:
        return bool(self._screening.job or self._studying.job)

    def enter(self) -> None:
        self.refresh()
        (self.table if self.table.isVisible() else self).setFocus()

    def stop(self) -> None:
        self._screening.stop()
        self._studying.stop()

    def refresh(self, again: bool = True) -> None:
        """Without `again`, only if the options have changed."""
        try:
            options = self.controls.options(self._session.workspace.settings.date_order)
        except UserError as error:
            self._options = None
            self._screening.ask(lambda _: None, lambda _: None)
            self._failed(error)
            return
        if again or options != self._options:
            self._options = options
            self.note.set_text(tr("Screening…"))
            self.saving.setEnabled(False)
            self._screening.ask(partial(self._finder.screen, options), self._screened)

    def export(self, target: Path) -> None:
        rows = self.table.rows.tolist()
        written = tr("Pairs written to {file}: {count}", file=target, count=formats.number(len(rows)))
        self._session.jobs.run(
            tr("Exporting the signals"),
            partial(self._finder.export, self.table.screening, rows, target),
            lambda _: self._session.message_posted.emit(written, "quiet"),
        )

    def _screened(self, screening: Screening) -> None:
        self.screening, self._has_cases = screening, bool(screening.reports.own.any())
        self._list()
        if self.hasFocus() and self.table.isVisible():
            self.table.setFocus()

    def _failed(self, error: Exception) -> None:
        self.screening = None
        self.note.set_text("")
        self.warning.set_text("")
        self._say(tr("Nothing can be screened"), str(error) if isinstance(error, UserError) else "")
        if not isinstance(error, UserError):
            show_error(self, error)

    def _say(self, title: str, hint: str) -> None:
        self.empty.title.set_text(title)
        self.empty.hint.set_text(hint)
        self.saving.setEnabled(False)
        self._stack.setCurrentWidget(self.empty)

    def _list(self) -> None:
        measure = Measure(self.controls.measure.currentData())
        self.table.show_measure(measure)
        self.detail.show_measure(measure)
        if (found := self.screening) is None:
            return
        view, words = self.controls.view.currentData(), self.controls.words.text()
        # Whoever searches for a pair wants it, raised or not.
        wanted = {"open": found.to_look_at | bool(words.strip()), "assessed": found.assessed}.get(view, True)
        rows = found.ranked()
        rows = rows[(found.named(words) & wanted)[rows]]
        self.table.list_rows(found, rows)
        self._describe(found, len(rows))
        if needs := why_empty(found, self._finder.unreviewed):
            self._say(tr("No pairs to count"), needs)
        elif not len(rows):
            self._say(*((tr("No pair matches"), tr("Try fewer words.")) if words.strip() else _NOTHING_LISTED[view]))
        else:
            self.saving.setEnabled(True)
            self._stack.setCurrentWidget(self._split)

    def _describe(self, found: Screening, listed: int) -> None:
        own, unsigned = int(found.reports.own.sum()), len(found.unsigned)
        left_out = not found.options.include_unreviewed and found.options.basis != Basis.BACKGROUND
        counts = {
            tr("Signed cases"): own - unsigned,
            tr("Background reports"): len(found.reports) - own,
            tr("Unreviewed cases left out"): self._finder.unreviewed * left_out,
            tr("Cases without a suspect drug or a reaction"): found.unpaired,
            tr("Uncoded wordings left out"): found.unplaced,
        }
        said = (counted(name, count) for name, count in counts.items() if count)
        pairs = tr("Pairs listed: {listed} of {total}", listed=formats.number(listed), total=formats.number(len(found)))
        self.note.set_text(" · ".join((pairs, *said)))
        self.warning.set_text(counted(tr("Unreviewed cases are counted"), unsigned) * bool(unsigned))

    def _study(self, at: int) -> None:
        found, shown = self.table.screening, self.detail.shown
        if shown and shown[0] is found and shown[1] == at and not self._studying.job:
            return

        def study(_: object) -> Callable[[], None]:
            made = one_pair.study(found, at)
            return partial(self.detail.show_pair, found, at, made, self._finder.lines(found, at, made.cells[0]))

        self._studying.ask(study, lambda show: show())

    def _assess(self) -> None:
        if self.detail.shown:
            found, at, _ = self.detail.shown
            VerdictDialog(self, found.subject(at), found.verdicts.get(at), partial(self._record, found, at))

    def _record(self, found: Screening, at: int, status: SignalStatus, reason: str) -> None:
        place = self.table.currentIndex().row()
        self._finder.assess(found, at, status, reason)
        self._session.message_posted.emit(tr("Saved · The assessment is in the audit trail"), "quiet")
        self.detail.show_verdicts()
        if found is not self.screening:
            self.refresh()
        self._list()
        if self.table.count and not np.any(self.table.rows == at):
            self.table.selectRow(min(place, self.table.count - 1))

    def _choose_file(self) -> None:
        suggested = Path(f"signals-{date.today()}.xlsx")
        choose_target(self, suggested, lambda target: self._session.attempt(partial(self.export, target)))

    def _open_backgrounds(self) -> None:
        BackgroundsDialog(self._session, self._backgrounds_changed)

    def _backgrounds_changed(self, loaded: bool) -> None:
        """What was just loaded is put to use."""
        basis = self.controls.basis
        if not loaded or basis.currentData() == Basis.OWN:
            wanted = Basis.OWN if not loaded else Basis.POOLED if self._has_cases else Basis.BACKGROUND
            basis.setCurrentIndex(list(Basis).index(wanted))
        self.refresh()
