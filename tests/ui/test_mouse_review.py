"""What the mouse must and must not do to a case."""

import sys

import pytest
from PySide6.QtWidgets import QApplication, QPushButton, QToolButton

from app.case.model import CRITERIA, Patient, Reaction, Reporter
from app.operations import demo, import_records
from inference.analysis import Quantity
from tests.ui import mouse
from ui.error_display import show_error
from ui.panels.case_list import CaseList

SIGNS = ["rash", "fever", "nausea", "cough", "vertigo", "pruritus", "headache", "myalgia", "chills", "tremor"]
MANY = "On [abacavir|drug#a suspect] [300 mg|dose of:a]: " + ", ".join(f"[{each}|ade by:a]" for each in SIGNS)


def press(parent, label):
    mouse.click(next(each for each in parent.findChildren(QPushButton) if each.text().startswith(label)))


def layout(rows):
    shown = range(rows.model().rowCount())
    return [(rows.row_at(at).title, rows.visualRect(rows.model().index(at, 0))) for at in shown]


def position(rows, title):
    return [each for each, _ in layout(rows)].index(title)


@pytest.mark.parametrize("name", CRITERIA)
def test_a_tick_box_stores_what_it_shows(sit_down, workspace, suggested, name):
    suggested("A [rash|ade].")
    officer = sit_down(workspace)
    tick = officer.window.side.seriousness.ticks[name]
    mouse.click(tick)
    if name == "death":
        assert not tick.isChecked()
        press(officer.dialog, "Confirm")
    officer.press("S")
    assert tick.isChecked() and workspace.review(1).case.seriousness[name]
    assert officer.window.side.seriousness.verdict.text() == "Serious ✓"
    mouse.click(tick)
    assert not tick.isChecked() and not workspace.review(1).case.seriousness[name]


def test_after_a_fault_the_window_shows_what_is_stored(sit_down, workspace, suggested, monkeypatch):
    suggested("A [rash|ade].", patient=Patient(initials="AB"))
    officer = sit_down(workspace)
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: show_error(officer.window, error))
    with monkeypatch.context() as broken:
        broken.setattr(workspace, "apply", lambda *_: 1 / 0)
        officer.window.side.seriousness.ticks["disability"].setChecked(True)
        officer.type("XY")
        press(officer.window.side.form, "Done")
    assert officer.dialog.windowTitle() == "Something went wrong"
    editor = officer.window.side.form.editors["initials"]
    assert (editor.typed, editor.error.text()[:20]) == ("AB", "This was not stored.")
    assert "XY" in editor.error.text() and not officer.window.side.seriousness.ticks["disability"].isChecked()
    press(officer.dialog, "Close")
    assert officer.window.session.open(None) and not workspace.review(1).decisions


def test_the_wheel_scrolls_the_import_preview_and_changes_no_column(sit_down, workspace, tmp_path):
    headers = ["Narrative", "Age", "Sex", *(f"Note {number}" for number in range(30))]
    (tmp_path / "a.csv").write_text(f"{','.join(headers)}\nRash.,40,F{',x' * 30}\n")
    officer = sit_down(workspace)
    officer.window.files.take([tmp_path / "a.csv"])
    mouse.settle()
    before = officer.dialog.choices
    mouse.wheel(officer.dialog.targets["Age"], -1)
    assert officer.dialog.choices == before and officer.dialog.table.verticalScrollBar().value() > 0


@pytest.mark.parametrize("title", ["fever", "tremor", "abacavir"])
@pytest.mark.parametrize("twice", [False, True])
def test_a_reject_moves_no_row_and_the_next_click_decides_nothing(sit_down, workspace, suggested, title, twice):
    suggested(MANY)
    officer = sit_down(workspace)
    officer.press("N")
    rows = officer.window.side.case
    point = mouse.in_row(rows, position(rows, title), "x")
    before = layout(rows)
    mouse.click(rows.viewport(), point, twice=twice)
    mouse.click(rows.viewport(), point)
    assert layout(rows) == before and rows.row_at(position(rows, title)).struck
    assert workspace.review(1).revision == 1 and not officer.window.side.form.editors
    officer.press("Ctrl+Z")
    assert layout(rows) == before and rows.row_at(position(rows, title)).buttons == ("check", "x")


