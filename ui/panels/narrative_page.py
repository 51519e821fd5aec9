"""The Narrative tab: the case's own narrative, drafted from its fields and edited here."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit, QToolButton

from app.case.fields import display_title
from app.case.problems import Problem
from app.case.states import CaseStatus
from app.errors import UserError
from app.prose.phrases import LANGUAGES
from app.review.case_narrative import Narrative, narrative_of
from app.review.decisions import Change
from app.review.verbs import narrative as verbs
from app.store.workspace import Outdated
from resources.translations import tr
from ui import theme
from ui.panels.case_page import CasePage
from ui.session import ReviewSession
from ui.widgets.basic import (
    STRETCH,
    Chip,
    IconLabel,
    PlainLabel,
    button,
    column,
    combo_box,
    container,
    icon_button,
    row,
    snug,
)
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line, Outline

# Each store is an entry of the audit trail, so it waits for a pause in the typing.
PAUSE_MS = 2000
_ORIGINS = {
    "drafted": (tr("Drafted"), "accent", tr("It follows the accepted fields until you edit it.")),
    "edited": (tr("Edited"), "good", tr("Your text is kept as you type, and is never overwritten.")),
    "imported": (tr("As received"), "quiet", tr("The sender's narrative goes out as it came, unless you edit it.")),
    "signed": (tr("Signed"), "good", tr("It is frozen as it was signed. Reopen the case to change it.")),
}


class NarrativePage(CasePage):
    takes_focus = True

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        theme.styled(self, "paper")
        # The stored text on which the typing began.
        self._shown = Narrative("", "en", "drafted")
        self._typed = False
        self.state, self.hint = Chip(), PlainLabel(tone="quiet")
        self.language = snug(combo_box(tr("Language of the draft"), LANGUAGES))
        self.language.activated.connect(self._redraft)
        menu = QMenu(self)
        self.more: QToolButton = icon_button(
            "ellipsis", tr("Start again"), lambda: menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
        )
        menu.addAction(tr("Draft it again from the fields"), self._redraft)
        menu.addAction(tr("Start from the report's own text"), self._from_report)
        self.editor = QPlainTextEdit(tabChangesFocus=True)
        self.editor.setAccessibleName(tr("Case narrative"))
        self.editor.setFrameShape(QFrame.Shape.NoFrame)
        self.editor.setStyleSheet("border: none")
        self.editor.setFont(theme.scaled(self.font(), 1.08))
        self.editor.document().setDocumentMargin(theme.MARGIN)
        self.editor.setPlaceholderText(tr("The draft appears here as you accept the case's fields."))
        self.editor.textChanged.connect(self._typing)
        self.editor.installEventFilter(self)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._paused)
        top = row(self.state, self.hint, self.language, self.more, gap=theme.GAP)
        top.setStretchFactor(self.hint, 1)
        top.setContentsMargins(theme.MARGIN, theme.GAP, theme.GAP, 0)
        self._build_notices()
        self.setLayout(box := column(top, self.editor, self.outdated, self.conflict, gap=0))
        box.setStretchFactor(self.editor, 1)
        self.setFocusProxy(self.editor)
        session.editors.append(self.store)

    def _build_notices(self) -> None:
        """They stand under the text, so that it does not move when one appears."""
        self.changes = Outline(tr("What the fields now say"))
        self.changes.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self.changes.document().setDocumentMargin(theme.TIGHT)
        self.keep = button(tr("It still holds"), lambda: self._do(verbs.confirm(self._session.current)), "check")
        self.again = button(tr("Draft again"), self._redraft, "rotate-ccw")
        said = PlainLabel(tr("The fields have changed since this was written."), "warning", bold=True, wrap=True)
        heading = row(IconLabel("triangle-alert", "warning"), said, self.keep, self.again, gap=theme.GAP)
        heading.setStretchFactor(said, 1)
        self.outdated = theme.styled(container(column(heading, self.changes, margin=theme.GAP)), "footer")
        why = tr(
            "While you typed, a colleague changed this narrative or finished the case. Your text is not stored yet."
        )
        self.mine, self.theirs = (
            button(tr("Store mine"), self._store_mine),
            button(tr("Take theirs"), self._take_theirs),
        )
        parts = (PlainLabel(why, "danger", wrap=True), row(STRETCH, self.theirs, self.mine))
        self.conflict = theme.styled(container(column(*parts, margin=theme.GAP)), "footer")
        self.conflict.hide()

    def refresh(self) -> None:
        review = self._session.current
        now = narrative_of(review)
        self._typed &= self.editor.toPlainText() != now.text
        if not self._typed:
            self._load(now)
        words, tone, hint = _ORIGINS[now.origin]
        self.state.set_text(words, tone)
        self.hint.set_text(hint)
        self.language.setCurrentIndex(self.language.findData(now.lang))
        editable = review.status.name == CaseStatus.TO_REVIEW
        self.editor.setReadOnly(not (editable or self._typed))
        for control in (self.language, self.more):
            control.setEnabled(editable)
        self.changes.set_lines(
            Line(display_title(topic), note=said, link=tr("Insert at the cursor"), follow=partial(self._insert, said))
            if said
            else Line(display_title(topic), note=tr("The fields no longer say anything of this."))
            for topic, said in now.changed.items()
        )
        self.outdated.setVisible(bool(now.changed) and editable)
        self.conflict.setVisible(self._overtaken())

    def reveal(self, problem: Problem) -> None:
        self.editor.setFocus()

    def store(self) -> bool:
        """Stores what was typed, and says whether nothing is left unstored."""
        self._pause.stop()
        if self._typed and not self._overtaken():
            try:
                self._write()
            except Outdated:  # the case is now shown as it stands, and most changes leave the narrative alone
                return self.store()
            except UserError as error:
                self._session.message_posted.emit(str(error), "danger")
        if self._typed:
            self._session.tab_wanted.emit("narrative")
            self.refresh()
        return not self._typed

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self._typed and not self._overtaken():
            self.store()
        return False

    def _load(self, narrative: Narrative) -> None:
        if narrative.text != self.editor.toPlainText():
            place = self.editor.verticalScrollBar().value()
            with QSignalBlocker(self.editor):
                self.editor.setPlainText(narrative.text)
            self.editor.moveCursor(QTextCursor.MoveOperation.Start)
            self.editor.verticalScrollBar().setValue(place)
        self._shown = narrative

    def _insert(self, sentences: str) -> None:
        self.editor.insertPlainText(sentences)
        self.editor.setFocus()

    def _typing(self) -> None:
        self._typed = True
        self._pause.start()

    def _paused(self) -> None:
        # An emptied text goes back to the draft, but not while the reviewer thinks what to write in its place.
        if self.editor.toPlainText().strip() and not self._overtaken():
            self.store()

    def _overtaken(self) -> bool:
        if not self._typed or not (review := self._session.review):
            return False
        now = narrative_of(review)
        return review.status.name != CaseStatus.TO_REVIEW or (now.origin == "edited" and now.text != self._shown.text)

    def _write(self) -> None:
        self._session.do(verbs.edit(self._session.current, self.editor.toPlainText()), self._take_theirs)

    def _store_mine(self) -> None:
        self._session.attempt(self._write)

    def _take_theirs(self) -> None:
        """Shows the stored text, which after a store is the reviewer's own."""
        self._typed = False
        self.refresh()

    def _redraft(self) -> None:
        lang = self.language.currentData()
        self._replace(tr("Draft again"), lambda: verbs.redraft(lang))

    def _from_report(self) -> None:
        self._replace(
            tr("Replace it"), lambda: verbs.edit(self._session.current, self._session.current.imported.narrative)
        )

    def _replace(self, label: str, change: Callable[[], Change]) -> None:
        """A text that a person wrote is replaced only when they say so."""
        if not self.store():
            return
        if narrative_of(self._session.current).origin == "drafted":
            self._do(change())
        else:
            lines = [Line(tr("This replaces the narrative as it stands."), note=tr("Undo brings it back."))]
            NoticeDialog(self, tr("Narrative"), lines, (label, lambda: self._do(change())))
        self.refresh()

    def _do(self, change: Change) -> None:
        self._session.attempt(lambda: self._session.do(change))
