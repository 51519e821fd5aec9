"""Making, unlocking, locking and restoring a workspace, and working beside a colleague, in the real window."""

import os
import time

import pypdfium2
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from app.operations import back_up, import_records, reviewers
from app.review.verbs import form, status
from app.store import audit, queue
from app.store.login import Login
from app.store.workspace import Workspace
from ui.launcher import Launcher, default_location
from ui.widgets.dialog import NoticeDialog
from ui.widgets.outline import Line

PASSPHRASE = os.environ["CASELIGHT_PASSPHRASE"]
REPORT = "She was admitted with melena while on warfarin 5 mg daily."


@pytest.fixture
def launcher(qtbot, monkeypatch):
    yield (made := Launcher())
    for window in list(made.windows):
        window.close()


@pytest.fixture
def answer(qtbot, launcher):
    """Types into the dialog before the window, and waits for what comes of it."""

    def typed(passphrase=PASSPHRASE, again=""):
        access_dialog = launcher.dialog
        access_dialog.form.passphrase.setText(passphrase)
        access_dialog.form.again.setText(again)
        access_dialog.buttons.accepted.emit()
        qtbot.waitUntil(lambda: not access_dialog.jobs.job, timeout=60_000)

    return typed


def shown(window):
    return [each for each in window.findChildren(QDialog) if each.isVisible()]


def click(dialog, label):
    next(each for each in dialog.findChildren(QPushButton) if each.text() == label).click()


def test_a_new_workspace_is_encrypted_and_its_printed_key_opens_it(launcher, answer, tmp_path, monkeypatch):
    monkeypatch.delenv("CASELIGHT_PASSPHRASE")
    launcher.enter(folder := tmp_path / "new")
    launcher.dialog.form.name.setCurrentText("Ana")
    answer(again="a slip")
    assert "differ" in launcher.dialog.error.text() and not folder.exists()
    answer(again=PASSPHRASE)
    (recovery,) = shown(window := launcher.windows[0])
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "key.pdf"))
    recovery.print_on(printer)
    with pypdfium2.PdfDocument(tmp_path / "key.pdf") as printed:
        key = printed[0].get_textpage().get_text_range().splitlines()[1]
    click(recovery, "I have kept it")
    assert [each.windowTitle() for each in shown(window)] == ["Welcome to Caselight"]
    window.close()

    launcher.enter(folder)
    answer("not the passphrase")
    assert "wrong passphrase for Ana" in launcher.dialog.error.text() and not launcher.windows
    launcher.dialog.form.forgotten.setChecked(True)
    launcher.dialog.form.key.setText(key)
    answer("a brand new passphrase", "a brand new passphrase")
    assert launcher.windows[0].session.workspace.reviewer == "Ana"
    assert [each.windowTitle() for each in shown(launcher.windows[0])] == ["Welcome to Caselight"]


def test_a_site_opts_out_and_encrypts_later(launcher, answer, tmp_path, monkeypatch):
    monkeypatch.delenv("CASELIGHT_PASSPHRASE")
    launcher.enter(tmp_path / "new")
    launcher.dialog.plain.setChecked(True)
    answer("")
    window = launcher.windows[0]
    shown(window)[0].reject()
    import_records.new_case(window.session.workspace, "Zebrafinch rash.")
    window.run("lock")
    assert "not encrypted" in window.reviewer.text() and "cannot be locked" in window.message.text()
    window.run("reviewers")
    click(shown(window)[0], "Encrypt it…")
    answer(again=PASSPHRASE)
    assert queue.counts(launcher.windows[0].session.workspace) == {"to_review": 1}
    assert not any(b"Zebrafinch" in path.read_bytes() for path in tmp_path.rglob("cases.sqlite*"))


def test_quitting_backs_up_and_a_damaged_workspace_is_restored_at_the_door(launcher, answer, workspace):
    import_records.new_case(workspace, "Rash.")
    workspace.close()
    launcher.enter(workspace.folder)
    launcher.windows[0].close()
    (workspace.folder / "cases.sqlite").write_bytes(b"damage" * 1000)
    launcher.enter(workspace.folder)
    assert "is damaged" in launcher.dialog.error.text()
    click(launcher.dialog, "Restore…")
    answer()
    assert launcher.windows[0].session.workspace.review(1).imported.narrative == "Rash."


