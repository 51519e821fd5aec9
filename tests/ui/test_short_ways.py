"""The short ways through a case, and what must not get in them."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.case.gaps import GapLog
from app.case.model import Code, Reaction, Report, Reporter
from app.case.problems import Problem
from tests.ui import mouse
from ui.dialogs.receipts import gap_lines

DOCTOR = Reporter(qualification="physician", country="FR")
REPORT = (
    "A [woman|sex] took [cefaclor|drug#c suspect] [250 mg|dose of:c] [bd|frequency of:c] and had a [rash|ade]. "
    "She has [asthma|disease], and once had gout."
)


@pytest.fixture
def officer(sit_down, workspace, suggested):
    suggested(REPORT, "2024-05-03", reporter=DOCTOR)
    return sit_down(workspace)


def left(officer):
    return [cell.text for row in officer.window.case_view.left.list.rows for cell in row.cells]


def test_return_enters_the_case_and_the_arrows_keep_their_column_across_tables(officer):
    officer.press("Return")
    assert officer.sheet.hasFocus() and officer.sheet.cell.text == "Patient"
    officer.press("Shift+Down")
    assert officer.sheet.cell.text == "rash"
    officer.press("Right", "Right", "Down", "Down")
    assert officer.sheet.cell.text == "250 mg twice daily"
    officer.press("Shift+Down")
    assert officer.sheet.cell.text == "asthma"
    officer.press("Shift+Up", "Shift+Up", "Shift+Up")
    assert officer.sheet.cell.text == "Patient"


def test_a_letter_in_a_list_of_values_chooses_and_is_no_command(officer):
    officer.press("Return", "Shift+Down", "Right", "Right", "Right", "Return")
    # Through the window system's way, which is the one that offers a key to the shortcuts first.
    menu = QApplication.activePopupWidget().windowHandle()
    for key in (Qt.Key.Key_R, Qt.Key.Key_N):
        QTest.keyClick(menu, key)
    assert [(each.name, each.outcome) for each in officer.review.case.reactions] == [("rash", "not_recovered")]


def test_the_cell_of_a_regimen_stays_selected_through_its_edit(officer):
    officer.press("Return", "Shift+Down", "Shift+Down", "Right", "Right", "Right", "Return")
    officer.type("2024-04-02", "Return")
    assert officer.sheet.cell.text == "from 2 Apr 2024"


def test_the_reports_own_words_for_a_dose_are_not_shown_twice(officer):
    assert officer.review.proposed.drugs[0].dosages[0].text == "250 mg bd"
    assert "Dosage text" not in [cell.label for row in officer.sheet.rows for cell in row.cells]


def test_one_key_adds_selected_words_to_the_history(officer):
    cursor, start = officer.window.narrative.textCursor(), officer.review.text.text.index("gout")
    cursor.setPosition(start)
    cursor.setPosition(start + len("gout"), QTextCursor.MoveMode.KeepAnchor)
    officer.window.narrative.setTextCursor(cursor)
    officer.press("H")
    assert [each.name for each in officer.review.case.history] == ["gout"]


def test_no_tab_moves_when_a_count_appears(officer):
    strip = officer.window.case_view.case_side.strip
    before = [strip.tabRect(at) for at in range(strip.count())]
    assert "assessment" not in strip.badges
    officer.press("Ctrl+Shift+A", "Return")
    assert strip.badges["assessment"] == 1 and [strip.tabRect(at) for at in range(strip.count())] == before


def test_what_is_left_names_the_assessment_and_asks_once_for_a_usual_value(sit_down, workspace, suggested):
    workspace.change_settings(replace(workspace.settings, report_type="spontaneous"))
    coded = (Reaction("rash", code=Code("MedDRA", "10000001", "A term", "27.0")),)
    suggested(REPORT, "2024-05-03", reporter=DOCTOR, reactions=coded)
    officer = sit_down(workspace)
    assert [each for each in left(officer) if "report type" in each] == ["Fill in report type spontaneous"]
    officer.press("Ctrl+Shift+A", "Return")
    assert "1 pair is not assessed yet." in left(officer)
    officer.press("W")
    assert officer.window.case_view.case_side.strip.current == "assessment"


def test_the_only_reaction_shows_the_onset_that_its_export_takes_from_the_event(sit_down, workspace, suggested):
    suggested("It [itched|ade].", report=Report(onset="2024-05-01"))
    sheet = sit_down(workspace).sheet
    at, place = mouse.place_of(sheet, "itched", "Onset")
    assert (sheet.rows[at].cells[place].text, sheet.rows[at].cells[place].tone) == ("1 May 2024", "quiet")


def test_a_refused_setting_squeezes_no_field(officer):
    officer.window.workspace_commands.open_settings(first=True)
    country = officer.dialog.site["country"].input
    height = country.height()
    country.setText("Atlantis")
    officer.dialog.accept()
    mouse.settle()
    assert officer.dialog.error.isVisible() and country.height() == height


def test_the_first_settings_take_the_region_of_the_regulator_that_is_chosen(officer):
    officer.window.workspace_commands.open_settings(first=True)
    first, region = officer.dialog.recipients.first, officer.dialog.region
    for receiver, expected in (("faers", "US"), ("ich", "EU"), ("mfds", "Korea")):
        first.setCurrentIndex(first.findData(receiver))
        assert region.currentData() == expected


def test_an_exports_receipt_says_a_gap_of_several_cases_once():
    gaps = GapLog(Problem("It is not sent.", element="H.4", case_id=each) for each in ("A1", "B2"))
    assert [(line.text, line.note) for line in gap_lines(gaps)] == [("H.4: It is not sent.", "A1, B2")]


def test_deciding_a_row_goes_down_to_the_next_undecided_one_and_round_again(officer):
    officer.press("Return", "Shift+Down")
    passed = []
    for key in "ARAA":
        passed.append(officer.sheet.cell.text)
        officer.press(key)
    assert passed == ["rash", "cefaclor", "asthma", "Patient"]
    assert not officer.review.open_items and officer.sheet.hasFocus()


def test_one_key_goes_to_each_doubtful_row_and_passes_over_the_confident(sit_down, workspace, suggested):
    # A word that is read both as a reaction and as history is doubtful.
    suggested("A [man|sex] took [cefaclor|drug suspect], had a [rash|ade] and [gout|ade]. He had [gout|disease] once.")
    officer, found = sit_down(workspace), []
    for _ in range(3):
        officer.press("D")
        found.append((officer.window.session.item.section, officer.sheet.cell.text))
    assert found == [("reactions", "gout"), ("history", "gout"), ("reactions", "gout")]
    officer.press("A", "D", "R", "D")
    assert officer.message == "No doubtful suggestion is waiting."


def test_a_long_report_is_announced_while_it_opens(officer, suggested):
    window, said = officer.window, []
    long = suggested("A [rash|ade] came. " + "Nothing more was noted on that day. " * 1200, id="R2")
    window.session.message_posted.connect(lambda *_: said.append(window.message.text()))
    window.session.open(1)
    window.session.open(long.number)
    assert (said, window.message.text()) == (["Opening a long report…", ""], "")
