"""A small convolutional network. It keeps each filter's strongest match, so a phrase counts wherever it stands."""

import numpy as np
import torch
from torch import Tensor, nn

from inference.training.triage.examples import Examples
from inference.triage.features import MARK, MARKS, PAIR, WINDOW, Keys, look_up

WIDTH, FILTERS, SPAN, HIDDEN = 48, 96, 3, 64
BATCH_TOKENS = 5000


class Network(nn.Module):
    def __init__(self, words: int, styles: int, targets: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words + 1, WIDTH, padding_idx=0)
        self.marks = nn.Embedding(len(MARKS), WIDTH, padding_idx=0)
        self.filters = nn.Linear(SPAN * WIDTH, FILTERS)
        self.hidden = nn.Linear(FILTERS + styles + 1, HIDDEN)
        self.out = nn.Linear(HIDDEN, targets)
        with torch.no_grad():
            self.words.weight *= 0.05
            self.marks.weight *= 0.3

    def forward(self, tokens: Tensor, lengths: Tensor, styles: Tensor) -> Tensor:
        """`tokens` holds word, stem and mark, and is padded with zeros."""
        words = tokens[..., :PAIR]
        if self.training:
            words = words * (torch.rand(*words.shape[:2], 1) > 0.08)
        vectors = self.words(words[..., 0]) + self.words(words[..., 1]) + self.marks(tokens[..., 2])
        padded = nn.functional.pad(vectors, (0, 0, 1, 1))
        found = self.filters(torch.cat([padded[:, :-2], vectors, padded[:, 2:]], dim=2))
        padding = torch.arange(tokens.shape[1]) >= lengths[:, None]
        strongest = found.masked_fill(padding[..., None], 0).max(dim=1).values.relu()
        summary = [nn.functional.dropout(strongest, 0.2, self.training), styles, lengths[:, None].log() / 4]
        logits: Tensor = self.out(self.hidden(torch.cat(summary, dim=1)).relu())
        return logits


def rows_of(keys: Keys, vocabulary: Keys) -> Tensor:
    return torch.from_numpy(np.column_stack([look_up(keys[:, :PAIR], vocabulary), keys[:, MARK]]))


def _batches(lengths: list[int], rng: np.random.Generator) -> list[list[int]]:
    batches: list[list[int]] = [[]]
    for index in np.argsort(np.array(lengths) * rng.uniform(0.85, 1.15, len(lengths))):
        if len(batches[-1]) >= 160 or len(batches[-1]) * lengths[index] >= max(BATCH_TOKENS, 32 * lengths[index]):
            batches.append([])
        batches[-1].append(int(index))
    return [batches[place] for place in rng.permutation(len(batches))]


def fit_network(examples: Examples, vocabulary: Keys, seed: int, epochs: int = 3) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    rows = [rows_of(keys[: 2 * WINDOW], vocabulary) for keys in examples.keys]
    lengths = list(map(len, rows))
    targets, styles, weights = map(torch.from_numpy, (examples.targets, examples.styles, examples.weights))
    network = Network(len(vocabulary), styles.shape[1], targets.shape[1])
    with torch.no_grad():
        network.out.bias.copy_(targets.mean(dim=0).logit())
    batches = [batch for _ in range(epochs) for batch in _batches(lengths, rng)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, len(batches), pct_start=0.1, cycle_momentum=False)
    for batch in batches:
        tokens = nn.utils.rnn.pad_sequence([rows[index] for index in batch], batch_first=True)
        logits = network(tokens, torch.tensor([lengths[index] for index in batch]), styles[batch])
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, targets[batch], weights[batch, None], reduction="sum"
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss / 100)
        optimiser.step()
        schedule.step()
    return network.eval()
