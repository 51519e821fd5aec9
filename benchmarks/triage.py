"""Times the triage: python -m benchmarks.triage ../shared"""

import gzip
import json
import sys
import time
import tomllib
from collections.abc import Sequence
from pathlib import Path

from inference.triage import Triager
from resources import PACK

BATCH = 64
LINES = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))["lines"]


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
