"""Writes documents as a folder that brat can open."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from app.brat.mapping import RANGES, RELATION_LISTS, TYPES, Mapping, labels_of, own_name
from app.brat.reader import Extras
from app.brat.standoff import EXTRAS, Range
from app.errors import UserError, system_cause
from inference import evaluation, scheme
from inference.analysis import Document
from resources.translations import tr

# A line without the spaces at its ends. brat's server cuts its files wherever Python does.
_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


class _Link(msgspec.Struct):
    type: str
    head: int
    tail: int


class _Partial(msgspec.Struct):
    """The keys that `evaluation.fault` leaves unchecked."""

    ignore_causality: list[Range] = []
    background: list[Range] = []
    rejected_relations: list[_Link] = []
    ignore_relations: list[_Link] = []


def write(documents: Iterable[Document], folder: Path, mapping: Mapping) -> tuple[int, Counter[str]]:
    """Returns how many were written, and the labels that the mapping has no name for. The folder appears whole."""
    left_out: Counter[str] = Counter()
    stems: set[str] = set()
    used: set[tuple[str, str]] = set()
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(
                tr(
                    "{folder} is not an empty folder. Choose a new one, so that no annotation is overwritten.",
                    folder=folder,
                )
            )
        folder = folder.resolve()
        with TemporaryDirectory(dir=folder.parent, prefix=".caselight-") as scratch:
            made = Path(scratch) / "corpus"
            made.mkdir(mode=0o700)  # it holds patients' words
            for document in documents:
                extras = _checked(document)
                annotations, lost = _annotations(document, mapping)
                left_out.update(lost)
                # What was left out is no longer marked everywhere.
                gone = {kind for each in lost for kind in each.split("|")}
                for key in ("complete", "complete_relations"):
                    if stated := getattr(extras, key):
                        setattr(extras, key, [name for name in stated if gone.isdisjoint(name.split(":"))])
                stem = _stem(str(document["id"]), stems)
                (made / f"{stem}.txt").write_bytes(document["text"].encode())
                (made / f"{stem}.ann").write_bytes(annotations.encode())
                (made / f"{stem}{EXTRAS}").write_bytes(msgspec.json.encode(extras) + b"\n")
                used |= set(re.findall(r"^([TR])\d+\t(\S+)", annotations, re.MULTILINE))
            (made / "annotation.conf").write_bytes(_configuration(mapping, used).encode())
            if folder.exists():
                folder.rmdir()
            made.rename(folder)
    except OSError as error:
        raise UserError(tr("{folder} cannot be written: {cause}.", folder=folder, cause=system_cause(error))) from error
    return len(stems), left_out


def _checked(document: Document) -> Extras:
    """An outcome that is a model's prediction is no label, and stays behind."""
    if fault := evaluation.fault(document):
        raise UserError(tr("Nothing was written: {fault}", fault=fault))
    name = document["id"]
    outcomes = {name: held for name, held in (document.get("outcomes") or {}).items() if isinstance(held, bool)}
    try:
        partial = msgspec.convert(document, _Partial)
        extras = msgspec.convert(document | {"outcomes": outcomes if "outcomes" in document else None}, Extras)
    except msgspec.ValidationError as error:
        raise UserError(
            tr("Nothing was written: document {name} is not in the format ({cause}).", name=name, cause=error)
        ) from error
    entities = document.get("entities", [])
    links = (*partial.rejected_relations, *partial.ignore_relations)
    if not all(0 <= end < len(entities) for link in links for end in (link.head, link.tail)):
        raise UserError(tr("Nothing was written: document {name} links an entity that it does not have.", name=name))
    for keys, known in ((["entities"], TYPES), (RELATION_LISTS, scheme.RELATIONS)):
        kinds = {kind for key in keys for item in document.get(key, []) for kind in item["type"].split("|")}
        if unknown := kinds - set(known):
            raise UserError(
                tr("Nothing was written: document {name} has the unknown type {kind}.", name=name, kind=min(unknown))
            )
    return extras


