"""The number formats of an `.ods` workbook's cells, as Excel would write them."""

from bisect import bisect_right

from lxml import etree

from app.io.cell_formats import matters

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_CELL_STYLE, _DATE_STYLE, _NUMBER_STYLE = f"{_STYLE}style", f"{_NUMBER}date-style", f"{_NUMBER}number-style"
_COLUMN, _DEFAULT = f"{TABLE}table-column", f"{TABLE}default-cell-style-name"
TAGS = (_CELL_STYLE, _DATE_STYLE, _NUMBER_STYLE, _COLUMN)
_LETTERS = {f"{_NUMBER}day": "d", f"{_NUMBER}month": "m", f"{_NUMBER}year": "y"}
_MOST_DIGITS, _DEEPEST = 30, 10


def count(element: etree._Element, name: str) -> int:
    return max(int(element.get(TABLE + name, 1)), 1)


class Styles:
    """It is given the elements of `TAGS` in the file's order."""

    def __init__(self) -> None:
        self._codes: dict[str | None, str] = {}
        self._cells: dict[str | None, tuple[str | None, str | None]] = {}  # each one's format and parent
        self.begin_sheet()

    def begin_sheet(self) -> None:
        self._starts, self._columns = [0], list[str | None]()

    def add(self, element: etree._Element) -> None:
        name = element.get(f"{_STYLE}name", "")
        if element.tag == _COLUMN:
            self._starts.append(self._starts[-1] + count(element, "number-columns-repeated"))
            self._columns.append(element.get(_DEFAULT))
        elif element.tag != _CELL_STYLE:
            self._codes[name] = code if matters(code := _code(element)) else ""
        elif element.get(f"{_STYLE}family") == "table-cell":
            self._cells[name] = element.get(f"{_STYLE}data-style-name"), element.get(f"{_STYLE}parent-style-name")

    def format_of(self, row: etree._Element, cell: etree._Element, column: int) -> str:
        """Empty where it does not matter."""
        at = bisect_right(self._starts, column) - 1
        name = cell.get(f"{TABLE}style-name") or row.get(_DEFAULT) or next(iter(self._columns[at : at + 1]), None)
        for _ in range(_DEEPEST):
            code, name = self._cells.get(name, (None, None))
            if code or not name:
                break
        return self._codes.get(code, "")


def _code(style: etree._Element) -> str:
    if style.tag == _DATE_STYLE:
        return "".join(_LETTERS.get(str(part.tag), "") for part in style)
    if len(style) != 1 or style[0].get(f"{_NUMBER}decimal-places") != "0" or style[0].get(f"{_NUMBER}grouping"):
        return ""
    return "0" * min(int(style[0].get(f"{_NUMBER}min-integer-digits", 0)), _MOST_DIGITS)