def test_a_backup_is_made_on_another_drive_and_restored_from_the_window(launcher, answer, workspace, qtbot, tmp_path):
    reviewers.recovery_key_kept(workspace)
    window = launcher.show(workspace)
    import_records.new_case(workspace, "Early.")
    window.run("backups")
    (dialog,) = shown(window)
    (tmp_path / "drive").mkdir()
    dialog.set_drive(tmp_path / "drive")
    qtbot.waitUntil(lambda: dialog.list.count() == 1, timeout=60_000)
    import_records.new_case(workspace, "Late.")
    click(dialog, "Restore…")
    answer()
    assert queue.counts(launcher.windows[0].session.workspace) == {"to_review": 1}
    assert len(list((tmp_path / "drive").glob("*/*/cases.sqlite"))) == 2


def test_an_open_window_backs_up_by_itself(sit_down, workspace, qtbot):
    backups = sit_down(workspace).window.refresher.poller.backups
    with qtbot.waitSignal(backups.finished, timeout=60_000):
        backups.trigger()
    assert len(back_up.backups_of(workspace).all()) == 1


@pytest.mark.both_databases
def test_an_idle_window_locks_hides_everything_and_opens_for_another_reviewer(
    sit_down, workspace, colleague, analysed, qtbot
):
    analysed(REPORT)
    officer = sit_down(workspace)
    window, lock, first = officer.window, officer.window.lock, workspace.reviewer
    lock.idleness.since = time.time() - 9 * 60
    lock.check()
    assert not lock.locked
    window.run("follow_up")
    typing = officer.dialog
    lock.idleness.since -= 61
    lock.idleness.eventFilter(window, QEvent(QEvent.Type.MouseMove))  # as after a sleep, before any timer has run
    NoticeDialog(window, "A job's report", [Line("R1 was left out")])
    qtbot.waitUntil(lambda: not officer.dialog)
    assert lock.locked and not window.narrative.isVisible() and not window.queue.isVisible()
    window.run("confident")
    officer.press("Ctrl+E")
    officer.type("wrong", then="Return")
    assert lock.locked and not officer.dialog and not workspace.review(1).decisions
    officer.type(PASSPHRASE, then="Return")
    assert len(shown(window)) == 2 and typing.isVisible() and not lock.form.passphrase.text()

    lock.lock()
    assert not window.close() and "unfinished" in lock.error.text()
    lock.form.name.setCurrentText("ben")
    officer.type(PASSPHRASE, then="Return")
    assert not officer.dialog
    officer.press("N", "A")
    assert [row.who for row in workspace.history(1)][:: len(workspace.history(1)) - 1] == ["ben", first]


def test_what_one_reviewer_typed_is_never_stored_under_the_next(sit_down, workspace, colleague, analysed):
    seen = analysed(REPORT)
    workspace.apply(seen, status.close(seen, "invalid", workspace.reviewer), "No patient")
    officer = sit_down(workspace)
    officer.window.session.open(1)
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    officer.type("XY")
    officer.window.lock.lock()
    QApplication.processEvents()
    officer.window.lock.form.name.setCurrentText("ben")
    officer.type(PASSPHRASE, then="Return")
    assert officer.window.session.commit_edits() and not officer.dialog and workspace.review(1).revision == 1


@pytest.mark.parametrize("place", ["server"], indirect=True)
def test_the_window_rides_out_a_server_s_absence(sit_down, workspace, analysed, server, qtbot):
    analysed(REPORT)
    officer, name = sit_down(workspace), workspace.place.database
    import_records.new_case(workspace, "Rash after amoxicillin.")
    officer.window.queue.refresh()
    server[0].execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    server[0].execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
    officer.window.analysis_progress.worker.wake()
    qtbot.waitUntil(
        lambda: officer.window.analysis_progress.disconnected and "cannot be used" in officer.message, timeout=30_000
    )
    assert not officer.dialog
    server[0].execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    qtbot.waitUntil(lambda: queue.counts(workspace, "stage") == {"analysed": 2}, timeout=60_000)


