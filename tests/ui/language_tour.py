"""Opens every page, tab, menu and dialog on a small laptop's screen, and reads all that they show.

A process speaks one language, so test_languages.py runs this file once for each. To run it alone, and keep a picture
of each view: `CASELIGHT_TEST_LANGUAGE=fr CASELIGHT_TEST_PICTURES=/tmp/fr pytest tests/ui/language_tour.py`.
"""

import os
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QListWidget, QPushButton, QTabBar, QTextEdit

from app.case.fields import FIELD_BY_NAME
from app.review.items import Entry
from app.store import queue
from inference.text.countries import country_code
from resources.translations import FOLDER, formats
from resources.translations.language import ENGLISH, current_language
from tests.ui import controls, mouse, reading
from tests.ui.test_every_control import scenes, tour  # noqa: F401
from ui import language, theme
from ui.dialogs.import_options import ImportDialog
from ui.dialogs.language import LanguageDialog
from ui.dialogs.recovery import RecoveryKeyDialog
from ui.dialogs.settings import SettingsDialog
from ui.dialogs.significance import SignificanceDialog
from ui.dialogs.workspace_access import EncryptDialog, RemoveReviewerDialog, RestoreDialog
from ui.manual.window import manual_window
from ui.panels.case_page import CasePage
from ui.panels.letters_page import LetterDatesDialog, LettersPage
from ui.panels.narrative_page import NarrativePage
from ui.panels.top_bar import Page
from ui.widgets.field_editor import FieldEditor
from ui.window import Window

_PICTURES = os.environ.get("CASELIGHT_TEST_PICTURES")
# The commands that are given in a scene. In the first it is all those that show a page or ask something.
_ASKING = (
    "keys",
    "about",
    "sign_off",
    "letter",
    "edit",
    "inbox",
    "signals",
    "reports",
    "overview",
    "audit",
    "guide",
    "lock",
)
_COMMANDS = {
    "an invalid case with a follow-up": ("sign_off", "follow_up"),
    "signed off": ("submit", "export"),
    "submitted": ("amend", "nullify"),
    "awaiting approval": ("approve", "send_back"),
}


class Reader:
    def __init__(self, tour, monkeypatch):  # noqa: F811
        self.tour, self._painted = tour, reading.Painted(monkeypatch)
        self.faults, self.words, self.classes, self._opened, self._views = {}, {}, set(), set(), 0

    def explore(self, where, turning=()):
        """What is on top, with each tab and each button that leads further, unless that was opened before."""
        self.tour._wait()
        self.read(top := self.tour._top(), where)
        widgets = [each for each in controls.widgets_of(top) if each.isVisible() and each.isEnabled()]
        for bar in (each for each in widgets if isinstance(each, QTabBar) and each not in turning):
            first = bar.currentIndex()
            for at in range(bar.count()):
                if at != first and bar.isTabVisible(at) and self._is_new(top, bar.accessibleName(), bar.tabText(at)):
                    bar.setCurrentIndex(at)
                    self.explore(f"{where} > {bar.tabText(at)}", (*turning, bar))
            bar.setCurrentIndex(first)
            self.tour._wait()
        for name in [each.text() for each in widgets if isinstance(each, QPushButton) and each.text().endswith("…")]:
            found = (each for each in top.findChildren(QPushButton) if each.text() == name and each.isVisible())
            if (button := next(found, None)) and self._is_new(top, name, *map(type, mouse.parents(button))):
                self.open(button.click, f"{where} > {name}")
                if self.tour._top() is not top:  # it closed its own dialog
                    return

    def open(self, act, where):
        before = self.tour._top()
        made = act()  # held, since nothing else holds a dialog without a parent
        self.tour._wait()
        if (top := self.tour._top()) is not before or isinstance(top, Window):
            self.explore(where)
        if top is not before and self.tour._top() is top and not isinstance(top, Window):
            top.blockSignals(not top.parent())  # or leaving a door would open the next
            top.close()
            mouse.settle()
        del made

    def _is_new(self, top, *names):
        new = (key := (type(top), *names)) not in self._opened
        self._opened.add(key)
        return new

    def read(self, top, where, english=()):
        picture, painted, cut = self._painted.on(top)
        widgets = [each for each in controls.widgets_of(top) if each.isVisible()]
        self.classes |= {kind for each in widgets for kind in type(each).__mro__}
        for words in (
            *painted,
            *(
                words
                for each in widgets
                if each not in english and not _is_a_draft(each)
                for words in reading.words_of(each)
            ),
        ):
            self.words.setdefault(words, where)
        for fault in (*cut, *reading.clipped(widgets), *reading.too_large(top), *reading.shared_mnemonics(top)):
            self.faults.setdefault(fault, where)
        if _PICTURES:
            self._views += 1
            Path(_PICTURES).mkdir(exist_ok=True)
            picture.save(f"{_PICTURES}/{self._views:03} {where.replace('/', '')[-70:]}.png")


