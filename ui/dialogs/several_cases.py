"""Asks before something is done to several cases, and tells afterwards which were left out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, TypeAlias

from PySide6.QtWidgets import QLineEdit, QWidget

from app.errors import UserError
from app.operations.several_cases import Batch
from app.store import case_names, queue
from resources.translations import formats, tr, tr_plural
from ui import theme
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel
from ui.widgets.dialog import Dialog, form
from ui.widgets.outline import Line

_MOST_NAMED = 300


class SeveralCasesDialog(Dialog):
    Reason: TypeAlias = Literal["none", "optional", "needed"]

    def __init__(
        self,
        parent: QWidget,
        title: str,
        count: int,
        hints: Sequence[str],
        rows: Mapping[str, QWidget],
        reason: Reason,
        start: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, title)
        self._start, self._needs_reason = start, reason == "needed"
        self.reason = QLineEdit(
            placeholderText=tr("For the audit trail") if self._needs_reason else tr("Only to replace a value")
        )
        self.rows = {**rows, **({} if reason == "none" else {tr("Reason"): self.reason})}
        selected = tr_plural("{n} case is selected", "{n} cases are selected", count)
        self.present(
            PlainLabel(selected, size=theme.HEADING, bold=True),
            PlainLabel(" ".join(hints), "quiet", wrap=True),
            form(*self.rows.items()),
            size=(560, 0),
        )
        next(iter(self.rows.values()), self.buttons.buttons()[0]).setFocus()

    def submit(self) -> None:
        if self._needs_reason and not self.reason.text().strip():
            raise UserError(tr("The audit trail needs a reason."))
        self._start(self.reason.text().strip())


def receipt_lines(session: ReviewSession, batch: Batch, done: str) -> Iterator[Line]:
    note = tr("Those that were left out are unchanged, and are selected in the inbox.")
    count, left_out = formats.number(batch.done), formats.number(len(batch.left_out))
    yield Line(
        tr("{done}: {count}. Left out: {left_out}.", done=done, count=count, left_out=left_out), heading=True, note=note
    )
    first = batch.left_out[:_MOST_NAMED]
    lines = queue.lines(session.workspace, [each.number for each in first])
    named = case_names.renaming(session.workspace, (each.cause for each in first))
    for each in first:
        opening = partial(session.open, each.number)
        yield Line(
            f"{each.case_number} · {lines[each.number].source}", note=named(each.cause), link=tr("Open"), follow=opening
        )
    if len(batch.left_out) > _MOST_NAMED:
        yield Line(
            tr(
                "These are the first {count}. Select fewer cases to see why the others were left out.",
                count=_MOST_NAMED,
            ),
            "quiet",
        )
