"""Adds the particulars to a report's spans, and lets its headings and signatures settle the others."""

import re

from inference.analysis import Entity, Extraction, among
from inference.frames import build_frames
from inference.particulars.fields import BIRTH_DATE, value_of
from inference.particulars.heading_scope import HeadingScope
from inference.particulars.patterns import Range, plain
from inference.particulars.report import of_patient, of_report
from inference.particulars.reporter import People
from inference.particulars.subjects import subjects
from inference.scheme import DRUG_ATTRIBUTES, PARTICULAR
from inference.values import rules

_EMPTY, _TICKED = r"(?:[☐□]|\[ ?\]|\( \))", r"(?:[☒☑■✓✔]|\[[xX]\]|\([xX]\))"
_BOX = re.compile(f"{_EMPTY}|{_TICKED}")
_BOXED_LINE = re.compile(r"^[^\n]*$", re.MULTILINE)
_LEADING = re.compile(rf"{_EMPTY}(?:(?!{_TICKED})[^\n])*|{_TICKED}")
_TRAILING = re.compile(rf"(?:(?!{_TICKED})[^\n:]){{0,200}}{_EMPTY}|{_TICKED}")
_MISREAD = (*DRUG_ATTRIBUTES, "date", "test_name", "test_result", "procedure", "body_site", "severity")
_LABEL_GAP = len(" : ")


def with_particulars(text: str, found: Extraction) -> Extraction:
    particulars, signatures = read(text)
    if not any(each.type == "age" and each.value for each in found.entities):
        particulars += _age_and_sex(text)
    governed = HeadingScope(text, found)
    governed.settle_headings()
    own_words = [each for each in particulars if each.fills != "report.literature"]
    governed.set_aside(signatures, [(each.start, each.end) for each in own_words])
    kept = [at for at, entity in enumerate(governed.entities) if not any(_replaces(p, entity) for p in own_words)]
    entities = (*(governed.entities[at] for at in kept), *particulars)
    relations = tuple(among(governed.relations, kept))
    return Extraction(entities, relations, build_frames(entities, relations), found.look_first)


def _age_and_sex(text: str) -> list[Entity]:
    """The tagger reads "72F" as one word, and takes it for a weight or for nothing."""
    return [
        Entity(*match.span(kind), kind, rule.name, assertion="occurred")
        for rule, match in rules.matches("age_and_sex", text, "anywhere")
        for kind in ("age", "sex")
    ]


def _replaces(particular: Entity, entity: Entity) -> bool:
    """A birth date starts no drug, a record number is no lot, and the label before either is no test."""
    if entity.type == "test_name" and 0 <= particular.start - entity.end <= _LABEL_GAP:
        return particular.fills in (BIRTH_DATE, "patient.record_number")
    overlaps = entity.start < particular.end and particular.start < entity.end
    return overlaps and (entity.layer == particular.layer or entity.type in _MISREAD)


def read(text: str) -> tuple[list[Entity], list[Range]]:
    """The particulars in the text's order, and where its signatures lie."""
    seen = plain(text)
    ticked = _BOXED_LINE.sub(_only_ticked, seen.text) if _BOX.search(seen.text) else seen.text
    people = People(ticked)
    found = [*people.reporter(), *of_report(ticked)]
    # Where there are several people, nothing says whose an identifier is.
    if not subjects(text):
        others = [*people.labelled, *people.signatures]
        found += [p for p in of_patient(ticked) if not any(each.start <= p.start < each.end for each in others)]
    entities: list[Entity] = []
    for each in sorted(found, key=lambda each: each.start):
        start, end = seen.original(each.start, each.end)
        if each.field == BIRTH_DATE:
            entities.append(Entity(start, end, "date", each.rule, fills=each.field))
        elif not entities or entities[-1].end <= start:
            value = value_of(each.field, text[start:end])
            entities.append(Entity(start, end, PARTICULAR, each.rule, value=value, fills=each.field))
    return entities, [seen.original(each.start, each.end) for each in people.signatures if each.start < each.end]


def _only_ticked(line: re.Match[str]) -> str:
    """The line with its boxes blanked, and the options whose boxes are empty."""
    boxes = list(_BOX.finditer(line[0]))
    if not boxes:
        return line[0]
    options = _LEADING if line[0][boxes[-1].end() :].strip() else _TRAILING
    return options.sub(lambda option: " " * len(option[0]), line[0])
