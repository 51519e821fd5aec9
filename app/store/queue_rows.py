"""The queue's rows, which follow from a case and are rewritten whenever it changes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam

from app.review.queue_entry import counted_terms, findings_row, queue_row
from app.review.state import Review
from app.store import codings, pairs, search, tables

_UPDATE_LINE = tables.cases.update().where(tables.cases.c.number == bindparam("which"))
_UPDATE_FINDINGS = tables.findings.update().where(tables.findings.c.case == bindparam("which"))


class QueueRows(NamedTuple):
    number: int
    line: dict[str, Any]
    findings: dict[str, Any]
    words: str
    keys: list[tuple[int, int, int]]
    wordings: codings.WordingsRow
    pairs: pairs.Derived | None  # None leaves them as they are


def derive(review: Review, with_pairs: bool = True) -> QueueRows:
    keys = search.keys_of(review, review.proposed) if review.extraction.entities else []
    return QueueRows(
        review.number,
        queue_row(review),
        findings_row(review),
        search.words_of(review),
        keys,
        codings.row_of(review),
        pairs.derive(review) if with_pairs else None,
    )


def write(connection: Connection, rows: Sequence[QueueRows]) -> None:
    if rows:
        lines = [row.line | {"which": row.number} for row in rows]
        connection.execute(_UPDATE_LINE, lines)
        _write_findings(connection, {row.number: row.findings for row in rows})
        pairs.write(connection, [row.pairs for row in rows if row.pairs])
        codings.write_rows(connection, [row.wordings for row in rows])
        search.update(connection, {row.number: row.words for row in rows})
        search.add_keys(connection, (key for row in rows for key in row.keys))


def refresh(connection: Connection, reviews: Sequence[Review]) -> None:
    write(connection, [derive(review) for review in reviews])


def refresh_terms(connection: Connection, reviews: Sequence[Review]) -> None:
    """Only what follows from the cases' codes."""
    if reviews:
        _write_findings(connection, {review.number: counted_terms(review) for review in reviews})
        pairs.write(connection, [pairs.derive(review) for review in reviews])


def _write_findings(connection: Connection, rows: Mapping[int, dict[str, Any]]) -> None:
    found = [row | {"which": number} for number, row in rows.items()]
    connection.execute(_UPDATE_FINDINGS, found)
