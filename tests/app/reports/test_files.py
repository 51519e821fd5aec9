"""Reports as Excel and PDF, written by the command."""

from datetime import datetime

import openpyxl
import pypdfium2
import pytest

from app.operations import make_report
from app.operations.coding import Coder
from app.store import audit
from tests.app.reports.site import imported, made, serious, signed
from tests.app.terminology.releases import write_release

ODD = ("=1+1 <b>rash</b> (a\\b)", "위장 출혈")


def pages(path):
    document = pypdfium2.PdfDocument(path)
    try:
        return [page.get_textpage().get_text_range() for page in document]
    finally:
        document.close()


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


@pytest.fixture
def report(workspace, run, tmp_path):
    def write(name, *arguments):
        return *run("report", *arguments, "-w", workspace.place, "-o", tmp_path / name), tmp_path / name

    return write


def test_a_workbook_has_numbers_dates_and_text_that_stays_text(workspace, report, tmp_path):
    Coder(workspace).load(write_release(tmp_path / "27.1"))
    signed(workspace, serious("Melaena"), *ODD)
    status, out, _, path = report("t.XLSX", "tabulation", "--since", "Mar 2024", "--until", "2024-03")
    found = sheets(path)
    assert (status, dict(found["Report"])["Period"]) == (0, "1 Mar – 31 Mar 2024")
    assert dict(found["Report"])["Report id"] in out
    assert [row[:4] for row in found["After marketing"][:3]] == [
        ("Organ class", "Term", "Spontaneous, serious: interval", "Spontaneous, serious: cumulative"),
        ("Gut disorders", "Subtotal", 1, 1),
        ("Gut disorders", "Melaena", 1, 1),
    ]
    listing = openpyxl.load_workbook(report("l.xlsx", "listing")[-1])
    assert listing["Cases"]["B2"].value == datetime(2024, 3, 5)
    assert [(cell.value, cell.data_type) for cell in listing["Reactions"]["E"][2:]] == [(each, "s") for each in ODD]


def test_a_pdf_loses_nothing_over_its_pages_and_embeds_its_korean_font(workspace, report):
    terms = [f"symptom{number:03}" for number in range(120)]
    signed(workspace, *terms)
    signed(workspace, *ODD, ward="순환기내과")
    for kind in ("listing", "tabulation", "summary"):
        path = report(f"{kind}.pdf", kind)[-1]
        read = pages(path)
        assert [each for each in (*terms, *ODD) if "".join(read).count(each) != 1] == []
        assert all(f"Page {number} of" in page for number, page in enumerate(read, 1))
        assert "(continued)" in read[-2] + read[-1]
        assert b"/FontFile2" in path.read_bytes()


def test_a_report_is_listed_audited_and_written_again(workspace, report, run):
    signed(workspace, "rash")
    first = sheets(report("first.xlsx", "summary", "--by", "reporter")[-1])
    signed(workspace, "itch")
    report_id = run("reports", "-w", workspace.place)[1].split()[0]
    assert sheets(report("again.xlsx", "--again", report_id)[-1]) == first
    assert len(workspace.history(audit.AuditFilter(words=report_id))) == 2


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("r.csv", ("listing",), "Excel or PDF"),
        ("r.pdf", ("listing",), "only signed cases"),
        ("r.pdf", (), "Name one of"),
        ("r.pdf", ("--again", "0123"), "No report with the id"),
        ("r.pdf", ("listing", "--since", "04/05/2023"), "could be"),
    ],
)
def test_what_cannot_be_made_names_its_cause_and_leaves_nothing(workspace, report, name, arguments, cause):
    imported(workspace, "rash")
    status, _, errors, path = report(name, *arguments)
    assert (status, cause in errors, path.exists(), make_report.saved(workspace)) == (1, True, False, [])


@pytest.mark.parametrize("name", ["r.pdf", "r.xlsx"])
def test_a_report_that_is_cancelled_is_neither_written_nor_recorded(workspace, tmp_path, name):
    def cancel(done, total):
        raise KeyboardInterrupt

    signed(workspace, "rash")
    with pytest.raises(KeyboardInterrupt):
        make_report.write(workspace, made(workspace, "listing"), tmp_path / name, cancel)
    assert ((tmp_path / name).exists(), make_report.saved(workspace)) == (False, [])
