"""Which reports were on time, by the deadline that each had when it was sent."""

import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from msgspec.structs import replace

from app.assessment import PROFILES
from app.errors import UserError
from app.operations import make_report, verify_workspace
from app.operations.coding import Coder
from app.operations.export_cases import ExportRequest, export
from app.progress import no_progress
from app.review import deadlines
from app.review.verbs import status
from app.settings import Account
from app.store import queue
from app.store.workspace import Workspace
from tests.app.reports.site import counts, grid, imported, made, serious, sign, signed

YEAR = {"since": date(2024, 1, 1), "until": date(2024, 12, 31)}
NO_REASON = "No reason is recorded."


def send(workspace, review, day, receiver=None):
    return workspace.apply(review, status.submit(review, date.fromisoformat(day), None, receiver))


def lines(workspace, **named):
    """Receiver, kind of report, due, sent and days late."""
    return [(*row[1:3], *row[4:7]) for row in grid(made(workspace, "compliance", **named), "All reports")]


def test_reports_are_counted_by_receiver_and_month_and_the_due_date_itself_is_on_time(workspace):
    send(workspace, signed(workspace, serious("bleed")), "2024-03-20")
    send(workspace, signed(workspace, serious("bleed")), "2024-03-21")
    send(workspace, signed(workspace, "rash"), "2024-03-30")
    send(workspace, signed(workspace, "rash", day=None), "2024-04-02")
    send(workspace, signed(workspace, serious("bleed"), drugs=("aspirin",)), "2024-04-02")
    signed(workspace, "rash")
    imported(workspace, "rash", day="2023-01-01")
    imported(workspace, "rash", day=str(date.today()))
    report = made(workspace, "compliance", "warfarin", **YEAR)
    assert grid(report) == [
        ["RECEIVER", 4, 1, 1, 1, 0, "66.6%", 0, 1, 1],
        ["Mar 2024", 3, 1, 1, 1, 0, "66.6%", 0, 0, 0],
        ["Apr 2024", 1, 0, 0, 0, 0, "", 0, 1, 0],
        ["Jun 2024", 0, 0, 0, 0, 0, "", 0, 0, 1],
    ]
    overdue = f"{(date.today() - date(2024, 6, 3)).days:,}"
    assert [row[4:] for row in grid(report, "Late and overdue")] == [
        ["20 Mar 2024", "21 Mar 2024", "1", NO_REASON],
        ["3 Jun 2024", "not sent", overdue, NO_REASON],
    ]
    assert (counts(report)["Late"], counts(report)["Overdue since before the period"]) == ([2], [7])


@pytest.mark.both_databases
def test_each_follow_up_has_its_own_clock_and_nothing_erases_a_late_report(workspace, tmp_path):
    who = workspace.reviewer
    send(workspace, signed(workspace, serious("bleed"), id="A"), "2024-04-01")
    first = made(workspace, "compliance", **YEAR)
    make_report.write(workspace, first, tmp_path / "first.pdf")
    review = imported(workspace, serious("bleed"), id="A", narrative="More is known.", day="2024-05-01")
    answers = [each._replace(significant=True) for each in deadlines.unsent_follow_ups(review)]
    review = sign(workspace, workspace.apply(review, deadlines.judge_follow_ups(review, answers)))
    review = send(workspace, review, "2024-05-10")
    review = workspace.apply(review, status.revise(review, "nullification", "No patient", who), "No patient")
    send(workspace, review, "2024-09-01")
    workspace.change_settings(replace(workspace.settings, profile=replace(PROFILES["EU"], serious_unexpected=60)))
    assert lines(workspace) == [
        ("RECEIVER", "Initial", "20 Mar 2024", "1 Apr 2024", "12"),
        ("RECEIVER", "Follow-up", "16 May 2024", "10 May 2024", ""),
        ("RECEIVER", "Amendment or minor", "no deadline", "1 Sep 2024", ""),
    ]
    assert grid(make_report.ReportMaker(Coder(workspace)).again(first.id)) == grid(first)


