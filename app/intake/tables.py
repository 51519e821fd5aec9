"""Finds the table in a file: its delimiter, and its header under any title rows."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, islice
from typing import Any

from app.errors import UserError
from app.intake import cells as cell_values
from app.intake import columns
from app.intake.listings.layout import layout_of, missing_number
from app.io import decoding, delimited, excel, limits, other_workbooks
from app.io.delimited import Row
from app.io.sources import Source
from inference.analysis import DateOrder
from inference.values.dates import Preferences, preferences
from resources.translations import for_storage, formats, tr

WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS, *other_workbooks.SUFFIXES)
_TOP = 50
_ROWS_THAT_SHOW_ORDER = 2_000

Chosen = Mapping[str, str | None]
# It takes the header, where that is known.
EveryRow = Callable[[Row | None], Generator[Row, None, None]]


@dataclass(frozen=True)
class Table:
    name: str
    header: Row
    headers: tuple[str, ...]  # each different, and none blank
    titles: list[Row]
    sample: list[Row]
    every_row: EveryRow
    encoding: str | None = None
    delimiter: str | None = None

    def rows(self) -> Iterator[Row]:
        """The rows under the header. One with more cells than the header has its values in the wrong columns."""
        width = len(self.headers)
        with closing(self.every_row(self.header)) as rows:
            for row in rows:
                if row.number <= self.header.number or row.cells == self.header.cells:
                    continue
                if self.delimiter and any(map(str.strip, row.cells[width:])):
                    yield Row(
                        row.number,
                        [],
                        tr("It has {count} cells where the header has {width}.", count=len(row.cells), width=width),
                    )
                else:
                    yield row

    def origin(self, row: Row) -> str:
        return for_storage("{origin}, row {n}", origin=self.name, n=row.number)


@contextmanager
def open_tables(source: Source, encoding: str | None, chosen: Chosen) -> Iterator[list[Table]]:
    """A table for each sheet that is not blank. A `.txt` that is prose has none."""
    if source.suffix in WORKBOOKS:
        with excel.sheets(source) as sheets:
            found = (_table(_sheet_name(source, s.title), _rows_of(s), chosen) for s in sheets)
            yield [table for table in found if table]
        return
    if source.suffix in other_workbooks.SUFFIXES:
        held = other_workbooks.sheets(source).items()
        found = (_table(_sheet_name(source, title), partial(other_workbooks.rows, s), chosen) for title, s in held)
        yield [table for table in found if table]
        return
    limits.check_size(source.size, limits.TABLE_BYTES)
    encoding = encoding or decoding.encoding_of(source)
    readings = (
        _table(source.name, partial(delimited.rows, source, encoding, delimiter), chosen, encoding, delimiter)
        for delimiter in delimited.DELIMITERS
    )
    fitting = [table for table in readings if table and (source.suffix != ".txt" or _is_no_prose(table, chosen))]
    yield [max(fitting, key=lambda table: _fit(table, chosen))] if fitting else []


def _sheet_name(source: Source, title: str) -> str:
    return for_storage("{file}, sheet {title}", file=source.name, title=title)


def _rows_of(sheet: Any) -> EveryRow:
    return lambda header: excel.rows(sheet)


def _table(
    name: str,
    every_row: EveryRow,
    chosen: Chosen,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Table | None:
    with closing(every_row(None)) as rows:
        top = list(islice(rows, _TOP))
    sound = [row for row in top if not row.fault]
    if not sound:
        return None
    header = max(sound, key=lambda row: _header_score(row.cells, chosen))
    if not _header_score(header.cells, chosen):
        usual = Counter(_filled(row.cells) for row in sound).most_common()
        width = max(usual, key=lambda pair: (pair[1], pair[0]))[0]
        header = next(row for row in sound if _filled(row.cells) >= width)
    titles, sample = top[: top.index(header)], top[top.index(header) + 1 :]
    return Table(name, header, _distinct(_headers(header, titles)), titles, sample, every_row, encoding, delimiter)


def _headers(header: Row, titles: Sequence[Row]) -> Sequence[str]:
    """Several headings in the row above group the columns, each as far as the next."""
    above = [cell.strip() for cell in titles[-1].cells] if titles else []
    if len(set(filter(None, above))) < 2 or len(header.cells) > limits.COLUMNS:
        return header.cells
    if max(map(len, (*above, *header.cells))) > columns.LONGEST_HEADER:
        return header.cells
    above += [""] * (len(header.cells) - len(above))
    headings: Iterator[str] = accumulate(above, lambda last, cell: cell or last)
    cells = zip(above, headings, header.cells, strict=False)
    return [columns.under(heading if cell.strip() else own, cell) for own, heading, cell in cells]


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _header_score(cells: Sequence[str], chosen: Chosen) -> int:
    """A report's own cells can read like a header or two, such as "Death", so a few among many do not count."""
    cells = cells[: limits.COLUMNS]
    if "VAERS_ID" in (cell.strip().upper() for cell in cells) or layout_of(cells):
        return len(cells)
    targets = columns.recognised_targets(cells, chosen)
    convincing = "narrative" in targets or len(targets) > 3 or (len(targets) > 1 and 2 * len(targets) > _filled(cells))
    return len(targets) if convincing else 0


def _fit(table: Table, chosen: Chosen) -> tuple[int, bool, int, int]:
    width = len(table.headers)
    even = sum(len(row.cells) == width for row in table.sample)
    return _header_score(table.header.cells, chosen), width > 1 and 2 * even >= len(table.sample), even, width


def _is_no_prose(table: Table, chosen: Chosen) -> bool:
    if layout_of(table.header.cells):
        return True
    even = sum(len(row.cells) == len(table.headers) for row in table.sample)
    if len(table.headers) < 2 or 2 * even <= len(table.sample):
        return False
    score = _header_score(table.header.cells, chosen)
    if table.delimiter != "\t":
        return score > 1 and len(table.titles) < 5
    # A table pasted into a letter has prose around it. Excel pads every row to one width.
    padded = all(len(row.cells) == len(table.headers) for row in (*table.titles, *table.sample))
    if "narrative" in columns.recognised_targets(table.header.cells, chosen):
        return score > 1 or not table.titles
    return padded and (score > 1 or len(table.headers) > 2)


def _distinct(cells: Sequence[str]) -> tuple[str, ...]:
    headers: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        header = cell.strip() or for_storage("Column {n}", n=number)
        while header in headers:
            header = f"{header} ({number})"
        headers[header] = None
    return tuple(headers)


def date_order(table: Table, places: Sequence[int], published: DateOrder) -> Preferences:
    """A publisher keeps to one order, but a spreadsheet program elsewhere may have saved the file again."""
    rows = islice(table.rows(), _ROWS_THAT_SHOW_ORDER if places else 0)
    texts = {row.cells[at].strip() for row in rows for at in places if at < len(row.cells)}
    return preferences(cell_values.written_dates(text for text in texts if len(text) <= cell_values.LONGEST), published)


def missing_number_of(table: Table) -> UserError | None:
    """Where a listing is not known, the row of E2B numbers above its headers may have been taken for them."""
    rows = (row.cells[: limits.COLUMNS] for row in (*table.sample[:1], table.header))
    return next(filter(None, map(missing_number, rows)), None)


def check_width(table: Table) -> None:
    if _filled(table.header.cells) > limits.COLUMNS:
        raise UserError(tr("It has more than {limit} columns.", limit=formats.number(limits.COLUMNS)))
