"""Turns documents into a shuffled stream of training passages."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from inference import scheme
from inference.extraction.tokens import Ints, Tokens, tokenise
from inference.training import corpora, targets, variation
from inference.training.markup import Document
from inference.training.targets import Mask

LONGEST = 480


@dataclass(frozen=True)
class Passage:
    ids: Ints
    shapes: Ints
    tags: Mask
    sentence: Ints
    categories: Ints
    firsts: Ints
    lasts: Ints
    types: Mask
    labels: Mask
    true_links: Mask
    known_links: Mask


def stream(shared: Path, mix: dict[str, float], tokenizer: Tokenizer, seed: int) -> Iterator[Passage]:
    """Passages without end. `mix` gives each corpus's share of the tokens."""
    chance = random.Random(seed)
    own = {"written": corpora.written("train"), "labelled_vaers": corpora.labelled_vaers(shared, "train")}
    pools = variation.pools(shared, own["written"])

    def cycle(name: str) -> Iterator[Passage]:
        documents = list(own[name] if name in own else corpora.public(shared, f"{name}.train"))
        while True:
            chance.shuffle(documents)
            for start in range(0, len(documents), 40):
                waiting: list[Passage] = []
                for document in documents[start : start + 40]:
                    share = chance.choice((0, 0.35, 0.7) if name == "written" else (0, 0, 0, 0.4))
                    varied = variation.vary(document, pools, share, chance)
                    waiting += passages(varied, tokenise(tokenizer, varied["text"]), shared, chance)
                chance.shuffle(waiting)
                yield from waiting

    sources, drawn = {name: cycle(name) for name in mix}, dict.fromkeys(mix, 0.0)
    while True:
        name = min(drawn, key=lambda name: drawn[name])
        passage = next(sources[name])
        drawn[name] += len(passage.ids) / mix[name]
        yield passage


def passages(document: Document, tokens: Tokens, shared: Path, chance: random.Random) -> Iterator[Passage]:
    """The document in pieces that end with a sentence, cut at other places each time."""
    tags = targets.allowed_tags(document, tokens, shared)
    categories = targets.sentence_categories(document, tokens)
    true, known = targets.links(document)
    entities = document["entities"]
    spans = sorted(
        (covered[0], covered[-1], index)
        for index, entity in enumerate(entities)
        if entity["type"] != "causality" and (covered := tokens.covering(entity["start"], entity["end"]))
    )
    spans = [span for before, span in zip([(-1, -1, -1), *spans], spans, strict=False) if span[0] > before[1]]
    sentence_starts = np.flatnonzero(np.diff(tokens.sentence)) + 1
    start = 0
    while start < len(tokens):
        end = len(tokens)
        if end - start > LONGEST:
            limit = start + chance.choice((250, LONGEST))
            end = max(sentence_starts[(sentence_starts > start + 100) & (sentence_starts <= limit)], default=limit)
        firsts, lasts, inside = np.array([s for s in spans if start <= s[0] and s[1] < end], np.int64).reshape(-1, 3).T
        sentence = tokens.sentence[start:end]
        yield Passage(
            tokens.ids[start:end],
            tokens.shapes[start:end],
            tags[start:end],
            sentence - sentence[0],
            categories[sentence[0] : sentence[-1] + 1],
            firsts - start,
            lasts - start,
            np.array([[name in entities[i]["type"].split("|") for name in scheme.TYPES] for i in inside]),
            np.array(
                [
                    targets.allowed_labels(document, entities[i], tokens.sentences[tokens.sentence[first]])
                    for first, i in zip(firsts, inside, strict=True)
                ]
            ),
            true[np.ix_(inside, inside)],
            known[np.ix_(inside, inside)],
        )
        start = end
