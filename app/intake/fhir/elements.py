"""Finds values in a resource, whichever release wrote it and however wrong its types are."""

import re
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]
_TYPES = (
    *("", "String", "Code", "Boolean", "Integer", "Decimal", "Date", "DateTime", "Period", "Quantity", "Markdown"),
    *("CodeableConcept", "Coding", "Reference", "Annotation"),
)


def values(node: object, *paths: str) -> list[Any]:
    """All that is at any of these dotted paths. A step names an element of any type, or an extension."""
    found = []
    for path in paths:
        reached = [node]
        for step in path.split("."):
            reached = [child for each in reached if isinstance(each, dict) for child in _children(each, step)]
        found += reached
    return found


def nodes(node: object, *paths: str) -> list[Node]:
    return [each for each in values(node, *paths) if isinstance(each, dict)]


def texts(node: object, *paths: str) -> list[str]:
    found = (each.replace("\0", "").strip() for each in values(node, *paths) if isinstance(each, str))
    # JSON can spell half a character, which no database takes.
    return [text.encode(errors="replace").decode() for text in found if text]


def text(node: object, *paths: str) -> str:
    return next(iter(texts(node, *paths)), "")


def is_true(node: object, path: str) -> bool:
    return any(each is True or each == "true" for each in values(node, path))


def wording(concept: object) -> str:
    """What a concept or a reference calls its subject. A bare code is the last resort."""
    named = text(concept, "text", "coding.display", "display", "concept.text", "concept.coding.display")
    return named or text(concept, "reference.display", "coding.code", "concept.coding.code")


def key(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


def _children(node: Node, name: str) -> Iterator[Any]:
    for kind in _TYPES:
        yield from _listed(node.get(name + kind))
    for extension in (*_listed(node.get("extension")), *_listed(node.get("modifierExtension"))):
        if isinstance(extension, dict) and key(re.split("[/.]", text_of(extension, "url"))[-1]) == key(name):
            given = [each for label, value in extension.items() if label.startswith("value") for each in _listed(value)]
            yield from given or [extension]


def text_of(node: Node, name: str) -> str:
    """Only the element of exactly this name."""
    return next((each for each in _listed(node.get(name)) if isinstance(each, str)), "")


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
