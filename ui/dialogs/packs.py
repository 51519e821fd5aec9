"""The model pack in use, and changing it once its comparison has been seen."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QHeaderView, QPushButton, QTableWidgetItem

from app.case.states import CaseStatus
from app.errors import UserError
from app.operations import analyse_cases, packs, training_steps
from app.store import location, queue
from inference.pack import DEATHS_FOUND, Comparison, PackError
from resources.translations import formats, tr, tr_context, tr_plural
from ui import theme
from ui.dialogs.file_choosers import choose_folder
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, row, table
from ui.widgets.dialog import Dialog
from ui.widgets.outline import Line, Outline


class PackDialog(Dialog):
    def __init__(self, session: ReviewSession, restart: Callable[[], None]) -> None:
        """`restart` makes the analysis load its pack anew."""
        super().__init__(session.window, tr("Model pack"), tr("Use this pack"), tr("Close"))
        self._session, self._restart = session, restart
        self._offer: packs.PackCandidate | None = None
        self._closed = False
        self.confirm = cast(QPushButton, self.buttons.buttons()[0])
        self.confirm.setEnabled(False)
        settings = session.workspace.settings
        self.in_use = PlainLabel(bold=True, wrap=True)
        try:
            name = packs.current(session.workspace).name
            bundled = tr("In use: {name}, the bundled pack", name=name)
            self.in_use.set_text(tr("In use: {name}", name=name) if settings.pack else bundled)
        except PackError as error:
            self.in_use.set_text(str(error), "danger")
        self.choose = button(tr("&Install from a folder…"), lambda: choose_folder(self, tr("Model pack"), self.examine))
        self.previous, self.bundled = (
            button(label, partial(self.examine, packs.folder_for(session.workspace, name)))
            for label, name in (
                (tr("Back to the &previous pack"), settings.previous_pack),
                (tr("Back to the &bundled pack"), None),
            )
        )
        self.previous.setEnabled(bool(settings.previous_pack))
        self.previous.setToolTip(settings.previous_pack or "")
        self.bundled.setEnabled(bool(settings.pack))
        self.findings = Outline(tr("About the pack"), _how_to_train(session))
        self.measures = table(
            tr("Comparison"),
            (
                tr("Measure"),
                tr("Before"),
                tr("This pack"),
                tr_context("difference", "Change"),
                tr_context("cases", "Labelled"),
            ),
        )
        self.measures.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        waiting = queue.counts(session.workspace).get(CaseStatus.TO_REVIEW, 0)
        self.again = QCheckBox(
            tr_plural(
                "&Analyse the case under review again. Every decision stays as it is.",
                "&Analyse the {n} cases under review again. Every decision stays as it is.",
                waiting,
            )
        )
        self.again.setChecked(bool(waiting))
        self._waiting = bool(waiting)
        actions = row(self.choose, self.previous, self.bundled, STRETCH)
        self.present(self.in_use, actions, self.findings, self.measures, self.again, size=(720, 620))
        self.measures.hide()
        self.again.hide()
        self.choose.setFocus()

    def examine(self, folder: Path) -> None:
        def work(_: object) -> packs.PackCandidate | str:
            try:
                return packs.examine(self._session.workspace, folder)
            except (UserError, PackError) as error:
                return str(error)

        try:
            self._session.jobs.run(tr("Checking the pack"), work, self._examined, lambda: self._show([]))
        except UserError as error:
            self.refuse(str(error))
        else:
            self._show([Line(tr("Checking the pack…"), "quiet")])

    def submit(self) -> None:
        if not self._offer:
            raise UserError(tr("Choose a pack first."))
        # The dialog is gone by the time that these run.
        session, restart, pack, again = self._session, self._restart, self._offer.pack, self.again.isChecked()

        def installed(_: object) -> None:
            session.message_posted.emit(tr("The model pack is now {name}.", name=pack.name), "quiet")
            # Only now, or the old pack would take some of the cases that wait for the new one.
            if again:
                queue_again = partial(analyse_cases.analyse_again, session.workspace)
                session.jobs.run(tr("Queueing the cases"), lambda _: queue_again(), after=restart)

        session.jobs.run(
            tr("Installing the pack"), lambda _: packs.install(session.workspace, pack), installed, restart
        )

    def done(self, result: int) -> None:
        self._closed = True
        super().done(result)

    def _examined(self, found: packs.PackCandidate | str) -> None:
        if isinstance(found, str):
            self._show([Line(found, "danger")])
            return
        lines = [Line(found.pack.name, heading=True), *(Line(warning, "danger") for warning in found.warnings)]
        if comparison := found.comparison:
            lines += [Line(tr("Nothing that was measured fell by more than a point."), "good")] * (not found.warnings)
            before = tr_plural(
                "“Before” is {pack}, on the same case that was held out of training.",
                "“Before” is {pack}, on the same {n} cases that were held out of training.",
                comparison.cases,
                pack=comparison.against,
            )
            lines.append(Line(before, "quiet"))
            if all(each.name != DEATHS_FOUND for each in comparison.measures):
                lines.append(
                    Line(tr("None of them is labelled as a death, so they do not test for deaths."), "warning")
                )
        elif not found.warnings:
            lines.append(Line(tr("This is the pack in use. Installing it again replaces a damaged or missing copy.")))
        self._show(lines, found)

    def _show(self, lines: list[Line], offer: packs.PackCandidate | None = None) -> None:
        if self._closed:
            return
        self._offer = offer
        self.refuse("")
        self.findings.set_lines(lines)
        self.confirm.setEnabled(bool(offer))
        self.confirm.setText(tr("Use it anyway") if offer and offer.warnings else tr("Use this pack"))
        # A warning is not passed over with Enter.
        self.confirm.setAutoDefault(False)
        self.confirm.setDefault(bool(offer and not offer.warnings))
        self.again.setVisible(bool(offer) and self._waiting)
        self.measures.setVisible(bool(offer and offer.comparison))
        if offer and offer.comparison:
            self._tabulate(offer.comparison)

    def _tabulate(self, comparison: Comparison) -> None:
        """What got worse comes first, so that it is never below the fold."""
        worse = comparison.worse
        self.measures.setRowCount(len(comparison.measures))
        for place, each in enumerate(sorted(comparison.measures, key=lambda each: each not in worse)):
            points = 100 * (each.after - each.before)
            change = "+" * (points >= 0) + formats.number(points, 1)
            if each in worse:
                change = tr("{change}, worse", change=change)
            shares = formats.percent(each.before, 1), formats.percent(each.after, 1)
            cells = (each.title, *shares, change, formats.number(each.labelled))
            for column, words in enumerate(cells):
                cell = QTableWidgetItem(words)
                cell.setForeground(theme.colour("danger" if each in worse else "text"))
                if column:
                    cell.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.measures.setItem(place, column, cell)


def _how_to_train(session: ReviewSession) -> list[Line]:
    def copy(command: str) -> None:
        QApplication.clipboard().setText(command)
        session.message_posted.emit(tr("The command is copied."), "quiet")

    lines = [
        Line(tr("A pack holds the models that make the suggestions.")),
        Line(tr("Train one on the cases that you have signed off"), heading=True),
    ]
    # Named by the day, since each run needs a folder of its own.
    folder = Path.home() / f"caselight-pack-{date.today()}"
    for step in training_steps.steps(["-w", location.without_password(session.workspace.place), "-o", str(folder)]):
        lines.append(Line(step.text))
        if step.command:
            lines.append(Line(step.command, "quiet", link=tr("Copy"), follow=partial(copy, step.command)))
    note = tr("Its comparison with the pack in use is shown here before anything changes.")
    return [*lines, Line(tr("Then install the new pack from its folder."), note=note)]
