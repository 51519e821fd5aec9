"""Which rows of a sheet are one patient's."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from app.case.model import CRITERIA
from app.intake import cells, columns
from app.io.delimited import Row
from inference.text.folding import fold_key

_PERSON = ("initials", "record_number", "birth_date", "age", "sex", "sex_and_age")
# What a row that only goes on from the one above has none of.
_OPENING = ("id", *_PERSON, "narrative", "received", "day_zero", "reporter")
_TELLING = (*columns.REPEATABLE, *columns.OF_DRUG, *columns.OF_REACTION, *CRITERIA, "death_date", "cause_of_death")


class PatientRows:
    def __init__(self, targets: Mapping[str, str | None]) -> None:
        self._places: dict[str | None, list[int]] = {}
        for at, target in enumerate(targets.values()):
            self._places.setdefault(target, []).append(at)
        # A count may start again from 1, so it joins only rows that are next to each other.
        self._has_ids = any(target == "id" and not columns.may_count_rows(header) for header, target in targets.items())
        self._last_rows: dict[str, int] = {}

    def prescan(self, row: Row) -> None:
        """Takes each row before any are grouped, so that a patient's rows are held only until the last of them."""
        if self._has_ids and (key := self._cell(row, "id")):
            self._last_rows[key] = row.number

    def grouped(self, rows: Iterable[Row]) -> Iterator[list[Row]]:
        waiting: dict[str, list[list[Row]]] = {}
        for run in self._runs(rows):
            key = self._cell(run[0], "id")
            is_last = self._last_rows.get(key, 0) <= run[-1].number
            if is_last and key not in waiting:
                yield run
                continue
            groups = waiting.setdefault(key, [])
            if group := next((group for group in groups[-1:] + groups[:1] if self._agree(group[0], run[0])), None):
                group += run
            else:
                groups.append(run)
            if is_last:
                yield from waiting.pop(key)
        for groups in waiting.values():  # the file grew shorter while it was read
            yield from groups

    def is_unmarked(self, row: Row) -> bool:
        """Whether only its blank cells tie a row to the one above."""
        return not any(self._text(row, target) for target in _OPENING)

    def _runs(self, rows: Iterable[Row]) -> Iterator[list[Row]]:
        run: list[Row] = []
        known: dict[str, str] = {}
        for row in rows:
            # Most rows open with an id of their own, and nothing more need be known of those.
            is_other = bool(run) and self._cell(row, "id") not in ("", self._cell(run[0], "id"))
            if run and not is_other:
                known = {t: self._cell(run[-1], t) for t in _PERSON} | {k: v for k, v in known.items() if v}
            if run and (is_other or row.fault or run[0].fault or not self._goes_on(run, known, row)):
                yield run
                run, known = [], {}
            run.append(row)
        if run:
            yield run

    def _goes_on(self, run: list[Row], known: Mapping[str, str], row: Row) -> bool:
        first = run[0]
        if any(known[target] and self._cell(row, target) not in ("", known[target]) for target in _PERSON):
            return False
        if self._cell(row, "id"):
            return True
        if self.is_unmarked(row):
            has_drug, has_reaction = self._text(row, "drug"), self._text(row, "reaction")
            # Without ids, a drug with its reaction may be a report about someone of whom nothing else is known.
            has_id = bool(self._cell(first, "id"))
            # A row of totals says nothing of the report.
            tells = any(self._text(row, target) for target in _TELLING)
            return tells and not self.is_unmarked(first) and (has_id or not (has_drug and has_reaction))
        filled = [at for target in (*_PERSON, "narrative") for at in self._places.get(target, ()) if _at(row, at)]
        if set(filled) - set(self._places.get("sex", ())) and set(filled) <= set(row.merged):
            return True
        number = self._cell(row, "record_number")
        same_day = self._cell(row, "received") in ("", self._cell(first, "received"))
        return bool(number) and number == known["record_number"] and same_day and not self._cell(first, "id")

    def _agree(self, first: Row, second: Row) -> bool:
        pairs = ((self._cell(first, target), self._cell(second, target)) for target in _PERSON)
        return all(one == other for one, other in pairs if one and other)

    def _text(self, row: Row, target: str) -> str:
        places = self._places.get(target, ())
        return _at(row, places[0]) if len(places) == 1 else "".join(_at(row, at) for at in places)

    def _cell(self, row: Row, target: str) -> str:
        """A short cell in one spelling, and blank where it says "unknown"."""
        return _spelling(target, self._text(row, target)[: cells.LONGEST]) if target in self._places else ""


@lru_cache(maxsize=4096)
def _spelling(target: str, text: str) -> str:
    if not text or cells.is_unknown(text):
        return ""
    if target == "age" and (age := cells.quantity("age", text, "years")):
        return f"{age.amount} {age.unit}"
    return (target == "sex" and cells.choice("sex", text)) or fold_key(text)


def _at(row: Row, at: int) -> str:
    return row.cells[at].strip() if at < len(row.cells) else ""
