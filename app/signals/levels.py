"""What reactions are counted by: their terms, a higher level of MedDRA, or its standardised queries."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import StrEnum, auto

from app.errors import UserError
from app.terminology.counting import Counted
from app.terminology.hierarchy import Meddra
from resources.translations import tr


class Level(StrEnum):
    PT = auto()
    HLT = auto()
    HLGT = auto()
    SOC = auto()
    SMQ = auto()
    SMQ_BROAD = "smq-broad"


def grouping(level: Level, meddra: Meddra | None) -> Callable[[Counted], Sequence[Counted]]:
    """A preferred term's groups. It goes up its primary path only, and may be in several queries or in none."""
    if level == Level.PT:
        return lambda term: (term,)
    if not meddra:
        raise UserError(tr("Counting by this level needs MedDRA. Load your release in Settings, under Dictionaries."))
    if level in (Level.SMQ, Level.SMQ_BROAD):
        if not meddra.queries:
            raise UserError(tr("The MedDRA release was loaded without its standardised queries. Load all its files."))
        queries: dict[str | None, list[Counted]] = defaultdict(list)
        for query in meddra.queries.values():
            for code in meddra.members(query.code, broad=level == Level.SMQ_BROAD):
                queries[code].append(Counted(query.name, query.code))
        return lambda term: queries.get(term.code, ())
    if not meddra.has_hierarchy:
        raise UserError(tr("The MedDRA release was loaded without its hierarchy. Load all its files."))
    return lambda term: [
        Counted(node.name, node.code)
        for lineage in meddra.lineages(term.code)[:1]
        for node in lineage
        if node.level == level.upper()
    ]
