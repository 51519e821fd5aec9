"""Prepares answered reports for training, and trains the case model on a fixed encoder."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from tqdm import tqdm

from inference.analysis import Document
from inference.coding.model import CodingModel
from inference.deciding.decider import MOST_SPANS, MOST_TOKENS
from inference.extraction.extractor import Extractor
from inference.extraction.forms import Form
from inference.pack import CODING, Pack
from inference.runtime import CORES
from inference.training import passages
from inference.training.cases import lessons
from inference.training.cases.network import CaseHead
from inference.training.passages import Passage

REPORTS_A_STEP, RATE = 6, 1.5e-3


class Prepared(NamedTuple):
    document: Document
    passage: Passage
    vectors: np.typing.NDArray[np.float16]


def prepare(source: Pack, documents: Sequence[Document], tokenizer: Tokenizer) -> Iterator[Prepared]:
    """Each report on the spans that the pack finds in it. One that would be decided in parts is left out."""
    extractor, coding = Extractor(source, "cpu"), CodingModel.read(source.folder / CODING)
    with closing(extractor.encoder), ThreadPoolExecutor(CORES) as pool:
        read = zip(documents, pool.map(lambda document: extractor.read(document["text"]), documents), strict=True)
        for document, encoded in tqdm(read, "Reading the answered reports", len(documents), delay=2, mininterval=5):
            tokens = Form(document["text"]).tokens(tokenizer)
            if 0 < len(encoded.found.entities) <= MOST_SPANS and len(tokens) <= MOST_TOKENS:
                vectors = np.concatenate(encoded.vectors, 1, dtype=np.float16)
                yield Prepared(document, lessons.passage(document, tokens, encoded.found, coding), vectors)


def stream(reports: Sequence[Passage], chance: random.Random) -> Iterator[Passage]:
    return passages.cycle(reports, lambda passage: [passage], chance)


def fit_head(head: CaseHead, reports: Sequence[Prepared], epochs: int, seed: int) -> None:
    """With the encoder's vectors kept, an epoch takes a thirtieth of the time of one that trains the encoder too."""
    chance = random.Random(seed)
    torch.manual_seed(seed)
    order = [report for _ in range(epochs) for report in chance.sample(reports, len(reports))]
    optimiser = torch.optim.AdamW(head.parameters(), RATE, betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    steps = len(order) // REPORTS_A_STEP
    head.train()
    for step in tqdm(range(steps), "Training the case model", mininterval=30, unit="step"):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 60, 1, 1.4 * (1 - step / steps))
        for _, passage, vectors in order[step * REPORTS_A_STEP : (step + 1) * REPORTS_A_STEP]:
            assert passage.case
            torch.autograd.backward(passage.case.loss(head, torch.from_numpy(vectors).float()))
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
    head.eval()
