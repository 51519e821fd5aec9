"""Progress and complaints, on standard error."""

import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from resources.translations import tr, tr_context
from resources.translations.formats import number

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")

MOST_LISTED = 200
QUIET_FOR = 2  # seconds
_REPORTS = tr_context("unit", "reports")


def progress(title: str, done: int = 0, delay: float = QUIET_FOR, unit: str = _REPORTS) -> "tqdm[Any]":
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
    bar.set_postfix_str(tr("scanned page {page} of {total}", page=done + 1, total=total), refresh=False)
    bar.update(0)


def print_problems(lines: list[str], most: int | None = MOST_LISTED) -> None:
    more = [tr("… and {count} more", count=number(len(lines) - most))] if most and len(lines) > most else []
    for line in lines[:most] + more:
        tell(line)


def printable(line: str) -> str:
    """Without what could steer a terminal. French has spaces that Python does not call printable."""
    return "".join(each for each in line if each.isprintable() or each in "\xa0\u202f")


def tell(line: str | None) -> None:
    if line is not None:
        print(line, file=sys.stderr)
