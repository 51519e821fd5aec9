"""The README's command, and the versions that it installs."""

import re
import shutil
import subprocess
import sys

import pytest

from installer import ROOT, constraints

# A project of the same shape whose installation needs no index: its backend hands pip a wheel that is ready.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import pathlib, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    if pathlib.Path("broken").exists():
        raise SystemExit("no space left")
    with zipfile.ZipFile(pathlib.Path(folder, name := "tiny-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return name
"""


def test_every_dependency_has_a_tested_version_that_its_dependants_accept():
    assert constraints.faults(constraints.read()) == []


def test_the_versions_name_no_local_build_and_no_host():
    lines = [line for line in constraints.FILE.read_text("utf-8").splitlines() if not line.startswith("#")]
    assert lines and all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)


def test_a_missing_or_contradicting_version_is_found():
    pins = {name: version for name, version in constraints.read().items() if name not in ("lxml", "colorama")}
    assert constraints.faults(pins | {"openpyxl": "3.2.0"}) == [
        "colorama is missing from constraints.txt.",  # only Windows needs it
        "constraints.txt has openpyxl 3.2.0, but <3.2,>=3.1 is required.",
        "lxml is missing from constraints.txt.",
    ]


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "installer").mkdir()
    shutil.copy(ROOT / "installer" / "bootstrap.py", tmp_path / "installer")
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "constraints.txt": "", "ui.py": "print('opened')"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_it_sets_up_only_when_something_changed_or_the_last_attempt_failed(checkout):
    def demo():
        command = [sys.executable, checkout / "installer" / "bootstrap.py", "demo"]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    said = demo()
    assert "Successfully installed tiny-1" in said and said.endswith("opened\n")
    assert demo() == "opened\n"
    (checkout / "constraints.txt").write_text("six==1.17.0\n")
    (checkout / "broken").touch()
    assert "no space left" in (said := demo()) and "opened" not in said
    (checkout / "broken").unlink()
    (checkout / "constraints.txt").write_text("")
    assert "Successfully installed tiny-1" in demo()
