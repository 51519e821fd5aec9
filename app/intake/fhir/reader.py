"""The adverse events of FHIR files that came together. A bulk export has each kind of resource in a file of its own."""

import json
from collections.abc import Iterator, Sequence

from app.case import originals
from app.case.records import Failure, Record
from app.errors import UserError
from app.intake.fhir import event_case, resources
from app.intake.fhir.elements import Node
from app.intake.fhir.resources import EVENT, Index, References
from app.io import limits, sources
from app.io.sources import FILE_ERRORS, Source
from resources.translations import for_storage, tr


def read(found: Sequence[Source]) -> Iterator[Record | Failure]:
    shared, with_events, others, size = Index(), list[Source](), list[Source](), 0
    for source in found:
        try:
            documents = list(resources.documents(source))
            listed = [entry for each in documents if isinstance(each, dict) for entry in resources.entries(each)]
            if any(resources.kind(resource) == EVENT for _, resource in listed):
                with_events.append(source)
                continue
            if fault := next((each for each in documents if isinstance(each, UserError)), None):
                raise fault
            limits.check_size(size := size + source.size, limits.DOCUMENT_BYTES)
            shared.add(listed)
            others.append(source)
        except FILE_ERRORS as error:
            yield Failure(source.name, sources.error_message(error))
    for source in with_events:
        try:
            yield from _events(source, shared)
        except FILE_ERRORS as error:
            yield Failure(source.name, sources.error_message(error))
    if not with_events:
        yield from (Failure(source.name, tr("It is FHIR, but holds no AdverseEvent.")) for source in others)


def _events(source: Source, shared: Index) -> Iterator[Record | Failure]:
    documents, number = list(resources.documents(source)), 0
    loose = Index(("", each) for each in documents if isinstance(each, dict))
    for document in documents:
        if isinstance(document, UserError):
            yield Failure(for_storage("{origin}, after event {n}", origin=source.name, n=number), str(document))
            continue
        own = Index(listed := list(resources.entries(document)))
        for event in (resource for _, resource in listed if resources.kind(resource) == EVENT):
            number += 1
            origin = for_storage("{origin}, event {n}", origin=source.name, n=number)
            try:
                yield _record(event, References(event, (own, loose, shared)), origin)
            except UserError as error:
                yield Failure(origin, str(error))


def _record(event: Node, references: References, origin: str) -> Record:
    case, warnings = event_case.read(event, references)
    try:
        written = json.dumps(list(references.followed.values()), ensure_ascii=False, indent=1)
    except RecursionError as error:
        raise UserError(tr("It is nested too deeply.")) from error
    original = originals.part_of_file(origin, originals.TEXT, written.encode(errors="replace"))
    return Record(case, origin, warnings=tuple(dict.fromkeys(warnings)), originals=(original,))
