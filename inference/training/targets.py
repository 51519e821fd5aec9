"""What a partly labelled document teaches: for each token, span and pair, the answers that its labels allow."""

import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inference import scheme
from inference.extraction.pairs import OUTPUTS
from inference.extraction.tags import TAGS
from inference.extraction.tokens import Ints, Tokens
from inference.training import corpora
from inference.training.markup import Document

Mask = NDArray[np.bool_]

FULLY_LABELLED = ("written", "labelled_vaers")
# These mark a whole phrase, or a whole list, as one finding.
_PHRASE_CORPORA = ("phee", "ade_corpus", "psytar", "bc5cdr", "tac2017")
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s+(?:and |or )?|\s+(?:and|or|with)\s+")
_NEGATION = re.compile(
    r"\b(no|not|non|den(y|ie[sd])|without|negative|neither|nor|never|if|rule|r/o|risk)\b|w/o|n't", re.I
)
# The outputs whose absence in a public corpus means "no", with the head types for which that holds.
_COMPLETE_LINKS: dict[str, dict[str, tuple[str, ...]]] = {
    "fda_vaers": {"dated": ("date",)},
    "maccrobat": {"attribute_of": ("dose", "frequency", "route", "form", "test_result", "severity", "body_site")},
    "phee": {"caused_by": ("ade",), "indication_of": ("disease",)},
    "ade_corpus": {"caused_by": ("ade",)},
    "tac2017": {"attribute_of": ("severity",)},
}
_ALL_DRUGS = ("fda_vaers", "maccrobat", "bc5cdr")
_WORD = re.compile(r"\w+|[^\w\s]")
_ENDED = re.compile(r"resol|disappear|subside|improv|relie|ceas|regress|remission", re.I)


@cache
def complete_types(shared: Path, corpus: str) -> tuple[str, ...]:
    """The types that this corpus marks everywhere."""
    if corpus in FULLY_LABELLED:
        return scheme.TYPES
    return tuple(json.loads((shared / "corpora/corpora.json").read_text(encoding="utf-8"))[corpus]["complete"])


@cache
def _tags(types: tuple[str, ...], begin: bool = True, inside: bool = True, outside: bool = False) -> Mask:
    mask = np.zeros(TAGS, np.bool_)
    mask[0] = outside
    mask[1::2], mask[2::2] = np.isin(scheme.TYPES, types) & begin, np.isin(scheme.TYPES, types) & inside
    return mask


@cache
def plain_words(shared: Path) -> frozenset[str]:
    """Words that are common, and seldom part of a drug's name, in the corpora that mark every drug."""
    seen, in_drugs = Counter[str](), Counter[str]()
    for document in (d for name in _ALL_DRUGS for d in corpora.public(shared, f"{name}.train")):
        text = document["text"]
        spans = [(e["start"], e["end"]) for e in document["entities"] if "drug" in e["type"].split("|")]
        seen.update(_WORD.findall(text.lower()))
        for start, end in (*spans, *document.get("ignore", [])):
            in_drugs.update(_WORD.findall(text[start:end].lower()))
    return frozenset(word for word, count in seen.items() if count >= 3 and in_drugs[word] < 0.35 * count)


def allowed_tags(document: Document, tokens: Tokens, shared: Path) -> Mask:
    text, corpus = document["text"], document["corpus"]
    complete = complete_types(shared, corpus)
    allowed = np.tile(
        _tags(tuple(name for name in scheme.TYPES if name not in complete), outside=True), (len(tokens), 1)
    )
    if "drug" not in complete:
        # With nothing to say otherwise, whatever stands where a drug might would come to be tagged as one.
        for word in _WORD.finditer(text):
            if word[0].lower() in plain_words(shared):
                allowed[tokens.covering(*word.span())] &= ~_tags(("drug",))
    for start, end in document.get("ignore", []):
        allowed[tokens.covering(start, end)] = True
    for entity in document["entities"]:
        types, covered = tuple(entity["type"].split("|")), tokens.covering(entity["start"], entity["end"])
        if types == ("causality",) or not covered:
            continue
        allowed[covered] = _tags(types, begin=False)
        allowed[covered[0]] = _tags(types, inside=False)
        words = text[entity["start"] : entity["end"]]
        if " " in words and ("procedure" in types or "seriousness" in types or "frequency" in types) and len(types) > 1:
            # "The outcome is recovered" and "normal ECG" are one span there; the scheme cuts them differently.
            allowed[covered] = _tags(types, outside=corpus == "fda_vaers")
        elif " " in words and corpus in _PHRASE_CORPORA and types[0] in scheme.FINDINGS:
            modifiers = tokens.covering(entity["start"], entity["start"] + words.rindex(" "))
            allowed[modifiers] |= _tags(("severity", "body_site"))
            allowed[covered] |= _tags(types, inside=False) & ~tokens.joined[covered, None]
            for separator in _LIST_SEPARATOR.finditer(words):
                between = tokens.covering(entity["start"] + separator.start(), entity["start"] + separator.end())
                allowed[between] = _tags(types, begin=False, inside="," not in separator[0], outside=True)
    return allowed


