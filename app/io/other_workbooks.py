"""The rows of an `.xls` or `.ods` workbook, as `excel.py` gives those of an `.xlsx`."""

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from app.errors import UserError
from app.io import limits, sources
from app.io.delimited import Row
from app.io.sources import Source

SUFFIXES = (".xls", ".ods")
_DAMAGED = "It is damaged, or is not the workbook that its name says. Open it in its program, and save it as .xlsx."


def sheets(source: Source) -> dict[str, list[Row]]:
    """By each sheet's title, the rows that are not blank."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    content = source.content()
    if is_packed := content.startswith(b"PK"):
        sources.open_archive(io.BytesIO(content), limits.WORKBOOK_BYTES).close()
    found, cells = {}, 0
    with _naming_faults(), CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                last_row, last_column = sheet.end or (0, 0)
                if (cells := cells + (last_row + 1) * (last_column + 1)) > limits.WORKBOOK_CELLS:
                    raise UserError(f"It has more than {limits.WORKBOOK_CELLS:,} cells. Save it as .xlsx or .csv.")
                # The library does not tell an `.ods` file's merged cells.
                merges = [] if is_packed else sheet.merged_cell_ranges
                found[about.name] = list(_rows(sheet.to_python(skip_empty_area=False), merges))
    return found


def rows(sheet: list[Row], header: Row | None) -> Generator[Row, None, None]:
    yield from sheet


@contextmanager
def _naming_faults() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError as error:
        raise UserError("It has a password. Save a copy without one.") from error
    except BaseException as error:
        # A Rust library's panic is no Exception, and its class cannot be imported.
        if isinstance(error, CalamineError | ValueError | OverflowError) or type(error).__name__ == "PanicException":
            raise UserError(_DAMAGED) from error
        raise


def _rows(values: list[list[Any]], merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> Iterator[Row]:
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
