"""Finds the listings among the files that came together, and which of their tables belong together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from app.case.records import Failure, located
from app.errors import UserError
from app.intake import tables
from app.intake.listings import dollar_files, openfda
from app.intake.listings.layout import Layout, layout_of, layouts
from app.intake.listings.linking import LinkedTables, TableError, is_remark
from app.intake.listings.listed_values import DATES
from app.intake.listings.report import Line, ListedTable, Report
from app.intake.tables import Table
from app.io import decoding, sources
from app.io.delimited import Row
from app.io.gzipped import unpacked
from app.io.sources import FILE_ERRORS, Source
from resources.translations import for_storage, formats, tr, tr_stored

_QUARTER = re.compile(r"\d\dq[1-4]", re.IGNORECASE)
_LONGEST_LINE = 100


def is_listing(found: Sequence[Table]) -> bool:
    return any(layout_of(table.header.cells) for table in found)


def is_dollar_file(source: Source) -> bool:
    return source.name.lower().removesuffix(".gz").endswith((".txt", ".csv")) and dollar_files.is_one(source)


class Downloads:
    """A table that is a file of its own waits until all the files have been seen."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._waiting: dict[tuple[Layout, str, str], list[ListedTable]] = {}
        self._dollar_files: list[Source] = []
        self._events: list[Source] = []
        self._beside: list[Source] = []

    def sets_aside(self, source: Source) -> bool:
        """Whether the file is a listing that is no ordinary table, or may only accompany one."""
        try:
            if is_dollar_file(source):
                self._dollar_files.append(source)
            elif openfda.is_in(source):
                self._events.append(source)
            elif any(_accompanies(source, layout) for layout in layouts().values()):
                self._beside.append(source)
            else:
                return False
        except FILE_ERRORS:
            return False  # its reader meets the same fault, and reports it
        return True

    def in_tables(self, source: Source, found: Sequence[Table]) -> Iterator[Report | Failure]:
        listed = {table.name: each for table in found if (each := _listed(table))}
        _refuse_unnumbered([table for table in found if table.name not in listed], list(listed.values()))
        left = [
            tr("{origin} was left out, as it is no part of the listing.", origin=tr_stored(table.name))
            for table in found
            if table.name not in listed
        ]
        return _with_warnings(self._in_workbook(source, list(listed.values())), left)

    def _in_workbook(self, source: Source, listed: Sequence[ListedTable]) -> Iterator[Report | Failure]:
        linked = [table for table in listed if table.layout.tables]
        for layout in dict.fromkeys(table.layout for table in linked):
            own = [table for table in linked if table.layout is layout]
            if len(own) > 1:
                yield from _linked(own, set())
            else:
                self._wait(source, replace(own[0], rows=partial(self._reopened, source, own[0].name)))
        for each in listed:
            if not each.layout.tables:
                yield from _rows_as_reports(each)

    def rest(self) -> Iterator[Report | Failure]:
        """The reports of all that waited."""
        for source in self._events:
            try:
                yield from openfda.reports(source, self._encoding)
            except FILE_ERRORS as error:
                yield Failure(source.name, sources.error_message(error))
        spoilt = set()
        for source in self._dollar_files:
            try:
                self._wait(source, dollar_files.table(source, self._encoding))
            except FILE_ERRORS as error:
                spoilt.add(_download(source))
                yield TableError(source.name, error).failure
        self._join_renamed(spoilt)
        deleted: dict[Layout, set[str]] = {layout: set() for layout, _, _ in self._waiting}
        for layout, ids in deleted.items():
            for source in self._beside:
                if layout.deletions.fullmatch(PurePosixPath(source.name).name):
                    try:
                        ids.update(_listed_ids(source))
                    except FILE_ERRORS as error:
                        yield Failure(source.name, sources.error_message(error))
        for (layout, folder, quarter), found in self._waiting.items():
            if (folder, quarter) not in spoilt:
                yield from _linked(found, deleted[layout])

    def unclaimed(self) -> list[Source]:
        """After `rest`: the files that were set aside for their names, but came with no listing."""
        # A quarter's tables lie in a folder beside its documents.
        homes = [(layout, PurePosixPath(folder).parent) for layout, folder, _ in self._waiting]
        return [
            source
            for source in self._beside
            if not any(_accompanies(source, its) and PurePosixPath(source.name).is_relative_to(at) for its, at in homes)
        ]

    def _wait(self, source: Source, table: ListedTable) -> None:
        self._waiting.setdefault((table.layout, *_download(source)), []).append(table)

    def _join_renamed(self, spoilt: set[tuple[str, str]]) -> None:
        """A table that was saved under a name without its quarter belongs to the only one in its folder."""
        quarters: dict[tuple[Layout, str], list[str]] = {}
        for layout, folder, quarter in self._waiting:
            if quarter:
                quarters.setdefault((layout, folder), []).append(quarter)
        for (layout, folder), (quarter, *others) in quarters.items():
            if not others:
                self._waiting[layout, folder, quarter] += self._waiting.pop((layout, folder, ""), [])
                if (folder, "") in spoilt:
                    spoilt.add((folder, quarter))

    def _reopened(self, source: Source, name: str) -> Iterator[Row]:
        with tables.open_tables(source, self._encoding, {}) as found:
            yield from (row for table in found if table.name == name for row in table.rows())


