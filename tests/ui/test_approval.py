"""ana, who is an administrator, and ben share a window, and hand it over at the lock."""

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QComboBox, QPushButton

from app.operations import reviewers
from app.store import queue
from app.store.login import Login
from app.store.roles import Role
from app.store.workspace import Workspace
from tests.app.operations.test_export_cases import CASE
from tests.app.store.test_approval import edit, ready, sign
from tests.conftest import PASSPHRASE
from tests.ui import mouse
from ui.panels.queue_cells import status
from ui.panels.what_is_left import LeftPanel, sign_off_lines


@pytest.fixture
def workspace(place):
    with Workspace(place, Login("ana", PASSPHRASE), create=True) as made:
        made.change_settings(replace(made.settings, device="cpu"))
        reviewers.add(made, "ben", PASSPHRASE)
        yield made


@pytest.fixture
def with_approval(workspace):
    reviewers.set_roles(workspace, "ben", [Role.MEDICAL_REVIEWER])
    reviewers.set_approval(workspace, "all")
    return ready(workspace, replace(CASE, narrative=""))


def hand_over(officer, name):
    officer.press("Ctrl+L")
    officer.window.lock.form.name.setCurrentText(name)
    officer.type(PASSPHRASE, then="Return")


def button(dialog, label):
    return next(each for each in dialog.findChildren(QPushButton) if each.text() == label)


def find(officer, whose):
    officer.press("F2")
    box = officer.window.queue.filters.whose
    mouse.choose(box, box.findText(whose))
    return officer.window.queue.numbers


def test_a_case_goes_for_approval_comes_back_and_is_approved(sit_down, workspace, with_approval):
    officer = sit_down(workspace)
    window, footer = officer.window, officer.window.findChild(LeftPanel)

    def send():
        window.session.open(1)
        assert footer.sign_off.text() == "Send for approval"
        mouse.click(footer.sign_off)
        if officer.dialog:
            officer.press("Return")

    send()
    assert find(officer, "For my approval") == []
    window.session.open(1)
    assert (footer.title.text(), footer.approval.isEnabled()) == ("Signed by ana, and awaiting approval", False)
    officer.press("Ctrl+Shift+Return")
    assert "another person" in officer.message

    hand_over(officer, "ben")
    assert window.queue.numbers == [1]
    mouse.click(footer.approval.send_back)
    officer.press("Ctrl+Return")
    assert "Say what" in officer.dialog.error.text()
    officer.type("Is <b>she</b> pregnant?", then="Ctrl+Return")

    hand_over(officer, "ana")
    assert find(officer, "Sent back to me") == [1] and status(queue.lines(workspace, [1])[1]).words == "Sent back"
    window.session.open(1)
    assert footer.list.rows[0].details[0].text == "Sent back by ben: Is <b>she</b> pregnant?"
    window.run("comment")
    officer.type("She is not.", then="Ctrl+Return")
    send()

    hand_over(officer, "ben")
    window.session.open(1)
    mouse.click(footer.approval.approve)
    officer.type("a guess", then="Return")
    assert "wrong passphrase" in officer.dialog.error.text()
    officer.type(PASSPHRASE, then="Return")
    window.session.open(1)
    assert footer.title.text() == "Signed by ana, and approved by ben"
    shown = [line.text for line in sign_off_lines(window.session)]
    assert shown[1].startswith("Approved by ben on ") and shown[3:5] == ["Is <b>she</b> pregnant?", "She is not."]


def test_a_case_that_changes_under_the_approvers_dialog_is_not_approved(sit_down, workspace, with_approval):
    seen = sign(workspace, with_approval)
    with Workspace(workspace.place, Login("ben", PASSPHRASE)) as theirs:
        officer = sit_down(theirs)
        officer.window.session.open(1)
        officer.press("Ctrl+Shift+Return")
        sign(workspace, edit(workspace, workspace.review(seen.number)))
        for _ in range(2):
            officer.type(PASSPHRASE, then="Return")
            assert "ana changed this case first" in officer.dialog.error.text()
        assert workspace.review(1).status.name == "awaiting_approval"
        officer.window.stop()


def test_an_administrator_sets_roles_and_approval_and_others_only_see_them(sit_down, workspace):
    officer = sit_down(workspace)
    tabs = officer.window.inbox.tabs
    assert not tabs.isTabVisible(1)
    officer.window.run("reviewers")
    listing = officer.dialog
    listing.list.setCurrentRow(1)
    mouse.click(button(listing, "Roles…"))
    officer.type(PASSPHRASE)
    mouse.click(officer.dialog.findChildren(QCheckBox)[1])
    officer.press("Return")
    mouse.click(button(listing, "Change…"))
    officer.type(PASSPHRASE)
    mouse.choose(officer.dialog.findChild(QComboBox), 1)
    mouse.click(button(officer.dialog, "OK"))
    assert (listing.list.item(1).text(), listing.rule.text()) == ("ben\nProcessor, medical reviewer", "Serious cases")
    assert workspace.settings.approval == "serious" and tabs.isTabVisible(1)
    officer.press("Escape", "F2")
    mouse.settle()
    assert tabs.tabRect(tabs.count() - 1).right() < tabs.width()
    hand_over(officer, "ben")
    officer.window.run("reviewers")
    enabled = {each.text() for each in officer.dialog.findChildren(QPushButton) if each.isEnabled()}
    assert enabled == {"Change my passphrase…", "Close"}
