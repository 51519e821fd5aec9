import json
import random
from datetime import date, timedelta
from hashlib import sha256

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from openpyxl import load_workbook
from sqlalchemy.exc import DBAPIError

from app.assessment import PROFILES
from app.case.model import Case, Drug, Patient, Reaction, Report
from app.case.records import Record
from app.errors import UserError
from app.operations import analyse_cases, import_records, verify_workspace
from app.operations.export_audit_trail import export_trail
from app.review.verbs import form, status
from app.settings import Settings
from app.store import audit, queue, tables
from app.store.overview import overview
from app.store.workspace import Workspace
from inference.analysis import Quantity
from resources.translations.language import speaking

pytestmark = pytest.mark.both_databases


def stored(workspace, *texts):
    return import_records.store(
        workspace, [Record(Case("sheet", f"R{n}", text), "test") for n, text in enumerate(texts)]
    )


def tamper(workspace, statement):
    """As someone would who has the key, or owns the database."""
    with workspace.database.writing() as connection:
        for table in ("audit", "versions"):
            if workspace.shared:
                connection.exec_driver_sql(f"ALTER TABLE {table} DISABLE TRIGGER append_only")
            for verb in () if workspace.shared else ("update", "delete"):
                connection.exec_driver_sql(f"DROP TRIGGER {table}_no_{verb}")
        for each in statement.split(";"):
            connection.exec_driver_sql(each)


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migrations_make_the_tables_that_the_code_uses(workspace):
    # Alembic can compare neither the search index nor an index on an expression.
    apart = ("search", "cases_by_due", "cases_by_received", "cases_by_drugs", "cases_by_reactions")
    options = {"include_object": lambda _, name, *rest: not str(name).startswith(apart)}
    with workspace.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []


def test_a_newer_workspace_is_refused_and_left_alone(workspace):
    tamper(workspace, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer Caselight"):
        Workspace(workspace.place, create=True)
    with workspace.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == "9999"


@pytest.mark.parametrize("table", ["audit", "versions"])
@pytest.mark.parametrize("statement", ["DELETE FROM {}", "UPDATE {} SET number = number + 100"])
def test_the_trail_and_the_reports_only_grow(workspace, table, statement):
    stored(workspace, "Rash.")
    with pytest.raises(DBAPIError, match="append-only"), workspace.database.writing() as connection:
        connection.exec_driver_sql(statement.format(table))


def test_text_with_control_characters_comes_back_as_it_went_in(workspace):
    case = Case("sheet", "R\0", "Rash\0 and \x0b fever \U0001f600 'x' %s :a")
    seen = workspace.review(import_records.store(workspace, [Record(case, "odd\0.csv")]).new[0])
    seen = workspace.apply(seen, form.add_item(seen, "reactions", {"name": "ra\0sh"}), "why\0")
    assert (seen.imported, seen.case.reactions[0].name) == (case, "ra\0sh")
    assert queue.with_ids(workspace, ["R\0"]) == queue.matching(workspace, queue.QueueFilter(words="fever")) == [1]
    assert verify_workspace.verify(workspace) == []


def test_an_id_too_long_for_an_index_fails_its_report_alone(workspace):
    chance = random.Random(2)
    fits, long = ("".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(count)) for count in (500, 3000))
    cases = [Case("E2B", fits, ""), Case("E2B", long, ""), Case("E2B", "R", "", report=Report(worldwide_id=long))]
    summary = import_records.store(
        workspace, [Record(case, f"row {n}", follows_up=True) for n, case in enumerate(cases)]
    )
    assert queue.with_ids(workspace, [fits]) == summary.new
    assert [(each.origin, "id has more than 500" in each.cause) for each in summary.failures] == [
        ("row 1", True),
        ("row 2", True),
    ]


