"""Between XML and a case stands a block: a dict from E2B(R3) element ids to their values as E2B spells them.

| Key | Holds |
|---|---|
| `E.i.4` | the value, as text |
| `E.i.4@null`, `E.i.2.1b@system`, ... | what goes with that value: its null flavour, code system, display name |
| `E.i` | a list of blocks, where the element repeats |
| `reaction`, `drug` | the id of a reaction or drug, or a link to one |
| `R2.<tag>` | a value that only E2B(R2) has |
| `_...` | our own bookkeeping, never written |
"""

import uuid
from collections.abc import Container
from functools import lru_cache
from typing import Any

Block = dict[str, Any]


def is_repeated(key: str, value: object) -> bool:
    return isinstance(value, list) and key[0] != "_" and "@" not in key


def _repeated(block: Block) -> list[str]:
    if list not in map(type, block.values()):  # as in most blocks
        return []
    return [key for key, value in block.items() if type(value) is list and key[0] != "_" and "@" not in key]


def copy_block(block: Block) -> Block:
    return {key: list(map(copy_block, value)) if is_repeated(key, value) else value for key, value in block.items()}


def walk(block: Block) -> list[Block]:
    """The block and all inside it."""
    found = [block]
    for key in _repeated(block):
        for item in block[key]:
            found += walk(item)
    return found


def first_block(block: Block, key: str) -> Block:
    """The first of a repeated block, to be written into."""
    items: list[Block] = block.setdefault(key, [])
    if not items:
        items.append({})
    return items[0]


def clear(block: Block, *elements: str) -> None:
    for key in _keys_of(elements, tuple(block)):
        del block[key]


@lru_cache(maxsize=4096)
def _keys_of(elements: tuple[str, ...], keys: tuple[str, ...]) -> list[str]:
    """Most blocks have the same few keys."""
    return [key for key in keys if key.startswith(elements) and key.partition("@")[0] in elements]


def is_stated(block: Block, element: str) -> bool:
    return element in block or f"{element}@null" in block


def ich_code(block: Block, element: str) -> str:
    """The element's code, unless it is from another list than ICH's, where the same digits mean something else.

    A block names the system of a listed code only where that is not ICH's.
    """
    return "" if f"{element}@system" in block else block.get(element, "")


def prune(block: Block) -> None:
    """Drops the repeated blocks that hold nothing."""
    for key in _repeated(block):
        held = []
        for item in block[key]:
            prune(item)
            for name in item:
                if name[0] != "_":
                    held.append(item)
                    break
        if held:
            block[key] = held
        else:
            del block[key]


def link(block: Block, kind: str) -> tuple[str | None, str | None]:
    """The id of a "reaction" or a "drug", which HL7 allows to come in two parts."""
    return block.get(kind), block.get(f"{kind}@extension")


def set_link(block: Block, kind: str, target: Block) -> None:
    clear(block, kind)
    block.update({key: target[key] for key in (kind, f"{kind}@extension") if key in target})


def new_id(*seed: object) -> str:
    """The same seed gives the same id, so that two exports of one case can be compared."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(seed)))


def pop_elements(block: Block, elements: Container[str]) -> Block:
    """Moves those elements out of the block."""
    return {key: block.pop(key) for key in list(block) if key.partition("@")[0] in elements}
