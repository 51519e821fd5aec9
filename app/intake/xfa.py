"""The answers of an XFA form. They are XML data inside the PDF, beside a template that says what each field is."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pypdfium2
from lxml import etree
from pypdfium2 import raw

from app.errors import UserError
from app.intake import cells, form_text, plain_text, printed_words
from app.intake.form_answers import Answer, plain_name
from app.io import limits
from app.io.pages import open_pdf
from resources.translations import tr
from resources.translations.formats import number

Element = etree._Element
_NO_ANSWERS = ("button", "imageEdit", "signature", "barcode", "passwordEdit")
_XHTML = "{http://www.w3.org/1999/xhtml}"


@dataclass
class _Field:
    name: str  # in the form
    path: list[str]  # of its data, or the end of that
    label: str
    on: str | None = None  # of a box: its value when ticked
    choices: dict[str, str] = field(default_factory=dict)  # what each stored value shows
    default: str = ""
    is_answer: bool = True
    is_box: bool = False


def answers(document: pypdfium2.PdfDocument) -> list[Answer]:
    """In the data's order, followed by the fields of which it says nothing."""
    root = _packets(document)
    fields = [each for template in root.iter("{*}template") for each in _fields(template, [])][: limits.FORM_FIELDS + 1]
    leaves = [leaf for data in root.iterfind(".//{*}datasets/{*}data") for leaf in _leaves(data, [])]
    if max(len(fields), len(leaves)) > limits.FORM_FIELDS:
        raise UserError(tr("Its form has more than {limit} fields.", limit=number(limits.FORM_FIELDS)))
    by_name: dict[str, list[_Field]] = {}
    for each in fields:
        by_name.setdefault(each.path[-1], []).append(each)
    found, unused = [], {id(each): each for each in fields}
    for path, value in leaves:
        # Fields with one name take the data of that name in turn.
        fitting = by_name.get(path[-1], [])[: limits.FIELDS]
        own = max(fitting, key=lambda each: (_shared(each.path, path), id(each) in unused), default=None)
        own = own or _Field(".".join(path), path, form_text.label_from(path[-1]))
        unused.pop(id(own), None)
        found += [_answer(own, value)] if own.is_answer else []
    return found + [_answer(each, "") for each in unused.values() if each.is_answer]


def as_text(content: bytes) -> str:
    """Of a dynamic form, whose pages only ask for another viewer. Empty for any other PDF."""
    with open_pdf(content) as document:
        found = answers(document) if document.get_formtype() == raw.FORMTYPE_XFA_FULL else []
    named = (replace(each, label=each.label or each.name) for each in found)
    return "\n".join(each.line for each in named if each.line)


def _answer(own: _Field, value: str) -> Answer:
    if own.on is not None:
        return Answer(own.label, "", value == own.on, own.name)
    shown = own.choices.get(value, value)
    is_unfilled = printed_words.is_prompt(shown) or (not own.choices and value == own.default and not cells.flag(value))
    return Answer(
        own.label, "" if is_unfilled else shown, None, own.name, own.is_box and value in own.choices and not is_unfilled
    )


def _shared(one: list[str], other: list[str]) -> int:
    """How many steps at their ends are the same."""
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((at for at, (first, second) in enumerate(pairs) if first != second), len(pairs))


