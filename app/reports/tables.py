"""A finished report. The preview, the workbook and the PDF all show these same tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Generic, Literal, NamedTuple, Protocol, Self, TypeVar

from app.case.dates import named_day
from app.case.problems import labelled
from app.review.timeliness import Sending
from resources.translations.formats import number, percent

Key = TypeVar("Key")
_BLOCK = 100


@dataclass(frozen=True, slots=True)
class Figure:
    """A total, with the cases behind it."""

    value: int
    cases: Sequence[int]
    alarming: bool = False
    # What it opens to, where that is more than a list of its cases.
    detail: "Table | None" = None

    @classmethod
    def of(cls, cases: Iterable[int], alarming: bool = False) -> Self:
        """A case that is given twice, as for two reactions, counts twice and is listed once."""
        given = list(cases)
        return cls(len(given), sorted(set(given)), alarming and bool(given))


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def percent(self) -> float:
        """Rounded down, so that one late report in thousands is never 100%."""
        return 1000 * self.part // self.whole / 10


Cell = str | int | date | Figure | Share | None


class Column(NamedTuple):
    heading: str
    width: int = 12  # in characters
    kind: Literal["text", "number"] = "text"
    group: str = ""  # a heading that it shares with its neighbours

    @property
    def title(self) -> str:
        return labelled(self.group, self.heading.lower()) if self.group else self.heading


class Row(NamedTuple):
    cells: Sequence[Cell]
    # A `group` row holds the subtotals of the `member` rows under it.
    style: Literal["plain", "group", "member", "total"] = "plain"
    case: int | None = None  # where the row is about one
    late: Sending | None = None  # where it is about a late report, which can be given a reason

    def is_alarming(self, place: int) -> bool:
        """A count of deaths or of late reports, or the days that one is late."""
        cell = self.cells[place]
        return cell.alarming if isinstance(cell, Figure) else bool(self.late) and isinstance(cell, int)


class Rows(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, place: int, /) -> Row: ...
    def __iter__(self) -> Iterator[Row]: ...


class LazyRows(Generic[Key]):
    """Rows that are made a block at a time, so that a listing of any length takes little memory."""

    def __init__(self, keys: Sequence[Key], make: Callable[[Sequence[Key]], Sequence[Row]]) -> None:
        self._count = len(keys)
        self._block = lru_cache(maxsize=4)(lambda block: make(keys[block * _BLOCK : (block + 1) * _BLOCK]))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: int) -> Row:
        return self._block(place // _BLOCK)[place % _BLOCK]

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(self._count))


@dataclass(frozen=True)
class Table:
    title: str  # also its sheet's name, so 31 characters at most
    columns: Sequence[Column]
    rows: Rows
    empty: str = ""  # what stands in its place without rows
    # In a sheet, where rows are sorted and filtered, the first column becomes two: the group and its member.
    group_heading: tuple[str, str] | None = None
    in_pdf: bool = True
    lines: int = 1  # of text, that a row has room for on the screen


class Count(NamedTuple):
    label: str
    figure: Figure


@dataclass(frozen=True)
class Contents:
    counts: Sequence[Count]
    tables: Sequence[Table]
    method: Sequence[str]  # how its figures are counted
    needs: str = ""  # what the site lacks for the report to be whole
    # What a reader should know of its cases. Each has its count, and none is zero.
    remarks: Sequence[Count] = ()


def as_text(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return number(cell.value)
    if isinstance(cell, Share):
        return percent(cell.percent / 100, 1)
    if isinstance(cell, date):
        return named_day(cell)
    return number(cell) if isinstance(cell, int) else cell or ""
