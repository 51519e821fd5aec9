"""The extraction network: an encoder, its per-token heads, and the head that labels and links entities."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from inference import scheme
from inference.extraction import pairs
from inference.extraction.tags import TAGS
from inference.training.cases.network import CaseHead

SENTENCE_CLASSES = 1 + len(scheme.CATEGORIES)
HIDDEN, HEADS, TYPE_WIDTH, DISTANCE_WIDTH = 256, 4, 32, 75


class PooledDropout(nn.Module):
    """Dropout that cuts its masks from one drawn in advance. Drawing each anew takes a third of a CPU training step."""

    SIZE = 1 << 23

    pool: Tensor

    def __init__(self, share: float) -> None:
        super().__init__()
        draws = torch.rand(self.SIZE, generator=torch.Generator().manual_seed(0))
        self.register_buffer("pool", ((draws >= share) / (1 - share)).bfloat16(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        offset = int(torch.randint(self.SIZE - x.numel(), ()))
        return x * self.pool[offset : offset + x.numel()].view(x.shape)


class EntityAttention(nn.Module):
    """Self-attention among a passage's entities, biased by how far apart they are."""

    REACH = 12

    def __init__(self, dropout: nn.Module) -> None:
        super().__init__()
        self.project, self.join = nn.Linear(HIDDEN, 3 * HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.feed = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, HIDDEN))
        self.before, self.after, self.dropout = nn.LayerNorm(HIDDEN), nn.LayerNorm(HIDDEN), dropout
        self.bias = nn.Embedding(2 * self.REACH + 1, HEADS)
        with torch.no_grad():
            slopes = torch.tensor([1.0, 0.5, 0.25, 0.1])
            self.bias.weight.copy_(-torch.arange(-self.REACH, self.REACH + 1).abs()[:, None] * slopes)

    def forward(self, x: Tensor, passages: Tensor) -> Tensor:
        query, key, value = self.project(self.before(x)).view(-1, 3, HEADS, HIDDEN // HEADS).permute(1, 2, 0, 3)
        order = torch.ones_like(passages).cumsum(0)
        bias = self.bias((order[None] - order[:, None]).clamp(-self.REACH, self.REACH) + self.REACH).permute(2, 0, 1)
        scores = query @ key.transpose(1, 2) / (HIDDEN // HEADS) ** 0.5 + bias
        scores = scores - 1e4 * (passages[None] != passages[:, None])
        x = x + self.dropout(self.join((scores.softmax(-1) @ value).transpose(0, 1).reshape(-1, HIDDEN)))
        out: Tensor = x + self.dropout(self.feed(self.after(x)))
        return out


class LinkHead(nn.Module):
    """Labels every entity and classifies every pair at once. Types are an input, so it can run again after an edit."""

    def __init__(self, width: int, dropout: nn.Module) -> None:
        super().__init__()
        self.dropout = dropout
        self.types = nn.Embedding(len(scheme.TYPES), TYPE_WIDTH)
        self.entity = nn.Linear(3 * width + TYPE_WIDTH, HIDDEN)
        self.attention = nn.ModuleList([EntityAttention(dropout), EntityAttention(dropout)])
        self.norm = nn.LayerNorm(HIDDEN)
        self.labels = nn.Linear(HIDDEN, sum(scheme.LABEL_WIDTHS))
        self.ends = nn.Linear(HIDDEN, 4 * HIDDEN)
        self.gap = nn.Linear(width, HIDDEN)
        self.distance = nn.Embedding(pairs.FEATURES * pairs.BUCKETS, DISTANCE_WIDTH)
        self.place = nn.Linear(DISTANCE_WIDTH, HIDDEN, bias=False)
        self.relations = nn.Sequential(
            nn.GELU(), nn.Linear(HIDDEN, HIDDEN // 2), nn.GELU(), nn.Linear(HIDDEN // 2, len(pairs.OUTPUTS))
        )

    def forward(
        self,
        vectors: Tensor,
        firsts: Tensor,
        lasts: Tensor,
        types: Tensor,
        passages: Tensor,
        heads: Tensor,
        tails: Tensor,
        distances: Tensor,
    ) -> tuple[Tensor, Tensor]:
        sums = vectors.cumsum(0)
        mean = (sums[lasts] - sums[firsts] + vectors[firsts]) / (lasts - firsts + 1)[:, None]
        x = self.entity(torch.cat([vectors[firsts], vectors[lasts], mean, self.types(types)], -1)).float()
        for layer in self.attention:
            x = layer(x, passages)
        x = self.dropout(self.norm(x))
        # The mean of the words from one entity to the other is a difference of running sums. It is projected once an
        # entity and not once a pair, in full precision because the sums are large.
        with torch.autocast(vectors.device.type, enabled=False):
            running = self.gap(sums[firsts])
            gap = (running[heads] - running[tails]) / (firsts[heads] - firsts[tails])[:, None]
        as_head, as_tail = self.ends(x).chunk(2, -1)
        (head_sum, head_product), (tail_sum, tail_product) = as_head[heads].chunk(2, -1), as_tail[tails].chunk(2, -1)
        pair = head_sum + tail_sum + head_product * tail_product + gap + self.place(self.distance(distances).sum(1)) / 2
        return self.labels(x), self.relations(pair)


class Network(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.dropout = PooledDropout(0.1)
        self.encoder = encoder
        for module in list(encoder.modules()):
            if hasattr(module, "dropout"):
                module.dropout = self.dropout
        encoder.embeddings.word_embeddings.sparse = True
        width = encoder.config.hidden_size
        self.words = nn.Linear(width, TAGS + SENTENCE_CLASSES)
        self.links = LinkHead(width, self.dropout)
        self.case: CaseHead | None = None
        # So many lower layers do not train, and this gives their last and early vectors.
        self.frozen: tuple[int, Callable[[Tensor, Tensor, list[int]], Tensor]] | None = None

    @property
    def early_layers(self) -> int:
        """The case model also reads the vectors after so many layers, which keep more of what the words mean."""
        return min(4, int(self.encoder.config.num_hidden_layers) // 2)

    def add_case_head(self) -> CaseHead:
        self.case = CaseHead(2 * self.encoder.config.hidden_size, PooledDropout(0.25))
        return self.case

    def encode(self, ids: Tensor, shapes: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """The last and the early vectors of windows laid end to end, so that a batch needs no padding."""
        if self.frozen:
            done, run = self.frozen
            x, early = run(ids, shapes, lengths)
            x = self.dropout(x)
        else:
            done, positions = 0, torch.cat([torch.arange(length) for length in lengths]).to(ids.device)
            x = early = self.encoder.embeddings(ids[None], token_type_ids=shapes[None], position_ids=positions[None])[0]
        if torch.is_autocast_enabled(ids.device.type):
            x = x.bfloat16()
        for number, layer in enumerate(self.encoder.encoder.layer[done:], done + 1):
            attention = layer.attention.self
            query, key, value = (
                project(x).view(len(x), attention.num_attention_heads, -1).transpose(0, 1).float()
                for project in (attention.query, attention.key, attention.value)
            )
            parts = (part.split(lengths, 1) for part in (query * query.shape[-1] ** -0.5, key, value))
            # On a CPU, plain float products take a quarter of the time of the fused bfloat16 kernel.
            with torch.autocast(ids.device.type, enabled=False):
                mixed = [((q @ k.mT).softmax(-1) @ v).transpose(0, 1) for q, k, v in zip(*parts, strict=True)]
            x = layer.attention.output(torch.cat(mixed).view(x.shape), x)
            x = layer.output(layer.intermediate(x), x)
            early = x if number == self.early_layers else early
        return x.float(), early.float()
