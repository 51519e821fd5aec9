"""An officer's morning in the inbox."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from app.case.model import Drug, Patient, Reaction, Reporter
from app.intake import plain_text
from app.operations import import_records
from app.operations.export_cases import ExportRequest, export
from app.store.queue import QueueFilter
from inference.analysis import Quantity
from tests.app.signals.made_cases import sign
from tests.ui import mouse
from ui import jobs
from ui.dialogs.import_options import ImportDialog
from ui.dialogs.receipts import export_lines
from ui.panels.audit import AuditPage
from ui.panels.queue_cells import COLUMNS
from ui.panels.queue_filters import STATUSES

REPORTS = {
    "A": (31, "cefaclor", "Rash", "A mild [rash|ade] for a day. Recovered."),
    "B": (84, "warfarin", "Fall", "She [fell|ade] at home, and died that night."),
    "C": (9, "Amoxicillin", "Nausea", "Slight [nausea|ade] after breakfast, gone by noon."),
}


@pytest.fixture
def officer(sit_down, workspace, suggested):
    for name, (age, drug, reaction, text) in REPORTS.items():
        parts = {"drugs": (Drug(drug, role="suspect"),), "reactions": (Reaction(reaction),)}
        suggested(
            text,
            id=name,
            patient=Patient(age=Quantity(age, "a")),
            reporter=Reporter(qualification="physician"),
            **parts,
        )
    made = sit_down(workspace)
    made.press("F2")
    return made


def shown(officer, title="Source"):
    model, place = officer.window.inbox.table.model(), 1 + [each.title for each in COLUMNS].index(title)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def click_header(officer, place):
    header = officer.window.inbox.table.horizontalHeader()
    mouse.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, 10))


def click_row(officer, source_id, place=2, **how):
    table = officer.window.inbox.table
    index = table.model().index(shown(officer).index(source_id), place)
    mouse.click(table.viewport(), table.visualRect(index).center(), **how)


def test_columns_sort_both_ways_and_the_selection_stays_with_its_cases(officer):
    assert shown(officer)[0] == "B" and shown(officer, "Seriousness")[0] == "death"
    click_row(officer, "A", 0)
    click_row(officer, "B", 0)
    click_header(officer, 4)
    assert shown(officer, "Patient") == ["9 y", "31 y", "84 y"]
    click_header(officer, 5)
    click_header(officer, 5)
    assert shown(officer, "Suspect drugs") == ["warfarin", "cefaclor", "Amoxicillin"]
    assert sorted(officer.window.queue.selected) == [1, 2]
    click_row(officer, "C", twice=True)
    assert (officer.window.page, officer.review.imported.id) == ("case", "C") and officer.window.narrative.hasFocus()


def test_the_keyboard_signs_off_the_plain_cases_and_is_led_to_the_death(officer, workspace):
    officer.press("Ctrl+Return")
    assert officer.message == "Select some cases first."
    officer.press("Ctrl+A", "Ctrl+Return", "Return")
    officer.wait()
    assert [workspace.review(number).status.name for number in (1, 2, 3)] == ["signed_off", "to_review", "signed_off"]
    receipt = officer.dialog.outline
    assert (receipt.lines[0].text, receipt.lines[1].note) == ("Signed off: 2. Left out: 1.", "It tells of a death.")
    assert (shown(officer), officer.window.queue.selected) == (["B"], [2])
    officer.follow(receipt, "B")
    assert (officer.window.page, officer.review.imported.id) == ("case", "B")


def test_a_right_click_sets_day_zero_on_the_cases_that_are_ticked(officer, workspace):
    officer.press("Home", "Down", "Shift+Down")
    click_row(officer, shown(officer)[1], button=mouse.RIGHT)
    menu = QApplication.activePopupWidget()
    mouse.click(menu, menu.actionGeometry(officer.window.commands["set_day_zero"]).center())
    officer.type("soon", "Return")
    assert officer.dialog.error.text()
    officer.press("Ctrl+A")
    officer.type("2 March 2024", "Return")
    officer.wait()
    assert [workspace.review(number).case.report.day_zero for number in (1, 2, 3)] == ["2024-03-02", None, "2024-03-02"]


def test_space_ticks_cases_that_lie_apart_and_a_hint_is_never_markup(officer, suggested):
    officer.press("Home", "Space", "Down", "Down", "Space")
    assert officer.window.queue.selected == officer.window.queue.numbers[::2]
    suggested("A rash.", id="<img src=x>")
    officer.window.queue.refresh()
    index = officer.window.inbox.table.model().index(shown(officer).index("<img src=x>"), 2)
    assert "&lt;img src=x&gt;" in index.data(Qt.ItemDataRole.ToolTipRole)


def test_a_saved_view_comes_back_after_a_restart(officer, sit_down, workspace):
    inbox = officer.window.inbox
    mouse.click(officer.window.queue.filters.drug)
    officer.type("r", "Return")
    click_header(officer, 4)
    mouse.click(inbox.save)
    officer.type("R&D <b>", "Return")
    officer.window.close()
    officer = sit_down(workspace)
    inbox = officer.window.inbox
    officer.press("F2")
    mouse.settle()
    assert len(shown(officer)) == 3
    mouse.click(inbox.tabs, inbox.tabs.tabRect(len(STATUSES)).center())
    assert shown(officer) == ["A", "B"]
    mouse.click(inbox.forget)
    mouse.click(inbox.clear)
    assert (inbox.tabs.count(), len(shown(officer))) == (len(STATUSES), 3)


def test_a_search_from_any_page_shows_its_matches_and_return_opens_the_first(officer, qtbot):
    officer.press("F4", "Ctrl+F")
    officer.type("breakf")
    qtbot.waitUntil(lambda: shown(officer) == ["C"])
    assert officer.window.page == "inbox"
    officer.press("Return")
    assert (officer.window.page, officer.review.imported.id) == ("case", "C") and officer.window.narrative.hasFocus()


def test_a_large_workspace_is_searched_beside_the_window(officer, qtbot, monkeypatch):
    monkeypatch.setattr(jobs, "MANY_ROWS", 0)
    window = officer.window
    for words in ("died", "breakfast"):
        window.queue.search.setText(words)
        window.queue.search.returnPressed.emit()
    assert (len(shown(officer)), window.inbox.count.text()) == (3, "Searching…")
    qtbot.waitUntil(lambda: window.page == "case", timeout=60_000)
    assert (shown(officer), window.session.current.imported.id) == (["C"], "C")
    page = window.findChild(AuditPage)
    page.search.setText("B")
    window.run("audit")
    assert page.hint.text() == "Searching…"
    qtbot.waitUntil(lambda: page.hint.text() != "Searching…", timeout=60_000)
    assert "B" in {page.table.item(row, 3).text() for row in range(page.table.rowCount())}


def test_a_large_sheet_is_previewed_beside_the_window(officer, qtbot, tmp_path):
    rows = "".join(f"{at},04/05/2023,A rash came on the day after the first dose of cefaclor.\n" for at in range(900))
    (sheet := tmp_path / "large.csv").write_text(f"Case id,Date received,Narrative\n{rows}")
    dialog = ImportDialog(officer.window.session, [sheet], print)
    confirm = dialog.buttons.buttons()[0]
    assert (confirm.text(), confirm.isEnabled(), dialog.targets) == ("Import", False, {})
    qtbot.waitUntil(confirm.isEnabled, timeout=120_000)
    confirm.click()
    assert list(dialog.targets) == ["Case id", "Date received", "Narrative"] and "two ways" in dialog.error.text()
    dialog.reject()


def test_the_signed_ones_of_several_cases_are_marked_as_submitted(officer, workspace):
    for number in (1, 3):
        sign(workspace, number)
    officer.window.queue.filters.choose(QueueFilter())
    officer.window.queue.table.selectAll()
    officer.press("Ctrl+M", "Return")
    officer.wait()
    assert [workspace.review(number).status.name for number in (1, 2, 3)] == ["submitted", "to_review", "submitted"]


def test_a_letter_is_named_by_its_number_and_its_file_and_keeps_its_id(officer, workspace, tmp_path):
    import_records.store(workspace, [plain_text.record("A rash after cefaclor.", "post/dr-lee.txt")], None)
    officer.wait()
    officer.window.queue.refresh()
    letter = workspace.review(4)
    name = f"{letter.case_number} · dr-lee.txt"
    assert sorted(shown(officer)) == ["A", "B", "C", "dr-lee.txt"]
    officer.window.session.open(4)
    view = officer.window.case_view
    view.text_side.turn_to("source")
    assert view.header.source.text() == "dr-lee.txt"
    assert view.text_side.page("source").outline.lines[0].text == "Text · dr-lee.txt"
    officer.press("F4")
    table = officer.window.findChild(AuditPage).table
    assert {"A", name} <= {table.item(row, 3).text() for row in range(table.rowCount())}
    for draft in (False, True):
        request = ExportRequest("e2b-r3", tmp_path / f"{draft}.xml", numbers=[4], draft=draft)
        lines = export_lines(officer.window.session, request, export(workspace, request))
        said = " ".join(f"{line.text} {line.note}" for line in lines)
        assert name in said and "Text-" not in said
    assert workspace.history(4)[0].case == letter.imported.id and letter.imported.id.startswith("Text-")


def test_reports_with_their_own_lists_are_signed_as_they_came_and_assessed_only_on_request(officer, workspace):
    for name, assess in (("A", False), ("C", True)):
        click_row(officer, name)
        officer.press("Ctrl+Return")
        box = officer.dialog.rows["Causality"]
        assert officer.dialog.rows["Suggestions"].currentData() and not box.isChecked()
        box.setChecked(assess)
        officer.press("Return")
        officer.wait()
    plain, assessed = (workspace.review(number) for number in (1, 3))
    assert plain.status.signed and not plain.status.signed.assessments
    (pair,) = assessed.status.signed.assessments
    assert (pair.drug, pair.reaction, pair.by) == ("Amoxicillin", "Nausea", workspace.reviewer) and pair.result
    assert any("Amoxicillin" in row.action and "ssess" in row.action for row in workspace.history(3))


def test_letters_are_offered_their_confident_suggestions(sit_down, workspace, suggested):
    suggested("A [rash|ade] after [cefaclor|drug suspect].")
    officer = sit_down(workspace)
    officer.press("F2", "Ctrl+A", "Ctrl+Return")
    assert officer.dialog.rows["Suggestions"].currentData() is False
