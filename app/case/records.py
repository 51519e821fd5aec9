"""What a reader yields for each row or file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from app.case.model import Case
from app.case.originals import Original
from resources.translations import tr, tr_stored


@dataclass(frozen=True)
class Record:
    """One report as it came. `origin` is stored, so it is English. It says where, such as "reports.csv, row 12"."""

    case: Case
    origin: str
    # The source's ids are unique everywhere, so a report with a known id is a follow-up of that case.
    follows_up: bool = False
    # Values that could not be read. They are kept in the case's notes.
    warnings: tuple[str, ...] = ()
    # A digest of its cells as the file has them, which no choice of date order or columns changes.
    raw: str | None = None
    # Where a sheet's rows or a mail's parts were joined, each as a report of its own, as earlier releases stored them.
    rows: tuple["Record", ...] = ()
    # What it came as. A reader of many reports gives each its own rows or message. Without any, it is the whole file.
    originals: tuple[Original, ...] = ()
    # Of a form without a layout: a digest of its fields, which every filled copy of that form shares.
    form: str | None = None


@dataclass(frozen=True)
class Failure:
    """A row or a whole file that could not be read. It never stops the rest."""

    origin: str
    cause: str


def located(origin: str, cause: str) -> str:
    """A failure or a warning, after the place that it is about."""
    return tr("{origin}: {cause}", origin=tr_stored(origin), cause=cause)


def with_warnings(items: Iterable[Record | Failure], warnings: Sequence[str]) -> Iterator[Record | Failure]:
    """Puts what concerns a whole file on its first record."""
    for item in items:
        if warnings and isinstance(item, Record):
            item, warnings = replace(item, warnings=(*warnings, *item.warnings)), ()
        yield item
