"""A report that lists its concomitant drugs has said what their role is, whatever the model makes of the context."""

import re
from bisect import bisect_right

from msgspec.structs import replace

from inference.analysis import Entity, Relation

RULE = "listed_as_concomitant"
_HEADING = re.compile(
    r"\bconcomitant (?:medic\w+|meds|drugs?|products?|therap\w+)(?:\(s\))?\s?(?::|included?\b|w(?:as|ere)\b(?! not))"
    r"|\b(?:traitements?|médicaments?) (?:concomitants?|associés?)\s?(?::|étai\w+|compren\w+)"
    r"|병용 ?약[물제]?\s?(?::|[은는])",
    re.IGNORECASE,
)
_BLAME = re.compile(r"suspect|interact|imput|의심|상호 ?작용", re.IGNORECASE)


def with_stated_roles(
    text: str, sentences: list[tuple[int, int]], entities: list[Entity], relations: tuple[Relation, ...]
) -> tuple[list[Entity], tuple[Relation, ...]]:
    """A sentence that also speaks of suspicion or an interaction is left to the model."""
    starts = [start for start, _ in sentences]
    lists = {bisect_right(starts, heading.start()): heading.end() for heading in _HEADING.finditer(text)}
    lists = {number: end for number, end in lists.items() if not _BLAME.search(text, *sentences[number - 1])}
    changed = {
        index
        for index, entity in enumerate(entities)
        if entity.role in ("treatment", "suspect")
        and lists.get(bisect_right(starts, entity.start), len(text)) <= entity.start
    }
    return (
        [replace(e, role="concomitant", role_source=RULE) if at in changed else e for at, e in enumerate(entities)],
        tuple(r for r in relations if not (r.tail in changed and entities[r.head].type == "ade")),
    )
