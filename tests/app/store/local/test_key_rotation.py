"""Removing a reviewer changes the key: for the others, the recovery key, the backups, and through a kill."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from app.errors import UserError
from app.operations import back_up, import_records, reviewers, verify_workspace
from app.store import audit, queue, roles
from app.store.local import cipher, keys, replacement
from app.store.local.backups import Backups
from app.store.local.database import unlock
from app.store.login import Locked, Login
from app.store.workspace import Workspace

PASSPHRASE = os.environ["CASELIGHT_PASSPHRASE"]
ANA, BEN, EVE = Login("ana", PASSPHRASE), Login("ben", "ben's passphrase"), Login("eve", "eve's passphrase")
REMOVAL = "Remove the reviewer ben, and change the key"


@pytest.fixture
def team(tmp_path, monkeypatch):
    """Ana's open workspace, with one case. Ben will be removed, and Eve is away."""
    monkeypatch.setenv("CASELIGHT_REVIEWER", "ana")
    with Workspace(tmp_path / "team", ANA, create=True) as workspace:
        for login in (BEN, EVE):
            reviewers.add(workspace, login.name, login.passphrase, roles.ALL)
        import_records.new_case(workspace, "Early.")
        reviewers.recovery_key_kept(workspace)
        yield workspace


def narratives(folder, login):
    with Workspace(folder, login) as workspace:
        assert verify_workspace.verify(workspace) == []
        numbers = sorted(queue.matching(workspace, queue.QueueFilter()))
        return [each.imported.narrative for each in queue.reviews(workspace, numbers)]


def readable(folder, secret):
    """Whether a secret, or any that it leads to, opens the database."""
    return bool(cipher.find_secret(folder / cipher.FILE, keys.secret_history(secret, folder)))


def as_released(folder):
    """The file of keys as format 0002 had it."""
    slots = json.loads((folder / keys.FILE).read_text())
    old = [{name: slot[name] for name in ("name", "memory_kib", "salt", "sealed")} for slot in slots]
    (folder / keys.FILE).write_text(json.dumps(old))


def test_kept_keys_open_no_later_case_and_an_absent_reviewer_still_does(team, tmp_path):
    kept, old_key = (team.folder / keys.FILE).read_bytes(), reviewers.recovery_key(team)
    reviewers.remove(team, "ben")
    import_records.new_case(team, "Late.")
    assert reviewers.recovery_key_owed(team) and queue.matching(team, queue.QueueFilter(words="early")) == [1]
    later, new_key = back_up.run_now(team).folder, reviewers.recovery_key(team)
    team.close()
    assert not readable(team.folder, keys.parse_recovery_key(old_key)) and not readable(
        later, keys.parse_recovery_key(old_key)
    )
    taken = shutil.copytree(team.folder, tmp_path / "taken")
    (taken / keys.FILE).write_bytes(kept)
    with pytest.raises(UserError):
        Workspace(taken, BEN)
    with pytest.raises(Locked, match="removal of a reviewer"):
        Workspace(team.folder, Login("ben", "back in again", old_key))
    assert narratives(team.folder, EVE) == ["Early.", "Late."]
    assert narratives(team.folder, Login("eve", "she forgot hers", new_key)) == ["Early.", "Late."]


def test_a_removal_waits_for_other_windows_and_changes_nothing_meanwhile(team):
    with Workspace(team.folder, BEN) as his:
        with pytest.raises(UserError, match="open in another window"):
            reviewers.remove(team, "ben")
        import_records.new_case(his, "His.")
    import_records.new_case(team, "Hers.")
    assert narratives(team.folder, BEN) == ["Early.", "His.", "Hers."]
    assert REMOVAL not in [row.action for row in team.history(audit.AuditFilter())]


def test_a_damaged_workspace_is_not_copied_under_a_new_key(team):
    import_records.new_case(team, "Rash. " * 5000)
    team.close()
    with (team.folder / cipher.FILE).open("r+b") as file:
        file.seek(-4000, os.SEEK_END)
        file.write(b"damage")
    with pytest.raises(UserError, match="damaged"):
        reviewers.remove(team, "ben")
    assert "ben" in team.database.reviewers()