def _stem(name: str, taken: set[str]) -> str:
    """A file's name on any system, whatever the id. The id itself is kept in the extras."""
    plain = re.sub(r"[^\w-]+", "_", name)[:60] or "_"
    options = (plain + f"-{number}" * (number > 1) for number in count(1))
    stem = next(each for each in options if each.casefold() not in taken and not _RESERVED.fullmatch(each))
    taken.add(stem.casefold())
    return stem


def _annotations(document: Document, mapping: Mapping) -> tuple[str, list[str]]:
    text, entities = document["text"], document.get("entities", [])
    lines: dict[str, list[str]] = {"T": [], "A": [], "R": []}
    lost: list[str] = []

    def add(kind: str, line: str) -> str:
        name = f"{kind}{len(lines[kind]) + 1}"
        lines[kind].append(f"{name}\t{line}\n")
        return name

    def span(name: str, start: int, end: int) -> str | None:
        parts = list(_LINE.finditer(text, start, end))
        places = ";".join(f"{part.start()} {part.end()}" for part in parts)
        return add("T", f"{name} {places}\t{' '.join(part[0] for part in parts)}") if parts else None

    names, ids = [mapping.entity_name(entity) or "" for entity in entities], {}
    for position, (name, entity) in enumerate(zip(names, entities, strict=True)):
        if name and (made := span(name, entity["start"], entity["end"])):
            ids[position] = made
            for attribute in _attributes(entity, name, mapping, lost):
                label, _, value = attribute.partition("=")
                add("A", f"{label} {made} {value}".rstrip())
        else:
            lost.append(entity["type"])
    for name, key in RANGES.items():
        for start, end in document.get(key, []):
            span(name, start, end)
    for key, prefix in RELATION_LISTS.items():
        for link in document.get(key, []):
            kind, ends = link["type"], [link["head"], link["tail"]]
            if not all(end in ids for end in ends):
                continue
            found = (
                (prefix + own_name(kind), False) if prefix else mapping.relation_name(kind, *(names[e] for e in ends))
            )
            if found:
                first, second = ends[::-1] if found[1] else ends
                add("R", f"{found[0]} Arg1:{ids[first]} Arg2:{ids[second]}")
            else:
                lost.append(kind)
    return "".join(line for each in lines.values() for line in each), lost


def _attributes(entity: Document, name: str, mapping: Mapping, lost: list[str]) -> list[str]:
    """Those that say what the span's name and the defaults do not."""
    carried = {key: entity[key] for key, values in labels_of(entity["type"]).items() if entity.get(key) in values}
    implied = mapping.defaults | mapping.entities.get(name, {})
    unsaid = {key: value for key, value in carried.items() if implied.get(key) != value}
    chosen = []
    for attribute, labels in mapping.attribute_names().items():
        if labels.items() <= carried.items() and labels.keys() & unsaid.keys():
            chosen.append(attribute)
            unsaid = {key: value for key, value in unsaid.items() if key not in labels}
    lost += unsaid
    return chosen


def _configuration(mapping: Mapping, used: set[tuple[str, str]]) -> str:
    """brat offers only the labels that this file lists."""
    entities = [*(mapping.entities or TYPES), *RANGES, *sorted(name for kind, name in used if kind == "T")]
    relations = [*(mapping.relations if mapping.entities else scheme.RELATIONS)]
    relations += sorted(name for kind, name in used if kind == "R")
    values: dict[str, list[str]] = defaultdict(list)
    for name, _, value in (each.partition("=") for each in mapping.attribute_names()):
        values[name] += filter(None, [value])
    lines = [
        "[entities]",
        *dict.fromkeys(entities),
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        *(f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in dict.fromkeys(relations)),
        "[events]",
        "[attributes]",
        *(f"{name}\tArg:<ENTITY>" + f", Value:{'|'.join(each)}" * bool(each) for name, each in values.items()),
    ]
    return "\n".join(lines) + "\n"
