"""Invented cases for reports, taken through the same steps as a reviewer's."""

from itertools import count

from app.case.model import Case, Drug, Reaction, Report, Reporter
from app.case.records import Record
from app.operations import import_records
from app.operations.coding import Coder
from app.operations.make_report import ReportMaker
from app.reports.request import Request
from app.reports.tables import Figure, as_text
from app.review.verbs import criteria, status
from app.store import queue

_IDS = count(1)


def serious(name, criterion="hospitalisation", **more):
    return Reaction(name, criteria=(criterion,), outcome="fatal" if criterion == "death" else None, **more)


def imported(workspace, *reactions, drugs=("warfarin",), day="2024-03-05", id=None, ward=None, **fields):
    case = Case(
        "VAERS",
        id or f"R{next(_IDS)}",
        fields.pop("narrative", "An invented report."),
        report=fields.pop("report", Report(report_type="spontaneous")),
        reporter=fields.pop("reporter", Reporter(department=ward, qualification="physician")),
        reactions=tuple(Reaction(each) if isinstance(each, str) else each for each in reactions),
        drugs=tuple(Drug(each, "suspect") if isinstance(each, str) else each for each in drugs),
        **fields,
    )
    import_records.store(workspace, [Record(case, "test", True)], day)
    return workspace.review(queue.with_ids(workspace, [case.id])[0])


def sign(workspace, review):
    review = workspace.apply(review, criteria.confirm(review), "As reported")
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


def signed(workspace, *reactions, **fields):
    return sign(workspace, imported(workspace, *reactions, **fields))


def made(workspace, kind, *arguments, as_of=None, **named):
    return ReportMaker(Coder(workspace)).make(Request(kind, *arguments, **named), as_of)


def grid(report, title=None):
    """A table's rows as they read."""
    (table, *_) = (each for each in report.contents.tables if title in (None, each.title))
    return [[cell.value if isinstance(cell, Figure) else as_text(cell) for cell in row.cells] for row in table.rows]


def counts(report):
    """The cases behind each count and remark."""
    return {label: list(figure.cases) for label, figure in (*report.contents.counts, *report.contents.remarks)}
