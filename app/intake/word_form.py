"""The answers in a Word file's tables and lines. A row is a list of cells, and a paragraph is a row with one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.intake import columns, empty_fields, form_text, picture_boxes, plain_text, printed_forms, printed_words
from app.intake.form_answers import Answer
from app.intake.known_forms import Box, Layout, layouts

Rows = Sequence[Sequence[str]]
# These part a table in the text of a file that has no markup.
CELL_END, ROW_END = "\x1f", "\x1e"
_BOX = re.compile(r"([☒☑☐□])")
_ANSWERED = re.compile(r"([^\W\d][^:：]{0,80}?)\s*[:：](?!\d)\s*(.*)", re.DOTALL)
_BLANKS = " \t\n_.…\u2002"
_ROWS = 500  # among which a known form is sought
_LABEL_WORDS, _PRINT_PER_FIELD = 6, 20


@dataclass(frozen=True)
class Document:
    text: str
    rows: Rows  # none, if it has no table and no field. They show where its pictures stand
    margins: str = ""
    has_pictures: bool = False
    fields: int = 0  # Word's own, for text
    filled: int = 0
    unread_boxes: Sequence[str] = ()

    @property
    def readable_rows(self) -> Rows:
        joined = (picture_boxes.removed(CELL_END.join(row), bool(self.unread_boxes)) for row in self.rows)
        rows = ([cell.strip() for cell in row.split(CELL_END)] for row in joined)
        return [row for row in rows if row != [""]]


def opens_a_box(cell: str) -> bool:
    return any(printed_forms.box_opened_by(each, line) for each in layouts() for line in cell.split("\n")[-50:])


def known(rows: Rows) -> tuple[Layout, list[Answer], str] | None:
    """A known form's answers, and the text outside its boxes. A label alone in its row has its value in the next."""
    if not (
        layout := printed_forms.layout_of(
            line for row in rows[:_ROWS] for cell in row for line in cell.split("\n")[:50]
        )
    ):
        return None
    contents: printed_forms.Contents = {}
    outside, above = list[str](), dict[int, Box]()
    for row in rows:
        opened = {}
        for at, cell in enumerate(row):
            box = above.get(at) if len(row) > 1 or len(above) == 1 else None
            for line in cell.replace("\t", " ").split("\n"):
                own = printed_forms.box_opened_by(layout, line)
                if own and (own.field not in contents or "continued" in line.lower()):
                    box, line = own, printed_forms.after_label(own, line)
                    opened[at] = own
                    contents.setdefault(box.field, [])
                line = line if box and box.ticks else picture_boxes.removed(line)
                if line.strip(_BLANKS) and not printed_forms.is_print(layout, box, line):
                    (contents[box.field] if box else outside).append(line.strip())
        above = {at: box for at, box in opened.items() if not contents[box.field]}
    return layout, printed_forms.answers(layout, contents), "\n".join(outside)


def answers(rows: Rows) -> list[Answer]:
    found: list[Answer] = []
    headers: Sequence[str] = ()
    count = 0
    for row in rows:
        if empty_fields.is_header(row):
            headers, count = row, 0
        elif len(row) == len(headers) and not any(map(_is_known, row)):
            count += 1
            for header, cell in zip(headers, row, strict=True):
                found += _answered(header.strip(" :") + f" {count}" * (count > 1), cell)
        else:
            headers = ()
            found += _of_row(row)
    return found


def is_blank(document: Document, found: Sequence[Answer]) -> bool:
    text, fields = "\n".join(cell for row in document.readable_rows for cell in row), document.fields
    if (
        document.filled
        or document.unread_boxes
        or plain_text.TICKED_BOX in text
        or any(each.is_filled for each in found)
    ):
        return False
    # A letter may have been typed around the fields of its template.
    sentences = [line for line in re.split("[\n\t]", text) if len(line.split()) > 2 * _LABEL_WORDS]
    story = sum(len(line) for line in sentences if not printed_words.is_instruction(line))
    asks = max(fields, sum(bool(columns.target_of(each.label)) for each in found))
    is_form = asks >= 3 and story <= _PRINT_PER_FIELD * fields
    return is_form and not printed_words.told_deaths(text)


def _is_known(cell: str) -> bool:
    return 0 < len(cell) <= columns.LONGEST_HEADER and not _BOX.search(cell) and bool(columns.target_of(cell))


def _of_row(row: Sequence[str]) -> Iterator[Answer]:
    """A cell of a few words is the label of the next."""
    at = 0
    while at < len(row):
        cell, following = row[at], row[at + 1] if at + 1 < len(row) else None
        inline = _ANSWERED.fullmatch(cell)
        is_label = 0 < len(cell.split()) <= 2 * _LABEL_WORDS and not _BOX.search(cell) and not (inline and inline[2])
        if following is not None and _BOX.fullmatch(cell):
            yield from _boxes("", f"{cell} {following}")
        elif following is not None and is_label:
            yield from _answered(cell.strip(" :：?"), following)
        else:
            yield from _of_text(cell)
            at -= 1
        at += 2


def _of_text(text: str) -> Iterator[Answer]:
    for line in re.split("[\n\t](?![☒☑☐□])", text):
        if (
            (pair := _ANSWERED.fullmatch(line.strip()))
            and len(pair[1].split()) <= _LABEL_WORDS
            and not _BOX.search(pair[1])
        ):
            yield from _answered(pair[1], pair[2])
        elif _BOX.search(line):
            yield from _boxes("", line)


def _answered(label: str, value: str) -> Iterator[Answer]:
    if _BOX.fullmatch(value := value.strip()):
        yield Answer(label, ticked=value in "☒☑")
    elif _BOX.search(value):
        yield from _boxes(label, value)
    else:
        yield Answer(label, value if value.strip(_BLANKS + "/") and not printed_words.is_prompt(value) else "")


def _boxes(question: str, text: str) -> Iterator[Answer]:
    """Under a question, what is ticked is its answer, so that a death in the family's history is not the patient's."""
    pieces = [piece.strip(" \t\n,;/") for piece in _BOX.split(text)]
    if pieces[0] and pieces[-1]:
        question = f"{question} {pieces[0]}".strip(" :：?")
    labels = pieces[:-1:2] if pieces[0] and not pieces[-1] else pieces[2::2]
    boxes = [Answer(label, ticked=mark in "☒☑") for label, mark in zip(labels, pieces[1::2], strict=True)]
    if question:
        yield Answer(question, "; ".join(each.label for each in boxes if each.ticked))
    else:
        yield from (each for each in boxes if not form_text.is_answer(each.label))
