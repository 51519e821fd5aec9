"""Wordings with the names that they were given, from the public corpora and from the model-labelled files."""

import csv
import gzip
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inference.coding.features import key
from inference.scheme import LANGUAGES
from inference.text.folding import fold_words, has_hangul
from inference.text.rule_files import by_language

LABELLED = Path(__file__).parent / "labelled"
# The lists that a pair's name is chosen from. Two lists may name one thing differently, so they are never mixed.
TERMS, CONCEPTS, PHENOTYPES = "terms", "concepts", "phenotypes"
BY_PEOPLE = ("tac2017", "psytar")


class Pair(NamedTuple):
    wording: str
    name: str  # folded
    dictionary: str
    source: str
    group: str  # pairs of one group are held out together
    language: str = "en"


def rows(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def term_names(shared: Path) -> dict[int, str]:
    """Folded, by their keys."""
    names = map(fold_words, (shared / "coding/terms.txt").read_text(encoding="utf-8").splitlines())
    return {key(name): name for name in names}


def labelled(name: str) -> Iterator[list[str]]:
    lines = (LABELLED / name).read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if not line.startswith("#"))


def read(shared: Path) -> list[Pair]:
    terms = term_names(shared)
    pairs = [*_written(terms), *_coded(shared, "tac2017", TERMS)]
    pairs += _as_terms(list(_coded(shared, "psytar", CONCEPTS)), pairs, set(terms.values()))
    pairs += _phenotypes(shared, set(terms.values()))
    return [pair for pair in pairs if fold_words(pair.wording) and pair.name]


def reported(shared: Path) -> Counter[str]:
    """How many public reports have each term. Vaccines have reactions of their own, and count for less."""
    counts = {row["term"]: int(row["a"]) + int(row["c"]) for row in rows(shared / "signals/faers_2023_counts.tsv.gz")}
    vaccines = Counter(
        term for row in rows(shared / "signals/vaers_1990_2015.tsv.gz") for term in row["terms"].split("|")
    )
    found = Counter({fold_words(term): count for term, count in counts.items()})
    found.update({fold_words(term): -(-count // 10) for term, count in vaccines.items()})
    return found


def varied(pair: Pair, chance: random.Random) -> str:
    """The wording as someone else might type it."""
    text, draw = pair.wording, chance.random()
    if draw < 0.5:
        return str(chance.choice(by_language("coding")[pair.language]["paddings"]).format(text))
    if has_hangul(text):
        return text.replace(" ", "", chance.randint(1, 3))
    if draw < 0.65:
        return " ".join(chance.sample(text.split(), len(text.split())))
    return misspelt(text, chance) if draw < 0.9 and len(text) > 5 else f"{text}s"


def misspelt(text: str, chance: random.Random) -> str:
    """One letter dropped, doubled, replaced or swapped with the next."""
    at = chance.choice([at for at in range(len(text) - 1) if text[at].isalpha()] or [0])
    here, after = text[at], text[at + 1]
    slip = chance.choice((after, here + here + after, chance.choice("aeioustnrl") + after, after + here))
    return text[:at] + slip + text[at + 2 :]


def _written(terms: dict[int, str]) -> Iterator[Pair]:
    for path in sorted(LABELLED.glob("*.train.tsv")):
        for term, *cells in labelled(path.name):
            for language, cell in zip(LANGUAGES, cells, strict=True):
                for wording in filter(None, map(str.strip, cell.split(";"))):
                    yield Pair(wording, terms[int(term, 16)], TERMS, "written", fold_words(wording), language)


def _coded(shared: Path, corpus: str, dictionary: str) -> Iterator[Pair]:
    for row in rows(shared / f"coding/{corpus}.train.tsv.gz"):
        name = fold_words(row["term"])
        yield Pair(row["wording"], name, dictionary, corpus, row["document"])
        if fold_words(row["other_term"]) not in ("", name):
            yield Pair(row["other_term"], name, dictionary, f"{corpus} synonym", row["document"])


def _as_terms(concepts: list[Pair], known: list[Pair], terms: set[str]) -> list[Pair]:
    """Each pair, and its twin where the concept's name is a term or is known to mean one."""
    meant: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in known:
        meant[fold_words(pair.wording)][pair.name] += 1
    for pair in concepts:
        if pair.source not in BY_PEOPLE and pair.name not in meant and fold_words(pair.wording) in terms:
            meant[pair.name][fold_words(pair.wording)] += 1
    names = {name: counts.most_common(1)[0][0] for name, counts in meant.items()} | {name: name for name in terms}
    twins = [pair._replace(name=names[pair.name], dictionary=TERMS) for pair in concepts if pair.name in names]
    return concepts + twins


def _phenotypes(shared: Path, terms: set[str]) -> list[Pair]:
    labels = [row for row in rows(shared / "terms/hp-fr.babelon.tsv.gz") if row["predicate_id"] == "rdfs:label"]
    names = {row["subject_id"]: fold_words(row["source_value"]) for row in labels}
    found = {
        (wording, names[row["subject_id"]]): None
        for row in (*labels, *rows(shared / "terms/hp-fr.synonyms.tsv.gz"))
        if row["subject_id"] in names
        for wording in (row["translation_value"] or "").split("|")
    }
    return [Pair(wording, name, TERMS if name in terms else PHENOTYPES, "hpo", name, "fr") for wording, name in found]
