"""MedDRA as it is loaded: its five levels, its standardised queries, and its names in other languages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from app.case.model import Code
from app.terminology.dictionary import Branch, Dictionary, Query, Term
from inference.text.folding import fold_key

Level = Literal["SOC", "HLGT", "HLT", "PT", "LLT"]
_SHORTEST_BEGINNING = 3


class Node(NamedTuple):
    level: Level
    code: str
    name: str


class Lineage(NamedTuple):
    """From a preferred term up to an organ class."""

    preferred: Node
    high_level: Node
    group: Node
    organ_class: Node


class Meddra:
    """Terms are named by the newest release, and among those by the English one. The others lead to its codes.

    A `code` is that of a lowest-level term, current or not. A preferred term's is one too.
    """

    def __init__(self, releases: Sequence[Dictionary]) -> None:
        self._main, *self._others = sorted(
            releases, key=lambda each: (-float(each.meddra or 0), "english" not in each.name.lower(), each.name)
        )
        self.version = self._main.meddra
        self._current = {term.code: term for term in self._main.terms}
        self._retired = {term.code: term for term in self._main.release.retired}
        self._branches: dict[str, list[Branch]] = defaultdict(list)
        for branch in sorted(self._main.release.branches, key=lambda each: not each.primary):
            self._branches[branch.preferred].append(branch)
        self.has_hierarchy = bool(self._branches)
        self.queries: dict[str, Query] = {query.code: query for query in self._main.release.queries}

    def current(self, code: str | None) -> Code | None:
        """The term as this release has it. None where it is retired or unknown."""
        return self._main.code(term) if (term := self._current.get(code)) else None

    def preferred(self, code: str | None) -> Code | None:
        term = self._current.get(code) or self._retired.get(code)
        return self.current(term.group) if term else None

    def named(self, wording: str) -> Code | None:
        """The current term that has exactly this name."""
        return self.current(self._by_name.get(fold_key(wording)))

    def is_retired_name(self, wording: str) -> bool:
        return fold_key(wording) in self._retired_names

    def completions(self, typed: str, limit: int = 4) -> list[Code]:
        """The shortest terms that hold these words, the last of which is still being typed."""
        *whole, last = fold_key(typed).split() or [""]
        if len(last) < _SHORTEST_BEGINNING:
            return []
        named = ((name, name.split()) for name in self._by_name if last in name)
        found = [
            name
            for name, words in named
            if last not in words and all(any(word.startswith(each) for word in words) for each in (*whole, last))
        ]
        return list(filter(None, map(self.named, sorted(found, key=len)[:limit])))

    def lineages(self, code: str | None) -> list[Lineage]:
        """The primary one comes first. A release that was loaded without its hierarchy has none."""
        if not (preferred := self.preferred(code)):
            return []
        return [self._lineage(branch) for branch in self._branches.get(preferred.code or "", ())]

    def organ_class(self, code: str | None) -> Node | None:
        """The primary one."""
        return next((lineage.organ_class for lineage in self.lineages(code)), None)

    def children(self, parent: Node | None = None) -> list[Node]:
        """By name. Without a parent, the organ classes."""
        return sorted(self._children.get(parent, ()), key=lambda node: fold_key(node.name))

    def members(self, query: str, broad: bool = False) -> frozenset[str]:
        """The codes of the preferred terms that a query and its child queries find. No algorithm is applied."""
        found: set[str] = set()
        waiting, seen = [query], set()
        while waiting:
            if (code := waiting.pop()) in self.queries and code not in seen:
                seen.add(code)
                found.update(self.queries[code].narrow, self.queries[code].broad if broad else ())
                waiting += self.queries[code].children
        return frozenset(found)

    def translations(self, code: str | None) -> tuple[str, ...]:
        own = self._current.get(code)
        names = (term.name for terms in self._translated if (term := terms.get(code)))
        return tuple(name for name in names if own and name != own.name)

    def dictionary(self) -> Dictionary:
        """For ranking: each term once, and found by its names in every language."""

        def joined(term: Term) -> Term:
            others = (other for terms in self._translated if (other := terms.get(term.code)))
            names = (name for other in others for name in (other.name, *other.synonyms) if name != term.name)
            return replace(term, synonyms=tuple(dict.fromkeys((*term.synonyms, *names))))

        return replace(self._main, terms=tuple(map(joined, self._main.terms))) if self._others else self._main

    def _lineage(self, branch: Branch) -> Lineage:
        names = self._main.release.names
        return Lineage(
            Node("PT", branch.preferred, self._current[branch.preferred].name),
            Node("HLT", branch.high_level, names[branch.high_level]),
            Node("HLGT", branch.group, names[branch.group]),
            Node("SOC", branch.organ_class, names[branch.organ_class]),
        )

    @cached_property
    def _translated(self) -> list[dict[str | None, Term]]:
        return [{term.code: term for term in other.terms} for other in self._others]

    @cached_property
    def _retired_names(self) -> set[str]:
        return {fold_key(term.name) for term in self._retired.values()}

    @cached_property
    def _by_name(self) -> dict[str, str | None]:
        return {fold_key(term.name): term.code for term in self._main.terms}

    @cached_property
    def _children(self) -> dict[Node | None, set[Node]]:
        found: dict[Node | None, set[Node]] = defaultdict(set)
        for term in self._main.terms:
            lineages = self.lineages(term.code)
            for lineage in lineages if term.code == term.group else ():
                for child, parent in zip(lineage, (*lineage[1:], None), strict=True):
                    found[parent].add(child)
            if lineages:
                found[lineages[0].preferred].add(Node("LLT", term.code or "", term.name))
        return found