def test_the_narrative_stays_put_when_an_alert_goes(sit_down, workspace, suggested):
    suggested("She was [admitted|hospitalisation admitted of:r] with a [rash|ade#r].", seriousness={"death": False})
    officer = sit_down(workspace)
    top = officer.window.narrative.y()
    assert "did not tick" in officer.window.case_view.alert.text()
    officer.press("S")
    mouse.settle()
    assert (officer.window.case_view.alert.text(), officer.window.narrative.y()) == ("", top)


def test_the_queue_is_not_sorted_under_the_pointer(sit_down, workspace, qtbot):
    demo.fill(workspace)
    officer = sit_down(workspace)
    officer.press("F9")
    mouse.settle()
    cases = officer.window.queue
    before = list(cases.numbers)
    mouse.aim(cases.list.viewport(), mouse.in_row(cases.list, 3))
    number = import_records.new_case(workspace, "He died of a stroke.")
    officer.window.analysis_progress.worker.wake()
    officer.wait()
    assert cases.numbers == before
    mouse.aim(officer.window.narrative)
    qtbot.waitUntil(lambda: number in cases.numbers)


def test_settling_one_disagreement_does_not_put_the_next_under_the_pointer(sit_down, workspace, suggested):
    suggested("A [78-year-old|age] [woman|sex].", patient=Patient(age=Quantity(87, "a"), sex="male"))
    officer = sit_down(workspace)
    officer.window.session.form_wanted.emit("patient", [], "", [])
    mouse.settle()
    age, sex = (officer.window.side.form.editors[name] for name in ("age", "sex"))
    before = sex.geometry()
    mouse.click(age.use)
    assert (officer.review.case.patient.age.amount, sex.geometry()) == (78, before)


def test_the_list_and_the_question_show_all_that_bulk_acceptance_takes(sit_down, workspace, suggested):
    suggested(MANY)
    officer = sit_down(workspace)
    listed = officer.window.side.case
    rows = [listed.row_at(at) for at in range(listed.model().rowCount())]
    officer.press("Ctrl+Shift+A")
    for shown in (" ".join(f"{row.tag} {row.detail}" for row in rows), officer.dialog.outline.toPlainText()):
        assert shown.count("suspected drug: abacavir") == len(SIGNS) and "300 mg" in shown
        assert "suspect" in shown.split()


def test_placing_on_all_takes_death_too_and_names_what_it_passes_over(sit_down, workspace, suggested):
    reactions = (Reaction("rash", outcome="recovered"), Reaction("sepsis"))
    suggested("Unwell.", reactions=reactions, seriousness={"death": True, "hospitalisation": True})
    officer = sit_down(workspace)
    officer.press("S")
    press(officer.dialog, "Place on all")
    assert "Death is not placed on rash." in officer.dialog.placed.text()
    press(officer.dialog, "Confirm")
    assert [(each.criteria, each.outcome) for each in officer.review.case.reactions] == [
        (("hospitalisation",), "recovered"),
        (("death", "hospitalisation"), "fatal"),
    ]


def test_a_case_that_is_not_valid_is_signed_off_only_after_a_question(sit_down, workspace, suggested):
    suggested("A [woman|sex] had a [rash|ade].", reporter=Reporter(qualification="physician"))
    officer = sit_down(workspace)
    officer.press("Shift+A", "S", "Ctrl+Return")
    assert "No suspect or interacting drug." in officer.dialog.outline.toPlainText()
    assert QApplication.activeModalWidget() is officer.dialog and workspace.review(1).status.name == "to_review"
    press(officer.dialog, "Sign off anyway")
    assert workspace.review(1).status.name == "signed_off"


def test_a_sign_is_listed_under_its_reaction_and_one_button_makes_it_a_reaction(sit_down, workspace, analysed):
    analysed("On leflunomide she had jaundice and dark urine, and was admitted with drug-induced hepatitis.")
    officer = sit_down(workspace)
    rows = officer.window.findChild(CaseList)
    details = [rows.row_at(at).detail for at in range(rows.model().rowCount())]
    mouse.click(rows.viewport(), mouse.in_row(rows, details.index("sign: jaundice")))
    assert officer.window.case_view.span.text().startswith("jaundice: sign")
    mouse.click(next(each for each in officer.window.findChildren(QToolButton) if each.text() == "Reaction"))
    assert [reaction.name for reaction in workspace.review(1).case.reactions] == ["jaundice"]
