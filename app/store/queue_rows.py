"""The queue's rows, which follow from a case and are rewritten whenever it changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam

from app.review.queue_entry import findings_row, queue_row
from app.review.state import Review
from app.store import codings, search, tables


class QueueRows(NamedTuple):
    number: int
    line: dict[str, Any]
    findings: dict[str, Any]
    words: str
    keys: list[tuple[int, int, int]]
    wordings: codings.WordingsRow


def derive(review: Review) -> QueueRows:
    keys = search.keys_of(review, review.proposed) if review.extraction.entities else []
    return QueueRows(
        review.number, queue_row(review), findings_row(review), search.words_of(review), keys, codings.row_of(review)
    )


def write(connection: Connection, rows: Sequence[QueueRows]) -> None:
    if rows:
        cases, findings = tables.cases, tables.findings
        lines = [row.line | {"which": row.number} for row in rows]
        connection.execute(cases.update().where(cases.c.number == bindparam("which")), lines)
        found = [row.findings | {"which": row.number} for row in rows]
        connection.execute(findings.update().where(findings.c.case == bindparam("which")), found)
        codings.write_rows(connection, [row.wordings for row in rows])
        search.update(connection, {row.number: row.words for row in rows})
        search.add_keys(connection, (key for row in rows for key in row.keys))


def refresh(connection: Connection, reviews: Sequence[Review]) -> None:
    write(connection, [derive(review) for review in reviews])
