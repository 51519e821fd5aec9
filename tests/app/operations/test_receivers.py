"""A case that is due to several receivers: its deadlines, its files and their answers."""

from datetime import date

import pytest
from lxml import etree
from msgspec.structs import replace

from app.case.records import Record
from app.errors import UserError
from app.operations import export_cases, import_files, import_records, readiness
from app.review import deadlines, deliveries
from app.review.verbs import criteria, form, status
from app.settings import Account
from app.store import queue
from tests.app.e2b.regional_cases import CASE, SITE, found
from tests.app.e2b.test_messages import acknowledgement
from tests.app.operations.test_export_cases import signed

MILD = replace(CASE, seriousness={}, reactions=(replace(CASE.reactions[0], criteria=()),))


def use(workspace, *accounts):
    accounts = tuple(Account(each) if isinstance(each, str) else each for each in accounts)
    workspace.change_settings(replace(SITE, receivers=accounts))


def export(workspace, folder, to=None, kind="e2b-r3"):
    receipt = export_cases.export(workspace, export_cases.ExportRequest(kind, folder / "out.xml", receiver=to))
    assert not receipt.refused
    return (folder / "out.xml").read_bytes()


def answer(workspace, folder, xml, verdict, *codes):
    ids = found(xml, "/*/h:PORR_IN049016UV/h:id/@extension")
    text = acknowledgement(
        verdict, *((each, code, "Bad" * (code != "CA")) for each, code in zip(ids, codes, strict=False))
    )
    (path := folder / "answer.ack").write_text(text.replace('"B1"', f'"{found(xml, "/*/h:id/@extension")[0]}"'))
    summary = import_files.import_paths(workspace, [path])
    assert not summary.failures
    return summary


def standing(workspace, number=1):
    review = workspace.review(number)
    due = queue.lines(workspace, [number])[number].due
    return review.status.name, [each.receiver for each in deliveries.waiting(review)], due and str(due)


@pytest.mark.both_databases
def test_the_clock_runs_until_the_last_receiver_has_the_case(workspace, tmp_path):
    use(workspace, "mfds", "eudravigilance", "faers")
    signed(workspace, MILD)
    assert standing(workspace) == ("signed_off", ["mfds", "eudravigilance", "faers"], "2025-01-31")
    korean, european = export(workspace, tmp_path), export(workspace, tmp_path, "eudravigilance")
    answer(workspace, tmp_path, korean, "AA", "CA")
    assert answer(workspace, tmp_path, korean, "AA", "CA").skipped == 1
    assert standing(workspace) == ("signed_off", ["eudravigilance", "faers"], "2025-03-10")
    with pytest.raises(UserError, match="still due to MFDS"):
        export(workspace, tmp_path, "mfds")
    review = workspace.review(1)
    workspace.apply(review, status.submit(review, date.today(), None))
    assert standing(workspace) == ("submitted", [], None)
    answer(workspace, tmp_path, european, "AE", "CR")
    assert standing(workspace) == ("signed_off", ["eudravigilance"], "2025-03-10")
    assert deliveries.current(workspace.review(1), "eudravigilance").reason == "Bad"
    answer(workspace, tmp_path, export(workspace, tmp_path, "eudravigilance"), "AA", "CA")
    assert standing(workspace) == ("submitted", [], None)


@pytest.mark.parametrize("in_use", [(), ("mfds", "faers")])
@pytest.mark.parametrize("codes", [("CA", "CR", "CA"), ("CA", "CR"), ("CA",)])
def test_mfds_files_nothing_from_a_batch_with_a_fault(workspace, tmp_path, in_use, codes):
    use(workspace, *in_use)
    for number in range(3):
        signed(workspace, replace(CASE, id=f"A-{number}", narrative=f"Rash {number}."))
    summary = answer(workspace, tmp_path, export(workspace, tmp_path, "mfds"), "AE", *codes)
    assert [standing(workspace, number)[0] for number in (1, 2, 3)] == ["signed_off"] * 3
    assert len(summary.warnings) == 3 and "MFDS files nothing" in summary.warnings[-1]
    answer(workspace, tmp_path, export(workspace, tmp_path, "faers"), "AE", "CA", "CR")
    assert [standing(workspace, number)[1] for number in (1, 2)] == [["mfds"], ["mfds", "faers"]] or not in_use
    assert (standing(workspace)[0] == "submitted") == (not in_use)


def test_a_test_systems_answer_stops_no_clock(workspace, tmp_path):
    use(workspace, Account("faers", testing=True))
    signed(workspace, CASE)
    assert "as a test" in answer(workspace, tmp_path, export(workspace, tmp_path), "AA", "CA").warnings[0]
    assert standing(workspace) == ("signed_off", ["faers"], "2024-12-25")


