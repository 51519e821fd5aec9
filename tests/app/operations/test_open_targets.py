"""Every kind of export over a file that another program has open, as Excel has a workbook."""

import errno
import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import func, select

from app.errors import UserError
from app.io import atomic_files
from app.operations import case_files, export_audit_trail, export_cases, make_report
from app.operations.coding import Coder
from app.operations.export_formats import FORMATS
from app.operations.find_signals import SignalFinder
from app.operations.write_letter import save_letter
from app.review import letters
from app.signals.screening import Options
from app.store import audit, tables
from tests.app.operations.test_export_cases import signed
from tests.app.reports.site import made


def cases(kind):
    return lambda workspace, _, target: export_cases.export(workspace, export_cases.ExportRequest(kind, target))


def report(workspace, _, target):
    make_report.write(workspace, made(workspace, "listing"), target)


def signals(workspace, _, target):
    finder = SignalFinder(Coder(workspace))
    finder.export(finder.screen(Options()), [], target)


def trail(workspace, _, target):
    export_audit_trail.export_trail(workspace, audit.AuditFilter(), target)


def attachment(workspace, review, target):
    case_files.save_as(workspace, review, case_files.files_of(workspace, review)[-1], target)


def letter(workspace, review, target):
    new = letters.new_letter(["Which lot?"], "en", review.case.reporter, workspace.reviewer)
    save_letter(workspace, review, new, target, lambda: workspace.apply(review, letters.record(review, new)))


EXPORTS = {kind: cases(kind) for kind in FORMATS}
EXPORTS |= {each.__name__: each for each in (report, signals, trail, attachment, letter)}


@contextmanager
def held(path):
    """Windows itself refuses. Elsewhere only a Windows share does, whose answer is played here."""

    def replace(source, target):
        if path in (Path(source), Path(target)):
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        real(source, target)

    with path.open("rb"), pytest.MonkeyPatch.context() as patch:
        if sys.platform != "win32":
            real = os.replace
            patch.setattr(os, "replace", replace)
        yield


def recorded(workspace):
    counted = (tables.audit, tables.exports, tables.exported)
    with workspace.database.reading() as connection:
        rows = [connection.scalar(select(func.count()).select_from(table)) for table in counted]
    return rows, make_report.saved(workspace)


@pytest.fixture
def target(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "cases.xlsx").write_bytes(b"earlier")
    return folder / "cases.xlsx"


@pytest.mark.parametrize("kind", EXPORTS)
def test_nothing_is_recorded_until_the_file_is_closed_there(workspace, target, tmp_path, monkeypatch, kind):
    def refused():
        with pytest.raises(UserError, match=r"cases\.xlsx is open in another program"):
            EXPORTS[kind](workspace, review, target)
        assert recorded(workspace) == before
        assert [path.read_bytes() for path in target.parent.iterdir()] == [b"earlier"]

    (tmp_path / "results.txt").write_text("INR 4.2")
    review = case_files.attach(workspace, signed(workspace), [tmp_path / "results.txt"])
    before = recorded(workspace)
    monkeypatch.setattr(atomic_files, "_PAUSES", ())
    with held(target):
        refused()
    with ExitStack() as excel, monkeypatch.context() as patch:
        # It is opened while the export is being written.
        patch.setattr(atomic_files, "_sync", lambda file: (file.flush(), excel.enter_context(held(target))))
        refused()
    EXPORTS[kind](workspace, review, target)
    assert recorded(workspace) != before
    assert list(target.parent.iterdir()) == [target] and target.read_bytes() != b"earlier"


def test_a_file_that_is_held_for_a_moment_is_waited_for(target, monkeypatch):
    with ExitStack() as scanner:
        scanner.enter_context(held(target))
        monkeypatch.setattr(atomic_files.time, "sleep", lambda seconds: scanner.close())
        with atomic_files.atomic_write(target) as out:
            out.write(b"new")
    assert target.read_bytes() == b"new"


@pytest.mark.parametrize("name", ["cases.xlsx", "new.xlsx"])
def test_a_file_whose_record_fails_at_the_last_is_taken_back(target, name):
    @contextmanager
    def failing_to_commit():
        yield
        assert target.with_name(name).read_bytes() == b"new"
        raise UserError("The disk is full.")

    with (
        pytest.raises(UserError, match="full"),
        atomic_files.atomic_write(target.with_name(name), failing_to_commit()) as out,
    ):
        out.write(b"new")
    assert {path: path.read_bytes() for path in target.parent.iterdir()} == {target: b"earlier"}
