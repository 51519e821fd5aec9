"""The candidates for one wording, a digit each, with a search and the way into MedDRA's hierarchy."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from app.case.model import Code
from app.terminology.codebook import Question
from app.terminology.hierarchy import Meddra
from resources.translations import tr, tr_context
from ui import theme
from ui.dialogs.term_browser import TermBrowser
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, row
from ui.widgets.row_list import Row, RowList

KEYS = tr("1 to 9 choose a term, 0 leaves the words without a code, / searches and B browses.")
_MOST = 9
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TermChooser(QWidget):
    chosen = Signal(object)  # a Code, or None for no code

    def __init__(self, session: ReviewSession, wordings: QWidget) -> None:
        """Its keys act in the list of `wordings` that it serves, which so never loses the keyboard."""
        super().__init__()
        self._session, self._wordings = session, wordings
        self._question: Question | None = None
        self._held: Code | None = None
        self._proposed: Sequence[Code] = ()
        self.shown: Sequence[Code] = ()
        self.search = QLineEdit(placeholderText=tr("Other words, or a code"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Search the dictionary"))
        self.list = RowList(tr("Candidates"), self._row)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.note = PlainLabel(tone="quiet", size=theme.SMALL, wrap=True)
        self.note.setFixedHeight(3 * self.note.fontMetrics().lineSpacing() + 2)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.browse = button(tr_context("terms", "Browse…"), self._browse)
        self.no_code = button(tr("No code"), lambda: self._choose(None))
        self.setLayout(column(row(self.search, self.browse, self.no_code), self.list, self.note))
        self.search.textChanged.connect(self._show)
        self.list.clicked.connect(lambda index: self._choose(self.shown[index.row()]))
        self.list.entered.connect(lambda index: self._point_at(index.row()))
        session.coding.finished.connect(self._show)
        wordings.installEventFilter(self)
        self.search.installEventFilter(self)

    def offer(self, question: Question | None, candidates: Sequence[Code] = (), held: Code | None = None) -> None:
        """A search goes on for as long as the wording is the same."""
        other, self._question, self._proposed, self._held = question != self._question, question, candidates, held
        if other:
            self.search.clear()
        self.setEnabled(question is not None)
        self._show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent) or not self._question:
            return False
        return self._key_in_search(event) if watched is self.search else self._key_in_wordings(event)

    def _key_in_wordings(self, event: QKeyEvent) -> bool:
        typed = event.text()
        if typed.isdecimal() or event.key() in _ENTER:
            # A key that is held down would code the next wordings unseen.
            if not event.isAutoRepeat():
                self._choose_at(int(typed) - 1 if typed.isdecimal() else max(self.list.currentIndex().row(), 0))
        elif typed == "/":
            self.search.setFocus()
        elif event.key() == Qt.Key.Key_B and not event.modifiers():
            self.browse.click()
        else:
            return False
        return True

    def _key_in_search(self, event: QKeyEvent) -> bool:
        at = max(self.list.currentIndex().row(), 0)
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.shown:
            self._point_at((at + (1 if event.key() == Qt.Key.Key_Down else -1)) % len(self.shown))
        elif event.key() in _ENTER:
            self._choose_at(at)
        elif event.key() == Qt.Key.Key_Escape:
            self.search.clear()
            self._wordings.setFocus()
        else:
            return False
        return True

    def _choose_at(self, place: int) -> None:
        """The place before the first stands for no code."""
        if place < len(self.shown):
            self._choose(self.shown[place] if place >= 0 else None)

    def _choose(self, code: Code | None) -> None:
        self._wordings.setFocus()
        self.chosen.emit(code)
        self.search.clear()

    def _browse(self) -> None:
        if meddra := self._meddra:
            start = self._held or next(iter(self.shown), None)
            TermBrowser(self, meddra, start.code if start else None, self._choose)

    @property
    def _meddra(self) -> Meddra | None:
        lexicon = self._session.coder.opened
        return lexicon.meddra if lexicon and self._question and self._question.dictionary == "reaction" else None

    def _show(self) -> None:
        coder, words = self._session.coder, self.search.text().strip()
        self.shown, note = self._proposed[:_MOST], tr("No term is like these words. Search by other words.")
        if self._question and words:
            ready = coder.ready(self._question.kind)
            self.shown = coder.candidates(self._question.kind, words)[:_MOST] if ready else ()
            note = note if ready else tr("The dictionary is being prepared. The search follows when it is ready.")
        self.browse.setEnabled(bool(self._meddra and self._meddra.has_hierarchy))
        self.list.reset_to(len(self.shown))
        self.note.set_text(note if self._question else "")
        if self.shown:
            self._point_at(0)

    def _point_at(self, place: int) -> None:
        self.list.choose(place)
        code, meddra = self.shown[place], self._meddra
        lineages = meddra.lineages(code.code) if meddra else []
        source = " ".join(filter(None, (code.system, code.version, code.code)))
        path = " › ".join(node.name for lineage in lineages[:1] for node in lineage)
        self.note.set_text(": ".join(filter(None, (source, path))))

    def _row(self, place: int) -> Row:
        code, meddra = self.shown[place], self._meddra
        preferred = meddra.preferred(code.code) if meddra else None
        organ_class = meddra.organ_class(code.code) if meddra else None
        above = (preferred and preferred.code != code.code and preferred.term, organ_class and organ_class.name)
        return Row(
            f"{place + 1}. {code.term or code.code}",
            " › ".join(each for each in above if each) or code.system,
            "check" if code == self._held else "",
            "good",
            tag=", ".join(meddra.translations(code.code)) if meddra else "",
        )
