"""Progress and complaints, on standard error."""

import sys
from typing import Any

from tqdm import tqdm

MOST_LISTED = 200


def progress(title: str) -> "tqdm[Any]":
    return tqdm(desc=title, unit=" reports", delay=2, mininterval=0.2 if sys.stderr.isatty() else 10)


def move(bar: "tqdm[Any]", done: int, total: int | None = None) -> None:
    bar.total = total
    bar.update(done - bar.n)


def complain(lines: list[str], most: int | None = MOST_LISTED) -> None:
    more = [f"… and {len(lines) - most:,} more"] if most and len(lines) > most else []
    for line in lines[:most] + more:
        print(line, file=sys.stderr)
