"""A sheet of the site's own products, with a row for each product or for each labelled reaction."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from app.case.model import Code
from app.errors import UserError
from app.intake import cells
from app.io import decoding, delimited, excel, limits, sources
from app.io.delimited import Row
from app.io.sources import Source
from app.settings import LabelledReaction, Product
from app.terminology import products
from inference.text.folding import fold_words
from inference.text.rule_files import merged
from resources.translations import tr

_SINGLE = ("substance", "authorisation_number", "authorisation_country", "regional_code", "label_version")
_ROLES = (
    "other",
    "authorisation_country",
    "label_version",
    "reaction_code",
    "authorisation_number",
    "regional_code",
    "reactions",
    "substance",
    "names",
)
_TITLE_ROWS, _LONGEST_HEADING = 20, 50

Columns = dict[str, list[int]]
# The MedDRA term that has exactly this name or code.
Lookup = Callable[[str], Code | None]


def read(path: Path, country: str | None, term: Lookup) -> tuple[Product, ...]:
    """`country` is that of an authorisation whose row gives none. One bad row refuses the file."""
    try:
        found: dict[tuple[str | None, ...], Product] = {}
        for rows in _tables(sources.on_disk(path, path.name)):
            for number, product in _products(rows, country, term):
                key = products.identity(product)
                found[key] = _joined(found[key], product, number) if key in found else product
        if not found:
            raise UserError(tr("It has no products under a heading such as “Product” or “Name”, beside “Substance”."))
        for product in found.values():
            products.check(product)
    except sources.FILE_ERRORS as error:
        cause = str(error) if isinstance(error, UserError) else tr("It is missing or damaged.")
        raise UserError(tr("“{name}” was not loaded. {cause}", name=path.name, cause=cause)) from error
    return tuple(found.values())


def _tables(source: Source) -> Iterator[list[Row]]:
    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    if source.suffix in (".xlsx", ".xlsm"):
        with excel.sheets(source) as sheets:
            yield from (list(excel.rows(sheet)) for sheet in sheets if sheet.sheet_state == "visible")
        return
    if source.suffix not in (".csv", ".tsv", ".txt"):
        raise UserError(tr("Save it as .xlsx, .csv, .tsv or .txt."))
    encoding, headers = decoding.encoding_of(source), {}
    for mark in delimited.DELIMITERS:
        with closing(delimited.rows(source, encoding, mark)) as rows:
            if header := _header(rows):
                headers[mark] = header
    if headers:
        mark = max(headers, key=lambda each: len(_columns(headers[each])))
        yield list(delimited.rows(source, encoding, mark, headers[mark]))


def _columns(header: Row) -> Columns:
    patterns, found = merged("terminology")["product_headings"], defaultdict(list)
    for at, heading in enumerate(map(fold_words, header.cells)):
        role = next((role for role in _ROLES if re.search("|".join(patterns[role]), heading)), "other")
        if role != "other" and len(heading) < _LONGEST_HEADING:
            found[role].append(at)
    return dict(found)


def _header(rows: Iterable[Row]) -> Row | None:
    """The row with the most headings that are understood, so that a title such as "Our products" is passed over."""
    named = [row for row in islice(rows, _TITLE_ROWS) if "names" in _columns(row) and len(_columns(row)) > 1]
    return max(named, key=lambda row: len(_columns(row)), default=None)


def _products(rows: list[Row], country: str | None, term: Lookup) -> Iterator[tuple[int, Product]]:
    if not (header := _header(rows)):
        return
    columns, last = _columns(header), None
    for row in rows:
        if row.number <= header.number or row.cells == header.cells:
            continue
        if row.fault or any(map(str.strip, row.cells[len(header.cells) :])):
            raise UserError(
                tr(
                    "Row {number}: {cause}",
                    number=row.number,
                    cause=row.fault or tr("It has more cells than there are headings."),
                )
            )
        product = _product(row, columns, country, term)
        if product.names:
            last = product
        elif last and not any(getattr(product, name) for name in _SINGLE):
            product = replace(last, reactions=product.reactions)  # the name stands only beside its first reaction
        else:
            raise UserError(tr("Row {number} names no product.", number=row.number))
        yield row.number, product


def _product(row: Row, columns: Columns, country: str | None, term: Lookup) -> Product:
    def texts(role: str) -> list[str]:
        return [text for at in columns.get(role, ()) if at < len(row.cells) and (text := row.cells[at].strip())]

    values = {role: next((" ".join(text.split()) for text in texts(role)), None) for role in _SINGLE}
    values["substance"] = " + ".join(products.listed("\n".join(texts("substance")))) or None
    if (stated := values["authorisation_country"]) and not cells.country(stated):
        raise UserError(
            tr(
                "Row {number}: “{stated}” is no country. Give its name or its code, such as FR, KR or EU.",
                number=row.number,
                stated=stated,
            )
        )
    assumed = country if values["authorisation_number"] else None
    values["authorisation_country"] = cells.country(stated) if stated else assumed
    wordings = [each for text in texts("reactions") for each in _reactions(text, term)]
    coded = term(codes[0]) if len(codes := texts("reaction_code")) == 1 and len(wordings) == 1 else None
    reactions = tuple(LabelledReaction(each, coded) for each in dict.fromkeys(wordings))
    return Product(products.listed("\n".join(texts("names"))), **values, reactions=reactions)


def _reactions(cell: str, term: Lookup) -> tuple[str, ...]:
    """Commas part them only where nothing else does, since one may belong to a term: "Rash, maculo-papular"."""
    parts = products.listed(cell)
    return products.listed(re.sub(r",(?![^(]*\))", ";", cell)) if len(parts) == 1 and not term(parts[0]) else parts


def _joined(one: Product, other: Product, number: int) -> Product:
    values = {}
    for name in _SINGLE:
        if len(stated := {getattr(one, name), getattr(other, name)} - {None}) > 1:
            first, second = sorted(stated)
            raise UserError(
                tr(
                    "Row {number}: {name} is given both “{first}” and “{second}”.",
                    number=number,
                    name=one.names[0],
                    first=first,
                    second=second,
                )
            )
        values[name] = next(iter(stated), None)
    reactions = {each.wording: each for each in (*one.reactions, *other.reactions)}
    return Product(tuple(dict.fromkeys((*one.names, *other.names))), **values, reactions=tuple(reactions.values()))