@pytest.mark.parametrize("order", queue.ORDERS)
def test_each_order_is_the_one_that_it_names(workspace, order):
    chance = random.Random(4)
    for number in range(40):
        report = Report(received=chance.choice([None, "2024-01-05", "2024-02"]), serious=chance.random() < 0.5)
        names = [chance.sample(["apixaban", "Bactrim", "codeine"], chance.randrange(2)) for _ in range(2)]
        case = Case(
            "sheet",
            f"{chance.randrange(300)}-{number}",
            "Rash.",
            report=report,
            patient=Patient(age=chance.choice([None, Quantity(9, "a"), Quantity(18, "mo"), Quantity(70, "a")])),
            drugs=tuple(Drug(name, role="suspect") for name in names[0]),
            reactions=tuple(map(Reaction, names[1])),
        )
        import_records.store(workspace, [Record(case, "test")], chance.choice([None, "2024-03-01", "2024-03-09"]))
    for number in chance.sample(range(1, 41), 12):
        review = workspace.apply(workspace.review(number), status.assign(chance.choice(["ann", "Ben"])))
        if number % 2:
            workspace.apply(review, status.close(review, "invalid", workspace.reviewer), "Empty")
    lines = list(queue.lines(workspace, range(1, 41)).values())
    key = {
        "risk": lambda line: -line.priority,
        "due": lambda line: (line.due or ("" if line.serious else "~"), -line.priority),
        "received": lambda line: [None, "2024-01-05", "2024-02"][::-1].index(line.received),
        queue.MOST_USEFUL: lambda line: 0,
        "id": lambda line: (len(line.source_id), line.source_id),
        "number": lambda line: line.case_number,
        "age": lambda line: ["18 months", "9 y", "70 y", ""].index(line.patient),
        "drugs": lambda line: (line.drugs or "~").lower(),
        "reactions": lambda line: (line.reactions or "~").lower(),
        "status": lambda line: (line.status == "closed", -line.priority),
        "assignee": lambda line: ((line.assignee or "~").lower(), -line.priority),
    }[order]
    for wanted in (queue.QueueFilter(order=order), queue.QueueFilter("to_review", serious=True, order=order)):
        kept = (e for e in lines if (e.serious and e.status == "to_review") or not wanted.serious)
        expected = sorted(kept, key=lambda e: (key(e), e.number))
        assert queue.matching(workspace, wanted) == [line.number for line in expected]
    backwards = queue.matching(workspace, queue.QueueFilter(order=order, reverse=True))
    assert backwards[::-1] == queue.matching(workspace, queue.QueueFilter(order=order))


@pytest.mark.parametrize(("lang", "adding", "importing"), [("ko", "추가", "가져오기"), ("fr", "ajouter", "importer")])
def test_the_trail_is_searched_by_the_words_that_it_shows(workspace, tmp_path, lang, adding, importing):
    seen = workspace.review(stored(workspace, "Rash.").new[0])
    workspace.apply(seen, form.add_item(seen, "reactions", {"name": "rash"}))
    with speaking(lang):
        added = workspace.history(audit.AuditFilter(seen.number, adding))
        imported = workspace.history(audit.AuditFilter(seen.number, importing))
        assert ({row.number for row in added}, {row.number for row in imported}) == ({3}, {2})
        assert export_trail(workspace, audit.AuditFilter(seen.number, adding), tmp_path / "trail.xlsx") == 1


