"""Turns documents into a shuffled stream of training passages."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from tokenizers import Tokenizer

from inference import scheme
from inference.analysis import Document
from inference.encoder.tokens import Ints, Tokens, tokenise
from inference.training import targets
from inference.training.cases.loss import Lesson
from inference.training.targets import Mask


class Tokenised(Protocol):
    """All that the encoder reads."""

    @property
    def ids(self) -> Ints: ...

    @property
    def shapes(self) -> Ints: ...


Source = TypeVar("Source")
Text = TypeVar("Text", bound=Tokenised)

LONGEST = 480
UNLABELLED: Document = {"corpus": "", "entities": [], "relations": [], "complete": [], "complete_relations": []}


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
    case: Lesson | None = None


def cycle(
    documents: Sequence[Source], cut: Callable[[Source], Iterable[Text]], chance: random.Random
) -> Iterator[Text]:
    """The documents' passages without end, in another order each time round."""
    documents = list(documents)
    while True:
        chance.shuffle(documents)
        for start in range(0, len(documents), 40):
            waiting = [passage for document in documents[start : start + 40] for passage in cut(document)]
            chance.shuffle(waiting)
            yield from waiting


def mixed(sources: Sequence[tuple[Iterator[Passage], float]]) -> Iterator[Passage]:
    """Draws on each source for its share of the tokens."""
    drawn = {number: 0.0 for number, (_, share) in enumerate(sources) if share}
    while True:
        number = min(drawn, key=drawn.__getitem__)
        source, share = sources[number]
        passage = next(source)
        drawn[number] += len(passage.ids) / share
        yield passage


def passages(
    document: Document, tokenizer: Tokenizer, chance: random.Random, plain: frozenset[str] = frozenset()
) -> Iterator[Passage]:
    """The document in pieces that end with a sentence, cut at other places each time."""
    return cut(document, tokenise(tokenizer, document["text"]), lambda: chance.choice((250, LONGEST)), plain)


def cut(
    document: Document,
    tokens: Tokens,
    length: Callable[[], int],
    plain: frozenset[str] = frozenset(),
    longest: int = LONGEST,
) -> Iterator[Passage]:
    """While more than `longest` tokens are left, `length` says how many the next piece may have."""
    tags = targets.allowed_tags(document, tokens, plain)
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
        if end - start > longest:
            limit = start + length()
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
