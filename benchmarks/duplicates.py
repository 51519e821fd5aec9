"""How many seeded duplicates are found among real reports, and how many proposals are false.

    python -m benchmarks.duplicates ../shared [--split train] [--fit]

Each proposal between two different reports counts as false, though VAERS holds duplicates of its own.
`docs/evaluation/features.md` gives the method. `--fit` learns `app/duplicates/weights.json` from the train split.
"""

import argparse
import re
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace as with_fields
from math import log
from pathlib import Path
from random import Random
from zlib import crc32

import msgspec
import numpy as np
from msgspec.structs import replace

import resources
from app import duplicates
from app.case.fields import age_in_years
from app.case.model import Case, Patient, Reaction
from app.case.records import Record
from app.case.states import Stage
from app.duplicates import field_evidence, narrative_evidence, weights
from app.duplicates.scoring import PRIOR
from app.duplicates.tokens import words
from app.intake import files
from app.operations.find_duplicates import COMMON, MOST_COMPARED
from app.review.proposal import suggestions_for
from app.review.state import Review
from app.settings import Settings
from inference.analyser import Analyser
from inference.analysis import Document, Quantity
from inference.pack import Pack
from inference.text.folding import HANGUL, LATIN
from inference.training import corpora

Copy = tuple[int, str, Case]  # its original's place, the name of its change, and itself

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
OPENINGS, ADDITIONS = WORDINGS["openings"], WORDINGS["additions"]
SYNONYMS = {one: other for two in WORDINGS["same"].split() for one, other in (two.split("="), two.split("=")[::-1])}


def reported(row: Document) -> Case:
    age = None if row["age_years"] is None else Quantity(row["age_years"], "a")
    patient = Patient(age=age, sex={"F": "female", "M": "male"}.get(row["sex"]))
    return Case("VAERS", row["id"], row["text"], patient=patient, reactions=tuple(map(Reaction, row["terms"])))


def vaers(shared: Path, split: str, part: int = 0) -> list[Case]:
    """Train is cut into 17 parts of dev's size, in the way that dev was drawn: equal narratives stay together."""
    rows = corpora.public(shared, f"vaers.{split}")
    return [reported(row) for row in rows if split == "dev" or crc32(row["text"].encode()) % 17 == part]


def modern(shared: Path, split: str) -> list[Case]:
    """Without the reports of the download, which is measured on its own."""
    apart = {int(case.id) for case in downloaded(shared, "2021")}
    return [reported(row) for row in corpora.public(shared, f"vaers_modern.{split}") if int(row["id"]) not in apart]


def written(split: str, language: str) -> list[Case]:
    return [Case("text", "", row["text"]) for row in corpora.written(split) if row["lang"] == language]


def downloaded(shared: Path, year: str) -> list[Case]:
    paths = sorted(shared.glob(f"intake/{year}*"))
    return [item.case for item in files.read(paths, files.ImportOptions()) if isinstance(item, Record)]


def bare(case: Case) -> Case:
    """As it would come in a letter."""
    return Case("text", "", case.narrative)


def retyped(text: str, language: str, chance: Random) -> str:
    """A letter lost from one word in twenty, and sometimes capitals throughout. Korean loses one space in five."""

    def slip(word: re.Match[str]) -> str:
        at = chance.randrange(len(word[0]))
        return word[0][:at] + word[0][at + 1 :] if chance.random() < 0.05 else word[0]

    text = re.sub(f"[{LATIN}]{{4,}}|[{HANGUL}]{{2,}}", slip, text)
    text = re.sub(f"(?<=[{HANGUL}]) (?=[{HANGUL}])", lambda _: " " * (chance.random() > 0.2), text)
    return text.upper() if chance.random() < 0.3 else text


def followed_up(text: str, language: str, chance: Random) -> str:
    added = [each.format(chance.randint(2, 30)) for each in chance.sample(ADDITIONS[language], chance.randint(1, 3))]
    return " ".join((retyped(text, language, chance), *added))


