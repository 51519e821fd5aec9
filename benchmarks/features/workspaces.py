"""The workspaces that features are timed in. Each is built once, and every run works on a copy."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import psycopg
from msgspec.structs import replace as amended
from sqlalchemy import Connection, Text, cast, column, literal, make_url, select, table

from app.assessment import facts
from app.case.model import Case, Code, Drug, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.case.states import Stage
from app.operations import analyse_cases, copy_workspace, export_cases, import_files, import_records
from app.operations.update_cases import AS_RECEIVED
from app.review.state import Review
from app.review.verbs import criteria, status
from app.settings import Settings
from app.store import audit, tables
from app.store import site as site_table
from app.store.case_rows import last_number, load
from app.store.login import Login
from app.store.workspace import Workspace
from benchmarks.features import inputs

PASSPHRASE = "for the benchmark only"
# The first so many cases have suggestions. The others count as analysed, since that would take minutes.
ANALYSED = 30
SIGNED_PER = 10
SETTINGS = Settings("Benchmark", "FR", "regional_centre", "BENCHMARK", "RECEIVER")
_SEARCH = table("search", column("rowid"), column("words"))
_COPIED = ("cases", "versions", "suggestions", "decisions", "audit", "findings", "counted_cases", "pairs")


@dataclass(frozen=True)
class Site:
    """`size` imported VAERS reports, and after them a tenth as many signed cases."""

    shared: Path
    folder: Path
    size: int
    server: str | None = None
    # Where it is not 0, inserted rows bring it to so many cases, half of them signed.
    inserted: int = 0

    @property
    def place(self) -> str:
        """Of the copy."""
        return self._address("run") if self.server else str(self.folder / "run/workspace")

    @property
    def environment(self) -> dict[str, str]:
        """A server's password is in its address."""
        own = {
            "XDG_DATA_HOME": str(self.folder / "run/data"),
            "QT_QPA_PLATFORM": "offscreen",
            "CASELIGHT_LANGUAGE": "en",
        }
        return os.environ | own | {"CASELIGHT_PASSPHRASE": "" if self.server else PASSPHRASE, "CASELIGHT_REVIEWER": ""}

    def open(self, place: str | Path | None = None) -> Workspace:
        return Workspace(place or self.place, Login(passphrase=None if self.server else PASSPHRASE), create=True)

    def output(self, name: str) -> Path:
        return self.folder / "run" / name

    def file(self, name: str, write: Callable[[Path, Path, int], object], count: int) -> Path:
        if not (target := self.folder / "inputs" / f"{count}-{name}").exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            write(self.shared, part := target.with_name(f"part-{os.getpid()}-{target.name}"), count)
            part.rename(target)
        return target

    def make_copy(self) -> None:
        built = self._built()
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        (self.folder / "run").mkdir()
        if self.server:
            self._create_database("run", f"caselight_benchmark_{self._name}")
        else:
            shutil.copytree(built, self.place)

    @property
    def _name(self) -> str:
        return f"{self.size}_{self.inserted}"

    def _address(self, name: str) -> str:
        return make_url(self.server).set(database=f"caselight_benchmark_{name}").render_as_string(hide_password=False)

    def _create_database(self, name: str, template: str) -> None:
        with psycopg.connect(self.server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE IF EXISTS caselight_benchmark_{name}")
            connection.execute(f"CREATE DATABASE caselight_benchmark_{name} ENCODING 'UTF8' TEMPLATE {template}")

    def _built(self) -> Path:
        """For a server the folder only says that its database is whole."""
        if (built := self.folder / f"{'server' if self.server else 'local'}_{self._name}").exists():
            return built
        shutil.rmtree(part := self.folder / f"{built.name}.part", ignore_errors=True)
        if self.server:
            local = replace(self, server=None, inserted=0)
            self._create_database(self._name, "template0")
            with local.open(local._built()) as source, self.open(self._address(self._name)) as workspace:
                copy_workspace.copy(source, workspace)
                _multiply(workspace, self)
            part.mkdir()
        else:
            if self.inserted:
                shutil.copytree(replace(self, inserted=0)._built(), part)
            with self.open(part) as workspace:
                (_multiply if self.inserted else _fill)(workspace, self)
        return part.rename(built)


def skip_analysis(workspace: Workspace) -> None:
    with workspace.database.writing() as connection:
        waiting = tables.cases.c.stage.in_((Stage.WAITING, Stage.TRIAGED))
        connection.execute(tables.cases.update().where(waiting).values(stage=Stage.ANALYSED))


def touch(workspace: Workspace) -> None:
    """After another program has written, every page of a local workspace must be decrypted anew."""
    with workspace.database.writing() as connection:
        site_table.put(connection, "benchmark", time.time())


def add_sendable(site: Site, workspace: Workspace, name: str, count: int) -> list[int]:
    numbers = import_records.store(workspace, _sendable(site.shared, name, count)).new
    skip_analysis(workspace)
    return numbers


def add_signed(site: Site, workspace: Workspace, name: str, count: int) -> None:
    numbers = add_sendable(site, workspace, name, count)
    with workspace.database.writing() as connection:
        for decide in (criteria.confirm, partial(status.sign_off, reviewer=workspace.reviewer)):
            for review in load(connection, numbers):
                workspace.apply_within(connection, review, decide(review))


def add_duplicate(workspace: Workspace, of: Review) -> int:
    (number,) = import_records.store(workspace, [Record(amended(of.imported, id=f"D{of.number}"), "duplicate")]).new
    skip_analysis(workspace)
    return number


def acknowledgement(site: Site, workspace: Workspace) -> Path:
    """Exports the signed cases, and writes the answer that accepts each."""
    receipt = export_cases.export(workspace, export_cases.ExportRequest("e2b-r3", site.output("sent.xml")))
    inputs.acknowledgement(answer := site.output("answer.xml"), "1", [each["message_id"] for each in receipt.written])
    return answer


def e2b(shared: Path, target: Path, count: int) -> None:
    with _scratch(target) as workspace:
        import_records.store(workspace, _sendable(shared, "e2b", count))
        export_cases.export(workspace, export_cases.ExportRequest("e2b-r3", target, draft=True))


def forms(shared: Path, target: Path, count: int) -> None:
    target.mkdir()
    with _scratch(target) as workspace:
        for number in import_records.store(workspace, _sendable(shared, "form", count)).new:
            export_cases.export(
                workspace, export_cases.ExportRequest("cioms", target / f"{number}.pdf", True, [number])
            )


# Each kind of file: its name, what writes it, and by what the workspace's size is divided for its number of reports.
IMPORTS = {
    "VAERS": ("vaers", partial(inputs.vaers, first=5_000_000), 5),
    "FAERS": ("faers.zip", inputs.faers, 10),
    "CSV": ("sheet.csv", inputs.sheet, 10),
    "Excel": ("sheet.xlsx", inputs.sheet, 10),
    "E2B(R3)": ("e2b.xml", e2b, 20),
    "letters and e-mails": ("letters", inputs.letters, 20),
    "CIOMS I forms": ("forms", forms, 200),
}


@contextmanager
def _scratch(beside: Path) -> Iterator[Workspace]:
    with Workspace(beside.with_name(f"{beside.name}.scratch"), Login(encrypt=False), create=True) as workspace:
        workspace.change_settings(SETTINGS)
        yield workspace
    shutil.rmtree(workspace.folder)


def _sendable(shared: Path, name: str, count: int) -> Iterator[Record]:
    """Their MedDRA codes are invented."""
    codes: dict[str, Code] = {}
    for number, report in enumerate(inputs.reports(shared, name, count)):
        reactions = [
            Reaction(term, code=codes.setdefault(term, Code("MedDRA", str(10_000_000 + len(codes)), term, "27.0")))
            for term in report["terms"]
        ]
        reactions[0] = amended(reactions[0], criteria=("hospitalisation",) * (number % 5 == 0))
        case = Case(
            "sheet",
            report["id"],
            report["text"],
            report=Report("spontaneous", day_zero=report["day"]),
            reporter=Reporter(qualification="physician", country="FR"),
            patient=Patient(sex="female" if number % 2 else "male"),
            reactions=tuple(reactions),
            drugs=(Drug(report["drug"], "suspect"),),
        )
        if facts.died(case):  # a death must be on a reaction before the case can be signed
            case = amended(case, reactions=(amended(reactions[0], outcome="fatal"), *reactions[1:]))
        yield Record(case, name)


def _fill(workspace: Workspace, site: Site) -> None:
    workspace.change_settings(SETTINGS)
    import_files.import_paths(workspace, [site.file("workspace", inputs.vaers, site.size)], day_zero=AS_RECEIVED)
    add_signed(site, workspace, "signed", site.size // SIGNED_PER)
    analyse_cases.analyse_again(workspace, range(1, ANALYSED + 1))
    with analyse_cases.analyser_for(workspace) as analyser:
        list(analyse_cases.analyse(workspace, analyser))


def _multiply(workspace: Workspace, site: Site) -> None:
    """The copies have no originals and no keys for duplicates, and their audit entries would fail `verify`."""
    with workspace.database.writing() as connection:
        built = last_number(connection)
        for first, last, until in ((1, site.size, site.inserted // 2), (site.size + 1, built, site.inserted)):
            while (missing := until - last_number(connection)) > 0:
                _copy_cases(connection, first, min(last, first + missing - 1))
        if workspace.shared:
            connection.exec_driver_sql("ANALYZE")


def _copy_cases(connection: Connection, first: int, last: int) -> None:
    shift, entries = last_number(connection) + 1 - first, audit.length(connection)
    for copied in (*map(tables.metadata.tables.get, _COPIED), _SEARCH):
        case = copied.c[next(name for name in ("case", "number", "rowid") if name in copied.c)]
        values = dict(copied.c.items()) | {case.name: case + shift}
        if copied is tables.cases:
            name = literal("C") + cast(case + shift, Text)
            values |= {"case_number": name, "source_id": name, "identity": literal(None, Text)}
        elif copied is tables.audit:
            values["number"] = copied.c.number + entries
        elif copied is tables.suggestions:
            del values["number"]
        rows = select(*values.values()).where(case.between(first, last))
        connection.execute(copied.insert().from_select(list(values), rows))
