"""Compliance: the reports that were sent on time and late, for each receiver and month, and those that are overdue."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from app.case.dates import named_day
from app.case.fields import format_value
from app.reports.selection import Selection
from app.reports.snapshot import Duty
from app.reports.tables import Cell, Column, Contents, Count, Figure, LazyRows, Row, Share, Table
from resources.translations import tr, tr_context, tr_later

_KINDS = {"initial": tr_later("Initial"), "follow_up": tr_later("Follow-up"), "minor": tr_later("Amendment or minor")}
_METHOD = (
    tr_later(
        "The figures count reports: each initial report and each follow-up to each receiver, in the "
        "month in which it was sent. One that was overdue and not sent at the cut-off stands in the "
        "month in which it was due."
    ),
    tr_later(
        "A report has the deadline that held on the day it was sent, and is on time up to and including "
        "its due date. The share on time is of the sent reports that had a deadline, rounded down. "
        "Amendments, nullifications, follow-up that is not significant and cases for the periodic report "
        "have none."
    ),
    tr_later(
        "A report that its receiver refused was not sent. One that was sent still counts if its case was "
        "nullified later."
    ),
)


def contents(selection: Selection) -> Contents:
    today = selection.snapshot.cut_off.day
    known = [each for each in selection.snapshot.duties or () if selection.is_about(each.drugs)]
    # One that is not due yet has no place in the report.
    placed = sorted((each for each in known if each.sending.sent or each.sending.days_late(today)), key=_order)
    duties = [each for each in placed if selection.in_period(_day(each))]
    figure = partial(_figure, selection)
    late = [each for each in duties if each.sending.days_late(today)]
    counts = [
        Count(tr_context("table", "Reports sent"), figure(duties, _is_sent)),
        Count(tr_context("table", "On time"), figure(duties, _is_on_time)),
        Count(tr_context("table", "Late"), figure(duties, _is_late, alarming=True)),
        Count(tr("Overdue, not sent"), figure(duties, _is_unsent, alarming=True)),
    ]
    since = selection.request.since or date.min
    remarks = {
        tr("Late or overdue without a reason"): figure(late, lambda each: not each.reason),
        tr("Overdue since before the period"): figure(placed, lambda each: _is_unsent(each) and _day(each) < since),
        tr("Not sent, and the clock is unknown"): figure(known, lambda e: _is_unsent(e) and e.sending.clock_unknown),
    }
    nothing = tr("No report was sent or overdue in this period. A case counts as sent once it is marked as submitted.")
    tables = (
        Table(
            tr("By receiver and month"),
            _monthly_columns(),
            _monthly(selection, duties),
            nothing,
            (tr_context("table", "Receiver"), tr_context("table", "Month")),
        ),
        _lines(selection, late_title(), late, tr("No report was late or overdue in this period.")),
        _lines(selection, tr_context("table", "All reports"), duties, nothing, in_pdf=False),
    )
    return Contents(
        counts, tables, tuple(map(tr, _METHOD)), remarks=[Count(*each) for each in remarks.items() if each[1].value]
    )


def _day(duty: Duty) -> date:
    return duty.sending.sent or duty.sending.due or date.max


def _order(duty: Duty) -> tuple[date, int, str]:
    return _day(duty), duty.number, duty.sending.receiver


def _is_sent(duty: Duty) -> bool:
    return duty.sending.sent is not None


def _is_unsent(duty: Duty) -> bool:
    return duty.sending.sent is None


def _is_late(duty: Duty) -> bool:
    return duty.sending.days_late() > 0


def _is_on_time(duty: Duty) -> bool:
    return bool(duty.sending.sent and duty.sending.due) and not _is_late(duty)


def _figure(
    selection: Selection, duties: Sequence[Duty], holds: Callable[[Duty], bool], alarming: bool = False
) -> Figure:
    some = list(filter(holds, duties))
    cases = sorted({each.number for each in some})
    return Figure(len(some), cases, alarming and bool(some), _lines(selection, tr_context("table", "Reports"), some))


def _monthly(selection: Selection, duties: Sequence[Duty]) -> list[Row]:
    grouped: dict[str, dict[str, list[Duty]]] = defaultdict(lambda: defaultdict(list))
    for each in duties:
        grouped[each.sending.title][_day(each).isoformat()[:7]].append(each)
    rows = []
    for title, months in sorted(grouped.items()):
        rows.append(Row((title, *_totals(selection, [each for some in months.values() for each in some])), "group"))
        rows += [Row((named_day(month), *_totals(selection, some)), "member") for month, some in months.items()]
    if len(grouped) > 1:
        rows.append(Row((tr_context("table", "All receivers"), *_totals(selection, duties)), "total"))
    return rows


def _totals(selection: Selection, duties: Sequence[Duty]) -> list[Cell]:
    figure = partial(_figure, selection)
    # While it is not decided, the shortest deadline holds.
    parts = [[each for each in duties if (each.sending.expedited is not False) == wanted] for wanted in (True, False)]
    timed = [figure(some, holds, holds is _is_late) for some in parts for holds in (_is_on_time, _is_late)]
    untimed = [each for each in duties if each.sending.sent and not each.sending.due]
    whole = sum(each.value for each in timed)
    return [
        figure(duties, _is_sent),
        *timed,
        Share(sum(map(_is_on_time, duties)), whole) if whole else None,
        figure(untimed, lambda each: not each.sending.clock_unknown),
        figure(untimed, lambda each: each.sending.clock_unknown),
        figure(duties, _is_unsent, alarming=True),
    ]


def _lines(selection: Selection, title: str, duties: Sequence[Duty], empty: str = "", in_pdf: bool = True) -> Table:
    rows = LazyRows(duties, lambda some: [_line(selection, each) for each in some])
    return Table(title, _line_columns(), rows, empty, in_pdf=in_pdf)


def _line(selection: Selection, duty: Duty) -> Row:
    sending, snapshot = duty.sending, selection.snapshot
    late = sending.days_late(snapshot.cut_off.day)
    cells = (
        snapshot.labels[duty.number],
        sending.title,
        tr(_KINDS[sending.kind]),
        format_value(sending.expedited) or tr_context("table", "not decided"),
        sending.due
        or (tr_context("table", "clock unknown") if sending.clock_unknown else tr_context("table", "no deadline")),
        sending.sent or tr_context("table", "not sent"),
        late or None,
        (duty.reason or tr("No reason is recorded.")) if late else None,
    )
    return Row(cells, case=duty.number, late=sending if late else None)


def _line_columns() -> tuple[Column, ...]:
    return (
        Column(tr_context("table", "Case"), 15),
        Column(tr_context("table", "Receiver"), 24),
        Column(tr_context("table", "Report"), 19),
        Column(tr_context("table", "Expedited"), 11),
        Column(tr_context("table", "Due"), 14),
        Column(tr_context("table", "Sent"), 14),
        Column(tr_context("table", "Days late"), 10, "number"),
        Column(tr_context("table", "Reason"), 50),
    )


def _monthly_columns() -> tuple[Column, ...]:
    return (
        Column(tr("Receiver and month"), 32),
        Column(tr_context("table", "Sent"), 9, "number"),
        *(
            Column(heading, 10, "number", group)
            for group in (tr_context("table", "Expedited"), tr_context("table", "Not expedited"))
            for heading in (tr_context("table", "On time"), tr_context("table", "Late"))
        ),
        Column(tr("% on time"), 12, "number"),
        Column(tr_context("table", "No deadline"), 13, "number", tr("Sent, not timed")),
        Column(tr_context("table", "Clock unknown"), 15, "number", tr("Sent, not timed")),
        Column(tr_context("table", "Overdue"), 11, "number", tr_context("table", "Not sent")),
    )


def late_title() -> str:
    return tr("Late and overdue")
