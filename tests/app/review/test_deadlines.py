"""Which clock a case is on, and what the audit trail says of its values."""

from datetime import date

import pytest
from msgspec.structs import replace

from app.assessment import PROFILES, deadline
from app.case.dates import named_day
from app.case.model import Case, Patient, Reaction, Report
from app.case.records import Record
from app.errors import UserError
from app.operations import analyse_cases, import_records, verify_workspace
from app.review import checks, deadlines
from app.review.decisions import ReasonNeeded
from app.review.verbs import criteria, form, spans, status
from app.store import queue
from inference.analysis import Quantity

SERIOUS = Case("VAERS", "7", "Admitted.", reactions=(Reaction("syncope", criteria=("hospitalisation",)),))
MILD = replace(SERIOUS, reactions=(Reaction("rash"),))


def finished(workspace, review, submit=True):
    review = workspace.apply(review, criteria.confirm(review))
    review = workspace.apply(review, status.sign_off(review, workspace.reviewer))
    return workspace.apply(review, status.submit(review, date(2024, 3, 12), None)) if submit else review


def initial(workspace, case=SERIOUS, submit=True, day="2024-03-01"):
    import_records.store(workspace, [Record(case, "test", True)], day)
    return finished(workspace, workspace.review(1), submit)


def follow_up(workspace, day, text="More is known.", case=SERIOUS):
    import_records.store(workspace, [Record(replace(case, narrative=text), "test", True)], day)
    return workspace.review(1)


def due(workspace):
    """As the case and the queue both have it."""
    found = deadlines.case_deadline(workspace.review(1))
    assert queue.lines(workspace, [1])[1].due == (found.due and found.due.isoformat())
    return found.due.isoformat() if found.due else found.lacking


def judged(workspace, review, significant, reason=None, **more):
    answers = [each._replace(significant=significant, **more) for each in deadlines.unsent_follow_ups(review)]
    return workspace.apply(review, deadlines.judge_follow_ups(review, answers), reason)


def test_a_report_that_was_never_sent_keeps_its_deadline(workspace):
    initial(workspace, submit=False)
    review = follow_up(workspace, "2024-03-10")
    assert (due(workspace), deadlines.unjudged_follow_ups(review)) == ("2024-03-16", [])


def test_a_follow_up_is_not_the_day_zero_of_a_report_that_has_none(workspace):
    initial(workspace, submit=False, day=None)
    assert (follow_up(workspace, "2024-03-10").case.report.day_zero, due(workspace)) == (None, "unknown")


@pytest.mark.parametrize(("day", "expected"), [("2024-04-10", "2024-04-25"), ("2024-05-25", "2024-05-30")])
def test_an_unsent_report_that_turns_serious_has_the_earlier_of_both_deadlines(workspace, day, expected):
    initial(workspace, MILD, submit=False)
    follow_up(workspace, day)
    assert due(workspace) == expected


@pytest.mark.both_databases
def test_only_significant_follow_up_to_a_sent_case_starts_a_clock(workspace):
    initial(workspace)
    review = follow_up(workspace, "2024-04-01")
    assert (due(workspace), [check.section for check in checks.cautions(review)][-1]) == ("2024-04-16", "follow_up")
    judged(workspace, review, False)
    assert due(workspace) == "no_clock"
    import_records.typed_follow_up(workspace, workspace.review(1), "She has died.", "2024-04-05", significant=True)
    assert (due(workspace), deadlines.unjudged_follow_ups(workspace.review(1))) == ("2024-04-20", [])
    review = follow_up(workspace, "2024-04-18", "An autopsy was done.")
    assert (due(workspace), review.case.report.latest_information) == ("2024-04-20", "2024-04-18")
    finished(workspace, review)
    follow_up(workspace, "2024-06-01", "Its report has come.")
    assert (due(workspace), verify_workspace.verify(workspace)) == ("2024-06-16", [])


def test_a_death_that_is_found_after_the_answer_starts_the_clock_all_the_same(workspace, analyser):
    import_records.typed_follow_up(
        workspace, initial(workspace), "She died on 2 April.", "2024-04-05", significant=False
    )
    list(analyse_cases.analyse(workspace, analyser))
    assert due(workspace) == "2024-04-20"
    with pytest.raises(UserError, match="now tells of death"):
        judged(workspace, workspace.review(1), False)


