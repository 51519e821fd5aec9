"""Keeps the queue and the open case up with what arrives: imports, analyses and colleagues' work."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.case.states import Stage
from app.operations import rank_usefulness
from app.operations.analyse_cases import AnalysisStep
from app.store import queue
from resources.translations import tr
from ui.change_poller import ChangePoller
from ui.job_progress import AnalysisProgress
from ui.panels.queue import QueuePanel
from ui.session import ReviewSession


class RefreshCoordinator(QObject):
    def __init__(
        self, session: ReviewSession, cases: QueuePanel, analysis_progress: AnalysisProgress, backs_up: bool
    ) -> None:
        super().__init__(session)
        self._session, self._queue, self._analysing = session, cases, analysis_progress
        # Whether the first case opens by itself when none is open. It must not take anyone from another page.
        self.opens_first = True
        self._order = cases.wanted.order
        self.poller = ChangePoller(session, backs_up)
        # A long queue is sorted anew at most this often while the analysis runs.
        self._stale = QTimer(self, singleShot=True, interval=3000)
        self._stale.timeout.connect(self._sort)
        self.poller.stored.connect(self._sort_soon)
        self.poller.unanalysed.connect(self._resume_analysis)
        analysis_progress.stepped.connect(self._analysed)
        analysis_progress.idle.connect(self._on_idle)
        analysis_progress.idle.connect(self._rank)
        analysis_progress.pack_opened.connect(self._calibrate)
        cases.filters.changed.connect(self._filtered)
        session.opened.connect(self._prioritise)
        self.poller.stored.connect(session.coding.wake)
        analysis_progress.idle.connect(session.coding.wake)
        session.changed.connect(self._code_open_case)
        session.coding.stepped.connect(self._coded)

    def cases_changed(self) -> None:
        """Cases have come or changed."""
        self._session.reload()
        self._refresh()
        self._analysing.worker.wake()
        self._session.coding.wake()

    def restart(self) -> None:
        """The settings or the pack have changed."""
        self._analysing.worker.stop()
        self.cases_changed()

    def stop(self) -> None:
        self._analysing.worker.stop()
        self._analysing.blockSignals(True)  # what it last said is still on its way, and would open the database again
        self.poller.stop()
        self._session.coding.close()
        self._stale.stop()

    def _prioritise(self) -> None:
        self._analysing.worker.urgent = self._session.review.number if self._session.review else None

    def _resume_analysis(self) -> None:
        if (self._analysing.worker.job or self._analysing.disconnected) and not self._analysing.worker.paused:
            self._analysing.worker.wake()

    def _analysed(self, step: AnalysisStep) -> None:
        if self._session.review and self._session.review.number in step.numbers:
            self._session.reload()
        self._sort_soon()

    def _code_open_case(self) -> None:
        if (review := self._session.review) and review.unanswered:
            self._session.coding.wake_for(review.number)

    def _coded(self, numbers: list[int]) -> None:
        if self._session.review and self._session.review.number in numbers:
            self._session.attempt(self._session.reload)

    def _on_idle(self) -> None:
        if (self._session.review or not self.opens_first) and self._queue.is_pointed_at:
            self._queue.refresh_quietly()
        else:
            self._refresh()

    def _sort_soon(self) -> None:
        if not self._stale.isActive():
            self._stale.start()

    def _sort(self) -> None:
        if self._session.review or not self.opens_first:
            self._queue.refresh_quietly()
        else:
            self._refresh()

    def _refresh(self) -> None:
        self._queue.refresh()
        if self._session.review or not self.opens_first:
            return
        # The first case opens by itself, but only once triage has said which that is.
        if self._queue.numbers and not queue.counts(self._session.workspace, "stage").get(Stage.WAITING):
            self._session.open(self._queue.numbers[0])

    def _filtered(self) -> None:
        before, self._order = self._order, self._queue.wanted.order
        if before != self._order:
            self._rank()

    def _rank(self) -> None:
        if self._queue.wanted.order == queue.MOST_USEFUL and not self._session.jobs.job:
            self._session.jobs.run(
                tr("Ranking"), partial(rank_usefulness.rank, self._session.workspace), lambda _: self._queue.refresh()
            )

    def _calibrate(self, confident: float) -> None:
        self._session.confident = confident
        self._session.changed.emit()
