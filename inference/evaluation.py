"""Scores analyses against labelled documents in the JSON format. `docs/evaluation/model.md` defines each measure."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from inference import scheme
from inference.analysis import Document, Frame
from inference.text.sentences import sentences
from inference.triage.model import SERIOUS
from resources.translations import tr

# How much longer than a labelled span a prediction may be and still match it leniently.
SLACK = 25


@dataclass
class Score:
    right: int = 0
    wrong: int = 0
    missed: int = 0

    def count(self, gold: set[Any], predicted: set[Any]) -> None:
        self.right += len(gold & predicted)
        self.wrong += len(predicted - gold)
        self.missed += len(gold - predicted)

    @property
    def figures(self) -> dict[str, float]:
        return {
            "precision": self.right / max(self.right + self.wrong, 1),
            "recall": self.right / max(self.right + self.missed, 1),
            "f1": 2 * self.right / max(2 * self.right + self.wrong + self.missed, 1),
            "labelled": self.right + self.missed,
        }


class _Span(msgspec.Struct):
    start: int
    end: int
    type: str


class _Relation(msgspec.Struct):
    type: str
    head: int
    tail: int


class _Labelled(msgspec.Struct):
    entities: list[_Span] = []
    relations: list[_Relation] = []
    frames: list[Frame] = []
    ignore: list[tuple[int, int]] = []
    ignore_causality: list[tuple[int, int]] = []
    background: list[tuple[int, int]] = []
    rejected_relations: list[_Relation] = []
    ignore_relations: list[_Relation] = []
    complete: list[str] = []
    complete_relations: list[str] = []
    outcomes: dict[str, bool | dict[str, Any] | None] = {}


def fault(document: Document) -> str | None:
    """Why a document's labels cannot be scored against."""
    try:
        labels = msgspec.convert(document, _Labelled)
    except msgspec.ValidationError as error:
        return tr("document {id} is not in the format ({cause}).", id=document["id"], cause=error)
    links = labels.relations + labels.rejected_relations + labels.ignore_relations
    indexes = [end for link in links for end in (link.head, link.tail)]
    indexes += [part for frame in labels.frames for part in (frame.drug, *frame.attributes)]
    if not all(0 <= span.start < span.end <= len(document["text"]) for span in labels.entities):
        return tr("document {id} has a span outside its text.", id=document["id"])
    if not all(
        0 <= a <= b <= len(document["text"]) for a, b in labels.ignore + labels.ignore_causality + labels.background
    ):
        return tr("document {id} has a range outside its text.", id=document["id"])
    if not all(0 <= index < len(labels.entities) for index in indexes):
        return tr("document {id} links an entity that it does not have.", id=document["id"])
    return None


def types_of(item: Document) -> set[str]:
    """A corpus that cannot tell two types apart writes `ade|disease`."""
    return set(item["type"].split("|"))


def marks_all(document: Document, kind: str) -> bool:
    """Whether the document marks every span of this type. One that does not say marks everything."""
    return kind in document.get("complete", [kind])


def links_all(document: Document, relation: str, head: str, tail: str) -> bool:
    """Whether a pair that is not linked is a "no". A relation may be narrowed, as in `attribute_of:dose:drug`."""
    complete = document.get("complete_relations", [relation])
    return any(key in complete for key in (relation, f"{relation}:{head}", f"{relation}:{head}:{tail}"))


def stated_outcomes(document: Document) -> dict[str, bool]:
    """The outcomes that are labelled, and `serious` where they settle it."""
    given = {k: v.get("predicted") if isinstance(v, dict) else v for k, v in document.get("outcomes", {}).items()}
    stated = {name: bool(held) for name, held in given.items() if held is not None}
    criteria = [stated.get(name) for name in SERIOUS]
    return stated | ({"serious": any(criteria)} if any(criteria) or None not in criteria else {})


def of_the_event(document: Document) -> str:
    """The text without the history and the like, as triage is given it."""
    text: str = document["text"]
    for start, end in document.get("background", []):
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    return text


def fits(gold: Document, found: Document) -> bool:
    overlaps = gold["start"] < found["end"] and found["start"] < gold["end"]
    return bool(overlaps and found["end"] - found["start"] <= gold["end"] - gold["start"] + SLACK)


