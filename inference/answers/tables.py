"""Finds tables in a folded text whose answers stand in rows under their headings."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from inference.text.folding import fold_words
from inference.text.rule_files import merged

Line = re.Match[str]
Cell = tuple[str, int]  # its words, and where they end

_LONGEST_LINE = 600
_LINE = re.compile(r"[^\n\r\v]+")
_RULE = re.compile(r"[\s|:+]*[-=─]{3}[-=─\s|:+]*")
_LETTER = re.compile(r"[^\W\d_]")
_HEADERS = {fold_words(header) for headers in merged("headers")["targets"].values() for header in headers}
_GAPS = ("\\|", "\t", " {2,}", " ")


def columns(text: str, is_answer: Callable[[str], bool]) -> Iterator[tuple[int, list[str]]]:
    """Where each heading ends, and the cells under it."""
    lines = [line for line in _LINE.finditer(text) if not _RULE.fullmatch(line[0])]
    for at, line in enumerate(lines[:-1]):
        gap = next((gap for gap in _GAPS if re.search(gap, line[0].strip(" |"))), None)
        if not gap or len(line[0]) > _LONGEST_LINE or ":" in line[0].rstrip(": |"):
            continue
        headings = _cells(line, gap, line)
        if len(headings) < 2 or any(is_answer(words) or not _LETTER.search(words) for words, _ in headings):
            continue
        below = (_row(lines[each], gap, line, headings, is_answer) for each in range(at + 1, len(lines)))
        rows: Sequence[list[str]] = list(takewhile(bool, below))
        yield from zip((end for _, end in headings), map(list, zip(*rows, strict=True)), strict=False)


def _row(line: Line, gap: str, heading: Line, headings: Sequence[Cell], is_answer: Callable[[str], bool]) -> list[str]:
    """Its cells, if it is a row of answers."""
    cells = [words for words, _ in _cells(line, gap, heading)] if len(line[0]) <= _LONGEST_LINE else []
    if len(cells) != len(headings) or not any(map(is_answer, cells)):
        return []
    if gap == " ":  # one space also parts the words of a sentence
        return cells if all(words.isalpha() and is_answer(words) for words in cells) else []
    # Under "Outcome | Death", the row "Autopsy | No" has a label of its own.
    first = next(at for at, words in enumerate(cells) if is_answer(words))
    # Two headers in a row are no label with its value, so under "Reaction | Outcome | Fatal" each cell is a column's.
    if first > 1 and all(fold_words(words) in _HEADERS for words, _ in headings[:first]):
        return cells
    return [] if any(len(_LETTER.findall(words)) > words.isascii() for words in cells[:first]) else cells


def _cells(line: Line, gap: str, heading: Line) -> list[Cell]:
    """Without the frame's outer bars, where the headings have them."""
    frame = heading[0].strip(" ")
    start, end = line.start() + len(line[0]) - len(line[0].lstrip(" ")), line.start() + len(line[0].rstrip(" "))
    start += frame.startswith("|") and line.string.startswith("|", start)
    end -= frame.endswith("|") and line.string.endswith("|", start, end)
    cells = []
    for found in re.compile(rf"(.*?)(?:{gap}|\Z)").finditer(line.string, start, end):
        cells.append((found[1].strip(), found.start() + len(found[1].rstrip())))
        if found.end(1) == end:
            break
    return cells
