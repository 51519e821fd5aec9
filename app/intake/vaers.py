"""A VAERS download: the DATA file, joined with the VAX and SYMPTOMS files where they come with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import msgspec

from app.case import originals
from app.case.records import Failure, Record
from app.errors import UserError
from app.intake import repeated_rows, tables, vaers_case
from app.intake.tables import Table
from app.io import decoding
from app.io.delimited import Row
from inference.values.dates import Preferences
from resources.translations import tr

Kind = Literal["DATA", "VAX", "SYMPTOMS"]
_MARKS: dict[Kind, str] = {"DATA": "SYMPTOM_TEXT", "VAX": "VAX_NAME", "SYMPTOMS": "SYMPTOM1"}


def kind(table: Table) -> Kind | None:
    names = _names(table)
    return next((kind for kind, mark in _MARKS.items() if "VAERS_ID" in names and mark in names), None)


class Details:
    """A VAX or SYMPTOMS file by report. Its rows are not in the DATA file's order, so it is held, packed as JSON."""

    def __init__(self, table: Table) -> None:
        self.kind = kind(table)
        self.failures: list[Failure] = []
        self._names = _names(table)
        self._packed: dict[tuple[int, int] | int, bytes] = {}
        for row in table.rows():
            try:
                key = self._key(*_identity(_fields(self._names, row)))
            except UserError as error:
                self.failures.append(Failure(table.origin(row), str(error)))
            else:
                self._packed[key] = b"%b%b\n" % (self._packed.get(key, b""), msgspec.json.encode(row.cells))

    def of(self, number: int, order: int) -> list[dict[str, str]]:
        lines = self._packed.get(self._key(number, order), b"").splitlines()
        return [dict(zip(self._names, map(str.strip, msgspec.json.decode(line)), strict=False)) for line in lines]

    def _key(self, number: int, order: int) -> tuple[int, int] | int:
        return (number, order) if order > 1 and "ORDER" in self._names else number


def read(table: Table, details: Sequence[Details]) -> Iterator[Record | Failure]:
    """A follow-up comes after the report that it follows, whatever their order in the file."""
    if not table.sample:
        raise UserError(tr("It has a header but no reports."))
    names = _names(table)
    dates = tables.date_order(table, [at for at, name in enumerate(names) if name in vaers_case.DATES], "mdy")
    latest: dict[int, int] = {}
    early: list[tuple[int, int]] = []
    for row in table.rows():
        try:
            number, order = _identity(_fields(names, row, whole=bool(table.delimiter)))
        except UserError as error:
            yield Failure(table.origin(row), str(error))
            continue
        if order > latest.get(number, 0) + 1:
            early.append((order, row.number))
            continue
        if "ORDER" in names:
            latest[number] = order
        yield _item(table, names, row, details, dates)
    for order in sorted({order for order, _ in early}):
        wanted = {number for its, number in early if its == order}
        yield from (_item(table, names, row, details, dates) for row in table.rows() if row.number in wanted)


def _item(table: Table, names: list[str], row: Row, details: Sequence[Details], dates: Preferences) -> Record | Failure:
    fields = _fields(names, row)
    identity = _identity(fields)
    vaccines, symptoms = (
        [line for each in details if each.kind == wanted for line in each.of(*identity)]
        for wanted in ("VAX", "SYMPTOMS")
    )
    try:
        record = vaers_case.record(fields, vaccines, symptoms, dates, table.origin(row))
    except UserError as error:
        return Failure(table.origin(row), str(error))
    raw = repeated_rows.digest(fields, vaccines, symptoms)
    original = originals.of_rows(record.origin, (each.items() for each in (fields, *vaccines, *symptoms)))
    warnings = (*record.warnings, *decoding.decoding_warnings(*row.cells))
    return replace(record, warnings=warnings, raw=raw, originals=(original,))


def _names(table: Table) -> list[str]:
    return [header.upper().replace(" ", "_") for header in table.headers]


def _fields(names: list[str], row: Row, whole: bool = False) -> dict[str, str]:
    if row.fault:
        raise UserError(row.fault)
    if whole and len(row.cells) < len(names) and not names[len(row.cells)].startswith("COLUMN_"):
        raise UserError(
            tr(
                "It is cut short: it has {count} cells where the header has {width}.",
                count=len(row.cells),
                width=len(names),
            )
        )
    return dict(zip(names, row.cells, strict=False))


def _identity(fields: dict[str, str]) -> tuple[int, int]:
    number, order = fields.get("VAERS_ID", "").strip(), fields.get("ORDER", "").strip() or "1"
    order = order.removesuffix(".0")  # as a data frame saves a column that has blanks
    if not (number.isdecimal() and len(number) <= 12):
        raise UserError(tr("Its VAERS_ID is not a number."))
    if not (order.isdecimal() and len(order) <= 2):
        raise UserError(tr("Its ORDER is not a number below 100."))
    return int(number), int(order)
