"""A known form that has no fields, as in a PDF that a safety database printed, or in Word. Its boxes have numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from app.intake import columns, plain_text
from app.intake.form_answers import Answer
from app.intake.known_forms import Box, Layout, layouts
from app.intake.picture_boxes import PICTURE

# Each line of a box, by the field that the box stands for.
Contents = dict[str, list[str]]
_BOXES = str.maketrans(dict.fromkeys("☑■✓✔", plain_text.TICKED_BOX) | dict.fromkeys("□❑", plain_text.EMPTY_BOX))
_ANY_BOX = f"☒☐{PICTURE}"
_TICK = re.compile(rf"([{_ANY_BOX}])\s*([^{_ANY_BOX}]*)")
_TYPED_BOX = re.compile(r"\[(?: *([xX]) *| +)\]")
_FEWEST_BOXES = 10


def layout_of(labels: Iterable[str]) -> Layout | None:
    """`labels` are the lines of a page, or the first lines of a table's cells."""
    said = list(labels)
    for layout in layouts():
        if len({box.field for text in said if (box := box_opened_by(layout, text))}) >= _FEWEST_BOXES:
            return layout
    return None


def box_opened_by(layout: Layout, text: str) -> Box | None:
    said = _squeezed(text[:200])
    for box in layout.boxes:
        if said.startswith(opening := _squeezed(box.opens)):
            # "3. Sexual dysfunction" in a list of reactions is no label.
            in_capitals = _squeezed(re.split("[a-z]{2}", text[:200])[0]).startswith(opening)
            if in_capitals or not after_label(box, text[:200]):
                return box
    return None


def after_label(box: Box, text: str) -> str:
    """What shares a line with the box's label."""
    own = f"{_squeezed(box.opens)}{_squeezed(box.words)}"
    vocabulary = {*columns.words(box.words).split(), "continued"}
    words, read = text.split(), ""
    while words:
        read += _squeezed(words[0])
        is_label = own.startswith(read) or (
            len(read) > len(box.opens) and set(columns.words(words[0]).split()) <= vocabulary
        )
        if not is_label or words[0].translate(_BOXES)[0] in _ANY_BOX:
            break
        del words[0]
    return " ".join(words)


def is_print(layout: Layout, box: Box | None, text: str) -> bool:
    if any(re.fullmatch(pattern, text.strip()) for pattern in layout.passed_over):
        return True
    said = columns.words(text)
    is_words = bool(re.search("[a-z]{2}", said)) and not _TICK.search(text.translate(_BOXES))
    return box is not None and is_words and f" {said} " in f" {columns.words(f'{box.opens} {box.words} continued')} "


def answers(layout: Layout, contents: Mapping[str, Sequence[str]]) -> list[Answer]:
    boxes = {box.field: box for box in layout.boxes}
    texts = ((boxes[name], "\n".join(lines).strip()) for name, lines in contents.items())
    return [answer for box, text in texts for answer in _of_box(layout, box, text)]


def _of_box(layout: Layout, box: Box, text: str) -> Iterator[Answer]:
    if box.ticks:
        text = _TYPED_BOX.sub(lambda typed: plain_text.TICKED_BOX if typed[1] else plain_text.EMPTY_BOX, text)
        lines, seen = _boxes_first(text.translate(_BOXES)).split("\n"), set()
        for mark, label in _TICK.findall("\n".join(lines)):
            first_line = label.partition("\n")[0].strip()
            seen.add(name := _tick_name(box, label) or first_line)
            if mark != PICTURE:
                yield Answer(first_line, ticked=mark == plain_text.TICKED_BOX, name=name)
            elif first_line:
                yield Answer(first_line, name=name, is_unread=True)
        others = [line for line in lines if not _TICK.search(line)]
        # Every such form has these boxes. Where one cannot be seen, its label is still no statement.
        for name in (each for each in box.ticks if each in layout.marks and each not in seen):
            yield Answer(box.ticks[name].upper(), name=name, is_unread=True)
            others = [line for line in others if _squeezed(line) != _squeezed(box.ticks[name])]
        text = "\n".join(others).strip()
    yield Answer(box.field, text, name=box.field)


def shows_ticks(layout: Layout, lines: Iterable[str]) -> bool:
    """Whether one of the ticks by which the form is known has its box before it."""
    labels = [label for line in lines for _, label in _TICK.findall(line.translate(_BOXES))]
    return any(_tick_name(box, label) in layout.marks for box in layout.boxes for label in labels)


def _tick_name(box: Box, label: str) -> str:
    return next((name for name, opens in box.ticks.items() if _squeezed(label).startswith(_squeezed(opens))), "")


def _boxes_first(text: str) -> str:
    """Where the last box has no words after it, each box follows its label."""
    if not text.rstrip().endswith(tuple(_ANY_BOX)):
        return text
    return re.sub(rf"([^{_ANY_BOX}\n]+?)\s*([{_ANY_BOX}])", r"\2 \1\n", text[:2000])


def _squeezed(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())
