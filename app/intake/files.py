"""Sends each file to its reader. See `docs/reference/import.md`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from app import e2b
from app.case import originals
from app.case.records import Failure, Record, located
from app.errors import UserError
from app.intake import (
    documents,
    form_records,
    mail,
    mail_case,
    pdf,
    pdf_forms,
    plain_text,
    receipts,
    scans,
    sheet,
    tables,
    vaers,
)
from app.intake.columns import TARGETS
from app.intake.fhir import reader as fhir
from app.intake.fhir import resources as fhir_resources
from app.intake.listings import downloads as listings
from app.intake.listings import listing_case, openfda
from app.io import limits, sources
from app.io.decoding import ENCODINGS
from app.io.sources import FILE_ERRORS, Source
from app.progress import Progress, no_progress
from inference.analysis import DateOrder
from inference.values.dates import ORDERS
from resources.translations import for_storage, tr, tr_later

__all__ = ["ENCODINGS", "SUFFIXES", "TARGETS", "ImportOptions", "Preview", "preview", "read", "read_pasted"]

SUFFIXES = (
    *(*tables.SUFFIXES, ".zip", ".xml", ".sgm", ".ack", ".pdf"),
    *(*documents.SUFFIXES, *mail.SUFFIXES, *openfda.SUFFIXES, *scans.SUFFIXES),
)
_ADVICE = {
    (".xlsb", ".numbers", ".cell"): tr_later("Save it as .xlsx or .csv."),
    (".odt", ".pages"): tr_later("Save it as .docx or PDF."),
    (".heic", ".heif"): tr_later("Save the picture as JPEG."),
}
_PREVIEW_ROWS = 20
_FORMS = {".pdf": pdf_forms.to_map, **dict.fromkeys(documents.SUFFIXES, documents.to_map)}


@dataclass(frozen=True)
class ImportOptions:
    encoding: str | None = None
    # How to read 04/05/2023 where the file does not settle it.
    date_order: DateOrder | None = None
    # A header's target, of TARGETS, or None to keep the column as a note. Other headers are guessed.
    columns: Mapping[str, str | None] | None = None
    # Is told how many of a file's scanned pages are read, since each takes seconds.
    page_progress: Progress = no_progress


@dataclass(frozen=True)
class Preview:
    headers: list[str]
    rows: list[list[str]]  # the first few, each as long as `headers`
    columns: dict[str, str | None]  # every header's target
    encoding: str | None  # None for a workbook
    # The values of `ImportOptions.date_order` under which a date stays ambiguous, as 04/05/2023 does under year first.
    unsettling_orders: set[DateOrder | None]
    is_form: bool = False  # its headers are the labels of its fields


def read(paths: Iterable[Path], choices: ImportOptions) -> Iterator[Record | Failure]:
    found: list[Source] = []
    for path in dict.fromkeys(paths):
        for item in _files(path):
            if isinstance(item, Failure):
                yield item
            else:
                found.append(item)
    yield from _read_all(found, choices, 0)


def read_sources(found: Sequence[Source]) -> Iterator[Record | Failure]:
    return _read_all(found, ImportOptions(), 0)


def read_pasted(text: str) -> Iterator[Record | Failure]:
    try:
        original = originals.Original(for_storage("Pasted text"), originals.TEXT, text.encode(errors="replace"))
        yield replace(plain_text.record(text, for_storage("pasted text")), originals=(original,))
    except UserError as error:
        yield Failure(for_storage("pasted text"), str(error))


def preview(path: Path, choices: ImportOptions) -> Preview | None:
    """None where the file needs no column mapping. Raises UserError where it cannot be read."""
    if path.is_dir() or path.suffix.lower() not in (*tables.SUFFIXES, *_FORMS):
        return None
    chosen = choices.columns or {}
    try:
        if to_map := _FORMS.get(path.suffix.lower()):
            fields = form_records.by_header(to_map(sources.on_disk(path, path.name)))
            row = [each.value or plain_text.TICKED_BOX * each.is_filled for each in fields.values()]
            meant = form_records.targets(fields, chosen)
            return Preview(list(fields), [row], meant, None, set(), is_form=True) if fields else None
        if listings.is_dollar_file(source := sources.on_disk(path, path.name)):
            return None
        with tables.open_tables(source, choices.encoding, chosen) as found:
            if not found or vaers.kind(found[0]) or listings.is_listing(found):
                return None
            sheets = sheet.with_reports(found, chosen) or [sheet.Sheet(max(found, key=lambda t: len(t.sample)), chosen)]
            table, width = sheets[0].table, len(sheets[0].table.headers)
            rows = [(row.cells + [""] * width)[:width] for row in table.sample if not row.fault][:_PREVIEW_ROWS]
            unsettling = {order for order in (None, *ORDERS) if any(each.has_ambiguous_dates(order) for each in sheets)}
            return Preview(list(table.headers), rows, sheets[0].targets, table.encoding, unsettling)
    except FILE_ERRORS as error:
        raise UserError(located(path.name, sources.error_message(error))) from error


def _files(path: Path) -> Iterator[Source | Failure]:
    """A link to a folder is not followed inside another, so a loop of links cannot trap the import."""
    paths, errors = [path], list[OSError]()
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where access is denied
        paths = []
        for folder, folders, names in os.walk(path, onerror=errors.append):
            folders[:] = sorted(name for name in folders if not sources.is_system_file(name))
            paths += [Path(folder, name) for name in sorted(names) if not sources.is_system_file(name)]
        yield from (Failure(_shown(Path(error.filename), path), sources.error_message(error)) for error in errors)
        if not paths and not errors:
            yield Failure(_shown(path, path), tr("The folder has no files."))
    for each in paths:
        try:
            yield sources.on_disk(each, _shown(each, path))
        except FILE_ERRORS as error:
            yield Failure(_shown(each, path), sources.error_message(error))


def _shown(path: Path, given: Path) -> str:
    return path.relative_to(given.parent).as_posix().encode(errors="replace").decode()


def _read_all(found: Sequence[Source], choices: ImportOptions, depth: int) -> Iterator[Record | Failure]:
    """The files of VAERS and of other listings wait for the end, when it is known which of them came together."""
    downloads: list[tuple[vaers.Kind, Source]] = []
    listed = listings.Downloads(choices.encoding)

    def read_each(some: Iterable[Source]) -> Iterator[Record | Failure]:
        for source in some:
            items = _read_one(source, choices, depth, downloads, listed)
            yield from _catch_file_errors(source.name, _with_file(source, items))

    resources = dict.fromkeys(filter(fhir_resources.is_in, found))
    yield from fhir.read(list(resources))
    yield from read_each(source for source in found if source not in resources and not listed.sets_aside(source))
    yield from listing_case.records(listed.rest())
    yield from read_each(listed.unclaimed())
    reports = [source for kind, source in downloads if kind == "DATA"]
    others = [source for kind, source in downloads if kind != "DATA"]
    used: list[Source] = []
    for source in sorted(reports, key=lambda source: source.name):
        beside = [other for other in others if len(reports) == 1 or _download(other) == _download(source)]
        used += beside
        yield from _catch_file_errors(source.name, _read_download(source, beside, choices))
    for source in others:
        if source not in used:
            yield Failure(
                source.name, tr("It holds no reports of its own. Import it together with its VAERSDATA file.")
            )


def _with_file(source: Source, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
    """The file is the original of each report that its reader gave none."""
    whole = None
    for item in items:
        if isinstance(item, Record) and not item.originals:
            whole = whole or originals.whole_file(source.name, source.content())
            item = replace(item, originals=(whole,))
        yield item


def _read_one(
    source: Source,
    choices: ImportOptions,
    depth: int,
    downloads: list[tuple[vaers.Kind, Source]],
    listed: listings.Downloads,
) -> Iterator[Record | Failure]:
    if source.suffix not in SUFFIXES:
        usual = tr("It reads {suffixes}.", suffixes=", ".join(SUFFIXES))
        advice = next((tr(advice) for suffixes, advice in _ADVICE.items() if source.suffix in suffixes), usual)
        raise UserError(tr("Caselight does not read this kind of file. {cause}", cause=advice))
    if not source.size:
        raise UserError(tr("It is empty."))
    if source.suffix in (".zip", *mail.SUFFIXES) and depth >= limits.NESTING:
        raise UserError(
            tr("Zips and e-mails are nested more than {limit} deep here. Unpack it first.", limit=limits.NESTING)
        )
    match source.suffix:
        case ".xml" | ".sgm" | ".ack" if e2b.is_acknowledgement(source):
            yield receipts.read(source)
        case ".xml" | ".sgm" | ".ack":
            yield from e2b.read(source)
        case ".pdf":
            pages = partial(pdf.read, source, progress=choices.page_progress)
            yield from pdf_forms.read(source, choices.columns or {}, choices.date_order, pages)
        case suffix if suffix in scans.SUFFIXES:
            yield scans.read(source, choices.page_progress)
        case suffix if suffix in documents.SUFFIXES:
            yield documents.read(source, choices.columns or {}, choices.date_order)
        case ".eml" | ".msg":
            yield from mail_case.read(source, lambda attached: _read_all(attached, choices, depth + 1))
        case ".zip":
            yield from _read_zip(source, choices, depth)
        case ".json" | ".jsonl" | ".ndjson":
            raise UserError(tr("It holds neither drug events of openFDA nor FHIR resources."))
        case _:
            with tables.open_tables(source, choices.encoding, choices.columns or {}) as found:
                if found and (kind := vaers.kind(found[0])):
                    downloads.append((kind, source))
                elif listings.is_listing(found):
                    yield from listing_case.records(listed.in_tables(source, found))
                elif found:
                    yield from sheet.read(found, choices.columns or {}, choices.date_order)
                elif source.suffix == ".txt":
                    yield plain_text.read(source, choices.encoding)
                else:
                    raise UserError(tr("It has no rows that can be read."))


def _read_zip(source: Source, choices: ImportOptions, depth: int) -> Iterator[Record | Failure]:
    # Inside another file it gets a smaller limit, or each level would multiply the size.
    limit = limits.DOCUMENT_BYTES if depth else limits.TABLE_BYTES
    with source.open() as stream, sources.open_archive(stream, limit) as opened:
        if not (members := sources.members(opened, source.name)):
            raise UserError(tr("It has no files."))
        yield from _read_all(members, choices, depth + 1)


def _download(source: Source) -> str:
    """What the names of one download's three files have in common."""
    return re.sub("data|vax|symptoms", "", source.name.lower().removesuffix(source.suffix))


def _read_download(source: Source, beside: Sequence[Source], choices: ImportOptions) -> Iterator[Record | Failure]:
    details = []
    for other in beside:
        try:
            with tables.open_tables(other, choices.encoding, {}) as found:
                details.append(vaers.Details(found[0]))
            yield from details[-1].failures
        except FILE_ERRORS as error:
            yield Failure(other.name, sources.error_message(error))
    with tables.open_tables(source, choices.encoding, {}) as found:
        yield from vaers.read(found[0], details)


def _catch_file_errors(name: str, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
    """Turns the fault that ends one file into its last item."""
    try:
        yield from items
    except sources.FILE_ERRORS as error:
        yield Failure(name, sources.error_message(error))
