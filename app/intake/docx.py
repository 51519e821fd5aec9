"""The text of a Word file, with its tables, text boxes, form fields, headers and footnotes."""

import re
from collections.abc import Iterator

from lxml import etree

from app.case.records import Record
from app.errors import UserError
from app.intake import plain_text
from app.io import limits, sources
from app.io.sources import Source

_BODY = "word/document.xml"
_MARGINS = re.compile(r"word/(header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
# Struck-out revisions, a text box's second copy for older programs, and tab stops.
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(source: Source) -> Record:
    said, pictures = _read(source)
    warnings = ("It has pictures, which were not read.",) if pictures else ()
    return plain_text.record(said, source.name, warnings=warnings)


def text(source: Source) -> str:
    return _read(source)[0]


def _read(source: Source) -> tuple[str, bool]:
    with source.open() as stream, sources.open_archive(stream, limits.DOCUMENT_BYTES) as package:
        names = package.namelist()
        if _BODY not in names:
            raise UserError("It is not a Word document.")
        parts = [_part(package.read(name)) for name in (_BODY, *sorted(filter(_MARGINS.fullmatch, names)))]
    pictures = any(name.startswith("word/media/") for name in names)
    if pictures and not parts[0]:
        raise UserError("It holds only pictures, as a scan does. Caselight reads no text from pictures.")
    return "\n\n".join(dict.fromkeys(filter(None, parts))), pictures


def _part(xml: bytes) -> str:
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise UserError("It is damaged.") from error
    if root.getroottree().docinfo.doctype:
        raise UserError("It declares XML entities, which Word never writes.")
    return "".join(_pieces(root)).strip()


def _pieces(parent: etree._Element) -> Iterator[str]:
    for element in parent.iterchildren(etree.Element):
        name = etree.QName(element).localname
        if name == "t":
            yield element.text or ""
        elif name in _SIGNS:
            yield _SIGNS[name]
        elif name == "sym":
            yield plain_text.SYMBOLS.get(_attribute(element, "char").upper(), "\ufffd")
        elif name == "checkBox":
            states = [*element.findall("{*}checked"), *element.findall("{*}default")]
            ticked = states and _attribute(states[0], "val") not in ("0", "false")
            yield plain_text.TICKED_BOX if ticked else plain_text.EMPTY_BOX
        elif name == "ddList":
            entries = [_attribute(entry, "val") for entry in element.findall("{*}listEntry")]
            chosen = next((_attribute(result, "val") for result in element.findall("{*}result")), "0")
            yield from (entry for at, entry in enumerate(entries) if str(at) == chosen)
        elif name == "tc":
            yield "".join(_pieces(element)).strip() + "\t"
        elif name == "tr":
            yield "".join(_pieces(element)).rstrip() + "\n"
        elif name not in _UNSEEN:
            yield from _pieces(element)
            if name == "p":
                yield "\n"


def _attribute(element: etree._Element, name: str) -> str:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