@pytest.mark.parametrize("plugged_in", [True, False])
@pytest.mark.parametrize("with_the_key", [True, False])
def test_a_backup_from_two_keys_ago_is_restored_under_todays(team, tmp_path, plugged_in, with_the_key):
    (drive := tmp_path / "drive").mkdir()
    back_up.set_drive(team, drive)
    reviewers.add(team, "max", PASSPHRASE)
    backup, old_key = back_up.run_now(team), reviewers.recovery_key(team)
    if not plugged_in:
        drive.rename(tmp_path / "unplugged")
    reviewers.remove(team, "ben")
    reviewers.remove(team, "max")
    import_records.new_case(team, "Late.")
    key = reviewers.recovery_key(team)
    team.close()
    if not plugged_in:
        (tmp_path / "unplugged").rename(drive)
    for refused in (BEN, Login("ben", "back in again", old_key)):
        with pytest.raises(Locked):
            replacement.restore(team.folder, backup, refused)
    login = Login("eve", EVE.passphrase, key) if with_the_key else EVE
    replacement.restore(team.folder, backup, login)
    assert narratives(team.folder, ANA) == ["Early."] and not readable(team.folder, keys.parse_recovery_key(old_key))
    if plugged_in:
        with pytest.raises(Locked):
            unlock(backup.folder, BEN)
        replacement.restore(elsewhere := tmp_path / "new computer", backup, login)
        assert narratives(elsewhere, ANA) == ["Early."] and not readable(elsewhere, keys.parse_recovery_key(old_key))


def test_a_former_recovery_key_still_opens_the_backups_of_its_time(team, tmp_path):
    backup, old_key = back_up.run_now(team), reviewers.recovery_key(team)
    reviewers.remove(team, "ben")
    replacement.restore(tmp_path / "rescued", backup, Login("ana", PASSPHRASE, old_key))
    assert narratives(tmp_path / "rescued", ANA) == ["Early."]
    assert [slot.name for slot in keys.read(tmp_path / "rescued")] == ["ana"]


def test_a_key_written_into_the_file_by_a_stranger_gets_no_secret(team):
    ana, ben, eve = keys.read(team.folder)
    forged = keys.seal(keys.new_secret(), "eve", "a stranger's passphrase")
    keys.write(team.folder, [ana, ben, msgspec.structs.replace(eve, public=forged.public)])
    with pytest.raises(UserError, match="cannot be given to eve"):
        reviewers.remove(team, "ben")


@pytest.mark.parametrize("signs_in", [True, False])
def test_a_reviewer_of_the_last_release_signs_in_once_or_gets_a_new_passphrase(run, team, signs_in):
    team.close()
    as_released(team.folder)
    remove = ("reviewers", "-w", team.folder, "--remove", "ben")
    code, _, errors = run(*remove)
    assert code and "eve has not signed in" in errors and narratives(team.folder, BEN)
    if signs_in:
        Workspace(team.folder, EVE).close()
    code, out, errors = run(*remove, typed="" if signs_in else "given to her by ana\n")
    assert (code, out.split()) == (0, ["ana", "eve"]) and "old recovery key" in errors
    assert narratives(team.folder, EVE if signs_in else Login("eve", "given to her by ana")) == ["Early."]


# Kills a removal before its first step on the disk, then another before its second, and so on until one ends.
KILLING = """
import itertools, os, shutil, signal, sys
from app.operations import reviewers
from app.store.workspace import Workspace

for step in itertools.count():
    folder = shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{step}")
    if not os.fork():
        workspace, left = Workspace(folder), itertools.count(step, -1)
        def kill(event, _):
            if event in ("open", "os.rename", "os.remove", "os.link", "sqlite3.connect") and not next(left):
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill)
        reviewers.remove(workspace, "ben")
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(bool(status))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_before_any_step_leaves_it_wholly_done_or_wholly_undone(team, tmp_path):
    back_up.run_now(team)
    old = team.database.secret
    team.close()
    command = [sys.executable, "-c", KILLING, team.folder, tmp_path / "killed"]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[4])
    outcomes = []
    for folder in sorted((tmp_path / "killed").iterdir(), key=lambda path: int(path.name)):
        (backup,) = Backups(restored := shutil.copytree(folder, tmp_path / "restored" / folder.name)).all()
        assert narratives(folder, EVE) == ["Early."]
        with closing(Workspace(folder, ANA)) as workspace:
            done = {
                REMOVAL in [row.action for row in workspace.history(audit.AuditFilter())],
                "ben" not in workspace.database.reviewers(),
                "ben" not in [slot.name for slot in keys.read(Backups(folder).all()[0].folder)],
                reviewers.recovery_key_owed(workspace),
                workspace.database.secret != old,
            }
        assert len(done | {not readable(folder, old)}) == 1 and not list(folder.glob("*.next*"))
        replacement.restore(restored, backup, EVE)
        assert narratives(restored, ANA) == ["Early."] and done == {not readable(restored, old)}
        outcomes += done
    assert outcomes == sorted(outcomes) and min(outcomes.count(True), outcomes.count(False)) > 5
