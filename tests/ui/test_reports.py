"""An officer makes a periodic report, looks behind its totals, and makes it again later."""

from datetime import date

import openpyxl
import pytest
from PySide6.QtWidgets import QAbstractButton

from app.operations import make_report
from app.reports.tables import as_text
from app.review.verbs import status
from app.store import queue
from tests.app.reports.site import imported, serious, signed
from tests.ui import mouse
from ui.panels import queue_cells
from ui.panels.case_header import CaseHeader


@pytest.fixture
def at_reports(sit_down, workspace, qtbot):
    def start():
        officer = sit_down(workspace)
        officer.window.run("reports")
        page = officer.window.pages["reports"]

        def settled():
            qtbot.waitUntil(lambda: not (page.is_counting or officer.window.session.jobs.job), timeout=60_000)
            mouse.settle()

        settled()
        return officer, page, settled

    return start


def lines(view):
    return [[as_text(cell) for cell in row.cells] for row in view.table.rows]


def click(view, row, place):
    mouse.click(view.viewport(), view.visualRect(view.model().index(row, place)).center())


def turn_to(tabs, title):
    mouse.click(tabs, tabs.tabRect([tabs.tabText(at) for at in range(tabs.count())].index(title)).center())


def press(page, name):
    mouse.click(next(e for e in page.findChildren(QAbstractButton) if e.isVisible() and e.accessibleName() == name))


def test_without_signed_cases_the_page_says_so_and_shows_no_number(workspace, at_reports):
    imported(workspace, "rash")
    _, page, _ = at_reports()
    assert (page.empty.isVisible(), page.empty.title.text()) == (True, "No signed cases")
    assert not (page.preview.isVisible() or page.pdf.isEnabled() or page.excel.isEnabled())


def test_a_total_opens_to_its_cases_and_a_report_is_made_again(workspace, at_reports, tmp_path):
    signed(workspace, serious("bleed"), "rash")
    signed(workspace, "rash", drugs=("aspirin",))
    copy = signed(workspace, "Rash")
    officer, page, settled = at_reports()
    assert page.preview.empty.isVisible()  # none of them came in the last 12 months

    turn_to(page.kinds, "Summary tabulation")
    mouse.choose(page.period, page.period.findText("From the first case"))
    settled()
    page.product.setFocus()
    officer.type("warfarin", then="Return")
    settled()
    assert "need MedDRA" in page.preview.needs.text()
    assert lines(page.preview.table)[2][:4] == ["rash", "0", "0", "2"]
    click(page.preview.table, 2, 1)
    assert not page.preview.cases.isVisible()
    click(page.preview.table, 2, 3)
    assert [row.case for row in page.preview.cases.table.rows] == [1, 3]
    page.write(page.preview.report, tmp_path / "first.xlsx")
    settled()
    assert openpyxl.load_workbook(tmp_path / "first.xlsx")["After marketing"]["E4"].value == 2
    click(page.preview.cases, 1, 0)
    assert (officer.window.page, officer.review.number) == ("case", 3)

    workspace.apply(copy, status.close(copy, "duplicate", workspace.reviewer), "Same as the first")
    officer.window.run("reports")
    settled()
    assert lines(page.preview.table)[2][3] == "1"
    press(page, "Duplicates, left out: 1")
    assert [row.case for row in page.preview.cases.table.rows] == [3]

    turn_to(page.kinds, "Line listing")
    settled()
    mouse.click(page.earlier)
    officer.press("Return")
    settled()
    assert (page.kinds.current, lines(page.preview.table)[2][3]) == ("tabulation", "2")
    assert page.preview.report.id == make_report.saved(workspace)[0].id


def test_a_period_that_cannot_be_read_leaves_no_old_figures_in_sight(workspace, at_reports):
    signed(workspace, "rash")
    officer, page, settled = at_reports()
    page.since.setFocus()
    page.since.selectAll()
    officer.type("31 Feb", then="Return")
    settled()
    assert (page.preview.isVisible(), page.pdf.isEnabled()) == (False, False)
    assert "not a date" in page.empty.hint.text()


def test_a_late_report_is_never_green_and_gets_its_reason(workspace, at_reports):
    for day in (date(2026, 3, 20), date(2024, 3, 21), date(2024, 3, 20)):
        review = signed(workspace, serious("bleed"))
        workspace.apply(review, status.submit(review, day, None))
    officer, page, settled = at_reports()
    turn_to(page.kinds, "Compliance")
    mouse.choose(page.period, page.period.findText("From the first case"))
    settled()
    mouse.click(page.explaining)
    assert "Select the late reports" in officer.message
    press(page, "Late: 2")
    page.preview.cases.selectAll()
    mouse.click(page.explaining)
    officer.type("The gateway was down", then="Return")
    settled()
    turn_to(page.preview.tabs, "Late and overdue")
    assert [line[-2:] for line in lines(page.preview.table)] == [
        [days, "The gateway was down"] for days in ("1", "730")
    ]

    click(page.preview.table, 1, 0)
    header = officer.window.findChild(CaseHeader)
    assert header.clock.text() == "Due 20 Mar 2024 · submitted on 20 Mar 2026, 730 d late"
    mouse.click(header.explaining)
    officer.dialog.reason.selectAll()
    officer.type("It was overlooked", then="Return")
    assert ("It was overlooked" in header.alert.text(), officer.review.status.name) == (True, "submitted")
    cells = [queue_cells.status(line)[:2] for _, line in sorted(queue.lines(workspace, [1, 3]).items())]
    assert cells == [("Submitted late", "danger"), ("Submitted", "good")]
    officer.window.session.open(3)
    assert (header.clock.text(), header.explaining.isVisible()) == ("Submitted on 20 Mar 2024", False)


def test_a_report_is_saved_in_the_language_that_is_chosen(workspace, at_reports, tmp_path):
    signed(workspace, "rash")
    _, page, settled = at_reports()
    mouse.choose(page.language, page.language.findData("ko"))
    page.write(page.preview.report, tmp_path / "a.xlsx")
    settled()
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["보고서", "사례", "이상사례"]
