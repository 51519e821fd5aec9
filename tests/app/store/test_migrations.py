"""A workspace of the last release, with the files that it imported."""

import json
import sqlite3
import zipfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest
from sqlalchemy import select

from app.case.model import Case, Code, Drug, Patient, Reaction
from app.case.records import Record
from app.intake.columns import SECTION_OF
from app.intake.files import ImportOptions
from app.operations import import_files, import_records, verify_workspace
from app.operations.coding import Coder
from app.operations.export_audit_trail import export_trail
from app.progress import no_progress
from app.settings import LabelledReaction, Product
from app.store import audit, location, queue, schema_version, tables
from app.store.login import Login
from app.store.report_identity import text_key
from app.store.workspace import Workspace

FIXTURE = Path(__file__).parents[1] / "formats" / "imports" / "0002.zip"


@pytest.fixture
def upgraded(tmp_path):
    with zipfile.ZipFile(FIXTURE) as archive:
        archive.extractall(tmp_path)
    with Workspace(tmp_path / "workspace") as workspace:
        yield workspace
        assert verify_workspace.verify(workspace) == []


def cases(workspace):
    return [review.case for review in queue.reviews(workspace, range(1, 8))]


def test_its_cases_keep_their_values(upgraded, tmp_path):
    assert cases(upgraded) == msgspec.json.decode((tmp_path / "expected.json").read_bytes(), type=list[Case])
    assert ("field drugs.0 name", "ramipril", "drug 1") in [row[5:8] for row in upgraded.history(1)]


def test_its_labels_become_products_and_its_dictionary_goes_on_coding(tmp_path):
    with zipfile.ZipFile(FIXTURE) as archive:
        archive.extractall(tmp_path)
    terms = [["Nausea", "19000001", [], "19000001"]]
    stored = {
        "settings": {"labels": [{"drug": "Warfarin", "version": v, "reactions": ["nausea", "odd"]} for v in "12"]},
        "dictionary/reaction/MedDRA (English)": {
            "name": "MedDRA (English)",
            "kind": "reaction",
            "version": "26.0",
            "meddra": "26.0",
            "terms": terms,
        },
        "code/reaction/off colour": {"system": "MedDRA", "code": "19000001", "term": "Nausea", "version": "25.0"},
    }
    with closing(sqlite3.connect(tmp_path / "workspace/cases.sqlite")) as old, old:
        old.executemany("REPLACE INTO site VALUES (?, ?)", [(key, json.dumps(each)) for key, each in stored.items()])
    nausea = Code("MedDRA", "19000001", "Nausea", "26.0", "19000001")
    with Workspace(tmp_path / "workspace") as workspace:
        reactions = (LabelledReaction("nausea", nausea), LabelledReaction("odd"))
        assert workspace.settings.products == (Product(("Warfarin",), label_version="2", reactions=reactions),)
        import_records.store(workspace, [Record(Case("text", "N", "Ill.", reactions=(Reaction("nausea"),)), "test")])
        (coder := Coder(workspace)).catch_up()
        assert workspace.review(*queue.with_ids(workspace, ["N"])).case.reactions[0].code == nausea
        assert coder.candidates("reaction", "Off colour")[0] == nausea


def test_its_trail_still_says_whether_a_dose_was_for_one_administration(tmp_path):
    with zipfile.ZipFile(FIXTURE.parents[1] / "0002.zip") as archive:
        archive.extractall(tmp_path)
    with Workspace(tmp_path / "workspace", Login(passphrase="a passphrase for tests")) as workspace:
        doses = [row.new for row in workspace.history(1) if "type: dose" in (row.new or "")]
    assert doses and all("basis: " in each for each in doses)


def test_its_deadlines_are_worked_out_anew(upgraded):
    assert not upgraded.settings_applied
    upgraded.apply_settings(no_progress)
    assert [line.due for line in queue.lines(upgraded, [1, 2]).values()] == ["2024-04-30", "2024-05-17"]


def test_its_cases_can_be_ranked_by_their_drugs(upgraded):
    upgraded.apply_settings(no_progress)
    with upgraded.database.reading() as connection:
        query = select(tables.findings.c.main_drug).where(tables.findings.c.case == 1)
        assert connection.scalar(query) == "drug 1"


def test_its_files_add_only_the_patients_that_it_dropped_or_merged(upgraded, tmp_path):
    before = cases(upgraded)
    summary = import_files.import_paths(upgraded, sorted((tmp_path / "files").iterdir()), day_zero="2024-06-01")
    assert (summary.updated, summary.skipped, cases(upgraded)) == (0, 8, before)
    assert [upgraded.review(number).case.id for number in summary.new] == [f"{before[3].id}-2", "0071"]
    assert import_files.import_paths(upgraded, [tmp_path / "files"]).skipped == 10


