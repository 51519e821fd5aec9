from itertools import count

import pytest
from msgspec.structs import replace

from app.errors import UserError
from app.intake import plain_text
from app.intake.watched_files import SETTLE
from app.operations import watch_folder
from app.operations.watch_folder import FolderWatcher, Notices


@pytest.fixture
def folder(workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    workspace.change_settings(replace(workspace.settings, watched_folder=str(folder)))
    return folder


def looker(workspace):
    watcher, clock = FolderWatcher(workspace), count(step=SETTLE)
    return lambda *progress: watcher.look(next(clock), *progress)


def test_a_file_is_imported_once_it_is_whole_and_is_left_as_it_is(workspace, folder):
    look, file = looker(workspace), folder / "fax.txt"
    for name in ("other.txt.part", "~$lock.docx"):
        (folder / name).write_text("Not yet.")
    file.write_text("Rash after cefaclor.")
    assert look() is None
    file.write_text("Rash after cefaclor. She died.")
    before = file.stat().st_mtime_ns
    assert look() is None
    assert str(look()) == "1 new, 0 updated, 0 skipped, 0 failed"
    case = workspace.review(1).case
    assert (case.narrative, case.report.day_zero, file.stat().st_mtime_ns) == (file.read_text(), None, before)
    again = looker(workspace)
    assert [look(), again(), again(), len(list(folder.iterdir()))] == [None, None, None, 3]


def test_a_failure_waits_until_it_is_read_and_comes_only_once(workspace, folder):
    look = looker(workspace)
    (folder / "broken.pdf").write_text("No PDF.")
    assert [bool(look()) for _ in range(4)] == [False, True, False, False]
    first = watch_folder.notices(workspace)
    (folder / "later.xls").write_text("No workbook.")
    look(), look()
    watch_folder.mark_read(workspace, first)
    assert [each.origin for each in (*first.failures, *watch_folder.notices(workspace).failures)] == [
        "broken.pdf",
        "later.xls",
    ]


@pytest.mark.both_databases
def test_two_windows_do_not_both_take_a_file(workspace, folder):
    one, other, meanwhile = looker(workspace), looker(workspace), []
    (folder / "a.txt").write_text("Hives after ibuprofen.")
    one(), other()
    assert len(one(lambda *_: meanwhile.append(other())).new) == 1
    assert (meanwhile, other(), watch_folder.notices(workspace)) == ([None], None, Notices())


def test_an_import_that_was_stopped_is_taken_up_again(workspace, folder):
    def stop(*_):
        raise KeyboardInterrupt

    look = looker(workspace)
    (folder / "a.txt").write_text("Hives after ibuprofen.")
    look()
    with pytest.raises(KeyboardInterrupt):
        look(stop)
    assert look().skipped == 1


def test_a_fault_in_one_file_does_not_hold_up_the_rest(workspace, folder, monkeypatch):
    read = plain_text.read
    monkeypatch.setattr(
        plain_text, "read", lambda source, encoding: 1 / 0 if "a." in source.name else read(source, encoding)
    )
    look = looker(workspace)
    for name in "ab":
        (folder / f"{name}.txt").write_text(f"Hives after drug {name}.")
    look()
    assert (str(look()), look()) == ("1 new, 0 updated, 0 skipped, 1 failed", None)


def test_a_folder_that_is_gone_or_holds_the_workspace_is_named(workspace, folder):
    with pytest.raises(UserError, match="cannot hold the workspace"):
        watch_folder.check_folder(workspace, workspace.folder.parent)
    folder.rmdir()
    with pytest.raises(UserError, match="cannot be read"):
        looker(workspace)()
