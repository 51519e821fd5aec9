"""One pass of the encoder over a text, and every head that it feeds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from inference import pack, scheme
from inference.analysis import Device, Entity, Extraction, Relation
from inference.encoder.runner import Encoder
from inference.encoder.tokens import Floats, Tokens, tokenise, windows
from inference.extraction import pairs, tags
from inference.extraction.borders import adjust_borders, with_decimal_points
from inference.extraction.findings import with_whole_findings
from inference.extraction.forms import Form
from inference.extraction.relations import Chances, choose_relations
from inference.extraction.stated_assertions import with_stated_assertions
from inference.extraction.stated_roles import with_stated_roles
from inference.frames import build_frames
from inference.particulars.heading_scope import with_family_history
from inference.runtime import cpu_session

OVERLAP = 40
# Entities are linked in blocks, so that a long text costs no more a word than a short one. Two entities with fewer
# than BLOCK_OVERLAP between them always share a block.
BLOCK, BLOCK_OVERLAP = 128, 48
SELF_TEST = "She was admitted with melena two days after starting warfarin 5 mg daily."
_LABEL_ENDS = np.cumsum(scheme.LABEL_WIDTHS)


class Encoded(NamedTuple):
    tokens: Tokens
    vectors: list[Floats]  # the early ones, where the pack has them, and the last
    found: Extraction


class Extractor:
    def __init__(self, source: pack.Pack, device: Device) -> None:
        self._manifest, self._calibration = source.manifest, np.array(source.manifest.calibration)
        self._tokenizer = Tokenizer.from_file(str(source.folder / pack.TOKENIZER))
        self._links = cpu_session(source.folder / pack.LINKS)
        self.encoder = Encoder(source, device, tokenise(self._tokenizer, SELF_TEST).ids)

    def extract(self, text: str) -> Extraction:
        """Entities in the text's order, then causality sentences. Values that rules read are not filled in yet."""
        return self.read(text).found

    def read(self, text: str) -> Encoded:
        """What `extract` gives, with the tokens and vectors that it was found in."""
        form = Form(text)
        tokens = form.tokens(self._tokenizer)
        if not len(tokens):
            return Encoded(tokens, [], Extraction())
        vectors, scores, *early = self._encode(tokens)
        tagged = form.outside_answers(scores[:, : tags.TAGS], tokens)
        spans = adjust_borders(text, tokens, tags.decode(tagged, tokens, self._manifest.thresholds.get("split", 1)))
        spans = [span for span in spans if span.confidence >= self._least(scheme.TYPES[span.type])]
        spans = with_whole_findings(text, tokens, spans)
        labels, linked = self._link(vectors, tokens, spans)
        entities = with_stated_assertions(form, with_decimal_points(text, self._entities(spans, tokens, labels)))
        entities = with_family_history(text, entities)
        relations: tuple[Relation, ...] = choose_relations(text, entities, linked, self._manifest.thresholds)
        entities, relations = with_stated_roles(text, tokens.sentences, entities, relations)
        entities += self._causality(scores[:, tags.TAGS :], tokens)
        return Encoded(
            tokens, [*early, vectors], Extraction(tuple(entities), relations, build_frames(entities, relations))
        )

    def _least(self, kind: str) -> float:
        """A doubtful finding is better shown than hidden, but a doubtful dose is better left out."""
        least = self._manifest.thresholds.get("span", 0)
        return self._manifest.thresholds.get("drug_attribute", least) if kind in scheme.DRUG_ATTRIBUTES else least

    def _encode(self, tokens: Tokens) -> list[Floats]:
        cut = windows(len(tokens), OVERLAP)
        outputs = self.encoder.run_all((tokens.ids[window.read], tokens.shapes[window.read]) for window in cut)
        pieces = [[output[window.kept] for output in pair] for window, pair in zip(cut, outputs, strict=True)]
        return list(map(np.concatenate, zip(*pieces, strict=True)))

    def _link(self, vectors: Floats, tokens: Tokens, spans: list[tags.Span]) -> tuple[Floats, Chances]:
        """Each span's label scores, and each likely pair's probability of each output."""
        if not spans:
            return np.empty((0, _LABEL_ENDS[-1]), np.float32), {}
        labels, linked = [], {}
        table = np.array([span[:3] for span in spans], np.int64)
        for block in windows(len(spans), BLOCK_OVERLAP, BLOCK):
            firsts, lasts, types = table[block.read].T
            heads, tails = pairs.candidates(types)
            label_scores, logits = self._links.run(
                None,
                {
                    "vectors": vectors[firsts[0] : lasts[-1] + 1],
                    "firsts": firsts - firsts[0],
                    "lasts": lasts - firsts[0],
                    "types": types,
                    "passages": np.zeros_like(types),
                    "heads": heads,
                    "tails": tails,
                    "distances": pairs.distances(types, firsts, lasts, tokens.sentence[firsts], heads, tails),
                },
            )
            labels.append(label_scores[block.kept])
            chances = pairs.allowed(types, heads, tails) * tags.sigmoid(logits)
            # The five date relations mean something only where `dated` holds.
            chances[:, pairs.DATE_KINDS] *= chances[:, [pairs.DATED]] > 0.02
            likely = chances.max(1, initial=0) > 0.02
            for head, tail, row in zip(*(each[likely].tolist() for each in (heads, tails, chances)), strict=True):
                pair = head + block.read.start, tail + block.read.start
                # A pair in two blocks is judged in the one that keeps its head.
                if pair not in linked or block.kept.start <= head < block.kept.stop:
                    linked[pair] = row
        return np.concatenate(labels), linked

    def _entities(self, spans: list[tags.Span], tokens: Tokens, scores: Floats) -> Iterator[Entity]:
        shares = [tags.softmax(part) for part in np.split(scores, _LABEL_ENDS[:-1], axis=1)]
        choices = [(each.argmax(1).tolist(), each.max(1).tolist()) for each in shares]
        for index, span in enumerate(spans):
            kind, confidence = scheme.TYPES[span.type], span.confidence
            labels: dict[str, Any] = {}
            for (key, types, values), (chosen, sureness) in zip(scheme.LABELS, choices, strict=True):
                if kind in types:
                    labels[key] = values[chosen[index]]
                    # A span is only as sure as the labels that decide what it means for the case.
                    if key in ("assertion", "value", "role"):
                        confidence *= sureness[index]
            score = round(float(np.interp(confidence, *self._calibration)), 3)
            start, end = int(tokens.starts[span.first]), int(tokens.ends[span.last])
            yield Entity(
                start, end, kind, "model", score, value_source="model" if "value" in labels else None, **labels
            )

    def _causality(self, scores: Floats, tokens: Tokens) -> list[Entity]:
        numbers, firsts, lengths = np.unique(tokens.sentence, return_index=True, return_counts=True)
        shares = tags.softmax((np.add.reduceat(scores, firsts) / lengths[:, None]).astype(np.float32))
        return [
            Entity(
                *tokens.sentences[int(number)],
                "causality",
                "model",
                round(float(row[1:].max()), 3),
                value=scheme.CATEGORIES[row[1:].argmax()],
                value_source="model",
            )
            for number, row in zip(numbers, shares, strict=True)
            if 1 - row[0] > self._manifest.thresholds.get("causality", 0.5)
        ]