def test_a_date_order_completes_its_cases_and_changes_nothing_else(upgraded, tmp_path):
    summary = import_files.import_paths(
        upgraded, sorted((tmp_path / "files").glob("[ab].csv")), ImportOptions(date_order="dmy")
    )
    first, _, third, *_ = cases(upgraded)
    assert (summary.new, summary.updated, first.report.onset, third.report.onset) == ([], 2, "2023-07-06", "2023-03-02")
    assert (first.drugs[0].name, first.drugs[0].role, first.notes) == ("drug 1", "suspect", {"Role": "Concomitant"})


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.csv", "06/07/2023", "25/07/2023"),
        ("a.csv", ".5 mg", "5 g"),
        (
            "a.csv",
            "Narrative\nS1,06/07/2023,ramipril,Concomitant,.5 mg,A cough.",
            "Narrative,Outcome\nS1,06/07/2023,ramipril,Concomitant,.5 mg,A cough.,Fatal",
        ),
        ("b.csv", "15", "16"),
        ("b.csv", "fainting", "seizure"),
        ("VAERSDATA.csv", ",,33", ",51,33"),
    ],
)
def test_a_file_that_has_changed_since_is_not_skipped(upgraded, tmp_path, name, old, new):
    path = tmp_path / "files" / name
    path.write_text(path.read_text().replace(old, new))
    summary = import_files.import_paths(upgraded, [path])
    assert len(summary.new) + summary.updated == 1


def test_a_new_version_replaces_all_that_its_sender_sent_before(upgraded, tmp_path):
    path = tmp_path / "files" / "e2.xml"
    path.write_text(path.read_text().replace("version>2", "version>3").replace("Cramp", "Tetany"))
    assert import_files.import_paths(upgraded, [path]).updated == 1
    case = upgraded.review(6).case
    assert [part.name for part in (*case.reactions, *case.drugs)] == ["Acne", "Tetany", "lithium", "bumetanide"]


def test_a_teams_reviewers_can_import_after_the_upgrade(empty_database, monkeypatch, run):
    migrate, ana = schema_version.migrate, Login.from_environment()
    with monkeypatch.context() as patch:
        patch.setattr(schema_version, "migrate", lambda connection: migrate(connection, "0002"))
        database = location.connect(empty_database, ana, create=True)
    with database.writing() as connection:
        connection.exec_driver_sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ben")
    database.close()
    assert run("upgrade", "-w", empty_database.render_as_string())[0] == 0
    with Workspace(empty_database, Login("ben", ana.passphrase)) as theirs:
        import_records.store(theirs, [Record(Case("sheet", "1", "Rash."), "test", raw="cells")])
        with theirs.database.reading() as connection:
            assert connection.scalars(select(tables.report_keys.c.key)).all() == ["cells"]


def test_rows_that_it_stored_apart_or_with_concomitants_as_text_are_known_again(workspace, tmp_path):
    stored = [
        ("Row-00000000A1", "lithium", "tremor", {SECTION_OF["other_medicines"]: "senna"}),
        ("Row-00000000A2", "ibuprofen", "ataxia", {}),
    ]
    for number, (id, drug, reaction, sections) in enumerate(stored, 1):
        parts = {"drugs": (Drug(drug, role="suspect"),), "reactions": (Reaction(reaction),)}
        case = Case("sheet", id, "", sections=sections, patient=Patient(record_number="991"), **parts)
        import_records.store(workspace, [Record(case, origin := f"ward.csv, row {number + 1}")])
        with workspace.database.writing() as connection:
            key = text_key("sheet", id, "", origin)
            connection.execute(tables.report_keys.insert(), {"key": key, "case": number, "version": 1})

    def new_cases(concomitant, outcome):
        rows = f"991,lithium,{concomitant},tremor,\n991,ibuprofen,,ataxia,{outcome}"
        (tmp_path / "ward.csv").write_text(f"MRN,Drug,Concomitant drug,Reaction,Outcome\n{rows}")
        return len(import_files.import_paths(workspace, [tmp_path / "ward.csv"], ImportOptions(), None).new)

    assert [new_cases("senna", ""), new_cases("digoxin", ""), new_cases("senna", "Fatal")] == [0, 1, 1]


def test_its_audit_trail_goes_on_in_one_chain_that_anyone_can_check(upgraded, tmp_path):
    sentence = upgraded.history(1)[0].action
    assert upgraded.undo(upgraded.review(1), "A slip")[1] == f"Undo: {sentence}" == upgraded.history(1)[0].action
    export_trail(upgraded, audit.AuditFilter(), tmp_path / "trail.jsonl")
    entries, digest = list(map(json.loads, (tmp_path / "trail.jsonl").read_bytes().splitlines())), ""
    assert "command" not in entries[0] and json.loads(entries[-1]["command"])["name"] == "undo"
    for *sealed, given in map(dict.values, entries):
        digest = sha256(msgspec.json.encode([digest, *sealed])).hexdigest()
        assert digest == given
