"""The periods that reports usually cover, and the days that are typed for others."""

from datetime import date, timedelta

from app.case.dates import PartialDate, end_of_month
from app.case.fields import parse_date
from inference.analysis import DateOrder
from resources.translations import Labels, tr_later

Period = tuple[date | None, date | None]
NAMES = Labels(
    {
        "last_12_months": tr_later("Last 12 months"),
        "this_month": tr_later("This month"),
        "last_month": tr_later("Last month"),
        "last_quarter": tr_later("Last quarter"),
        "last_half_year": tr_later("Last half-year"),
        "last_year": tr_later("Last year"),
        "all": tr_later("From the first case"),
    }
)


def usual(today: date) -> dict[str, Period]:
    def whole_months(count: int, ended_ago: int) -> Period:
        return end_of_month(today, -ended_ago - count) + timedelta(1), end_of_month(today, -ended_ago)

    year_ago = end_of_month(today, -12)
    year_ago = year_ago.replace(day=min(today.day, year_ago.day))
    return {
        "last_12_months": (year_ago + timedelta(1), today),
        "this_month": (today.replace(day=1), today),
        "last_month": whole_months(1, 1),
        "last_quarter": whole_months(3, (today.month - 1) % 3 + 1),
        "last_half_year": whole_months(6, (today.month - 1) % 6 + 1),
        "last_year": whole_months(12, today.month),
        "all": (None, today),
    }


def typed_day(typed: str, order: DateOrder | None, last: bool = False) -> date | None:
    """A month or a year stands for its first day, or for its `last`."""
    days = PartialDate.parse(parse_date(typed.strip(), order, future=True)) if typed.strip() else None
    return (days.last if last else days.first) if days else None
