"""A word of the narrative reaches the chosen exports, and no other file, log or crash report."""

import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not (shutil.which("strace") or os.environ.get("CI")), reason="needs Linux and strace"
)

ROOT = Path(__file__).parents[2]
CANARY = "zebrafinch"
FORMATS = {"e2b-r3": "r3.xml", "e2b-r2": "r2.xml", "xlsx": "cases.xlsx", "cioms": "forms.pdf"}
# Each command goes through the real entry point. One process runs them all, since tracing slows its start.
COMMANDS = """
import sys
from app.cli import main

for command in sys.argv[1:]:
    sys.argv = ["caselight-cli", *command.split()]
    try:
        main()
    except SystemExit as end:
        assert not end.code, end.code
"""
FAULTS = """
import logging, threading, warnings

def fail(text):
    raise ValueError(text)

class Dying:
    def __init__(self, text): self.text = text
    def __del__(self): fail(self.text)

def misbehave(text):
    warnings.warn(text)
    logging.getLogger("library").error("%s", text, exc_info=ValueError(text))
    thread = threading.Thread(target=fail, args=(text,))
    thread.start(), thread.join()
    Dying(text)
    try:
        fail(text)
    except ValueError as error:
        raise KeyError(text) from error
"""
FAULTY_COMMAND = f"""{FAULTS}
import resource, sys
from app.cli import main
from app.export import workbook

def write(cases, *_):
    print(resource.getrlimit(resource.RLIMIT_CORE), open("/proc/self/coredump_filter").read())
    misbehave(next(cases).case.narrative)

workbook.write_workbook = write
main()
"""
WINDOW = f"""{FAULTS}
from PySide6.QtCore import QTimer, qWarning
from PySide6.QtWidgets import QApplication
from ui import start
from ui.widgets.outline import Outline
from ui.window import Window

def work(window):
    window.session.open(1)
    window.run("next"), window.run("accept")
    print("edits:", window.session.current.revision)
    QTimer.singleShot(300, lambda: leave(window))
    qWarning(window.session.current.case.narrative)
    misbehave(window.session.current.case.narrative)

def leave(window):
    notices = [each for each in QApplication.topLevelWidgets() if each.windowTitle() == "Something went wrong"]
    print("shown:", [page.toPlainText() for each in notices for page in each.findChildren(Outline)])
    QApplication.exit()

def show(window, show=Window.show):
    show(window)
    QTimer.singleShot(0, lambda: work(window))

Window.show = show
start.main()
"""


def story(kind):
    return f"The {CANARY} keeper of {kind} took warfarin and was admitted with gastric bleeding."


def write_reports(folder):
    (folder / "a.csv").write_text(f"Case id,Narrative\nA1,{story('sheets')}\n")
    book = openpyxl.Workbook()
    book.active.append(["Case id", "Narrative"])
    book.active.append(["B1", story("workbooks")])
    book.save(folder / "b.xlsx")
    canvas = Canvas(pdf := io.BytesIO())
    canvas.drawString(50, 800, story("forms"))
    canvas.save()
    mail = EmailMessage()
    mail["Subject"] = "Report"
    mail.set_content(story("letters"))
    mail.add_attachment(pdf.getvalue(), "application", "pdf", filename="c.pdf")
    with zipfile.ZipFile(folder / "d.zip", "w") as archive:
        archive.writestr("e.eml", mail.as_bytes())
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        with zipfile.ZipFile(word := io.BytesIO(), "w") as parts:
            body = f"<w:p><w:r><w:t>{story('memos')}</w:t></w:r></w:p>"
            parts.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
        archive.writestr("f.docx", word.getvalue())


