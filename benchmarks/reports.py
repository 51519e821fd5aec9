"""Times the periodic reports over many signed cases: python -m benchmarks.reports FOLDER 200000

The cases are the demo's invented history, repeated, in an encrypted workspace. Only their rows in the queue, their
versions and their entries in the audit trail are copied, since reports read nothing else.
"""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from sqlalchemy import literal, select

from app.operations import demo_history, make_report
from app.operations.coding import Coder
from app.reports.request import TITLES, Request
from app.store import audit, tables
from app.store.case_rows import last_number
from app.store.login import Login
from app.store.workspace import Workspace


def multiply(workspace: Workspace, count: int) -> None:
    with workspace.database.reading() as connection:
        cases, entries = last_number(connection), audit.length(connection)
    for copy in range(1, -(-count // cases)):
        line, held, trail = tables.cases.c, tables.versions.c, tables.audit.c
        with workspace.database.writing() as connection:
            for table, wanted, changed in (
                (tables.cases, line.number, {"number": line.number + copy * cases, "case_number": literal(None)}),
                (tables.versions, held.case, {"case": held.case + copy * cases}),
                (
                    tables.audit,
                    trail.case,
                    {"number": trail.number + copy * entries, "case": trail.case + copy * cases},
                ),
            ):
                rows = select(*(changed.get(each.name, each) for each in table.c))
                some = rows.where(wanted <= min(cases, count - copy * cases))
                connection.execute(table.insert().from_select(table.c.keys(), some))


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{what:42} {time.process_time() - start:6.1f} s of processor, at most {most:,} MB so far", flush=True)


def main(folder: Path, count: int) -> None:
    with Workspace(folder / "workspace", Login(passphrase="for the benchmark only"), create=True) as workspace:
        if not workspace.set_up:
            demo_history.add(workspace)
            multiply(workspace, count)
        maker = make_report.ReportMaker(Coder(workspace))
        with timed("The first preview, which reads every case"):
            maker.make(Request("listing"))
        with timed("Another product and period"):
            maker.make(Request("tabulation", "Rivaroxaban", date(date.today().year - 1, 1, 1)))
        for kind in reversed(TITLES):
            with timed(f"{TITLES[kind]}, preview"):
                report = maker.make(Request(kind))
            for suffix in make_report.WRITERS:
                with timed(f"{TITLES[kind]}, {suffix}"):
                    make_report.write(workspace, report, folder / f"{kind}{suffix}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