def pair_up(gold: Sequence[Document], found: Sequence[Document], exact_type: bool = True) -> dict[int, int]:
    """Each prediction's labelled span, one to one and the largest overlap first."""

    def kinds(item: Document) -> set[str]:
        return types_of(item) if exact_type or not types_of(item) & set(scheme.FINDINGS) else set(scheme.FINDINGS)

    options = [
        (min(g["end"], f["end"]) - max(g["start"], f["start"]), i, j)
        for i, g in enumerate(gold)
        for j, f in enumerate(found)
        if fits(g, f) and f["type"] in kinds(g)
    ]
    pairs: dict[int, int] = {}
    taken = set()
    for _, i, j in sorted(options, reverse=True):
        if j not in pairs and i not in taken:
            pairs[j] = i
            taken.add(i)
    return pairs


def evaluate(labelled: Sequence[Document], analysed: Iterable[Document]) -> dict[str, dict[str, float]]:
    """Only the types and relations that the labelled documents use anywhere are scored."""
    scores: dict[str, Score] = defaultdict(Score)
    groups = _groups(entity for document in labelled for entity in document.get("entities", []))
    relations = Counter(_signature(d, r) for d in labelled for r in d.get("relations", []))
    has_frames = any(document.get("frames") for document in labelled)
    has_bleeding = any(entity.get("bleeding") for document in labelled for entity in document.get("entities", []))
    for gold, found in zip(labelled, analysed, strict=True):
        for name, held in stated_outcomes(gold).items():
            if name == "serious":
                continue
            said = found["outcomes"].get(name, {}).get("predicted")
            scores[f"outcome {name}"].count({1} if held else set(), {1} if said else set())
        if "entities" in gold:
            _entities(gold, found, groups, scores)
            pairs = pair_up(gold["entities"], found["entities"], exact_type=False)
            _labels(gold, found, pairs, scores)
            _relations(gold, found, pairs, set(relations), scores)
            if has_frames and "frames" in gold:
                _frames(gold, found, pairs, scores)
            if has_bleeding:
                _bleeding(gold, found, pairs, scores)
    return {name: score.figures for name, score in sorted(scores.items()) if score != Score()}


def _groups(entities: Iterable[Document]) -> dict[str, str]:
    """The row that a wrong prediction of each type is counted in."""
    written = [name for name, _ in Counter(entity["type"] for entity in entities).most_common()]
    return {kind: kind if kind in written else name for name in reversed(written) for kind in name.split("|")}


def ignored(gold: Document, entity: Document, key: str = "ignore") -> bool:
    return any(fits({"start": start, "end": end}, entity) for start, end in gold.get(key, []))


def _entities(gold: Document, found: Document, groups: dict[str, str], scores: dict[str, Score]) -> None:
    labelled = gold["entities"]
    predicted = [
        e
        for e in found["entities"]
        if e["type"] in groups
        and not ignored(gold, e, "ignore_causality" if e["type"] == "causality" else "ignore")
        and (marks_all(gold, e["type"]) or any(fits(g, e) for g in labelled))
    ]
    pairs = pair_up(labelled, predicted)
    truth = {(i, e["type"]) for i, e in enumerate(labelled)}
    lenient, strict = set(), set()
    for j, entity in enumerate(predicted):
        stray = (-1 - j, groups[entity["type"]])
        if j in pairs:
            match = labelled[pairs[j]]
            lenient.add((pairs[j], match["type"]))
            exact = (match["start"], match["end"]) == (entity["start"], entity["end"])
            strict.add((pairs[j], match["type"]) if exact else stray)
        elif not any(fits(g, entity) and entity["type"] in types_of(g) for g in labelled):  # else a further piece
            lenient.add(stray)
            strict.add(stray)
    starts = [start for start, _ in sentences(gold["text"])]

    def places(entities: list[Document], by_sentence: bool) -> set[tuple[int, str]]:
        return {(by_sentence and bisect_right(starts, e["start"]), groups[e["type"].split("|")[0]]) for e in entities}

    for level, expected, given in (
        ("lenient", truth, lenient),
        ("strict", truth, strict),
        ("sentence", places(labelled, True), places(predicted, True)),
        ("report", places(labelled, False), places(predicted, False)),
    ):
        scores[f"{level} all"].count(expected, given)
        for name in {name for _, name in expected | given}:
            scores[f"{level} {name}"].count(*({key for key in side if key[1] == name} for side in (expected, given)))