def allowed_labels(document: Document, entity: Document, sentence: tuple[int, int]) -> Mask:
    """One flag for each value of each of `scheme.LABELS`. A label that is not known allows all its values."""
    known = dict(entity)
    if document["corpus"] == "fda_vaers" and entity["type"] in ("ade", "drug", "age"):
        # It marks no `occurred`, and only the first finding of a negated list as negated.
        if not _NEGATION.search(document["text"], sentence[0], entity["end"]):
            known.setdefault("assertion", "occurred")
    elif document["corpus"] == "maccrobat" and known.get("assertion") == "negated":
        # It calls a finding that resolved negated.
        ended = _ENDED.search(document["text"], *sentence) and not _NEGATION.search(document["text"], *sentence)
        known["assertion"] = "occurred" if ended else "negated"
    flags = []
    for key, types, values in scheme.LABELS:
        given = str(known[key]).split("|") if key in known and set(entity["type"].split("|")) <= set(types) else None
        flags += [given is None or str(value) in given for value in values]
    return np.array(flags)


def sentence_categories(document: Document, tokens: Tokens) -> Ints:
    """Each sentence's causality category, counted from 1; 0 for none, and -1 where the corpus does not say."""
    categories = np.full(len(tokens.sentences), 0 if document["corpus"] in FULLY_LABELLED else -1)
    for entity in document["entities"]:
        if entity["type"] == "causality":
            categories[tokens.sentence[tokens.covering(entity["start"], entity["end"])]] = 1 + scheme.CATEGORIES.index(
                entity["value"]
            )
    return categories


def links(document: Document) -> tuple[Mask, Mask]:
    """Two grids of head, tail and output: whether the relation holds, and whether that is known."""
    entities, output = document["entities"], OUTPUTS.index
    true = np.zeros((len(entities), len(entities), len(OUTPUTS)), np.bool_)
    for relation in document["relations"]:
        names = relation["type"].split("|")
        true[relation["head"], relation["tail"], output("dated")] |= names[0] in scheme.DATE_RELATIONS
        true[relation["head"], relation["tail"], output(names[0])] |= len(names) == 1
    if document["corpus"] not in FULLY_LABELLED:
        known = true.copy()
        for name, heads in _COMPLETE_LINKS.get(document["corpus"], {}).items():
            known[[entity["type"].split("|")[0] in heads for entity in entities], :, output(name)] = True
        return true, known
    known = np.ones_like(true)
    known[..., [output(name) for name in scheme.DATE_RELATIONS]] = true[..., [output("dated")]]
    words = np.array([document["text"][entity["start"] : entity["end"]].lower() for entity in entities])
    same = (words[:, None] == words) | true[..., output("same_as")] | true[..., output("same_as")].T
    same = same @ same @ same
    true[..., output("same_as")] = same
    # A link made to one mention of a thing says nothing against its other mentions.
    for name in ("caused_by", "indication_of", "alternative_cause_of", "evidence_of"):
        known[..., output(name)] = true[..., output(name)] | ~(same @ true[..., output(name)] @ same)
    parts = true[..., output("attribute_of")] | true[..., output("dated")]
    parts = parts & np.array([entity["type"] == "drug" for entity in entities], np.bool_)
    known[..., output("same_frame")] = parts @ parts.T
    return true, known
