"""Runs the commands that the README and the docs show. They are found in the Markdown, so a new one is tested too.

A command is each line of a fenced block that names no language, each code span that starts with a known program,
and each code span in the first column of docs/reference/commands.md. `[--option]` and `one|other` are each tried.

Caselight's own commands run in a copy of one sample folder, which holds whatever the docs name, and must succeed.
Only the command and its options are checked where it
- needs a server, a GPU or training (`_TOO_MUCH`),
- sets up, builds, tests or measures the project, which takes downloads, a bundle or the corpora, or
- is merely named in the text: by itself, or without the arguments that it requires.
The system's own programs are left alone.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import nullcontext
from datetime import date
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import pytest
import typer
from lxml import etree

import resources
from app.cli import cli
from app.operations import analyse_cases, back_up, reviewers
from app.settings import Settings
from app.store.workspace import Workspace
from installer import bootstrap
from tests.app.e2b.regional_cases import CASE, CONTACT
from tests.app.operations.test_export_cases import ANSWER, export, signed
from ui import start

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = typer.main.get_command(cli).commands
_OURS = ("caselight", "caselight-cli", "python", "python3", "pip", "pytest")
_SCRIPTS = {"install.sh": "installer/linux/install.sh", "run": ".ci/run"}
_SYSTEM = ("sudo", "sha256sum", "tar", "createuser", "createdb")
_TOO_MUCH = re.compile(r"postgresql://|ADDRESS|--device (gpu|cuda)|^caselight-cli train ")
# Placeholders that are no file of the sample folder.
_VALUES = {
    **dict.fromkeys(("DATE", "DAY"), str(date.today())),
    **{"FILE": "marked.txt", "ID": "A-7", "--encoding NAME": "utf-8", "--pack FOLDER": "PACK"},
    "OLD": "WORKSPACE",
}
_LABELLED = '{"id": "1", "text": "Rash on cefaclor.", "entities": [{"start": 0, "end": 4, "type": "ade"}]}\n'
_FILES = {
    **dict.fromkeys(("IN.jsonl", "LABELLED.jsonl", "cases.jsonl"), _LABELLED),
    "marked.txt": "# en-example-1\n[Rash|ade] on [cefaclor|drug suspect].\n",
    "LIST.csv": "Code,Name,Substance code,Substance\n20000001,Oral use,M00001,one\n10000001,Tablet,M00002,two\n",
    "WORDINGS.txt": "hives\n",
    "inbox/letter.txt": "A man had hives after amoxicillin.",
    "CORPUS/1.txt": "Rash on cefaclor.",
    "CORPUS/1.ann": "T1\tADE 0 4\tRash\n",
}
# Starts the window, and leaves where it would begin to wait for the user.
_WINDOW = """from ui import start
start.QApplication.exec = lambda self: int(not any(each.isVisible() for each in self.topLevelWidgets()))
start.main()"""


def shown(page, table_of_commands=False):
    """Each command line of a page, and whether it stands in running text."""
    for language, block in re.findall(fence := r"(?ms)^ *```(\w*)\n(.*?)^ *```", page):
        if language in ("", "sh", "bash", "shell", "console"):
            yield from ((line, False) for line in block.replace("\\\n", "").splitlines() if words_of(line))
    prose = re.sub(fence, "", page)
    for span in re.findall(r"`([^`]+)`", prose):
        if re.match(rf"(\w+=\S+ )*(\S*/bin/)?({'|'.join(_OURS)})(\s|$)", span):
            yield span, True
    for cell in re.findall(r"(?m)^\| (`.*?`) \|", prose) * table_of_commands:
        yield from ((f"caselight-cli {span}", " " not in span) for span in re.findall(r"`([^`]+)`", cell))


def words_of(line):
    words = re.sub(r"""^\s*(\w+=\S+ )*|(^| )#.*|["']""", "", line).split()
    return [Path(words[0]).name, *words[1:]] if words else []


def variants(line):
    """The line with no optional part and with each one alone, for each of its alternatives."""
    optional, line = r" \[([^]]+)\]", " ".join(words_of(line.replace("\\|", "|"))).replace("...", "")
    least = re.sub(r"(?<=\S)\[\.\w+\]", "", re.sub(optional, "", line)).split()
    yield from product(*(word.split("|") for word in least))
    for part in re.findall(optional, line):
        yield from product(*(word.split("|")[:1] for word in least), *(word.split("|") for word in part.split()))


def all_shown():
    found = {}
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))):
        for line, in_text in shown(page.read_text("utf-8"), page.name == "commands.md"):
            for words in variants(line):
                found[words] = found.get(words, True) and in_text
    return found


SHOWN = all_shown()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    for name, text in _FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    (folder / "FOLDER").mkdir()
    with Workspace(folder / "WORKSPACE", create=True) as workspace:
        site = Settings("Site", "FR", "health_professional", "SENDER", "RECEIVER", device="cpu", contact=CONTACT)
        workspace.change_settings(site)
        reviewers.add(workspace, "NAME", os.environ["CASELIGHT_PASSPHRASE"])
        signed(workspace, CASE)
        export(workspace, folder / "reports.xlsx", "xlsx")
        (sent,) = export(workspace, folder / "batch.xml", "e2b-r2").written
        batch = etree.parse(folder / "batch.xml").findtext(".//messagenumb")
        (folder / "answer.ack").write_text(ANSWER.format(batch=batch, id=sent["message_id"], code="01"))
        shutil.copytree(back_up.run_now(workspace).folder, folder / "BACKUP")
        return folder, workspace.reviewer


