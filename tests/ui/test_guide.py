"""The strip that guides a first case."""

import pytest
from msgspec.structs import replace

from app.operations import reviewers
from app.operations.export_cases import ExportRequest
from app.review.verbs import criteria, spans, status
from tests.ui import mouse
from ui.launcher import Launcher
from ui.panels import guide

REPORT = "A [60-year-old|age] [man|sex] had a [rash|ade by:c] on [cefaclor|drug#c suspect]."


@pytest.fixture(autouse=True)
def marker(monkeypatch, tmp_path):
    monkeypatch.setattr(guide, "_ended_marker", lambda: tmp_path / "data" / "guide ended")
    return guide._ended_marker()


@pytest.fixture
def guided(sit_down, workspace):
    def start():
        officer = sit_down(workspace)
        officer.window.guide.offer()
        mouse.settle()
        return officer, officer.window.guide

    return start


def sign(session):
    session.do(spans.accept_items(session.current, session.current.open_items))
    session.do(criteria.confirm(session.current))
    session.do(status.sign_off(session.current, session.workspace.reviewer))


def export(officer, target, kind, draft=False):
    officer.window.files.send(ExportRequest(kind, target, draft))
    officer.wait()
    officer.dialog.reject()


def test_it_follows_a_pasted_report_to_its_export(guided, tmp_path, marker):
    officer, strip = guided()
    window, height = officer.window, strip.height()
    assert strip.step == "import" and height <= 48
    window.files.paste("A 60-year-old man developed a rash two days after he started cefaclor 250 mg.")
    officer.dialog.accept()
    assert strip.step == "check" and "works out its proposal" in strip.advice.text()
    officer.wait()
    window.run("inbox")
    assert strip.step == "open" and strip.act.isHidden()
    window.run("case")
    assert strip.step == "check"
    mouse.click_cell(officer.sheet, "cefaclor")
    assert strip.step == "decide" and strip.advice.text().startswith(f"{len(officer.review.open_items)} rows")
    for _ in officer.review.open_items:
        mouse.click(strip.act)
        officer.press("A")
    assert strip.step == "seriousness"
    mouse.click(strip.act)
    officer.dialog.accept()
    assert strip.step == "sign_off"
    window.run("sign_off")
    officer.dialog.accept()
    assert strip.step == "export" and not marker.exists()
    export(officer, tmp_path / "refused.xml", "e2b-r3")
    assert strip.step == "export", "without MedDRA nothing was written"
    export(officer, tmp_path / "draft.xlsx", "xlsx", draft=True)
    assert strip.step == "export", "a draft is not the file to send"
    strip.act.click()
    officer.dialog.target.setText(str(tmp_path / "cases.xlsx"))
    officer.dialog.accept()
    officer.wait()
    officer.dialog.reject()
    assert (strip.step, strip.height()) == ("done", height) and marker.exists()


def test_it_stays_with_the_signed_case_and_goes_back_with_undo(guided, suggested, tmp_path):
    first, second = suggested(REPORT, id="A"), suggested(f"{REPORT} He also had a cough.", id="B")
    officer, strip = guided()
    session = officer.window.session
    session.open(first.number)
    export(officer, tmp_path / "draft.xlsx", "xlsx", draft=True)
    sign(session)
    session.open(second.number)
    assert strip.step == "export" and first.case_number in strip.advice.text()
    session.open(first.number)
    session.do(status.reopen(session.current), reason="A slip")
    assert strip.step == "sign_off"
    session.do(status.close(session.current, "invalid", session.workspace.reviewer), reason="No reporter")
    assert strip.step == "open"
    session.open(second.number)
    assert strip.step == "check"


def test_it_ends_where_a_second_person_must_approve(guided, suggested, workspace):
    suggested(REPORT)
    reviewers.add(workspace, "zoe", "another passphrase")
    reviewers.set_approval(workspace, "all")
    officer, strip = guided()
    sign(officer.window.session)
    assert strip.step == "done" and "second person" in strip.advice.text()


def test_once_closed_it_returns_only_from_help(guided, workspace):
    officer, strip = guided()
    mouse.click(strip.close_button)
    assert strip.isHidden()
    officer, strip = guided()
    assert strip.isHidden()
    officer.window.run("guide")
    assert strip.isVisible() and strip.step == "import"
    assert guided()[1].isHidden()


def test_it_closes_on_a_read_only_profile(guided, marker):
    marker.parent.write_text("A file where the folder should be")
    _, strip = guided()
    mouse.click(strip.close_button)
    assert strip.isHidden()


def test_a_newcomer_is_offered_it_at_the_start(qtbot, workspace):
    workspace.change_settings(replace(workspace.settings, organisation="Site"))
    window = Launcher().show(workspace, demo=True)
    assert window.guide.isVisible() and window.height() <= 720
    window.stop()
    qtbot.addWidget(window, before_close_func=lambda closing: closing.blockSignals(True))