def test_a_follow_up_without_a_day_has_an_unknown_clock_until_it_is_given_one(workspace):
    initial(workspace)
    review = follow_up(workspace, None)
    assert due(workspace) == "unknown"
    review = judged(workspace, review, True, received="2024-04-02")
    assert (due(workspace), review.case.report.latest_information) == ("2024-04-17", "2024-04-02")
    with pytest.raises(ReasonNeeded):
        judged(workspace, review, True, received="2024-04-09")
    assert follow_up(workspace, "2024-04-11", "Yet more.").case.report.latest_information == "2024-04-11"


def test_importing_a_follow_up_again_gives_it_its_day(workspace):
    initial(workspace)
    follow_up(workspace, None)
    assert (follow_up(workspace, "2024-04-02").case.report.day_zero, due(workspace)) == ("2024-03-01", "2024-04-17")


def test_an_amendment_starts_no_clock_but_later_information_does(workspace):
    review = initial(workspace)
    review = workspace.apply(review, status.revise(review, "amendment", "A typo", workspace.reviewer), "A typo")
    assert due(workspace) == "no_clock"
    workspace.apply(review, form.set_fields(review, review.items["report"][0], {"latest_information": "2024-05-01"}))
    assert due(workspace) == "2024-05-16"


@pytest.mark.parametrize("refused", [True, False])
def test_a_submission_that_was_refused_or_undone_is_none(workspace, refused):
    review = initial(workspace)
    if refused:
        workspace.apply(review, status.acknowledge(review, False, "Invalid", None), kind="answer")
    else:
        workspace.undo(review, "It was not sent")
    follow_up(workspace, "2024-04-01")
    assert due(workspace) == "2024-03-16"


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("2024-01-01", "2024-04-30"),
        ("2024-06-30", "2024-07-31"),
        ("2024-08", "2024-10-31"),
        ("2024-12-31", "2025-01-31"),
    ],
)
def test_korea_allows_a_month_after_the_quarter(day, expected):
    assert str(deadline(replace(MILD, report=Report(day_zero=day)), PROFILES["Korea"], True).due) == expected


@pytest.mark.parametrize("new", ["2024-03-09", None])
def test_a_changed_day_zero_needs_a_reason_and_a_first_one_does_not(workspace, new):
    review = workspace.review(import_records.new_case(workspace, "Rash."))
    review = workspace.apply(review, form.set_fields(review, review.items["report"][0], {"day_zero": "2024-03-01"}))
    change = form.set_fields(review, review.items["report"][0], {"day_zero": new})
    with pytest.raises(ReasonNeeded, match=f"Day zero is {named_day('2024-03-01')}"):
        workspace.apply(review, change)
    workspace.apply(review, change, "The stamp was misread")
    assert workspace.history(1)[0][5:9] == ("field Day zero of the report", "2024-03-01", new, "The stamp was misread")


@pytest.mark.both_databases
def test_the_trail_has_the_imported_or_accepted_value_that_a_first_edit_replaced(workspace, suggested):
    review = suggested("On [atenolol|drug#d suspect] [50 mg|dose of:d].", patient=Patient(age=Quantity(61, "a")))
    review = workspace.apply(review, spans.accept_items(review, review.open_items))

    def latest():
        return [row[5:8] for row in workspace.history(1, latest=1) if row.what.startswith("field")]

    review = workspace.apply(review, form.set_fields(review, review.items["patient"][0], {"age": Quantity(16, "a")}))
    assert latest() == [("field Age of the patient", "61 years", "16 years")]
    (row,) = review.items["drugs"][0].dosages
    review = workspace.apply(review, form.set_fields(review, row, {"dose": Quantity(25, "mg")}))
    corrected = [("field Dose of atenolol", "50 mg", "25 mg"), ("field Dosage text of atenolol", "50 mg", None)]
    assert latest() == corrected
    review, _ = workspace.undo(review)
    assert latest() == [("field Dose of atenolol", "25 mg", "50 mg")]
    assert review.case.drugs[0].dosages[0].text == "50 mg"
    review, _ = workspace.redo(review)
    assert (latest(), verify_workspace.verify(workspace)) == (corrected, [])
