"""A case's rows: all of them read as a review, and its decisions written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, func, select

from app.case.followup import resolve
from app.case.model import Case
from app.case.states import Stage
from app.errors import UserError
from app.review.state import Review
from app.store import code_tables, codings, sendings, site, tables
from app.store.submissions import last_submitted, may_be_sent
from inference.analysis import Extraction, Triage
from resources.translations import tr


def load(connection: Connection, numbers: Sequence[int]) -> list[Review]:
    settings = site.settings(connection)
    lists = code_tables.loaded(connection)
    stored, decisions = defaultdict(list), defaultdict[int, dict[str, Any]](dict)
    latest: dict[tuple[int, str], Any] = {}
    for row in connection.execute(
        select(tables.versions).where(tables.versions.c.case.in_(numbers)).order_by("case", "number")
    ):
        stored[row.case].append(msgspec.json.decode(row.record, type=Case))
    for row in connection.execute(select(tables.decisions).where(tables.decisions.c.case.in_(numbers))):
        decisions[row.case][row.key] = row.value
    for row in connection.execute(
        select(tables.suggestions).where(tables.suggestions.c.case.in_(numbers)).order_by("number")
    ):
        latest[row.case, row.kind] = row
    codebooks = codings.codebooks(connection, numbers)
    left = [number for number in stored if may_be_sent(stored[number], decisions[number])]
    reviews, submitted, sent_out = {}, last_submitted(connection, left), sendings.of_cases(connection, left)
    for row in connection.execute(select(tables.cases).where(tables.cases.c.number.in_(numbers))):
        triage, found = latest.get((row.number, "triage")), latest.get((row.number, "extraction"))
        versions, places = resolve(stored[row.number])
        sent = submitted.get(row.number)
        reviews[row.number] = Review(
            row.number,
            tuple(versions),
            settings,
            row.revision,
            Stage(row.stage),
            msgspec.json.decode(triage.body, type=Triage) if triage else None,
            msgspec.json.decode(found.body, type=Extraction) if found else Extraction(),
            last.pack if (last := found or triage) else None,
            decisions[row.number],
            sent and replace(sent, versions=max(filter(None, places[: sent.versions]))),
            row.case_number or "",
            codebook=codebooks[row.number],
            code_tables=lists,
            sendings=tuple(sent_out.get(row.number, ())),
        )
    if missing := [number for number in numbers if number not in reviews]:
        raise UserError(tr("There is no case number {number}.", number=missing[0]))
    return [reviews[number] for number in numbers]


def last_number(connection: Connection) -> int:
    return connection.scalar(select(func.max(tables.cases.c.number))) or 0


def write_decisions(connection: Connection, number: int, values: Mapping[str, Any]) -> None:
    table = tables.decisions
    connection.execute(
        table.delete().where(table.c.case == number, table.c.key == bindparam("old")), [{"old": key} for key in values]
    )
    if rows := [{"case": number, "key": key, "value": value} for key, value in values.items() if value is not None]:
        connection.execute(table.insert(), rows)
