"""The case model: the spans of a whole report attend to its words and to each other, and then answer."""

import torch
from torch import Tensor, nn

from inference.deciding import layout, nodes

HIDDEN, HEADS, PAIR, NAME, LAYERS, REACH = 128, 4, 48, 48, 2, 24


class Layer(nn.Module):
    def __init__(self, dropout: nn.Module) -> None:
        super().__init__()
        self.dropout = dropout
        self.norms = nn.ModuleList(nn.LayerNorm(HIDDEN) for _ in range(3))
        self.ask_words, self.from_words = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.ask_nodes, self.from_nodes = nn.Linear(HIDDEN, 3 * HIDDEN), nn.Linear(HIDDEN + HEADS * PAIR, HIDDEN)
        self.feed = nn.Sequential(nn.Linear(HIDDEN, 2 * HIDDEN), nn.GELU(), nn.Linear(2 * HIDDEN, HIDDEN))
        self.pair_bias = nn.Linear(PAIR, HEADS)

    def forward(self, x: Tensor, words: Tensor, nearness: Tensor, pairs: Tensor) -> Tensor:
        scale = (HIDDEN // HEADS) ** -0.5
        query = _by_head(self.ask_words(self.norms[0](x))) * scale
        x = x + self.dropout(self.from_words(_joined((query @ words.mT + nearness).softmax(-1) @ words)))
        query, key, value = map(_by_head, self.ask_nodes(self.norms[1](x)).chunk(3, -1))
        shares = (query * scale @ key.mT + self.pair_bias(pairs).permute(2, 0, 1)).softmax(-1)
        heard = torch.cat([_joined(shares @ value), (shares.transpose(0, 1) @ pairs).flatten(1)], -1)
        x = x + self.dropout(self.from_nodes(heard))
        out: Tensor = x + self.dropout(self.feed(self.norms[2](x)))
        return out


class CaseHead(nn.Module):
    def __init__(self, width: int, dropout: nn.Module) -> None:
        super().__init__()
        self.dropout = dropout
        self.words = nn.Linear(width, HIDDEN)
        self.word_norm = nn.LayerNorm(HIDDEN)
        self.span, self.context = nn.Linear(width, HIDDEN), nn.Linear(5 * HIDDEN, HIDDEN)
        self.types, self.traits = nn.Embedding(len(layout.NODE_TYPES), HIDDEN), nn.Linear(nodes.TRAITS, HIDDEN)
        self.distances, self.pair_traits = nn.Embedding(nodes.DISTANCES, PAIR), nn.Linear(nodes.PAIR_TRAITS + 1, PAIR)
        self.nearness = nn.Embedding(2 * REACH + 1, HEADS)
        self.layers = nn.ModuleList(Layer(dropout) for _ in range(LAYERS))
        self.norm = nn.LayerNorm(HIDDEN)
        self.answers = nn.Linear(HIDDEN, sum(layout.WIDTHS) + len(layout.MENTION_SCORES))
        self.as_ends, self.meaning = nn.Linear(HIDDEN, 4 * PAIR), nn.Linear(width, PAIR)
        self.links = nn.Sequential(nn.GELU(), nn.Linear(PAIR, PAIR), nn.GELU(), nn.Linear(PAIR, len(layout.LINKS)))
        self.as_border, self.as_named = nn.Linear(3 * HIDDEN, 2 * NAME), nn.Linear(HIDDEN, 2 * NAME)
        offsets = len(layout.START_OFFSETS) + len(layout.END_OFFSETS)
        self.offsets, self.border = nn.Parameter(torch.zeros(offsets, NAME)), nn.Linear(NAME, 1)
        self.offset_bias = nn.Parameter(-torch.tensor([*layout.START_OFFSETS, *layout.END_OFFSETS]).abs().sqrt() * 2)
        self.sense, self.alike = nn.Linear(nodes.MEANING, HIDDEN, bias=False), nn.Linear(2, PAIR, bias=False)
        with torch.no_grad():
            slopes = torch.tensor([0.5, 0.3, 0.2, 0.05])
            self.nearness.weight.copy_(-torch.arange(-REACH, REACH + 1).abs()[:, None] * slopes)
            self.types.weight *= 0.3
            self.distances.weight *= 0.2
            self.pair_traits.weight *= 4
            self.get_parameter("links.3.bias").sub_(3)

    def forward(
        self,
        vectors: Tensor,
        borders: Tensor,
        types: Tensor,
        traits: Tensor,
        pairs: Tensor,
        distances: Tensor,
        meanings: Tensor,
    ) -> tuple[Tensor, ...]:
        """Takes `layout.Nodes` after the vectors, and gives `layout.Scores`."""
        firsts, lasts, sentence_firsts, sentence_lasts, line_firsts = borders.unbind(1)
        places = torch.ones_like(vectors[:, 0], dtype=torch.int64).cumsum(0) - 1
        offsets = (places - firsts[:, None]).clamp(-REACH, 0) + (places - lasts[:, None]).clamp(0, REACH)
        in_sentence = (places >= sentence_firsts[:, None]) & (places <= sentence_lasts[:, None])
        words = self.word_norm(self.words(self.dropout(vectors)))
        inside = _shares(offsets == 0)
        spans = inside @ vectors
        context = [
            words[firsts],
            words[lasts],
            _shares(in_sentence) @ words,
            words[sentence_firsts],
            words[line_firsts],
        ]
        x = self.span(self.dropout(spans)) + self.context(self.dropout(torch.cat(context, -1)))
        x = x + self.types(types) + self.traits(traits) + self.sense(self.dropout(meanings) * 8)

        direction = nn.functional.normalize(spans - vectors.mean(0), dim=-1)
        pairs = self.pair_traits(torch.cat([pairs, (direction @ direction.T)[..., None]], -1))
        pairs = pairs + self.distances(distances[..., 0]) + self.distances(distances[..., 1])
        alike = meanings @ meanings.T
        pairs = pairs + self.alike(torch.stack([4 * alike, 12 * (alike - 0.5).relu()], -1))
        nearness, by_head, felt = self.nearness(offsets + REACH).permute(2, 0, 1), _by_head(words), pairs.relu()
        for layer in self.layers:
            x = layer(x, by_head, nearness, felt)
        x = self.dropout(self.norm(x))

        head, tail, head_factor, tail_factor = self.as_ends(x).chunk(4, -1)
        meaning = self.meaning(self.dropout(spans))
        pairs = pairs + head[:, None] + tail + head_factor[:, None] * tail_factor + meaning[:, None] * meaning
        answers, mentions = self.answers(x).split([sum(layout.WIDTHS), len(layout.MENTION_SCORES)], -1)
        return answers, mentions, *self._names(x, words, firsts, lasts, places[-1]), self.links(pairs)

    def _names(self, x: Tensor, words: Tensor, firsts: Tensor, lasts: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        """For each node, the scores of the tokens around its first as a name's start, and around its last as an end."""
        padded = nn.functional.pad(words, (0, 0, 1, 1))
        borders = self.as_border(torch.cat([padded[:-2], words, padded[2:]], -1)).chunk(2, -1)
        ranges = layout.START_OFFSETS, layout.END_OFFSETS
        sides = [
            border[(anchor[:, None] + torch.tensor(offsets, device=x.device)).clamp(min=0).minimum(last)]
            + node[:, None]
            for border, anchor, offsets, node in zip(
                borders, (firsts, lasts), ranges, self.as_named(x).chunk(2, -1), strict=True
            )
        ]
        scores: Tensor = self.border(nn.functional.gelu(torch.cat(sides, 1) + self.offsets))[..., 0] + self.offset_bias
        return tuple(scores.split(list(map(len, ranges)), 1))  # type: ignore[no-untyped-call]


def _shares(chosen: Tensor) -> Tensor:
    return chosen.float() / chosen.float().sum(1, keepdim=True)


def _by_head(x: Tensor) -> Tensor:
    return x.reshape(-1, HEADS, HIDDEN // HEADS).transpose(0, 1)


def _joined(x: Tensor) -> Tensor:
    return x.transpose(0, 1).reshape(-1, HIDDEN)
