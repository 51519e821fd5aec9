"""Streams the reports out of an XML file. Nothing that the file names is fetched, and no entity is expanded."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from lxml import etree

from app.e2b.xml_tree import Element, tag_of
from app.errors import UserError
from app.io import limits
from app.io.sources import Source, on_disk
from resources.translations import tr
from resources.translations.formats import number

File = Path | Source

# One report is held whole, so these bound the memory.
REPORT_BYTES = limits.DOCUMENT_BYTES
REPORT_TAGS = 500_000


def root_name(file: File) -> str:
    with closing(_events(file, "start", None)) as starts:
        root = next(starts)
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise UserError(
            tr("It declares XML entities, which are never expanded. Ask the sender for a file without them.")
        )
    return tag_of(root)


def elements(file: File, tag: str) -> Iterator[Element]:
    """Each element of that name. The one before it is let go, so a batch of any size takes the memory of two."""
    before = None
    for element in _events(file, "end", f"{{*}}{tag}"):
        if before is not None and (parent := before.getparent()) is not None:
            before.clear()
            parent.remove(before)
        yield element
        before = element


def _events(file: File, event: Literal["start", "end"], tag: str | None) -> Generator[Element]:
    source = on_disk(file, file.name) if isinstance(file, Path) else file
    limits.check_size(source.size, limits.TABLE_BYTES)
    # `huge_tree` admits attachments of more than 10 MB.
    parser = etree.XMLPullParser(
        [event],
        tag=tag,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    size = tags = 0
    try:
        with source.open() as stream:
            while chunk := stream.read(1 << 16):
                size, tags = size + len(chunk), tags + chunk.count(b"<")
                if size > REPORT_BYTES or tags > REPORT_TAGS:
                    raise UserError(
                        tr(
                            "One report in it has more than {size} MB or {tags} tags. The file was not read past it.",
                            size=REPORT_BYTES // limits.MB,
                            tags=number(REPORT_TAGS),
                        )
                    )
                parser.feed(chunk)
                # lxml stops at an unknown entity without raising.
                for fault in parser.feed_error_log.filter_from_fatals():
                    raise etree.XMLSyntaxError(f"{fault.message}, line {fault.line}", fault.type, fault.line, 0)
                for _, element in parser.read_events():
                    size = tags = 0
                    yield element
        parser.close()
        yield from (element for _, element in parser.read_events())
    except etree.XMLSyntaxError as error:
        # The reports before the fault are good. lxml also ends the one that was cut short, which nothing follows.
        for _, element in parser.read_events():
            if event == "start" or element.tail or element.getnext() is not None:
                yield element
        raise UserError(
            tr("It is not well-formed XML, and was not read past the fault: {cause}.", cause=error.msg)
        ) from error
