"""Makes the encoder faster with more words or fewer layers, and has it give the vectors that it gave before."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from onnx import TensorProto
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from inference.encoder.runner import window_inputs
from inference.encoder.tokens import WINDOW, Ints, Tokens, tokenise
from inference.extraction.tags import TAGS
from inference.runtime import cpu_session
from inference.text.sentences import sentences
from inference.training import fit, passages
from inference.training.graphs import EncoderGraph
from inference.training.network import Network

# Each new word is learned from about so many sentences, of at most so many characters.
SENTENCES_A_WORD, LONGEST_SENTENCE = 20, 160
WORD_RATE = 1.5e-3


@dataclass(frozen=True)
class _Piece:
    """A window as the student reads it, and as the teacher does."""

    ids: Ints
    shapes: Ints
    taught: Tokens
    counterparts: Ints  # for each token, the teacher's that starts at the same place


class Teacher:
    """A network as it is now, in 8 bits as in analysis."""

    def __init__(self, network: Network, tokenizer: Tokenizer) -> None:
        self._session = cpu_session(EncoderGraph(network, TensorProto.INT8).model().SerializeToString())
        self._tokenizer = tokenizer

    def teach_words(self, student: Network, tokenizer: Tokenizer, texts: Sequence[str], seed: int, device: str) -> int:
        """Trains only the rows that `tokenizer` has beyond the teacher's. Gives the number of tokens that it took."""
        known, seen = self._tokenizer.get_vocab_size(), Counter[int]()
        short = {
            text[start:end]: 0 for text in texts for start, end in sentences(text) if end - start <= LONGEST_SENTENCE
        }
        chosen, tokens = [], 0
        for sentence in random.Random(seed).sample(list(short), len(short)):
            ids = tokenizer.encode(sentence).ids
            if any(row >= known and seen[row] < SENTENCES_A_WORD for row in ids):
                seen.update(ids)
                chosen.append(sentence)
                tokens += len(ids) + 2
        table = student.encoder.embeddings.word_embeddings.weight
        student.requires_grad_(False)
        table.requires_grad_(True)
        with table.register_hook(
            lambda slope: slope * (torch.arange(len(slope), device=slope.device) >= known)[:, None]
        ):
            self.teach(student, tokenizer, chosen, fit.Schedule(tokens, WORD_RATE, seed, device))
        student.requires_grad_(True)
        return tokens

    def teach(self, student: Network, tokenizer: Tokenizer, texts: Sequence[str], schedule: fit.Schedule) -> None:
        stream = passages.cycle(texts, lambda text: self._pieces(text, tokenizer), random.Random(schedule.seed))
        fit.descend("Distilling", student, student.encoder, lambda batch: self._loss(student, batch), stream, schedule)

    def _pieces(self, text: str, tokenizer: Tokenizer) -> Iterator[_Piece]:
        own, taught = tokenise(tokenizer, text), tokenise(self._tokenizer, text)
        counterparts = taught.starts.searchsorted(own.starts).clip(max=len(taught) - 1)
        for first in range(0, len(taught), WINDOW):
            if (inside := (first <= counterparts) & (counterparts < first + WINDOW)).any():
                window = taught.cut(slice(first, first + WINDOW))
                yield _Piece(own.ids[inside], own.shapes[inside], window, counterparts[inside] - first)

    def _loss(self, student: Network, batch: list[_Piece]) -> Tensor:
        student.eval()  # dropout would only blur what is to be copied
        last, early = fit.encode(student, batch)
        wanted_last, wanted_scores, wanted_early = (
            torch.from_numpy(np.concatenate(parts)).to(last.device)
            for parts in zip(*map(self._read, batch), strict=True)
        )
        with torch.autocast(last.device.type, enabled=False):
            tags = functional.cross_entropy(student.words(last)[:, :TAGS], wanted_scores[:, :TAGS].softmax(1))
        return tags + _unexplained(last, wanted_last) + _unexplained(early, wanted_early)

    def _read(self, piece: _Piece) -> list[np.typing.NDArray[np.float32]]:
        inputs = window_inputs(piece.taught.ids, piece.taught.shapes)
        return [output[0, 1 + piece.counterparts] for output in self._session.run(None, inputs)]


def drop_layers(network: Network, dropped: Sequence[int]) -> None:
    """The layers are counted from 1."""
    stack = network.encoder.encoder
    stack.layer = nn.ModuleList(layer for number, layer in enumerate(stack.layer, 1) if number not in dropped)
    network.encoder.config.num_hidden_layers = len(stack.layer)


def _unexplained(found: Tensor, wanted: Tensor) -> Tensor:
    return functional.mse_loss(found, wanted) / wanted.var(0).mean()
