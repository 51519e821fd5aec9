"""A case's way out of the workspace, and its receiver's answer."""

import zipfile
from datetime import date
from email.message import EmailMessage
from itertools import product
from typing import get_args, get_type_hints

import pytest
from lxml import etree
from msgspec.structs import replace

from app.case.gaps import LISTED, REASONS, GapLog
from app.case.model import Case, Code, Drug, Patient, Reaction, Report, Reporter
from app.case.problems import export_gap
from app.case.records import Record
from app.cli import cases as cases_commands
from app.errors import UserError
from app.operations import export_cases, import_files, import_records
from app.operations.export_formats import FORMATS
from app.operations.update_cases import AS_RECEIVED
from app.review.verbs import criteria, form, status
from app.store import audit
from app.store.workspace import Workspace
from tests.app.intake.test_documents import zipped

pytestmark = pytest.mark.both_databases

CASE = Case(
    "sheet",
    "A-7",
    "A rash after warfarin.",
    report=Report("spontaneous", day_zero="2024-03-10"),
    reporter=Reporter(qualification="physician", country="FR"),
    patient=Patient(sex="female"),
    reactions=(Reaction("rash", code=Code("MedDRA", "10000001", "Invented term", "27.0")),),
    drugs=(Drug("warfarin", "suspect"),),
)
ANSWER = """<ichicsrack><acknowledgment><messageacknowledgment><icsrmessagenumb>{batch}</icsrmessagenumb>
<transmissionacknowledgmentcode>{code}</transmissionacknowledgmentcode></messageacknowledgment><reportacknowledgment>
<safetyreportid>{id}</safetyreportid><reportacknowledgmentcode>{code}</reportacknowledgmentcode>
<errormessagecomment>Unknown substance</errormessagecomment></reportacknowledgment></acknowledgment></ichicsrack>"""


def signed(workspace, case=CASE):
    review = workspace.review(import_records.store(workspace, [Record(case, "test")]).new[0])
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


def export(workspace, target, kind="e2b-r3"):
    return export_cases.export(workspace, export_cases.ExportRequest(kind, target))


def test_a_final_file_holds_the_cases_that_pass_and_names_the_others(workspace, tmp_path, r3_schema):
    signed(workspace)
    study = signed(workspace, replace(CASE, id="A-8", report=replace(CASE.report, report_type="study")))
    receipt = export(workspace, tmp_path / "out.xml")
    r3_schema.assertValid(etree.parse(tmp_path / "out.xml"))
    assert [(name, gap.field) for _, name, gaps in receipt.refused for gap in gaps] == [("A-8", "study_type")]
    study = workspace.apply(study, form.set_fields(study, study.items["report"][0], {"study_type": "trial"}), "Asked")
    workspace.apply(study, status.sign_off(study, workspace.reviewer))
    assert len(export(workspace, tmp_path / "out.xml").written) == 2
    assert workspace.history(1)[0].action == "Export version 1 as E2B(R3) XML to out.xml for RECEIVER"


def test_a_case_keeps_the_id_that_it_was_first_sent_under(workspace, tmp_path):
    signed(workspace)
    first = export(workspace, tmp_path / "out.xml").written[0]["message_id"]
    workspace.change_settings(replace(workspace.settings, sender_id="RENAMED"))
    assert export(workspace, tmp_path / "out.xml").written[0]["message_id"] == first == "FR-SENDER-A-7-1"
    assert "FR-RENAMED" not in (tmp_path / "out.xml").read_text()


def test_a_final_file_that_the_users_schema_refuses_is_not_written(workspace, tmp_path):
    signed(workspace)
    (tmp_path / "other.xsd").write_text('<schema xmlns="http://www.w3.org/2001/XMLSchema"/>')
    (tmp_path / "out.xml").write_text("earlier")
    workspace.change_settings(replace(workspace.settings, schema=str(tmp_path / "other.xsd")))
    with pytest.raises(UserError, match="fails the schema"):
        export(workspace, tmp_path / "out.xml")
    assert (tmp_path / "out.xml").read_text() == "earlier"


