"""What the mouse must and must not do to a case."""

import sys

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from app.case.fields import display_name
from app.case.model import CRITERIA, Patient, Reaction, Reporter
from app.operations import demo, import_records
from inference.analysis import Quantity
from tests.ui import mouse
from ui.error_display import show_error

SIGNS = ["rash", "fever", "nausea", "cough", "vertigo", "pruritus", "headache", "myalgia", "chills", "tremor"]
MANY = "On [abacavir|drug#a suspect] [300 mg|dose of:a]: " + ", ".join(f"[{each}|ade by:a]" for each in SIGNS)


def press(parent, label):
    mouse.click(next(each for each in parent.findChildren(QPushButton) if each.text().startswith(label)))


def layout(sheet):
    return [(row.key, sheet.rowViewportPosition(at), sheet.rowHeight(at)) for at, row in enumerate(sheet.rows)]


@pytest.mark.parametrize("name", CRITERIA)
def test_a_tick_box_stores_what_it_shows(sit_down, workspace, suggested, name):
    suggested("A [rash|ade].")
    officer = sit_down(workspace)
    label = display_name(name).capitalize()
    mouse.click_cell(officer.sheet, label)
    if name == "death":
        assert not officer.ticked
        press(officer.dialog, "Confirm")
    officer.press("S")
    assert officer.ticked == {name} and workspace.review(1).case.seriousness[name]
    assert officer.window.case_view.header.verdict.text() == ("Fatal" if name == "death" else "Serious")
    mouse.click_cell(officer.sheet, label)
    assert not officer.ticked and not workspace.review(1).case.seriousness[name]


def test_after_a_fault_the_window_shows_what_is_stored(sit_down, workspace, suggested, monkeypatch):
    suggested("A [rash|ade].", patient=Patient(initials="AB"))
    officer = sit_down(workspace)
    officer.window.session.form_wanted.emit("patient", [], "initials", [])
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: show_error(officer.window, error))
    with monkeypatch.context() as broken:
        broken.setattr(workspace, "apply", lambda *_: 1 / 0)
        officer.type("XY")
        press(officer.window.side.form, "Done")
    assert officer.dialog.windowTitle() == "Something went wrong"
    editor = officer.window.side.form.editors["initials"]
    assert (editor.typed, editor.error.text()[:20]) == ("AB", "This was not stored.")
    assert "XY" in editor.error.text()
    press(officer.dialog, "Close")
    assert officer.window.session.open(None) and not workspace.review(1).decisions


def test_a_choice_is_stored_when_its_field_is_left_and_not_when_its_list_opens_again(sit_down, workspace, suggested):
    suggested("A [rash|ade].")
    officer = sit_down(workspace)
    officer.window.session.form_wanted.emit("patient", [], "sex", [])
    officer.press("Down")
    editors = officer.window.side.form.editors
    (box := editors["sex"].input).setCurrentText("Female")
    mouse.click(box)
    assert box.view().isVisible() and not workspace.review(1).decisions
    box.hidePopup()
    mouse.click(editors["initials"].input)
    assert workspace.review(1).case.patient.sex == "female"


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
    sheet = officer.sheet
    at, button = mouse.place_of(sheet, title, "x")
    point = mouse.in_sheet(sheet, (at, button))
    before = layout(sheet)
    mouse.click(sheet.viewport(), point, twice=twice)
    mouse.click(sheet.viewport(), point)
    assert layout(sheet) == before and sheet.rows[at].struck
    assert workspace.review(1).revision == 1 and not officer.window.side.editor.editors
    officer.press("Ctrl+Z")
    assert layout(sheet) == before and sheet.rows[at].buttons == ("check", "x")


def test_the_narrative_stays_put_when_an_alert_goes(sit_down, workspace, suggested):
    suggested("She was [admitted|hospitalisation admitted of:r] with a [rash|ade#r].", seriousness={"death": False})
    officer = sit_down(workspace)
    top = officer.window.narrative.y()
    assert "did not tick" in officer.window.case_view.header.alert.text()
    officer.press("S")
    mouse.settle()
    assert (officer.window.case_view.header.alert.text(), officer.window.narrative.y()) == ("", top)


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
    officer.press("Ctrl+Shift+A")
    in_sheet = " ".join(cell.spoken for row in officer.sheet.rows for cell in row.cells)
    for shown in (in_sheet.lower(), officer.dialog.outline.toPlainText().replace(":", "")):
        assert shown.count("suspected drug abacavir") == len(SIGNS) and "300 mg" in shown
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


def test_a_sign_is_listed_under_its_reaction_and_its_menu_makes_it_a_reaction(sit_down, workspace, analysed):
    analysed(
        "On leflunomide she presented with jaundice and dark urine. "
        "Drug-induced hepatitis was diagnosed, and she was admitted."
    )
    officer = sit_down(workspace)
    mouse.click_cell(officer.sheet, "jaundice")
    assert officer.window.case_view.text.span.text().startswith("jaundice: sign")
    mouse.right_click(
        officer.sheet.viewport(), mouse.in_sheet(officer.sheet, mouse.place_of(officer.sheet, "jaundice"))
    )
    mouse.pick("This is a reaction")
    assert [reaction.name for reaction in workspace.review(1).case.reactions] == ["jaundice"]