@pytest.fixture(autouse=True)
def as_at_the_start(qapp):
    language.translate_qt()
    theme.follow_system()


def test_all_is_translated_and_fits(tour, monkeypatch):  # noqa: F811
    monkeypatch.setenv("LANGUAGE", current_language())
    monkeypatch.setattr(sys, "excepthook", tour.caught)
    monkeypatch.setattr(tour, "_answer", QDialog.reject)
    reader = Reader(tour, monkeypatch)
    classes = {each for each in controls.widget_classes() if issubclass(each, QDialog | Page | CasePage)}
    for scene, set_up in tour.scenes.items():
        if "the manual" in scene:  # its pages are in English, so it is read by itself below
            continue
        set_up(tour)
        reader.explore(scene)
        for name in _COMMANDS.get(scene, ()):
            reader.open(tour.launcher.windows[0].commands[name].trigger, f"{scene} > {name}")
        if scene == "a letter to chase":
            reader.open(lambda: LetterDatesDialog(tour.launcher.windows[0].session, 1), f"{scene} > its dates")

    def fresh():
        return tour.scenes["a drug is selected"](tour)

    window = fresh()
    store = window.session.workspace
    reports = [review.text.text for review in queue.reviews(store, queue.matching(store, queue.QueueFilter()))]
    for menu in (each.menu() for each in window.menuBar().actions()):
        reader.open(lambda menu=menu: menu.popup(window.pos()), menu.title())
    for name in [name for name, each in window.commands.items() if each.text().endswith("…") or name in _ASKING]:
        reader.open((fresh() if _has_moved(window) else window).commands[name].trigger, name)
        (window,) = tour.launcher.windows or (fresh(),)

    session, folder = fresh().session, tour.copy()
    (sheet := tour.new_folder() / "a.csv").write_text("SYMPTOM_TEXT,AGE_YRS\nRash on cefaclor.,soon\n", "utf-8")
    for at, dialog in enumerate(
        (
            lambda: ImportDialog(session, [sheet], print),
            lambda: ImportDialog(session, [sheet.parent], print),
            lambda: SettingsDialog(session, print, first=True),
            lambda: LanguageDialog(session.window),
            lambda: RecoveryKeyDialog(session.window, session.workspace),
            lambda: session.open(3) and SignificanceDialog(session),
            lambda: session.window.files.receive([sheet], None, None),
            lambda: EncryptDialog(folder, print),
            lambda: RestoreDialog(folder, print),
            lambda: RemoveReviewerDialog(folder, print, "zoe", "tester", ["yves"]),
        )
    ):
        reader.open(dialog, f"dialog {at}")

    (manual := manual_window()).open(session.window.topic)
    mouse.settle()
    reader.read(manual, "the manual", english=(manual.browser, manual.contents))
    manual.close()

    data = reading.vocabulary([*reports, *reading.OTHER_DATA])
    found = [f"{fault} (in {where})" for fault, where in reader.faults.items() if not reading.is_data(fault)]
    if current_language() != ENGLISH:
        english = reading.english_only() - data
        for words, where in reader.words.items():
            if left := reading.vocabulary([words]) & english:
                found.append(f"English {sorted(left)}: {words[:150]!r} (in {where})")
    found += [f"Never shown: {each.__name__}" for each in classes - reader.classes]
    assert not [*tour.faults, *found], "\n".join((*tour.faults, *found))


def _is_a_draft(widget):
    """A drafted narrative and a letter are in the report's language."""
    pages = (isinstance(each, NarrativePage | LettersPage) for each in mouse.parents(widget))
    return isinstance(widget, QTextEdit | QListWidget) and any(pages)


def _has_moved(window):
    return window.page != "case" or window.lock.locked or not window.session.span


def test_qt_speaks_the_language_too():
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert (buttons.buttons()[0].text() == "Cancel") == (current_language() == ENGLISH)
    assert QLocale().name().startswith(current_language())


def test_the_bundled_fonts_have_every_letter():
    text = "".join(each.read_text("utf-8") for each in FOLDER.glob("*.po"))
    for letter in filter(str.isalpha, set(text)):
        layout = QTextLayout(letter, QApplication.font())
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        assert all(0 not in run.glyphIndexes() for run in layout.glyphRuns()), f"U+{ord(letter):04X}"


def test_a_country_is_shown_by_name_and_stored_by_code():
    editor = FieldEditor(FIELD_BY_NAME["reporter"]["country"])
    offered = editor.input.completer().model().stringList()
    assert len(offered) > 240
    for name in offered:
        editor.show_entry(Entry(code := country_code(name), "entered"))
        assert (editor.typed, editor.value(None), len(code)) == (formats.country_name(code), code, 2)
