"""Reports that are typed or pasted: a new case, or a follow-up to the open one."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.errors import UserError
from app.intake import files
from app.operations import import_records
from app.review.state import Review
from resources.translations import tr, tr_context
from ui.dialogs.day_zero import DayZeroField
from ui.dialogs.significance import EXPLANATION, answer, significance_box
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel
from ui.widgets.dialog import Dialog, form


class _ManualEntryDialog(Dialog):
    def __init__(
        self,
        session: ReviewSession,
        title: str,
        hint: str,
        text: str = "",
        received: str = tr("Day zero"),
        more: Sequence[tuple[str, QWidget]] = (),
    ) -> None:
        super().__init__(session.window, title, tr("Add"))
        self._session, self._given = session, text
        self.narrative, self.day_zero = QPlainTextEdit(tabChangesFocus=True), DayZeroField()
        self.narrative.setPlainText(text)
        self.narrative.setAccessibleName(tr("Narrative"))
        self.present(
            PlainLabel(hint, "quiet", wrap=True),
            self.narrative,
            form((received, self.day_zero), *more),
            size=(640, 420),
        )
        self.narrative.setFocus()

    @property
    def text(self) -> str:
        """Qt alters spaces and line ends, so pasted text that was not edited is taken as it came."""
        return self.narrative.toPlainText() if self.narrative.document().isModified() else self._given

    @property
    def day(self) -> str | None:
        return self.day_zero.value(self._session.workspace.settings.date_order)


class NewCaseDialog(_ManualEntryDialog):
    def __init__(self, session: ReviewSession, added: Callable[[int], None]) -> None:
        super().__init__(
            session,
            tr("New case"),
            tr("Type what the reporter says, or leave this empty and fill in the form that opens next."),
        )
        self._added = added

    def submit(self) -> None:
        self._added(import_records.new_case(self._session.workspace, self.text, self.day))


class PasteDialog(_ManualEntryDialog):
    def __init__(self, session: ReviewSession, text: str, added: Callable[[int], None]) -> None:
        super().__init__(
            session, tr("Import pasted text"), tr("This text becomes the narrative of one new case."), text
        )
        self._added = added

    def submit(self) -> None:
        summary = import_records.store(self._session.workspace, files.read_pasted(self.text), self.day)
        if not summary.new:
            known = (
                tr("This text is in the workspace already. Its case now has this day zero.")
                if summary.updated
                else tr("This text is in the workspace already.")
            )
            raise UserError(summary.failures[0].cause if summary.failures else known)
        self._added(summary.new[0])


class FollowUpDialog(_ManualEntryDialog):
    def __init__(self, session: ReviewSession, review: Review, added: Callable[[], None]) -> None:
        hint = tr(
            "What is new about {case}. It becomes a new version, and your decisions are kept.", case=review.case_number
        )
        box = significance_box() if review.submission else None
        hint += " " + (EXPLANATION if box else tr("The case has not been sent, so it keeps its deadline."))
        super().__init__(
            session,
            tr("Add a follow-up"),
            hint,
            received=tr_context("follow-up", "Received"),
            more=[(tr_context("follow-up", "It is"), box)] if box else [],
        )
        self._review, self._added, self.significance = review, added, box

    def submit(self) -> None:
        significant = answer(self.significance) if self.significance else None
        import_records.typed_follow_up(self._session.workspace, self._review, self.text, self.day, significant)
        self._added()
