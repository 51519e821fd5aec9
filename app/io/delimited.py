"""The rows of a CSV or tab-separated file."""

import csv
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import count
from typing import IO, NamedTuple

from app.errors import UserError
from app.io import decoding, limits
from app.io.quotes import QuoteRepair
from app.io.sources import Source
from resources.translations import formats, tr, tr_later

DELIMITERS = ",;\t|"
_REPLAYS = 8
# While the header is sought, the delimiter may be the wrong one, under which no line looks like a row.
_TRIAL_LINES = 30
_MENDED = tr_later("A quotation mark in it is not doubled, and was read as part of the text.")

csv.field_size_limit(limits.ROW_CHARACTERS)


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]
    fault: str | None = None
    warnings: tuple[str, ...] = ()
    merged: tuple[int, ...] = ()  # the columns in which it shares a merged cell with the row above


class _Lines:
    """A file's lines. Those that a stray quotation mark swallowed can be read again."""

    def __init__(self, stream: IO[str], reach: int) -> None:
        self._stream, self._reach = stream, reach
        self._again: deque[str] = deque()
        # How much may still be read again. It grows with what is read, which keeps the time linear.
        self._allowance = 0
        self.begin_row()

    def begin_row(self) -> None:
        self.taken: list[str] = []
        self._length = 0

    def __iter__(self) -> Iterator[str]:
        return self

    def peek(self) -> str:
        if not self._again:
            line = rest = self._stream.readline(limits.ROW_CHARACTERS + 1)
            while len(line) > limits.ROW_CHARACTERS and rest and not rest.endswith(("\n", "\r")):
                rest = self._stream.readline(limits.ROW_CHARACTERS)
            self._allowance += _REPLAYS * len(line)
            self._again.append(line.removeprefix("\ufeff"))
        return self._again[0]

    def __next__(self) -> str:
        if not self.peek():
            raise StopIteration
        line = self._again.popleft()
        self.taken.append(line)
        self._length += len(line)
        if self._length > limits.ROW_CHARACTERS:
            raise csv.Error
        return line

    def take_until(self, stop: Callable[[str], bool]) -> None:
        for _ in range(self._reach):
            if not (line := self.peek()) or stop(line) or self._length + len(line) > limits.ROW_CHARACTERS:
                return
            next(self)

    def put_back(self, keep: int) -> None:
        """All but the row's first lines."""
        length = sum(map(len, self.taken[keep:]))
        if length <= self._allowance:
            self._allowance -= length
            self._length -= length
            self._again.extendleft(reversed(self.taken[keep:]))
            del self.taken[keep:]


def rows(source: Source, encoding: str, delimiter: str, header: Row | None = None) -> Generator[Row, None, None]:
    """Every row that is not blank. Until the header is known, a row is expected to be as wide as the widest so far."""
    with decoding.open_text(source, encoding) as stream:
        lines = _Lines(stream, limits.ROW_CHARACTERS if header else _TRIAL_LINES)
        quotes, widest = QuoteRepair(delimiter), 1
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        for number in count(1):
            width = len(header.cells) if header and number > header.number else widest
            lines.begin_row()
            try:
                try:
                    row = _checked(Row(number, next(reader)), lines, quotes, width)
                except csv.Error:
                    row = _repaired(number, lines, quotes, width)
            except StopIteration:
                return
            except UnicodeError as error:
                raise UserError(tr("It is not {encoding} text. Choose another encoding.", encoding=encoding)) from error
            widest = max(widest, len(row.cells))
            if row.fault or any(map(str.strip, row.cells)):
                yield row


def _checked(row: Row, lines: _Lines, quotes: QuoteRepair, width: int) -> Row:
    """A stray mark before a line's end or a delimiter closes its cell early, and the row only seems sound."""
    first, kept = lines.taken[0], len(lines.taken)
    if width == 1:  # nothing tells a row of one cell from a line of text
        return row
    is_overfull = any(map(str.strip, row.cells[width:]))
    if not (quotes.may_close_early(lines.taken[-1]) or ('"' in first and (is_overfull or len(row.cells) < width))):
        return row
    lines.take_until(lambda line: line.lstrip(" ").startswith('"') or quotes.starts_row(line, first, width))
    text = "".join(lines.taken)
    has_tail = any('"' in line for line in lines.taken[kept:])
    if (has_tail or is_overfull) and text.count('"') % 2 and (cells := quotes.repaired(text, width)):
        return Row(row.number, cells, warnings=(tr(_MENDED),))
    lines.put_back(kept)
    return row if len(lines.taken) == kept else _unreadable_row(row.number, lines)


def _repaired(number: int, lines: _Lines, quotes: QuoteRepair, width: int) -> Row:
    """The row runs on to the next line that looks like a row, so that no line of a narrative becomes a case."""
    first = lines.taken[0]
    if len(first) > limits.ROW_CHARACTERS:
        return Row(number, [], tr("It has more than {limit} characters.", limit=formats.number(limits.ROW_CHARACTERS)))
    lines.put_back(1)
    lines.take_until(lambda line: quotes.starts_row(line, first, width))
    if width == 1:  # any line could be a row, so the cell ends with the last mark
        lines.put_back(max(at for at, line in enumerate(lines.taken, 1) if at == 1 or '"' in line))
    cells = quotes.repaired("".join(lines.taken), width)
    return Row(number, cells, warnings=(tr(_MENDED),)) if cells else _unreadable_row(number, lines)


def _unreadable_row(number: int, lines: _Lines) -> Row:
    fault = tr("A quotation mark in it is not closed, or is not doubled.")
    if len(lines.taken) > 1:
        fault = tr("{cause} It spoils {count} lines.", cause=fault, count=formats.number(len(lines.taken)))
    return Row(number, [], fault)
