"""Several reviewers in one workspace, and what only a server does."""

import os
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from app.case.model import Case
from app.case.records import Record
from app.errors import UserError
from app.operations import analyse_cases, import_records, reviewers, several_cases, verify_workspace
from app.review.actions import Action
from app.review.decisions import ReasonNeeded
from app.review.verbs import form, status
from app.store import audit, location, queue, schema_version, tables
from app.store.login import Locked, Login
from app.store.roles import Role
from app.store.workspace import Outdated, Workspace

PASSWORD = os.environ["CASELIGHT_PASSPHRASE"]
both = pytest.mark.both_databases
on_a_server = pytest.mark.parametrize("place", ["server"], indirect=True)


def stored(workspace, count=1):
    records = [Record(Case("sheet", f"R{n}", f"Rash on day {n} of amoxicillin."), "test") for n in range(count)]
    return import_records.store(workspace, records).new


def add(workspace, seen, name):
    return workspace.apply(seen, form.add_item(seen, "reactions", {"name": name}))


def url(place):
    return place.render_as_string()


@both
def test_the_later_of_two_reviewers_is_told_who_came_first(workspace, colleague):
    seen = workspace.review(*stored(workspace))
    add(colleague, colleague.review(1), "rash")
    for late in (lambda: add(workspace, seen, "fever"), lambda: workspace.undo(seen)):
        with pytest.raises(Outdated, match="ben changed this case first: “Add"):
            late()
    assert [reaction.name for reaction in workspace.review(1).case.reactions] == ["rash"]
    assert workspace.history(1)[0].who == "ben"


@both
def test_undoing_a_colleague_takes_a_reason(workspace, colleague):
    stored(workspace)
    add(colleague, colleague.review(1), "rash")
    with pytest.raises(ReasonNeeded, match="done by ben"):
        workspace.undo(workspace.review(1))
    undone, _ = workspace.undo(workspace.review(1), "Wrong case")
    with pytest.raises(UserError, match="who alone can redo"):
        workspace.redo(undone)


@both
def test_edits_made_at_the_same_moment_are_all_kept_or_refused(workspace, colleague):
    stored(workspace)

    def work(mine):
        kept = []
        for turn in range(15):
            try:
                add(mine, mine.review(1), name := f"{mine.reviewer} {turn}")
                kept.append(name)
            except Outdated:
                pass
        return kept

    with ThreadPoolExecutor() as pool:
        kept = [name for names in pool.map(work, (workspace, colleague)) for name in names]
    assert sorted(reaction.name for reaction in workspace.review(1).case.reactions) == sorted(kept)
    assert len(kept) >= 15 and verify_workspace.verify(workspace) == []


@both
def test_a_case_is_not_finished_on_a_view_from_before_its_analysis(workspace, colleague, analyser):
    seen = workspace.review(*stored(workspace))
    list(analyse_cases.analyse(colleague, analyser))
    with pytest.raises(Outdated, match="analysed anew"):
        workspace.apply(seen, status.close(seen, "invalid", workspace.reviewer), "No patient")
    assert workspace.review(1).status.name == "to_review"


@both
def test_two_reviewers_settings_are_merged_and_a_clash_is_told(workspace, colleague):
    seen = workspace.settings
    colleague.change_settings(replace(colleague.settings, sender_id="THEIRS"))
    workspace.change_settings(replace(seen, receiver_id="MINE"), seen=seen)
    with pytest.raises(UserError, match="just changed the setting “sender id”"):
        workspace.change_settings(replace(seen, sender_id="MINE"), seen=seen)
    assert (colleague.settings.sender_id, colleague.settings.receiver_id) == ("THEIRS", "MINE")


