"""openFDA's drug events: a download, an answer of its API, a bare list, or a report a line."""

from collections.abc import Iterator
from typing import Any

from app.case.records import Failure
from app.errors import UserError
from app.intake.listings.layout import layouts
from app.intake.listings.report import Line, Report
from app.io import decoding, json_stream, limits
from app.io.gzipped import unpacked
from app.io.sources import Source
from inference.values.dates import preferences
from resources.translations import for_storage, tr

SUFFIXES = (".json", ".jsonl", ".ndjson")
_MARKS = (b'"safetyreportid"', b'"drugcharacterization"', b'"reactionmeddrapt"')
_START = 1 << 18
# FDA's own look-up of each product's name, with hundreds of package codes. It is no part of the report.
_ANNOTATION = "openfda"
_DEEPEST = 8


def is_in(source: Source) -> bool:
    if not (name := source.name.lower().removesuffix(".gz")).endswith((*SUFFIXES, ".txt")):
        return False
    with unpacked(source).open() as stream:
        start = stream.read(_START).replace(b"\0", b"")
    return any(mark in start for mark in _MARKS) and (name.endswith(SUFFIXES) or json_stream.opens(start))


def reports(source: Source, encoding: str | None) -> Iterator[Report | Failure]:
    limits.check_size(source.size, limits.TABLE_BYTES)
    layout, source = layouts()["openfda"], unpacked(source)
    dates = preferences([], layout.date_order)
    with decoding.open_text(source, encoding or decoding.encoding_of(source)) as stream:
        for number, value in enumerate(json_stream.items(stream, "results"), 1):
            origin = for_storage("{origin}, report {n}", origin=source.name, n=number)
            if isinstance(value, UserError):
                yield Failure(origin, str(value))
            elif not isinstance(value, dict):
                yield Failure(origin, tr("It is not a report."))
            else:
                rows: list[list[tuple[str, str]]] = [[]]
                _flatten("", value, rows[0], rows, 0)
                lines = [Line([layout.column(tag) for tag, _ in row], [text for _, text in row]) for row in rows]
                yield Report(layout, origin, lines, dates)


def _flatten(tag: str, value: Any, row: list[tuple[str, str]], rows: list[list[tuple[str, str]]], depth: int) -> None:
    """Each drug and each reaction is a row of its own. All else is in the report's."""
    if value is None or tag == _ANNOTATION:
        return
    if isinstance(value, list) and depth < _DEEPEST:
        for each in value:
            _flatten(tag, each, row, rows, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        if tag in ("drug", "reaction"):
            rows.append(row := [])
        for name, each in value.items():
            _flatten(_storable(name), each, row, rows, depth + 1)
    elif not isinstance(value, list | dict):
        row.append((tag, _storable(str(value))))


def _storable(text: str) -> str:
    """JSON can spell half a character, which no database takes."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
