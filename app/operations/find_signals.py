"""Screens a workspace for signals, opens one to its cases, records a verdict, and writes the table."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np

from app.errors import UserError
from app.export import signal_table
from app.io.atomic_files import atomic_write
from app.operations.coding import Coder
from app.operations.export_cases import refuse_workspace_file
from app.progress import Progress, no_progress
from app.reports.periods import typed_day
from app.review.actions import Action
from app.signals.measures import Integers
from app.signals.population import SEXES
from app.signals.screening import Background, Basis, Options, OwnCases, Screening
from app.signals.series import Line
from app.signals.verdicts import SignalStatus
from app.store import audit, backgrounds, codings, counted, signal_verdicts
from app.terminology.counting import Vocabulary
from inference.analysis import DateOrder
from resources.translations import tr


class SignalFinder:
    """It keeps what it read until the workspace changes, so that another restriction costs only the counting."""

    def __init__(self, coder: Coder) -> None:
        self._coder, self._workspace = coder, coder.workspace
        self._own: tuple[object, OwnCases] | None = None
        self._background: tuple[object, Background] | None = None
        # As of the last screening: the cases that await a signature.
        self.unreviewed = 0

    def screen(self, options: Options, progress: Progress = no_progress) -> Screening:
        workspace, unreviewed = self._workspace, options.include_unreviewed
        workspace.apply_settings(progress)
        with workspace.database.reading() as connection:
            # Proposing codes changes open cases without an entry in the trail.
            coded = (codings.edition(connection), len(codings.behind(connection))) if unreviewed else None
            state = audit.last_digest(connection), coded
            if not self._own or self._own[0] != state:
                self._own = state, counted.own_cases(connection, unreviewed)
            background = None
            if options.basis != Basis.OWN:
                if not (loads := backgrounds.loaded(connection)):
                    raise UserError(tr("No background is loaded. Load a FAERS quarter or VAERS years first."))
                # A report that is one of the site's own cases counts as that alone.
                own = counted.identities(connection, unreviewed) if options.basis == Basis.POOLED else set()
                if not self._background or self._background[0] != (loads, own):
                    self._background = (loads, own), backgrounds.read(connection, own)
                background = self._background[1]
            verdicts, self.unreviewed = signal_verdicts.all_verdicts(connection), counted.unreviewed(connection)
        progress(0, 0)
        settings = workspace.settings
        vocabulary = Vocabulary(self._coder.meddra(), settings.products)
        screening = Screening(self._own[1], background, options, vocabulary, settings.important_events)
        screening.take_verdicts(verdicts)
        return screening

    def lines(self, screening: Screening, row: int, numbers: Integers) -> list[Line]:
        """These reports of the screening, the site's cases first, each with what it says of the row's pair."""
        own, unreviewed = numbers[numbers > 0].tolist(), screening.options.include_unreviewed
        with self._workspace.database.reading() as connection:
            found = list(counted.series(connection, own, unreviewed, *screening.stored_names(row)))
        if background := screening.background:
            found += [_background_line(background, number) for number in numbers[numbers < 0].tolist()]
        return found

    def assess(self, screening: Screening, row: int, status: SignalStatus, reason: str) -> None:
        """It is about the cases that the screening has, so one that came since brings the signal up again."""
        workspace, seen = self._workspace, screening.verdicts.get(row, [])
        with workspace.database.writing() as connection:
            screening.take_verdicts(signal_verdicts.all_verdicts(connection))
            if (now := screening.verdicts.get(row, [])) != seen:
                raise UserError(
                    tr("{who} has just assessed this signal: “{reason}”.", who=now[-1].by, reason=now[-1].reason),
                    unchanged=True,
                )
            last = seen[-1] if seen else None
            cases = screening.all_cases(row)
            signal_verdicts.record(connection, workspace.reviewer, screening.subject(row), status, reason, cases, last)
            verdicts = signal_verdicts.all_verdicts(connection)
        screening.take_verdicts(verdicts)

    def export(self, screening: Screening, rows: Sequence[int], target: Path, progress: Progress = no_progress) -> None:
        write = writer_for(target)
        refuse_workspace_file(self._workspace, target)
        action = Action.of("export_signals", count=len(rows), file=target.name)
        with atomic_write(target, self._workspace.recording(action)) as out:
            write(screening, rows, out, progress)


def period(since: str, until: str, order: DateOrder | None) -> tuple[date | None, date | None]:
    """From typed days, months or years. Either may be blank."""
    start, end = typed_day(since, order), typed_day(until, order, last=True)
    if start and end and end < start:
        raise UserError(tr("The period ends before it begins."))
    return start, end


def writer_for(target: Path) -> signal_table.Writer:
    if not (write := signal_table.WRITERS.get(target.suffix.lower())):
        raise UserError(tr("Signals are written as .csv or .xlsx. Give the file one of these endings."))
    return write


def why_empty(screening: Screening, unreviewed: int) -> str | None:
    """What a screening without any pair needs."""
    if len(screening):
        return None
    if screening.restricted and not len(screening.reports):
        return tr(
            "No case fits the restriction. A case whose date, age or sex is unknown is left out when that is asked."
        )
    if len(screening.reports):
        if screening.options.basis == Basis.POOLED and not screening.reports.own.any():
            return tr(
                "None of your own cases counts yet. Sign some off, include unreviewed ones, or screen the background."
            )
        return tr("No reaction has a MedDRA term that belongs to a group of this level. Code them, or count by term.")
    if unreviewed and not screening.options.include_unreviewed:
        return tr("Only signed cases count. Sign some off, or include the unreviewed ones.")
    if screening.unpaired:
        return tr(
            "No case has both a suspect drug and a reaction. Suggestions count once they are accepted, "
            "and VAERS reports need their VAX and SYMPTOMS files."
        )
    return tr("There are no cases to count. Import reports and sign them off, or load a background.")


def _background_line(background: Background, number: int) -> Line:
    reports, at = background.population, -number - 1
    first, last = int(reports.first[at]), int(reports.last[at])
    day = (
        date.fromordinal(first).isoformat()[: 10 if first == last else 7 if last - first < 31 else 4] if last else None
    )
    age = None if np.isnan(reports.age[at]) else float(reports.age[at])
    name = background.ids[at].replace(":", " ", 1)
    return Line(number, name, False, day, age, SEXES[reports.sex[at]], bool(reports.serious[at]))
