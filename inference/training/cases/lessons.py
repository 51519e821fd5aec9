"""Turns an answered report into one training passage, on the spans that a pack finds in it."""

from dataclasses import replace

import msgspec

from inference import scheme
from inference.analysis import Document, Entity, Extraction, among
from inference.coding.model import CodingModel
from inference.deciding.nodes import nodes
from inference.encoder.tokens import Tokens
from inference.training import passages
from inference.training.cases import targets, wordings
from inference.training.cases.loss import Lesson
from inference.values import with_values

# A span below this score teaches the tagger nothing, either way.
LEAST_TO_TEACH = 0.7


def passage(document: Document, tokens: Tokens, found: Extraction, coding: CodingModel) -> passages.Passage:
    """It teaches the answer, and the report's spans. Where it has none, the pack's own keep those from fading."""
    text = document["text"]
    entities = with_values(text, found.entities, found.relations, document.get("lang"), document.get("date_order"))
    inputs = nodes(text, tokens, entities, found.relations, coding)
    labels = document if "entities" in document else _as_labels(document, found)
    (whole,) = passages.cut(labels, tokens, lambda: len(tokens), longest=len(tokens))
    return replace(whole, case=Lesson(inputs, targets.targets(document, tokens, entities, inputs.borders)))


def _as_labels(document: Document, found: Extraction) -> Document:
    """The pack's spans as the answer corrects them: it adds what was missed, and settles types and roles."""
    text = document["text"]
    places = wordings.places(text, wordings.things(document["answer"]))
    named = wordings.anchored(found.entities, places)
    labels = [_label(entity, named[at].thing if at in named else None) for at, entity in enumerate(found.entities)]
    unsure = [at for at, e in enumerate(found.entities) if (e.score or 1) < LEAST_TO_TEACH and at not in named]
    taken = [(entity.start, entity.end) for entity in found.entities if entity.type != "causality"]
    ignored = []
    for place in sorted(places, key=lambda place: place.rank):
        if not any(start < place.end and place.start < end for start, end in taken):
            taken.append((place.start, place.end))
            if place.thing.parts and len(text[place.start : place.end].split()) <= 4:
                kind = "drug" if place.thing.is_drug else "ade|disease"
                labels.append({"start": place.start, "end": place.end, "type": kind})
            else:
                ignored.append([place.start, place.end])
    kept = [at for at in range(len(labels)) if at not in unsure]
    relations = [
        {"type": link.type, "head": link.head, "tail": link.tail, "unsure": (link.score or 1) < LEAST_TO_TEACH}
        for link in among(found.relations, kept)
    ]
    return {
        "corpus": "answered",
        "text": text,
        "entities": [labels[at] for at in kept],
        "ignore": ignored + [[found.entities[at].start, found.entities[at].end] for at in unsure],
        "relations": [link for link in relations if not link["unsure"]],
        "ignore_relations": [link for link in relations if link["unsure"]],
        "complete": [*scheme.TYPES, "causality"],
        "complete_relations": list(scheme.RELATIONS),
    }


def _label(entity: Entity, thing: wordings.Thing | None) -> Document:
    label: Document = msgspec.to_builtins(entity) | {"bleeding": entity.bleeding, "uncertain": entity.uncertain}
    parts = thing.parts if thing else set()
    if entity.type in scheme.FINDINGS:
        kinds = {"disease" if part == "history" else "ade" for part in parts}
        label["type"] = "|".join(sorted(kinds or scheme.FINDINGS))
    elif entity.type == "drug" and thing and thing.is_drug:
        label["role"] = "|".join([*parts, *["interacting"] * ("suspect" in parts)])
    return label