@pytest.mark.parametrize(("code", "state"), [("01", "submitted"), ("02", "signed_off")])
def test_an_acknowledgement_stops_the_clock_only_when_it_accepts(workspace, tmp_path, code, state):
    signed(workspace)
    (sent,) = export(workspace, tmp_path / "out.xml", "e2b-r2").written
    batch = etree.parse(tmp_path / "out.xml").findtext(".//messagenumb")
    (tmp_path / "answer.xml").write_text(ANSWER.format(batch=batch, id=sent["message_id"], code=code))
    summary = import_files.import_paths(workspace, [tmp_path / "answer.xml"])
    assert (summary.updated, workspace.review(1).status.name) == (1, state)
    assert ("Unknown substance" in " ".join(summary.warnings)) == (code == "02")


@pytest.mark.parametrize("holder", ["inbox", "inbox/a.zip", "inbox/a.eml"])
def test_an_acknowledgement_is_found_inside_a_folder_zip_or_mail(workspace, tmp_path, holder):
    signed(workspace)
    (sent,) = export(workspace, tmp_path / "out.xml", "e2b-r2").written
    batch = etree.parse(tmp_path / "out.xml").findtext(".//messagenumb")
    answer, mail = ANSWER.format(batch=batch, id=sent["message_id"], code="01").encode(), EmailMessage()
    mail["Subject"] = "Gateway: your message was processed"
    mail.add_attachment(answer, "application", "xml", filename="answer.ack")
    contents = {"inbox/a.zip": zipped({"answer.xml": answer}), "inbox/a.eml": mail.as_bytes()}
    (tmp_path / "inbox").mkdir()
    (tmp_path / (holder if holder in contents else "inbox/answer.xml")).write_bytes(contents.get(holder, answer))
    summary = import_files.import_paths(workspace, [tmp_path / holder])
    assert (str(summary), workspace.review(1).status.name) == ("0 new, 1 updated, 0 skipped, 0 failed", "submitted")


def test_zipped_e2b_goes_in_and_its_follow_up_restarts_the_clock(workspace, tmp_path):
    review = signed(workspace)
    with Workspace(tmp_path / "receiver", create=True) as receiver:
        for latest in (None, "2024-04-02"):
            if latest:
                change = form.set_fields(review, review.items["report"][0], {"latest_information": latest})
                review = workspace.apply(review, change, "Follow-up")
                workspace.apply(review, status.sign_off(review, workspace.reviewer))
            export(workspace, tmp_path / "out.xml")
            with zipfile.ZipFile(tmp_path / "out.zip", "w") as packed:
                packed.write(tmp_path / "out.xml", "out.xml")
            assert import_files.import_paths(receiver, [tmp_path / "out.zip"], day_zero=AS_RECEIVED).failures == []
        report = receiver.review(1).case.report
    assert (report.day_zero, report.latest_information) == ("2024-03-10", "2024-04-02")


def test_a_file_that_the_users_schema_accepts_is_written(workspace, tmp_path, shared):
    signed(workspace)
    schema = next((shared / "e2b").rglob("MCCI_IN200100UV01.xsd"))
    workspace.change_settings(replace(workspace.settings, schema=str(schema)))
    assert "schema" not in {gap.element for gap in export(workspace, tmp_path / "out.xml").gaps}
    assert len(etree.parse(tmp_path / "out.xml").findall("{*}PORR_IN049016UV")) == 1


@pytest.mark.parametrize(
    "name", ["cases.sqlite", "CASES.sqlite-wal", "keys.json", "workspace.json", "backups/a/b.xml", "packs/x", "packs"]
)
def test_no_export_replaces_a_file_of_the_workspace(workspace, tmp_path, name):
    signed(workspace)
    (tmp_path / "link.xml").symlink_to(workspace.folder / name)
    for target in (workspace.folder / name, tmp_path / "link.xml"):
        with pytest.raises(UserError, match="belongs to the workspace"):
            export(workspace, target)
    assert export(workspace, workspace.folder / "out.xml").written
    assert export(workspace, tmp_path / "keys.json").written


