"""Fits the network that weighs the evidence, and the line for automatic, on pairs that the table never saw."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from inference.coding.model import CodingModel, Floats
from inference.coding.ranker import SAME, Ranker, with_gaps
from inference.text.folding import fold_words
from inference.training.coding.pairs import TERMS, Pair

HIDDEN, STEPS, BATCH = 24, 1500, 256
WEIGHTS = {"tac2017": 2.0, "psytar": 1.0, "written": 0.5, "hpo": 0.3, "name": 0.3}
# So many wordings are also asked without their name, since a site's list may be short.
WITHOUT_NAME = 0.12
# The share of the other names that such a list is taken to have.
SHORT_LIST = 0.25
# Of the drug labels' rows that are automatic, so many are to be right. No term is automatic under the lowest line.
PRECISION, LOWEST_LINE = 0.975, 0.9


class Question(NamedTuple):
    pair: Pair
    rows: int
    right: frozenset[str]


class Example(NamedTuple):
    evidence: Floats
    right: NDArray[np.bool_]
    weight: float
    # Its right names are only the best there are, so it teaches their order and not their chance.
    order_only: bool = False


def fitted(model: CodingModel, held_out: Sequence[Pair], names: Mapping[str, Sequence[str]], seed: int) -> CodingModel:
    questions = _questions(held_out)
    rankers = {each: Ranker(names[each], model, lambda *_: None) for each in {pair.dictionary for pair in held_out}}
    hidden, output = _network(list(_examples(questions, rankers, names, random.Random(seed))))
    model = replace(model, hidden=hidden, output=output)
    ranker = Ranker(names[TERMS], model, lambda *_: None)
    labels = [each for each in questions if each.pair.source == "tac2017"]
    return replace(model, sure_from=np.array(_line(labels, ranker, names[TERMS]), np.float32))


def _questions(pairs: Sequence[Pair]) -> list[Question]:
    alike = defaultdict(list)
    for pair in pairs:
        if pair.source in WEIGHTS:
            alike[fold_words(pair.wording), pair.dictionary, pair.source].append(pair)
    return [Question(each[0], len(each), frozenset(pair.name for pair in each)) for each in alike.values()]


def _examples(
    questions: Sequence[Question],
    rankers: Mapping[str, Ranker],
    names: Mapping[str, Sequence[str]],
    chance: random.Random,
) -> Iterator[Example]:
    for pair, _, accepted in questions:
        entries, evidence = rankers[pair.dictionary].shortlist(pair.wording)
        if len(entries) > len(accepted):
            listed = [names[pair.dictionary][entry] for entry in entries]
            right = np.array([name in accepted for name in listed])
            # A name as it stands comes first by rule.
            if not evidence[:, SAME].any():
                yield Example(with_gaps(evidence), right, WEIGHTS[pair.source])
            if chance.random() < WITHOUT_NAME and not evidence[~right, SAME].any():
                yield Example(with_gaps(evidence[~right]), right[~right], WEIGHTS[pair.source])
            # In a short list, a name that says less is better than one that says something else.
            broader = np.array([set(name.split()) < set(pair.name.split()) for name in listed])
            kept = ~right & (broader | np.array([chance.random() < SHORT_LIST for _ in listed]))
            if (kept & broader).any() and not evidence[kept, SAME].any():
                yield Example(with_gaps(evidence[kept]), broader[kept], WEIGHTS[pair.source] / 3, order_only=True)


def _network(examples: Sequence[Example], steps: int = STEPS) -> tuple[Floats, Floats]:
    every = np.concatenate([each.evidence for each in examples])
    centre, spread = every.mean(0), every.std(0).clip(min=0.1)
    inputs = nn.utils.rnn.pad_sequence([torch.from_numpy((each.evidence - centre) / spread) for each in examples], True)
    # The last place stands for none of them.
    present, right = torch.zeros(2, len(examples), inputs.shape[1] + 1, dtype=torch.bool)
    for at, each in enumerate(examples):
        present[at, : len(each.right)], present[at, -1] = True, not each.order_only
        right[at, : len(each.right)], right[at, -1] = torch.from_numpy(each.right), not each.right.any()
    weights = torch.tensor([each.weight for each in examples])
    first, last = nn.Linear(len(centre), HIDDEN), nn.Linear(HIDDEN + len(centre), 1)
    optimiser = torch.optim.AdamW([*first.parameters(), *last.parameters()], 0.02, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        batch = torch.multinomial(weights, BATCH, replacement=True)
        odds = nn.functional.pad(last(torch.cat([first(inputs[batch]).tanh(), inputs[batch]], -1))[..., 0], (0, 1))
        total, correct = (odds.masked_fill(~mask[batch], -1e4).logsumexp(1) for mask in (present, right))
        optimiser.zero_grad()
        (total - correct).mean().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    unscaled = np.pad(centre, (HIDDEN, 0)), np.pad(spread, (HIDDEN, 0), constant_values=1)
    return _on_raw_inputs(first, centre, spread), _on_raw_inputs(last, *unscaled)[:, 0]


def _on_raw_inputs(layer: nn.Linear, centre: Floats, spread: Floats) -> Floats:
    weights = layer.weight.detach().numpy().T / spread[:, None]
    return np.vstack([weights, layer.bias.detach().numpy() - centre @ weights]).astype(np.float32)


def _line(questions: Sequence[Question], ranker: Ranker, names: Sequence[str]) -> float:
    rows: Counter[tuple[float, bool]] = Counter()
    for question in questions:
        for first in ranker.rank(question.pair.wording)[:1]:
            chance = 1 if first.exact else first.chance * first.supported
            rows[chance, names[first.entry] in question.right] += question.rows
    for line in np.arange(LOWEST_LINE, 0.995, 0.01):
        taken = [sum(n for (chance, right), n in rows.items() if chance >= line and right == side) for side in (0, 1)]
        if taken[1] >= PRECISION * sum(taken):
            break
    print(f"From {line:.2f}, {sum(taken)} of {rows.total()} held-out rows are automatic, and {taken[1]} of them right.")
    return float(line)
