"""Reads a folder of .txt and .ann files. Nothing is returned unless all of it can be read."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from app.brat import document
from app.brat.mapping import TYPES, Mapping
from app.brat.standoff import EXTRAS, parse, text_of
from app.errors import UserError
from inference import scheme
from inference.analyser import LONGEST_TEXT
from inference.analysis import Entity, Relation
from inference.frames import build_frames
from resources.translations import formats, tr

_MOST_FAULTS = 30


class Extras(msgspec.Struct, omit_defaults=True):
    id: str | int | None = None
    lang: str | None = None
    group: str | None = None
    complete: list[str] | None = None
    complete_relations: list[str] | None = None
    outcomes: dict[str, bool] | None = None


@dataclass(frozen=True)
class Corpus:
    documents: list[dict[str, Any]]
    warnings: list[str]


def read(folder: Path, mapping: Mapping) -> Corpus:
    documents, warnings, counts = [], [], Counter[str]()
    faults: dict[str, list[str]] = defaultdict(list)
    for stem, files in _files(folder).items():
        if ".txt" not in files:
            faults[tr("Its .txt file is missing. Put it beside this one.")].append(str(files[".ann"]))
            continue
        standoff = parse(text_of(files[".ann"])) if ".ann" in files else None
        # brat makes an empty .ann file for each text that it is shown, so that is no sign that anyone has read it.
        if standoff is None or not (standoff.spans or standoff.faults or EXTRAS in files):
            warnings.append(tr("{file} is left out, since it has no annotations.", file=files[".txt"]))
            continue
        text = text_of(files[".txt"]).removeprefix("\ufeff")
        if len(text) > LONGEST_TEXT:
            raise UserError(
                tr(
                    "{file} has more than {limit} characters. Split it.",
                    file=files[".txt"],
                    limit=formats.number(LONGEST_TEXT),
                )
            )
        remarks = document.Diagnostics(standoff.faults, counts=counts)
        group = hashlib.sha256(" ".join(text.casefold().split()).encode()).hexdigest()[:16]
        labels = document.to_document(text, standoff, mapping, remarks)
        documents.append({"id": stem, "group": group, **labels, **_extras(files.get(EXTRAS))})
        warnings += [
            tr("{origin}: {cause}", origin=_line(files[".ann"], line), cause=cause) for line, cause in remarks.warnings
        ]
        for line, message in sorted(remarks.faults):
            faults[message].append(_line(files[".ann"], line))
    if faults:
        raise UserError(_error_message(faults))
    if not documents:
        raise UserError(
            tr("{folder} holds no .txt file with annotations in an .ann file of the same name.", folder=folder)
        )
    _declare_complete_types(documents, mapping)
    return Corpus(documents, document.losses(counts) + warnings)


def _files(folder: Path) -> dict[str, dict[str, Path]]:
    """Each document's files by their suffix. Hidden ones are brat's locks and macOS's copies."""
    if not folder.is_dir():
        raise UserError(tr("There is no folder {folder}.", folder=folder))
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        for suffix in (".txt", ".ann", EXTRAS):
            if path.name.lower().endswith(suffix) and path.is_file() and not any(p[0] == "." for p in inside.parts):
                found[inside.as_posix()[: -len(suffix)]][suffix] = path
    return {stem: files for stem, files in found.items() if files.keys() != {EXTRAS}}


def _extras(path: Path | None) -> dict[str, Any]:
    try:
        extras = msgspec.json.decode(text_of(path).removeprefix("\ufeff"), type=Extras) if path else Extras()
    except msgspec.DecodeError as error:
        raise UserError(
            tr("{path} is not valid ({cause}). Export it again, or delete it.", path=path, cause=error)
        ) from error
    return dict(msgspec.to_builtins(extras))


def _line(path: Path, number: int) -> str:
    return tr("{path}, line {number}", path=path, number=number)


def _error_message(faults: dict[str, list[str]]) -> str:
    lines = [
        tr("{origin} (and {count} more): {cause}", origin=places[0], count=formats.number(len(places) - 1), cause=cause)
        if len(places) > 1
        else tr("{origin}: {cause}", origin=places[0], cause=cause)
        for cause, places in faults.items()
    ]
    more = [tr("… and {count} more.", count=formats.number(len(lines) - _MOST_FAULTS))] * (len(lines) > _MOST_FAULTS)
    return "\n".join([*lines[:_MOST_FAULTS], *more, tr("Nothing was imported.")])


def _declare_complete_types(documents: list[dict[str, Any]], mapping: Mapping) -> None:
    """A type that a corpus never uses is not absent from its texts: nobody looked for it."""
    used = {kind for each in documents for entity in each["entities"] for kind in entity["type"].split("|")}
    types = [name for name in TYPES if name in (used if mapping.complete is None else mapping.complete)]
    relations = mapping.complete_relations
    if relations is None:
        relations = sorted({kind for each in documents for kind in _kinds_of_link(each)})
    for each in documents:
        each.setdefault("complete", types)
        each.setdefault("complete_relations", relations)
        if "same_frame" in each["complete_relations"]:
            entities = [Entity(e["start"], e["end"], e["type"], "reviewer") for e in each["entities"]]
            frames = build_frames(entities, (Relation(**link, source="reviewer") for link in each["relations"]))
            each["frames"] = [{"drug": frame.drug, "attributes": list(frame.attributes)} for frame in frames]


def _kinds_of_link(labelled: dict[str, Any]) -> Iterator[str]:
    """With the types at their ends: a corpus that links a severity to its finding may not link a dose to its drug."""
    for link in labelled["relations"]:
        parts = (link, labelled["entities"][link["head"]], labelled["entities"][link["tail"]])
        for kind in product(*(part["type"].split("|") for part in parts)):
            if scheme.may_link(*kind):
                yield kind[0] if kind[0] == "same_frame" else ":".join(kind)
