"""The Letters tab: what to ask the reporter, and the letters that were written."""

from collections import defaultdict
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from app.assessment import OpenQuestion
from app.case.fields import display_name, parse_day
from app.case.model import Reporter
from app.case.problems import labelled
from app.errors import UserError
from app.operations.write_letter import save_letter, suggested_name
from app.prose.letter import worded
from app.prose.phrases import LANGUAGES
from app.review import letters
from app.review.letters import Letter
from resources.translations import tr, tr_context
from resources.translations.formats import named_date
from ui import theme
from ui.dialogs.file_choosers import choose_target, documents_folder
from ui.panels.case_page import CasePage
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, Chip, PlainLabel, button, column, combo_box, container, icon_button, row, snug
from ui.widgets.dialog import Dialog, form

_DATES = {"sent_on": tr("Sent on"), "remind_on": tr("Remind me on"), "answered_on": tr("Answered on")}
_SHOWN_LETTERS = 3


class LettersPage(CasePage):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._number = session, 0
        theme.styled(self, "paper")
        self._folder = documents_folder()
        # By case, so that looking at another one loses no question.
        self._own: dict[int, list[str]] = defaultdict(list)
        self._unticked: dict[int, set[OpenQuestion | str]] = defaultdict(set)
        self._listed: list[OpenQuestion | str] = []
        self._reporters: tuple[Reporter, ...] = ()
        self.to, self.language = (
            combo_box(addressee := tr_context("addressee", "To"), {}),
            snug(combo_box(tr("Language of the letter"), LANGUAGES)),
        )
        self.language.activated.connect(self._list_questions)
        self.questions = QListWidget()
        self.questions.setWordWrap(True)
        self.questions.setSpacing(2)
        self.questions.setAccessibleName(tr("Questions"))
        self.questions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.questions.itemChanged.connect(self._ticked)
        self.own = QLineEdit(placeholderText=tr("A question of your own"))
        self.own.setAccessibleName(tr("A question of your own"))
        self.own.returnPressed.connect(self._add)
        self.save = button(tr("Save the letter as PDF…"), self.write, "download", primary=True)
        self.cards = column(gap=theme.GAP)
        self.setLayout(
            column(
                PlainLabel(tr("Ask the reporter"), size=theme.HEADING, bold=True),
                row(PlainLabel(addressee, "quiet"), self.to, self.language, gap=theme.GAP),
                self.questions,
                row(self.own, button(tr("Add"), self._add, "plus")),
                row(button(tr("Copy the questions"), self._copy), STRETCH, self.save),
                self.cards,
                margin=theme.MARGIN,
                gap=theme.GAP,
            )
        )
        self.setFocusProxy(self.questions)
        session.editors.append(self._add)

    def refresh(self) -> None:
        review = self._session.current
        written, opened = letters.letters_of(review), review.number != self._number
        before = None if opened else self._reporters[self.to.currentIndex()]
        # One who was corrected meanwhile is still in their place, unless the list itself changed.
        place = self.to.currentIndex() if not opened and self.to.count() == len(review.case.reporters) else 0
        self._number, self._reporters = review.number, review.case.reporters
        self.to.clear()
        self.to.addItems([_who(each) for each in self._reporters])
        self.to.setCurrentIndex(self._reporters.index(before) if before in self._reporters else place)
        if opened:
            self.language.setCurrentIndex(self.language.findData(letters.usual_language(review)))
        self._list_questions()
        while (item := self.cards.takeAt(0)) and (card := item.widget()):
            card.hide()
            card.deleteLater()
        # Those that still wait for an answer come first, and none of them is left out.
        order = sorted(written, key=lambda number: (bool(written[number].answered_on), -number))
        for place, number in enumerate(order):
            if place < _SHOWN_LETTERS or not written[number].answered_on:
                self.cards.addWidget(self._card(number, written[number]))

    def write(self) -> None:
        self._session.attempt(self._choose_target)

    def _choose_target(self) -> None:
        session, review = self._session, self._session.current
        self._add()
        lang, to = self.language.currentData(), self._reporters[self.to.currentIndex()]
        letter = letters.new_letter(self._chosen(), lang, to, session.workspace.reviewer)
        self._save_as(len(letters.letters_of(review)) + 1, letter, new=True)

    def _save_as(self, number: int, letter: Letter, new: bool = False) -> None:
        session = self._session

        def record() -> None:
            if new:
                session.do(letters.record(session.current, letter), self._own[self._number].clear)

        def save(target: Path) -> None:
            save_letter(session.workspace, session.current, letter, target, record)
            self._folder = target.parent
            self._list_questions()
            session.message_posted.emit(tr("The letter is saved as {target}.", target=target), "good")

        suggested = self._folder / suggested_name(session.current, number)
        choose_target(self, suggested, lambda target: session.attempt(partial(save, target)))

    def _card(self, number: int, letter: Letter) -> QWidget:
        top = row(
            PlainLabel(tr("Letter {number}", number=number), bold=True), Chip(*_state(letter)), STRETCH, gap=theme.GAP
        )
        if not letter.answered_on:
            label, name = (tr("Answered today"), "answered_on") if letter.sent_on else (tr("Sent today"), "sent_on")
            top.addWidget(button(label, partial(self._today, number, name), "check" if letter.sent_on else "send"))
        top.addWidget(
            icon_button("calendar", tr("Change the dates…"), partial(LetterDatesDialog, self._session, number))
        )
        top.addWidget(icon_button("download", tr("Save this letter again…"), partial(self._save_as, number, letter)))
        dates, shown = QGridLayout(), {tr("Written on"): letter.written_on, tr("Sent on"): letter.sent_on}
        shown |= {tr("Answered on"): letter.answered_on} if letter.answered_on else {tr("Reminder"): letter.remind_on}
        for place, (label, value) in enumerate(shown.items()):
            dates.addWidget(PlainLabel(label, "quiet", theme.SMALL), 0, place)
            dates.addWidget(PlainLabel(named_date(value) if value else "–"), 1, place)
        dates.setVerticalSpacing(0)
        to = PlainLabel(_who(letter.to), "quiet", wrap=True)
        return theme.styled(container(column(top, to, dates, margin=theme.GAP, gap=theme.TIGHT)), "card")

    def _today(self, number: int, name: str) -> None:
        session = self._session
        session.attempt(lambda: session.do(letters.set_dates(session.current, number, {name: date.today()})))

    def _list_questions(self) -> None:
        case, lang, current = self._session.current.case, self.language.currentData(), self.questions.currentRow()
        self._listed = [*letters.open_questions(self._session.current), *self._own[self._number]]
        self.questions.clear()
        for question in self._listed:
            item = QListWidgetItem(worded(question, case, lang))
            unticked = question in self._unticked[self._number]
            item.setCheckState(Qt.CheckState.Unchecked if unticked else Qt.CheckState.Checked)
            self.questions.addItem(item)
        self.questions.setCurrentRow(current)

    def _ticked(self, item: QListWidgetItem) -> None:
        question, unticked = self._listed[self.questions.row(item)], self._unticked[self._number]
        (unticked.discard if item.checkState() == Qt.CheckState.Checked else unticked.add)(question)

    def _chosen(self) -> list[OpenQuestion | str]:
        return [question for question in self._listed if question not in self._unticked[self._number]]

    def _add(self) -> bool:
        if (question := self.own.text().strip()) and question not in self._own[self._number]:
            self._own[self._number].append(question)
            self._list_questions()
            self.questions.scrollToBottom()
        self.own.clear()
        return True

    def _copy(self) -> None:
        case, lang = self._session.current.case, self.language.currentData()
        lines = (f"{number}. {worded(each, case, lang)}" for number, each in enumerate(self._chosen(), 1))
        QApplication.clipboard().setText("\n".join(lines))
        self._session.message_posted.emit(tr("The questions are copied."), "quiet")


