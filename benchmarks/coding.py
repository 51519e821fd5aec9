"""How often the candidates hold the term that people chose, how many need no look, and how long they take.

python -m benchmarks.coding ../shared
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.terminology import Dictionary, Term, TermIndex, load
from inference.coding.features import key
from inference.text.folding import fold_words
from inference.training.coding import pairs

# A wording, and the keys of the terms that are right for it.
Row = tuple[str, set[int]]
SIZE = 90_000


def term_key(name: str | None) -> int:
    return key(fold_words(name))


def coded(shared: Path, name: str) -> list[Row]:
    return [(row["wording"], {term_key(row["term"])}) for row in pairs.rows(shared / f"coding/{name}.tsv.gz")]


def unseen(rows: Sequence[Row], seen: set[str]) -> list[Row]:
    """Each wording once."""
    found: dict[str, set[int]] = {}
    for wording, right in rows:
        if fold_words(wording) not in seen:
            found.setdefault(wording, set()).update(right)
    return list(found.items())


def score(title: str, index: TermIndex, rows: Sequence[Row]) -> None:
    wordings = list({wording for wording, _ in rows})
    proposals = dict(zip(wordings, index.propose(wordings), strict=True))
    hits = [[term_key(code.term) in right for code in proposals[wording].candidates] for wording, right in rows]
    first, shown = np.array([any(each[:1]) for each in hits]), np.array([any(each) for each in hits])
    automatic = np.array([proposals[wording].automatic for wording, _ in rows])
    sound = f"{first[automatic].mean():.1%}" if automatic.any() else ""
    print(f"| {title} | {len(rows):,} | {first.mean():.3f} | {shown.mean():.3f} | {automatic.mean():.1%} | {sound} |")


def accuracy(shared: Path, terms: Dictionary) -> None:
    index, trained = TermIndex([terms]), {fold_words(pair.wording) for pair in pairs.read(shared)}
    print("| Wordings | Count | First | Among eight | Automatic | Of those, right |\n|---|---|---|---|---|---|")
    labels = coded(shared, "tac2017.dev")
    score("Drug labels, all rows", index, labels)
    in_train = {fold_words(wording) for wording, _ in coded(shared, "tac2017.train")}
    score("Those not in their train", index, unseen(labels, in_train))
    score("Those in no training pair", index, unseen(labels, trained))
    for language, name in (("fr", "French"), ("ko", "Korean")):
        rows = [(wording, {int(each, 16) for each in keys}) for wording, *keys in pairs.labelled(f"{language}.dev.tsv")]
        score(name, index, rows)
        score("Those in no training pair", index, unseen(rows, trained))
    # A concept that the list does not name cannot be scored against it.
    patients, listed = coded(shared, "psytar.dev"), {term_key(term.name) for term in terms.terms}
    named = [(wording, right) for wording, right in patients if right <= listed]
    score("Patients, where the list has the concept's name", index, named)
    score("Those in no training pair", index, unseen(named, trained))
    names = {row["term"] for split in ("train", "dev") for row in pairs.rows(shared / f"coding/psytar.{split}.tsv.gz")}
    concepts = TermIndex([Dictionary("Concepts", "reaction", None, tuple(map(Term, sorted(names))))])
    score(f"Patients, among the corpus's {len(names)} concepts", concepts, patients)
    score("Those in no training pair", concepts, unseen(patients, trained))
    chance = random.Random(0)
    slips = [(pairs.misspelt(term.name, chance), {term_key(term.name)}) for term in chance.sample(terms.terms, 500)]
    score("A term's own name with one slip", index, slips)


def speed(shared: Path, terms: Dictionary) -> None:
    """No MedDRA release is public. Real names, and mixtures of their words, stand in for its size."""
    hpo = load(shared / "terms/hp-fr.babelon.tsv.gz")
    real = [name for term in (*terms.terms, *hpo.terms) for name in (term.name, *term.synonyms)]
    words, chance = " ".join(real).split(), random.Random(0)
    mixed = (" ".join(chance.choices(words, k=chance.randint(2, 5))) for _ in range(SIZE - len(real)))
    dictionary = Dictionary("Timing", "reaction", None, tuple(map(Term, (*real, *mixed))))
    start = time.process_time()
    index = TermIndex([dictionary])
    print(f"{len(dictionary.terms):,} terms, indexed in {time.process_time() - start:.1f} s of processor time")
    times = []
    for wording in sorted({wording for name in ("tac2017.dev", "psytar.dev") for wording, _ in coded(shared, name)}):
        start = time.process_time()
        index.propose([wording])
        times.append(1000 * (time.process_time() - start))
    median, high, longest = np.percentile(times, (50, 99, 100))
    print(f"{len(times):,} look-ups, in ms: median {median:.1f}, 99th percentile {high:.1f}, longest {longest:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    terms = load(shared / "coding/terms.txt", "reaction")
    accuracy(shared, terms)
    speed(shared, terms)


if __name__ == "__main__":
    main()
