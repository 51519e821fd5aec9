from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from app.errors import UserError
from tests.ui import mouse
from ui.widgets.dialog import Dialog, QuestionDialog


def test_enter_still_confirms_after_a_click_on_the_button_was_refused(qtbot):
    answers = []

    def answered(name):
        if not name:
            raise UserError("It needs a name.")
        answers.append(name)

    qtbot.addWidget(window := QWidget())
    dialog = QuestionDialog(window, "Name", "Which?", {"Name": ""}, answered)
    QTest.qWaitForWindowActive(dialog)
    accept = QDialogButtonBox.ButtonRole.AcceptRole
    mouse.click(next(each for each in dialog.buttons.buttons() if dialog.buttons.buttonRole(each) == accept))
    assert dialog.error.text() == "It needs a name."
    mouse.click(field := dialog.fields["Name"])
    QTest.keyClicks(field, "Anne")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert answers == ["Anne"]


def test_a_dialog_opens_with_the_focus_in_its_first_field(qtbot):
    qtbot.addWidget(window := QWidget())
    dialog = Dialog(window, "Name", "Save")
    dialog.present(first := QLineEdit(), QLineEdit())
    QTest.qWaitForWindowActive(dialog)
    assert dialog.focusWidget() is first