class LetterDatesDialog(Dialog):
    def __init__(self, session: ReviewSession, number: int) -> None:
        super().__init__(session.window, tr("Follow-up letter {number}", number=number), tr("OK"))
        self._session, self._number = session, number
        self._letter = letters.letters_of(session.current)[number]
        self.fields = {name: QLineEdit(str(getattr(self._letter, name) or "")) for name in _DATES}
        for field in self.fields.values():
            field.setPlaceholderText(tr("YYYY-MM-DD"))
        hint = PlainLabel(tr("Empty the reminder to stop chasing an answer."), "quiet", wrap=True)
        self.present(form(*((_DATES[name], field) for name, field in self.fields.items())), hint)

    def submit(self) -> None:
        review, days = self._session.current, {}
        for name, field in self.fields.items():
            try:
                typed = field.text().strip()
                days[name] = parse_day(typed, review.settings.date_order, future=True) if typed else None
            except UserError as error:
                field.setFocus()
                raise UserError(labelled(_DATES[name], str(error))) from error
        changed = {name: value for name, value in days.items() if value != getattr(self._letter, name)}
        self._session.do(letters.set_dates(review, self._number, changed))


def _who(reporter: Reporter) -> str:
    name = " ".join(filter(None, (reporter.title, reporter.full_name)))
    known = (name, reporter.organisation, display_name(reporter.qualification or ""))
    return ", ".join(filter(None, known)) or tr("The reporter, who is not named")


def _state(letter: Letter) -> tuple[str, str]:
    if letter.answered_on:
        return tr("Answered"), "good"
    if letter.reminder and letter.reminder <= date.today():
        return tr("Reminder due"), "danger"
    return (tr("Waiting for an answer"), "accent") if letter.sent_on else (tr("Not sent yet"), "warning")
