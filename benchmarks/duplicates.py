"""How many seeded duplicates are found among real VAERS reports, and how many proposals are false.

    python -m benchmarks.duplicates ../shared [--split train]

A case has the corpus's narrative, age, sex and coded terms. The corpus gives no drugs or dates, and none are invented.
Each proposal between two different reports counts as false, though VAERS holds duplicates of its own.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from zlib import crc32

from msgspec.structs import replace

from app import duplicates
from app.case.fields import years
from app.case.model import Case, Patient, Reaction
from app.store.matching import COMMON, MOST_COMPARED
from inference.analysis import Quantity

SEEDED = 1000
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SAME = (
    "pt=patient vax=vaccine recvd=received devel=developed exp=experienced inj=injection inject=injection "
    "rxn=reaction hrs=hours temp=temperature fever=pyrexia redness=erythema swelling=edema hives=urticaria "
    "itching=pruritus vomiting=emesis seizure=convulsion sz=seizure md=doctor er=emergency hosp=hospital "
    "tx=treatment dx=diagnosis l=left r=right pain=soreness rash=eruption"
)
SYNONYMS = {one: other for pair in SAME.split() for one, other in (pair.split("="), pair.split("=")[::-1])}
OPENINGS = (
    "Information has been received from a health professional.",
    "This case was reported by a pharmacist and forwarded by the manufacturer.",
    "Report from the clinic:",
)
ADDITIONS = (
    "Follow-up after {} days: the patient has recovered.",
    "Seen again by the doctor {} days later, and symptoms were improving.",
    "Medical records were requested. No further information is expected.",
    "Blood count and cultures on day {} were normal.",
)


def reports(shared: Path, split: str) -> list[Case]:
    with gzip.open(shared / f"corpora/vaers.{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        # Train is thinned to the size of dev in the way that dev was drawn: equal narratives stay together.
        rows = [row for row in map(json.loads, lines) if split == "dev" or crc32(row["text"].encode()) % 17 == 0]
    return [
        Case(
            "VAERS",
            row["id"],
            row["text"],
            patient=Patient(
                age=None if row["age_years"] is None else Quantity(row["age_years"], "a"),
                sex={"F": "female", "M": "male"}.get(row["sex"]),
            ),
            reactions=tuple(map(Reaction, row["terms"])),
        )
        for row in rows
    ]


def retyped(text: str, chance: Random) -> str:
    """A letter lost from one word in twenty, and sometimes capitals throughout."""

    def slip(word: re.Match[str]) -> str:
        at = chance.randrange(len(word[0]))
        return word[0][:at] + word[0][at + 1 :] if chance.random() < 0.05 else word[0]

    text = re.sub("[A-Za-z]{4,}", slip, text)
    return text.upper() if chance.random() < 0.3 else text


def followed_up(text: str, chance: Random) -> str:
    added = [each.format(chance.randint(2, 30)) for each in chance.sample(ADDITIONS, chance.randint(1, 3))]
    return " ".join((retyped(text, chance), *added))


def shortened(text: str, chance: Random) -> str:
    words = retyped(text, chance).split()
    return " ".join(words[: max(5, round(len(words) * chance.uniform(0.5, 0.8)))])


def retold(text: str, chance: Random) -> str:
    """Under a new opening, with clauses moved, a word in seven lost, other words and another format of date."""
    text = re.sub(r"\b(0?[1-9]|1[0-2])/(\d\d?)/(\d{2,4})\b", lambda d: f"{d[2]}-{MONTHS[int(d[1]) - 1]}-{d[3]}", text)
    text = re.sub("[A-Za-z]+", lambda w: SYNONYMS.get(w[0].lower(), w[0]) if chance.random() < 0.7 else w[0], text)
    clauses = re.split(r"[;,]|\. ", text)
    chance.shuffle(clauses)
    words = [word for word in ", ".join(clauses).split() if chance.random() > 1 / 7]
    return retyped(" ".join((chance.choice(OPENINGS), *words)), chance)


CHANGES: tuple[Callable[[str, Random], str], ...] = (retyped, followed_up, shortened, retold)


def duplicate(case: Case, change: Callable[[str, Random], str], terms: list[Reaction], chance: Random) -> Case:
    age = years(case.patient.age)
    if age is not None and age >= 2:
        age = chance.choices((age, int(age), age + chance.choice((-1, 1))), (5, 4, 1))[0]
    patient = Patient(
        age=None if age is None or chance.random() < 0.1 else Quantity(age, "a"),
        sex=None if chance.random() < 0.1 else case.patient.sex,
    )
    kept = [reaction for reaction in case.reactions if chance.random() > 0.2]
    added = [chance.choice(terms)] if not kept or chance.random() < 0.3 else []
    return replace(case, narrative=change(case.narrative, chance), patient=patient, reactions=(*kept, *added))


def seeded(cases: list[Case]) -> list[tuple[int, str, Case]]:
    """Each duplicate with its original's place and the name of its change."""
    chance, terms = Random(0), [reaction for case in cases for reaction in case.reactions]
    chosen = zip(chance.sample(range(len(cases)), SEEDED), CHANGES * SEEDED, strict=False)
    return [(at, change.__name__, duplicate(cases[at], change, terms, chance)) for at, change in chosen]


def candidates(keys: list[list[int]]) -> set[tuple[int, int]]:
    """The pairs that a workspace compares as each case is opened."""
    holders = defaultdict(list)
    for at, own in enumerate(keys):
        for key in set(own):
            holders[key].append(at)
    found = set()
    for at, own in enumerate(keys):
        others = Counter(each for key in set(own) if len(holders[key]) <= COMMON for each in holders[key] if each != at)
        found |= {(min(at, other), max(at, other)) for other, _ in others.most_common(MOST_COMPARED)}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--split", choices=("dev", "train"), default="dev", help="make choices on train")
    arguments = parser.parse_args()
    originals = reports(arguments.shared, arguments.split)
    copies = seeded(originals)
    cases = [*originals, *(case for _, _, case in copies)]
    start = time.process_time()
    keys = [duplicates.keys(case) for case in cases]
    keying = time.process_time() - start
    compared = candidates(keys)
    start = time.process_time()
    proposed = {(a, b) for a, b in compared if duplicates.compare(cases[a], cases[b]).likely}
    comparing = time.process_time() - start
    true = {(at, len(originals) + index): change for index, (at, change, _) in enumerate(copies)}
    found, false = Counter(true[pair] for pair in proposed & true.keys()), proposed - true.keys()
    print(f"{len(originals):,} reports and {SEEDED:,} duplicates. Found: {found.total() / SEEDED:.1%}")
    for change, count in Counter(true.values()).items():
        print(f"  {change:12} {found[change] / count:.1%}")
    print(f"False pairs: {len(false)}, or {50 * len(false) / len(cases):.2f} in 50 cases")
    print(f"Cases shown a false proposal: {len({at for pair in false for at in pair}) / len(cases):.2%}")
    share = len(compared) / (len(cases) * (len(cases) - 1) / 2)
    print(f"Compared: {share:.2%} of all pairs, with {len(compared & true.keys()) / SEEDED:.1%} of the duplicates")
    print(f"Keys: {sum(map(len, keys)) / len(cases):.1f} and {1000 * keying / len(cases):.2f} ms a case")
    print(f"Comparison: {1000 * comparing / len(compared):.2f} ms a pair")


if __name__ == "__main__":
    main()
