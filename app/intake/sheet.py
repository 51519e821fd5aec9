"""A CSV file or a workbook whose columns are mapped to a case's fields."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from app.case import originals
from app.case.model import Case
from app.case.records import Failure, Record, with_warnings
from app.errors import UserError
from app.intake import cells, columns, layout, plain_text, row_merging, seriousness_cells, sheet_case, tables
from app.intake.layout import Layout
from app.intake.patient_rows import PatientRows
from app.intake.repeated_rows import RepeatedRows
from app.intake.tables import Chosen, Table
from app.io import limits
from app.io.delimited import Row
from inference.analysis import DateOrder
from inference.values.dates import ORDERS, YEAR_LAST, Preferences, WrittenDate, orders_fitting, preferences
from resources.translations import for_storage, tr, tr_later, tr_stored

_ORDER_REMARKS = {
    "dmy": tr_later("{header} was read day first, as the file itself shows."),
    "mdy": tr_later("{header} was read month first, as the file itself shows."),
    "ymd": tr_later("{header} was read year first, as the file itself shows."),
}
_ROWS_NAMED = 10


class Sheet:
    def __init__(self, table: Table, chosen: Chosen) -> None:
        tables.check_width(table)
        self.table = table
        self.targets = columns.guess_targets(table.headers, [row.cells for row in table.sample], chosen)
        self._guess_from_cells(chosen)
        self._patients = PatientRows(self.targets)

    def _guess_from_cells(self, chosen: Chosen) -> None:
        """Only its cells tell whether "Role" is the drug's or the reporter's, or whether "Course" holds outcomes."""
        for at, (header, target) in enumerate(self.targets.items()):
            said = {text for row in self.table.sample if at < len(row.cells) and (text := row.cells[at].strip())}
            if header in chosen or not said:
                continue
            taken = set(self.targets.values())
            # A letter is too little to show a role under a header that does not.
            roles = {cells.role(text) if len(text) > 2 or not text.isascii() else None for text in said}
            if target == "role" and any(map(cells.qualification, said)) and not any(roles):
                self.targets[header] = None if "qualification" in taken else "qualification"
            elif not target and "role" not in taken and roles & {"suspect", "concomitant"} and None not in roles:
                self.targets[header] = "role"
            elif "role" not in taken and columns.asks_if_suspect(header) and None not in map(cells.flag, said):
                has_drugs = any(each == "drug" for other, each in self.targets.items() if other != header)
                self.targets[header] = "role" if has_drugs else target
            elif (
                columns.may_hold_outcomes(header)
                and "outcome" not in taken
                and all(map(seriousness_cells.is_outcome, said))
            ):
                self.targets[header] = "outcome" if {"drug", "reaction"} <= taken else target

    @property
    def holds_reports(self) -> bool:
        targets = set(self.targets.values())
        return "narrative" in targets or {"drug", "reaction"} <= targets

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        """Each column's dates, amounts or answers. Even the file's last row may show how they are written.

        The same pass finds where each patient's rows end.
        """
        wanted = (*columns.DATES, *columns.AMOUNTS, *columns.ANSWERS)
        places = {at: header for at, header in enumerate(self.targets) if self.targets[header] in wanted}
        seen: dict[int, set[str]] = {at: set() for at in places}
        for row in self.table.rows():
            self._patients.prescan(row)
            for at, spellings in seen.items():
                if at < len(row.cells) and len(row.cells[at]) <= columns.LONGEST_HEADER:
                    spellings.add(row.cells[at].strip())
        return {places[at]: texts for at, texts in seen.items()}

    @cached_property
    def _language(self) -> str | None:
        """That of the headers, or Korean where most rows are."""
        said = {columns.language(header) for header in self.targets}
        korean = sum(columns.language(" ".join(row.cells)[:1000]) == "ko" for row in self.table.sample)
        return "ko" if "ko" in said or 2 * korean > len(self.table.sample) else "fr" if "fr" in said else None

    def _date_language(self, header: str) -> str | None:
        return None if columns.order_in(header) else self._language

    @cached_property
    def _dates(self) -> dict[str, list[WrittenDate]]:
        return {
            header: cells.written_dates(texts, self._date_language(header))
            for header, texts in self._spellings.items()
            if self.targets[header] in columns.DATES
        }

    def _preferences(self, header: str, usual: DateOrder | None) -> Preferences:
        """The column's own dates and header weigh most, then the file's other dates, then the usual order."""
        own, stated = self._dates[header], columns.order_in(header)
        shown = orders_fitting(own) & set((stated,) if stated else ORDERS)
        if not shown:
            return preferences(own, usual)[1:]
        every = [day for days in self._dates.values() for day in days]
        first, *others = preferences(every, usual)
        return [shown, first, YEAR_LAST if self._language == "fr" and usual != "ymd" else ORDERS, *others]

    def has_ambiguous_dates(self, usual: DateOrder | None) -> bool:
        preferred = {header: self._preferences(header, usual) for header in self._dates}
        return any(len(day.under(preferred[header])) > 1 for header, days in self._dates.items() for day in days)

    def _date_remarks(self, usual: DateOrder | None) -> Iterator[str]:
        for header, days in self._dates.items():
            preferred = self._preferences(header, usual)
            # A date that is plain by itself, such as 25/03/24 in English, needs no remark.
            doubtful = (day for day in days if len(day.under(preferences([day], None))) > 1)
            for day in doubtful:
                taken = [order for order, iso in day.by_order.items() if (iso,) == day.under(preferred)]
                if taken and usual not in taken:
                    yield tr(_ORDER_REMARKS[taken[0]], header=header)
                    break

    def _marks(self) -> dict[str, str | None]:
        """Each column's decimal mark, as its own amounts or else the file's prove it."""
        shown = {
            header: cells.decimal_marks(texts)
            for header, texts in self._spellings.items()
            if self.targets[header] in columns.AMOUNTS
        }
        # Spreadsheets part cells with commas only where the decimal mark is a point, and a workbook's numbers have one.
        usual = set[str]().union(*shown.values()) or ({"."} if self.table.delimiter in (",", None) else set())
        return {header: min(marks) if len(marks := own or usual) == 1 else None for header, own in shown.items()}

    def _crosses_deny(self) -> bool:
        """An X is a "no" in a Korean sheet that writes "yes" as a circle, or that leaves no answer blank."""
        said = {
            t for header, texts in self._spellings.items() if self.targets[header] in columns.ANSWERS for t in texts
        }
        return self._language == "ko" and ("" not in said or not said.isdisjoint(cells.CIRCLES))

    def read(self, usual: DateOrder | None) -> Iterator[Record | Failure]:
        dates = {header: (self._preferences(header, usual), self._date_language(header)) for header in self._dates}
        owners = layout.owners(self.targets, self.table.header.cells)
        read_as = Layout(self.targets, dates, self._marks(), owners, self._crosses_deny())
        return with_warnings(self._items(read_as), list(self._date_remarks(usual)))

    def _items(self, layout: Layout) -> Iterator[Record | Failure]:
        patients, repeats = self._patients, RepeatedRows(self.table.headers)
        for rows in patients.grouped(self.table.rows()):
            origin = self._origin(rows)
            try:
                if rows[0].fault:
                    raise UserError(rows[0].fault)
                yield _record(rows, layout, patients, repeats, self.table, origin)
            except UserError as error:
                yield Failure(origin, str(error))

    def _origin(self, rows: Sequence[Row]) -> str:
        if len(rows) == 1:
            return self.table.origin(rows[0])
        listed = ", ".join(str(row.number) for row in rows[:_ROWS_NAMED])
        if (more := len(rows) - _ROWS_NAMED) > 0:
            return for_storage(
                "{origin}, rows {rows} and {count} more", origin=self.table.name, rows=listed, count=f"{more:,}"
            )
        return for_storage("{origin}, rows {rows}", origin=self.table.name, rows=listed)


def _record(
    rows: Sequence[Row], layout: Layout, patients: PatientRows, repeats: RepeatedRows, table: Table, origin: str
) -> Record:
    parts: dict[int, Case] = {}
    warnings: list[str] = []
    for row in rows:
        parts[row.number], said = sheet_case.read(row.cells, layout)
        warnings += [*row.warnings, *said]
        if row is not rows[0] and patients.is_unmarked(row):
            warnings.append(
                tr("Row {number} names no patient, and was read as part of the report above it.", number=row.number)
            )
    case = row_merging.merge_rows(parts)
    grave = case.report.serious or any(case.seriousness.values())
    if not (case.narrative or case.sections or case.reactions or case.drugs or grave):
        raise UserError(tr("It has no narrative, drug or reaction."))
    limits.check_length(case.narrative, *case.sections.values())
    apart = tuple(_alone(parts[row.number], table.origin(row)) for row in rows) if len(rows) > 1 else ()
    original = originals.of_rows(origin, (zip(table.headers, row.cells, strict=False) for row in rows))
    case, raw = repeats.identified(case, [row.cells for row in rows])
    return Record(case, origin, warnings=tuple(dict.fromkeys(warnings)), raw=raw, rows=apart, originals=(original,))


def _alone(case: Case, origin: str) -> Record:
    return Record(case if case.id else plain_text.with_id(case, "Row"), origin)


def with_reports(found: Sequence[Table], chosen: Chosen) -> list[Sheet]:
    """Beside a sheet of narratives, a list of drugs and reactions is detail and not more reports."""
    sheets = [sheet for table in found if (sheet := Sheet(table, chosen)).holds_reports]
    return [sheet for sheet in sheets if "narrative" in sheet.targets.values()] or sheets


def read(found: Sequence[Table], chosen: Chosen, order: DateOrder | None) -> Iterator[Record | Failure]:
    sheets = with_reports(found, chosen)
    if not sheets:
        raise next(filter(None, map(tables.missing_number_of, found)), None) or UserError(
            tr('No column is known to hold the narrative. Head it "Narrative", or choose it in the import preview.')
        )
    if not any(sheet.table.sample for sheet in sheets):
        raise UserError(tr("It has a header but no reports."))
    taken = [sheet.table.name for sheet in sheets]
    left = [
        tr("{origin} was left out, as it has no narrative column.", origin=tr_stored(table.name))
        for table in found
        if table.name not in taken
    ]
    yield from with_warnings((item for sheet in sheets for item in sheet.read(order)), left)
