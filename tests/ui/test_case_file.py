from PySide6.QtWidgets import QFileDialog

from app.case.model import Case
from app.case.records import Record
from app.operations import import_records
from app.operations.import_files import import_paths
from app.review import attachments, links
from tests.app.intake.test_documents import mail, pdf
from tests.app.operations.test_related_cases import TWO
from tests.ui import mouse
from ui.panels.linked_cases import KINDS
from ui.panels.originals import OriginalsPage


def choose(officer, path):
    dialog = officer.dialog
    assert isinstance(dialog, QFileDialog)
    dialog.setDirectory(str(path.parent))
    officer.press("Ctrl+A")
    officer.type(path.name, "Return")
    officer.wait()


def test_an_officer_reads_the_original_attaches_a_file_and_sends_it(workspace, sit_down, qtbot, tmp_path):
    message = mail("She had hives after <b>amoxicillin</b>.")
    message.add_attachment(pdf(*(f"Page {n}" for n in range(40))), "application", "pdf", filename="notes.pdf")
    (tmp_path / "in.eml").write_bytes(message.as_bytes())
    (tmp_path / "ecg.scp").write_bytes(b"\0trace")
    import_paths(workspace, [tmp_path / "in.eml"])
    import_records.store(workspace, [Record(Case("sheet", "OLD", "Rash."), "test")])
    officer = sit_down(workspace)
    officer.window.session.open(1)
    officer.press("F7")
    page = officer.window.findChild(OriginalsPage)
    qtbot.waitUntil(lambda: "She had hives after <b>amoxicillin</b>." in page.text.toPlainText())

    mouse.click(page.list.viewport(), page.list.visualItemRect(page.list.item(1, 0)).center())
    qtbot.waitUntil(lambda: 0 in page.pages.drawn)
    page.pages.verticalScrollBar().setValue(10**7)
    qtbot.waitUntil(lambda: 39 in page.pages.drawn)
    assert (page.place.text().startswith("Page 40 of 40"), len(page.pages.drawn) < 4) == (True, True)

    officer.window.run("attach")
    choose(officer, tmp_path / "ecg.scp")
    qtbot.waitUntil(lambda: "Save a copy" in page.notice.text())
    mouse.click(page.save)
    choose(officer, tmp_path / "kept.scp")
    assert (tmp_path / "kept.scp").read_bytes() == b"\0trace"
    mouse.click(page.send)
    officer.press("Ctrl+A")
    officer.type("ECG", "Return")
    assert ([each.name for each in attachments.chosen(officer.review).values()], page.send.isChecked()) == (
        ["ECG"],
        True,
    )
    mouse.click(page.remove)
    assert (attachments.chosen(officer.review), len(page.files)) == ({}, 2)

    officer.window.session.open(2)
    officer.press("F7")
    assert (page.lacking.isVisible(), page.lacking.text().startswith("No original was kept")) == (True, True)


def test_an_officer_splits_a_report_and_follows_the_link(workspace, sit_down):
    import_records.new_case(workspace, TWO)
    officer = sit_down(workspace)
    officer.window.session.open(1)
    mouse.settle()
    mouse.click(split := officer.window.case_view.header.splits["several_patients"])
    table = officer.dialog.table
    assert officer.dialog.owners == [0, 1, 2, 2]
    for column, owners in ((1, [0, 1, 2, 0]), (3, [0, 1, 2, 2])):
        mouse.click(table.viewport(), table.visualItemRect(table.item(3, column)).center())
        assert officer.dialog.owners == owners
    mouse.click(officer.dialog.buttons.buttons()[0])
    officer.wait()
    assert (split.isVisible(), officer.review.criteria["death"].applies) == (False, False)

    assert officer.window.case_view.text_side.strip.current == "text"
    officer.window.session.tab_wanted.emit("linked")
    outline = officer.window.case_view.text_side.page("linked").outline
    assert outline.lines[0].text == KINDS["same_report"]
    officer.follow(outline, workspace.review(2).case_number)
    assert (officer.review.number, officer.review.criteria["death"].applies) == (2, True)

    officer.window.run("link_case")
    officer.type(workspace.review(1).case_number, "Return")
    officer.type("parent", "Return")
    assert links.links_of(workspace.review(1)) == [(2, "child")]
