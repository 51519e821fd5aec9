"""The text of a Word file, with its tables, text boxes, form fields, headers and footnotes."""

import re
from collections.abc import Iterator

from lxml import etree

from app.errors import UserError
from app.intake import empty_fields, form_text, picture_boxes, plain_text
from app.intake.word_form import Document
from app.io import limits, sources
from app.io.sources import Source
from resources.translations import tr

Element = etree._Element
_BODY = "word/document.xml"
_MARGINS = re.compile(r"word/(header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
# Struck-out revisions, a text box's second copy for older programs, and tab stops.
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A picture, a drawn shape or an embedded control. One that holds a text box is read.
_DRAWN = ("drawing", "pict", "object")
_SYMBOL_FONTS = ("Symbol", "Wingdings")


def opened(source: Source) -> Document:
    with source.open() as stream, sources.open_archive(stream, limits.DOCUMENT_BYTES) as package:
        names = package.namelist()
        if _BODY not in names:
            raise UserError(tr("It is not a Word document."))
        body = _parsed(package.read(_BODY))
        margins = [_margin(package.read(name)) for name in sorted(filter(_MARGINS.fullmatch, names))]
    has_pictures, said = any(name.startswith("word/media/") for name in names), "".join(_pieces(body))
    limits.check_length(said)
    unread = picture_boxes.unread_lines(said)
    said = picture_boxes.removed(said, with_labels=bool(unread))
    if has_pictures and not (said.strip() or unread):
        raise UserError(
            tr("It holds only pictures, as a scan does. Save them as a PDF or as pictures, and import that.")
        )
    values = list(_field_values(body))
    is_form = bool(values) or any(True for _ in body.iter("{*}tbl", "{*}checkBox", "{*}checkbox"))
    return Document(
        "\n\n".join(dict.fromkeys(filter(None, (empty_fields.removed(said).strip(), *margins)))),
        list(_rows(body)) if is_form else [],
        "\n".join(dict.fromkeys(filter(None, margins))),
        has_pictures,
        len(values),
        sum(map(bool, values)),
        unread,
    )


def _margin(xml: bytes) -> str:
    return picture_boxes.removed(_said(_parsed(xml))).strip()


def _parsed(xml: bytes) -> Element:
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise UserError(tr("It is damaged.")) from error
    if root.getroottree().docinfo.doctype:
        raise UserError(tr("It declares XML entities, which Word never writes."))
    return root


def _said(element: Element) -> str:
    return "".join(_pieces(element)).strip()


def _rows(parent: Element) -> Iterator[list[str]]:
    for element in parent.iterchildren(etree.Element):
        name = etree.QName(element).localname
        if name == "p" and (said := _said(element)):
            yield [said]
        elif name == "tr" and element.find(".//{*}tbl") is None:
            yield [_cell(cell) for cell in element.iter("{*}tc")]
        elif name == "sdt" and element.find(".//{*}tr") is None:
            yield [_control(element).strip()]
        elif name != "p" and name not in _UNSEEN:
            yield from _rows(element)


def _cell(cell: Element) -> str:
    """A content control may stand around its cell."""
    holder = cell.getparent()
    control = holder.getparent() if holder is not None and etree.QName(holder).localname == "sdtContent" else None
    return _said(cell) if control is None else _control(control).strip()


def _field_values(body: Element) -> Iterator[str]:
    for control in body.iter("{*}sdt"):
        if control.find("{*}sdtPr/{*}checkbox") is None and control.find("{*}sdtPr/{*}docPartObj") is None:
            yield "" if _is_empty(control) else "".join(each.text or "" for each in control.iter("{*}t")).strip()
    for start in body.iter("{*}textInput"):
        value, run = "", next(start.iterancestors("{*}r"), start)
        for following in run.itersiblings("{*}r"):
            if any(_attribute(mark, "fldCharType") in ("begin", "end") for mark in following.iter("{*}fldChar")):
                break
            value += _said(following)
        yield value


def _is_empty(control: Element) -> bool:
    return control.find("{*}sdtPr/{*}showingPlcHdr") is not None


def _control(control: Element) -> str:
    """A content control shows a prompt until it is filled in, and a box may be drawn with any character."""
    content = "".join(piece for each in control.iterfind("{*}sdtContent") for piece in _pieces(each))
    ending = content[len(content.rstrip("\n\t")) :]
    title = form_text.label_from(next((_attribute(each, "val") for each in control.iterfind("{*}sdtPr/{*}alias")), ""))
    is_labelled = not title or _has_label(control)
    if (box := control.find("{*}sdtPr/{*}checkbox")) is not None:
        ticked = any(_attribute(each, "val") not in ("0", "false") for each in box.iterfind("{*}checked"))
        return plain_text.box_line("" if is_labelled else title, ticked).strip() + ending
    if _is_empty(control):
        return ending
    return content if is_labelled else plain_text.answer_line(title, content)


def _has_label(control: Element) -> bool:
    """Whether other words share its line, its table or, for a paragraph of its own, stand just before it."""
    if next(control.iterancestors("{*}tbl"), None) is not None or control.find(".//{*}sdt") is not None:
        return True
    if (paragraph := next(control.iterancestors("{*}p"), None)) is not None and paragraph.find("{*}r/{*}t") is not None:
        return True
    before = (control if paragraph is None else paragraph).getprevious()
    said = "" if before is None else "".join(each.text or "" for each in before.iter("{*}t"))
    return said.rstrip().endswith((":", "?"))


def _pieces(parent: Element) -> Iterator[str]:
    for element in parent.iterchildren(etree.Element):
        name = etree.QName(element).localname
        if name == "t":
            yield _in_font(element.text or "", parent)
        elif name in _SIGNS:
            yield _SIGNS[name]
        elif name == "sym":
            yield plain_text.SYMBOLS.get("F0" + _attribute(element, "char").upper()[-2:], "\ufffd")
        elif name == "sdt":
            yield _control(element)
        elif name == "checkBox":
            states = [*element.findall("{*}checked"), *element.findall("{*}default")]
            ticked = states and _attribute(states[0], "val") not in ("0", "false")
            yield plain_text.TICKED_BOX if ticked else plain_text.EMPTY_BOX
        elif name == "ddList":
            entries = [_attribute(entry, "val") for entry in element.findall("{*}listEntry")]
            states = [*element.findall("{*}result"), *element.findall("{*}default")]
            chosen = _attribute(states[0], "val") if states else "0"
            yield from (entry for at, entry in enumerate(entries) if str(at) == chosen)
        elif name in _DRAWN and element.find(".//{*}txbxContent") is None:
            yield picture_boxes.PICTURE
        elif name == "tc":
            yield _said(element) + "\t"
        elif name == "tr":
            yield "".join(_pieces(element)).removesuffix("\t") + "\n"
        elif name not in _UNSEEN:
            yield from _pieces(element)
            if name == "p":
                yield "\n"


def _in_font(said: str, run: Element) -> str:
    """In these fonts an "m" is a µ, and an "o" is a box."""
    fonts = run.find("{*}rPr/{*}rFonts") if len(said.strip()) == 1 else None
    if fonts is None or not {_attribute(fonts, "ascii"), _attribute(fonts, "hAnsi")} & set(_SYMBOL_FONTS):
        return said
    return said.replace(said.strip(), plain_text.SYMBOLS.get(f"F0{ord(said.strip()) & 0xFF:02X}", said.strip()))


def _attribute(element: Element, name: str) -> str:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
