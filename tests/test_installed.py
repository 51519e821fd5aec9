"""The main job, installed outside the checkout with nothing but its declared dependencies."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WINDOW = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from ui import start

def watch(stack, folder, demo, opening=start.open_window):
    window = opening(stack, folder, demo)
    window.analysing.rested.connect(lambda: (print(len(window.desk.current.items["reactions"])), window.close()))
    QTimer.singleShot(90_000, lambda: QApplication.exit(3))
    return window

start.open_window, sys.argv = watch, ["caselight", "--demo"]
start.main()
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


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_main_job_needs_no_torch_and_no_network(scripts, shared, tmp_path, way):
    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
    call(scripts / "pip", "uninstall", "--yes", "caselight", cwd=tmp_path)
    call(scripts / "pip", "install", "--no-compile", source, cwd=tmp_path)
    assert "torch" not in call(scripts / "pip", "list", cwd=tmp_path)

    def traced(*command):
        output = call("strace", "-f", "--seccomp-bpf", "-e", "trace=network", "-o", "calls", *command, cwd=tmp_path)
        assert "AF_INET" not in (tmp_path / "calls").read_text()
        return output

    assert traced(scripts / "caselight-cli", "import", "-w", "w", shared / "intake/1999VAERSDATA.csv").startswith(
        "19 new"
    )
    for kind in ("e2b-r3", "xlsx"):
        written = traced(scripts / "caselight-cli", "export", "-w", "w", "--format", kind, "--draft", "-o", kind)
        assert written.startswith("19 written")
    assert int(traced(scripts / "python", "-c", WINDOW).split()[0]) > 0
