"""Follow-ups in the window, with the mouse."""

from datetime import date

import pytest
from PySide6.QtWidgets import QPushButton

from app.case.dates import named_day
from app.case.model import Case, Patient, Reaction, Report
from app.case.records import Record
from app.operations import import_records
from app.review.verbs import criteria, form, status
from inference.analysis import Quantity
from tests.ui import mouse

FIRST = Case("sheet", "4", "A rash.", patient=Patient(age=Quantity(17, "a")), reactions=(Reaction("rash"),))


def press(dialog, label):
    mouse.click(next(each for each in dialog.findChildren(QPushButton) if each.text().replace("&", "") == label))


@pytest.fixture
def sent(workspace):
    """A case whose age was corrected before it was signed and submitted."""
    review = workspace.review(*import_records.store(workspace, [Record(FIRST, "test")], "2024-03-01").new)
    review = workspace.apply(review, form.set_fields(review, review.items["patient"][0], {"age": Quantity(71, "a")}))
    review = workspace.apply(review, criteria.confirm(review))
    review = workspace.apply(review, status.sign_off(review, workspace.reviewer))
    return workspace.apply(review, status.submit(review, date(2024, 3, 5), None))


@pytest.mark.parametrize(
    ("opened", "label"), [(2, "This one follows up the other"), (1, "The other follows up this one")]
)
def test_a_returning_row_is_merged_from_either_side_and_asks_for_its_clock(
    workspace, sent, sit_down, qtbot, opened, label
):
    update = Case("sheet", "4", "He died.", patient=FIRST.patient, report=Report(outcome="fatal"))
    import_records.store(workspace, [Record(update, "test")])
    officer = sit_down(workspace)
    reading = officer.window.case_view.header
    officer.window.session.open(opened)
    qtbot.waitUntil(reading.compare.isVisible)
    mouse.click(reading.compare)
    press(officer.dialog, label)
    assert reading.clock.text() == "Follow-up with no date · clock unknown"
    press(officer.dialog, "Decide later")
    mouse.click(reading.significance)
    mouse.choose(officer.dialog.boxes[0], 1)
    press(officer.dialog, "OK")
    assert "Give the day" in officer.dialog.error.text()
    officer.dialog.days[0].setText(str(date.today()))
    press(officer.dialog, "OK")
    assert reading.clock.text() == f"Follow-up of {named_day(str(date.today()))} · due in 15 d"
    case = officer.review.case
    assert (officer.review.number, case.patient.age.amount, case.report.outcome) == (1, 71, "fatal")
    assert not reading.significance.isVisible()


def test_a_typed_follow_up_to_a_sent_case_is_not_added_without_an_answer(workspace, sent, sit_down):
    officer = sit_down(workspace)
    officer.window.session.open(sent.number)
    officer.window.run("follow_up")
    officer.type("His weight is not known.")
    press(officer.dialog, "Add")
    assert (officer.dialog.error.text(), len(officer.review.versions)) == (
        "Say whether the follow-up is significant.",
        1,
    )
    mouse.choose(officer.dialog.significance, 2)
    press(officer.dialog, "Add")
    assert officer.window.case_view.header.clock.text() == "Sent before · no clock runs"