def _labels(gold: Document, found: Document, pairs: dict[int, int], scores: dict[str, Score]) -> None:
    for j, i in pairs.items():
        truth, said = gold["entities"][i], found["entities"][j]
        for key in ("assertion", "role", "kind"):
            if "|" not in truth.get(key, "|"):
                scores[f"label {key}"].count({truth[key]}, {said.get(key)})
        if truth.get("assertion") in scheme.ASSERTIONS:
            scores["label negated"].count({"negated"} & {truth["assertion"]}, {"negated"} & {said.get("assertion")})
        if truth["type"] in scheme.FINDINGS:
            scores["label reaction or history"].count({truth["type"]}, {said["type"]})
        if truth["type"] in scheme.CHOICES and "value" in truth:
            scores["label value"].count({truth["value"]}, {said.get("value")})
    truth_categories = {
        (i, e["value"]) for i, e in enumerate(gold["entities"]) if e["type"] == "causality" and "value" in e
    }
    said_categories = {
        (pairs.get(j, -1 - j), e["value"])
        for j, e in enumerate(found["entities"])
        if e["type"] == "causality"
        and ("value" in gold["entities"][pairs[j]] if j in pairs else not ignored(gold, e, "ignore_causality"))
    }
    if ("frames" in gold and marks_all(gold, "causality")) or truth_categories:
        scores["causality category"].count(truth_categories, said_categories)


def _things(gold: Document) -> list[int]:
    """For each labelled span, the first mention of the same drug or finding. A link to any mention is the same link."""
    firsts: dict[Hashable, int] = {}
    things = [
        firsts.setdefault(gold["text"][e["start"] : e["end"]].casefold(), i)
        if e["type"] in ("drug", *scheme.FINDINGS)
        else i
        for i, e in enumerate(gold["entities"])
    ]
    for relation in gold.get("relations", []):
        if relation["type"] == "same_as":
            things = [things[relation["tail"]] if thing == things[relation["head"]] else thing for thing in things]
    return things


def _signature(document: Document, relation: Document) -> tuple[str, str]:
    return relation["type"], document["entities"][relation["head"]]["type"]


def _ends(gold: Document, found: Document, pairs: dict[int, int]) -> tuple[list[int], list[int]]:
    things = _things(gold)
    return things, [things[pairs[j]] if j in pairs else -1 - j for j in range(len(found["entities"]))]


def _relations(
    gold: Document, found: Document, pairs: dict[int, int], used: set[tuple[str, str]], scores: dict[str, Score]
) -> None:
    things, matched = _ends(gold, found, pairs)
    for name in {name for name, _ in used} - {"same_as"}:
        heads = {kind for other, head in used if other == name for kind in head.split("|")}
        truth, refused, undecided = (
            {(things[r["head"]], things[r["tail"]]) for r in gold.get(key, []) if r["type"] == name}
            for key in ("relations", "rejected_relations", "ignore_relations")
        )
        said = set()
        for link in (r for r in found["relations"] if r["type"] in name.split("|")):
            head, tail = (found["entities"][link[end]] for end in ("head", "tail"))
            pair = matched[link["head"]], matched[link["tail"]]
            judged = pair not in undecided and links_all(gold, link["type"], head["type"], tail["type"])
            if head["type"] in heads and not (ignored(gold, head) or ignored(gold, tail)):
                said |= {pair} if judged or pair in truth or pair in refused else set()
        scores["relation all"].count(truth, said)
        scores[f"relation {'date' if '|' in name else name}"].count(truth, said)


def _frames(gold: Document, found: Document, pairs: dict[int, int], scores: dict[str, Score]) -> None:
    truth, said = (
        {
            (ends[frame["drug"]], frozenset(ends[part] for part in frame["attributes"]))
            for frame in document.get("frames", [])
            if not any(ignored(gold, document["entities"][each]) for each in (frame["drug"], *frame["attributes"]))
        }
        for document, ends in zip((gold, found), _ends(gold, found, pairs), strict=True)
    )
    scores["whole frames"].count(truth, said)


def _bleeding(gold: Document, found: Document, pairs: dict[int, int], scores: dict[str, Score]) -> None:
    sides = []
    for document, ends in zip((gold, found), _ends(gold, found, pairs), strict=True):
        entities, facts = document["entities"], defaultdict[str, set[Hashable]](set)
        facts["event"] = {ends[i] for i, entity in enumerate(entities) if entity.get("bleeding")}
        for relation in document.get("relations", []):
            bleed, other = (relation["head"], relation["tail"])[:: 1 if relation["type"] == "caused_by" else -1]
            if entities[bleed].get("bleeding"):
                name = entities[other]["type"] if relation["type"] == "attribute_of" else relation["type"]
                facts[name].add((ends[bleed], ends[other]))
        sides.append(facts)
    for name in ("event", "body_site", "severity", "caused_by", "evidence_of", "alternative_cause_of"):
        scores[f"bleeding {name}"].count(sides[0][name], sides[1][name])
