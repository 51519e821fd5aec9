"""ana administers and processes, ben is a medical reviewer, and eve a processor."""

import json
import random
from contextlib import suppress
from datetime import date

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook

from app.case.model import Drug, Patient, Reaction
from app.case.records import Record
from app.errors import UserError
from app.export.cioms_boxes import box_contents
from app.operations import (
    back_up,
    copy_workspace,
    export_cases,
    import_records,
    reviewers,
    several_cases,
    verify_workspace,
)
from app.review import approval
from app.review.actions import Action
from app.review.decisions import Approval, Change
from app.review.verbs import criteria, form, status
from app.store import queue, roles, site
from app.store.local import replacement
from app.store.login import Locked, Login
from app.store.roles import Role
from app.store.workspace import Outdated, Workspace
from tests.app.operations.test_export_cases import CASE
from tests.conftest import PASSPHRASE

PROCESSOR, MEDICAL, ADMINISTRATOR = Role
SERIOUS = replace(CASE, id="S-1", seriousness={"hospitalisation": True}, patient=Patient(sex="male"))


@pytest.fixture
def ana(place):
    with Workspace(place, Login("ana", PASSPHRASE), create=True) as made:
        made.change_settings(replace(made.settings, organisation="Site", device="cpu"))
        yield made


@pytest.fixture
def workspace(ana):
    return ana


@pytest.fixture
def ben(ana):
    reviewers.add(ana, "ben", PASSPHRASE, [MEDICAL])
    reviewers.set_approval(ana, "all")
    with Workspace(ana.place, Login("ben", PASSPHRASE)) as theirs:
        yield theirs


@pytest.fixture
def eve(ana):
    reviewers.add(ana, "eve", PASSPHRASE)
    with Workspace(ana.place, Login("eve", PASSPHRASE)) as theirs:
        yield theirs


def ready(workspace, case=CASE):
    review = workspace.review(import_records.store(workspace, [Record(case, "test", follows_up=True)]).new[0])
    return confirm(workspace, review)


def confirm(workspace, review):
    return workspace.apply(review, criteria.confirm(review))


def sign(workspace, review):
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


def edit(workspace, review, initials="AB"):
    change = form.set_fields(review, review.items["patient"][0], {"initials": initials})
    return workspace.apply(review, change, "A correction")


def exported(workspace, target, numbers=None, kind="xlsx"):
    return export_cases.export(workspace, export_cases.ExportRequest(kind, target, numbers=numbers))


@pytest.mark.both_databases
def test_a_case_is_sent_back_put_right_approved_and_only_then_exported(ana, ben, eve, tmp_path):
    review, target = sign(eve, ready(eve)), tmp_path / "out.xlsx"
    assert (review.status.name, queue.lines(eve, [1])[1].due) == ("awaiting_approval", "2024-06-08")
    for kind in ("e2b-r3", "e2b-r2", "xlsx", "cioms", "annotations"):
        assert exported(eve, target, [1], kind).refused[0][2][0].message == "It awaits approval."
    with pytest.raises(UserError, match="still await approval"):
        exported(eve, target)
    with pytest.raises(UserError, match="Only a case that is signed off"):
        status.submit(review, date.today(), None)
    assert not target.exists()

    def waiting(**wanted):
        return [queue.matching(each, queue.QueueFilter(**wanted)) for each in (ben, eve)]

    assert (waiting(to_approve=True), waiting(sent_back=True)) == ([[1], []], [[], []])
    with pytest.raises(UserError, match="Say what"):
        ben.send_back(review, " ")
    review = ben.send_back(review, "The initials are missing.")
    assert (waiting(to_approve=True), waiting(sent_back=True)) == ([[], []], [[], [1]])
    review = sign(eve, eve.comment(edit(eve, review), "Added."))
    assert waiting(sent_back=True) == [[], []]
    review = ben.approve(review, PASSPHRASE, "Thanks.")
    assert (review.status.by, review.status.approval.by, review.status.approval.meaning) == ("eve", "ben", "release")
    assert [(each.by, each.step) for each in approval.comments(review)] == [
        ("ben", "send_back"),
        ("eve", None),
        ("ben", "approve"),
    ]
    assert (ben.history(1)[0].who, ben.history(1)[0].action) == ("ben", "Approve: the case is reviewed and may be sent")
    assert len(exported(eve, target).written) == 1
    row = dict(zip(*load_workbook(target)["Cases"].values, strict=True))
    assert (row["Signed by"], row["Approved by"]) == ("eve", "ben") and row["Approved at (UTC)"]
    outgoing = export_cases.outgoing_case(review)
    assert "Approved by ben" in box_contents(outgoing, review.settings).texts["25"]
    assert eve.apply(review, status.submit(review, date.today(), None)).status.approval == review.status.approval
    assert not verify_workspace.verify(ana)