@both
def test_cases_are_assigned_and_found_by_their_reviewer(workspace, colleague):
    stored(workspace, 3)
    seen = workspace.review(2)
    workspace.apply(seen, status.close(seen, "invalid", workspace.reviewer), "No patient")
    several_cases.Batch(workspace, [1, 2], several_cases.assign(workspace, "ben")).run()
    assert sorted(queue.matching(colleague, queue.QueueFilter(assignee="ben"))) == [1, 2]
    assert queue.matching(colleague, queue.QueueFilter(assignee="")) == [3]
    assert workspace.review(2).status.name == "closed"
    with pytest.raises(UserError, match="eve is no reviewer"):
        several_cases.assign(workspace, "eve")


@both
def test_a_removed_reviewer_is_kept_out(workspace, colleague):
    assert set(workspace.database.reviewers()) == {workspace.reviewer, "ben"}
    colleague.close()
    reviewers.remove(workspace, "ben")
    with pytest.raises(UserError, match="reviewer"):
        Workspace(workspace.place, Login("ben", PASSWORD))
    with pytest.raises(UserError, match="yourself"):
        reviewers.remove(workspace, workspace.reviewer)


@both
def test_two_windows_store_each_analysis_once(workspace, colleague, analyser):
    stored(workspace, 20)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda mine: list(analyse_cases.analyse(mine, analyser)), (workspace, colleague)))
    with workspace.database.reading() as connection:
        made = Counter(map(tuple, connection.execute(select(tables.suggestions.c["case", "kind"]))))
    assert (len(made), set(made.values())) == (40, {1})


@on_a_server
def test_workstations_share_a_queue_and_take_over_from_one_that_fails(workspace, colleague, analyser, monkeypatch):
    stored(workspace, 40)
    list(zip(range(1), analyse_cases.analyse(workspace, analyser), strict=False))
    read, decide, together = Counter(), analyser.decide, threading.Barrier(2, timeout=60)

    def counted(reports):
        if len(read) < 2:
            together.wait()
        read.update(text for text, *_ in reports)
        return decide(reports)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(analyser, "decide", lambda reports: (_ for _ in ()).throw(KeyboardInterrupt))
        list(analyse_cases.analyse(workspace, analyser))
    monkeypatch.setattr(analyser, "decide", counted)
    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(lambda mine: list(analyse_cases.analyse(mine, analyser)), (workspace, colleague)))
    assert all(shares) and (len(read), set(read.values())) == (40, {1})
    assert queue.counts(workspace, "stage") == {"analysed": 40}


@on_a_server
def test_the_server_holds_reviewers_to_their_own_names_and_rights(workspace, colleague):
    with pytest.raises(UserError, match="add you as a reviewer"):
        Workspace(workspace.place, Login("eve", PASSWORD))
    with pytest.raises(UserError, match="may not do this"), colleague.database.writing() as connection:
        audit.record(connection, "ana", [audit.AuditEvent("site", Action.of("encrypt"))])
    reviewers.set_roles(workspace, "ben", list(Role))
    with pytest.raises(UserError, match="Only the account that made"):
        reviewers.add(colleague, "eve")
    with pytest.raises(UserError, match="no account named"):
        reviewers.add(workspace, 'x"; DROP TABLE cases; --')
    for login, cause in ((Login("ben"), "needs your password"), (Login("ben", "wrong"), "refuses that name")):
        with pytest.raises(Locked, match=cause):
            Workspace(workspace.place, login)


@pytest.fixture
def own_account(server):
    """Tests in other processes log in as ana, ben and eve meanwhile, so their passwords must stay."""
    name = f"caselight_test_{uuid4().hex}"
    server[0].execute(f"CREATE USER {name} PASSWORD '{PASSWORD}'")
    yield name
    server[0].execute(f"DROP USER {name}")