def _packets(document: pypdfium2.PdfDocument) -> Element:
    """The XML is stored whole, or cut into named parts."""
    root, room = etree.Element("packets"), limits.MARKUP_BYTES
    count = raw.FPDF_GetXFAPacketCount(document)
    for index in range(min(count, 100)):
        name, size = ctypes.create_string_buffer(32), ctypes.c_ulong()
        raw.FPDF_GetXFAPacketName(document, index, name, len(name))
        if count > 1 and name.value not in (b"template", b"datasets"):
            continue
        raw.FPDF_GetXFAPacketContent(document, index, None, 0, size)
        limits.check_size(limits.MARKUP_BYTES - (room := room - size.value), limits.MARKUP_BYTES)
        content = ctypes.create_string_buffer(size.value)
        raw.FPDF_GetXFAPacketContent(document, index, content, len(content), size)
        try:
            packet = etree.fromstring(content.raw.strip(), etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError as error:
            raise UserError(tr("Its form's data (XFA) is damaged. Print it to a new PDF, and import that.")) from error
        if packet.getroottree().docinfo.doctype:
            raise UserError(tr("Its form's data (XFA) declares XML entities, which no form does."))
        root.append(packet)
    return root


def _fields(parent: Element, path: list[str]) -> Iterator[_Field]:
    printed = ""
    for child in parent.iterchildren(etree.Element):
        kind, name = etree.QName(child).localname, child.get("name")
        if kind == "draw":
            printed = _text(child.find("{*}value"))
        elif kind in ("field", "exclGroup") and name:
            yield _field(child, [*path, name], printed)
        elif kind in ("subform", "subformSet", "area", "exclGroup", "pageSet", "pageArea"):
            yield from _fields(child, [*path, name] if name and kind == "subform" else path)


def _field(element: Element, path: list[str], printed: str) -> _Field:
    """`printed` is the last fixed text before it, which is what a "Yes" or a "No" answers."""
    bound = plain_name(next((each.get("ref", "") for each in element.iterfind("{*}bind")), "")).replace("[*]", "")
    data = [step for step in bound.split(".") if step and not step.startswith(("$", "!"))] or path
    own = _Field(".".join(path), data, _label(element) or form_text.label_from(path[-1]))
    if members := element.findall("{*}field"):
        own.choices = {_on(each): _label(each) or form_text.label_from(each.get("name", "")) for each in members}
        own.choices = {"0": ""} | {value: shown or value for value, shown in own.choices.items()}
        own.label = _label(element) or (printed if printed.endswith(("?", ":")) else own.label or printed)
    elif element.find("{*}ui/{*}checkButton") is not None:
        own.on, own.is_box = _on(element), True
        if form_text.is_answer(own.label):
            question = printed if printed.endswith(("?", ":")) else form_text.label_from(path[-1])
            own.choices = {"0": "", _off(element): "", _on(element): own.label}
            own.on, own.label = None, question
    elif lists := element.findall("{*}items"):
        stored = next((each for each in lists if each.get("save") == "1"), lists[0])
        shown = next((each for each in lists if each is not stored), stored)
        own.choices = dict(zip(map(_text, stored), map(_text, shown), strict=False))
    own.label, own.default = own.label.strip(" :?"), _text(element.find("{*}value"))
    own.is_answer = not any(etree.QName(each).localname in _NO_ANSWERS for each in element.iterfind("{*}ui/*"))
    return own


def _label(element: Element) -> str:
    paths = ("{*}caption/{*}value", "{*}assist/{*}toolTip", "{*}assist/{*}speak")
    return next(filter(None, (" ".join(_text(element.find(path)).split()) for path in paths)), "")


def _on(box: Element) -> str:
    return next(map(_text, box.iterfind("{*}items/*")), "1")


def _off(box: Element) -> str:
    return "".join([*map(_text, box.iterfind("{*}items/*"))][1:2])


def _leaves(parent: Element, path: list[str]) -> Iterator[tuple[list[str], str]]:
    for child in parent.iterchildren(etree.Element):
        here, inner = [*path, etree.QName(child).localname], list(child.iterchildren(etree.Element))
        if inner and all(each.tag == "value" for each in inner):  # a list with several choices
            yield from ((here, _text(each)) for each in inner)
        elif inner and not str(inner[0].tag).startswith(_XHTML):
            yield from _leaves(child, here)
        elif not any(str(value).startswith("image/") for value in child.attrib.values()):
            yield here, _text(child)


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    for block in element.iter(f"{_XHTML}p", f"{_XHTML}br"):
        block.tail = "\n"
    return plain_text.normalise_text(re.sub("[\u2028\u2029]", "\n", "".join(map(str, element.itertext()))))
