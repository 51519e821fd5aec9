"""From an invented letter, through the real window and the shipped pack, to a final file for each regulator."""

from datetime import date

from lxml import etree

from app.operations import import_files
from app.operations.coding import Coder
from app.operations.readiness import to_settle
from tests.app.e2b.regional_cases import found
from tests.app.operations.test_receivers import answer
from tests.app.terminology.releases import write_release
from tests.ui import mouse
from ui.dialogs.receivers import CodeListsEditor

LETTER = """Dear colleagues,

I am writing about my patient, Mrs H.L., a 68-year-old woman. She took warfarin 5 mg tablets orally once daily for \
atrial fibrillation from 2 November 2024. On 18 December 2024 she was admitted to hospital with a gastric \
haemorrhage. Warfarin was stopped and she recovered.

Yours sincerely,
Dr Mina Seo, physician
"""
ADDRESSES = {"mfds": "MFDS-O-KR", "faers": "ZZFDA", "eudravigilance": "EVHUMAN"}


def test_a_letter_becomes_a_final_file_for_each_regulator(sit_down, workspace, tmp_path, r3_schema):
    (letter := tmp_path / "letter.txt").write_text(LETTER)
    (routes := tmp_path / "routes.csv").write_text("Code,Term\nROA-20000001,Oral use\n")
    Coder(workspace).load(write_release(tmp_path / "release"))
    import_files.import_paths(workspace, [letter], day_zero=str(date.today()))
    officer = sit_down(workspace)
    session = officer.window.session

    def go_to(words):
        session.go_to(next(each for each in session.left if words in each.message))
        mouse.settle()

    def save():
        officer.dialog.accept()
        officer.wait()

    officer.press("Ctrl+,")
    settings = officer.dialog
    settings.site["country"].input.setText("KR")
    settings.site["report_type"].input.setCurrentText("spontaneous")
    settings.tabs.setCurrentWidget(settings.recipients.parentWidget())
    for name in (*ADDRESSES, "ich"):
        settings.recipients.accounts[name].used.click()
    settings.findChild(CodeListsEditor).load("edqm_routes", routes)
    officer.wait()
    save()
    officer.press("Ctrl+Shift+A", "Return")
    officer.wait()

    go_to("FDA needs these of the sender")
    for words in ("Safety", "Dr", "Ida", "Lind", "1 Quay St", "Seoul", "Seoul", "04524", "555", "556", "pv@x.example"):
        officer.type(words, "Tab")
    save()
    go_to("sender id that it has issued")
    officer.type("MFDS-2020000001")
    save()
    go_to("MFDS needs its code")
    officer.type("201900001", "Return")
    session.form_wanted.emit("patient", [], "race", [])
    officer.type("Asian", "Tab")
    officer.press("Escape")
    assert not to_settle(session.left)
    assert {"201900001", "Asian"} <= {cell.text for row in officer.sheet.rows for cell in row.cells}
    officer.press("Ctrl+Return")
    assert officer.dialog.windowTitle() == "Before you sign off"  # for the rules that stop nothing
    officer.press("Return")

    files = {}
    for name, address in ADDRESSES.items():
        officer.press("Ctrl+E")
        officer.dialog.format.setCurrentIndex(officer.dialog.format.findData("e2b-r3"))
        officer.dialog.receiver.setCurrentIndex(officer.dialog.receiver.findData(name))
        officer.dialog.target.setText(str(target := tmp_path / f"{name}.xml"))
        save()
        assert officer.dialog.outline.lines[0].text.startswith("1 case written")
        officer.press("Escape")
        r3_schema.assertValid(etree.parse(target))
        files[name] = xml = target.read_bytes()
        assert found(xml, "/*/h:receiver//@extension | //h:routeCode/@code") == ["ROA-20000001", address]
        assert (b"C41260" in xml, b"201900001" in xml) == (name == "faers", name == "mfds")
        assert (b">Seo<" in xml) == (name != "eudravigilance")

    answer(workspace, tmp_path, files["mfds"], "AA", "CA")
    answer(workspace, tmp_path, files["faers"], "AE", "CR")
    session.open(1)
    session.tab_wanted.emit("receivers")
    page = officer.window.case_view.case_side.page("receivers").outline
    assert "and accepted" in page.toPlainText() and "FDA refused" in officer.window.case_view.header.alert.text()
    for _ in range(2):
        assert officer.review.status.name == "signed_off"
        page.anchorClicked.emit(str([line.link for line in page.lines].index("Mark as submitted…")))
        officer.press("Return")
    assert officer.review.status.name == "submitted"
