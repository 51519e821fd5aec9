"""Gives out case numbers. Writers take turns, so two people who import at once never get the same one."""

from datetime import date

from sqlalchemy import Connection, select

from app.case import numbering
from app.store import site
from app.store.tables import cases


def take(connection: Connection, pattern: str, count: int) -> list[str]:
    series = numbering.series(pattern, date.today().year)
    last, free = int(site.get(connection, counter(series)) or 0), list[str]()
    while missing := count - len(free):
        wanted = [numbering.numbered(series, last + step) for step in range(1, missing + 1)]
        # An earlier pattern may have spelt some of them.
        taken = set(connection.scalars(select(cases.c.case_number).where(cases.c.case_number.in_(wanted))))
        free += [each for each in wanted if each not in taken]
        site.put(connection, counter(series), last := last + missing)
    return free


def counter(series: str) -> str:
    """The key of its last count, which a change in the number of digits does not start anew."""
    return f"case_numbers/{series.replace('#', '', series.count('#') - 1)}"
