"""The resources of a FHIR file, in JSON, NDJSON or XML, and the following of references between them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from app.e2b import xml_stream
from app.errors import UserError
from app.intake.fhir.elements import Node, nodes, text, text_of
from app.io import decoding, json_stream, limits
from app.io.sources import FILE_ERRORS, Source
from resources.translations import tr

EVENT = "AdverseEvent"
_JSON, _NAMESPACE = (".json", ".jsonl", ".ndjson"), "http://hl7.org/fhir"
_START, _DEEPEST = 1 << 18, 60


def is_in(source: Source) -> bool:
    """False for a file that cannot be read, since import then names the cause."""
    if source.suffix not in (*_JSON, ".xml", ".txt"):
        return False
    try:
        with source.open() as stream:
            start = stream.read(_START).replace(b"\0", b"")
    except FILE_ERRORS:
        return False
    if source.suffix == ".xml":
        root = re.search(rb"<[A-Za-z][^>]*", re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", start))
        return bool(root and re.search(rf"""["']{_NAMESPACE}["']""".encode(), root[0]))
    return b'"resourceType"' in start and (source.suffix in _JSON or json_stream.opens(start))


def documents(source: Source) -> Iterator[Node | UserError]:
    """Each resource that stands alone in the file, such as a bundle."""
    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    if source.suffix == ".xml":
        yield from map(_from_xml, _root(source))
        return
    with decoding.open_text(source, decoding.encoding_of(source)) as stream:
        for value in json_stream.items(stream, ""):
            yield value if isinstance(value, dict | UserError) else UserError(tr("It is not a FHIR resource."))


def kind(resource: Node) -> str:
    return text_of(resource, "resourceType")


def entries(document: Node, address: str = "", depth: int = 0) -> Iterator[tuple[str, Node]]:
    """The resources of a bundle, or the one that is none, each with its full address."""
    if kind(document) != "Bundle":
        yield address, document
    elif depth < limits.NESTING:
        for entry in nodes(document, "entry"):
            for resource in nodes(entry, "resource"):
                yield from entries(resource, text(entry, "fullUrl"), depth + 1)


class Index:
    """Resources by each name under which a reference may seek them."""

    def __init__(self, listed: Iterable[tuple[str, Node]] = ()) -> None:
        self._named: dict[str, Node | None] = {}
        self.add(listed)

    def add(self, listed: Iterable[tuple[str, Node]]) -> None:
        for address, resource in listed:
            own = text_of(resource, "id")
            for name in filter(None, (address, own and f"{kind(resource)}/{own}")):
                # Two servers may both have a Patient/1, and then neither is taken for the other.
                if self._named.setdefault(name, resource) != resource:
                    self._named[name] = None

    def __contains__(self, name: str) -> bool:
        return name in self._named

    def get(self, name: str) -> Node | None:
        return self._named[name]


class References:
    """Follows one event's references, in the nearest index that has the name. Nothing is fetched."""

    def __init__(self, event: Node, indexes: Sequence[Index]) -> None:
        self._indexes, self._contained = indexes, dict[str, Node]()
        self.followed: dict[int, Node] = {}
        self.missing: dict[str, None] = {}
        self._enter(event)

    def follow(self, reference: object) -> Node:
        """Empty where it is no reference, or the file lacks the resource."""
        if not (name := text(reference, "reference", "reference.reference")):
            return {}
        if name.startswith("#"):
            found = self._contained.get(name[1:])
        else:
            whole = name.partition("/_history/")[0]
            names = (whole, "/".join(whole.split("/")[-2:]))
            found = next((index.get(each) for index in self._indexes for each in names if each in index), None)
            if found:
                self._enter(found)
        if not found:
            self.missing[name] = None
        return found or {}

    def _enter(self, resource: Node) -> None:
        """What it contains is sought next, and each resource numbers its own contents."""
        self.followed[id(resource)] = resource
        own = {text_of(each, "id"): each for each in nodes(resource, "contained")}
        first = next(iter(self.followed.values()))
        self._contained = {text_of(each, "id"): each for each in nodes(first, "contained")} | own

    def leave(self) -> None:
        """Back at the event."""
        self._enter(next(iter(self.followed.values())))


def _root(source: Source) -> Iterator[etree._Element]:
    name = xml_stream.root_name(source)
    return (each for each in xml_stream.elements(source, name) if each.getparent() is None)


def _from_xml(element: etree._Element, depth: int = 0) -> Node:
    if depth > _DEEPEST:
        raise UserError(tr("It is nested too deeply."))
    name = etree.QName(element).localname
    found: Node = {"resourceType": name} if name[0].isupper() else {"url": element.get("url")}
    for child in element.iterchildren(etree.Element):
        label, inner = etree.QName(child).localname, next(child.iterchildren(etree.Element), None)
        value: object = child.get("value")
        if label == "div":
            value = etree.tostring(child, encoding="unicode", with_tail=False)
        elif value is None:
            holds_resource = inner is not None and etree.QName(inner).localname[0].isupper()
            value = _from_xml(inner if inner is not None and holds_resource else child, depth + 1)
        if not isinstance(found.get(label), list):
            found[label] = []
        found[label].append(value)
    return found
