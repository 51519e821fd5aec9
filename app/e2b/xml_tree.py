"""Writes and reads HL7 XML from one description of its nodes."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from typing import cast

from lxml import etree

from app.e2b.blocks import Block

Element = etree._Element
# Each element that was understood, with the tags of its children that are the same in every file.
Seen = dict[Element, frozenset[str]]

# Some XML as it stands, or what makes it from a block.
Piece = str | Callable[[Block], str]

HL7 = "urn:hl7-org:v3"
XSI = "http://www.w3.org/2001/XMLSchema-instance"

# HL7's structural attributes, which follow from the tag. A path overrides a type code as `tag:CODE`.
_STRUCTURE = {
    tag: attributes
    for attributes, tags in {
        'classCode="OBS" moodCode="EVN"': "observation observationEvent causalityAssessment actReference "
        "adverseEffectReference investigationCharacteristic characteristic",
        'classCode="OBS" moodCode="EVN.CRT"': "observationRange",
        'classCode="SBADM" moodCode="EVN"': "substanceAdministration productUseReference",
        'classCode="INVSTG" moodCode="EVN"': "investigationEvent adverseEventAssessment relatedInvestigation",
        'classCode="CACT" moodCode="EVN"': "controlActProcess controlActEvent",
        'classCode="ACT" moodCode="EVN"': "act productEvent studyRegistration",
        'classCode="CATEGORY" moodCode="EVN"': "organizer",
        'classCode="DOC" moodCode="EVN"': "document",
        'classCode="CLNTRL" moodCode="EVN"': "researchStudy",
        'classCode="CNTRCT" moodCode="EVN"': "approval",
        'classCode="DEV" determinerCode="INSTANCE"': "device",
        'classCode="PSN" determinerCode="INSTANCE"': "player1 associatedPerson assignedPerson",
        'classCode="ORG" determinerCode="INSTANCE"': "representedOrganization playingOrganization "
        "manufacturerOrganization",
        'classCode="DEV" determinerCode="KIND"': "partProduct",
        'classCode="DEV"': "partDeviceInstance",
        'classCode="PART"': "part",
        'classCode="COUNTRY" determinerCode="INSTANCE"': "governingPlace locatedPlace location",
        'classCode="NAT" determinerCode="INSTANCE"': "territory",
        'classCode="MMAT" determinerCode="KIND"': "kindOfProduct ingredientSubstance",
        'classCode="MMAT" determinerCode="INSTANCE"': "productInstanceInstance",
        'classCode="INVSBJ"': "primaryRole",
        'classCode="IDENT"': "asIdentifiedEntity",
        'classCode="ASSIGNED"': "assignedEntity",
        'classCode="INST"': "instanceOfKind",
        'classCode="LOCE"': "locatedEntity asLocatedEntity",
        'classCode="QUAL"': "asQualifiedEntity",
        'classCode="TERR"': "territorialAuthority",
        'classCode="MANU"': "asManufacturedProduct",
        'classCode="ACTI"': "ingredient",
        'typeCode="COMP"': "component component1",
        'typeCode="AUT"': "author",
        'typeCode="CSM"': "consumable",
        'typeCode="PRF"': "performer",
    }.items()
    for tag in tags.split()
}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
_IN_TEXT, _IN_ATTRIBUTE = re.compile("[&<>\r]"), re.compile('[&<>"\r\n\t]')
_NAME_PARTS = frozenset(f"{{{HL7}}}{tag}" for tag in ("prefix", "given", "family", "suffix", "delimiter"))
_DATA = etree.XPath("boolean(descendant-or-self::*[@value or @code or @extension or @nullFlavor] or normalize-space())")


def escape(text: str, special: re.Pattern[str] = _IN_TEXT) -> str:
    return special.sub(lambda found: _ESCAPES[found[0]], text) if special.search(text) else text


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _opening(step: str) -> str:
    tag, _, code = step.partition(":")
    attributes = f'{"classCode" if tag == "role" else "typeCode"}="{code}"' if code else _STRUCTURE.get(tag)
    return f"<{tag} {attributes}" if attributes else f"<{tag}"


class Node:
    """A chain of elements, such as `subjectOf2:SBJ/observation`. It is written only if the block has a value for it."""

    def __init__(
        self,
        path: str,
        *children: "Node",
        fixed: str = "",  # attributes that never vary
        slots: Mapping[str, str] | None = None,  # attribute -> key
        usual: Mapping[str, str] | None = None,  # key -> its value where a code has no other system
        text: str | None = None,  # the key of the element's text
        kind: str = "",  # the HL7 type of the `value` attribute
        each: str | None = None,  # the key of the blocks that it repeats for
        where: str = "",  # an XPath test that tells it from its siblings
        marks: str = "",  # a test that tells its parent from the parent's siblings
        find: str | None = None,  # the XPath to read it from, where files put it in several places
        always: bool = False,  # written whenever its parent is
        also: tuple[str, ...] = (),  # further keys that need it written
    ) -> None:
        steps = path.split("/")
        self.tags = [step.partition(":")[0] for step in steps]
        self.children, self.text, self.kind, self.each, self.marks = children, text, kind, each, marks
        self.slots, self.usual = dict(slots or {}), dict(usual or {})
        self.own = frozenset([*self.slots.values(), *([text, f"{text}@parts"] if text else [])])
        self.inner: frozenset[str] = self.own.union(also, *(child.keys for child in children))
        self.keys: frozenset[str] = frozenset([each]) if each else self.inner
        self._always = always or not self.keys
        self._start = ">".join(map(_opening, steps)) + (f" {fixed}" if fixed else "")
        self._end = "".join(f"</{tag}>" for tag in reversed(self.tags))
        self._empty = "/>" + self._end.removeprefix(f"</{self.tags[-1]}>")
        tests = [where, *(child.marks for child in children)]
        self._path = find or "/".join(f"h:{tag}" for tag in self.tags) + "".join(f"[{test}]" for test in tests if test)
        self._constants = frozenset(f"{{{HL7}}}{child.tags[0]}" for child in children if not child.keys)
        self._outline = lru_cache(maxsize=256)(self._outline_for)
        self._constant = ""
        if not self.keys:
            self._constant = self.written({})

    @cached_property
    def _find(self) -> Callable[[Element], list[Element]]:
        return cast("Callable[[Element], list[Element]]", etree.XPath(self._path, namespaces={"h": HL7, "xsi": XSI}))

    def nodes(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.nodes()

    def written(self, block: Block) -> str:
        """A node that repeats takes one of its blocks."""
        return "".join([piece if isinstance(piece, str) else piece(block) for piece in self._outline(tuple(block))])

    def _outline_for(self, keys: tuple[str, ...]) -> list[Piece]:
        """The XML around the values depends only on which keys a block has, and most blocks have the same few."""
        present = frozenset(keys)
        outline: list[Piece] = []
        for piece in self._one(present) if self.each else self._pieces(present):
            if isinstance(piece, str) and outline and isinstance(outline[-1], str):
                outline[-1] += piece
            else:
                outline.append(piece)
        return outline

    def _pieces(self, keys: frozenset[str]) -> Iterator[Piece]:
        if self._constant:
            yield self._constant
        elif each := self.each:
            if each in keys:
                yield lambda block: "".join(map(self.written, block[each]))
        elif self._always or not keys.isdisjoint(self.keys):
            yield from self._one(keys)

    def _one(self, keys: frozenset[str]) -> Iterator[Piece]:
        usual = self.usual if self.usual and self.slots["code"] in keys and self.slots["codeSystem"] not in keys else {}
        yield self._start
        for attribute, key in self.slots.items():
            if key in keys:
                yield from (f' {attribute}="', partial(_attribute, key), '"')
            elif key in usual:
                yield f' {attribute}="{usual[key]}"'
        if self.children:
            yield ">"
            if self.text:
                yield partial(_text, self.text)
            for child in self.children:
                yield from child._pieces(keys)
            yield self._end
        elif key := self.text or "":
            yield lambda block: f">{text}{self._end}" if (text := _text(key, block)) else self._empty
        else:
            yield self._empty

    def read(self, parent: Element, block: Block, seen: Seen) -> None:
        for element in self._find(parent):
            if element in seen:
                continue
            if self.each:
                item: Block = {}
                self.read_one(element, item, seen)
                if item:
                    block.setdefault(self.each, []).append(item)
            # A second value for a single element stays unseen, so that it is reported.
            elif self.own.isdisjoint(block):
                self.read_one(element, block, seen)

    def read_one(self, element: Element, block: Block, seen: Seen) -> None:
        above = element.getparent()
        while seen and above is not None and above not in seen:
            seen[above] = frozenset()
            above = above.getparent()
        seen[element] = self._constants
        for attribute, key in self.slots.items():
            if value := element.get(attribute):
                block[key] = value
        if self.usual and self.slots["code"] in block:
            system = self.slots["codeSystem"]
            if block.get(system) == self.usual[system]:
                del block[system]
        if self.text:
            self._read_text(element, self.text, block, seen)
        for child in self.children:
            if child.keys:
                child.read(element, block, seen)

    def _read_text(self, element: Element, key: str, block: Block, seen: Seen) -> None:
        """A name may come in parts. They are kept, and the name is the text around them."""
        parts, qualified = [["", element.text or ""]], []
        for child in element:
            if self.children and self.tags[-1] == "name" and child.get("qualifier"):
                qualified.append(child.text or "")  # a node of its own reads it
            elif child.tag in _NAME_PARTS and self.tags[-1] == "name":
                seen[child] = frozenset()
                parts.append([tag_of(child), child.text or ""])
            elif isinstance(child, etree._Entity):
                parts.append(["", child.text or ""])
            parts.append(["", child.tail or ""])
        text = "".join(piece for tag, piece in parts if not tag)
        if marked := [piece for tag, piece in parts if tag]:
            block[key], block[f"{key}@parts"] = text.strip() or " ".join(marked), parts
        elif text.strip():
            block[key] = text
        elif qualified:
            block[key] = " ".join(qualified)


def _attribute(key: str, block: Block) -> str:
    return escape(block[key], _IN_ATTRIBUTE)


def _text(key: str, block: Block) -> str:
    if parts := block.get(f"{key}@parts"):
        return "".join(f"<{tag}>{escape(text)}</{tag}>" if tag else escape(text) for tag, text in parts)
    return escape(block.get(key, ""))


class Timing(Node):
    """An `effectiveTime`, whose shape depends on which of frequency, start, duration and end are known."""

    def __init__(self, whole: Node, low: Node, high: Node, width: Node | None = None, period: Node | None = None):
        self._whole, self._low, self._high, self._width, self._period = whole, low, high, width, period
        super().__init__("effectiveTime", *filter(None, (whole, low, high, width, period)))

    def read(self, parent: Element, block: Block, seen: Seen) -> None:
        for child in self.children:
            child.read(parent, block, seen)

    def _one(self, keys: frozenset[str]) -> Iterator[Piece]:
        yield self._shaped

    def _shaped(self, block: Block) -> str:
        low, high, width, period = (
            node.written(block) if node else "" for node in (self._low, self._high, self._width, self._period)
        )
        # An interval holds two of its three parts at most.
        intervals = [low + high, width] if low and high else [low + width + high]
        shapes = [("PIVL_TS", period), *(("IVL_TS", interval) for interval in intervals)]
        shapes = [(kind, inside) for kind, inside in shapes if inside]
        if not shapes:
            return self._whole.written(block)
        if len(shapes) > 1:
            operators = ["", *[' operator="A"'] * (len(shapes) - 1)]
            comps = zip(shapes, operators, strict=True)
            shapes = [("SXPR_TS", "".join(f'<comp xsi:type="{k}"{op}>{inside}</comp>' for (k, inside), op in comps))]
        return f'<effectiveTime xsi:type="{shapes[0][0]}">{shapes[0][1]}</effectiveTime>'


def unread_values(seen: Seen) -> dict[str, str]:
    """What the elements that were not understood hold, by a name that carries none of the patient's data."""
    found: dict[str, list[str]] = {}
    for parent, constants in seen.items():
        for element in parent.iterchildren("{*}*"):
            if element not in seen and element.tag not in constants and _DATA(element):
                code = element.find("{*}*/{*}code")
                name = f"{tag_of(parent)}/{tag_of(element)}"
                if code is not None and code.get("code") and element.find("{*}*/{*}value") is not None:
                    name = f"{code.get('displayName') or name} (code {code.get('code')} of {code.get('codeSystem')})"
                else:
                    code = None
                found.setdefault(name, []).extend(
                    _text_content(each) for each in element.iter("{*}*") if each is not code
                )
    return {name: "; ".join(filter(None, values)) for name, values in found.items()}


def _text_content(element: Element) -> str:
    label = element.get("displayName") or element.get("code")
    parts = (element.text, label, *map(element.get, ("value", "unit", "extension", "nullFlavor")))
    return " ".join(filter(None, parts)).strip()