@pytest.fixture
def in_sample(sample, tmp_path, monkeypatch, analyser):
    monkeypatch.chdir(shutil.copytree(sample[0], tmp_path / "sample"))
    monkeypatch.setenv("CASELIGHT_REVIEWER", sample[1])
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    # The shipped models, loaded once for all the imports.
    monkeypatch.setattr(analyse_cases, "analyser_for", lambda workspace: nullcontext(analyser))


def check_command_line(arguments, in_text):
    """Gives the arguments to run it with, or nothing if it is merely named."""
    name, *rest = arguments or ["COMMAND"]
    if name in ("COMMAND", "--help"):
        return ["import", *rest] if rest else ["--help"]
    assert name in COMMANDS, f"caselight-cli has no command {name}"
    if in_text and not rest:
        return None
    if "-w" not in rest and any(each.required and "-w" in each.opts for each in COMMANDS[name].params):
        rest += ["-w", "WORKSPACE"]  # the table of commands says so once, for all
    try:
        COMMANDS[name].make_context(name, list(rest))
    except typer.BadParameter as error:
        if in_text and error.format_message().startswith("Missing"):
            return None
        raise
    return [name, *rest]


def check_project_command(program, arguments):
    match program, *arguments:
        case ["python" | "python3", "installer/bootstrap.py", task, *rest]:
            assert task in bootstrap.TASKS
            check_project_command("pytest", rest)
        case ["python" | "python3", "-m", module, *rest]:
            spec = find_spec(module)
            source = Path((find_spec(f"{module}.__main__") if spec.submodule_search_locations else spec).origin)
            for wanted in ("__main__", *(word for word in rest if word.startswith("--"))):
                assert re.search(wanted.strip("-").replace("-", "[-_]"), source.read_text("utf-8")), wanted
        case ["pytest", *rest]:
            assert all((ROOT / word.partition("::")[0]).exists() for word in rest if word.startswith("tests"))
        case ["pip", "install" | "uninstall", *rest]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
            assert {name for each in re.findall(r"\.\[(.*)\]", " ".join(rest)) for name in each.split(",")} <= {*extras}
        case [script, *_] if script in _SCRIPTS:
            assert (ROOT / _SCRIPTS[script]).is_file()
        case _:
            assert program in _SYSTEM or (program in _OURS and not arguments), (
                f"No rule for {program}. A block that holds no commands names its language, such as `text`."
            )


def run_python(*arguments):
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize("words", SHOWN, ids=" ".join)
def test_a_command_in_the_docs_works(words, in_sample, run, monkeypatch):
    line = " ".join(words)
    runs = not _TOO_MUCH.search(line)
    for placeholder, value in _VALUES.items():
        line = re.sub(rf"(?<= ){placeholder}(?= |$)", " ".join([*placeholder.split()[:-1], value]), line)
    program, *arguments = (str(resources.PACK) if word == "PACK" else word for word in line.split())
    if program == "caselight-cli":
        if (arguments := check_command_line(arguments, SHOWN[words])) and runs:
            code, _, errors = run(*arguments)
            assert code == 0, errors
    elif program == "caselight" and runs and "--help" not in arguments:
        run_python("-c", _WINDOW, *arguments)
    elif program == "caselight":
        monkeypatch.setattr(sys, "argv", list(words))
        monkeypatch.setattr(start, "QApplication", lambda _: sys.exit(0))  # once the options have been read
        with pytest.raises(SystemExit, match=r"^0$"):
            start.main.__wrapped__()
    elif arguments[:2] == ["-m", "inference.training.markup"]:
        run_python(*arguments)
    else:
        check_project_command(program, arguments)


def test_every_command_is_in_the_table_of_commands():
    listed = shown((ROOT / "docs/reference/commands.md").read_text("utf-8"), table_of_commands=True)
    assert set(COMMANDS) <= {word for line, _ in listed for word in line.split()[1:2]}


def test_commands_are_found_wherever_a_page_shows_them():
    page = (
        "Try `A=1 .venv/bin/caselight-cli list\n[--json]`, not `list`.\n```\nx -f a|b \\\n  c # d\n```\n```toml\ny\n```"
    )
    assert [words for line, _ in shown(page) for words in variants(line)] == [
        ("x", "-f", "a", "c"),
        ("x", "-f", "b", "c"),
        ("caselight-cli", "list"),
        ("caselight-cli", "list", "--json"),
    ]


@pytest.mark.parametrize("line", ["lists", "list --jason", "export --format pdf -o a", "export --format xlsx"])
def test_a_wrong_command_is_noticed(line):
    with pytest.raises((AssertionError, typer.TyperException)):
        check_command_line(line.split(), in_text=False)
