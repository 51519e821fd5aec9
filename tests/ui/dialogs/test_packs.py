import os
import shutil
import stat
import sys

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

import resources
from app.operations import analyse_cases, packs
from app.review.verbs import spans
from app.store import audit
from inference.pack import DEATHS_FOUND, LINKS, OUTCOME_HEAD, Comparison, Measure, Pack, PackError

NARRATIVE = "She was admitted with melena and a rash two days after starting warfarin 5 mg daily."
BETTER, WORSE = Measure("Reactions", 0.7, 0.8, 200), Measure(DEATHS_FOUND, 1.0, 0.9, 10)


@pytest.fixture
def site_pack(tmp_path, analyser):
    """The shipped models under another name, with a comparison."""

    def make(version="site/1", measures=(BETTER,), against=analyser.pack.name, **changes):
        folder = shutil.copytree(resources.PACK, tmp_path / "made", dirs_exist_ok=True)
        comparison = Comparison(against, 40, list(measures)) if measures else None
        return Pack.seal(folder, replace(analyser.pack.manifest, version=version, comparison=comparison, **changes))

    return make


def examine(qtbot, officer, choose):
    officer.window.run("pack")
    dialog = officer.dialog
    choose(dialog)
    qtbot.waitUntil(lambda: not officer.window.session.jobs.job, timeout=60_000)
    return dialog


def said(dialog):
    return dialog.findings.toPlainText()


def test_a_pack_is_compared_installed_and_taken_back_and_decisions_stay(
    qtbot, sit_down, workspace, analysed, site_pack
):
    review = analysed(NARRATIVE)
    by_words = {span.words: span for span in review.spans.by_id.values()}
    review = workspace.apply(review, spans.accept(review, by_words["warfarin"]))
    review = workspace.apply(review, spans.reject(review, by_words["rash"]))
    # No span is as sure as this, so the new pack suggests nothing.
    new = site_pack(measures=(BETTER, WORSE), thresholds={"span": 2.0})
    officer = sit_down(workspace)

    dialog = examine(qtbot, officer, lambda dialog: dialog.examine(new.folder))
    assert "Deaths found got worse: from 100.0% to 90.0%." in said(dialog)
    assert "It missed the drug" in said(dialog)
    assert [dialog.measures.item(0, column).text() for column in (0, 3)] == [DEATHS_FOUND, "-10.0, worse"]
    assert (dialog.confirm.text(), workspace.settings.pack) == ("Use it anyway", None)
    officer.press("Return")
    assert officer.dialog is dialog
    dialog.confirm.click()
    officer.wait()
    after = workspace.review(review.number)
    assert (after.pack, after.extraction.entities) == (new.name, ())
    assert (after.decisions, after.case) == (review.decisions, review.case)
    assert officer.review.spans.by_id[by_words["warfarin"].id].state == "accepted"
    assert any(new.name in str(row) for row in workspace.history(audit.AuditFilter()))

    dialog = examine(qtbot, officer, lambda dialog: dialog.bundled.click())
    assert "Reactions got worse: from 80.0% to 70.0%." in said(dialog)
    dialog.confirm.click()
    officer.wait()
    back = workspace.review(review.number)
    assert (back.pack, back.decisions, back.spans) == (review.pack, review.decisions, review.spans)

    shutil.rmtree(new.folder)
    dialog = examine(qtbot, officer, lambda dialog: dialog.previous.click())
    dialog.again.setChecked(False)
    dialog.confirm.click()
    officer.wait()
    assert (workspace.settings.pack, workspace.review(review.number).pack) == (new.name, review.pack)


def test_a_damaged_pack_cannot_be_confirmed(qtbot, sit_down, workspace, site_pack):
    new = site_pack()
    (new.folder / LINKS).write_bytes(b"damaged")
    dialog = examine(qtbot, sit_down(workspace), lambda dialog: dialog.examine(new.folder))
    assert "links.onnx fails its checksum" in said(dialog)
    assert not dialog.confirm.isEnabled()
    with pytest.raises(PackError, match="does not run"):
        packs.examine(workspace, Pack.seal(new.folder, new.manifest).folder)


def test_a_pack_whose_encoder_read_outcomes_stops_the_analysis_and_can_be_left(qtbot, sit_down, workspace, site_pack):
    made = site_pack()
    (made.folder / OUTCOME_HEAD).write_bytes(b"weights")
    old = Pack.seal(made.folder, made.manifest)
    with pytest.raises(PackError, match=r"--encoder-outcomes.* train a new one"):
        packs.examine(workspace, old.folder)
    officer = sit_down(workspace)
    shutil.copytree(old.folder, packs.folder_for(workspace, old.name))
    workspace.change_settings(replace(workspace.settings, pack=old.name), seen=workspace.settings)
    with pytest.raises(PackError, match="could miss deaths"):
        analyse_cases.analyser_for(workspace)

    dialog = examine(qtbot, officer, lambda dialog: dialog.bundled.click())
    assert "could miss deaths" in dialog.in_use.text()
    dialog.confirm.click()
    officer.wait()
    assert packs.current(workspace).folder == resources.PACK


@pytest.mark.parametrize(
    ("made", "warning"), [({"measures": ()}, "has not been compared"), ({"against": "0.9+1"}, "compared with 0.9+1")]
)
def test_a_missing_or_foreign_comparison_is_warned_of(workspace, site_pack, made, warning):
    (given,) = packs.examine(workspace, site_pack(**made).folder).warnings
    assert warning in given


def test_an_installed_pack_is_private_follows_its_workspace_and_is_never_silently_replaced(
    workspace, site_pack, tmp_path
):
    new = site_pack("../../up")
    packs.install(workspace, new)
    assert packs.current(workspace).folder.parent == workspace.folder / "packs"
    if os.name == "posix":
        assert not any(
            path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in workspace.folder.glob("packs/**/*")
        )

    home, workspace.folder = workspace.folder, tmp_path / "moved"
    with pytest.raises(PackError, match=r"which is not in .* go back"):
        analyse_cases.analyser_for(workspace)
    shutil.copytree(home / "packs", workspace.folder / "packs")
    assert packs.current(workspace).name == new.name
    (packs.current(workspace).folder / LINKS).write_bytes(b"damaged")
    with pytest.raises(PackError, match=r"fails its checksum.* go back"):
        analyse_cases.analyser_for(workspace)
    packs.install(workspace, new)
    assert packs.current(workspace).name == new.name
    workspace.folder = home


def test_a_missed_death_heads_a_long_list_of_losses(workspace, site_pack):
    losses = [Measure(f"Type {number}", 0.9, 0.5, 100) for number in range(9)]
    warnings = packs.examine(workspace, site_pack(measures=(*losses, WORSE)).folder).warnings
    assert (warnings[0].split(" got ")[0], warnings[-1]) == (DEATHS_FOUND, "6 more of the measures got worse.")


@pytest.mark.parametrize(("frozen", "program"), [(False, "caselight-cli"), (True, "caselight-train")])
def test_the_dialog_gives_the_command_that_trains_here(sit_down, workspace, monkeypatch, frozen, program):
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    officer = sit_down(workspace)
    officer.window.run("pack")
    assert ("training kit" in said(officer.dialog)) == frozen
    [line for line in officer.dialog.findings.lines if line.follow][-1].follow()
    copied = QApplication.clipboard().text()
    assert program in copied and str(workspace.folder) in copied
