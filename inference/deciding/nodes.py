"""What the case model is told of each span, and of each pair of spans, beside the encoder's vectors."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from inference import scheme
from inference.analysis import Entity, Relation
from inference.coding.model import CodingModel
from inference.deciding.layout import NODE_TYPES, Nodes
from inference.encoder.tokens import Floats, Ints, Tokens
from inference.text.folding import fold_words

_LABELS = {
    label: column
    for column, label in enumerate((key, value) for key, _, values in scheme.LABELS for value in values if value)
}
_LABEL_KEYS = tuple(dict.fromkeys(key for key, _ in _LABELS))
_RELATIONS = {name: column for column, name in enumerate(scheme.RELATIONS)}
_STEPS = (np.array([1, 2, 3, 4, 6, 9, 14, 22, 35, 60, 100, 180, 320]), np.array([1, 2, 3, 4, 6, 9, 14]))
_BUCKETS = 2 * (len(_STEPS[0]) + 1)
DISTANCES = len(_STEPS) * _BUCKETS
TRAITS = len(_LABELS) + 2 * len(_RELATIONS) + 14
PAIR_TRAITS = 2 * len(_RELATIONS) + 15
MEANING = 160
_MEDICAL = (*scheme.FINDINGS, "drug", "procedure", "test_name", "test_result")
_BREAK, _CLAUSE_END = re.compile(r"\n"), re.compile(r"[,;.]\s|\n")
_WORD = re.compile(r"\w+")


def nodes(
    text: str, tokens: Tokens, entities: Sequence[Entity], relations: Iterable[Relation], coding: CodingModel
) -> Nodes[np.ndarray]:
    """`entities` are in the text's order and have their values. Node `n + 1` is entity `n`."""
    count, last_token = len(entities) + 1, len(tokens) - 1
    firsts = np.array([0, *tokens.ends.searchsorted([e.start for e in entities], "right")]).clip(max=last_token)
    lasts = np.maximum(firsts, [last_token, *tokens.starts.searchsorted([e.end for e in entities]) - 1])
    sentence = tokens.sentence[firsts]
    around = tokens.sentence.searchsorted(sentence), tokens.sentence.searchsorted(sentence, "right") - 1
    begins = np.array([0, *(entity.start for entity in entities)])
    breaks = np.array([0, *(found.end() for found in _BREAK.finditer(text, tokens.starts[0], tokens.ends[-1]))])
    line = breaks.searchsorted(begins, "right") - 1
    line_firsts = tokens.starts.searchsorted(breaks[line]).clip(max=last_token)
    stops = np.array([found.end() for found in _CLAUSE_END.finditer(text, tokens.starts[0], tokens.ends[-1])])
    types = np.array([NODE_TYPES.index(name) for name in ("report", *(e.type for e in entities))])
    linked = np.zeros((count, count, len(_RELATIONS)), np.float32)
    for relation in relations:
        linked[relation.head + 1, relation.tail + 1, _RELATIONS[relation.type]] = relation.score or 1
    words = ["", *("" if e.type == "causality" else e.words(text).casefold() for e in entities)]
    equal = _equal([each or number for number, each in enumerate(words)])
    gaps = np.maximum(firsts[None] - lasts[:, None], firsts[:, None] - lasts[None]).clip(min=0)
    apart = np.abs(sentence[None] - sentence[:, None])
    bracketed = np.array([False, *(text[max(e.start - 2, 0) : e.start].rstrip().endswith("(") for e in entities)])
    later = firsts[None] > firsts[:, None]
    glossed = bracketed[None] & later & (gaps <= 3)
    days = np.array(["", *(str(e.value or "") if e.type == "date" else "" for e in entities)])
    before = (days[:, None] < days[None]) & (days != "")[:, None]
    same_value = _equal([0, *((e.type, e.value) if e.value else number for number, e in enumerate(entities, 1))])
    both_ways = (*_likeness(words), glossed, before)
    pairs = [
        equal,
        apart == 0,
        _equal(line),
        _equal(stops.searchsorted(begins, "right")),
        same_value,
        *both_ways,
        *(each.T for each in both_ways),
    ]

    labels = np.zeros((count, len(_LABELS)), np.float32)
    for row, entity in zip(labels[1:], entities, strict=True):
        row[[_LABELS[label] for key in _LABEL_KEYS if (label := (key, getattr(entity, key))) in _LABELS]] = 1
    place = firsts / len(tokens)
    traits = [
        [1, *(e.score or 1 for e in entities)],
        [False, *(e.value is not None for e in entities)],
        place,
        place**2,
        np.log(equal.sum(1)),
        ~np.tril(equal, -1).any(1),
        ~np.triu(equal, 1).any(1),
        bracketed,
        firsts - line_firsts <= 1,
        (days != "") & ~before.any(0),
        (days != "") & ~before.any(1),
        np.strings.str_len(days) == len("2024-03-03"),
        np.log1p(lasts - firsts) / 3,
        np.full(count, np.log(count) / 4),
    ]
    distances = [
        2 * np.digitize(each, steps) + later + kind * _BUCKETS
        for kind, (each, steps) in enumerate(zip((gaps, apart), _STEPS, strict=True))
    ]
    return Nodes(
        np.stack([firsts, lasts, *around, line_firsts], 1).astype(np.int64),
        types.astype(np.int64),
        np.concatenate([labels, linked.max(0), linked.max(1), np.array(traits, np.float32).T], 1),
        np.concatenate([linked, linked.transpose(1, 0, 2), np.stack(pairs, -1, dtype=np.float32)], -1),
        np.stack(distances, -1).astype(np.int64),
        coding.vectors(["", *(fold_words(e.words(text)) if e.type in _MEDICAL else "" for e in entities)]),
    )


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, the same for equal keys, counted from 0 in the order in which they first come."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)


def _equal(keys: Iterable[Hashable]) -> np.typing.NDArray[np.bool_]:
    numbers = numbered(keys)
    equal: np.typing.NDArray[np.bool_] = numbers[:, None] == numbers
    return equal


def _likeness(phrases: list[str]) -> tuple[Floats, Floats, Floats]:
    """How much of the first phrase is in the second: of its words, of its letter pairs, and as its initials."""
    split = [_WORD.findall(phrase) for phrase in phrases]
    letters = [{word[at : at + 2] for word in words for at in range(max(len(word) - 1, 1))} for words in split]
    short = [set(words[0].rstrip("s") or "s") if len(words) == 1 and len(words[0]) < 8 else set() for words in split]
    initials = [{word[0] for word in words} if len(words) > 1 else set() for words in split]
    stems = [{word[:6] for word in words} for words in split]
    return _share(stems, stems), _share(letters, letters), _share(initials, short).T * _share(short, initials)


def _share(wholes: list[set[str]], others: list[set[str]]) -> Floats:
    """Counted in bits, since a product of floats would wake BLAS's threads, which then spin on the encoder's cores."""
    columns = {member: column for column, member in enumerate(set().union(*wholes, *others))}
    tables = np.zeros((2, len(wholes), 64 * (len(columns) // 64 + 1)), np.bool_)
    for table, sets in zip(tables, (wholes, others), strict=True):
        rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
        table[rows, [columns[member] for members in sets for member in members]] = 1
    mine, theirs = np.packbits(tables, -1).view(np.uint64)
    shared = np.bitwise_count(mine[:, None] & theirs).sum(-1, np.float32)
    shares: Floats = shared / tables[0].sum(1, np.float32, keepdims=True).clip(min=1)
    return shares