@pytest.mark.both_databases
def test_only_another_person_with_the_role_and_their_own_passphrase_approves(ana, ben, eve):
    review = sign(ana, ready(ana))
    for person, cause in ((ana, "You signed this case"), (eve, "Only a medical reviewer")):
        with pytest.raises(UserError, match=cause):
            person.approve(review, PASSPHRASE)
        with pytest.raises(UserError, match=cause):
            person.send_back(review, "No.")
    for typed in ("", "not the passphrase"):
        with pytest.raises(Locked):
            ben.approve(review, typed)
    for kind in ("edit", "approval"):
        with pytest.raises(UserError, match=r"Nothing was changed|passphrase"):
            ben.apply(review, approval.approve(review, "ben", ""), kind=kind)
    reviewers.set_roles(ana, "ben", [PROCESSOR])
    with pytest.raises(UserError, match="Only a medical reviewer"):
        ben.approve(review, PASSPHRASE)
    assert ana.review(1) == review


def test_nobody_signs_or_comments_under_another_name(ana):
    review = ready(ana)
    for change in (
        status.sign_off(review, "ben"),
        status.close(review, "invalid", "ben"),
        approval.add_comment(review, "ben", "Fine."),
    ):
        with pytest.raises(UserError, match="signed in"):
            ana.apply(review, change, "A reason")
    assert sign(ana, review).status.name == "signed_off"


def test_a_status_that_skips_the_approval_is_refused(ben, eve):
    review = sign(eve, ready(eve))
    for forged in (
        replace(review.status, name="signed_off"),
        replace(review.status, name="submitted"),
        replace(review.status, name="signed_off", approval=Approval("ben", review.status.at, "release")),
    ):
        with pytest.raises(UserError, match="approval"):
            eve.apply(review, Change(Action.of("sign_off"), {"status": forged}))


def test_an_edit_or_a_follow_up_takes_the_approval_and_undo_does_not_bring_it_back(ben, eve):
    review = ben.approve(sign(eve, ready(eve)), PASSPHRASE)
    with pytest.raises(UserError, match="nothing to undo"):
        eve.undo(review, "A reason")
    review = edit(eve, review)
    assert (review.status.name, review.status.approval) == ("to_review", None)
    with pytest.raises(UserError, match="restores an approval"):
        eve.undo(review, "A reason")
    for place, approved in enumerate((False, True)):
        review = sign(eve, confirm(eve, review))
        review = ben.approve(review, PASSPHRASE) if approved else review
        import_records.store(eve, [Record(replace(CASE, narrative=f"It was worse on day {place}."), "test", True)])
        review = eve.review(1)
        assert review.status.name == "to_review"


def test_an_approval_is_of_the_case_that_the_approver_saw(ben, eve):
    seen = sign(eve, ready(eve))
    sign(eve, edit(eve, seen))
    with pytest.raises(Outdated):
        ben.approve(seen, PASSPHRASE)


def test_the_serious_rule_also_takes_a_case_that_was_lowered_or_nullified(ana, ben, eve):
    reviewers.set_approval(ana, "serious")
    assert sign(eve, ready(eve)).status.name == "signed_off"
    serious = sign(eve, ready(eve, SERIOUS))
    assert serious.status.name == "awaiting_approval"
    lowered = ready(eve, replace(SERIOUS, id="S-2"))
    ruled_out = lowered.decisions["criterion/hospitalisation"] | {"applies": False, "overrules": True, "reactions": []}
    lowered = eve.apply(lowered, Change(Action.of("reopen"), {"criterion/hospitalisation": ruled_out}))
    assert not any(lowered.case.seriousness.values()) and sign(eve, lowered).status.name == "awaiting_approval"
    serious = ben.approve(serious, PASSPHRASE)
    serious = eve.apply(serious, status.submit(serious, date.today(), None))
    serious = eve.apply(serious, status.revise(serious, "nullification", "A copy", "eve"), "A copy")
    assert serious.status.name == "awaiting_approval"
    assert ben.approve(serious, PASSPHRASE).status.approval.meaning == "nullification"