def test_the_trail_is_filtered_and_exported_with_digests_that_anyone_can_check(workspace, tmp_path):
    seen = workspace.review(stored(workspace, "Rash.", "Fever.").new[0])
    workspace.apply(seen, form.add_item(seen, "reactions", {"name": "=rash"}), "=1+1")
    today = date.today()

    def found(**wanted):
        return sorted({row.number for row in workspace.history(audit.AuditFilter(**wanted))})

    assert (found(words="R0"), found(kinds=("import",)), found(words="1+1")) == ([2, 4], [2, 3], [4])
    assert found(since=today, until=today) == [1, 2, 3, 4]
    assert found(until=today - timedelta(1)) == found(since=today + timedelta(1)) == []
    assert export_trail(workspace, audit.AuditFilter(), tmp_path / "trail.jsonl") == 4
    digest = ""
    for entry in map(json.loads, (tmp_path / "trail.jsonl").read_text().splitlines()):
        *sealed, given = entry.values()
        digest = sha256(json.dumps([digest, *sealed], separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
        assert digest == given
    assert export_trail(workspace, audit.AuditFilter(kinds=("edit",)), tmp_path / "trail.xlsx") == 1
    cells = [cell for row in load_workbook(tmp_path / "trail.xlsx")["Audit"] for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    assert workspace.history(audit.AuditFilter())[0].action == "Export 1 entry of the audit trail to trail.xlsx"


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("UPDATE audit SET who = 'someone' WHERE number = 2", "Audit entry 2"),
        ("DELETE FROM audit WHERE number = 2", "Audit entry 3"),
        ("UPDATE audit SET number = 9 WHERE number = 2; UPDATE audit SET number = 2 WHERE number = 3", "entry 2"),
        ("DELETE FROM audit WHERE number = 3; DELETE FROM decisions", "last entries, from entry 3 on"),
        ("DELETE FROM audit", "last entries, from entry 1 on"),
        ("DELETE FROM decisions", "not as its audit trail says"),
        ("UPDATE versions SET record = replace(record, 'Rash', 'Well')", "not as its audit trail says"),
    ],
)
def test_verify_finds_tampering(workspace, script, fault):
    seen = workspace.review(stored(workspace, "Rash.").new[0])
    workspace.apply(seen, form.add_item(seen, "reactions", {"name": "rash"}))
    assert verify_workspace.verify(workspace) == []
    tamper(workspace, script)
    assert fault in verify_workspace.verify(workspace)[0]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("hemorragie", [1]),
        ("HÉMORRAGIE digestive", [1]),
        ("흑색변", [2]),
        ("100%", [3]),
        ("%", []),
        ("흑색", [2]),
        ("색변", [2]),
        ("digest", [1]),
        ('"NEAR(* -', []),
        ("_", []),
        ("' OR 1=1 --", []),
    ],
)
def test_search_takes_words_as_words_in_three_languages(workspace, words, found):
    stored(workspace, "Hémorragie digestive haute.", "흑색변으로 입원함.", "Oxygen at 100% was given.")
    assert queue.matching(workspace, queue.QueueFilter(words=words)) == found


def test_analysis_resumes_where_it_stopped_and_the_open_case_goes_first(workspace, analyser):
    stored(workspace, *(f"Rash on day {n} of amoxicillin." for n in range(30)))
    steps = analyse_cases.analyse(workspace, analyser)
    assert next(steps).kind == "triage"
    assert queue.counts(workspace, "stage") == {"triaged": 30}
    with Workspace(workspace.place) as again:
        steps = list(analyse_cases.analyse(again, analyser, lambda: 17))
    assert steps[0].numbers == (17,)
    assert sorted(number for step in steps for number in step.numbers) == list(range(1, 31))
    figures = overview(workspace)
    assert (figures.drugs, figures.completeness["Reaction"]) == ({"amoxicillin": 30}, (0, 1))


def test_deadlines_that_were_left_half_done_are_finished(workspace):
    import_records.store(workspace, [Record(Case("sheet", str(n), "Rash."), "test") for n in range(230)], "2024-03-01")
    with pytest.raises(ZeroDivisionError):
        workspace.change_settings(Settings(profile=PROFILES["Trials"]), lambda done, total: 1 / 0)
    assert not workspace.settings_applied
    workspace.change_settings(workspace.settings)
    assert {line.due for line in queue.lines(workspace, range(1, 231)).values()} == {"2024-03-08"}


def test_a_disk_that_fills_in_the_middle_of_an_import_says_what_was_stored(workspace, monkeypatch):
    if workspace.shared:
        pytest.skip("a server's disk cannot be filled from here")
    monkeypatch.setattr(import_records, "BATCH", 20)
    records = [Record(Case("sheet", f"R{n}", f"Rash on day {n}. " * 200), "test") for n in range(200)]

    def leave_room(pages):
        with workspace.database.writing() as connection:
            used = int(connection.exec_driver_sql("PRAGMA page_count").scalar())
            connection.exec_driver_sql(f"PRAGMA max_page_count = {used + pages}")

    leave_room(200)
    with pytest.raises(UserError, match="is full") as stopped:
        import_records.store(workspace, records)
    count = len(queue.matching(workspace, queue.QueueFilter()))
    assert count and f"{count} new cases" in str(stopped.value) and "Nothing was changed" not in str(stopped.value)
    leave_room(100_000)
    assert (len(import_records.store(workspace, records).new), verify_workspace.verify(workspace)) == (200 - count, [])
