"""Boxes that list all suspect drugs at once, as in "#1) 20 mg #2) 75 mg", parted into each drug's own values."""

import re
from collections.abc import Iterator, Sequence

from app.intake import cells
from app.intake.form_case import Cell
from app.io import limits
from inference.values import read_value
from resources.translations import for_storage

# A drug's number, and that of its regimen. "1.5 mg" has neither.
_NUMBERED = re.compile(r"(?:^|(?<=\s))#\s?(\d\d?)(?:\.(\d\d?))?\s?[).:]?\s+|^(\d\d?)\s?(?:\)\s*|[.:]\s+)", re.MULTILINE)
_AFTER_NAME = re.compile(
    r"[\s,(]+(?=\d[\d.,]*\s?(?:[mµμnk]?g|mcg|ml|iu|ui|%)(?!\w))|(?<=\))\s+(?![+/&(])|\s*[{\[]|[\s,(]+(?=(?:lot|batch)\b)",
    re.I,
)
_LOT = re.compile(r"\b(?:lot|batch)(?: no\.?| number)?\W{1,4}([a-z-]{0,10}\d[\w-]*)", re.IGNORECASE)
_NAME_WORDS = 8

Items = dict[tuple[int, int], str]


def by_drug(boxes: Sequence[Cell]) -> Iterator[Cell]:
    """A value that cannot be told to be one drug's is kept as a note."""
    names: Items = {}
    for box in boxes:
        if box.target == "drug":
            listed = _numbered(box.text) or {(at, 0): text for at, text in enumerate(_names(box.text), 1)}
            for (number, _), text in list(listed.items())[: limits.FIELDS]:
                if name := name_in(text):
                    names[number, 0] = name
                    yield Cell(_label(box, number), "drug", name, ("suspect", number, 0))
                if name and (lot := _LOT.search(text)):
                    yield Cell(for_storage("Lot {n}", n=number), "lot", lot[1], ("suspect", number, 0))
                if name != text:
                    yield Cell(
                        for_storage("{label}, as written", label=_label(box, number)),
                        None if name else "comments",
                        text,
                    )
    for box in boxes:
        if box.target == "drug":
            continue
        lines = [box.text] if len(names) == 1 else [line for line in re.split("[\n;]", box.text) if line.strip()]
        items = _numbered(box.text) or (dict(zip(names, lines, strict=True)) if len(lines) == len(names) else {})
        if not items or any((number, 0) not in names for number, _ in items):
            yield Cell(box.label, None, box.text)
            continue
        for (number, regimen), text in items.items():
            label, drug = _label(box, number) + f".{regimen}" * bool(regimen), ("suspect", number, regimen)
            yield box._replace(label=label, text=" ".join(text.split()), drug=drug)


def _label(box: Cell, number: int) -> str:
    return for_storage("{label} {n}", label=box.label, n=number)


def name_in(text: str) -> str:
    """Without the strength or lot that follows it. A sentence has none."""
    name = _AFTER_NAME.split(f" {' '.join(text[:1000].split())}", maxsplit=1)[0].strip(" ,;-")
    name = name.rpartition("(")[0].strip() if name.count("(") > name.count(")") else name
    return (
        name if len(name.split()) <= _NAME_WORDS and not cells.is_unknown(name) and not cells.is_nothing(name) else ""
    )


def _numbered(text: str) -> Items:
    marks = list(_NUMBERED.finditer(text))
    if not marks or marks[0].start():
        return {}
    found: Items = {}
    for mark, end in zip(marks, [*(each.start() for each in marks[1:]), len(text)], strict=True):
        key = int(mark[1] or mark[3]), int(mark[2] or 0)
        found[key] = f"{found.get(key, '')} {text[mark.end() : end]}".strip()
    return {key: item for key, item in found.items() if item}


def _names(text: str) -> Iterator[str]:
    """A comma parts only bare names, since it is also in "amoxicillin, capsules"."""
    for line in filter(None, map(str.strip, re.split("[\n;]", text))):
        parts = [part.strip() for part in line.split(",")] if len(line) <= cells.LONGEST else [line]
        are_names = all(part.replace("-", "").isalpha() and not _is_detail(part) for part in parts)
        yield from parts if are_names else [line]


def _is_detail(word: str) -> bool:
    return bool(cells.choice("route", word) or read_value("form", word) or cells.quantity("frequency", word))