class Job:
    """Runs programs in fresh folders, under a careless umask, and keeps each call that could write a file."""

    def __init__(self, root):
        self.root, self.calls = root, ""
        for name in ("in", "out", "home", "tmp"):
            (root / name).mkdir()
        write_reports(root / "in")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "PYTHONPATH": str(ROOT),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def run(self, script, *arguments):
        calls = "open,openat,creat,write,writev,pwrite64,pwritev,pwritev2"
        strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-s", "100000", "-e", f"trace={calls}", "-o", "calls"]
        command = [*strace, sys.executable, "-c", script, *arguments]
        done = subprocess.run(
            command, cwd=self.root, env=self._environment, umask=0, capture_output=True, text=True, timeout=300
        )
        self.calls += (self.root / "calls").read_text(errors="replace")
        (self.root / "calls").unlink()
        assert CANARY not in done.stdout + done.stderr
        return done

    def folders_written(self, holding=""):
        """By the top folder of each file. Pipes, devices and the kernel's own files hold nothing."""
        writes = re.findall(r"^\d+ +p?write\w*\(\d+<(/[^>]*)>(.*)", self.calls, re.MULTILINE)
        writes += re.findall(r"O_(?:WRONLY|RDWR).* = \d+<(/[^>]*)>()", self.calls)
        paths = {path for path, data in writes if holding in data and not path.startswith(("/dev/", "/proc/"))}
        return {path.removeprefix(f"{self.root}/").partition("/")[0] or path for path in paths}

    def files(self):
        return [path for name in ("w", "out", "home", "tmp") for path in (self.root / name).rglob("*")]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("leaks").resolve())
    exports = [f"export -w w --draft --format {kind} -o out/{name}" for kind, name in FORMATS.items()]
    job.commands = job.run(COMMANDS, "import -w w in", *exports, "import -w w --no-analyse out/r3.xml", "verify -w w")
    assert job.commands.stdout.startswith("4 new"), job.commands.stderr
    assert job.commands.returncode == 0, job.commands.stderr
    job.written_by_commands = job.folders_written()
    job.fault = job.run(FAULTY_COMMAND, "export", "-w", "w", "--draft", "--format", "xlsx", "-o", "out/no.xlsx")
    job.window = job.run(WINDOW, "w")
    return job


def test_the_exports_hold_the_narratives(job):
    out = job.root / "out"
    assert sorted(path.name for path in out.iterdir()) == sorted(FORMATS.values())
    assert all((out / name).read_text().count(CANARY) >= 5 for name in ("r3.xml", "r2.xml"))
    assert CANARY in str(list(openpyxl.load_workbook(out / "cases.xlsx")["Cases"].values))
    with pypdfium2.PdfDocument(out / "forms.pdf") as forms:
        assert CANARY in forms[0].get_textpage().get_text_range()


def test_no_other_file_ever_holds_one(job):
    assert job.folders_written(CANARY) == {"out"}
    # A compressed copy would not show the word, so nothing at all may be written elsewhere.
    assert job.written_by_commands == {"w", "out"}
    for path in job.files():
        if path.is_file() and path.parent.name != "out":
            assert not any(CANARY.encode(code) in path.read_bytes() for code in ("ascii", "utf-16-le")), path
    assert not [path for path in (job.root / "tmp").rglob("*") if path.is_file()]


def test_every_file_is_private_to_its_owner(job):
    assert [
        path for path in [job.root / "w", *job.files()] if path.lstat().st_mode & 0o077 and not path.is_symlink()
    ] == []


@pytest.mark.parametrize("program", ["fault", "window"])
def test_a_fault_is_told_by_its_kind_and_place(job, program):
    said = getattr(job, program).stderr
    for kind, times in (("UserWarning at", 1), ("Error from library at", 1), ("ValueError ←", 2), ("KeyError ←", 1)):
        assert said.count(f"{kind} <string>:") == times, said


def test_a_command_that_fails_says_so_and_could_dump_no_memory(job):
    assert (job.fault.returncode, job.fault.stdout.strip()) == (1, "(0, 0) 00000000")


def test_the_window_shows_a_fault_once_and_goes_on(job):
    assert job.window.returncode == 0, job.window.stderr
    assert "edits: 1" in job.window.stdout
    assert job.window.stdout.count("It holds no patient data") == 1
    assert "Warning from Qt" in job.window.stderr