def test_a_file_appears_only_once_the_workspace_knows_of_it(workspace, tmp_path, monkeypatch):
    def refuse(*_):
        raise UserError("The disk is full.")

    signed(workspace)
    monkeypatch.setattr(audit, "record", refuse)
    with pytest.raises(UserError, match="full"):
        export(workspace, tmp_path / "out.xml")
    assert not (tmp_path / "out.xml").exists()


def test_a_file_that_could_not_be_given_its_name_is_not_recorded(workspace, tmp_path, monkeypatch):
    def take_the_name(*arguments):
        (tmp_path / "out.xml").mkdir(exist_ok=True)
        record(*arguments)

    signed(workspace)
    record = audit.record
    monkeypatch.setattr(audit, "record", take_the_name)
    with pytest.raises(UserError, match="cannot be written"):
        export(workspace, tmp_path / "out.xml")
    with workspace.database.reading() as connection:
        *_, last = audit.entries_of(connection, [1])
    assert not last.event.action.name.startswith("export")
    assert not list(tmp_path.glob(".*"))


def test_too_many_cioms_forms_are_refused_before_any_is_read(workspace, tmp_path):
    with pytest.raises(UserError, match="at most"):
        export_cases.export(workspace, export_cases.ExportRequest("cioms", tmp_path / "out.pdf", True, range(10_001)))


def test_a_large_draft_counts_its_gaps_and_still_names_a_rare_one(workspace, tmp_path):
    uncoded = (replace(CASE, id=f"U{n}", reactions=(Reaction(f"rash {n}"), Reaction("itch"))) for n in range(150))
    study = replace(CASE, report=replace(CASE.report, report_type="study"))
    import_records.store(workspace, [Record(case, "test") for case in (*uncoded, study)])
    gaps = export_cases.export(workspace, export_cases.ExportRequest("e2b-r3", tmp_path / "out.xml", draft=True)).gaps
    assert (len(gaps), gaps.total) == (LISTED, 452)
    assert gaps.lines() == [
        "E.i.2.1b: Code the reaction in MedDRA. (300 times, first in U0, U1, U2)",
        "C.1.7: Say whether the case is expedited, or confirm its seriousness. (151 times, first in U0, U1, U2)",
        "C.5.4: A report from a study needs the study type. (Once, in A-7)",
    ]


def test_gaps_that_all_differ_take_bounded_room_and_hide_no_blocking_one():
    words = ("".join(letters) for letters in product("abcdefghij", repeat=3))
    gaps = GapLog(
        [*(export_gap("1", "notes", word, blocking=False) for word in words), export_gap("2", "notes", "Stop.")]
    )
    first, second, *rest = gaps.lines()
    assert (first, len(rest)) == ("notes: Stop. (Once, in 2)", REASONS)
    assert second.startswith("notes: Other reasons") and "950 times" in second


def test_the_command_offers_every_format():
    offered = get_args(get_args(get_type_hints(cases_commands.export, include_extras=True)["kind"])[0])
    assert offered == tuple(FORMATS)


def test_the_reason_for_a_nullification_is_de_identified_too(workspace, tmp_path):
    review = signed(workspace)
    review = workspace.apply(review, status.submit(review, date.today(), None))
    why = "Mrs Quillfeather never took it."
    workspace.apply(review, status.revise(review, "nullification", why, workspace.reviewer), why)
    export_cases.export(workspace, export_cases.ExportRequest("e2b-r3", tmp_path / "out.xml", True, redactions={}))
    written = (tmp_path / "out.xml").read_text("utf-8")
    assert "Mrs [name] never took it." in written and "Quillfeather" not in written
