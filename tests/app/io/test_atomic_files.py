"""A file is whole or absent, whatever stops its writing."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from app.io import atomic_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX limits and permissions")

WRITER = """
import os, resource, signal, sys
from contextlib import contextmanager
from pathlib import Path
from app.io import atomic_files
from app.errors import UserError
from app.io.atomic_files import atomic_write

target, linkable, fate = sys.argv[1:]
if linkable == "False":
    atomic_files._linkable = lambda folder: None
if fate == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
if fate == "no administrator" and os.getuid() == 0:
    os.setuid(65534)
@contextmanager
def recording():
    if fate == "killed when ready":
        os.kill(os.getpid(), signal.SIGKILL)
    yield
try:
    with atomic_write(Path(target), recording()) as out:
        out.write(b"new" * 10_000)
        out.flush()
        if fate == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
except UserError as error:
    print(error)
"""


@pytest.fixture(params=[True, False], ids=["linked", "copied"])
def write(request, tmp_path):
    """Writes over `out` in a process of its own, as Linux does and as other systems and memory sticks do."""
    (tmp_path / "out").write_text("earlier")

    def run(fate):
        command = [sys.executable, "-B", "-c", WRITER, tmp_path / "out", str(request.param), fate]
        return subprocess.run(
            command, capture_output=True, text=True, cwd=Path(atomic_files.__file__).parents[1]
        ).stdout

    return run


def contents(folder):
    return {path.name: path.read_text()[:7] for path in folder.iterdir()}


def test_a_kill_leaves_only_the_earlier_file(write, tmp_path):
    write("killed")
    assert contents(tmp_path) == {"out": "earlier"}


def test_what_a_kill_at_the_very_end_leaves_is_cleared_by_the_next_write(write, tmp_path):
    write("killed when ready")
    assert contents(tmp_path)["out"] == "earlier"
    write("lives")
    assert contents(tmp_path) == {"out": "newnewn"}
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_disk_with_no_room_gives_a_plain_message(write, tmp_path):
    assert "out cannot be written: File too large." in write("full")
    assert contents(tmp_path) == {"out": "earlier"}


def test_a_part_that_is_still_being_written_is_left_alone(tmp_path, monkeypatch):
    @contextmanager
    def write_another():
        with atomic_files.atomic_write(tmp_path / "two") as out:
            out.write(b"2")
        yield

    monkeypatch.setattr(atomic_files, "_linkable", lambda folder: None)
    with atomic_files.atomic_write(tmp_path / "one", write_another()) as out:
        out.write(b"1")
    assert contents(tmp_path) == {"one": "1", "two": "2"}


def test_a_read_only_folder_gives_a_plain_message(write, tmp_path):
    tmp_path.chmod(0o500)
    assert "out cannot be written: Permission denied." in write("no administrator")
    assert contents(tmp_path) == {"out": "earlier"}
