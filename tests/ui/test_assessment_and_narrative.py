"""An officer assesses a case, edits its narrative and writes to its reporter, in the real window."""

from datetime import date, timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from app.case.model import Dosage, Drug, Patient, Reaction, Reporter
from app.operations.export_cases import outgoing_case
from app.review import letters
from app.review.causality_matrix import Matrix
from app.review.verbs import criteria, form, narrative, status
from ui.panels import narrative_page

WARFARIN = Drug("warfarin", "suspect", action="withdrawn", dosages=(Dosage(start="2024-01-05", end="2024-03-04"),))
FIELDS = {
    "reporter": Reporter("Ida", "Brandt", qualification="physician", country="DE"),
    "patient": Patient("JK", sex="female"),
    "drugs": (WARFARIN, Drug("aspirin", "suspect")),
    "reactions": (Reaction("rash", start="2024-03-03", outcome="recovered"), Reaction("nausea")),
}


@pytest.fixture
def officer(workspace, suggested, sit_down):
    review = suggested("Dear colleagues, please see the form. Tel 555 0101.", "2024-03-10", **FIELDS)
    suggested("Another report.", "2024-03-10", id="R2", **FIELDS)
    seated = sit_down(workspace)
    seated.window.session.open(review.number)
    return seated


def page(officer, name):
    view = officer.window.case_view
    return (view.text_side if name == "letters" else view.case_side).page(name)


def recorded(officer):
    return [(a.source, a.reaction, a.drug, a.method, a.result, a.expected) for a in officer.review.case.assessments]


def test_the_matrix_is_filled_by_keyboard(officer):
    officer.press("Ctrl+Shift+T")
    assert (
        "Proposed: possible. The reaction followed the drug"
        in page(officer, "assessment").detail.notes["who_umc"].text()
    )
    officer.press("U", "Return")
    assert recorded(officer) == [("company", "rash", "warfarin", "WHO-UMC", "possible", False)]
    assert page(officer, "assessment").grid.cell.drug.name == "aspirin"
    officer.press("F")
    for name, grade in (("chronology", "C2"), ("semiology", "S1"), ("intrinsic", "I2")):
        officer.dialog.grades[name].setCurrentText(grade)
    officer.press("Return", "Ctrl+T")
    assert recorded(officer)[1:] == [
        ("company", "rash", "aspirin", "French", "C2 S1 I2", None),
        ("company", "nausea", "warfarin", "WHO-UMC", "unassessable", None),
        ("company", "nausea", "aspirin", "WHO-UMC", "unassessable", None),
    ]
    assert officer.window.case_view.case_side.strip.badges["assessment"] == 0
    officer.press("Ctrl+Z")
    assert len(recorded(officer)) == 2


def test_the_reporter_and_the_company_differ(officer):
    officer.press("Ctrl+Shift+T", "N", "Return")
    box = page(officer, "assessment").detail.reported
    box.setFocus()
    officer.press("Down")
    assert recorded(officer) == [
        ("company", "rash", "warfarin", "Naranjo", "possible", None),
        ("reporter", "rash", "warfarin", None, "certain", None),
    ]


def test_a_reported_assessment_is_given_its_pairs(officer):
    typed = {"result": "probable", "drug": "warfarin", "source": "reporter"}
    officer.window.session.do(form.add_item(officer.review, "assessments", typed))
    officer.press("Ctrl+Shift+T")
    lines = page(officer, "assessment").unplaced
    lines.anchorClicked.emit(str(next(at for at, line in enumerate(lines.lines) if "all 2 pairs" in line.link)))
    assert [len(cell.reported) for cell in Matrix(officer.review).cells()] == [1, 0, 1, 0]
    assert all(each.source == "reporter" for each in officer.review.case.assessments)


def test_typing_is_kept_when_the_case_is_left_or_signed(officer, workspace):
    first = officer.review.number
    officer.press("Ctrl+Shift+N")
    editor = page(officer, "narrative").editor
    assert "the patient experienced rash" in editor.toPlainText()
    officer.type("Seen twice. ")
    officer.window.session.open(first + 1)
    officer.press("Ctrl+Shift+N")
    assert editor.toPlainText().startswith("This report")
    assert outgoing_case(workspace.review(first)).case.own_narrative.startswith("Seen twice. This report")


def test_a_pause_stores_without_moving_the_cursor(officer, qtbot, monkeypatch):
    monkeypatch.setattr(narrative_page, "PAUSE_MS", 10)
    officer.press("Ctrl+Shift+N", "Ctrl+A", "Delete")
    qtbot.wait(60)
    officer.type("One.")
    qtbot.waitUntil(lambda: officer.review.decisions.get("narrative", {}).get("text") == "One.")
    officer.type(" Two.")
    qtbot.waitUntil(lambda: officer.review.decisions["narrative"]["text"] == "One. Two.")


def test_an_edited_narrative_says_what_changed(officer):
    officer.press("Ctrl+Shift+N")
    officer.type("Mine. ")
    officer.press("Ctrl+T", "Ctrl+Shift+N")
    shown = page(officer, "narrative")
    assert shown.outdated.isVisible() and [line.text for line in shown.changes.lines] == ["Causality"]
    assert "The sender assessed" not in shown.editor.toPlainText()
    shown.again.click()
    officer.press("Return")
    assert "The sender assessed" in shown.editor.toPlainText() and not shown.outdated.isVisible()


def test_a_colleague_costs_no_typing(officer, colleague):
    officer.press("Ctrl+Shift+N")
    officer.type("Mine. ")
    theirs = colleague.review(officer.review.number)
    theirs = colleague.apply(theirs, criteria.confirm(theirs))
    assert officer.window.session.commit_edits()
    officer.type("More. ")
    theirs = colleague.review(theirs.number)
    colleague.apply(theirs, narrative.edit(theirs, "Theirs."))
    shown = page(officer, "narrative")
    assert not officer.window.session.commit_edits() and shown.conflict.isVisible()
    shown.mine.click()
    assert officer.review.decisions["narrative"]["text"].startswith("Mine. More. This report")


def test_a_letter_is_written_sent_and_chased_on_a_signed_case(officer, workspace, tmp_path):
    session = officer.window.session
    session.do(criteria.confirm(officer.review))
    session.do(status.sign_off(officer.review, workspace.reviewer))
    signed = officer.review.status
    officer.press("Ctrl+Shift+L")
    shown = page(officer, "letters")
    shown.questions.item(0).setCheckState(Qt.CheckState.Unchecked)
    shown.own.setFocus()
    officer.type("Was a photograph taken?")
    shown.save.click()
    officer.dialog.selectFile(str(target := tmp_path / "letter.pdf"))
    officer.dialog.accept()
    assert target.read_bytes().startswith(b"%PDF")
    (letter,) = letters.letters_of(officer.review).values()
    assert (letter.questions[0].name, letter.questions[-1]) == ("onset", "Was a photograph taken?")

    def press(label):
        next(each for each in shown.findChildren(QPushButton) if each.text() == label and not each.isHidden()).click()

    press("Sent today")
    session.do(letters.set_dates(officer.review, 1, {"sent_on": date.today() - timedelta(20)}))
    assert "has had no answer" in officer.window.case_view.header.alert.text()
    press("Answered today")
    assert "no answer" not in officer.window.case_view.header.alert.text()
    assert officer.review.status == signed
