"""What is stored, and what other programs read, does not depend on the language of whoever made it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from resources.translations.language import ENGLISH, LANGUAGES

# Times, what is drawn by chance, and the digests that cover those.
_VARYING = re.compile(
    r"(?<=')[0-9a-f]{64}(?='\)$)|(?<='\")[0-9a-f]{64}|(?<=watched:)[0-9a-f]{32}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+-]*|\b\d{14}(?:-[0-9A-F]{6}|[+-]\d{4})?\b"
)
_FOR_PROGRAMS = ("list.jsonl", "analyse.jsonl", "propose.jsonl", "labels.jsonl", "signals.csv", "r3.xml", "r2.xml")


def _day_of_work(language, out):
    environment = os.environ | {"CASELIGHT_LANGUAGE": language}
    command = [sys.executable, "-m", "tests.app.day_of_work", str(out)]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, check=True)

    def steady(lines):
        folder = re.compile(re.escape(out.name))
        return [_VARYING.sub("", folder.sub("", line)) for line in lines]

    found = json.loads((out / "found.json").read_text())
    kept = {name: steady(rows) for name, rows in found.pop("rows").items()} | {"backup": found.pop("backup")}
    kept |= {name: steady((out / name).read_text("utf-8").splitlines()) for name in _FOR_PROGRAMS}
    for name in ("cases.xlsx", "trail.xlsx"):
        for sheet in openpyxl.load_workbook(out / name):
            kept[f"{name}/{sheet.title}"] = steady("|".join(map(str, row)) for row in sheet.values)
    return kept, found


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return _day_of_work(ENGLISH, tmp_path_factory.mktemp("day_in_en"))


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != ENGLISH])
def test_a_day_of_work_stores_and_exports_the_same_and_is_told_in_the_language(language, english, tmp_path_factory):
    (expected, in_english), (kept, told) = (
        english,
        _day_of_work(language, tmp_path_factory.mktemp(f"day_in_{language}")),
    )
    assert len(expected["cases"]) > 10 and len(expected["audit"]) > 60 and all(map(expected.get, _FOR_PROGRAMS))
    assert kept.keys() == expected.keys()
    for name, rows in expected.items():
        assert kept[name] == rows, name
    for kind, messages in in_english.items():
        assert len(told[kind]) == len(messages) > 1
        assert not set(told[kind]) & set(messages)
        assert not [each for each in told[kind] if re.search(r", row \d|could not|kept as a note|It (is|has) ", each)]
