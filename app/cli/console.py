"""Progress and complaints, on standard error."""

import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")

MOST_LISTED = 200
QUIET_FOR = 2  # seconds


def progress(title: str, done: int = 0, delay: float = QUIET_FOR, unit: str = "reports") -> "tqdm[Any]":
    from tqdm import tqdm

    return tqdm(desc=title, initial=done, unit=f" {unit}", delay=delay, mininterval=0.2 if sys.stderr.isatty() else 10)


def with_progress(title: str, items: Iterator[Item]) -> Iterator[Item]:
    """Work that ends before a bar would show is spared the loading of one."""
    shown_from = time.monotonic() + QUIET_FOR
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > shown_from:
            with progress(title, done, 0) as bar:
                for later in items:
                    bar.update()
                    yield later


def update_bar(bar: "tqdm[Any]", done: int, total: int | None = None) -> None:
    bar.total = total
    bar.update(done - bar.n)


def show_page(bar: "tqdm[Any]", done: int, total: int) -> None:
    bar.set_postfix_str(f"scanned page {done + 1} of {total}", refresh=False)
    bar.update(0)


def print_problems(lines: list[str], most: int | None = MOST_LISTED) -> None:
    more = [f"… and {len(lines) - most:,} more"] if most and len(lines) > most else []
    for line in lines[:most] + more:
        tell(line)


def tell(line: str | None) -> None:
    if line is not None:
        print(line, file=sys.stderr)
