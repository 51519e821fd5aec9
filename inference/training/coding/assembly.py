"""Puts a trained table, and what the pairs say of each term, into a model that has no network yet."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from inference.coding.features import key
from inference.coding.model import CodingModel
from inference.text.folding import fold_words
from inference.training.coding.pairs import BY_PEOPLE, TERMS, Pair
from inference.training.coding.vectors import Table

# The step between a row's sixteen values, in its standard deviations, at which normal numbers lose least.
_STEP = 0.335


def assemble(table: Table, pairs: Sequence[Pair], reported: Counter[str]) -> CodingModel:
    rows = table.rows()
    scales = (_STEP * np.sqrt(np.square(rows).mean(1))).clip(min=1e-4).astype(np.float16)
    high, low = np.hsplit(np.round(rows / scales[:, None] + 7.5).clip(0, 15).astype(np.uint8), 2)
    counts: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0])
    for wording, name, _, by_people in {
        (fold_words(pair.wording), pair.name, pair.group, pair.source.startswith(BY_PEOPLE))
        for pair in pairs
        if pair.source != "name" and (pair.source != "hpo" or pair.dictionary == TERMS)
    }:
        counts[key(wording), key(name)][not by_people] += 1
    paired = sorted(counts)
    chosen = Counter(term for (_, term), (people, _) in counts.items() if people)
    reports = Counter({key(name): count for name, count in reported.items()})
    terms = sorted({*chosen, *reports})
    unset = np.zeros(0, np.float32)
    return CodingModel(
        row_keys=np.array([key(part) for part in table.vocabulary], np.uint32),
        packed_rows=high << 4 | low,
        row_scales=scales,
        term_keys=np.array(terms, np.uint32),
        term_counts=np.log1p([(reports[term], chosen[term]) for term in terms]).astype(np.float16),
        pair_wordings=np.array([wording for wording, _ in paired], np.uint32),
        pair_terms=np.array([term for _, term in paired], np.uint32),
        pair_counts=np.array([(counts[each][0], min(counts[each][1], 1)) for each in paired], np.float16),
        hidden=unset,
        output=unset,
        sure_from=unset,
    )
