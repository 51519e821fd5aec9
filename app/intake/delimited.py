"""The rows of a CSV or tab-separated file."""

import csv
from collections import deque
from collections.abc import Generator, Iterator
from typing import IO, NamedTuple

from app.errors import UserError
from app.intake import decoding, limits
from app.intake.sources import Source

DELIMITERS = ",;\t|"

csv.field_size_limit(limits.ROW_CHARACTERS)


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]
    fault: str | None = None


class _Lines:
    """A file's lines. Those that an unclosed quotation mark swallowed can be read again."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._again: deque[str] = deque()
        self.begin_row()

    def begin_row(self) -> None:
        self.taken: list[str] = []
        self._length = 0
        self._replayed = len(self._again) > 1

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._stream.readline(limits.ROW_CHARACTERS + 1)
        if not line:
            raise StopIteration
        self.taken.append(line)
        self._length += len(line)
        if self._length > limits.ROW_CHARACTERS:
            while line and not line.endswith(("\n", "\r")):
                line = self._stream.readline(limits.ROW_CHARACTERS)
            raise csv.Error
        return line.removeprefix("\ufeff")

    def give_up_row(self) -> str:
        """Why the row failed. No line is replayed twice, which keeps the time linear."""
        fault = "A quotation mark in it is not closed, or is not doubled."
        if len(self.taken[0]) > limits.ROW_CHARACTERS:
            return f"It has more than {limits.ROW_CHARACTERS:,} characters."
        if self._replayed and len(self.taken) > 1:
            return f"{fault} It spoils {len(self.taken):,} lines."
        self._again.extendleft(reversed(self.taken[1:]))
        return fault


def rows(source: Source, encoding: str, delimiter: str) -> Generator[Row, None, None]:
    """Every row that is not blank."""
    with decoding.opened(source, encoding) as stream:
        lines, number = _Lines(stream), 0
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        while True:
            number += 1
            lines.begin_row()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield Row(number, [], lines.give_up_row())
            except UnicodeError as error:
                raise UserError(f"It is not {encoding} text. Choose another encoding.") from error
            else:
                if any(map(str.strip, cells)):
                    yield Row(number, cells)
