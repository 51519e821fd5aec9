"""Gives a site's common words, which the tokenizer cuts up or does not know, a token each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from tokenizers import Tokenizer
from torch import nn

from inference.analysis import Document
from inference.training.network import Network

# A pack's vocabulary can be read by anyone who has the pack. A word in fewer cases could be a patient's name.
FEWEST_CASES = 5
# Korean writes a particle against its noun, and a token must not hold both. Only labelled spans show where a noun ends.
_UNSPACED = re.compile(r"[\u1100-\u11ff\u3040-\ud7af]+")


def extend(network: Network, tokenizer: Tokenizer, documents: Sequence[Document], most: int) -> Tokenizer:
    """Adds the words that save most tokens. Each starts as the mean of the pieces that it replaces."""
    cases = defaultdict(set)
    for document in documents:
        text = document["text"]
        spans = (text[e["start"] : e["end"]] for e in document.get("entities", []) if e["type"] != "causality")
        for word in _words(tokenizer, " ".join([_UNSPACED.sub(" ", text), *spans])):
            cases[word].add(document["case"])
    layout = json.loads(tokenizer.to_str())
    model = layout["model"]
    pieces = {
        word: [token.id for token in tokenizer.model.tokenize(word)]
        for word, found in cases.items()
        if len(found) >= FEWEST_CASES and tokenizer.token_to_id(word) is None
    }
    chosen = sorted(pieces, key=lambda word: (-len(cases[word]) * max(len(pieces[word]) - 1, 1), word))[:most]
    if not chosen:
        return tokenizer
    table, old = network.encoder.embeddings.word_embeddings.weight.detach(), tokenizer.get_vocab()
    if model["type"] == "Unigram":
        # Just likelier than its pieces, so that other words are cut as before.
        model["vocab"] += [[word, sum(model["vocab"][row][1] for row in pieces[word]) + 0.1] for word in chosen]
    else:
        model["vocab"] |= {word: row for row, word in enumerate(chosen, len(model["vocab"]))}
        model |= {"ignore_merges": True} if model["type"] == "BPE" else {}
    extended = Tokenizer.from_str(json.dumps(layout))
    new = extended.get_vocab()
    rows = table[[old.get(piece, 0) for piece in sorted(new, key=new.__getitem__)]]
    rows[[new[word] for word in chosen]] = torch.stack([table[pieces[word]].mean(0) for word in chosen])
    network.encoder.embeddings.word_embeddings = nn.Embedding.from_pretrained(rows, freeze=False, sparse=True)  # type: ignore[no-untyped-call]
    network.encoder.config.vocab_size = len(rows)
    return extended


def _words(tokenizer: Tokenizer, text: str) -> Iterator[str]:
    """The words of letters alone, as the tokenizer's model is given them."""
    normal = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    for word, (start, end) in tokenizer.pre_tokenizer.pre_tokenize_str(normal):
        if normal[start:end].strip().isalpha():
            yield word
