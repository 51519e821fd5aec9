"""Folders that a cloud service synchronises, and moving a workspace out of one."""

import sys
import unicodedata

import pytest

from app.errors import UserError
from app.operations import back_up, import_records, verify_workspace
from app.store import audit
from app.store.local import cloud_folders, replacement
from app.store.login import Login
from app.store.workspace import Workspace


@pytest.mark.parametrize(
    ("top", "service"),
    [
        ("OneDrive", "OneDrive"),
        ("ONEDRIVE - CHU de Valmont", "OneDrive"),
        ("Library/CloudStorage/OneDrive-Personal", "OneDrive"),
        ("Dropbox (Personal)", "Dropbox"),
        ("Valmont Dropbox/Ana", "Dropbox"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud"),
        ("iCloudDrive", "iCloud"),
        ("Google Drive", "Google Drive"),
        ("Mon Drive", "Google Drive"),
        (unicodedata.normalize("NFD", "내 드라이브"), "Google Drive"),
        ("Library/CloudStorage/GoogleDrive-ana@example.org", "Google Drive"),
        ("Library/CloudStorage/Box-Box", "a cloud service"),
    ],
)
def test_no_workspace_is_made_in_a_services_folder(tmp_path, top, service):
    with pytest.raises(UserError, match=f"{service} synchronises"):
        Workspace(tmp_path / top / "Documents/cases", create=True)
    assert not any(tmp_path.iterdir())


def test_a_folder_of_another_name_is_known_by_its_marks(tmp_path, monkeypatch):
    for folder in ("a", "b/.tmp.driveupload", "c", "home/.dropbox", "Library/Mobile Documents/com~apple~CloudDocs"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "a/.dropbox").touch()
    monkeypatch.setenv("OneDriveCommercial", str(tmp_path / "c"))
    expected = {"a": "Dropbox", "b": "Google Drive", "c": "OneDrive"}
    if sys.platform != "win32":  # where only an administrator makes a link
        (tmp_path / "link").symlink_to(tmp_path / "a")
        (tmp_path / "Library/Mobile Documents/com~apple~CloudDocs/Documents").symlink_to(tmp_path / "Documents")
        expected |= {"link": "Dropbox", "Documents": "iCloud"}
    expected |= dict.fromkeys(("home", "Desktop", "OneDrive notes", "dropboxes"))
    assert {name: cloud_folders.service_of(tmp_path / name / "x/cases") for name in expected} == expected


def test_backups_may_go_there_and_are_not_restored_there(workspace, tmp_path):
    (tmp_path / "Dropbox").mkdir()
    back_up.set_drive(workspace, tmp_path / "Dropbox")
    made = back_up.run_now(workspace)
    assert made.folder.is_relative_to(tmp_path / "Dropbox")
    with pytest.raises(UserError, match="synchronises"):
        replacement.restore(tmp_path / "Dropbox/cases", made, Login.from_environment())


def test_a_workspace_that_is_there_already_is_moved_whole(run, tmp_path):
    old, new, drive = tmp_path / "cloud/cases", tmp_path / "here/cases", tmp_path / "drive"
    drive.mkdir()
    with Workspace(old, create=True) as workspace:
        import_records.new_case(workspace, "Rash.")
        back_up.run_now(workspace)
        back_up.set_drive(workspace, drive)
        back_up.run_now(workspace)
        (old / "my notes.txt").write_text("mine")
        (old.parent / ".dropbox").touch()
        assert "caselight-cli move" in run("list", "-w", old)[2]
        assert "open in another window" in run("move", "-w", old, new)[2]
    for target, cause in ((tmp_path / "OneDrive/w", "synchronises"), (drive, "not empty"), (old / "w", "synchronises")):
        assert cause in run("move", "-w", old, target)[2]
    assert run("move", "-w", old, new)[0] == 0
    assert [path.name for path in old.iterdir()] == ["my notes.txt"] and list(new.parent.iterdir()) == [new]
    with Workspace(new) as moved:
        assert moved.review(1).imported.narrative == "Rash." and verify_workspace.verify(moved) == []
        assert moved.history(audit.AuditFilter())[0].action == f"Move the workspace from {old}"
        assert not back_up.location_warning(moved, back_up.run_now(moved))
        assert len(back_up.backups_of(moved).all()) == 3
