"""One report of a listing, as its rows. It is much cheaper than a case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from app.errors import UserError
from app.intake.listings.layout import ORIGINAL_ONLY, CellList, Column, Layout
from app.io import limits
from app.io.delimited import Row
from inference.values.dates import Preferences
from resources.translations import for_storage, formats, tr

_DASHES = str.maketrans("–—‐‑", "----")
_HEADER = attrgetter("header")
_LONGEST_ITEM = 4_000


@dataclass(frozen=True)
class ListedTable:
    layout: Layout
    name: str
    columns: tuple[Column, ...]
    rows: Callable[[], Iterator[Row]]
    dates: Preferences

    def place(self, target: str) -> int | None:
        return next((at for at, column in enumerate(self.columns) if column.target == target), None)

    def origin(self, number: int) -> str:
        return for_storage("{origin}, row {n}", origin=self.name, n=number)


class Line(NamedTuple):
    """A row of one of the report's tables."""

    columns: Sequence[Column]
    cells: Sequence[str]
    warnings: Sequence[str] = ()

    @property
    def filled(self) -> Iterator[tuple[str, str]]:
        return compress(zip(map(_HEADER, self.columns), self.cells, strict=False), self.cells)


@dataclass(slots=True)
class Entry:
    """What one row, or one item of a cell's list, says: by target, and else by label."""

    values: dict[str, str] = field(default_factory=dict)
    notes: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    layout: Layout
    origin: str
    lines: Sequence[Line]
    dates: Preferences
    # The rows of the versions that this one replaces, where the listing has those too.
    replaced: Sequence[Line] = ()
    warnings: tuple[str, ...] = ()

    def entries(self) -> list[Entry]:
        """Raises UserError past the limit."""
        found = [entry for line in self.lines for entry in _entries(self.layout, line)]
        check_length(len(found))
        return found


def check_length(count: int) -> None:
    if count > limits.LISTED_ROWS:
        raise UserError(
            tr("Its report has more than {limit} rows, drugs and reactions.", limit=formats.number(limits.LISTED_ROWS))
        )


def _entries(layout: Layout, line: Line) -> list[Entry]:
    found = [own := Entry({}, [])]
    values, notes, unknown = own.values, own.notes, layout.unknown
    for (_, target, label, items), cell in compress(zip(line.columns, line.cells, strict=False), line.cells):
        if target == ORIGINAL_ONLY or not (text := cell.strip()):
            continue
        if text.casefold() in unknown and target not in ("outcome", "initials"):
            continue
        if items:
            found += _items(layout, items, label, text)
        elif not target or values.setdefault(target, text) != text:
            notes.append((label, text))
    return found


def _items(layout: Layout, listed: CellList, label: str, cell: str) -> Iterator[Entry]:
    texts = listed.between.split(cell) if listed.between else [cell]
    check_length(len(texts))
    for text in texts:
        if listed.between:
            text = " ".join(text.translate(_DASHES).split()).strip(", ")
        if not text or text.casefold() in layout.unknown:
            continue
        if listed.between and len(text) > _LONGEST_ITEM:
            raise UserError(
                tr(
                    "An item of its {label} has more than {limit} characters.",
                    label=label[:40],
                    limit=formats.number(_LONGEST_ITEM),
                )
            )
        if match := next(filter(None, (pattern.fullmatch(text) for pattern in listed.patterns)), None):
            said = {target: value.strip() for target, value in match.groupdict().items() if value and value.strip()}
            known = {t: v for t, v in said.items() if v.casefold() not in layout.unknown or t in ("outcome", "role")}
            yield Entry(listed.implies | known)
        else:
            yield Entry(notes=[(label, text)])
