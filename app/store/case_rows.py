"""A case's rows: all of them read as a review, and its decisions written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from app.case.followup import resolve
from app.case.model import Case
from app.case.states import Stage
from app.errors import UserError
from app.review.state import Review
from app.store import code_tables, codings, sendings, site, tables
from app.store.database import among
from app.store.submissions import may_be_sent, replay
from inference.analysis import Extraction, Triage
from resources.translations import tr

_VERSIONS = (
    select(*tables.versions.c["case", "record"])
    .where(among(tables.versions.c.case))
    .order_by("case", tables.versions.c.number)
)
_DECISIONS = select(tables.decisions).where(among(tables.decisions.c.case))
_SUGGESTIONS = select(tables.suggestions).where(among(tables.suggestions.c.case)).order_by("number")
_LINES = select(*tables.cases.c["number", "revision", "stage", "case_number"]).where(among(tables.cases.c.number))
_UNDECIDE = tables.decisions.delete().where(
    tables.decisions.c.case == bindparam("of"), tables.decisions.c.key == bindparam("old")
)


def load(connection: Connection, numbers: Sequence[int]) -> list[Review]:
    settings, wanted = site.settings(connection), {"among": list(numbers)}
    lists = code_tables.loaded(connection)
    stored, decisions = defaultdict(list), defaultdict[int, dict[str, Any]](dict)
    latest: dict[tuple[int, str], Any] = {}
    for row in connection.execute(_VERSIONS, wanted):
        stored[row.case].append(msgspec.json.decode(row.record, type=Case))
    for row in connection.execute(_DECISIONS, wanted):
        decisions[row.case][row.key] = row.value
    for row in connection.execute(_SUGGESTIONS, wanted):
        latest[row.case, row.kind] = row
    codebooks = codings.codebooks(connection, numbers)
    left = [number for number in stored if may_be_sent(stored[number], decisions[number])]
    histories = replay(connection, left)
    reviews, sent_out = {}, sendings.of_cases(connection, histories)
    for row in connection.execute(_LINES, wanted):
        triage, found = latest.get((row.number, "triage")), latest.get((row.number, "extraction"))
        versions, places = resolve(stored[row.number])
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
            histories[row.number].last_submission(places) if row.number in histories else None,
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
    connection.execute(_UNDECIDE, [{"of": number, "old": key} for key in values])
    if rows := [{"case": number, "key": key, "value": value} for key, value in values.items() if value is not None]:
        connection.execute(tables.decisions.insert(), rows)
