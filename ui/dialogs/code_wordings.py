"""Settling the wordings that are left in all open cases, each once."""

from dataclasses import replace
from functools import partial

from app.case.model import Code
from app.errors import UserError
from app.operations import code_wordings
from app.operations.code_wordings import LeftWording
from app.terminology.codebook import TEST, Question
from resources.translations import formats, tr, tr_plural
from ui.dialogs.term_chooser import KEYS, TermChooser
from ui.jobs import JobRunner
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, row
from ui.widgets.dialog import Dialog, PickerDialog
from ui.widgets.row_list import Row, RowList


class CodeWordingsDialog(Dialog):
    """Choices are stored one after another in the background, so that the next key need not wait."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session.window, tr("Code by wording"), None, tr("Close"))
        self._session, self._closing = session, False
        self.left: list[LeftWording] = []
        self._settled: dict[int, Code | None] = {}
        self._waiting: list[tuple[LeftWording, Code | None]] = []
        self.jobs = JobRunner(self, self._failed)
        self.list = RowList(tr("Wordings"), self._row)
        self.chooser = TermChooser(session, self.list)
        self.summary = PlainLabel(tr("Looking through the open cases…"), bold=True)
        hint = tr(
            "A choice is stored in each open case that has the wording, and is the site's code for it from now on."
        )
        self.present(
            row(self.summary, STRETCH, button(tr("The site's codes…"), self._show_site_codes)),
            row(self.list, self.chooser, gap=12),
            PlainLabel(hint, "quiet", wrap=True),
            PlainLabel(KEYS, "quiet", wrap=True),
            size=(940, 620),
        )
        self.list.selectionModel().currentChanged.connect(self._offer)
        self.chooser.chosen.connect(self._settle)
        self._offer()
        self.list.setFocus()
        self.jobs.run(tr("Looking"), lambda _: code_wordings.left(session.workspace), self._show)

    def done(self, result: int) -> None:
        """It closes once every choice is stored."""
        self._closing = True
        if not self.jobs.job:
            super().done(result)
            self._session.attempt(self._session.reload)
            self._session.coding.wake()

    def _show(self, left: list[LeftWording]) -> None:
        self.left = left
        self.list.reset_to(len(left))
        self.list.choose(0 if left else None)
        self._go_on()

    def _offer(self) -> None:
        if (at := self.list.currentIndex().row()) < 0:
            self.chooser.offer(None)
        else:
            self.chooser.offer(self.left[at].question, self.left[at].candidates, self._settled.get(at))

    def _settle(self, code: Code | None) -> None:
        at = self.list.currentIndex().row()
        earlier = (self._settled[at],) if at in self._settled else ()
        self._waiting.append((replace(self.left[at], mistaken=earlier), code))
        self._settled[at] = code
        self.list.choose(next((n for n in range(at, len(self.left)) if n not in self._settled), at))
        self.list.viewport().update()
        self._offer()
        self._go_on()

    def _go_on(self) -> None:
        count = len(self.left) - len(self._settled)
        left = tr("Wordings left: {count}", count=formats.number(count))
        self.summary.set_text(left if count else tr("No wording is left to settle."))
        if self.jobs.job:
            return
        if self._waiting:
            settle = partial(code_wordings.settle, self._session.workspace, *self._waiting.pop(0))
            self.jobs.run(tr("Coding"), settle, lambda _: self._go_on())
        elif self._closing:
            self.reject()

    def _failed(self, error: BaseException) -> None:
        """What was not stored is shown as left again."""
        self._closing, self._waiting, self._settled = False, [], {}
        if not isinstance(error, UserError):
            raise error
        self.refuse(str(error))
        self.list.viewport().update()

    def _show_site_codes(self) -> None:
        choices = code_wordings.standing_choices(self._session.workspace)
        options = [(f"{each.wording} → {code.term}", partial(self._forget, each)) for each, code in choices.items()]
        PickerDialog(self, tr("Forget one of the site's codes"), options)

    def _forget(self, question: Question) -> None:
        code_wordings.forget(self._session.workspace, question)
        self._session.coding.wake()

    def _row(self, at: int) -> Row:
        wording, cases = self.left[at].question.wording, len(self.left[at].cases)
        count = tr_plural("{n} case", "{n} cases", cases)
        if at in self._settled:
            code = self._settled[at]
            return Row(wording, code.term or "" if code else tr("No code"), "circle-check", "good", corner=count)
        kind = {"drug": tr("Drug"), TEST: tr("Test")}.get(self.left[at].question.kind, tr("Reaction or condition"))
        return Row(wording, kind, "circle-help", "warning", corner=count)
