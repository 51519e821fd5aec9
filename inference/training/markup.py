"""Reads the inline markup of `docs/reference/labelling.md` into the scheme's JSON format."""

import re
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from inference import scheme
from inference.analysis import Document

LINKS = {
    "of": "attribute_of",
    "by": "caused_by",
    "for": "indication_of",
    "start": "start_of",
    "stop": "stop_of",
    "at": "ongoing_at",
    "increase": "increase_of",
    "decrease": "decrease_of",
    "alt": "alternative_cause_of",
    "evidence": "evidence_of",
    "same": "same_as",
}
MARK = re.compile(r"\[(?P<words>[^\[\]{}|]+)\|(?P<tag>[^\[\]{}|]+)\]|\{(?P<category>\w+)\||\}")


class MarkupError(ValueError):
    """A report that does not follow the markup."""


def read(path: Path) -> list[Document]:
    """Every report of a file. One error names all the faulty ones."""
    documents, faults = [], []
    for block in re.split(r"^# (?=(?:en|fr|ko)-)", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        header, _, body = block.partition("\n")
        name, *outcomes = header.split()
        try:
            if unknown := set(outcomes) - set(scheme.OUTCOMES):
                raise MarkupError(f"unknown outcome {sorted(unknown)}")
            stated = {outcome: outcome in outcomes for outcome in scheme.OUTCOMES}
            documents.append({"id": name, "lang": name[:2], **parse(body.strip()), "outcomes": stated})
        except MarkupError as error:
            faults.append(f"{path.name}, {name}: {error}")
    if faults:
        raise MarkupError("\n".join(faults))
    return documents


def parse(marked: str) -> Document:
    """The text, entities, relations and frames of one marked-up narrative."""
    text, position = "", 0
    entities: list[Document] = []
    sentences: list[Document] = []
    names: dict[str, int] = {}
    links: list[tuple[int, str]] = []
    for mark in MARK.finditer(marked):
        text += marked[position : mark.start()]
        position = mark.end()
        if mark["words"]:
            first, *words = mark["tag"].split()
            kind, _, name = first.partition("#")
            if name and names.setdefault(name, len(entities)) != len(entities):
                raise MarkupError(f"#{name} names two spans")
            if mark["words"] != mark["words"].strip():
                raise MarkupError(f"{mark[0]} starts or ends with a space")
            links += [(len(entities), word) for word in words if ":" in word]
            labels = _labels(kind, [word for word in words if ":" not in word], mark[0])
            entities.append({"start": len(text), "end": len(text) + len(mark["words"]), "type": kind, **labels})
            text += mark["words"]
        elif mark["category"]:
            if mark["category"] not in scheme.CATEGORIES:
                raise MarkupError(f"unknown causality category {mark['category']}")
            sentences.append({"start": len(text), "type": "causality", "value": mark["category"]})
        elif sentences and "end" not in sentences[-1]:
            sentences[-1]["end"] = len(text)
        else:
            raise MarkupError("} closes nothing")
    text += marked[position:]
    if stray := re.search(r".{0,25}[\[\]{}].{0,25}", text):
        raise MarkupError(f"stray bracket in '{stray[0]}'")
    if any("end" not in sentence for sentence in sentences):
        raise MarkupError("a causality sentence is not closed")
    return {"text": text, "entities": entities + sentences, **_relations(text, entities, names, links)}


def _labels(kind: str, words: list[str], mark: str) -> Document:
    if kind not in scheme.TYPES:
        raise MarkupError(f"unknown type in {mark}")
    labels: Document = {}
    for key, types, values in scheme.LABELS:
        if kind not in types:
            continue
        if values == (False, True):
            labels[key] = key in words
        elif chosen := [value for value in values if value in words]:
            labels[key] = chosen[0]
        elif key in ("assertion", "kind"):
            labels[key] = values[0]
        elif key == "value" or labels["assertion"] == "occurred":
            raise MarkupError(f"{mark} needs one of {', '.join(map(str, values))}")
    if unused := set(words) - {*labels, *labels.values()}:
        raise MarkupError(f"{mark} cannot be {', '.join(sorted(unused))}")
    return labels


def _relations(text: str, entities: list[Document], names: dict[str, int], links: list[tuple[int, str]]) -> Document:
    relations: set[tuple[str, int, int]] = set()
    frames: dict[tuple[int, str], set[int]] = defaultdict(set)
    for head, link in links:
        word, _, targets = link.partition(":")
        source = entities[head]
        for target in targets.split(","):
            name, _, frame = target.partition("/")
            where = f"'{text[source['start'] : source['end']]}' {word}:{name}"
            if word not in LINKS or names.get(name, head) == head:
                raise MarkupError(f"{where} is an unknown link, or leads to no other span")
            tail = names[name]
            if not scheme.may_link(LINKS[word], source["type"], entities[tail]["type"]):
                raise MarkupError(f"{where} may not link {source['type']} to {entities[tail]['type']}")
            relations.add((LINKS[word], head, tail))
            if entities[tail]["type"] == "drug" and source["type"] in scheme.FRAME_PARTS:
                frames[tail, frame or "1"].add(head)
    for parts in frames.values():
        relations.update(("same_frame", later, earlier) for earlier, later in combinations(sorted(parts), 2))
    return {
        "relations": [{"type": kind, "head": head, "tail": tail} for kind, head, tail in sorted(relations)],
        "frames": [{"drug": drug, "attributes": sorted(parts)} for (drug, _), parts in sorted(frames.items())],
    }


if __name__ == "__main__":
    try:
        for argument in sys.argv[1:]:
            print(f"{argument}: {len(read(Path(argument)))} reports")
    except MarkupError as fault:
        sys.exit(str(fault))
