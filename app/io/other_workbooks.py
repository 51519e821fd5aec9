"""The rows of an `.xls` or `.ods` workbook, as `excel.py` gives those of an `.xlsx`."""

import io
import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from lxml import etree

from app.errors import UserError
from app.io import cell_formats, limits, ods_formats, sources, xls_formats
from app.io.cell_formats import Formats
from app.io.delimited import Row
from app.io.ods_formats import TABLE, count
from app.io.sources import Source
from resources.translations import tr, tr_later
from resources.translations.formats import number

Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # the first and the last cell of each, by row and column
SUFFIXES = (".xls", ".ods")
_SHEET, _ROW = f"{TABLE}table", f"{TABLE}table-row"
_DAMAGED = tr_later("It is damaged, or is not the workbook that its name says. Save it as .xlsx in its own program.")


def sheets(source: Source) -> dict[str, list[Row]]:
    """By each sheet's title, the rows that are not blank."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    content = source.content()
    found, cells = {}, 0
    with _naming_faults():
        opened = _open_document_sheets(content) if content.startswith(b"PK") else None
    with _naming_faults(), CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        binary = dict(zip(book.sheet_names, xls_formats.read(content) if opened is None else (), strict=False))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=opened is None)
                last_row, last_column = sheet.end or (0, 0)
                _check_cells(cells := cells + (last_row + 1) * (last_column + 1))
                if opened is None:
                    merges, formats = sheet.merged_cell_ranges or [], binary.get(about.name, {})
                else:
                    merges, formats = opened.get(about.name, ([], {}))
                found[about.name] = list(_rows(sheet.to_python(skip_empty_area=False), merges, formats))
    return found


def rows(sheet: list[Row], header: Row | None) -> Generator[Row, None, None]:
    yield from sheet


def _check_cells(cells: int) -> None:
    if cells > limits.WORKBOOK_CELLS:
        raise UserError(
            tr("It has more than {limit} cells. Save it as .xlsx or .csv.", limit=number(limits.WORKBOOK_CELLS))
        )


def _open_document_sheets(content: bytes) -> dict[str, tuple[Merges, Formats]]:
    """The library tells neither. It also spells out repeated cells until memory runs out, so they are counted first."""
    found, cells, styles = dict[str, tuple[Merges, Formats]](), 0, ods_formats.Styles()
    merges, formats, at, height, width = Merges(), Formats(), 0, 0, 0
    for element in _open_document_elements(content):
        if element.tag == _SHEET:
            found[element.get(f"{TABLE}name", "")], cells = (merges, formats), cells + height * width
            merges, formats, at, height, width = [], {}, 0, 0, 0
            styles.begin_sheet()
        elif element.tag == _ROW:
            end, repeats = 0, count(element, "number-rows-repeated")
            for cell in element.iterchildren(etree.Element):
                column, end = end, end + count(cell, "number-columns-repeated")
                if (span := count(cell, "number-rows-spanned")) > 1:
                    merges.append(((at, column), (at + span - 1, column)))
                if len(cell) or any(str(name).endswith("}value-type") for name in cell.attrib):
                    height, width = at + repeats, max(width, end)
                    _check_cells(cells + height * width)
                    for each in range(column, end):
                        if code := styles.format_of(element, cell, each):
                            formats |= {(row, each): code for row in range(at, height)}
            at += repeats
        else:
            styles.add(element)
        element.clear()
    return found


def _open_document_elements(content: bytes) -> Iterator[etree._Element]:
    with sources.open_archive(io.BytesIO(content), limits.WORKBOOK_BYTES) as package:
        if "content.xml" not in package.namelist():
            raise UserError(tr(_DAMAGED))
        for name in filter(package.namelist().__contains__, ("styles.xml", "content.xml")):
            parsed = etree.iterparse(package.open(name), tag=(_SHEET, _ROW, *ods_formats.TAGS), resolve_entities=False)
            yield from (element for _, element in parsed)


@contextmanager
def _naming_faults() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError as error:
        raise UserError(tr("It has a password. Save a copy without one.")) from error
    except BaseException as error:
        # A Rust library's panic is no Exception, and its class cannot be imported.
        if (
            isinstance(
                error, CalamineError | ValueError | OverflowError | OSError | struct.error | etree.XMLSyntaxError
            )
            or type(error).__name__ == "PanicException"
        ):
            raise UserError(tr(_DAMAGED)) from error
        raise


def _rows(values: list[list[Any]], merges: Merges, formats: Formats) -> Iterator[Row]:
    opening: dict[int, dict[int, int]] = {}
    for (first, column), (last, _) in merges:
        opening.setdefault(first, {})[column] = last
    reaching: dict[int, tuple[int, str]] = {}
    for at, row in enumerate(values):
        texts = [_text(value, formats.get((at, column), "")) for column, value in enumerate(row)]
        reaching = {column: reach for column, reach in reaching.items() if reach[0] >= at}
        if any(map(str.strip, texts)):
            texts = [reaching[column][1] if column in reaching else text for column, text in enumerate(texts)]
            yield Row(at + 1, texts, merged=tuple(reaching))
        reaching |= {column: (last, texts[column]) for column, last in opening.get(at, {}).items() if column < len(row)}


def _text(value: object, number_format: str) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case date():
            return cell_formats.day_text(value, number_format)
        case int() | float() if number_format and float(value).is_integer():
            return cell_formats.integer_text(int(value), number_format)
        case float():
            return f"{value:.15g}"
    return str(value)
