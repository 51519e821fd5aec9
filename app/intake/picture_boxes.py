"""Tick boxes that a document holds as pictures. Nothing says which are ticked, and a label alone reads as a fact."""

import re
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from app.case.model import UNREAD_BOXES
from app.case.records import Record
from app.intake import seriousness_cells
from resources.translations import tr

# A reader puts this where a picture stands in the text.
PICTURE = "\ufffc"
_BETWEEN_CELLS = re.compile("([\t\x1f])")
_LABEL_WORDS = 8
# One picture beside such words may be a logo or a photograph.
_FEWEST_BOXES = 2


def unread_lines(text: str) -> list[str]:
    """The lines with such boxes, if these ask about an outcome or the seriousness, or for a yes or a no."""
    found = [(line, _parted(line)[1]) for line in text.split("\n") if PICTURE in line]
    read = (seriousness_cells.read(label) for _, labels in found for label in labels)
    if sum(bool(each.outcome or each.answers) for each in read) < _FEWEST_BOXES:
        return []
    return [shown(line) for line, labels in found if labels]


def shown(line: str) -> str:
    return " ".join(line.replace(PICTURE, " [?] ").split())


def removed(text: str, with_labels: bool = False) -> str:
    if not with_labels:
        return text.replace(PICTURE, "")
    return "\n".join(_parted(line)[0] if PICTURE in line else line for line in text.split("\n"))


def noted(record: Record, lines: Sequence[str]) -> Record:
    """The note sends the reviewer to the original."""
    if not lines:
        return record
    case = msgspec.structs.replace(record.case, notes=record.case.notes | {UNREAD_BOXES: "; ".join(lines)})
    warning = tr("Some of its tick boxes could not be read, and count as unknown. Look at the original.")
    return replace(record, case=case, warnings=(*record.warnings, warning))


def _parted(line: str) -> tuple[str, list[str]]:
    """The line without its pictures and their labels, and those labels. It keeps its count of cells."""
    parts, labels = _BETWEEN_CELLS.split(line), list[str]()
    # A box in a cell of its own belongs to the next cell, unless the line ends with one.
    step = -2 if line.rstrip().endswith(PICTURE) else 2
    beside = {at + step for at, cell in enumerate(parts) if cell.strip() == PICTURE}
    for at, cell in enumerate(parts):
        if PICTURE in cell or at in beside:
            pieces = cell.split(PICTURE)
            labels += [piece.strip() for piece in pieces if _is_label(piece)]
            parts[at] = "".join(piece for piece in pieces if not _is_label(piece))
    return "".join(parts), labels


def _is_label(text: str) -> bool:
    return 0 < len(text.split()) <= _LABEL_WORDS and not re.search(r"\d|[☒☐]|\.\s*$", text)