@pytest.mark.parametrize("receivers", [(), (Account("eudravigilance"),)])
def test_a_report_that_was_refused_or_marked_by_mistake_was_not_sent(workspace, receivers):
    workspace.change_settings(replace(workspace.settings, receivers=receivers))
    review, _ = workspace.undo(send(workspace, signed(workspace, serious("bleed")), "2024-03-06"), "A slip")
    assert lines(workspace)[0][3] == "not sent"
    review = send(workspace, review, "2024-03-10")
    refusal = status.acknowledge(review, False, "No term", None, workspace.settings.account().receiver)
    review = workspace.apply(review, refusal, kind="answer")
    assert lines(workspace)[0][3] == "not sent"
    send(workspace, review, "2024-03-25")
    assert [line[2:] for line in lines(workspace)] == [("20 Mar 2024", "25 Mar 2024", "5")]


def test_each_receiver_has_its_own_deadline(workspace):
    send(workspace, signed(workspace, "rash", day="2024-01-05"), "2024-01-06")
    workspace.change_settings(replace(workspace.settings, receivers=(Account("eudravigilance"), Account("mfds"))))
    review = send(workspace, signed(workspace, "rash"), "2024-05-02", "mfds")
    assert lines(workspace)[-1][::3] == ("EudraVigilance", "not sent")
    send(workspace, review, "2024-05-03")
    assert lines(workspace) == [
        ("RECEIVER", "Initial", "4 Apr 2024", "6 Jan 2024", ""),
        ("MFDS", "Initial", "30 Apr 2024", "2 May 2024", "2"),
        ("EudraVigilance", "Initial", "3 Jun 2024", "3 May 2024", ""),
    ]
    assert grid(made(workspace, "compliance"))[-1][:7] == ["All receivers", 3, 0, 0, 2, 1, "66.6%"]


def test_a_reason_is_audited_reopens_nothing_and_holds_once_the_report_is_sent(workspace):
    signed(workspace, serious("bleed"))
    (row,) = made(workspace, "compliance").contents.tables[1].rows
    with pytest.raises(UserError, match="Type the reason"):
        make_report.explain_delays(workspace, [(1, row.late)], " ")
    make_report.explain_delays(workspace, [(1, row.late)], "The gateway was down")
    send(workspace, workspace.review(1), "2024-04-01")
    assert grid(made(workspace, "compliance"), "Late and overdue")[0][-2:] == ["12", "The gateway was down"]
    make_report.explain_delays(workspace, [(1, row.late)], "Nobody saw it")
    (entry,) = workspace.history(1, 1)
    assert (entry.who, entry.old, entry.new) == (workspace.reviewer, "The gateway was down", "Nobody saw it")
    assert (workspace.review(1).status.name, verify_workspace.verify(workspace)) == ("submitted", [])


def test_the_workbook_of_cases_has_due_and_submitted_dates(workspace, tmp_path):
    review = send(workspace, signed(workspace, serious("bleed")), "2024-04-01")
    make_report.explain_delays(workspace, [(1, review.submitted)], "=Overlooked")
    send(workspace, signed(workspace, "rash"), "2024-04-01")
    signed(workspace, "rash")
    export(workspace, ExportRequest("xlsx", tmp_path / "cases.xlsx", numbers=[1, 2, 3]))
    book, sent = openpyxl.load_workbook(tmp_path / "cases.xlsx"), datetime(2024, 4, 1)
    expected = [
        ("Due", "Submitted", "Days late", "Reason for the delay", "Submitted to"),
        (datetime(2024, 3, 20), sent, 12, "=Overlooked", "RECEIVER"),
        (datetime(2024, 6, 3), sent, 0, None, "RECEIVER"),
        (datetime(2024, 6, 3), None, None, None, None),
    ]
    start = next(book["Cases"].values).index("Due")
    assert [row[start : start + 5] for row in book["Cases"].values] == expected
    assert [row[2:] for row in book["Submissions"].values] == expected[:3]


def test_what_an_earlier_release_signed_and_submitted_is_reported(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "0002.zip") as archive:
        archive.extractall(tmp_path)
    with Workspace(tmp_path / "workspace") as old:
        old.apply_settings(no_progress)
        (number,) = queue.with_status(old, "submitted")
        review = old.review(number)
        assert number in counts(made(old, "listing"))["Cases in the period"]
        assert counts(made(old, "compliance"))["Reports sent"] == [number]
        assert (str(review.submitted.sent), review.submitted.kind) == (review.status.submitted_on, "initial")
