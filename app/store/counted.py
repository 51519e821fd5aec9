"""Reads the counted cases for screening: all of them in outline, or some with their pairs."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, and_, func, select

from app.signals.pairs import Pair, joined
from app.signals.population import Listed, Population
from app.signals.screening import OwnCases
from app.signals.series import Line
from app.store.pairs import counts
from app.store.tables import cases, counted_cases, pairs
from app.terminology.counting import Counted

_DAY = func.coalesce(counted_cases.c.received, counted_cases.c.day_zero)
_AT_ONCE = 2000


def own_cases(connection: Connection, include_unreviewed: bool) -> OwnCases:
    rest = counted_cases.c["age", "sex", "serious", "drugs", "reactions", "signed", "lots", "unlabelled"]
    query = select(counted_cases.c.case, _DAY, *rest).where(counts(include_unreviewed)).order_by(counted_cases.c.case)
    columns: list[list[Any]] = [[] for _ in query.selected_columns]
    # A few at a time, so that the garbage collector never has 200,000 rows to walk.
    for rows in connection.execute(query.execution_options(yield_per=_AT_ONCE)).partitions():
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            column += values
    *outline, signed, lots, unlabelled = columns
    return OwnCases(Population.of(*outline), np.array(signed, bool), Listed.of_lines(lots), Listed.of_lines(unlabelled))


def unreviewed(connection: Connection) -> int:
    """How many cases would count, or count otherwise, if the unreviewed were included."""
    return connection.scalar(select(func.count()).where(~counted_cases.c.signed)) or 0


def identities(connection: Connection, include_unreviewed: bool) -> set[str]:
    query = select(cases.c.identity).join(counted_cases).where(counts(include_unreviewed))
    return set(filter(None, connection.scalars(query)))


def series(
    connection: Connection,
    numbers: Sequence[int],
    include_unreviewed: bool,
    drugs: Collection[str],
    reactions: Collection[Counted],
) -> Iterator[Line]:
    """Each case with its pairs of these drugs and reactions, as one."""
    own = counted_cases.c
    facts = select(own.case, cases.c.case_number, own.signed, _DAY, own.age, own.sex, own.serious, own.completeness)
    paired = counted_cases.join(pairs, and_(own.case == pairs.c.case, own.signed == pairs.c.signed))
    for start in range(0, len(numbers), _AT_ONCE):
        some = and_(own.case.in_(numbers[start : start + _AT_ONCE]), counts(include_unreviewed))
        query = select(pairs.c.case, *pairs.c[Pair._fields]).select_from(paired).where(some, pairs.c.drug.in_(drugs))
        query = query.where(pairs.c.reaction.in_({each.name for each in reactions}))
        found: dict[int, Pair] = {}
        for number, *values in connection.execute(query.order_by(pairs.c.case, pairs.c.place)):
            if Counted((pair := Pair(*values)).reaction, pair.reaction_code) in reactions:
                found[number] = joined(found[number], pair) if number in found else pair
        for row in connection.execute(facts.join(cases).where(some).order_by(own.case)):
            yield Line(*row, pair=found.get(row.case))