def test_a_change_after_one_receiver_has_it_is_an_amendment_to_that_one_alone(workspace, tmp_path):
    use(workspace, "faers", "eudravigilance")
    review = signed(workspace, CASE)
    review = workspace.apply(review, status.submit(review, date.today(), "7", "faers"))
    with pytest.raises(UserError, match="Nullify it"):
        status.close(review, "invalid", workspace.reviewer)
    review = workspace.apply(
        review, form.set_fields(review, review.items["patient"][0], {"race": "Asian"}), "Told late"
    )
    review = workspace.apply(review, status.sign_off(review, workspace.reviewer))
    assert [deadlines.deadline_for(review, each).due for each in review.settings.accounts] == [None, date(2024, 12, 25)]
    assert [b"Told late" in export(workspace, tmp_path, to) for to in ("faers", "eudravigilance")] == [True, False]
    review = workspace.apply(review, status.revise(review, "nullification", "Error", workspace.reviewer), "Error")
    assert standing(workspace)[1] == ["faers"]
    assert any("Race" in (row.action or "") for row in workspace.history(1))


def test_a_follow_up_is_due_to_all_again_and_keeps_what_was_typed(workspace):
    use(workspace, "faers", "eudravigilance")
    import_records.store(workspace, [Record(CASE, "test", follows_up=True)])
    review = workspace.review(1)
    review = workspace.apply(review, form.set_fields(review, review.items["drugs"][0], {"device_lot": "L-1"}))
    for verb in (criteria.confirm, lambda each: status.sign_off(each, workspace.reviewer)):
        review = workspace.apply(review, verb(review))
    workspace.apply(review, status.submit(review, date.today(), None))
    import_records.store(workspace, [Record(replace(CASE, narrative="It came back."), "test", True)], "2024-12-20")
    assert standing(workspace)[:2] == ("to_review", ["faers", "eudravigilance"])
    assert workspace.review(1).case.drugs[0].regional == {"mfds_product": "201900001", "device_lot": "L-1"}


def test_a_case_from_abroad_or_one_that_is_excused_is_not_due(workspace):
    use(workspace, Account("eudravigilance", foreign="serious"), Account("faers", foreign="none"), "mfds")
    signed(workspace, MILD)
    grave = signed(workspace, replace(CASE, id="A-8", narrative="Another."))
    assert [standing(workspace, number)[1] for number in (1, 2)] == [["mfds"], ["eudravigilance", "mfds"]]
    grave = workspace.apply(grave, status.submit(grave, date.today(), None, "mfds"))
    grave = workspace.apply(grave, status.excuse(grave, "eudravigilance", True), "Not sold there")
    assert standing(workspace, 2) == ("submitted", [], None)
    workspace.apply(grave, status.excuse(grave, "eudravigilance", False))
    assert standing(workspace, 2) == ("signed_off", ["eudravigilance"], "2024-12-25")


def test_a_receivers_rules_are_left_before_sign_off_and_only_a_refusal_is_to_settle(workspace):
    uncoded = replace(CASE, drugs=(replace(CASE.drugs[0], regional={}, indication="gout"),))
    review = workspace.review(import_records.store(workspace, [Record(uncoded, "test")]).new[0])
    review = workspace.apply(review, criteria.confirm(review))
    assert not readiness.to_settle(readiness.what_is_left(review))
    use(workspace, "eudravigilance", "mfds")
    left = readiness.what_is_left(review := workspace.review(1))
    (code,) = readiness.to_settle(left)
    assert (code.field, code.ids) == ("mfds_product", tuple(review.items["drugs"][0].ids))
    assert "indication_code" in [each.field for each in left if each.level == "caution"]


@pytest.mark.parametrize(("to", "address"), [("faers", "ZZFDA"), ("eudravigilance", "EVHUMAN"), ("mfds", "MFDS-O-KR")])
def test_a_draft_is_addressed_with_no_settings(run, tmp_path, r3_schema, to, address):
    (letter := tmp_path / "letter.txt").write_text("A woman of 60 had a rash after warfarin.")
    where, out = ("-w", tmp_path / "new"), tmp_path / "out.xml"
    assert run("import", *where, "--no-analyse", "--no-encryption", letter)[0] == 0
    assert run("export", *where, "--format", "e2b-r3", "--draft", "--receiver", to, "-o", out)[0] == 0
    assert found(out.read_bytes(), "/*/h:receiver//@extension") == [address]
    r3_schema.assertValid(etree.parse(out))
    assert "only E2B(R3)" in run("export", *where, "--format", "e2b-r2", "--draft", "--receiver", to, "-o", out)[2]
