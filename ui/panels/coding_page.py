"""The Coding tab: every wording of the open case with its code, where those that are left take a key each."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from app.case.model import Code
from app.case.problems import Problem
from app.review.code_slots import WORDED_BY, CodeState, Slot
from app.review.items import Item
from app.review.state import Review
from resources.translations import tr
from resources.translations.formats import percent
from ui import theme
from ui.dialogs.code_wordings import CodeWordingsDialog
from ui.dialogs.coding import choose_code
from ui.dialogs.dictionaries import DictionariesDialog
from ui.dialogs.term_chooser import KEYS, TermChooser
from ui.panels.case_page import CasePage
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, row
from ui.widgets.row_list import Row, RowList

_WHAT = {
    ("reactions", "code"): tr("Reaction"),
    ("drugs", "code"): tr("Drug"),
    ("drugs", "indication_code"): tr("Indication"),
    ("patient", "cause_code"): tr("Cause of death"),
    ("history", "code"): tr("History"),
    ("tests", "code"): tr("Test"),
}
# An icon, its tone, and what is said before the term.
_LOOKS = {
    CodeState.AUTOMATIC: ("check", "good", ""),
    CodeState.IMPORTED: ("circle-check", "good", tr("As imported")),
    CodeState.CHOSEN: ("circle-check", "good", tr("Chosen")),
    CodeState.OPEN: ("circle-help", "warning", tr("To settle")),
    CodeState.REWORDED: ("triangle-alert", "danger", tr("Given for other words")),
    CodeState.OUTDATED: ("triangle-alert", "warning", tr("Not in your release")),
    CodeState.WAITING: ("circle-dashed", "quiet", tr("Being looked up")),
    CodeState.NO_DICTIONARY: ("circle-dashed", "quiet", tr("No dictionary")),
    CodeState.UNCODED: ("circle-dashed", "quiet", tr("No code")),
}


def codes_left(review: Review) -> int | None:
    """Nothing is shown while that is unknown, or where there is nothing to code with."""
    states = {slot.state for _, slot in review.code_slots}
    left = sum(slot.left for _, slot in review.code_slots)
    unknown = CodeState.WAITING in states or states <= {CodeState.NO_DICTIONARY}
    return None if review.is_finished or (unknown and not left) else left


def is_about_a_code(problem: Problem) -> bool:
    return problem.field in WORDED_BY


class CodingPage(CasePage):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._slots: list[tuple[Item, Slot]] = []
        self._case: int | None = None
        self._lighting = False
        self.list = RowList(tr("Wordings of this case"), self._row)
        self.chooser = TermChooser(session, self.list)
        self.summary = PlainLabel(bold=True)
        buttons = (
            button(tr("All cases…"), partial(CodeWordingsDialog, session)),
            button(tr("Dictionaries…"), partial(DictionariesDialog, session)),
        )
        for each in (*buttons, self.chooser.browse, self.chooser.no_code):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keyboard in the list
        head = row(self.summary, *buttons)
        head.setStretch(0, 1)
        halves = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        halves.addWidget(self.list)
        halves.addWidget(self.chooser)
        halves.setSizes([4500, 5500])
        self.chooser.setContentsMargins(theme.GAP, 0, 0, 0)
        keys = PlainLabel(KEYS, "quiet", theme.SMALL, wrap=True)
        self.setLayout(body := column(head, halves, keys, margin=theme.GAP))
        body.setStretch(1, 1)
        self.setFocusProxy(self.list)
        # The letters that review a case act here as in its other lists.
        in_lists = Qt.ShortcutContext.WidgetWithChildrenShortcut
        self.list.addActions([each for each in session.actions.values() if each.shortcutContext() == in_lists])
        self.list.selectionModel().currentChanged.connect(self._offer)
        self.list.clicked.connect(self._light_words)
        self.chooser.chosen.connect(lambda code: session.attempt(partial(self._choose, code)))
        session.selected.connect(self._follow_selection)
        session.coding.progressed.connect(self._show_progress)
        session.coding.finished.connect(self._summarise)

    def refresh(self) -> None:
        review, was = self._session.current, self._current if self._case == self._session.current.number else None
        # Words that no dictionary can code are listed only while there are no others.
        codable = [(item, slot) for item, slot in review.code_slots if slot.state != CodeState.NO_DICTIONARY]
        self._slots, self._case = codable or review.code_slots, review.number
        self.list.reset_to(len(self._slots))
        # A wording that was only being looked up holds nobody's attention.
        stay = was and was[1].state != CodeState.WAITING and self._place_of(was[0].ids, was[1].field)
        self._go_to(stay[0] if stay else self._next_left(0))
        self._summarise()

    def reveal(self, problem: Problem) -> None:
        self._go_to(next(iter(self._place_of(list(problem.ids), problem.field)), self._next_left(0)))
        self.list.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.list.setFocus()

    @property
    def _current(self) -> tuple[Item, Slot] | None:
        at = self.list.currentIndex().row()
        return self._slots[at] if 0 <= at < len(self._slots) else None

    def _place_of(self, ids: list[str], field: str | None) -> list[int]:
        return [at for at, (item, slot) in enumerate(self._slots) if slot.field == field and set(ids) & set(item.ids)]

    def _next_left(self, start: int) -> int:
        order = (*range(start, len(self._slots)), *range(start))
        return next((at for at in order if self._slots[at][1].left), start)

    def _go_to(self, place: int) -> None:
        self.list.choose(place if self._slots else None)
        self._offer()

    def _offer(self) -> None:
        match self._current:
            case (item, slot) if slot.state != CodeState.NO_DICTIONARY:
                self.chooser.offer(slot.words, slot.candidates, item.value(slot.field))
                if self.list.hasFocus():
                    self._light_words()
            case _:
                self.chooser.offer(None)

    def _light_words(self) -> None:
        if self._current and not self._lighting:
            item, slot = self._current
            entries = (item.entries[name] for name in WORDED_BY[slot.field] if name in item.entries)
            spans = [span for entry in entries for span in entry.spans]
            # An indication stands for itself, so that rejecting it never removes its drug.
            whole = item if slot.field == "code" else None
            self._lighting = True
            self._session.select(next(iter(spans), None), whole, [(s.entity.start, s.entity.end) for s in spans])
            self._lighting = False

    def _follow_selection(self) -> None:
        """The letters act on what is selected, so the list shows no other row as the current one."""
        if self.isVisible() and not self._lighting and self._session.review and (item := self._session.item):
            self._lighting = True
            for place in self._place_of(item.ids, "code")[:1]:
                self._go_to(place)
            self._lighting = False

    def _choose(self, code: Code | None) -> None:
        if self._current:
            at = self.list.currentIndex().row()
            choose_code(self._session, *self._current, code, lambda: self._go_to(self._next_left(at)))

    def _show_progress(self, title: str, done: int, total: int) -> None:
        if total and any(slot.state == CodeState.WAITING for _, slot in self._slots):
            self.summary.set_text(tr("Preparing the proposals: {share}", share=percent(done / total)), "quiet")

    def _summarise(self) -> None:
        states, left = {slot.state for _, slot in self._slots}, sum(slot.left for _, slot in self._slots)
        if self._session.review and self._session.review.is_finished:
            self.summary.set_text(tr("Reopen the case to change its codes."), "quiet")
        elif left:
            self.summary.set_text(tr("Left to settle: {left} of {count}", left=left, count=len(self._slots)), "text")
        elif CodeState.WAITING in states:
            self.summary.set_text(tr("Preparing the proposals…"), "quiet")
        elif states == {CodeState.NO_DICTIONARY}:
            self.summary.set_text(tr("Load a dictionary to code these words."), "quiet")
        else:
            self.summary.set_text(tr("Nothing is left to code."), "good")

    def _row(self, place: int) -> Row:
        item, slot = self._slots[place]
        (icon, tone, remark), code = _LOOKS[slot.state], item.value(slot.field)
        coded = (code.term or code.code) if code else tr("No code") if slot.state == CodeState.CHOSEN else None
        if slot.state == CodeState.OPEN and slot.candidates and not coded:
            coded = tr("{value}?", value=slot.candidates[0].term)
        detail = " · ".join(filter(None, (remark, coded)))
        return Row(slot.words.wording or item.title, detail, icon, tone, corner=_WHAT[item.section, slot.field])
