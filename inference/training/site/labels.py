"""Checks a source's labels, and works out what their absence means."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product

from inference import evaluation, scheme
from inference.analysis import Document
from inference.evaluation import types_of
from inference.training import TrainingError

# Every pair of a document's spans is held in memory.
MOST_SPANS = 3000
_TYPES = (*scheme.TYPES, "causality")
_LABELS = (*scheme.LABELS, ("value", ("causality",), scheme.CATEGORIES))
# A corpus often writes these labels only where they differ from the usual.
_USUAL: dict[str, str | bool] = {"assertion": "occurred", "bleeding": False, "uncertain": False}


def prepared(
    documents: Iterable[Document], source: str = "The documents", tell: Callable[[str], None] = lambda line: None
) -> list[Document]:
    """The documents of one file or workspace, ready to train on.

    One that does not say what it marks everywhere is taken to mark what its source uses anywhere, and nothing else.
    """
    given = [_without_nulls(document) for document in documents if document["text"].strip()]
    for document in given:
        if fault := evaluation.fault(document) or next(_wrong_labels(document), None):
            raise TrainingError(f"{source}: {fault}")
    given = [_with_frames_as_links(document) for document in given]
    links = Counter((link["type"], _is_allowed(d, link)) for d in given for link in d.get("relations", []))
    for (name, allowed), count in links.items():
        if not allowed and count > links[name, True]:
            raise TrainingError(
                f'{source}: most "{name}" relations join types that the scheme does not let it join. '
                "Are head and tail the right way round?"
            )
        if not allowed:
            tell(f'{source}: {count:,} "{name}" relations join types that the scheme does not, and teach nothing.')
    types = sorted({kind for d in given for entity in d.get("entities", []) for kind in types_of(entity)})
    if types and any("entities" in document and "complete" not in document for document in given):
        tell(f"{source} is taken to mark every {', '.join(types)}. If it marks only some everywhere, use --complete.")
    relations = sorted({key for document in given for key in _relations_used(document)})
    entities = [entity for document in given for entity in document.get("entities", [])]
    written = {key: {entity[key] for entity in entities if key in entity} for key in _USUAL}
    implied = {
        (kind, key): usual
        for key, usual in _USUAL.items()
        if usual not in written[key]
        for kind in {entity["type"] for entity in entities if key in entity}
    }
    ready: list[Document] = []
    for document in given:
        spans = document.get("entities", [])
        if "complete_relations" not in document:  # a workspace says what it knows, and writes out the usual too
            spans = [{key: usual for (kind, key), usual in implied.items() if kind == e["type"]} | e for e in spans]
        coverage = {"complete": types, "complete_relations": relations if "relations" in document else []}
        ready.append(coverage | {"relations": []} | document | {"corpus": "site", "entities": spans})
        undecided = any(not document["text"][:a] + document["text"][b:] for a, b in document.get("ignore", []))
        if not spans and (undecided or "entities" not in document or not ready[-1]["complete"]):
            del ready[-1]["entities"]
    return ready


def is_labelled(document: Document) -> bool:
    return "entities" in document or bool(evaluation.stated_outcomes(document))


def _without_nulls(document: Document) -> Document:
    kept = {key: value for key, value in document.items() if value is not None}
    if isinstance(entities := kept.get("entities"), list):
        kept["entities"] = [_without_nulls(each) if isinstance(each, dict) else each for each in entities]
    return kept


def _wrong_labels(document: Document) -> Iterator[str]:
    """A message names the document and the label, and quotes none of the text."""
    place, entities = f"document {document['id']}", document.get("entities", [])

    def unknown(what: str, label: object, known: Sequence[str | bool]) -> Iterator[str]:
        choices = list(map(str, known))
        for name in label.split("|") if isinstance(label, str) else [label]:
            if type(name) is not type(known[0]) or name not in known:
                near = difflib.get_close_matches(str(name).lower(), choices, 1) if isinstance(known[0], str) else []
                advice = f'Did you mean "{near[0]}"?' if near else f"It may be one of: {', '.join(choices).lower()}."
                yield f'{place} has the unknown {what} "{name}". {advice}'

    if len(entities) > MOST_SPANS:
        yield f"{place} has more than {MOST_SPANS:,} spans. Cut it into parts, and give them one group."
    if any("score" in entity for entity in entities) or any(
        isinstance(outcome, dict) and "probability" in outcome for outcome in document.get("outcomes", {}).values()
    ):
        yield f'{place} holds suggestions, not labels. Remove "score" and "probability" once they are checked.'
    for entity in entities:
        yield from unknown("type", entity["type"], _TYPES)
        for key, types, values in _LABELS:
            if key in entity and types_of(entity) <= set(types):
                yield from unknown(f"{key} of {entity['type']}", entity[key], values)
    for link in (
        link for key in ("relations", "rejected_relations", "ignore_relations") for link in document.get(key, [])
    ):
        yield from unknown("relation", link["type"], scheme.RELATIONS)
    for name in document.get("outcomes", {}):
        yield from unknown("outcome", name, scheme.OUTCOMES)
    for key in (*document.get("complete", []), *document.get("complete_relations", [])):
        for name in key.split(":"):
            yield from unknown("type or relation", name, (*_TYPES, *scheme.RELATIONS))


def _ends(document: Document, link: Document) -> Iterator[tuple[str, ...]]:
    return product(types_of(link), *(types_of(document["entities"][link[end]]) for end in ("head", "tail")))


def _is_allowed(document: Document, link: Document) -> bool:
    return any(scheme.may_link(*ends) for ends in _ends(document, link))


def _with_frames_as_links(document: Document) -> Document:
    """A frame says that its parts are the drug's, and that they hold together."""
    entities, links = document.get("entities", []), list(document.get("relations", []))
    stated = {(link["head"], link["tail"]) for link in links}
    for link in (*document.get("rejected_relations", []), *document.get("ignore_relations", [])):
        stated |= {(link["head"], link["tail"]), (link["tail"], link["head"])}
    for frame in document.get("frames", []):
        parts = sorted(frame["attributes"], key=lambda part: entities[part]["start"])
        wanted = [("same_frame", later, earlier) for earlier, later in combinations(parts, 2)]
        wanted += [("attribute_of", part, frame["drug"]) for part in parts if entities[part]["type"] != "date"]
        links += [
            {"type": name, "head": head, "tail": tail} for name, head, tail in wanted if (head, tail) not in stated
        ]
    return document | {"relations": links} if links else document


def _relations_used(document: Document) -> Iterator[str]:
    for link in document.get("relations", []):
        yield from ["same_frame"] if link["type"] == "same_frame" else map(":".join, _ends(document, link))
