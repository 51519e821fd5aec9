"""Trains the extraction network on a stream of passages."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from inference.encoder.tokens import END, START, windows
from inference.extraction import pairs
from inference.extraction.extractor import OVERLAP
from inference.extraction.tags import TAGS
from inference.scheme import LABEL_WIDTHS
from inference.training import TrainingError
from inference.training.cases.loss import surprise
from inference.training.network import Network
from inference.training.passages import Passage, Text, Tokenised

BATCH = 1280
SAVE_EVERY = 60.0  # seconds


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train. With a checkpoint, a run that was stopped goes on to the same result."""

    tokens: int
    rate: float
    seed: int = 1
    device: str = "cpu"
    checkpoint: Path | None = None


def fit(network: Network, stream: Iterator[Passage], schedule: Schedule) -> None:
    descend("Training", network, network.encoder, lambda batch: _loss(network, batch), stream, schedule)


def descend(
    title: str,
    model: nn.Module,
    encoder: Any,
    loss_of: Callable[[list[Text]], Tensor],
    stream: Iterator[Text],
    schedule: Schedule,
) -> None:
    """Lowers the loss of a model that is `encoder` with some heads, and leaves it on the CPU."""
    model.to(schedule.device).train()
    optimisers = _optimisers(model, encoder, schedule.rate)
    peaks = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    dense = [parameter for group in optimisers[0].param_groups for parameter in group["params"]]
    steps, done = max(1, schedule.tokens // BATCH), _resume(model, optimisers, schedule.checkpoint)
    warm, half, saved = min(150, steps / 10), _has_bfloat16(schedule.device), time.monotonic()
    # The stream follows from the seed alone, so the batches already learned are drawn again and passed over.
    batches = islice(enumerate(_batches(stream)), done, steps) if done < steps else ()
    quiet = 0.5 if os.isatty(2) else 30
    with _repeatable(), tqdm(batches, title, steps, initial=done, mininterval=quiet, unit="step") as progress:
        for step, batch in progress:
            torch.manual_seed(schedule.seed * 1_000_003 + step)
            for group, peak in zip((g for each in optimisers for g in each.param_groups), peaks, strict=True):
                group["lr"] = peak * min((step + 1) / warm, 1, 1.3 * (1 - step / steps))
            with torch.autocast(schedule.device, torch.bfloat16, enabled=half):
                loss = loss_of(batch)
            if not loss.isfinite():
                raise TrainingError("Training went astray: its loss is no longer a number. Use a lower --rate.")
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
            progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            if schedule.checkpoint and (time.monotonic() - saved >= SAVE_EVERY or step + 1 == steps):
                _save(model, optimisers, step + 1, schedule.checkpoint)
                saved = time.monotonic()
    model.cpu().eval()


def _has_bfloat16(device: str) -> bool:
    """bfloat16 triples the speed where the processor has it, and is far slower where it does not."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def _repeatable() -> Iterator[None]:
    """Threads otherwise add up gradients in whatever order they finish."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def _save(model: nn.Module, optimisers: list[torch.optim.Optimizer], done: int, path: Path) -> None:
    state = {"model": model.state_dict(), "optimisers": [each.state_dict() for each in optimisers], "done": done}
    try:
        with path.with_suffix(".part").open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file)
    except (OSError, RuntimeError) as error:  # torch gives a failed write as the latter
        path.with_suffix(".part").unlink(missing_ok=True)
        needed = 24 * sum(each.numel() for each in model.parameters()) / 1e9
        raise TrainingError(
            f"A checkpoint cannot be written to {path.parent}. Two of them need about {needed:.1f} GB. "
            "Make room, and run the same command again."
        ) from error
    path.with_suffix(".part").replace(path)


def _resume(model: nn.Module, optimisers: list[torch.optim.Optimizer], path: Path | None) -> int:
    """The number of steps already done."""
    if not (path and path.exists()):
        return 0
    state = torch.load(path, map_location="cpu", weights_only=True)
    model.load_state_dict(state["model"])
    for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    return int(state["done"])


