"""Fine-tunes a network on a site's documents, among the project's own examples so that it keeps what it knew."""

import random
from collections.abc import Collection, Sequence
from functools import partial

from tokenizers import Tokenizer

from inference.analysis import Document
from inference.scheme import LANGUAGES
from inference.training import corpora, fit, passages, targets
from inference.training.network import Network

REPLAY = 0.25


def tokens_in(documents: Sequence[Document], tokenizer: Tokenizer) -> int:
    return sum(len(tokenizer.encode(document["text"], add_special_tokens=False)) for document in documents)


def lessons(documents: Sequence[Document], outcomes: bool) -> tuple[list[Document], list[Document]]:
    """The documents that teach spans, and those that teach the encoder their outcomes."""
    return (
        [document for document in documents if "entities" in document],
        [document for document in documents if outcomes and not targets.allowed_combinations(document).all()],
    )


def fine_tune(
    network: Network,
    tokenizer: Tokenizer,
    documents: Sequence[Document],
    schedule: fit.Schedule,
    replay: float = REPLAY,
    languages: Collection[str] = LANGUAGES,
) -> None:
    """`documents` come from `labels.prepared`. The share `replay` of the tokens is our examples in these languages."""
    chance = random.Random(schedule.seed)
    cut = partial(passages.passages, tokenizer=tokenizer, chance=chance)
    whole = partial(passages.whole_report, tokenizer=tokenizer)
    spans, reports = lessons(documents, network.outcomes is not None)
    sizes = [tokens_in(each, tokenizer) for each in (spans, reports)]
    own = [document for document in corpora.written("train") if document["lang"] in languages] if replay else []
    own_reports = replay / 3 if network.outcomes else 0
    stream = passages.mixed(
        [
            (passages.cycle(spans, cut, chance), (1 - replay) * sizes[0] / sum(sizes)),
            (passages.cycle(reports, whole, chance), (1 - replay) * sizes[1] / sum(sizes)),
            (passages.cycle(own, cut, chance), replay - own_reports),
            (passages.cycle(own, whole, chance), own_reports),
        ]
    )
    fit.fit(network, stream, schedule)
