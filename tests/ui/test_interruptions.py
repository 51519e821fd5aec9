"""What happens when the background work, a question or another case gets in the way."""

from app.operations import import_records
from app.review.verbs import criteria, form, status
from app.store import queue


def signed(workspace, review):
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


def test_a_grid_that_is_out_of_date_rules_out_no_death(sit_down, workspace, suggested):
    review = suggested("A [rash|ade].")
    officer = sit_down(workspace)
    officer.press("Shift+S")
    import_records.typed_follow_up(workspace, review, "He died.", None)
    officer.window.refresher.cases_changed()
    officer.wait()
    officer.press("Return")
    assert "changed this case" in officer.dialog.error.text() and officer.dialog.whole["death"].isChecked()
    if (fatal := officer.dialog.ticks["death"][0]).isChecked():
        fatal.click()
    officer.press("Return")
    assert officer.review.case.seriousness["death"] and officer.review.case.reactions == ()


def test_the_first_case_does_not_take_the_keyboard_from_a_search(sit_down, workspace, suggested):
    officer = sit_down(workspace)
    officer.press("Ctrl+F")
    suggested("A [rash|ade] on [warfarin|drug suspect].")
    officer.window.refresher.cases_changed()
    officer.type("warfarin")
    assert (officer.window.queue.search.text(), officer.review.decisions) == ("warfarin", {})


def test_a_death_that_came_in_above_is_opened_next_and_undo_goes_back(sit_down, workspace, suggested):
    for name in "AB":
        suggested(f"Sore arm, report {name}.", id=name)
    officer = sit_down(workspace)
    first = officer.review.number
    suggested("He died that night.", id="C")
    officer.window.refresher.cases_changed()
    officer.press("S", "Ctrl+Return", "Return")
    assert officer.review.imported.id == "C"
    officer.press("Ctrl+Z")
    officer.type("Too quick", "Return")
    assert (officer.review.number, officer.review.status.name) == (first, "to_review")


def test_a_typed_value_waits_for_its_reason(sit_down, workspace, suggested):
    number = signed(workspace, suggested("Unwell.")).number
    officer = sit_down(workspace)
    officer.window.session.open(number)
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    officer.type("AB")
    assert not officer.window.close()
    officer.press("Escape")
    assert officer.window.side.form.editors["initials"].typed == "AB"
    officer.press("Return")
    officer.type("From the ward", "Return")
    assert (officer.review.case.patient.initials, officer.dialog) == ("AB", None)


def test_a_typed_value_survives_a_change_made_elsewhere(sit_down, workspace, suggested):
    review = suggested("Unwell.")
    officer = sit_down(workspace)
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    officer.type("AB")
    workspace.apply(review, form.add_item(review, "reactions", {"name": "rash"}))
    assert not officer.window.session.open(None)
    officer.press("Return")
    assert (officer.review.case.patient.initials, officer.review.case.reactions[0].name) == ("AB", "rash")


def test_a_case_stays_open_when_it_leaves_the_list_and_a_hidden_one_is_left_alone(sit_down, workspace, suggested):
    numbers = [signed(workspace, suggested(f"Report {name}.", id=name)).number for name in "AB"]
    officer = sit_down(workspace)
    officer.window.inbox.tabs.setCurrentIndex(1)
    officer.press("F9")
    officer.window.queue.list.setFocus()
    officer.window.session.open(numbers[1])
    officer.window.run("reopen")
    officer.type("Second look", "Return")
    officer.press("F4", "Ctrl+Return")
    assert (officer.review.number, officer.review.status.name) == (numbers[1], "to_review")


def test_the_analysis_is_paused_cancelled_and_resumed(sit_down, workspace, qtbot):
    officer = sit_down(workspace)
    analysis_progress = officer.window.analysis_progress
    officer.window.run("pause")
    import_records.new_case(workspace, "Rash after amoxicillin.")
    with qtbot.waitSignal(analysis_progress.idle, timeout=60_000):
        officer.window.refresher.cases_changed()
    assert analysis_progress.words.text() == "The analysis is paused"
    officer.window.run("cancel")
    qtbot.waitUntil(lambda: "cancelled" in analysis_progress.device.text())
    assert not analysis_progress.worker.job and queue.counts(workspace, "stage") == {"waiting": 1}
    officer.window.run("pause")
    officer.wait()
    assert officer.review.stage == "analysed"
