"""HL7's data types as nodes, each bound to the keys of a block."""

import re
from typing import Any

from app.e2b.xml_tree import Node

MEDDRA = "2.16.840.1.113883.6.163"
CODE_LIST = "2.16.840.1.113883.3.989.2.1.1."
NAMESPACE = "2.16.840.1.113883.3.989.2.1.3."
_LIST_VERSIONS = {19: "1.1", 1: "1.01"}
# It must end in a tag, which a text cannot, since its ">" is escaped.
_LIST_VERSION = re.compile(rf'({re.escape(CODE_LIST)}\d+" codeSystemVersion=")[\d.]+(?="[^<>]*>)')


def with_list_version(xml: str, version: str) -> str:
    """Names that version for each of ICH's code lists."""
    return _LIST_VERSION.sub(lambda found: found[1] + version, xml)


def kind(number: int, code: int, path: str = "code", *, marks: bool = True) -> Node:
    """The fixed code that says what its parent is."""
    system = f"{CODE_LIST}{number}"
    test = f"h:{path.replace('/', '/h:')}[@code='{code}'][@codeSystem='{system}']"
    fixed = f'code="{code}" codeSystem="{system}" codeSystemVersion="{_LIST_VERSIONS.get(number, "1.0")}"'
    return Node(path, fixed=fixed, marks=test if marks else "")


def leaf(path: str, key: str, slots: dict[str, str], *children: Node, type: str = "", **more: Any) -> Node:
    fixed = " ".join(filter(None, (type and f'xsi:type="{type}"', more.pop("fixed", ""))))
    return Node(path, *children, fixed=fixed, slots={**slots, "nullFlavor": f"{key}@null"}, **more)


def text(path: str, key: str, language: str | None = None, **more: Any) -> Node:
    return leaf(path, key, {"language": language} if language else {}, text=key, **more)


def date(path: str, key: str, **more: Any) -> Node:
    return leaf(path, key, {"value": key}, kind="ts", **more)


def flag(key: str) -> Node:
    return leaf("value", key, {"value": key}, type="BL", kind="bl")


def amount(path: str, key: str, unit: str, **more: Any) -> Node:
    return leaf(path, key, {"value": key, "unit": unit}, kind="real", **more)


def coded(path: str, key: str, *children: Node, version: str | None = None, **more: Any) -> Node:
    slots = {"code": key, "codeSystem": f"{key}@system", "codeSystemVersion": version or f"{key}@version"}
    return leaf(path, key, {**slots, "displayName": f"{key}@name"}, *children, **more)


def listed(path: str, key: str, number: int, **more: Any) -> Node:
    return coded(path, key, usual={f"{key}@system": f"{CODE_LIST}{number}", f"{key}@version": "1.0"}, **more)


def country(path: str, key: str) -> Node:
    return coded(path, key, usual={f"{key}@system": "1.0.3166.1.2.2"})


def term(path: str, pair: str, words: str | None = None, language: str | None = None, **more: Any) -> Node:
    """A MedDRA version and code, which are parts a and b of `pair`, with the reported words."""
    return coded(path, f"{pair}b", text("originalText", words or f"{pair}.words", language), version=f"{pair}a", **more)


def identifier(path: str, key: str, namespace: int, **more: Any) -> Node:
    root = f"{NAMESPACE}{namespace}"
    return leaf(path, key, {"extension": key}, fixed=f'root="{root}"', where=f"@root='{root}'", **more)


def link(path: str, key: str, **more: Any) -> Node:
    return Node(path, slots={"root": key, "extension": f"{key}@extension"}, **more)
