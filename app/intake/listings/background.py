"""A listing's reports as only what signals count them by, which is much quicker than making cases."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from app.case.fields import age_in_years
from app.case.model import CRITERIA
from app.case.records import Failure, Record
from app.errors import UserError
from app.intake import cells, files, seriousness_cells, tables, vaers
from app.intake.listings import listed_drugs, listed_values
from app.intake.listings.downloads import Downloads, is_listing
from app.intake.listings.layout import Layout
from app.intake.listings.linking import checked_id
from app.intake.listings.report import Entry, Report
from app.io import limits, sources
from app.io.sources import FILE_ERRORS, Source

_ANSWERS = ("serious", *CRITERIA)
_OF_SERIOUSNESS = frozenset(("criteria", *_ANSWERS))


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
    received: str | None = None
    age: float | None = None  # in years
    sex: str | None = None
    serious: bool = False


def read(*paths: Path) -> Iterator[ListedTerms | Record | Failure]:
    """Files, zips or folders. VAERS's reports come whole. Deleted cases, and files of other kinds, are left out."""
    found = []
    for path in paths:
        try:
            inside = sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]
            own = (each for each in inside if not sources.is_system_file(each.name))
            found += [sources.on_disk(each, each.relative_to(path.parent).as_posix()) for each in own]
        except FILE_ERRORS as error:
            yield Failure(path.name, sources.error_message(error))
    yield from _read(found)


def _read(found: Sequence[Source], in_zip: bool = False) -> Iterator[ListedTerms | Record | Failure]:
    downloads, of_vaers = Downloads(None), []
    for source in found:
        try:
            if source.suffix == ".zip" and not in_zip:
                with source.open() as stream, sources.open_archive(stream, limits.TABLE_BYTES) as opened:
                    yield from _read(sources.members(opened, source.name), in_zip=True)
            elif not downloads.sets_aside(source) and source.suffix in tables.SUFFIXES:
                with tables.open_tables(source, None, {}) as sheets:
                    of_vaers += [source] if sheets and vaers.kind(sheets[0]) else []
                    yield from map(_terms, downloads.in_tables(source, sheets) if is_listing(sheets) else ())
        except FILE_ERRORS as error:
            yield Failure(source.name, sources.error_message(error))
    yield from map(_terms, downloads.rest())
    yield from files.read_sources(of_vaers)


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
    values, own = (
        listed_values.Values(layout, report.dates),
        Entry({k: v for each in said[::-1] for k, v in each.items()}),
    )
    return ListedTerms(
        layout.source,
        identifier,
        tuple(dict.fromkeys(drugs)),
        tuple(dict.fromkeys(terms)),
        values.day(own, "received") or values.day(own, "first_received"),
        age_in_years(values.measure(own, "age", listed_values.age)),
        values.read(own, "sex", partial(cells.choice, "sex")),
        any(_is_serious(each, layout) for each in said if not _OF_SERIOUSNESS.isdisjoint(each)),
    )


def _is_serious(said: dict[str, str], layout: Layout) -> bool:
    meant = [layout.meaning("criteria", text.strip()) for text in re.split("[;,]", said.get("criteria", ""))]
    boxes = ((name, layout.meaning("flag", layout.meaning(name, said[name]))) for name in _ANSWERS if name in said)
    worded = (any(seriousness_cells.read(text).answers.values()) for text in meant if text)
    return any(text in _ANSWERS for text in meant) or any(worded) or any(starmap(seriousness_cells.box, boxes))
