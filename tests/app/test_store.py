import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.assessment import PROFILES
from app.case.model import Case
from app.errors import UserError
from app.intake.records import Record
from app.review.verbs import form
from app.settings import Settings
from app.store import analysing, importing, queue, tables, verifying
from app.store.overview import overview
from app.store.workspace import Outdated, Workspace


def stored(workspace, *texts):
    return importing.store(workspace, [Record(Case("sheet", f"R{n}", text), "test") for n, text in enumerate(texts)])


def tamper(workspace, script):
    with closing(sqlite3.connect(workspace.folder / "cases.sqlite")) as connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        connection.executescript(script)


def test_the_migrations_make_the_tables_that_the_code_uses(workspace):
    with workspace.database.reading() as connection:
        assert (
            compare_metadata(
                MigrationContext.configure(
                    connection, opts={"include_name": lambda name, *_: not str(name).startswith("search")}
                ),
                tables.metadata,
            )
            == []
        )


def test_a_newer_or_damaged_workspace_is_refused_and_left_alone(workspace, tmp_path):
    tamper(workspace, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer Caselight"):
        Workspace(workspace.folder)
    (tmp_path / "cases.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="damaged"):
        Workspace(tmp_path, create=True)
    assert (tmp_path / "cases.sqlite").read_bytes() == b"not a database" * 100


def test_an_edit_on_an_old_view_is_refused(workspace):
    seen = workspace.review(importing.new_case(workspace))
    workspace.apply(seen, form.add_item(seen, "reactions", {"name": "rash"}))
    with pytest.raises(Outdated):
        workspace.apply(seen, form.add_item(seen, "reactions", {"name": "fever"}))
    assert [reaction.name for reaction in workspace.review(seen.number).case.reactions] == ["rash"]


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("UPDATE audit SET who = 'someone' WHERE number = 2", "Audit entry 2"),
        ("DELETE FROM audit WHERE number = 2", "Audit entry 3"),
        ("DELETE FROM decisions", "not as its audit trail says"),
        ("UPDATE versions SET record = replace(record, 'Rash', 'Well')", "not as its audit trail says"),
    ],
)
def test_verify_finds_tampering(workspace, script, fault):
    seen = workspace.review(stored(workspace, "Rash.").new[0])
    workspace.apply(seen, form.add_item(seen, "reactions", {"name": "rash"}))
    assert verifying.verify(workspace) == []
    tamper(workspace, script)
    assert fault in verifying.verify(workspace)[0]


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
    assert queue.matching(workspace, queue.Filter(words=words)) == found


def test_analysis_resumes_where_it_stopped_and_the_open_case_goes_first(workspace, analyser):
    stored(workspace, *(f"Rash on day {n} of amoxicillin." for n in range(30)))
    steps = analysing.analyse(workspace, analyser)
    assert next(steps).kind == "triage"
    assert queue.counts(workspace, "stage") == {"triaged": 30}
    with Workspace(workspace.folder) as again:
        steps = list(analysing.analyse(again, analyser, lambda: 17))
    assert steps[0].numbers == (17,)
    assert sorted(number for step in steps for number in step.numbers) == list(range(1, 31))
    figures = overview(workspace)
    assert (figures.drugs, figures.completeness["Reaction"]) == ({"amoxicillin": 30}, (0, 1))


def test_deadlines_that_were_left_half_done_are_finished(workspace):
    importing.store(workspace, [Record(Case("sheet", str(n), "Rash."), "test") for n in range(230)], "2024-03-01")
    with pytest.raises(ZeroDivisionError):
        workspace.change_settings(Settings(profile=PROFILES["Trials"]), lambda done, total: 1 / 0)
    assert not workspace.settings_applied
    workspace.change_settings(workspace.settings)
    assert {line.due for line in queue.lines(workspace, range(1, 231)).values()} == {"2024-03-08"}