def shortened(text: str, language: str, chance: Random) -> str:
    """To between 40% and 80% of its words, by one cut at the start, in the middle or at the end."""
    found = retyped(text, language, chance).split()
    kept = min(len(found), max(5, round(len(found) * chance.uniform(0.4, 0.8))))
    head = chance.choice((0, kept // 2, kept))
    return " ".join(found[:head] + found[len(found) - kept + head :])


def retold(text: str, language: str, chance: Random) -> str:
    """Under a new opening, with clauses moved, a word in seven lost, synonyms, dates reformatted, numbers misread."""
    text = re.sub(r"\b(0?[1-9]|1[0-2])/(\d\d?)/(\d{2,4})\b", lambda d: f"{d[2]}-{MONTHS[int(d[1]) - 1]}-{d[3]}", text)
    text = re.sub(r"[^\W\d_]+", lambda w: SYNONYMS.get(w[0].lower(), w[0]) if chance.random() < 0.7 else w[0], text)
    text = re.sub("[0-9]+", lambda n: str(int(n[0]) + 1) if chance.random() < 0.05 else n[0], text)
    clauses = re.split(r"[;,]|\. ", text)
    chance.shuffle(clauses)
    kept = [word for word in ", ".join(clauses).split() if chance.random() > 1 / 7]
    return retyped(" ".join((chance.choice(OPENINGS[language]), *kept)), language, chance)


CHANGES = (retyped, followed_up, shortened, retold)


def varied(case: Case, narrative: str, terms: list[Reaction], chance: Random) -> Case:
    """Without its ids, and with fields lost, rounded or mistaken."""

    def mostly(value: str | None) -> str | None:
        return value if chance.random() > 0.2 else None

    age = age_in_years(case.patient.age)
    if age is not None and age >= 2:
        age = chance.choices((age, int(age), age + chance.choice((-1, 1))), (5, 4, 1))[0]
    patient = replace(
        case.patient,
        age=None if age is None or chance.random() < 0.1 else Quantity(age, "a"),
        sex=None if chance.random() < 0.1 else case.patient.sex,
    )
    kept = [reaction for reaction in case.reactions if chance.random() > 0.2]
    added = [chance.choice(terms)] if case.reactions and (not kept or chance.random() < 0.3) else []
    drugs = [
        replace(drug, dosages=tuple(replace(x, start=mostly(x.start), lot=mostly(x.lot)) for x in drug.dosages))
        for drug in case.drugs
    ]
    report = replace(case.report, other_id=None, onset=mostly(case.report.onset))
    return Case("copy", "", narrative, report=report, patient=patient, reactions=(*kept, *added), drugs=tuple(drugs))


def seeded(cases: list[Case], language: str, count: int, afresh: bool = False) -> list[Copy]:
    """A copy told afresh keeps nothing of the narrative: it only lists its reactions."""
    chance, terms = Random(0), [reaction for case in cases for reaction in case.reactions]
    copies = []
    for at, change in zip(chance.sample(range(len(cases)), count), CHANGES * count, strict=False):
        copy = varied(cases[at], change(cases[at].narrative, language, chance), terms, chance)
        if afresh:
            listed = ", ".join(reaction.name.lower() for reaction in copy.reactions)
            copy = replace(copy, narrative=f"{chance.choice(OPENINGS[language])} The patient had {listed}.")
        copies.append((at, "afresh" if afresh else change.__name__, copy))
    return copies


def candidates(keys: list[list[int]]) -> list[list[int]]:
    """The others that a workspace compares each case with."""
    holders = defaultdict(list)
    for at, own in enumerate(keys):
        for key in set(own):
            holders[key].append(at)
    found = []
    for at, own in enumerate(keys):
        others = Counter(each for key in set(own) if len(holders[key]) <= COMMON for each in holders[key] if each != at)
        found.append([other for other, _ in others.most_common(MOST_COMPARED)])
    return found


def pair(one: int, other: int) -> tuple[int, int]:
    return min(one, other), max(one, other)


def pairs(others: list[list[int]]) -> set[tuple[int, int]]:
    return {pair(at, other) for at, each in enumerate(others) for other in each}


def suggested(cases: list[Case]) -> list[Case]:
    """Each as it would be with all of the bundled pack's suggestions."""
    with Analyser(Pack.open(resources.PACK), "cpu") as analyser:
        reviews = [Review(0, (case,), Settings(), stage=Stage.ANALYSED) for case in cases]
        triages = analyser.triage([review.text.of_the_event() for review in reviews])
        reviews = [with_fields(review, fast_triage=each) for review, each in zip(reviews, triages, strict=True)]
        found = suggestions_for(analyser, reviews)
        return [with_fields(review, extraction=each).proposed for review, each in zip(reviews, found, strict=True)]


def measure(title: str, originals: list[Case], copies: list[Copy], analysed: bool = False) -> None:
    cases = [*originals, *(case for _, _, case in copies)]
    readings = list(zip(cases, suggested(cases) if analysed else cases, strict=True))
    start = time.process_time()
    keys = [duplicates.keys(case) + (duplicates.keys(proposed) if analysed else []) for case, proposed in readings]
    keying = time.process_time() - start
    others = candidates(keys)
    compared = pairs(others)
    start = time.process_time()
    matches = {(a, b): duplicates.compare_suggested(readings[a], readings[b]) for a, b in compared}
    comparing = time.process_time() - start
    shown = [duplicates.proposals((b, matches[pair(a, b)]) for b in each) for a, each in enumerate(others)]
    proposed = pairs([[other for other, _ in each] for each in shown])
    likely = {each for each, match in matches.items() if match.likely}
    true = {(at, len(originals) + index): change for index, (at, change, _) in enumerate(copies)}
    found, false = Counter(true[each] for each in proposed & true.keys()), proposed - true.keys()
    kinds = ", ".join(f"{change} {found[change] / count:.1%}" for change, count in Counter(true.values()).items())
    share = len(compared) / (len(cases) * (len(cases) - 1) / 2)
    print(f"{title}: {len(originals):,} reports and {len(copies):,} duplicates")
    print(f"  Found: {found.total() / len(copies):.1%} ({kinds})")
    print(f"  False pairs: {len(false)}, or {50 * len(false) / len(cases):.2f} in 50 cases")
    print(f"  Cases in a false pair: {len({at for each in false for at in each}) / len(cases):.2%}")
    print(f"  With series proposed too: {len(likely & true.keys())} found, {len(likely - true.keys())} false")
    print(f"  Compared: {share:.2%} of all pairs, with {len(compared & true.keys()) / len(copies):.1%} of duplicates")
    print(f"  Keys: {sum(map(len, keys)) / len(cases):.1f} and {1000 * keying / len(cases):.2f} ms a case")
    print(f"  Comparison: {1000 * comparing / len(compared):.2f} ms a pair", flush=True)


def examples(originals: list[Case], language: str) -> Iterator[tuple[dict[str, float], float, bool]]:
    """For each pair, with its fields and without: its likeness, the log odds before it, and whether it is seeded."""
    copies = seeded(originals, language, min(len(originals), 1000))
    cases = [*originals, *(case for _, _, case in copies)]
    origin = [*range(len(originals)), *(at for at, _, _ in copies)]
    wording = [set(words(case.narrative)) for case in originals]
    for a, b in sorted(pairs(candidates(list(map(duplicates.keys, cases))))):
        same, one, other = origin[a] == origin[b], cases[a], cases[b]
        # No measure of likeness can tell two reports of a series from a duplicate.
        if not same and wording[origin[a]] == wording[origin[b]]:
            continue
        reactions = sum(each.weight for each in field_evidence.reactions(one, other))
        if measures := narrative_evidence.similarity(one.narrative, other.narrative, reactions):
            yield measures, PRIOR + reactions + sum(each.weight for each in field_evidence.evidence(one, other)), same
            yield measures | {"reactions": 0}, PRIOR, same


def fit(shared: Path) -> None:
    """Counts the common words, then fits the narratives' weights by logistic regression beside the fields' own."""
    groups = [("en", vaers(shared, "train", 1)), ("en", modern(shared, "train"))]
    groups += [(language, written("train", language)) for language in ("fr", "ko")]
    rarity: dict[str, float] = {}
    for _, cases in groups:
        texts = (" ".join((case.narrative, *(reaction.name for reaction in case.reactions))) for case in cases)
        for word, count in Counter(word for text in texts for word in set(words(text))).items():
            if count >= 3 and (rare := round(log(len(cases) / count), 1)) < rarity.get(word, weights.RAREST):
                rarity[word] = rare
    save({}, rarity)
    rows = [row for language, originals in groups for row in examples(originals, language)]
    x = np.array([list(measures.values()) for measures, _, _ in rows])
    offset, y = np.array([row[1:] for row in rows], dtype=float).T
    learnt = np.zeros(x.shape[1])
    # Newton's method, since scikit-learn takes no offset.
    for _ in range(100):
        p = (1 + np.tanh((x @ learnt + offset) / 2)) / 2
        step = np.linalg.solve((x.T * (p * (1 - p))) @ x + np.eye(len(learnt)), x.T @ (y - p) - learnt)
        learnt += step / max(1, np.abs(step).max())
    save(dict(zip(rows[0][0], learnt.round(2).tolist(), strict=True)), rarity)


def save(likeness: dict[str, float], rarity: dict[str, float]) -> None:
    encoded = msgspec.json.encode(weights.Weights(likeness, dict(sorted(rarity.items()))))
    weights.PATH.write_bytes(msgspec.json.format(encoded, indent=1) + b"\n")
    weights.weights.cache_clear()


def with_suggestions(shared: Path, split: str) -> None:
    sets = [("VAERS of 2021", "en", modern(shared, split))]
    sets += [(f"Invented, {language}", language, written(split, language)) for language in ("fr", "ko")]
    if split == "dev":
        sets.append(("Download of 2021", "en", downloaded(shared, "2021")))
    for title, language, reports in sets:
        copies = seeded(reports, language, min(len(reports), 200))
        measure(title, reports, copies)
        measure(f"{title}, analysed", reports, copies, analysed=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--split", choices=("dev", "train"), default="dev", help="make choices on train")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--analysed", action="store_true", help="the smaller sets, without and with suggestions")
    arguments = parser.parse_args()
    shared, split = arguments.shared, arguments.split
    if arguments.fit:
        fit(shared)
        return
    if arguments.analysed:
        with_suggestions(shared, split)
        return
    reports = vaers(shared, split)
    copies = seeded(reports, "en", 1000)
    measure("VAERS", reports, copies)
    measure("VAERS, narratives alone", list(map(bare, reports)), [(at, name, bare(case)) for at, name, case in copies])
    measure("VAERS, told afresh", reports, seeded(reports, "en", 200, afresh=True))
    reports = modern(shared, split)
    measure("VAERS of 2021", reports, seeded(reports, "en", 200))
    for language in ("fr", "ko"):
        reports = written(split, language)
        measure(f"Invented, {language}", reports, seeded(reports, language, len(reports)))
    if split == "dev":
        for name, language in (("e3c_french", "fr"), ("korean", "ko")):
            reports = [Case("text", "", row["text"]) for row in corpora.public(shared, f"{name}.dev")]
            measure(name, reports, seeded(reports, language, len(reports)))
        for year in ("1990", "2021"):
            reports = downloaded(shared, year)
            measure(f"Download of {year}", reports, seeded(reports, "en", 200))
            measure(f"Download of {year}, told afresh", reports, seeded(reports, "en", 200, afresh=True))


if __name__ == "__main__":
    main()
