"""Reads a batch of reports, one at a time."""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from app.case import originals
from app.case.records import Failure, Record
from app.e2b import acknowledgement, r2, r3, to_case, xml_stream
from app.e2b.blocks import Block
from app.e2b.upgrade import to_r3
from app.e2b.xml_tree import Element, Seen, unread_values
from app.errors import UserError
from resources.translations import for_storage, tr


def read(file: xml_stream.File) -> Iterator[Record | Failure]:
    """Raises UserError for a fault of the file itself, after the reports that precede it."""
    root = xml_stream.root_name(file)
    if root in acknowledgement.ROOTS:
        raise UserError(tr("It is an acknowledgement, and holds no reports."))
    if root not in _READERS:
        raise UserError(tr("It is XML, but not E2B(R3) or E2B(R2): it begins with <{root}>.", root=root[:40]))
    tag, reader = _READERS[root]
    number = 0
    for number, element in enumerate(xml_stream.elements(file, tag), 1):
        origin = for_storage("{origin}, report {n}", origin=file.name, n=number)
        original = originals.part_of_file(
            origin, originals.XML, etree.tostring(element, encoding="utf-8", with_tail=False)
        )
        try:
            yield replace(to_case.record(*reader(element), origin), originals=(original,))
        except UserError as error:
            yield Failure(origin, str(error))
    if not number:
        raise UserError(tr("It holds no reports."))


def _r3_report(element: Element) -> tuple[Block, dict[str, str]]:
    report: Block = {}
    seen: Seen = {}
    r3.MESSAGE.read_one(element, report, seen)
    return report, unread_values(seen)


_MESSAGE = r3.MESSAGE.tags[0]
_READERS = {r3.ROOT: (_MESSAGE, _r3_report), _MESSAGE: (_MESSAGE, _r3_report), r2.ROOT: (r2.REPORT.tag, to_r3)}
