"""The conditions in a receiver's record and rules, which are asked of a report's blocks.

| Written | Holds where |
|---|---|
| `C.5.4`, `C.5.4?` | The element has a value; it has a value or a null flavour |
| `C.1.3=1,2` | Its value or null flavour is one of these |
| `H.4~korean` | Its whole value fits that pattern of the receiver's rules |
| `G.k.2.1.1b:ndc` | It is a code of that list |
| `any G.k CONDITION` | The condition holds in one of those blocks |
| `not`, `and`, `or`, `( )` | As usual |

A key is sought in the block at hand and then in those around it. `facts.py` adds the keys that begin with `_`.
"""

import re
from collections.abc import Callable, Mapping

from app.e2b.blocks import Block
from app.receivers import LISTS

# A block, and then those that it stands in.
Scope = tuple[Block, ...]
Condition = Callable[[Scope], bool]
_ATOM = re.compile(r"([\w.@]+)(?:(\?)|([=~:])(.+))?")


def parse(text: str, patterns: Mapping[str, str]) -> Condition:
    parser = _Parser(re.findall(r"[()]|[^\s()]+", text), patterns)
    condition = parser.either()
    if parser.words:
        raise ValueError(f"“{text}” goes on after its end.")
    return condition


def scopes(report: Block, each: str) -> list[Scope]:
    """The blocks at a path such as `G.k/G.k.4.r`, or `G.k#1` for the first drug alone."""
    found: list[Scope] = [(report,)]
    for step in each.split("/") if each else ():
        key, _, only = step.partition("#")
        part = slice(int(only) - 1, int(only)) if only else slice(None)
        found = [(block, *scope) for scope in found if key in scope[0] for block in scope[0][key][part]]
    return found


def holder(scope: Scope, key: str) -> Block:
    """The block that has the key, or an empty one."""
    for block in scope:
        if key in block:
            return block
    return {}


class _Parser:
    def __init__(self, words: list[str], patterns: Mapping[str, str]) -> None:
        self.words, self._patterns = words, patterns

    def either(self) -> Condition:
        first = self._both()
        if not self._takes("or"):
            return first
        rest = self.either()
        return lambda scope: first(scope) or rest(scope)

    def _both(self) -> Condition:
        first = self._one()
        if not self._takes("and"):
            return first
        rest = self._both()
        return lambda scope: first(scope) and rest(scope)

    def _one(self) -> Condition:
        if self._takes("not"):
            denied = self._one()
            return lambda scope: not denied(scope)
        if self._takes("any"):
            return _in_any(self.words.pop(0), self._one())
        if self._takes("("):
            inner = self.either()
            if not self._takes(")"):
                raise ValueError("A bracket is not closed.")
            return inner
        return self._atom(self.words.pop(0))

    def _takes(self, word: str) -> bool:
        return self.words[:1] == [word] and bool(self.words.pop(0))

    def _atom(self, word: str) -> Condition:
        if not (found := _ATOM.fullmatch(word)):
            raise ValueError(f"“{word}” is no condition.")
        key, stated, operator, operand = found.groups()
        null = f"{key}@null"
        if operator == "=":
            return _among(key, null, frozenset(operand.split(",")))
        if operator == "~":
            fits = re.compile(self._patterns[operand]).fullmatch
            return lambda scope: key in (block := holder(scope, key)) and bool(fits(block[key]))
        if operator == ":":
            system, named = LISTS[operand].system, f"{key}@system"
            return lambda scope: holder(scope, key).get(named) == system
        return _present(key, null if stated else "")


def _present(key: str, null: str) -> Condition:
    def holds(scope: Scope) -> bool:
        for block in scope:
            if key in block:
                return bool(block[key])
            if null in block:
                return True
        return False

    return holds


def _among(key: str, null: str, values: frozenset[str]) -> Condition:
    def holds(scope: Scope) -> bool:
        for block in scope:
            if key in block:
                return block[key] in values
            if null in block:
                return block[null] in values
        return False

    return holds


def _in_any(key: str, inner: Condition) -> Condition:
    def holds(scope: Scope) -> bool:
        for block in holder(scope, key).get(key, ()):  # noqa: SIM110 (a generator would double its time)
            if inner((block, *scope)):
                return True
        return False

    return holds
