"""The Python package, installed outside the checkout with nothing but its declared dependencies.

`test_bundle.py` drives the window and traces the system calls.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Commands import what they need only when they run, so one job would not find every undeclared dependency.
IMPORT_ALL = """
import importlib, pathlib, app
site = pathlib.Path(app.__file__).parent.parent
for path in (path.relative_to(site) for name in ("app", "inference", "ui") for path in (site / name).rglob("*.py")):
    if "migrations" not in path.parts and path.parts[:2] != ("inference", "training"):
        print(importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__")).__name__)
"""
pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="installs every dependency anew; set CI=true")


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder, with_pip=True)
    yield folder / ("Scripts" if os.name == "nt" else "bin")
    shutil.rmtree(folder)


def install(scripts, source):
    call(scripts / "pip", "uninstall", "--yes", "caselight", cwd=scripts)
    call(scripts / "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source, cwd=scripts)
    assert "torch" not in call(scripts / "pip", "list", cwd=scripts)


def do_the_main_job(scripts, shared, tmp_path):
    cli = scripts / "caselight-cli"
    assert call(cli, "import", "-w", "w", shared / "intake/1999VAERSDATA.csv", cwd=tmp_path).startswith("19 new")
    listed = call(cli, "list", "-w", "w", "--json", cwd=tmp_path).splitlines()
    assert {json.loads(line)["analysis"] for line in listed} == {"analysed"}
    for kind in ("e2b-r3", "xlsx"):
        written = call(cli, "export", "-w", "w", "--format", kind, "--draft", "-o", kind, cwd=tmp_path)
        assert written.startswith("19 written")


def test_the_wheel_does_the_main_job_without_torch(scripts, shared, tmp_path):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, cwd=tmp_path)
    install(scripts, *tmp_path.glob("*.whl"))
    do_the_main_job(scripts, shared, tmp_path)
    assert "ui.window" in call(scripts / "python", "-c", IMPORT_ALL, cwd=tmp_path).split()
    manual = "from ui.manual import pages; print(ascii([pages.html(page) for page in pages.all_pages()]))"
    assert "Getting started" in call(scripts / "python", "-c", manual, cwd=tmp_path)
    assert "--demo" in call(scripts / "caselight", "--help", cwd=tmp_path)


def test_an_install_from_git_does_the_main_job(scripts, shared, tmp_path):
    install(scripts, f"git+{ROOT.as_uri()}")
    assert "Self-test: passed" in call(scripts / "caselight-cli", "doctor", cwd=tmp_path)
    do_the_main_job(scripts, shared, tmp_path)
