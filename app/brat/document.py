"""One annotated text in the scheme's terms, where a span is unbroken and no two spans overlap."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from app.brat import offsets
from app.brat.mapping import DROP, IGNORE, RANGES, RELATION_LISTS, Mapping, labels_of
from app.brat.standoff import Link, Range, Standoff
from inference import scheme
from resources.translations import tr, tr_plural

Entity = dict[str, Any]
_ENTRIES = {"entities": '"drug"', "attributes": '{ assertion = "negated" }', "relations": '"attribute_of"'}


@dataclass
class Diagnostics:
    """What is wrong with one .ann file, by line, and what of it the scheme cannot hold."""

    faults: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def unknown(self, line: int, table: str, name: str) -> None:
        entry = f'`"{name}" = {_ENTRIES[table]}`'
        fault = tr(
            'The label {name} is unknown. Under [{table}] in a mapping, write {entry} with what it means, or "{drop}".',
            name=name,
            table=table,
            entry=entry,
            drop=DROP,
        )
        self.faults.append((line, fault))


def losses(counts: Counter[str]) -> list[str]:
    """The `counts` of a whole corpus in words."""
    said = {
        "broken": tr_plural(
            "{n} span with other words inside it carries no label.",
            "{n} spans with other words inside them carry no label.",
            counts["broken"],
        ),
        "overlapping": tr_plural(
            "{n} span that overlaps a shorter one carries no label.",
            "{n} spans that overlap a shorter one carry no label.",
            counts["overlapping"],
        ),
        "unlinked": tr_plural(
            "{n} relation is left out with one of its spans.",
            "{n} relations are left out with one of their spans.",
            counts["unlinked"],
        ),
    }
    return [said[kind] for kind in counts]


def to_document(text: str, standoff: Standoff, mapping: Mapping, remarks: Diagnostics) -> dict[str, Any]:
    ranges: dict[str, list[Range]] = {key: [] for key in RANGES.values()}
    marked = _spans(text, standoff, mapping, ranges, remarks)
    _describe(marked, standoff, mapping, remarks)
    entities, index = _flattened(text, marked, ranges, remarks)
    for entity in entities:
        carried = labels_of(entity["type"])
        for key, value in mapping.defaults.items():
            if value in carried.get(key, ()):
                entity.setdefault(key, value)
    return {
        "text": text,
        "entities": entities,
        **_relations(entities, index, standoff, mapping, remarks),
        **{key: _joined(text, found, entities if key == IGNORE else []) for key, found in ranges.items()},
    }


def _spans(
    text: str, standoff: Standoff, mapping: Mapping, ranges: dict[str, list[Range]], remarks: Diagnostics
) -> dict[str, Entity]:
    marked = {}
    places = offsets.locate_spans(text, list(standoff.spans.values()))
    for (name, span), fragments in zip(standoff.spans.items(), places, strict=True):
        if (rule := mapping.entity(span.name)) is None:
            remarks.unknown(span.line, "entities", span.name)
        elif rule["type"] == DROP:
            continue
        elif fragments is None:
            remarks.faults.append(
                (
                    span.line,
                    tr("{name} does not match the text. {advice}", name=name, advice=offsets.offset_hint(text, span)),
                )
            )
        elif pieces := _pieces(text, fragments):
            kind = str(rule["type"])
            if kind in ranges:
                ranges[kind] += pieces
            elif len(pieces) > 1:
                ranges[_unknown_for(kind)] += pieces
                remarks.counts["broken"] += 1
            else:
                marked[name] = {"start": pieces[0][0], "end": pieces[0][1], **rule}
    return marked


def _unknown_for(kind: str) -> str:
    return "ignore_causality" if kind == "causality" else IGNORE


def _pieces(text: str, fragments: list[Range]) -> list[Range]:
    """Without spaces at their ends. brat breaks a span at each line's end, and that is mended here."""
    pieces: list[Range] = []
    for start, end in sorted(fragments):
        if words := text[start:end].strip():
            start = text.index(words, start)
            end = start + len(words)
            if pieces and not text[pieces[-1][1] : start].strip():
                start, end = pieces[-1][0], max(end, pieces.pop()[1])
            pieces.append((start, end))
    return pieces


def _span_named(name: str, line: int, standoff: Standoff, remarks: Diagnostics) -> str:
    name = standoff.triggers.get(name, name)
    if name not in standoff.spans:
        remarks.faults.append(
            (line, tr("There is no span {name} in this file. Correct the id, or delete the line.", name=name))
        )
    return name