def test_a_reviewer_is_added_and_a_passphrase_changed_only_by_whoever_knows_theirs(sit_down, workspace):
    officer = sit_down(workspace)
    officer.window.run("reviewers")
    click(listing := officer.dialog, "Add…")
    for typed in ("a guess", "Ben", "ben's own passphrase"):
        officer.type(typed, then="Tab")
    officer.type("ben's own passphrase", then="Return")
    assert "wrong passphrase" in officer.dialog.error.text()
    officer.dialog.own.setText(PASSPHRASE)
    officer.press("Return")
    click(listing, "Change my passphrase…")
    for typed in (PASSPHRASE, "my new passphrase"):
        officer.type(typed, then="Tab")
    officer.type("my new passphrase", then="Return")
    listing.idle.setValue(3)
    officer.press("Escape")
    assert officer.window.lock.minutes == 3
    for login in (Login("Ben", "ben's own passphrase"), Login(workspace.reviewer, "my new passphrase")):
        Workspace(workspace.folder, login).close()


def test_removing_a_reviewer_reopens_the_workspace_under_a_new_key_and_shows_it(launcher, answer, workspace):
    reviewers.add(workspace, "ben", PASSPHRASE)
    reviewers.recovery_key_kept(workspace)
    old = reviewers.recovery_key(workspace)
    launcher.show(workspace).run("reviewers")
    (listing,) = shown(launcher.windows[0])
    listing.list.setCurrentRow(0)
    click(listing, "Remove…")
    assert "yourself" in listing.error.text()
    listing.list.setCurrentRow(1)
    click(listing, "Remove…")
    answer("not the passphrase")
    assert "wrong passphrase" in launcher.dialog.error.text() and not launcher.windows
    answer()
    (recovery,) = shown(window := launcher.windows[0])
    assert old != recovery.key.text() == reviewers.recovery_key(window.session.workspace)
    assert window.session.workspace.database.reviewers() == [workspace.reviewer]


def test_a_workspace_in_a_synchronised_folder_is_moved_at_the_door(launcher, answer, workspace, tmp_path):
    import_records.new_case(workspace, "Rash.")
    workspace.close()
    launcher.enter(old := workspace.folder.rename(tmp_path / "OneDrive"))
    launcher.dialog.target.setText(str(tmp_path / "Dropbox/cases"))
    answer()
    assert "Dropbox synchronises" in launcher.dialog.error.text()
    launcher.dialog.target.setText(str(tmp_path / "here"))
    answer()
    assert launcher.windows[0].session.workspace.review(1).imported.narrative == "Rash."
    assert default_location() == str(tmp_path.resolve() / "here") and not old.exists()


@pytest.mark.both_databases
def test_a_colleague_s_change_is_shown_and_never_overwritten(sit_down, workspace, colleague, analysed, qtbot):
    analysed(REPORT)
    officer = sit_down(workspace)

    def they_type(initials):
        theirs = colleague.review(1)
        colleague.apply(theirs, form.set_fields(theirs, theirs.items["patient"][0], {"initials": initials}))
        for _ in range(2):  # one look may have begun before
            with qtbot.waitSignal(officer.window.refresher.poller.others.finished, timeout=60_000):
                officer.window.refresher.poller.others.trigger()

    they_type("AB")
    assert "ben has just changed this case" in officer.message and officer.review.case.patient.initials == "AB"
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    officer.press("Ctrl+A")
    officer.type("XY")
    they_type("CD")
    officer.window.refresher.cases_changed()  # as when an import ends
    officer.press("Tab")
    assert officer.review.case.patient.initials == workspace.review(1).case.patient.initials == "CD"
    editor = officer.window.side.form.editors["initials"]
    assert "ben changed this case first" in officer.message
    assert editor.typed == "CD" and editor.error.text().endswith("You had typed: XY")
    assert officer.window.session.commit_edits() and workspace.review(1).case.patient.initials == "CD"


def test_cases_are_assigned_filtered_and_the_trail_of_it_exported(sit_down, workspace, colleague, analysed, tmp_path):
    analysed(REPORT), analysed("Rash.", id="R2")
    officer = sit_down(workspace)
    officer.press("Ctrl+G")
    officer.type("ben", then="Return")
    officer.wait()
    assert workspace.review(1).decisions == {"assignee": "ben"}
    officer.window.queue.filters.whose.setCurrentText("Not assigned")
    assert officer.window.queue.numbers == [2]
    officer.press("F4")
    page = officer.window.pages["audit"]
    page.kind.setCurrentText("Reviewers' changes")
    assert (page.table.rowCount(), page.table.item(0, 4).text()) == (1, "Assign to ben")
    page.export(tmp_path / "trail.jsonl")
    officer.wait()
    assert "Assign to ben" in (tmp_path / "trail.jsonl").read_text()
    assert workspace.history(audit.AuditFilter())[0].action.startswith("Export 1 entry")
