"""What a listing's columns mean. Each publisher's layout is a TOML file in `layouts/`.

Headers are compared without case, accents, spaces or punctuation, and `*` in one stands for anything.
`listing_case.py` says which targets there are. A column without a target is kept as a note.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from app.e2b import bindings, r2
from app.errors import UserError
from app.intake.columns import LONGEST_HEADER, recognised_targets, words
from inference.analysis import DateOrder
from inference.text.folding import fold_key
from inference.text.rule_files import merged
from resources.translations import tr

ORIGINAL_ONLY = "original_only"
_R2_CODES = {"times": r2.TIME_CODES, "doses": r2.DOSE_CODES, "routes": bindings.ROUTE_NAMES}


class _ListData(msgspec.Struct, forbid_unknown_fields=True):
    """A cell that lists several reactions or drugs."""

    headers: list[str]
    # The first that fits an item reads it, and its groups are named after targets. Or the name of shared ones.
    patterns: list[str] | str
    between: str | None = None
    implies: dict[str, str] = {}  # by target, what holds for an item that does not say


class _LayoutData(msgspec.Struct, forbid_unknown_fields=True):
    source: str  # layouts of one source share their case ids
    date_order: DateOrder
    columns: dict[str, list[str]]  # each target's headers
    marks: list[list[str]] = []  # a table is of this layout if it has all the headers of one of these
    # For tables that are linked by the target `key`: the names of those that are needed, by a target that each has.
    # The first lists the reports.
    tables: dict[str, str] = {}
    deaths_in: str = ""  # the target of the table without which a death would pass for a case that is not serious
    notes: dict[str, list[str]] = {}  # a readable label's headers
    dated_notes: list[str] = []
    lists: list[_ListData] = []
    patterns: dict[str, list[str]] = {}
    implies: dict[str, str] = {}  # the units that no column gives
    unknown: list[str] = []
    # By target or label, what the publisher's codes stand for. One that stands for "" is kept as a note.
    codes: dict[str, dict[str, str]] = {}
    r2_codes: dict[str, str] = {}
    documents: str = "(?!)"  # a pattern for the names of the files that explain a download
    deletions: str = "(?!)"  # and for those that list the ids of withdrawn cases
    free_text: list[str] = []
    shapes: dict[str, list[str]] = {}


@dataclass(frozen=True)
class CellList:
    between: re.Pattern[str] | None
    patterns: tuple[re.Pattern[str], ...]
    implies: dict[str, str]


class Column(NamedTuple):
    header: str
    target: str | None
    label: str  # of its note
    items: CellList | None = None


class Layout:
    def __init__(self, data: _LayoutData) -> None:
        self.source, self.date_order, self.tables = data.source, data.date_order, data.tables
        self.implies, self.dated_notes, self.deaths_in = data.implies, data.dated_notes, data.deaths_in
        numbers = {*data.columns.get("key", ()), *data.columns.get("id", ())}
        self._numbered_marks = [
            (number, [_any_header([header]) for header in mark if header != number])
            for mark in sorted(data.marks, key=lambda mark: len(mark) == 1)
            for number in mark
            if number in numbers
        ]
        self.documents, self.deletions = (re.compile(each, re.IGNORECASE) for each in (data.documents, data.deletions))
        self.unknown = frozenset(text.casefold() for text in (*merged("cells")["unknown"], *data.unknown))
        self._free_text = [_header_key(header) for header in data.free_text]
        self._marks = [[_any_header([header]) for header in mark] for mark in data.marks]
        self._targets = [(_any_header(headers), target) for target, headers in data.columns.items()]
        self._labels = [(_any_header(headers), label) for label, headers in data.notes.items()]
        self._lists = [(_any_header(each.headers), _cell_list(each, data)) for each in data.lists]
        self._shapes = [(_any_header(headers), re.compile(shape)) for shape, headers in data.shapes.items()]
        self._codes = {
            (target, _code_key(code)): meaning
            for tables in ({target: _R2_CODES[name] for target, name in data.r2_codes.items()}, data.codes)
            for target, table in tables.items()
            for code, meaning in table.items()
        }

    def is_marked_by(self, keys: Sequence[str]) -> bool:
        return any(all(any(map(header.match, keys)) for header in mark) for mark in self._marks)

    def lacking_number(self, headers: Sequence[str]) -> str | None:
        """The header of its reports' numbers, if that column is all that a table lacks to be of this layout."""
        columns = [self.column(header) for header in headers if 0 < len(header.strip()) <= 2 * LONGEST_HEADER]
        keys = [_header_key(each.header) for each in columns]
        known = sum(bool(each.target or each.items or each.label != each.header) for each in columns)
        for number, others in self._numbered_marks:
            # Where the number alone marks a table, most of its other columns must.
            fits = all(any(map(header.match, keys)) for header in others) if others else 2 * known > len(columns)
            if fits and known > 1:
                return number.rstrip("*")
        return None

    def column(self, header: str, element: str = "") -> Column:
        """`element` is the E2B number above the header. It is the surer of the two."""
        return _column(self, header.strip(), element)

    def meaning(self, target: str, text: str) -> str:
        """What a code stands for. Any other text stands for itself."""
        return self._codes.get((target, _code_key(text)), text)

    def shape(self, header: str) -> re.Pattern[str] | None:
        return next((shape for fits, shape in self._shapes if fits.match(_header_key(header))), None)

    def text_places(self, headers: Sequence[str]) -> list[int]:
        keys = [_header_key(header) for header in headers]
        return [keys.index(key) for key in self._free_text if key in keys]

    def _find(self, header: str, element: str) -> Column:
        own = _header_key(header)
        targets = (target for key in (_header_key(element), own) for fits, target in self._targets if fits.match(key))
        label = next((label for fits, label in self._labels if fits.match(own)), header)
        items = next((items for fits, items in self._lists if fits.match(own)), None)
        return Column(header, next(targets, None), label, items)


