"""The rows of an `.xls` or `.ods` workbook, as `excel.py` gives those of an `.xlsx`."""

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from lxml import etree

from app.errors import UserError
from app.io import limits, sources
from app.io.delimited import Row
from app.io.sources import Source

Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # the first and the last cell of each, by row and column
SUFFIXES = (".xls", ".ods")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DAMAGED = "It is damaged, or is not the workbook that its name says. Save it as .xlsx in its own program."


def sheets(source: Source) -> dict[str, list[Row]]:
    """By each sheet's title, the rows that are not blank."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    content = source.content()
    found, cells = {}, 0
    spans = _open_document_merges(content) if content.startswith(b"PK") else None
    with _naming_faults(), CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=spans is None)
                last_row, last_column = sheet.end or (0, 0)
                _check_cells(cells := cells + (last_row + 1) * (last_column + 1))
                merges = sheet.merged_cell_ranges if spans is None else spans.get(about.name, [])
                found[about.name] = list(_rows(sheet.to_python(skip_empty_area=False), merges))
    return found


def rows(sheet: list[Row], header: Row | None) -> Generator[Row, None, None]:
    yield from sheet


def _check_cells(count: int) -> None:
    if count > limits.WORKBOOK_CELLS:
        raise UserError(f"It has more than {limits.WORKBOOK_CELLS:,} cells. Save it as .xlsx or .csv.")


def _open_document_merges(content: bytes) -> dict[str, Merges]:
    """The library tells none. It also spells out repeated cells until memory runs out, so they are counted first."""
    found, cells = dict[str, Merges](), 0
    merges, at, height, width = Merges(), 0, 0, 0
    with sources.open_archive(io.BytesIO(content), limits.WORKBOOK_BYTES) as package, _naming_faults():
        if "content.xml" not in package.namelist():
            raise UserError(_DAMAGED)
        tags = (f"{_TABLE}table", f"{_TABLE}table-row")
        for _, element in etree.iterparse(package.open("content.xml"), tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                found[element.get(f"{_TABLE}name", "")], cells = merges, cells + height * width
                merges, at, height, width = [], 0, 0, 0
                continue
            column, repeats = 0, _count(element, "number-rows-repeated")
            for cell in element.iterchildren(etree.Element):
                if (span := _count(cell, "number-rows-spanned")) > 1:
                    merges.append(((at, column), (at + span - 1, column)))
                column += _count(cell, "number-columns-repeated")
                if len(cell) or any(str(name).endswith("}value-type") for name in cell.attrib):
                    height, width = at + repeats, max(width, column)
            at += repeats
            _check_cells(cells + height * width)
            element.clear()
    return found


def _count(element: etree._Element, name: str) -> int:
    return max(int(element.get(_TABLE + name, 1)), 1)


@contextmanager
def _naming_faults() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError as error:
        raise UserError("It has a password. Save a copy without one.") from error
    except BaseException as error:
        # A Rust library's panic is no Exception, and its class cannot be imported.
        if (
            isinstance(error, CalamineError | ValueError | OverflowError | etree.XMLSyntaxError)
            or type(error).__name__ == "PanicException"
        ):
            raise UserError(_DAMAGED) from error
        raise


def _rows(values: list[list[Any]], merges: Merges) -> Iterator[Row]:
    opening: dict[int, dict[int, int]] = {}
    for (first, column), (last, _) in merges:
        opening.setdefault(first, {})[column] = last
    reaching: dict[int, tuple[int, str]] = {}
    for at, row in enumerate(values):
        texts = list(map(_text, row))
        reaching = {column: reach for column, reach in reaching.items() if reach[0] >= at}
        if any(map(str.strip, texts)):
            texts = [reaching[column][1] if column in reaching else text for column, text in enumerate(texts)]
            yield Row(at + 1, texts, merged=tuple(reaching))
        reaching |= {column: (last, texts[column]) for column, last in opening.get(at, {}).items() if column < len(row)}


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case date():
            return value.isoformat()[:10]
        case float():
            return f"{value:.15g}"
    return str(value)
