"""Trains the extraction network on a stream of passages."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from inference.extraction import pairs
from inference.extraction.tags import TAGS
from inference.extraction.tokens import END, START, windows
from inference.training.network import LABEL_WIDTHS, Network
from inference.training.passages import Passage

BATCH = 1280
OVERLAP = 24


def fit(network: Network, stream: Iterator[Passage], tokens: int, rate: float, run: Path) -> None:
    """Trains on this many tokens, saving to `run` as it goes."""
    optimisers = _optimisers(network, rate)
    steps = max(1, tokens // BATCH)
    warm = min(150, steps / 10)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda step: min((step + 1) / warm, 1, 1.3 * (1 - step / steps)))
        for o in optimisers
    ]
    dense = [parameter for group in optimisers[0].param_groups for parameter in group["params"]]
    # bfloat16 triples the speed where the processor has it, and is far slower where it does not.
    half = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    network.train()
    recent: Counter[str] = Counter()
    with tqdm(zip(range(steps), _batches(stream), strict=False), total=steps, mininterval=30, unit="step") as progress:
        for step, batch in progress:
            with torch.autocast("cpu", torch.bfloat16, enabled=half):
                losses = _losses(network, batch)
            torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            recent.update({name: loss.item() for name, loss in losses.items()})
            if step % 100 == 99:
                progress.set_postfix({name: f"{total / 100:.3f}" for name, total in recent.items()}, refresh=False)
                recent.clear()
            if step % 200 == 199:
                network.save(run)
    network.save(run)


def _optimisers(network: Network, rate: float) -> list[torch.optim.Optimizer]:
    table, layers = network.encoder.embeddings, network.encoder.encoder.layer
    groups = [
        {"params": [*network.words.parameters(), *network.links.parameters()], "lr": 4 * rate},
        {"params": [table.token_type_embeddings.weight, *table.LayerNorm.parameters()], "lr": rate},
        {"params": [table.position_embeddings.weight], "lr": rate / 2},
        *({"params": list(layer.parameters()), "lr": rate * 0.94**depth} for depth, layer in enumerate(layers[::-1])),
    ]
    return [
        torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
        torch.optim.SparseAdam([table.word_embeddings.weight], lr=rate),
    ]


def _batches(stream: Iterator[Passage]) -> Iterator[list[Passage]]:
    """Batches that nearly fill `BATCH`, made of the first waiting passages that fit."""
    waiting: list[Passage] = []
    while True:
        waiting += [next(stream) for _ in range(60 - len(waiting))]
        batch, rest, room = [], [], BATCH
        for passage in waiting:
            size = sum(window.read.stop - window.read.start + 2 for window in windows(len(passage.ids), OVERLAP))
            if size <= room:
                batch.append(passage)
                room -= size
            else:
                rest.append(passage)
        waiting = rest
        yield batch


def _encode(network: Network, batch: list[Passage]) -> Tensor:
    ids: list[int] = []
    shapes: list[int] = []
    lengths: list[int] = []
    kept: list[int] = []
    for passage in batch:
        for window in windows(len(passage.ids), OVERLAP):
            kept += range(len(ids) + 1 + window.kept.start, len(ids) + 1 + window.kept.stop)
            ids += [START, *passage.ids[window.read].tolist(), END]
            shapes += [0, *passage.shapes[window.read].tolist(), 0]
            lengths.append(len(ids) - sum(lengths))
    # Matrix products are compiled for each shape, so the batch is filled up to a round size.
    if filler := -len(ids) % 64:
        ids, shapes, lengths = ids + [END] * filler, shapes + [0] * filler, [*lengths, filler]
    return network.encode(torch.tensor(ids), torch.tensor(shapes), lengths)[kept]


def _surprise(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the probability summed over the allowed answers."""
    return (logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()


def _losses(network: Network, batch: list[Passage]) -> dict[str, Tensor]:
    def joined(arrays: list[np.typing.NDArray[np.generic]]) -> Tensor:
        return torch.from_numpy(np.concatenate([array for array in arrays if len(array)] or arrays))

    vectors = _encode(network, batch)
    # The heads' shapes change with every batch, which bfloat16 would compile for each time.
    with torch.autocast("cpu", enabled=False):
        scores = network.words(network.dropout(vectors))
        losses = {"tags": _surprise(scores[:, :TAGS], joined([p.tags for p in batch])) / 400}
        sentence_offsets = np.cumsum([0, *(len(p.categories) for p in batch)])
        sentence = joined([p.sentence + offset for p, offset in zip(batch, sentence_offsets, strict=False)])
        sums = torch.zeros(sentence_offsets[-1], scores.shape[1] - TAGS).index_add(0, sentence, scores[:, TAGS:])
        means, categories = sums / sentence.bincount().clamp(min=1)[:, None], joined([p.categories for p in batch])
        losses["sentences"] = functional.cross_entropy(means, categories, ignore_index=-1, reduction="sum") / 100
        if not any(len(p.firsts) for p in batch):
            return losses

        offsets = np.cumsum([0, *(len(p.ids) for p in batch)])
        firsts = joined([p.firsts + offset for p, offset in zip(batch, offsets, strict=False)])
        lasts = joined([p.lasts + offset for p, offset in zip(batch, offsets, strict=False)])
        # Where a corpus leaves the type open, the tagger's own choice stands in, as it will at run time.
        types = scores[firsts, 1:TAGS:2].masked_fill(~joined([p.types for p in batch]), -1e4).argmax(-1)
        columns, before = [], 0
        for passage in batch:
            kinds = types[before : before + len(passage.firsts)].numpy()
            heads, tails = pairs.candidates(kinds)
            known = passage.known_links[heads, tails] & pairs.allowed(kinds, heads, tails)
            heads, tails, known = heads[known.any(1)], tails[known.any(1)], known[known.any(1)]
            apart = pairs.distances(
                kinds, passage.firsts, passage.lasts, passage.sentence[passage.firsts], heads, tails
            )
            columns.append((heads + before, tails + before, apart, passage.true_links[heads, tails], known))
            before += len(kinds)
        *chosen, true, counted = (joined(list(column)) for column in zip(*columns, strict=True))
        passages = joined([np.full(len(p.firsts), index) for index, p in enumerate(batch)])
        labels, relations = network.links(network.dropout(vectors), firsts, lasts, types, passages, *chosen)
        allowed = joined([p.labels for p in batch]).split(LABEL_WIDTHS, 1)  # type: ignore[no-untyped-call]
        losses["labels"] = torch.stack(list(map(_surprise, labels.split(LABEL_WIDTHS, 1), allowed))).sum() / 250
        losses["links"] = (
            functional.binary_cross_entropy_with_logits(relations[counted], true[counted].float(), reduction="sum")
            / 400
        )
    return losses