_column = lru_cache(maxsize=4096)(Layout._find)


@cache
def layouts() -> dict[str, Layout]:
    paths = sorted(Path(__file__).with_name("layouts").glob("*.toml"))
    return {path.stem: Layout(msgspec.toml.decode(path.read_bytes(), type=_LayoutData)) for path in paths}


def layout_of(headers: Sequence[str]) -> Layout | None:
    keys = [_header_key(header) for header in headers if 0 < len(header) <= 2 * LONGEST_HEADER]
    layout = next((layout for layout in layouts().values() if layout.is_marked_by(keys)), None)
    if layout and layout.tables and {"drug", "reaction"} <= recognised_targets(headers, {}):
        # Someone's own sheet of reports may keep a publisher's key.
        needed = {next(iter(layout.tables)), "drug", "reaction"}
        return layout if needed <= {layout.column(header).target for header in headers} else None
    return layout


def missing_number(headers: Sequence[str]) -> UserError | None:
    """The true cause, for a table that is no listing only because its reports' numbers were taken out."""
    for layout in layouts().values():
        if column := layout.lacking_number(headers):
            message = tr(
                "It looks like a listing of {source}, but lacks the column {column}, which numbers its reports. "
                "Import the file as it was downloaded.",
                source=layout.source,
                column=column,
            )
            return UserError(message)
    return None


def _header_key(header: str) -> str:
    return words(header).replace(" ", "")


def _any_header(headers: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(translate("*".join(map(_header_key, header.split("*")))) for header in headers))


@lru_cache(maxsize=8192)
def _code_key(code: str) -> str:
    """A spreadsheet drops a code's leading zeros, and a data frame adds a decimal."""
    bare = fold_key(code).replace(" ", "").removesuffix(".0").rstrip(".")
    return (bare.lstrip("0") or "0") if bare.isdecimal() else bare


def _cell_list(own: _ListData, data: _LayoutData) -> CellList:
    patterns = data.patterns[own.patterns] if isinstance(own.patterns, str) else own.patterns
    return CellList(re.compile(own.between) if own.between else None, tuple(map(re.compile, patterns)), own.implies)
