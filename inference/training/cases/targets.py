"""What an answer teaches of a report's nodes.

An answer speaks of things and values, and not of the mentions that tell of them. So the nodes are put in groups, a
thing's mentions or the spans with one value, and a group's score is pooled from its members'.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inference.analysis import Document, Entity, Quantity
from inference.deciding import layout
from inference.deciding.layout import LINKS, MENTION_TYPES, QUESTIONS, REPORT
from inference.deciding.nodes import numbered
from inference.encoder.tokens import Floats, Ints, Tokens
from inference.training.cases import wordings
from inference.training.cases.wordings import Place, Thing, alternatives
from inference.values import read_value
from inference.values.quantities import HOURS

Mask = np.typing.NDArray[np.bool_]

UNKNOWN = -1
# Officers differ on an optional thing, so it only leans towards "none".
OPTIONAL_WEIGHT = 0.25
_MILLIGRAMS = {"g": 1000, "mg": 1, "ug": 0.001}
_ROUTES = ("oral", "intravenous", "intramuscular", "subcutaneous")


@dataclass(frozen=True)
class Targets:
    groups: Ints  # node
    answers: Mask  # group, answer: whether it is allowed
    weights: Floats  # group
    counted: Mask  # node: whether it is asked for its part by itself
    same: Ints  # node, node: 1, 0 or UNKNOWN
    links: Ints  # group, group, link
    names: Ints  # node: the indexes of its name's start and end among the offsets
    naming: Mask  # node: whether it has its thing's best wording
    episodes: Ints  # group: whether a mention after its first tells of a later episode

    def allows(self, group: int, question: str, value: Any) -> bool:
        return bool(self.answers[group, layout.COLUMNS[question]][QUESTIONS[question].index(value)])


def targets(document: Document, tokens: Tokens, entities: Sequence[Entity], borders: Ints) -> Targets:
    text, answer = document["text"], document["answer"]
    placed = wordings.anchored(entities, wordings.places(text, wordings.things(answer)))
    groups = numbered(
        ["report"]
        + [
            placed[at].thing if at in placed else (e.type, e.value or e.words(text).casefold())
            for at, e in enumerate(entities)
        ]
    )
    things = {int(groups[at + 1]): place.thing for at, place in placed.items()}
    spans = {int(group): entity for group, entity in zip(groups[1:], entities, strict=True)}
    count = len(spans) + 1

    allowed, weights = np.ones((count, sum(layout.WIDTHS)), np.bool_), np.ones(count, np.float32)

    def allow(group: int, question: str, values: Iterable[object]) -> None:
        chosen = set(values)
        allowed[group, layout.COLUMNS[question]] = [each in chosen for each in QUESTIONS[question]]

    allow(REPORT, "sex", alternatives(answer.get("sex")))
    allow(REPORT, "serious", [True] if answer["serious"] else [False, bool(answer.get("maybe_serious"))])
    episodes = np.full(count, UNKNOWN)
    for group, entity in spans.items():
        if entity.type in MENTION_TYPES:
            thing = things.get(group)
            allow(group, "part", (thing and thing.parts) or ["none"])
            weights[group] = OPTIONAL_WEIGHT if thing and not thing.parts else 1
    for group, thing in things.items():
        if "reaction" in thing.parts:
            allow(group, "outcome", _stated(thing.blocks, "outcome"))
            episodes[group] = len(thing.blocks) > 1
        if _in_use(thing):
            allow(group, "action", _stated(thing.blocks, "action"))

    mention = np.array([False, *(entity.type in MENTION_TYPES for entity in entities)])
    occurred = np.array([False, *(entity.occurred for entity in entities)])
    known = np.isin(groups, list(things))
    # "No further rash" has a reaction's wording, and says nothing of whether a denied finding is a reaction.
    counted = mention & (occurred | ~known | (np.bincount(groups, occurred)[groups] == 0))
    firm = np.isin(groups, [group for group, thing in things.items() if thing.parts])
    together = groups[:, None] == groups
    asked = (
        (mention[:, None] & mention) & ((firm[:, None] | firm) | (together & known)) & ~np.eye(len(groups), dtype=bool)
    )

    names, naming = _names(tokens, borders, placed, groups)
    same = np.where(asked, together, UNKNOWN)
    links = _links(document, things, spans)
    return Targets(groups, allowed, weights, counted, same, links, names, naming, episodes)


def _in_use(thing: Thing) -> bool:
    return not thing.parts.isdisjoint(("suspect", "concomitant"))


def _stated(blocks: Iterable[Document], key: str) -> list[Any]:
    return [value for block in blocks for value in alternatives(block.get(key))]


def _names(tokens: Tokens, borders: Ints, placed: dict[int, Place], groups: Ints) -> tuple[Ints, Mask]:
    names, ranks = np.full((len(groups), 2), UNKNOWN), np.full(len(groups), np.inf)
    for at, place in placed.items():
        if covered := tokens.covering(place.start, place.end):
            start, end = covered[0] - borders[at + 1, 0], covered[-1] - borders[at + 1, 1]
            if start in layout.START_OFFSETS and end in layout.END_OFFSETS:
                names[at + 1] = layout.START_OFFSETS.index(start), layout.END_OFFSETS.index(end)
                ranks[at + 1] = place.rank
    best = np.full(len(groups), np.inf)
    np.minimum.at(best, groups, ranks)
    return names, np.isfinite(ranks) & (ranks == best[groups])


def _links(document: Document, things: dict[int, Thing], spans: dict[int, Entity]) -> Ints:
    answer = document["answer"]
    links = np.full((len(spans) + 1, len(spans) + 1, len(LINKS)), UNKNOWN)
    mentions = [group for group, entity in spans.items() if entity.type in MENTION_TYPES]

    def teach(
        head: int, link: str, tails: list[int], wanted: list[list[Any]], fits: Callable[[int, Any], bool]
    ) -> None:
        """Each of `wanted` lists a field's alternatives. The best that the text offers is right; others may be."""
        links[head, tails, LINKS.index(link)] = 0
        matches = [[[tail for tail in tails if v is not None and fits(tail, v)] for v in each] for each in wanted]
        links[head, [tail for field in matches for found in field for tail in found], LINKS.index(link)] = UNKNOWN
        for field, values in zip(matches, wanted, strict=True):
            if values[:1] != [None]:
                links[head, next(filter(None, field), []), LINKS.index(link)] = 1

    def valued(kind: str) -> list[int]:
        return [
            g for g, entity in spans.items() if entity.type == kind and entity.value is not None and g not in things
        ]

    def is_named(tail: int, name: str) -> bool:
        return tail in things and name.casefold() in things[tail].names

    def has_value(tail: int, value: Any) -> bool:
        return _agrees(spans[tail], value)

    def fields(blocks: Iterable[Document], key: str) -> list[list[Any]]:
        return [alternatives(block.get(key)) for block in blocks]

    dates, death = valued("date"), answer.get("death", {})
    teach(REPORT, "age", valued("age"), fields([answer], "age_years"), has_value)
    teach(REPORT, "end", dates, fields([death], "date"), has_value)
    teach(REPORT, "cause", mentions, fields([death], "cause"), is_named)
    reactions = [group for group, thing in things.items() if "reaction" in thing.parts]
    for group, thing in things.items():
        if thing.sign_of:
            teach(group, "sign_of", reactions, [thing.sign_of[:1]], is_named)
        if "reaction" in thing.parts:
            teach(group, "sign_of", [other for other in reactions if other != group], [], is_named)
            teach(group, "start", dates, fields(thing.blocks, "start"), has_value)
        elif _in_use(thing):
            rows = [row for block in thing.blocks for row in block.get("dosages", [])]
            teach(group, "indication", mentions, fields(thing.blocks, "indication"), is_named)
            for kind, key in (("dose", "dose"), ("frequency", "interval_hours"), ("route", "route")):
                teach(group, "dosing", valued(kind), fields(rows, key), has_value)
            # A dose that is worked out, as from two tablets of 500 mg, has no span with its value.
            if any(dose and not any(has_value(g, dose) for g in valued("dose")) for dose, *_ in fields(rows, "dose")):
                doses = links[group, valued("dose"), LINKS.index("dosing")]
                links[group, valued("dose"), LINKS.index("dosing")] = np.where(doses == 1, 1, UNKNOWN)
            for key in ("start", "end"):
                teach(group, key, dates, fields(rows, key), has_value)
    if len(sentences := [group for group, entity in spans.items() if entity.type == "causality"]) == 1:
        assessed = [
            names for each in answer.get("causality", []) for key in ("drug", "reaction") if (names := each.get(key))
        ]
        if assessed:
            teach(sentences[0], "assesses", mentions, assessed, is_named)
    return links


def _agrees(entity: Entity, wanted: Any) -> bool:
    value = entity.value
    if not isinstance(value, Quantity):
        return bool(value == wanted or (entity.type == "route" and wanted == "other" and value not in _ROUTES))
    if entity.type == "dose":
        dose = read_value("dose", wanted)
        return isinstance(dose, Quantity) and _amount(dose) == _amount(value)
    hours = value.amount * HOURS.get(value.unit, 0)
    return bool(abs(hours / (HOURS["a"] if entity.type == "age" else 1) - wanted) <= 0.05 * wanted)


def _amount(dose: Quantity) -> tuple[float, str]:
    """An answer gives a total by the day or week as one dose."""
    unit, *per = dose.unit.split("/")
    return round(dose.amount * _MILLIGRAMS.get(unit, 1), 6), "/".join(each for each in per if each not in HOURS)