def test_a_sign_off_from_before_the_rule_stands_but_is_not_redone_or_made_on_an_old_view(ana, ben, eve, tmp_path):
    reviewers.set_approval(ana, "none")
    sign(eve, ready(eve))
    undone, _ = eve.undo(sign(eve, ready(eve, SERIOUS)), "A mistake")
    stale = ready(eve, replace(CASE, id="A-8"))
    reviewers.set_approval(ana, "all")
    with pytest.raises(UserError, match="needs a second person"):
        eve.redo(eve.review(undone.number))
    with pytest.raises(Outdated, match="which cases need approval"):
        sign(eve, stale)
    assert [each["case"] for each in exported(eve, tmp_path / "out.xlsx").written] == [1]


def test_several_cases_at_once_await_approval_too(ben, eve, suggested):
    listed = {"drugs": (Drug("warfarin", "suspect"),), "reactions": (Reaction("rash"),), "patient": CASE.patient}
    review = suggested("A mild rash.", reporter=CASE.reporter, **listed)
    batch = several_cases.Batch(eve, [review.number], several_cases.sign_off(eve, 0.9, False, True, False)).run()
    assert not batch.left_out and eve.review(review.number).status.name == "awaiting_approval"


@pytest.mark.parametrize("seed", range(2))
def test_no_run_of_commands_makes_a_case_final_without_a_second_person(ana, ben, eve, seed):
    chance, review, approved = random.Random(seed), ready(eve), []
    steps = (
        lambda who, review: sign(who, review if review.seriousness_confirmed else confirm(who, review)),
        lambda who, review: approved.append(who.approve(review, PASSPHRASE).status.signed),
        lambda who, review: edit(who, review, chance.choice("ABC")),
        lambda who, review: who.send_back(review, "No."),
        lambda who, review: who.undo(review, "Why"),
        lambda who, review: who.redo(review),
        lambda who, review: who.apply(review, status.reopen(review), "Why"),
        lambda who, review: who.apply(review, status.submit(review, date.today(), None)),
        lambda who, review: who.apply(review, status.close(review, "invalid", who.reviewer), "Why"),
        lambda who, review: who.apply(review, status.revise(review, "nullification", "Why", who.reviewer), "Why"),
    )
    for _ in range(150):
        with suppress(UserError):
            chance.choices(steps, [3, 4, 1, 1, 3, 3, 1, 1, 1, 1])[0](chance.choice((ana, ben, eve)), review)
        if (now := (review := ana.review(1)).status).is_final:
            assert now.approval.by not in (now.by, "eve") and now.signed in approved
    assert approved and not verify_workspace.verify(ana)


@pytest.mark.both_databases
def test_only_an_administrator_changes_reviewers_roles_and_the_rule(ana, ben, eve, tmp_path):
    with Workspace(tmp_path / "copy", create=True) as target:
        for attempt in (
            lambda: reviewers.add(ben, "max", PASSPHRASE),
            lambda: reviewers.remove(ben, "eve"),
            lambda: reviewers.set_roles(ben, "ben", roles.ALL),
            lambda: reviewers.set_approval(ben, "none"),
            lambda: ben.change_settings(replace(ben.settings, approval="serious")),
            lambda: copy_workspace.copy(ben, target),
        ):
            with pytest.raises(UserError, match=r"Only an administrator can do this\. Ask ana\."):
                attempt()
        assert reviewers.team(ana) == {"ana": roles.ALL, "ben": {MEDICAL}, "eve": {PROCESSOR}}
        ben.change_settings(replace(ben.settings, organisation="Another"))
        copy_workspace.copy(ana, target)
        reviewers.add(target, "ben", PASSPHRASE)
        assert reviewers.team(target) == {target.reviewer: roles.ALL, "ben": {MEDICAL}}
        assert target.settings.approval == "all" and not verify_workspace.verify(target)


