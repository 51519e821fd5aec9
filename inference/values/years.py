"""Completes a date without its year, or a day without its month, from a date that is known."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

DAY, MONTH = len("2024-03-03"), len("2024-03")
# A day on its own may look back so many days from the date before it.
_DAYS_BACK = 3


class Side(NamedTuple):
    """How much a day before an anchor and a day after it count against a reading."""

    before: float
    after: float


# The story's dates on either side in the text, the letter's own date, and a history's date such as "since 3 May 2022".
EARLIER, LATER, DATELINE, BEGUN = Side(4, 1), Side(1, 4), Side(1.2, 6), Side(30, 2.4)
# A reading may count so much, or more in its anchor's own year if no years are said to pass. The next best must count
# so much more.
_NEAR, _SAME_YEAR, _MARGIN = 150, 330, 100


def with_year(partial: str, anchors: Sequence[tuple[str, Side]], years_pass: bool) -> str:
    """`--03-14` or `--03` in the one year that puts it near an anchor. A month counts as its 15th."""
    counts: dict[str, float] = {}
    allowed = set()
    for anchor, side in anchors:
        own = int(anchor[:4])
        for year in (own - 1, own, own + 1):
            with suppress(ValueError):  # 29 February
                days = days_between(anchor, day := f"{year}{partial[1:]}")
                count = max(days * side.after, -days * side.before)
                counts[day] = min(count, counts.get(day, count))
                if count <= (_SAME_YEAR if year == own and not years_pass and side != BEGUN else _NEAR):
                    allowed.add(day)
    ranked = sorted(counts, key=counts.__getitem__)
    clear = ranked and all(counts[other] - counts[ranked[0]] >= _MARGIN for other in ranked[1:])
    return ranked[0] if clear and ranked[0] in allowed else ""


def with_month(day: int, anchor: str) -> str:
    """That day of the anchor's month. One well before the anchor may as well be of the next month, and has none."""
    if len(anchor) == DAY and day >= int(anchor[-2:]) - _DAYS_BACK:
        with suppress(ValueError):
            return date.fromisoformat(anchor).replace(day=day).isoformat()
    return ""


def days_between(first: str, last: str) -> int:
    return (_middle(last) - _middle(first)).days


def _middle(iso: str) -> date:
    return date.fromisoformat(iso if len(iso) == DAY else f"{iso}-15")
