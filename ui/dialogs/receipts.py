"""What became of an import or an export."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from app.case.gaps import GapLog
from app.case.problems import Problem, labelled
from app.case.records import Failure
from app.operations.export_cases import ExportReceipt, ExportRequest
from app.operations.import_records import ImportSummary
from app.review.checks import locate_problem
from app.store import case_names
from resources.translations import formats, tr, tr_plural, tr_stored
from ui.session import ReviewSession
from ui.widgets.outline import Line

_MOST = 1000


def import_lines(summary: ImportSummary) -> Iterator[Line]:
    yield Line(str(summary), "danger" if summary.failures else "good", heading=True)
    yield from notice_lines(summary.failures, summary.warnings)


def notice_lines(failures: Sequence[Failure], warnings: Sequence[str]) -> Iterator[Line]:
    yield from _capped([Line(tr_stored(failure.origin), "danger", note=failure.cause) for failure in failures])
    yield from _capped([Line(warning, "warning") for warning in warnings])


def export_lines(session: ReviewSession, request: ExportRequest, receipt: ExportReceipt) -> list[Line]:
    lines = list(_export_lines(session, request, receipt))
    named = case_names.renaming(session.workspace, (words for line in lines for words in (line.text, line.note)))
    return [replace(line, text=named(line.text), note=line.note and named(line.note)) for line in lines]


def _export_lines(session: ReviewSession, request: ExportRequest, receipt: ExportReceipt) -> Iterator[Line]:
    if count := len(receipt.written):
        reminder = (
            None
            if request.draft
            else tr("The clock runs until you mark them as submitted, or import the acknowledgement.")
        )
        written = tr_plural("{n} case written to {file}", "{n} cases written to {file}", count, file=request.target)
        yield Line(written, "good", heading=True, note=reminder)
    else:
        yield Line(tr("Nothing was written"), "danger", heading=True)
    for number, name, gaps in receipt.refused[:_MOST]:
        yield Line(tr("{name} was left out", name=name), "danger", heading=True)
        yield from (Line(gap.message, follow=partial(_go_to, session, number, gap)) for gap in gaps)
    if (more := len(receipt.refused) - _MOST) > 0:
        yield Line(
            tr_plural("… and {n} more was left out", "… and {n} more were left out", more), "danger", heading=True
        )
        yield from map(Line, GapLog(gap for _, _, gaps in receipt.refused[_MOST:] for gap in gaps).lines())
    if receipt.gaps:
        yield Line(tr("Gaps in what was written: {count}", count=formats.number(receipt.gaps.total)), heading=True)
        yield from gap_lines(receipt.gaps)


def gap_lines(gaps: GapLog) -> list[Line]:
    """What holds for several cases is said once, with their ids under it."""
    if len(gaps) < gaps.total:
        return list(map(Line, gaps.lines()))
    cases: dict[str, dict[str, None]] = {}
    for gap in gaps:
        said = labelled(gap.element, gap.message)
        cases.setdefault(said, {})[gap.case_id or tr("The batch")] = None
    return [Line(said, note=", ".join(ids)) for said, ids in cases.items()]


def _go_to(session: ReviewSession, number: int, gap: Problem) -> None:
    if session.open(number):
        session.go_to(locate_problem(session.current, gap))


def _capped(lines: list[Line]) -> list[Line]:
    more = len(lines) - _MOST
    return [*lines[:_MOST], Line(tr_plural("… and {n} more.", "… and {n} more.", more))] if more > 0 else lines