def _optimisers(model: nn.Module, encoder: Any, rate: float) -> list[torch.optim.Optimizer]:
    table, layers, inner = encoder.embeddings, encoder.encoder.layer, set(encoder.parameters())
    groups = [
        {"params": [parameter for parameter in model.parameters() if parameter not in inner], "lr": 4 * rate},
        {"params": [table.token_type_embeddings.weight, *table.LayerNorm.parameters()], "lr": rate},
        {"params": [table.position_embeddings.weight], "lr": rate / 2},
        *({"params": list(layer.parameters()), "lr": rate * 0.94**depth} for depth, layer in enumerate(layers[::-1])),
    ]
    return [
        torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
        torch.optim.SparseAdam([table.word_embeddings.weight], lr=rate),
    ]


def _batches(stream: Iterator[Text]) -> Iterator[list[Text]]:
    """Batches that nearly fill `BATCH`, made of the first waiting passages that fit. A longer one goes alone."""
    waiting: list[Text] = []
    while True:
        waiting += [next(stream) for _ in range(60 - len(waiting))]
        batch: list[Text] = []
        rest, room = [], BATCH
        for passage in waiting:
            size = sum(window.read.stop - window.read.start + 2 for window in windows(len(passage.ids), OVERLAP))
            if size <= room or not batch:
                batch.append(passage)
                room -= size
            else:
                rest.append(passage)
        waiting = rest
        yield batch


def encode(network: Network, batch: Sequence[Tokenised]) -> tuple[Tensor, Tensor]:
    """The last and the early vector of each token of the passages, end to end."""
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
    device = network.words.weight.device
    last, early = network.encode(torch.tensor(ids, device=device), torch.tensor(shapes, device=device), lengths)
    return last[kept], early[kept]


def _surprise(logits: Tensor, allowed: Tensor) -> Tensor:
    return surprise(logits, allowed).sum()


def _loss(network: Network, batch: list[Passage]) -> Tensor:
    device = network.words.weight.device

    def joined(arrays: list[np.typing.NDArray[np.generic]]) -> Tensor:
        return torch.from_numpy(np.concatenate([array for array in arrays if len(array)] or arrays)).to(device)

    vectors, early = encode(network, batch)
    # The heads' shapes change with every batch, which bfloat16 would compile for each time.
    with torch.autocast(device.type, enabled=False):
        scores = network.words(network.dropout(vectors))
        loss = _surprise(scores[:, :TAGS], joined([p.tags for p in batch])) / 400
        sentence_offsets = np.cumsum([0, *(len(p.categories) for p in batch)])
        sentence = joined([p.sentence + offset for p, offset in zip(batch, sentence_offsets, strict=False)])
        sums = scores.new_zeros(sentence_offsets[-1], scores.shape[1] - TAGS).index_add(0, sentence, scores[:, TAGS:])
        means, categories = sums / sentence.bincount().clamp(min=1)[:, None], joined([p.categories for p in batch])
        loss += functional.cross_entropy(means, categories, ignore_index=-1, reduction="sum") / 100
        offsets = np.cumsum([0, *(len(p.ids) for p in batch)])
        for passage, start, end in zip(batch, offsets, offsets[1:], strict=False):
            if network.case and passage.case:
                both = torch.cat([early[start:end], vectors[start:end]], -1)
                loss += passage.case.loss(network.case, both) / 80
        if not any(len(p.firsts) for p in batch):
            return loss

        firsts = joined([p.firsts + offset for p, offset in zip(batch, offsets, strict=False)])
        lasts = joined([p.lasts + offset for p, offset in zip(batch, offsets, strict=False)])
        # Where a corpus leaves the type open, the tagger's own choice stands in, as it will at run time.
        types = scores[firsts, 1:TAGS:2].masked_fill(~joined([p.types for p in batch]), -1e4).argmax(-1)
        columns, before = [], 0
        for passage in batch:
            kinds = types[before : before + len(passage.firsts)].cpu().numpy()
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
        loss += torch.stack(list(map(_surprise, labels.split(LABEL_WIDTHS, 1), allowed))).sum() / 250
        loss += (
            functional.binary_cross_entropy_with_logits(relations[counted], true[counted].float(), reduction="sum")
            / 400
        )
    return loss
