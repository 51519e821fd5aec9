"""A listing's reports as only their drugs and reactions, for counting. No case is made, and nothing is stored."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from app.case.records import Failure
from app.errors import UserError
from app.intake import cells, tables
from app.intake.listings import listed_drugs
from app.intake.listings.downloads import Downloads, is_listing
from app.intake.listings.linking import checked_id
from app.intake.listings.report import Report
from app.io import limits, sources
from app.io.sources import FILE_ERRORS, Source


class ListedDrug(NamedTuple):
    name: str
    substance: str | None
    role: str | None  # of inference.scheme.ROLES


class ListedTerms(NamedTuple):
    """A case's newest version in its download. Two downloads may both have the case, under the same source and id."""

    source: str
    id: str
    drugs: tuple[ListedDrug, ...]
    reactions: tuple[str, ...]  # MedDRA terms, as the publisher spells them


def read(path: Path) -> Iterator[ListedTerms | Failure]:
    """`path` is a listing's file, zip or folder. Deleted cases, and files that are no listing, are left out."""
    try:
        if path.is_dir():
            paths = sorted(each for each in path.rglob("*") if each.is_file() and not sources.is_system_file(each.name))
            yield from _read([sources.on_disk(each, each.relative_to(path.parent).as_posix()) for each in paths])
        else:
            yield from _read([sources.on_disk(path, path.name)])
    except FILE_ERRORS as error:
        yield Failure(path.name, sources.error_message(error))


def _read(found: Sequence[Source], in_zip: bool = False) -> Iterator[ListedTerms | Failure]:
    downloads = Downloads(None)
    for source in found:
        try:
            if source.suffix == ".zip" and not in_zip:
                with source.open() as stream, sources.open_archive(stream, limits.TABLE_BYTES) as opened:
                    yield from _read(sources.members(opened, source.name), in_zip=True)
            elif not downloads.sets_aside(source) and source.suffix in tables.SUFFIXES:
                with tables.open_tables(source, None, {}) as sheets:
                    yield from map(_terms, downloads.in_tables(source, sheets) if is_listing(sheets) else ())
        except FILE_ERRORS as error:
            yield Failure(source.name, sources.error_message(error))
    yield from map(_terms, downloads.rest())


def _terms(report: Report | Failure) -> ListedTerms | Failure:
    if isinstance(report, Failure):
        return report
    try:
        entries, layout = report.entries(), report.layout
        identifier = checked_id(entries[0].values.get("id") or entries[0].values.get("key", ""))
    except UserError as error:
        return Failure(report.origin, str(error))
    said = [entry.values for entry in (*listed_drugs.of_suspect_lists(entries[0], layout.unknown), *entries)]
    drugs = (
        ListedDrug(name, each.get("substance"), cells.role(layout.meaning("role", each.get("role", ""))))
        for each in said
        if (name := each.get("drug") or each.get("substance"))
    )
    terms = filter(None, (each.get("reaction") or each.get("local_term") for each in said))
    return ListedTerms(layout.source, identifier, tuple(dict.fromkeys(drugs)), tuple(dict.fromkeys(terms)))
