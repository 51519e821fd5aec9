"""Trains the table of vectors, so that a wording lies nearer to its name than to the names that are most like it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from inference.coding.features import parts, units
from inference.text.folding import fold_words
from inference.training.coding.pairs import Pair, varied

WIDTH, BATCH, NEIGHBOURS, VARIANTS = 160, 512, 16, 2
SCALE, RATE = 14.0, 4e-3
# A word that loses its own row must be known by its pieces, as the words of an unseen dictionary are.
WORD_DROPOUT, DROPOUT = 0.15, 0.2
# How often a pair of each source comes up in an epoch.
REPEATS = {"tac2017": 2.0, "psytar": 2.0, "hpo": 0.5, "name": 0.4}
Ints = NDArray[np.int64]


class _Product(torch.autograd.Function):
    """SciPy's sparse product is several times as fast as torch's on a processor."""

    @staticmethod
    def forward(context: Any, sparse: csr_array, dense: Tensor) -> Tensor:
        context.sparse = sparse
        return torch.from_numpy(sparse @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.sparse.T @ gradients[0].contiguous().numpy())


def _times(sparse: csr_array, dense: Tensor) -> Tensor:
    product: Tensor = _Product.apply(sparse, dense)  # type: ignore[no-untyped-call]
    return product


class Table(nn.Module):
    """An English word's row is its own part and a projection of the teacher's vector, which also moves unseen words."""

    def __init__(self, vocabulary: Sequence[str], taught: Tensor) -> None:
        super().__init__()
        self.vocabulary, self.taught = vocabulary, taught
        self.own = nn.Parameter(torch.randn(len(vocabulary), WIDTH) * 0.04)
        self.own.data[[not part.startswith("#") for part in vocabulary]] = 0
        self.projection = nn.Parameter(torch.linalg.eigh(taught.T @ taught).eigenvectors[:, -WIDTH:].contiguous())
        self.gate = nn.Linear(taught.shape[1], 1)

    def forward(self, weights: csr_array) -> Tensor:
        english = weights[:, : len(self.taught)]
        used = np.unique(english.indices)
        return _times(weights, self.own) + _times(english[:, used], self._projected(self.taught[used]))

    @torch.no_grad()
    def rows(self) -> NDArray[np.float32]:
        rows = self.own.clone()
        rows[: len(self.taught)] += self._projected(self.taught)
        return rows.numpy()

    def _projected(self, taught: Tensor) -> Tensor:
        return (taught @ self.projection) * (3 * torch.sigmoid(self.gate(4 * taught)))


class Lessons:
    """The pairs as numbers: each text is a sparse row of weights over the table."""

    def __init__(self, pairs: Sequence[Pair], vocabulary: Sequence[str], seed: int) -> None:
        chance, self.chance = random.Random(seed), np.random.default_rng(seed)
        distinct = list({(fold_words(pair.wording), pair.name, pair.dictionary): pair for pair in pairs}.values())
        texts = _Numbering()
        self.names = np.array([texts[pair.name] for pair in distinct])
        self.wordings = np.array(
            [
                [texts[fold_words(text)] for text in (pair.wording, *(varied(pair, chance) for _ in range(VARIANTS)))]
                for pair in distinct
            ]
        )
        self.repeats = np.array([REPEATS.get(pair.source, 1.0) for pair in distinct])
        self.dictionaries = np.array([pair.dictionary for pair in distinct])
        # No name that a wording has anywhere, nor the wording itself, counts against it.
        asked = np.tile(self.wordings[:, 0], 2)
        right = (asked, np.concatenate([self.names, self.wordings[:, 0]]))
        self.right = csr_array((np.ones(len(asked), np.float32), right), shape=(len(texts), len(texts)))
        self.weights = _weights(list(texts), vocabulary)
        self.whole = np.array([not part.startswith("#") for part in vocabulary])

    def batches(self, table: Table) -> Iterator[tuple[Ints, Ints]]:
        """An epoch's pairs, with the names to choose from: theirs, the nearest to those, and some others."""
        found = []
        for dictionary in np.unique(self.dictionaries):
            own = np.flatnonzero(self.dictionaries == dictionary)
            names = np.unique(self.names[own])
            nearest = _nearest(table, self.weights[names])
            counts = (self.repeats[own] + self.chance.random(len(own))).astype(int)
            drawn = self.chance.permutation(np.repeat(own, counts))
            for batch in np.array_split(drawn, -(-len(drawn) // BATCH)):
                ranks = (self.chance.random((len(batch), 3)) ** 2 * nearest.shape[1]).astype(int)
                hard = names[nearest[names.searchsorted(self.names[batch])[:, None], ranks]]
                choices = np.concatenate([self.names[batch], hard.ravel(), self.chance.choice(names, BATCH)])
                found.append((batch, np.unique(choices)))
        return (found[at] for at in self.chance.permutation(len(found)))

    def loss(self, table: Table, batch: Ints, choices: Ints) -> Tensor:
        variants = self.chance.integers(-1, VARIANTS + 1, len(batch)).clip(min=0)
        weights = self.weights[np.concatenate([self.wordings[batch, variants], choices])]
        kept = ~self.whole | (self.chance.random(len(self.whole)) > WORD_DROPOUT)
        weights.data *= kept[weights.indices] & (self.chance.random(weights.nnz) > DROPOUT)
        vectors = normalize(table(weights))
        answers = choices.searchsorted(self.names[batch])
        excused = self.right[self.wordings[batch, 0]][:, choices].toarray() > 0
        excused[np.arange(len(batch)), answers] = False
        scores = (SCALE * vectors[: len(batch)]) @ vectors[len(batch) :].T
        return cross_entropy(scores.masked_fill(torch.from_numpy(excused), -30), torch.from_numpy(answers))


def fit(table: Table, lessons: Lessons, epochs: int, rate: float = RATE) -> None:
    shared = [table.projection, *table.gate.parameters()]
    groups = [{"params": [table.own], "share": 1.0}, {"params": shared, "share": 0.25, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, eps=1e-6, fused=True)
    for epoch in range(epochs):
        batches, total = list(lessons.batches(table)), 0.0
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = rate * group["share"] * min(0.1 + 30 * done, 1, 1.5 * (1 - done))
            loss = lessons.loss(table, *batch)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            total += loss.item()
        print(f"Epoch {epoch + 1} of {epochs}: loss {total / len(batches):.3f}", flush=True)


class _Numbering(dict[str, int]):
    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))


def _weights(texts: Sequence[str], vocabulary: Sequence[str]) -> csr_array:
    rows, numbers = {part: row for row, part in enumerate(vocabulary)}, _Numbering()
    in_texts = [{numbers[unit]: 1.0 for unit in units(text) if " " not in unit or unit in rows} for text in texts]
    in_units: list[dict[int, float]] = []
    for unit in numbers:
        in_units.append({})
        for (part, weight), count in Counter(parts(unit)).items():
            if part in rows:
                in_units[-1][rows[part]] = weight * count
    return _sparse(in_texts, len(numbers)) @ _sparse(in_units, len(rows))


def _sparse(rows: Sequence[dict[int, float]], width: int) -> csr_array:
    values = np.array([value for row in rows for value in row.values()], np.float32)
    columns = np.array([column for row in rows for column in row], np.int32)
    return csr_array((values, columns, np.cumsum([0, *map(len, rows)], dtype=np.int32)), shape=(len(rows), width))


@torch.no_grad()
def _nearest(table: Table, weights: csr_array) -> Ints:
    """These are the hard negatives: a name's opposite, or the same finding at another site."""
    vectors = normalize(table(weights))
    count = min(NEIGHBOURS + 1, len(vectors))
    return torch.cat([(part @ vectors.T).topk(count).indices[:, 1:] for part in torch.split(vectors, 512)]).numpy()
