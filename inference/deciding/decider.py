"""Runs the case model over a report's spans, and gives them back as it settles them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from inference import pack, scheme
from inference.analysis import DateOrder, Entity, Extraction, Relation, among
from inference.coding.model import CodingModel
from inference.deciding.layout import Scores
from inference.deciding.listed_names import with_listed_names
from inference.deciding.nodes import nodes
from inference.deciding.reading import Reading
from inference.deciding.settling import Settlement
from inference.encoder.tokens import Ints, Tokens
from inference.extraction.extractor import Encoded
from inference.frames import build_frames
from inference.runtime import cpu_session
from inference.values import with_values

# Every span is weighed against every other span and token. A report of more than some eight pages is decided in parts
# of this size, so that it costs no more a word than a short one. Equal names still join across the parts.
MOST_SPANS, MOST_TOKENS = 400, 6000


class Decider:
    def __init__(self, source: pack.Pack) -> None:
        self._session = cpu_session(source.folder / pack.CASE_GRAPH)
        self._coding = CodingModel.of(source)
        self._weights = source.manifest.case_confidence

    def decide(
        self, text: str, encoded: Encoded, lang: str | None, order: DateOrder | None, listed: Sequence[str]
    ) -> Extraction:
        """`lang` and `order` are for reading dates and doses, since the model weighs which have equal values."""
        entities: list[Entity] = []
        relations: list[Relation] = []
        look_first = False
        for settlement in self.settlements(text, encoded, lang, order):
            look_first |= settlement.look_first
            settled, before = settlement.entities, len(entities)
            relations += [
                replace(link, head=link.head + before, tail=link.tail + before)
                for link in settlement.links
                if scheme.may_link(link.type, settled[link.head].type, settled[link.tail].type)
            ]
            entities += settled
        found = Extraction(tuple(entities), tuple(relations), build_frames(entities, relations), look_first)
        return with_listed_names(found, listed, self._coding)

    def settlements(
        self, text: str, encoded: Encoded, lang: str | None, order: DateOrder | None
    ) -> Iterator[Settlement]:
        found = encoded.found
        valued = with_values(text, found.entities, found.relations, lang, order)
        starts = np.array([entity.start for entity in valued], np.int64)
        for part in _parts(encoded.tokens, np.sort(starts)):
            tokens = encoded.tokens.cut(part)
            inside = np.flatnonzero((starts < tokens.ends[-1]) & (starts >= _end_before(encoded.tokens, part)))
            entities, relations = [valued[at] for at in inside], among(found.relations, inside.tolist())
            if entities:
                inputs = nodes(text, tokens, entities, relations, self._coding)
                vectors = np.concatenate([each[part] for each in encoded.vectors], 1)
                scores = Scores(*self._session.run(None, {"vectors": vectors, **inputs._asdict()}))
                yield Settlement(Reading(text, tokens, entities, inputs.borders, scores), relations, self._weights)


def _end_before(tokens: Tokens, part: slice) -> int:
    return int(tokens.ends[part.start - 1]) if part.start else 0


def _parts(tokens: Tokens, starts: Ints) -> Iterator[slice]:
    """Runs of tokens within the limits, which end with a sentence where one ends in their second half."""
    load = starts.searchsorted(tokens.starts) / MOST_SPANS
    cuts = [0]
    while cuts[-1] < len(tokens):
        first = cuts[-1]
        end = max(min(first + MOST_TOKENS, int(load.searchsorted(load[first] + 1, "right"))), first + 1)
        if (
            end < len(tokens)
            and (opening := int(tokens.sentence.searchsorted(tokens.sentence[end]))) > (first + end) // 2
        ):
            end = opening
        cuts.append(min(end, len(tokens)))
    return (slice(*pair) for pair in pairwise(cuts))