def _download(source: Source) -> tuple[str, str]:
    """What the files of one download have in common."""
    path = PurePosixPath(source.name)
    return str(path.parent), "".join(_QUARTER.findall(path.name)).lower()


def _accompanies(source: Source, layout: Layout) -> bool:
    name = PurePosixPath(source.name).name
    return bool(layout.documents.fullmatch(name) or layout.deletions.fullmatch(name))


def _listed_ids(source: Source) -> Iterator[str]:
    source = unpacked(source)
    with decoding.open_text(source, decoding.encoding_of(source)) as stream:
        for line in iter(partial(stream.readline, _LONGEST_LINE), ""):
            if (number := line.strip("$ \t\r\n\ufeff")).isdecimal():
                yield number
            elif len(number.split()) > 1:
                raise UserError(tr("It is not a list of deleted cases. If it is a report, import it by itself."))


def _listed(table: Table) -> ListedTable | None:
    if not (layout := layout_of(table.header.cells)):
        return None
    tables.check_width(table)
    above = table.titles[-1].cells if table.titles else []
    columns = tuple(
        layout.column(header or for_storage("Column {n}", n=at + 1), above[at] if at < len(above) else "")
        for at, header in enumerate(table.header.cells)
    )
    dated = [at for at, column in enumerate(columns) if column.target in DATES or column.label in layout.dated_notes]
    return ListedTable(layout, table.name, columns, table.rows, tables.date_order(table, dated, layout.date_order))


def _has(found: Sequence[ListedTable], target: str) -> bool:
    """A table of reactions may give their terms only in its own language."""
    targets = (target, "local_term") if target == "reaction" else (target,)
    return any(table.place(each) is not None for table in found for each in targets)


def _refuse_unnumbered(others: Sequence[Table], listed: Sequence[ListedTable]) -> None:
    """A sheet that a linked listing needs is not missing, but cannot be linked."""
    for layout in dict.fromkeys(each.layout for each in listed):
        wanted = {target for target in layout.tables if not _has(listed, target)}
        for table in others:
            is_wanted = any(layout.column(header).target in wanted for header in table.header.cells)
            if is_wanted and (error := tables.missing_number_of(table)):
                raise UserError(located(tr_stored(table.name), str(error)))


def _rows_as_reports(table: ListedTable) -> Iterator[Report | Failure]:
    is_empty = True
    for row in table.rows():
        if row.fault:
            yield Failure(table.origin(row.number), row.fault)
        elif not is_remark(row):
            line = Line(table.columns, row.cells, row.warnings)
            yield Report(table.layout, table.origin(row.number), [line], table.dates)
        else:
            continue
        is_empty = False
    if is_empty:
        yield Failure(table.name, tr("It has a header but no reports."))


def _linked(found: Sequence[ListedTable], deleted: set[str]) -> Iterator[Report | Failure]:
    needed = found[0].layout.tables
    listing = next(iter(needed))
    heads = [table for table in found if table.place(listing) is not None]
    missing = {target: name for target, name in needed.items() if not _has(found, target)}
    if not heads or {"drug", "reaction"} <= missing.keys():
        cause = tr(
            "It is only a part of a listing. Import it together with these tables: {tables}.",
            tables=", ".join(missing.values()),
        )
        yield from (Failure(table.name, cause) for table in found)
        return
    if name := missing.get(found[0].layout.deaths_in):
        cause = tr(
            "The table {name} did not come with it. It says which patients died and which cases are serious, so "
            "nothing was imported. Import the tables together.",
            name=name,
        )
        yield Failure(heads[0].name, cause)
        return
    # Whatever the order of the files or sheets, a report's rows are in one order.
    others = sorted((table for table in found if table not in heads), key=lambda table: _rank(table, needed))
    linked = LinkedTables([*heads, *others], len(heads), deleted)
    try:
        yield from linked.scan()
        warnings = [
            tr("The table {name} did not come with it, so its reports lack that part.", name=name)
            for name in missing.values()
        ]
        if linked.left_out:
            warnings.append(
                tr(
                    "Cases that the publisher lists as deleted were left out: {count}.",
                    count=formats.number(linked.left_out),
                )
            )
        yield from _with_warnings(linked.reports(), warnings)
        if linked.left_out == linked.count:
            yield Failure(
                heads[0].name, tr("All its cases were deleted.") if linked.count else tr("It has no reports.")
            )
    except TableError as error:
        yield error.failure


def _with_warnings(items: Iterable[Report | Failure], warnings: Sequence[str]) -> Iterator[Report | Failure]:
    """What concerns a whole listing goes on its first report."""
    for item in items:
        if warnings and isinstance(item, Report):
            item, warnings = replace(item, warnings=(*warnings, *item.warnings)), ()
        yield item


def _rank(table: ListedTable, needed: Iterable[str]) -> tuple[list[bool], list[str]]:
    return [table.place(target) is None for target in needed], [column.header.casefold() for column in table.columns]
