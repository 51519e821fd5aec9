"""Chooses the parts that get a row of the table, and gives English words their first vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from inference.coding.features import key, pieces, units, words
from inference.text.folding import fold_words, has_hangul
from inference.training import corpora
from inference.training.coding.pairs import Pair

# It knows which English words are alike, also those that no pair has.
TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH_WORDS, OTHER_WORDS, NEIGHBOURS, LATIN_PIECES, KOREAN_PIECES = 19_000, 7_000, 9_000, 19_000, 14_000
_PLAIN_TEXTS = ("psytar.train", "tac2017.train", "vaers_modern.train", "vaers_extra.train", "bc5cdr.train")


def english_words(shared: Path, pairs: Sequence[Pair], names: Iterable[str]) -> list[str]:
    """Those of the pairs and names first, then those that people use in reports."""
    counts = Counter(
        word
        for name in _PLAIN_TEXTS
        for each in corpora.public(shared, name)
        for word in {*words(fold_words(each["text"]))}
    )
    for text in {*names, *(fold_words(pair.wording) for pair in pairs if pair.language == "en")}:
        counts.update(dict.fromkeys(words(text), 4))
    return _commonest(
        Counter({word: n for word, n in counts.items() if word.isascii() and word.isalpha()}), ENGLISH_WORDS
    )


def choose(texts: Iterable[str], english: Sequence[str]) -> list[str]:
    """The English words come first."""
    used = Counter(unit for text in set(texts) for unit in units(text))
    known = set(english)
    others = Counter({unit: n for unit, n in used.items() if " " not in unit and unit not in known})
    neighbours = Counter({unit: n for unit, n in used.items() if " " in unit})
    runs = Counter(piece for word in used for piece in pieces(word) * (1 + (used[word] > 2)))
    korean = Counter({piece: n for piece, n in runs.items() if has_hangul(piece)})
    chosen = [*english, *_commonest(others, OTHER_WORDS), *_commonest(neighbours, NEIGHBOURS)]
    chosen += _commonest(runs - korean, LATIN_PIECES) + _commonest(korean, KOREAN_PIECES)
    first: dict[int, str] = {}
    return [part for at, part in enumerate(chosen) if first.setdefault(key(part), part) == part or at < len(english)]


@torch.no_grad()
def taught(english: Sequence[str]) -> Tensor:
    tokenizer, encoder = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER).eval()
    ids = tokenizer(list(english))["input_ids"]
    vectors = torch.zeros(len(ids), encoder.config.hidden_size)
    for length in set(map(len, ids)):
        for part in torch.split(torch.tensor([at for at, each in enumerate(ids) if len(each) == length]), 256):
            vectors[part] = encoder(torch.tensor([ids[at] for at in part])).last_hidden_state.mean(1)
    vectors = torch.nn.functional.normalize(vectors)
    return torch.nn.functional.normalize(vectors - vectors.mean(0))


def _commonest(counts: Counter[str], most: int) -> list[str]:
    return sorted(counts, key=lambda each: (-counts[each], key(each)))[:most]
