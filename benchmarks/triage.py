"""Times the triage: python -m benchmarks.triage ../shared"""

import gzip
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from inference.triage import Triager

PACK = Path(__file__).parents[1] / "resources" / "pack"
BATCH = 64
LINES = {
    "English": "She was not admitted, and her father died years ago. A mild rash followed the second tablet. ",
    "French": "Elle n'a pas été hospitalisée. Une éruption légère a suivi le deuxième comprimé. ",
    "Korean": "입원하지 않았다. 두 번째 복용 후 가벼운 발진이 있었다. ",
    "one cue repeated": "died ",
}


def timed(name: str, triager: Triager, texts: Sequence[str]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    for first in range(0, len(texts), BATCH):
        triager.assess(texts[first : first + BATCH])
    print(f"{name:45} {time.process_time() - processor:6.2f} s of one core, {time.perf_counter() - wall:6.2f} s in all")


def main(shared: Path) -> None:
    started = time.process_time()
    triager = Triager(PACK)
    print(f"{'loading, without the patterns':45} {time.process_time() - started:6.2f} s of one core")
    for corpus in ("vaers", "vaers_modern"):
        with gzip.open(shared / "corpora" / f"{corpus}.dev.jsonl.gz", "rt", encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in lines][:10_000]
        timed(f"{len(texts):,} reports of {corpus}", triager, texts)
    for name, line in LINES.items():
        for length in (100_000, 400_000):
            timed(f"{length:,} characters, {name}", triager, [line * (length // len(line))])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
