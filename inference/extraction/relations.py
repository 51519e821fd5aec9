"""From the probabilities of all pairs to the relations that are proposed."""

from collections import defaultdict
from collections.abc import Iterator

from inference import scheme
from inference.analysis import Entity, Relation
from inference.extraction.pairs import DATE_KINDS, DATED, OUTPUTS

Chances = dict[tuple[int, int], list[float]]

_PLAIN = ("attribute_of", "caused_by", "indication_of", "alternative_cause_of", "evidence_of")
_ATTRIBUTE, _SAME_FRAME, _SAME_AS = map(OUTPUTS.index, ("attribute_of", "same_frame", "same_as"))
# A dose is of some drug and a result of some test, so the best tail is taken on less evidence than a second one.
_NEEDS_TAIL = (*scheme.DRUG_ATTRIBUTES, "severity", "test_result")
_LEAST_FOR_BEST = 0.15


def choose_relations(
    text: str, entities: list[Entity], chances: Chances, thresholds: dict[str, float]
) -> tuple[Relation, ...]:
    relations = list(_links(entities, chances, thresholds))
    return (*relations, *_same_frame(entities, relations, chances, thresholds), *_same_as(text, entities, chances))


def _relation(name: str, head: int, tail: int, chance: float) -> Relation:
    return Relation(name, head, tail, "model", round(chance, 3))


def _links(entities: list[Entity], chances: Chances, thresholds: dict[str, float]) -> Iterator[Relation]:
    best: dict[int, tuple[float, int]] = {}
    for (head, tail), row in chances.items():
        if entities[head].type in _NEEDS_TAIL:
            best[head] = max(best.get(head, (_LEAST_FOR_BEST, -1)), (row[_ATTRIBUTE], tail))
    plain = [(name, OUTPUTS.index(name), thresholds.get(name, 0.5)) for name in _PLAIN]
    for (head, tail), row in sorted(chances.items()):
        for name, output, least in plain:
            if row[output] > least or (output == _ATTRIBUTE and best.get(head) == (row[output], tail)):
                yield _relation(name, head, tail, row[output])
        if row[DATED] > thresholds.get("dated", 0.5):
            kinds = [row[output] for output in DATE_KINDS]
            for name, chance in zip(scheme.DATE_RELATIONS, kinds, strict=True):
                if chance > 0.5 or chance == max(kinds):
                    yield _relation(name, head, tail, row[DATED] * chance)


def _same_frame(
    entities: list[Entity], relations: list[Relation], chances: Chances, thresholds: dict[str, float]
) -> Iterator[Relation]:
    """The head was only ever asked about two parts of one drug, so it is believed only there."""
    drugs = defaultdict(set)
    for relation in relations:
        if entities[relation.tail].type == "drug":
            drugs[relation.head].add(relation.tail)
    for (head, tail), row in sorted(chances.items()):
        if row[_SAME_FRAME] > thresholds.get("same_frame", 0.5) and drugs[head] & drugs[tail]:
            yield _relation("same_frame", head, tail, row[_SAME_FRAME])


def _same_as(text: str, entities: list[Entity], chances: Chances) -> Iterator[Relation]:
    """Links each later mention to the first. Equal words need no model, at any distance."""
    likeliest: dict[int, tuple[float, int]] = {}
    for (head, tail), row in chances.items():
        likeliest[head] = max(likeliest.get(head, (0.0, -1)), (row[_SAME_AS], tail))
    first_with_words: dict[tuple[bool, str], int] = {}
    first_of: dict[int, int] = {}
    for index, entity in enumerate(entities):
        if entity.type not in ("drug", *scheme.FINDINGS):
            continue
        twin = first_with_words.setdefault((entity.type == "drug", entity.words(text).casefold()), index)
        chance, tail = likeliest.get(index, (0.0, -1))
        if twin != index:
            first_of[index] = first_of.get(twin, twin)
            yield Relation("same_as", index, first_of[index], "same_words")
        elif chance > 0.85:  # joining two different things would hide one of them
            first_of[index] = first_of.get(tail, tail)
            yield _relation("same_as", index, first_of[index], chance)
