from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QWidget

from resources.translations.language import speaking
from ui.dialogs.file_choosers import choose_target, documents_folder


@pytest.fixture
def window(qtbot):
    qtbot.addWidget(made := QWidget())
    return made


def test_a_name_alone_is_not_offered_in_the_working_folder(window, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    choose_target(window, Path("audit.xlsx"), print)
    dialog = window.findChild(QFileDialog)
    assert list(map(Path, dialog.selectedFiles())) == [documents_folder() / "audit.xlsx"]
    dialog.reject()


def test_a_suggested_folder_is_kept_and_the_chooser_is_translated(window, tmp_path):
    with speaking("fr"):
        choose_target(window, tmp_path / "audit.xlsx", print)
    dialog = window.findChild(QFileDialog)
    assert list(map(Path, dialog.selectedFiles())) == [tmp_path / "audit.xlsx"]
    assert "Look" not in dialog.labelText(dialog.DialogLabel.LookIn).replace("&", "")
    dialog.reject()
