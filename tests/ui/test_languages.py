"""Choosing a language, and the whole window in each."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from app.case.fields import FIELD_BY_NAME
from resources.translations import language
from tests.ui import mouse
from ui.dialogs.language import LanguageDialog
from ui.dialogs.workspace_access import NewWorkspaceDialog
from ui.widgets.field_editor import FieldEditor


@pytest.fixture(autouse=True)
def setting(monkeypatch, tmp_path):
    monkeypatch.setattr(language, "_setting", lambda: tmp_path / "data" / "language")
    monkeypatch.setenv("LANGUAGE", "fr")


@pytest.mark.parametrize("spoken", language.LANGUAGES)
def test_the_window_is_translated_and_fits_a_small_screen(spoken, tmp_path):
    # With no fonts but the bundled ones, so that the widths are the same on every Linux.
    (fonts := tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>", "utf-8")
    tour = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", Path(__file__).with_name("language_tour.py")],
        env=os.environ | {"CASELIGHT_TEST_LANGUAGE": spoken, "FONTCONFIG_FILE": str(fonts), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert tour.returncode == 0, tour.stdout + tour.stderr


def test_the_language_is_chosen_before_any_workspace_is_open(qapp, tmp_path):
    door = NewWorkspaceDialog(tmp_path / "new", print)
    mouse.click(next(each for each in door.findChildren(QToolButton) if each.accessibleName() == "Language"))
    field = (dialog := door.findChild(LanguageDialog)).language
    assert list(map(field.choice.itemText, range(4))) == ["System (Français)", "English", "Français", "한국어"]
    mouse.choose(field.choice, 3)
    assert "다음에 시작할 때" in field.note.text()
    dialog.accept()
    assert (language.chosen_language(), language.current_language()) == ("ko", "en")
    door.reject()


def test_the_settings_store_the_language_only_when_they_are_saved(sit_down, workspace):
    officer = sit_down(workspace)
    for place, close, expected in ((2, "reject", None), (2, "accept", "fr"), (0, "accept", None)):
        officer.window.run("settings")
        assert officer.dialog.language.choice.currentData() == language.chosen_language()
        officer.dialog.language.choice.setCurrentIndex(place)
        getattr(officer.dialog, close)()
        officer.wait()
        assert language.chosen_language() == expected


def test_a_country_is_not_stored_while_its_name_is_being_typed(qtbot):
    qtbot.addWidget(editor := FieldEditor(FIELD_BY_NAME["reporter"]["country"]))
    stored = []
    editor.finished.connect(lambda: stored.append(editor.typed))
    with qtbot.waitActive(editor):
        editor.show()
        editor.activateWindow()
    editor.setFocus()
    QTest.keyClicks(editor.input, "germ")
    offered = editor.input.completer().popup()
    assert offered.isVisible() and not stored
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(offered, key)
    assert set(stored) == {"Germany"} and editor.value(None) == "DE"


def test_a_language_that_cannot_be_stored_is_refused_with_its_cause(qapp, tmp_path):
    (tmp_path / "data").write_text("A file where the folder should be")
    dialog = LanguageDialog(None)
    dialog.language.choice.setCurrentIndex(2)
    dialog.accept()
    assert dialog.isVisible() and "cannot be stored" in dialog.error.text()
    dialog.reject()
