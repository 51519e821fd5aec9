"""An officer puts a case right in its tables, and takes it to where it can be sent."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from app.case.fields import FIELD_BY_NAME
from app.case.model import Case, Code, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.operations import analyse_cases, demo, import_records
from app.operations.export_cases import ExportRequest, export
from app.review.verbs.whole_case import accept_all
from app.review.wording import spoken
from inference.analysis import Quantity
from tests.ui import mouse
from ui.panels.case_rows import Field, _seriousness

DOCTOR = Reporter(qualification="physician", country="FR")
CODED = (Reaction("rash", code=Code("MedDRA", "10000001", "A term", "27.0")),)
PLAIN = "A [woman|sex] had a [rash|ade] on [cefaclor|drug suspect]."
REPORT = (
    "A [78-year-old|age] [woman|sex] took [Coumadin|drug#w suspect] [5 mg|dose of:w] [daily|frequency of:w]. On "
    "[2 May 2024|date start:b] she had [melena|ade#b], [pallor|ade] and [gout|ade]. [Warfarin|drug#x suspect] was "
    "[stopped|action withdrawn of:x]."
)


@pytest.fixture
def officer(sit_down, workspace, suggested):
    suggested(REPORT, "2024-05-03", reporter=DOCTOR)
    return sit_down(workspace)


def lit(officer):
    return [officer.review.text.text[start:end] for start, end in officer.window.session.highlighted]


def left(officer):
    return [cell.text for row in officer.window.case_view.left.list.rows for cell in row.cells]


def row_menu(officer, words, *labels):
    mouse.right_click(officer.sheet.viewport(), mouse.in_sheet(officer.sheet, mouse.place_of(officer.sheet, words)))
    mouse.pick(*labels)


def names(blocks):
    return [each.name for each in blocks]


def test_a_right_non_serious_case_is_sendable_after_three_keys(sit_down, workspace, suggested, tmp_path):
    workspace.change_settings(replace(workspace.settings, report_type="spontaneous"))
    suggested(PLAIN, "2024-05-03", score=0.6, reporter=DOCTOR, reactions=CODED)
    officer = sit_down(workspace)
    officer.press("Ctrl+Shift+A")
    shown = officer.dialog.outline.toPlainText()
    assert shown.startswith("Not serious") and "report type spontaneous" in shown
    officer.press("Return", "Ctrl+Return")
    receipt = export(workspace, ExportRequest("e2b-r3", tmp_path / "out.xml"))
    assert (officer.keystrokes, len(receipt.written), receipt.refused) == (3, 1, [])


def test_accepting_all_confirms_no_death(sit_down, workspace, suggested):
    suggested("On [cefaclor|drug suspect] she had a [rash|ade]. She died.", seriousness={"death": True})
    officer = sit_down(workspace)
    officer.press("Ctrl+Shift+A", "Return")
    assert names(officer.review.case.reactions) == ["rash"] and not officer.review.criteria["death"].confirmed


def test_each_line_of_what_is_left_leads_to_its_field_and_sign_off_asks_first(sit_down, workspace, suggested):
    suggested(PLAIN, reporter=Reporter(qualification="physician"), reactions=CODED)
    officer = sit_down(workspace)
    officer.press("Shift+A", "S", "Ctrl+Return")
    assert "would leave this case out" in officer.dialog.outline.toPlainText()
    officer.press("Escape", "F6")
    mouse.click_cell(officer.window.case_view.left.list, "Give the report type.")
    mouse.pick("Spontaneous")
    officer.press("W")
    officer.type("3 May 2024", "Return")
    officer.press("W")
    officer.type("be", "Return")
    case = officer.review.case
    assert (case.report.report_type, case.report.day_zero, case.reporter.country) == ("spontaneous", "2024-05-03", "BE")
    assert officer.window.case_view.left.title.text() == "Ready to sign off"
    mouse.click(officer.window.case_view.left.sign_off)
    assert (officer.dialog, workspace.review(1).status.name) == (None, "signed_off")


def test_a_site_that_sends_no_e2b_signs_without_a_question(sit_down, workspace, suggested):
    workspace.change_settings(replace(workspace.settings, sender_id=None, receiver_id=None))
    suggested(PLAIN, reporter=DOCTOR)
    officer = sit_down(workspace)
    officer.press("Shift+A", "S")
    assert left(officer) == ["E2B is not set up. See what a final file would need.", "1 pair is not assessed yet."]
    officer.press("Ctrl+Return")
    assert workspace.review(1).status.name == "signed_off"


def test_a_cell_lights_its_words_and_the_words_their_cell(officer):
    mouse.click_cell(officer.sheet, "5 mg once daily")
    assert lit(officer) == ["5 mg", "daily"] and not officer.window.side.editor.editors
    narrative, start = officer.window.narrative, officer.review.text.text.index("2 May")
    mouse.click(narrative.viewport(), narrative.boxes(start, start + 5)[0].center().toPoint())
    assert (officer.sheet.cell.label, officer.sheet.cell.text) == ("Onset", "2 May 2024")


def test_values_are_typed_chosen_and_emptied_where_they_stand(officer):
    mouse.click_cell(officer.sheet, "5 mg once daily", twice=True)
    officer.type("2.5 mg", "Tab")
    officer.type("twice daily", "Return")
    (dosage,) = officer.review.proposed.drugs[0].dosages
    assert (dosage.dose.amount, dosage.interval) == (2.5, Quantity(12, "h"))
    assert officer.sheet.cell.text == "2.5 mg twice daily" and officer.sheet.hasFocus()
    mouse.click_cell(officer.sheet, "melena", "Outcome")
    mouse.pick("Recovering")
    mouse.click_cell(officer.sheet, "melena", "Serious")
    mouse.pick("Hospitalisation")
    officer.press("Left", "Left", "Delete")
    (reaction,) = officer.review.case.reactions
    assert (reaction.name, reaction.outcome, reaction.criteria) == ("melena", "recovering", ("hospitalisation",))
    assert officer.review.proposed.reactions[0].start is None


def test_a_refused_value_stays_in_its_cell_until_it_is_mended_or_dropped(officer):
    mouse.click_cell(officer.sheet, "pallor", "Onset")
    officer.type("04/05/2024", "Return")
    editor = officer.window.side.editor.editors["start"]
    assert editor.error.text().startswith("This could be") and not officer.window.session.open(None)
    officer.press("Escape")
    assert (officer.review.revision, officer.window.side.editor.isVisible()) == (0, False)


def test_clicking_elsewhere_stores_what_was_typed(officer):
    mouse.click_cell(officer.sheet, "Patient", "Initials")
    officer.type("AR")
    mouse.click(officer.window.narrative.viewport())
    assert (officer.review.case.patient.initials, officer.window.side.editor.isVisible()) == ("AR", False)


def test_a_row_is_added_under_its_heading(officer):
    mouse.click_cell(officer.sheet, "Drugs", "plus")
    officer.type("aspirin", "Tab")
    officer.type("c", "Return")
    mouse.click_cell(officer.sheet, "aspirin", "Dose")
    officer.type("75 mg", "Return")
    (drug,) = officer.review.case.drugs
    assert (drug.name, drug.role, drug.dosages[0].dose.amount) == ("aspirin", "concomitant", 75)


def test_rows_are_merged_nested_and_moved_from_their_menu_and_each_is_undone(officer, workspace):
    row_menu(officer, "Coumadin", "Merge with", "Warfarin")
    row_menu(officer, "pallor", "This is a sign of", "melena")
    row_menu(officer, "gout", "This is history")
    case = officer.review.case
    assert [(each.name, each.action, len(each.dosages)) for each in case.drugs] == [("Warfarin", "withdrawn", 1)]
    assert ([(each.name, each.signs) for each in case.reactions], names(case.history)) == (
        [("melena", ("pallor",))],
        ["gout"],
    )
    actions = [row.action for row in workspace.history(1)]
    assert {"Merge Coumadin with Warfarin", "Make pallor a sign of melena", "Make gout history"} <= set(actions)
    officer.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert not officer.review.decisions


def test_the_keys_do_the_same(officer):
    mouse.click_cell(officer.sheet, "Coumadin")
    officer.press("Shift+M", "Return")
    assert names(officer.review.case.drugs) == ["Warfarin"]
    officer.press("X")
    assert officer.dialog, officer.message
    officer.press("Return")
    assert names(officer.review.case.drugs) == ["Coumadin", "Warfarin"]
    officer.press("Home")
    while officer.sheet.cell.text != "gout":
        officer.press("Right")
    officer.press("H")
    assert names(officer.review.case.history) == ["gout"]
    officer.press("P")
    assert (names(officer.review.case.reactions), officer.review.case.history) == (["gout"], ())


def test_a_disagreement_is_settled_on_its_row(sit_down, workspace, suggested):
    suggested(REPORT, patient=Patient(age=Quantity(87, "a"), sex="male"), report=Report(report_type="spontaneous"))
    officer = sit_down(workspace)
    assert "Age is 87 years, but the narrative says 78 years." in left(officer)
    point = mouse.in_sheet(officer.sheet, mouse.place_of(officer.sheet, "Use 78 years"))
    mouse.click(officer.sheet.viewport(), point)
    mouse.click(officer.sheet.viewport(), point)
    assert (officer.review.case.patient.age.amount, officer.review.revision) == (78, 1)
    mouse.click_cell(officer.sheet, "Keep male")
    assert officer.review.case.patient.sex == "male" and not any("narrative says" in line for line in left(officer))


def test_every_value_of_every_demo_case_is_in_sight_and_read_out(sit_down, workspace):
    demo.fill(workspace)
    officer = sit_down(workspace)
    sheet, header = officer.sheet, officer.window.case_view.header
    for position, number in enumerate(list(officer.window.queue.numbers), 1):
        officer.window.session.open(number)
        assert header.count.text() == f"{position} of 20"
        cells = [cell for row in sheet.rows for cell in row.cells if isinstance(cell.key, Field)]
        shown = {(cell.key.ids[0], name) for cell in cells if cell.key.ids and cell.text for name in cell.key.names}
        for item in officer.review.all_items():
            hidden = {
                name for name in item.entries if item.value(name) is not None and (item.ids[0], name) not in shown
            }
            assert hidden <= {"text", "value"}  # which only repeat the dose or the result
        for at in range(len(sheet.rows)):
            assert all(each.area.right() < sheet.viewport().width() for each in sheet.layout_of(at).cells)
        said = [sheet.model().index(at, 0).data(Qt.ItemDataRole.AccessibleTextRole) for at in range(len(sheet.rows))]
        age = officer.review.items["patient"][0].value("age")
        assert spoken(FIELD_BY_NAME["patient"]["age"], age) in said[0]
    assert QApplication.activePopupWidget() is None


def test_no_two_commands_share_a_name_or_a_key(officer):
    actions = [action for menu in officer.window.menuBar().actions() for action in menu.menu().actions()]
    actions = [action for action in actions if not action.isSeparator()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(actions) == len(officer.window.commands) and len(keys) == len(set(keys))


def test_resting_on_a_value_says_where_it_came_from(officer):
    point, viewport = (
        mouse.in_sheet(officer.sheet, mouse.place_of(officer.sheet, "physician")),
        officer.sheet.viewport(),
    )
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.Type.ToolTip, point, viewport.mapToGlobal(point)))
    assert QToolTip.text() == "From the imported report"
    QToolTip.hideText()


@pytest.mark.parametrize("analysed", [False, True])
def test_nothing_proposes_not_serious_for_a_text_that_was_not_assessed(sit_down, workspace, analyser, analysed):
    workspace.change_settings(replace(workspace.settings, report_type="spontaneous"))
    text = "Die Patientin erhielt wegen einer Entzündung ein Antibiotikum und ist zwei Tage später zu Hause verstorben."
    import_records.store(workspace, [Record(Case("text", "A", text), "typed")])
    if analysed:
        list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(1)
    assert [cell.text for cell in _seriousness(review).cells][1] == "Not known: read the report"
    assert not review.after(accept_all(review)).seriousness_confirmed
    officer = sit_down(workspace)
    officer.press("S")
    assert "Read it yourself" in officer.dialog.placed.text() and not officer.review.seriousness_confirmed
    officer.press("Return")
    assert officer.review.seriousness_confirmed