def _describe(marked: dict[str, Entity], standoff: Standoff, mapping: Mapping, remarks: Diagnostics) -> None:
    for each in standoff.attributes:
        labels = mapping.attribute(each.name, each.value)
        if labels is None:
            remarks.unknown(each.line, "attributes", "=".join(filter(None, (each.name, each.value))))
        elif labels and (entity := marked.get(_span_named(each.target, each.line, standoff, remarks))):
            carried = labels_of(entity["type"])
            fitting = {key: value for key, value in labels.items() if value in carried.get(key, ())}
            entity |= fitting
            if not fitting:
                remarks.warnings.append(
                    (
                        each.line,
                        tr("{name} is left out, since no {kind} carries it.", name=each.name, kind=entity["type"]),
                    )
                )


def _flattened(
    text: str, marked: dict[str, Entity], ranges: dict[str, list[Range]], remarks: Diagnostics
) -> tuple[list[Entity], dict[str, int]]:
    """Equal spans become one. Of others that overlap, the shortest stays and the rest of the longer is unknown."""
    places = {name: (each["start"], -each["end"], each["type"] == "causality") for name, each in marked.items()}
    kept: dict[tuple[int, int, bool], Entity] = {}
    taken = {sentence: bytearray(len(text)) for sentence in (False, True)}
    for name, entity in sorted(marked.items(), key=lambda pair: (pair[1]["end"] - pair[1]["start"], pair[1]["start"])):
        place, start, end = places[name], entity["start"], entity["end"]
        if place in kept:
            kept[place] = _merged(kept[place], entity)
        elif taken[place[2]].find(1, start, end) < 0:
            kept[place] = entity
            taken[place[2]][start:end] = b"\1" * (end - start)
        else:
            ranges[_unknown_for(entity["type"])].append((start, end))
            remarks.counts["overlapping"] += 1
    order = {place: position for position, place in enumerate(sorted(kept))}
    return [kept[place] for place in order], {name: order[place] for name, place in places.items() if place in order}


def _merged(one: Entity, other: Entity) -> Entity:
    """The types that both allow, or else either's. A label on which they differ is unknown."""
    first, second = (set(each["type"].split("|")) for each in (one, other))
    kind = "|".join(sorted(first & second or first | second))
    agreed = {key: value for key, value in (one | other).items() if one.get(key, value) == value}
    return {"start": one["start"], "end": one["end"], "type": kind} | {
        key: agreed[key] for key in labels_of(kind) if key in agreed
    }


def _relations(
    entities: list[Entity], index: dict[str, int], standoff: Standoff, mapping: Mapping, remarks: Diagnostics
) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, set[tuple[str, int, int]]] = {key: set() for key in RELATION_LISTS}
    for link in standoff.links:
        if (rule := mapping.relation(link.name)) is None:
            remarks.unknown(link.line, "relations", link.name)
        elif rule[1] != DROP:
            ends = [index.get(_span_named(end, link.line, standoff, remarks)) for end in (link.first, link.second)]
            if ends[0] is None or ends[1] is None:
                remarks.counts["unlinked"] += 1
            elif ends[0] != ends[1] and (pair := _directed(rule[1], ends[0], ends[1], entities, link, remarks)):
                found[rule[0]].add((rule[1], *pair))
    return {
        key: [{"type": kind, "head": head, "tail": tail} for kind, head, tail in sorted(links)]
        for key, links in found.items()
    }


def _directed(
    kind: str, one: int, other: int, entities: list[Entity], link: Link, remarks: Diagnostics
) -> Range | None:
    """The types say which end is the head, however the corpus orders them. Between equals it is the later."""
    for head, tail in (max(one, other), min(one, other)), (min(one, other), max(one, other)):
        options = product(*(each.split("|") for each in (kind, entities[head]["type"], entities[tail]["type"])))
        if any(scheme.may_link(*option) for option in options):
            return head, tail
    first, second = (entities[end]["type"] for end in (one, other))
    remarks.warnings.append(
        (
            link.line,
            tr(
                "{name} is left out, since {kind} does not join {first} and {second}.",
                name=link.name,
                kind=kind,
                first=first,
                second=second,
            ),
        )
    )
    return None


def _joined(text: str, ranges: list[Range], entities: list[Entity]) -> list[list[int]]:
    """In order, with no overlap, and clear of these entities."""
    covered = bytearray(len(text))
    for start, end in ranges:
        covered[start:end] = b"\1" * (end - start)
    for entity in entities:
        if entity["type"] != "causality":
            covered[entity["start"] : entity["end"]] = bytes(entity["end"] - entity["start"])
    return [list(piece) for run in re.finditer(b"\1+", covered) for piece in _pieces(text, [run.span()])]
