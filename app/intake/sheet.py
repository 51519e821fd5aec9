"""A CSV file or a workbook whose columns are mapped to a case's fields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.errors import UserError
from app.intake import cells, columns, sheet_case, tables
from app.intake.records import Failure, Record, warned
from app.intake.tables import Chosen, Table
from inference.analysis import DateOrder

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first"}


@dataclass(frozen=True)
class _DateColumn:
    shown: set[DateOrder]
    doubtful: bool  # it has a date such as 04/05/2023


class Sheet:
    def __init__(self, table: Table, chosen: Chosen) -> None:
        tables.check_width(table)
        self.table = table
        self.targets = columns.guess(table.headers, [row.cells for row in table.sample], chosen)

    @property
    def holds_reports(self) -> bool:
        targets = set(self.targets.values())
        return "narrative" in targets or {"drug", "reaction"} <= targets

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        """Each column's dates or amounts. The whole file is read, as its last row may show how they are written."""
        wanted = (*columns.DATES, *columns.AMOUNTS)
        places = {at: header for at, header in enumerate(self.targets) if self.targets[header] in wanted}
        seen: dict[int, set[str]] = {at: set() for at in places}
        for row in self.table.rows() if places else ():
            for at, texts in seen.items():
                if at < len(row.cells) and len(row.cells[at]) <= columns.LONGEST_HEADER:
                    texts.add(row.cells[at].strip())
        return {places[at]: texts for at, texts in seen.items()}

    @cached_property
    def _dates(self) -> dict[str, _DateColumn]:
        return {
            header: _DateColumn(cells.orders_shown(texts), any(len(cells.readings(text)) == 2 for text in texts))
            for header, texts in self._spellings.items()
            if self.targets[header] in columns.DATES
        }

    def _marks(self) -> dict[str, str | None]:
        """Each column's decimal mark, as its own amounts or else the file's prove it."""
        shown = {
            header: cells.marks_shown(texts)
            for header, texts in self._spellings.items()
            if self.targets[header] in columns.AMOUNTS
        }
        # Spreadsheets part cells with commas only where the decimal mark is a point, and a workbook's numbers have one.
        usual = set[str]().union(*shown.values()) or ({"."} if self.table.delimiter in (",", None) else set())
        return {header: min(marks) if len(marks := own or usual) == 1 else None for header, own in shown.items()}

    @cached_property
    def settled_orders(self) -> dict[str, DateOrder | None]:
        """For each column with doubtful dates, the order that its header states or the file's dates prove."""
        everywhere = {order for column in self._dates.values() for order in column.shown}
        settled = {}
        for header, column in self._dates.items():
            if column.doubtful:
                stated = columns.order_in(header)
                shown = (column.shown | {stated} if stated else column.shown) or everywhere
                settled[header] = next(iter(shown)) if len(shown) == 1 else None
        return settled

    def read(self, usual: DateOrder | None) -> Iterator[Record | Failure]:
        orders = {header: order or usual for header, order in self.settled_orders.items()}
        remarks = [
            f"{header} was read {_ORDER_WORDS[order]}, as the file itself shows."
            for header, order in self.settled_orders.items()
            if order and order != usual
        ]
        return warned(self._items(sheet_case.Layout(self.targets, orders, self._marks())), remarks)

    def _items(self, layout: sheet_case.Layout) -> Iterator[Record | Failure]:
        for row in self.table.rows():
            origin = self.table.origin(row)
            try:
                yield (Failure(origin, row.fault) if row.fault else sheet_case.record(row.cells, layout, origin))
            except UserError as error:
                yield Failure(origin, str(error))


def with_reports(found: Sequence[Table], chosen: Chosen) -> list[Sheet]:
    """Beside a sheet of narratives, a list of drugs and reactions is detail and not more reports."""
    sheets = [sheet for table in found if (sheet := Sheet(table, chosen)).holds_reports]
    return [sheet for sheet in sheets if "narrative" in sheet.targets.values()] or sheets


def read(found: Sequence[Table], chosen: Chosen, order: DateOrder | None) -> Iterator[Record | Failure]:
    sheets = with_reports(found, chosen)
    if not sheets:
        raise UserError(
            'No column is known to hold the narrative. Head it "Narrative", or choose it in the import preview.'
        )
    if not any(sheet.table.sample for sheet in sheets):
        raise UserError("It has a header but no reports.")
    taken = [sheet.table.name for sheet in sheets]
    left = [f"{table.name} was left out, as it has no narrative column." for table in found if table.name not in taken]
    yield from warned((item for sheet in sheets for item in sheet.read(order)), left)
