"""Gathers each report's rows from tables that are linked by a key.

A first pass notes where each report's rows end in each table. In the second the tables are read side by side, and a row
is held only until its report is whole. Publishers write their tables in one order, so that is next to nothing.
"""

import re
from array import array
from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing

import msgspec

from app.case.records import Failure
from app.errors import UserError
from app.intake.listings.report import Line, ListedTable, Report, check_length
from app.io import limits, sources
from app.io.delimited import Row
from inference.text.folding import unaccented
from resources.translations import formats, tr, tr_stored

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_TOTAL = re.compile(r"(?i)(?:grand )?(?:total|count)\b\D{0,30}")
_GROUPED = re.compile(r"\d{1,3}(?:[,. ]\d{3})+")
_HELD_ROW = msgspec.json.Decoder(tuple[int, str, list[str], list[str]])
# A row's number, its key, its cells and its warnings.
KeyedRow = tuple[int, str, list[str], Sequence[str]]


class TableError(Exception):
    """One table cannot be read. Its reports could lack a death, so none of them is made."""

    def __init__(self, name: str, error: Exception) -> None:
        self.failure = Failure(
            name, tr("{cause} No report that needs this table was imported.", cause=sources.error_message(error))
        )


def checked_id(text: str) -> str:
    """As a data frame or a spreadsheet may have saved it."""
    if not (text := unaccented(text).strip().removesuffix(".0")):
        raise UserError(tr("It has no report number."))
    if not text.isdecimal() and _ROUNDED.fullmatch(text):
        raise UserError(
            tr(
                "A spreadsheet rounded its report number to {text}. Import the file as it was downloaded.",
                text=text[:20],
            )
        )
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text


def is_remark(row: Row) -> bool:
    """Such as the filters that an export names under its last row, or "Total" with the count of its rows."""
    filled = [text for cell in row.cells if (text := cell.strip())]
    if len(filled) == 2:
        return filled[0] == row.cells[0].strip() and filled[1].isdecimal() and bool(_TOTAL.fullmatch(filled[0]))
    return len(filled) == 1 and (" " in filled[0] or filled[0].isalpha())


class LinkedTables:
    def __init__(self, tables: Sequence[ListedTable], heads: int, deleted: Container[str]) -> None:
        """The first `heads` tables list the reports."""
        self._tables, self._heads, self._deleted = tables, heads, deleted
        self._case_of: dict[str, int] = {}  # by key: its case's place, which all its versions share
        self._places: dict[str, int] = {}  # by case id
        self._ends: list[array[int]] = []  # by table and place: the count of rows up to the case's last
        self.left_out = 0  # cases that the publisher deleted

    @property
    def count(self) -> int:
        return len(self._places)

    def scan(self) -> Iterator[Failure]:
        for at, table in enumerate(self._tables):
            self._ends.append(ends := array("L", [0]) * len(self._places))
            key_at, id_at = table.place("key") or 0, table.place("id")
            strays, first_stray = 0, 0
            for count, row in enumerate(_rows(table), 1):
                if (key := _cell(row, key_at)) not in self._case_of:
                    try:
                        if is_remark(row):
                            continue
                        if row.fault:
                            raise UserError(row.fault)
                        checked_id(key)
                        if at >= self._heads:
                            strays, first_stray = strays + 1, first_stray or row.number
                            continue
                        self._add(key, checked_id(_cell(row, id_at) or key))
                    except UserError as error:
                        yield Failure(table.origin(row.number), str(error))
                        continue
                    if len(self._case_of) > limits.LISTED_REPORTS:
                        raise TableError(
                            table.name,
                            UserError(
                                tr("It has more than {limit} reports.", limit=formats.number(limits.LISTED_REPORTS))
                            ),
                        )
                    ends.extend([0] * (len(self._places) - len(ends)))
                ends[self._case_of[key]] = count
            if strays:
                cause = tr(
                    "Its report is not in {origin}. Rows of this kind in the table: {count}.",
                    origin=tr_stored(self._tables[0].name),
                    count=formats.number(strays),
                )
                yield Failure(table.origin(first_stray), cause)

    def _add(self, key: str, case: str) -> None:
        known = len(self._places)
        self._case_of[key] = self._places.setdefault(case, known)
        self.left_out += len(self._places) > known and case in self._deleted

    def reports(self) -> Iterator[Report | Failure]:
        with ExitStack() as stack:
            cursors = [
                _Cursor(stack.enter_context(closing(_rows(table))), table.place("key") or 0, self._case_of, ends)
                for table, ends in zip(self._tables, self._ends, strict=True)
            ]
            for case, place in self._places.items():
                found = [cursor.rows_of(place) for cursor in cursors]
                if case not in self._deleted and any(found[: self._heads]):
                    yield self._report(found)

    def _report(self, found: Sequence[list[KeyedRow]]) -> Report | Failure:
        listed = [(table, row) for table, rows in zip(self._tables[: self._heads], found, strict=False) for row in rows]
        head, (number, newest, _, _) = max(listed, key=lambda pair: _age(*pair)) if len(listed) > 1 else listed[0]
        lines: list[Line] = []
        replaced: list[Line] = []
        for table, rows in zip(self._tables, found, strict=True):
            for _, key, cells, warnings in rows:
                (lines if key == newest else replaced).append(Line(table.columns, cells, warnings))
        try:
            check_length(len(lines) + len(replaced))
        except UserError as error:
            return Failure(head.origin(number), str(error))
        return Report(head.layout, head.origin(number), lines, head.dates, replaced)


def _age(table: ListedTable, row: KeyedRow) -> tuple[int, str, int, str]:
    """The old files number no versions, but each later one has a higher key."""
    version = _cell(Row(row[0], row[2]), table.place("version"))
    return len(version), version, len(row[1]), row[1]


class _Cursor:
    def __init__(self, rows: Iterable[Row], key_at: int, case_of: dict[str, int], ends: Sequence[int]) -> None:
        self._rows, self._key_at, self._case_of, self._ends = iter(rows), key_at, case_of, ends
        self._count = 0
        # Packed as JSON lines, since a table in another order is held whole.
        self._held: dict[int, bytearray] = {}

    def rows_of(self, place: int) -> list[KeyedRow]:
        """At most one past the limit."""
        held = self._held.pop(place, None)
        found: list[KeyedRow] = [_HELD_ROW.decode(line) for line in held.splitlines()] if held else []
        end = self._ends[place] if place < len(self._ends) else 0
        while self._count < end and (row := next(self._rows, None)):
            self._count += 1
            key = _cell(row, self._key_at)
            if (its := self._case_of.get(key, -1)) > place:
                packed = msgspec.json.encode((row.number, key, row.cells, row.warnings))
                self._held.setdefault(its, bytearray()).extend(packed + b"\n")
            elif its == place and len(found) <= limits.LISTED_ROWS:
                found.append((row.number, key, row.cells, row.warnings))
        return found


def _rows(table: ListedTable) -> Generator[Row, None, None]:
    try:
        yield from table.rows()
    except sources.FILE_ERRORS as error:
        raise TableError(table.name, error) from error


def _cell(row: Row, at: int | None) -> str:
    return row.cells[at].strip().removesuffix(".0") if at is not None and at < len(row.cells) else ""
