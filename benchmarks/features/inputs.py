"""The files that are imported. Each is written once, from real narratives with invented ids."""

import csv
import gzip
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import msgspec
from openpyxl import Workbook

from app.io import jsonl
from benchmarks.listings import write_quarter

VACCINES = 60
_COLUMNS = ("Case id", "Date received", "Age", "Sex", "Suspect drug", "Reaction", "Narrative")
_ANSWER = """<reportacknowledgment><safetyreportid>{}</safetyreportid>
<reportacknowledgmentcode>01</reportacknowledgmentcode></reportacknowledgment>"""


def reports(shared: Path, name: str, count: int) -> Iterator[dict[str, Any]]:
    """Another `name` draws other reports."""
    draw, pool = random.Random(name), _pool(shared)
    for number, report in enumerate(islice(cycle(draw.sample(pool, len(pool))), count)):
        day = f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
        yield report | {"id": f"{name}-{number}", "day": day, "drug": f"Vaccine {draw.randrange(VACCINES)}"}


def long_text(shared: Path, length: int) -> str:
    return " ".join(each["text"] for each in jsonl.read(shared / "corpora/vaers_modern.train.jsonl.gz"))[:length]


def vaers(shared: Path, target: Path, count: int, first: int = 3_000_000) -> None:
    """The rows of 2021, each with the narrative and the terms of another report."""
    target.mkdir()
    data, vaccines, symptoms = (_rows(shared / f"intake/2021VAERS{name}.csv") for name in ("DATA", "VAX", "SYMPTOMS"))
    given = {row["VAERS_ID"]: row for row in vaccines}
    with (
        _sheet(target / "2024VAERSDATA.csv", data[0], "cp1252") as cases,
        _sheet(target / "2024VAERSVAX.csv", vaccines[0], "cp1252") as doses,
        _sheet(target / "2024VAERSSYMPTOMS.csv", symptoms[0], "cp1252") as terms,
    ):
        for number, (row, report) in enumerate(zip(cycle(data), reports(shared, str(first), count)), first):
            cases.writerow(row | {"VAERS_ID": number, "SYMPTOM_TEXT": report["text"]})
            doses.writerow(given[row["VAERS_ID"]] | {"VAERS_ID": number, "VAX_NAME": report["drug"]})
            terms.writerow({"VAERS_ID": number} | {f"SYMPTOM{n}": e for n, e in enumerate(report["terms"][:5], 1)})


def faers(shared: Path, target: Path, count: int) -> None:
    write_quarter(shared, target, count, shuffled=False)


def sheet(shared: Path, target: Path, count: int) -> None:
    rows = (
        (e["id"], e["day"], e.get("age_years"), e.get("sex"), e["drug"], "; ".join(e["terms"]), e["text"])
        for e in reports(shared, target.suffix[1:], count)
    )
    if target.suffix == ".csv":
        with _sheet(target, _COLUMNS) as written:
            written.writerows(dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    else:
        page = (book := Workbook(write_only=True)).create_sheet()
        for row in (_COLUMNS, *rows):
            page.append(row)
        book.save(target)


def letters(shared: Path, target: Path, count: int) -> None:
    """Every second one is an e-mail."""
    target.mkdir()
    for number, report in enumerate(reports(shared, "letter", count)):
        head = f"From: a@example.org\nSubject: {report['id']}\nContent-Type: text/plain; charset=utf-8\n\n"
        (target / f"{number}.{'eml' if number % 2 else 'txt'}").write_text(
            head * (number % 2) + report["text"], "utf-8"
        )


def register(shared: Path, target: Path, count: int) -> None:
    """Products with a label of forty reactions each. The first few are the workspace's vaccines."""
    terms, draw = sorted({term for each in _pool(shared)[:2000] for term in each["terms"]}), random.Random(1)
    with _sheet(target, ("Product", "Substance", "Label version", "Labelled reactions")) as written:
        for number in range(count):
            name = f"Vaccine {number}" if number < VACCINES // 10 else f"Product {number}"
            label = "; ".join(draw.sample(terms, 40))
            written.writerow({"Product": name, "Substance": name, "Label version": 1, "Labelled reactions": label})


def acknowledgement(target: Path, batch: str, messages: list[str]) -> None:
    whole = f"<icsrmessagenumb>{batch}</icsrmessagenumb><transmissionacknowledgmentcode>01"
    target.write_text(
        f"<ichicsrack><acknowledgment><messageacknowledgment>{whole}</transmissionacknowledgmentcode>"
        f"</messageacknowledgment>{''.join(_ANSWER.format(escape(each)) for each in messages)}"
        "</acknowledgment></ichicsrack>",
        "utf-8",
    )


@cache
def _pool(shared: Path) -> list[dict[str, Any]]:
    with gzip.open(shared / "corpora/vaers.train.jsonl.gz") as lines:
        every_eighth = list(map(msgspec.json.decode, islice(lines, 0, None, 8)))
    return [each for each in every_eighth if each["terms"] and each["text"].isprintable()]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="cp1252") as file:
        return list(csv.DictReader(file))


@contextmanager
def _sheet(path: Path, columns: Any, encoding: str = "utf-8") -> Iterator[csv.DictWriter]:
    with path.open("w", newline="", encoding=encoding, errors="replace") as file:
        (written := csv.DictWriter(file, list(columns))).writeheader()
        yield written
