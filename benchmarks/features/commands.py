"""The features of the command line. A time includes starting the program and unlocking the workspace."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from app.operations import analyse_cases
from app.operations.export_formats import FORMATS
from app.reports.request import TITLES
from app.store import queue
from benchmarks.features import inputs, workspaces
from benchmarks.features.timing import FAILED, Features, Time, Timing
from benchmarks.features.workspaces import IMPORTS, SIGNED_PER, Site

FEATURES = Features()
feature = FEATURES.add
# A command's peak of memory starts from its parent's, so a small program is put between.
_MEASURING = """import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(bool(status))"""


def timings(site: Site, pattern: str) -> Iterator[Timing]:
    for each in FEATURES.chosen(pattern, bool(site.server)):
        arguments = [*map(str, each.run(site, each.count(site.size))), "-w", site.place]
        program = [sys.executable, "-S", "-c", _MEASURING, Path(sys.executable).with_name("caselight-cli"), *arguments]
        started = time.perf_counter()
        result = subprocess.run(program, env=site.environment, capture_output=True, text=True)
        wall = time.perf_counter() - started
        if result.returncode:
            print(result.stderr[-2000:], file=sys.stderr)
        processor, kilobytes = result.stdout.split()
        yield Timing(
            each.name, FAILED if result.returncode else Time(wall, float(processor)), megabytes=int(kilobytes) // 1024
        )


feature("Start and unlock")(lambda site, _: ["reports"])
feature("List the cases")(lambda site, _: ["list"])
feature("Verify")(lambda site, _: ["verify"])
feature("Back up", local=True)(lambda site, _: ["backup"])
feature("Export the audit trail")(lambda site, _: ["audit", "-o", site.output("audit.xlsx")])
feature("Signals")(lambda site, _: ["signals", "--include-unreviewed", "-o", site.output("signals.csv")])

for kind, suffix in (("listing", "pdf"), ("tabulation", "xlsx"), ("compliance", "xlsx")):
    feature(f"Report: {TITLES[kind].lower()}, as {suffix}", SIGNED_PER, "signed cases")(
        lambda site, _, kind=kind, suffix=suffix: ["report", kind, "-o", site.output(f"report.{suffix}")]
    )

for name, written in FORMATS.items():
    feature(f"Export {written.title}", SIGNED_PER, "signed cases")(
        lambda site, _, name=name: ["export", "--format", name, "-o", site.output(name + FORMATS[name].suffix)]
    )


@feature("Import acknowledgements", SIGNED_PER, "answers")
def _(site: Site, count: int) -> list[object]:
    with site.open() as workspace:
        return ["import", "--no-analyse", workspaces.acknowledgement(site, workspace)]


@feature("Assign several cases", 50, "cases")
def _(site: Site, count: int) -> list[object]:
    with site.open() as workspace:
        ids = [each.case_number for each in queue.lines(workspace, range(1, count + 1)).values()]
        return ["assign", *ids, "--to", workspace.reviewer]


@feature("Triage and analyse", 200, "cases")
def _(site: Site, count: int) -> list[object]:
    with site.open() as workspace:
        analyse_cases.analyse_again(workspace, range(site.size - count, site.size))
    return ["analyse-queue"]


@feature("Load a product register", 50, "products")
def _(site: Site, count: int) -> list[object]:
    return ["load-products", site.file("register.csv", inputs.register, count)]


for title, (name, write, per) in IMPORTS.items():
    feature(f"Import {title}", per, "reports")(
        lambda site, count, file=(name, write): ["import", "--no-analyse", site.file(*file, count)]
    )