@pytest.mark.both_databases
def test_an_administrator_and_an_approver_always_remain(ana, ben):
    with pytest.raises(UserError, match="needs an administrator"):
        reviewers.set_roles(ana, "ana", [PROCESSOR])
    with pytest.raises(UserError, match="cannot remove yourself"):
        reviewers.remove(ana, "ana")
    reviewers.set_roles(ana, "ana", [PROCESSOR, ADMINISTRATOR])
    for attempt in (lambda: reviewers.remove(ana, "ben"), lambda: reviewers.set_roles(ana, "ben", [PROCESSOR])):
        with pytest.raises(UserError, match="Nobody would be left to approve"):
            attempt()
    reviewers.set_roles(ana, "ben", roles.ALL)
    if ana.shared:
        with pytest.raises(UserError, match="owns the database"):
            reviewers.set_roles(ben, "ana", [PROCESSOR])
    else:
        reviewers.set_roles(ben, "ana", [PROCESSOR])
        assert not reviewers.has_role(ana, ADMINISTRATOR)


def test_the_recovery_key_and_a_restore_are_an_administrators(ana, eve):
    backup = back_up.run_now(eve)
    assert (reviewers.recovery_key_owed(ana), reviewers.recovery_key_owed(eve)) == (True, False)
    with pytest.raises(UserError, match="Only an administrator"):
        reviewers.recovery_key(eve)
    for each in (ana, eve):
        each.close()
    with pytest.raises(UserError, match="Only an administrator"):
        replacement.restore(ana.folder, backup, Login("eve", PASSPHRASE))
    replacement.restore(ana.folder, backup, Login("ana", PASSPHRASE))


def test_an_administrator_alone_assigns_but_changes_no_case(ana, eve):
    reviewers.set_roles(ana, "ana", [ADMINISTRATOR])
    review = ana.apply(ready(eve), status.assign("eve"))
    for attempt in (sign, edit):
        with pytest.raises(UserError, match="Only a processor or a medical reviewer"):
            attempt(ana, review)


def test_one_person_alone_cannot_be_asked_for_a_second(ana):
    with pytest.raises(UserError, match="another person"):
        reviewers.set_approval(ana, "all")


@pytest.mark.both_databases
def test_reviewers_from_before_there_were_roles_keep_all_rights(ana):
    with ana.database.writing() as connection:
        ana.database.add_reviewer(connection, "ben", PASSPHRASE)
    assert reviewers.team(ana) == {"ana": roles.ALL, "ben": roles.ALL}
    reviewers.add(ana, "eve", PASSPHRASE)
    assert reviewers.team(ana) == {"ana": roles.ALL, "ben": roles.ALL, "eve": {PROCESSOR}}


def test_the_check_finds_roles_and_a_rule_that_were_changed_behind_the_trail(ana, ben):
    with ana.database.writing() as connection:
        site.put(connection, roles.KEY, {"ana": list(Role), "ben": list(Role)})
        site.put(connection, "settings", replace(ana.settings, approval="none"))
    assert [fault.split()[1] for fault in verify_workspace.verify(ana)] == ["reviewers'", "setting"]


def test_the_command_line_keeps_to_roles_and_approval(ana, eve, run, monkeypatch, tmp_path):
    where = ("-w", ana.folder)
    monkeypatch.setenv("CASELIGHT_REVIEWER", "ana")
    assert run("roles", *where, "eve", "--processor", "--medical-reviewer", "--approval", "all")[1].splitlines() == [
        "ana: processor, medical reviewer, administrator",
        "eve: processor, medical reviewer",
        "Cases that need approval: all",
    ]
    sign(eve, ready(eve))
    monkeypatch.setenv("CASELIGHT_REVIEWER", "eve")
    for words in (("roles", "--approval", "none"), ("reviewers", "--add", "max"), ("copy", tmp_path / "mine")):
        code, _, errors = run(*words, *where)
        assert code == 1 and "Only an administrator" in errors
    code, _, errors = run("export", *where, "--format", "cioms", "--case", "A-7", "-o", tmp_path / "out.pdf")
    assert code == 1 and "awaits approval" in errors and not (tmp_path / "out.pdf").exists()
    listed = json.loads(run("list", *where, "--json")[1])
    assert (listed["status"], listed["signed_by"], listed["approved_by"]) == ("awaiting_approval", "eve", None)
