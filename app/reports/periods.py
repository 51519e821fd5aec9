"""The periods that reports usually cover, and the days that are typed for others."""

from datetime import date, timedelta

from app.case.dates import PartialDate, end_of_month
from app.case.fields import parse_date
from inference.analysis import DateOrder

Period = tuple[date | None, date | None]


def usual(today: date) -> dict[str, Period]:
    def whole_months(count: int, ended_ago: int) -> Period:
        return end_of_month(today, -ended_ago - count) + timedelta(1), end_of_month(today, -ended_ago)

    year_ago = end_of_month(today, -12)
    year_ago = year_ago.replace(day=min(today.day, year_ago.day))
    return {
        "Last 12 months": (year_ago + timedelta(1), today),
        "This month": (today.replace(day=1), today),
        "Last month": whole_months(1, 1),
        "Last quarter": whole_months(3, (today.month - 1) % 3 + 1),
        "Last half-year": whole_months(6, (today.month - 1) % 6 + 1),
        "Last year": whole_months(12, today.month),
        "From the first case": (None, today),
    }


def typed_day(typed: str, order: DateOrder | None, last: bool = False) -> date | None:
    """A month or a year stands for its first day, or for its `last`."""
    days = PartialDate.parse(parse_date(typed.strip(), order, future=True)) if typed.strip() else None
    return (days.last if last else days.first) if days else None
