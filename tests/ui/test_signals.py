"""An officer looks for signals."""

import csv

import pytest

from app.operations import demo_history
from tests.app.signals.made_cases import case, sign, store
from tests.app.signals.test_screening import QUARTER, written
from tests.ui import mouse


@pytest.fixture
def settled(qtbot):
    def wait(officer):
        page = officer.window.pages["signals"]
        qtbot.waitUntil(lambda: not (page.busy or officer.window.session.jobs.job), timeout=60_000)
        page.grab()
        return page

    return wait


def listed(table, *columns):
    return [tuple(table.model().index(row, at).data() for at in columns) for row in range(table.count)]


def click_cell(table, row, column, **how):
    mouse.click(table.viewport(), table.visualRect(table.model().index(row, column)).center(), **how)


def test_a_signal_is_opened_to_its_cases_assessed_and_returns_with_a_new_case(sit_down, workspace, settled, tmp_path):
    demo_history.add(workspace)
    officer = sit_down(workspace)
    officer.press("F8")
    page = settled(officer)
    liver = ("Veltrazine", "Drug-induced liver injury")
    assert listed(page.table, 0, 1, 2, 8)[0] == (*liver, "13", "Designated, Unlabelled, Stands out")

    click_cell(page.table, 0, 2)
    series = settled(officer).detail.series
    assert series.isVisible() and series.table.count == 13
    area, part, _ = series.breakdowns["Outcome"].regions[0]
    mouse.click(series.breakdowns["Outcome"], area.center().toPoint())
    assert listed(series.table, 3) == [(part.label,)] * part.cases
    page.detail.tabs.choose("measures")
    mouse.click(page.detail.cells[2])
    assert series.table.count == 2
    click_cell(series.table, 0, 0, twice=True)
    opened = officer.review.case
    assert (officer.window.page, opened.reactions[0].name) == ("case", liver[1]) and opened.drugs[0].name != liver[0]

    officer.press("F8")
    mouse.click(settled(officer).detail.assess)
    officer.dialog.accept()
    assert "needs a reason" in officer.dialog.error.text()
    officer.type("Onset fits in all")
    officer.dialog.accept()
    assert liver not in listed(settled(officer).table, 0, 1)

    sign(workspace, *store(workspace, case("NEW", liver[:1], liver[1:])))
    officer.press("F8")
    assert listed(settled(officer).table, 0, 1, 2, 8)[0] == (*liver, "14", "New cases: 1, Monitored")

    page.controls.words.setText("veltra rash")
    page.export(tmp_path / "list.csv")
    settled(officer)
    with (tmp_path / "list.csv").open(newline="") as lines:
        assert [row[:2] for row in csv.reader(lines)][1:] == [["Veltrazine", "Rash"]]

    page.controls.words.clear()
    for descending in (True, False):
        page.table.horizontalHeader().sectionClicked.emit(4)
        figures = [words for (words,) in listed(settled(officer).table, 4)]
        known = [float(each) for each in figures if each != "–"]
        assert known == sorted(known, reverse=descending) and figures[-1] == "–"


def test_a_small_site_is_told_what_is_needed_and_borrows_a_background(sit_down, workspace, settled, tmp_path):
    officer = sit_down(workspace)
    officer.press("F8")
    page = settled(officer)
    assert "There are no cases" in page.empty.hint.text() and not page.saving.isEnabled()
    store(workspace, case("A", ["warfarin"], ["Melaena", "Anaphylaxis"]))
    officer.press("F8")
    assert "Only signed cases count" in settled(officer).empty.hint.text()

    mouse.click(page.controls.unreviewed)
    assert listed(settled(officer).table, 1, 3, 4, 5, 6, 8) == [("Anaphylaxis", *"––––", "Designated")]
    assert page.warning.text() == "Unreviewed cases are counted: 1"
    assert {note.text() for _, note in page.detail.figures.values()} == {"Needs cases of other drugs"}
    mouse.choose(page.controls.level, 3)
    assert "needs MedDRA" in settled(officer).empty.hint.text() and page.empty.isVisible()
    mouse.choose(page.controls.level, 0)
    page.controls.youngest.setText("old")
    page.controls.youngest.editingFinished.emit()
    assert "age in years" in settled(officer).empty.hint.text() and page.empty.isVisible()
    page.controls.youngest.clear()

    mouse.click(page.backgrounds)
    officer.dialog.load([written(tmp_path / "quarter", QUARTER)])
    settled(officer)
    officer.dialog.reject()
    page.controls.words.setText("melaena")
    assert listed(settled(officer).table, 2, 3) == [("1+1", "2.00")]
    assert [name for (name,) in listed(page.detail.series.table, 0)] == [workspace.review(1).case_number, "FAERS 1"]