@on_a_server
def test_a_password_is_changed_and_never_stored_or_shown(own_account, workspace):
    reviewers.add(workspace, own_account, PASSWORD)
    with Workspace(workspace.place, Login(own_account, PASSWORD)) as theirs:
        reviewers.change_passphrase(theirs, secret := "an'other %s pass")
    with Workspace(workspace.place.set(username=own_account, password=secret), Login()) as again:
        again.change_settings(replace(again.settings, device="gpu"))
        shown = [again.name, location.without_password(again.place), *map(str, again.history(audit.AuditFilter()))]
    shown += [path.read_text() for path in again.folder.iterdir()]
    assert again.reviewer == own_account and not any("other" in each for each in shown)


def test_a_server_that_has_another_computer_s_name_must_prove_it(empty_database):
    elsewhere = empty_database.set(host="server.invalid", query={"hostaddr": empty_database.host})
    with pytest.raises(UserError, match=r"cannot be used.*(SSL|certificate)"):
        Workspace(elsewhere, create=True)


@on_a_server
def test_each_workstation_keeps_its_own_device(workspace, colleague, tmp_path):
    colleague.folder = tmp_path
    assert (workspace.settings.device, colleague.settings.device) == ("cpu", "auto")
    assert colleague.settings.organisation == "Test Hospital"


@on_a_server
def test_a_lost_connection_is_told_plainly_and_made_again(workspace, server):
    stored(workspace)
    end = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s"
    with pytest.raises(UserError, match=r"connection to .* was lost"), workspace.recording(Action.of("encrypt")):
        server[0].execute(end, [workspace.place.database])
    assert add(workspace, workspace.review(1), "rash").revision == 1
    assert not workspace.history(audit.AuditFilter(words="Never stored"))


def test_one_command_copies_a_workspace_to_the_server_and_another_back(
    run, workspace, analysed, empty_database, tmp_path, monkeypatch
):
    add(workspace, analysed("Hémorragie digestive sous warfarine. 흑색변으로 입원함."), "melena")
    assert run("export", "-w", workspace.place, "--format", "xlsx", "--draft", "-o", tmp_path / "a.xlsx")[0] == 0
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert run("copy", "-w", workspace.place, url(empty_database))[1].startswith("1 case copied")
    assert "holds cases already" in run("copy", "-w", workspace.place, url(empty_database))[2]
    assert run("export", "-w", url(empty_database), "--format", "xlsx", "--draft", "-o", tmp_path / "b.xlsx")[0] == 0
    assert run("copy", "-w", url(empty_database), tmp_path / "back")[0] == 0
    for place in (empty_database, tmp_path / "back"):
        with Workspace(place) as copied:
            assert replace(copied.review(1).settings, device="cpu") == copied.settings == workspace.settings
            assert copied.review(1).case == workspace.review(1).case
            assert copied.review(1).extraction == workspace.review(1).extraction
            assert copied.history(1)[1:] == workspace.history(1)
            assert queue.matching(copied, queue.QueueFilter(words="hemorr 색변")) == [1]
            assert verify_workspace.verify(copied) == []


def test_a_server_is_migrated_only_when_asked_and_another_program_s_database_never(run, empty_database, monkeypatch):
    migrate = schema_version.migrate
    with monkeypatch.context() as patch:
        patch.setattr(schema_version, "migrate", lambda connection: migrate(connection, "0001"))
        location.connect(empty_database, Login("ana", PASSWORD), create=True).close()
    assert "older format. Back it up" in run("verify", "-w", url(empty_database))[2]
    assert run("upgrade", "-w", url(empty_database))[0] == run("verify", "-w", url(empty_database))[0] == 0
    with Workspace(empty_database) as made, made.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE audit RENAME TO payroll")
    with pytest.raises(UserError, match="holds something else"):
        Workspace(empty_database, create=True)


@pytest.mark.parametrize("typed", ["mysql://ana:hunter2@server/db", "postgresql://ana:hunter2@server:x/db"])
def test_a_wrong_address_is_refused_without_repeating_it(run, typed):
    code, _, errors = run("verify", "-w", typed)
    assert code and "looks like postgresql://" in errors and "hunter2" not in errors
