"""Puts a scanned page's words in reading order. A table's row is one line, with a tab between its cells."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from app.case.scans import ILLEGIBLE
from app.intake import columns, form_text
from app.intake.pdf_fields import PdfField
from app.intake.pdf_page import Area, Phrase
from inference.ocr.lines import Word
from inference.ocr.page import Page
from inference.ocr.shapes import Rect

# A line of the text: its cells, each with its words.
Row = list[list[Word]]
# In letters: the widest space within a phrase, and the step between lines that starts a paragraph.
_SPACE, _PARAGRAPH = 1.6, 3.2
# The height of a capital of ordinary print, in the points by which a form's labels are found.
_LETTER_POINTS = 7.5
_COLUMN_LINES, _COLUMN_WORDS = 4, 5
_WRAPPED_LINES, _QUESTION_WORDS = 4, 3
_NUMBERED = re.compile(r"\d{1,2}[a-z]?[.)] ?[^\W\d]")


@dataclass(eq=False)
class _Run:
    """Words of one line that belong together."""

    words: list[Word]
    is_answer: bool = False  # a box with its label, which is a line of its own

    @cached_property
    def area(self) -> Rect:
        return reduce(Rect.joined, (word.area for word in self.words))


class _Cell(NamedTuple):
    top: float
    left: float
    right: float


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text or ILLEGIBLE for word in words)


def rows_of(page: Page, phrases: Sequence[list[Word]]) -> tuple[list[Row], int]:
    """Also counts the ticks of which nothing says what they mean."""
    runs, unlabelled = _with_boxes(page, _joined(page, [_Run(each) for each in phrases]))
    cells: dict[_Cell | None, list[_Run]] = defaultdict(list)
    for run in runs:
        cells[_cell_of(page, run.area)].append(run)
    free = cells.pop(None, [])
    _nest(page, cells)
    bands: list[list[_Cell]] = []
    for cell in sorted(filter(None, cells)):
        if bands and cell.top - bands[-1][0].top < page.letter / 2:
            bands[-1].append(cell)
        else:
            bands.append([cell])
    rows: list[Row] = []
    for band in bands:
        above, free = [r for r in free if r.area.y < band[0].top], [r for r in free if r.area.y >= band[0].top]
        rows += _flowing(page, above)
        rows += _band(page, {cell: cells[cell] for cell in sorted(band, key=lambda cell: cell.left)})
    return rows + _flowing(page, free), unlabelled


def _level(page: Page, runs: Sequence[_Run]) -> list[list[_Run]]:
    """The runs of each line, from the left."""
    lines: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: run.area.y):
        if lines and run.area.y - lines[-1][0].area.y < 0.75 * page.letter:
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.area.left) for line in lines]


def _joined(page: Page, runs: Sequence[_Run]) -> list[_Run]:
    walls, found = [*page.down, *(box.area for box in page.boxes)], []
    for first, *others in _level(page, runs):
        found.append(first)
        for run in others:
            last = found[-1].words[-1].area
            gap = Rect(last.x, last.top, run.words[0].area.x, last.bottom)
            parted = any(gap.left < wall.x < gap.right and wall.top < gap.y < wall.bottom for wall in walls)
            if run.area.left - last.right < _SPACE * page.letter and not parted:
                found[-1] = _Run(found[-1].words + run.words)
            else:
                found.append(run)
    return found


def _with_boxes(page: Page, runs: list[_Run]) -> tuple[list[_Run], int]:
    """Each box takes its label, as on a PDF form. Where every square is filled in, they are bullets."""
    if all(box.solid for box in page.boxes):
        return runs, 0
    runs = _with_answers_mended(page, runs)
    scale = _LETTER_POINTS / page.letter

    def in_points(area: Rect) -> Area:
        return Area(area.left * scale, -area.bottom * scale, area.right * scale, -area.top * scale)

    printed = {Phrase(text_of(run.words), in_points(run.area)): run for run in runs}
    boxes = {in_points(box.area): box for box in sorted(page.boxes, key=lambda box: box.area.top)}
    form = form_text.read_filled_form([PdfField(area, ticked=box.ticked) for area, box in boxes.items()], list(printed))
    left = [printed.pop(phrase) for phrase in form.printed]
    # An unanswered question is left out, but a sentence that only stands over empty boxes is no question.
    unanswered = {each.label for each in form.answers} - {each.label for each in form.answers if each.line} - {""}
    for phrase, run in printed.items():
        is_question = phrase.text.endswith((":", "?")) or any(phrase.area.is_level_with(area) for area in boxes)
        if not is_question and len(run.words) > _QUESTION_WORDS and any(label in phrase.text for label in unanswered):
            left.append(run)
    labels = [word for run in printed.values() for word in run.words]
    for area, line in form.lines:
        box = boxes[area].area
        answer = _Run([Word(text, _nearest(labels, text, box)) for text in line.split()], is_answer=True)
        answer.area = box
        left.append(answer)
    return left, form.unlabelled


def _with_answers_mended(page: Page, runs: Sequence[_Run]) -> list[_Run]:
    """A misread "Yes" would leave its question unanswered. The others in its column show what it is."""
    answers = [run for run in runs if len(run.words) == 1 and form_text.is_answer(text_of(run.words))]

    def mended(run: _Run) -> _Run:
        text, area = text_of(run.words), run.area
        over = {text_of(each.words) for each in answers if abs(each.area.left - area.left) < page.letter / 2}
        alike = [each for each in over if len(each) == len(text) and each[0] == text[0]]
        has_box = any(area.grown(3 * page.letter, 0).holds(box.area) for box in page.boxes)
        return _Run([Word(alike[0], area)]) if len(alike) == 1 and has_box and run not in answers else run

    return list(map(mended, runs))


def _nearest(words: Sequence[Word], text: str, box: Rect) -> Rect:
    same = (word.area for word in words if word.text and word.text.strip(":?.") == text.strip(":?."))
    return min(same, key=lambda area: abs(area.x - box.x) + 20 * abs(area.y - box.y), default=box)


def _walls(page: Page, y: float) -> list[float]:
    return sorted(rule.x for rule in page.down if rule.top <= y <= rule.bottom)


def _cell_of(page: Page, area: Rect) -> _Cell | None:
    """A line to write on does not reach from wall to wall, so it closes no cell."""
    if not (walls := _walls(page, area.y)):
        return None
    left = max((x for x in walls if x < area.x), default=None)
    right = min((x for x in walls if x > area.x), default=None)
    slack = page.letter / 2
    start, end = (area.x if left is None else left) + slack, (area.x if right is None else right) - slack

    def closes(rule: Rect) -> bool:
        """One that runs on through a wall is a table's, though a fax may have lost its end."""
        crosses = any(rule.left + slack < x < rule.right - slack for x in walls)
        return (rule.left < start and rule.right > end) or (crosses and rule.left < end and rule.right > start)

    lids = (rule for rule in page.across if rule.y < area.y and closes(rule))
    if not (lid := max(lids, key=lambda rule: rule.y, default=None)):
        return None
    return _Cell(lid.y, lid.left if left is None else left, lid.right if right is None else right)


def _nest(page: Page, cells: dict[_Cell | None, list[_Run]]) -> None:
    """Small cells under a heading of their own, such as a date's day, month and year, become part of that."""
    slack = page.letter / 2
    for rule in page.across:
        within = [c for c in cells if c and rule.left - slack < c.left and c.right < rule.right + slack]
        under = [cell for cell in within if cell.top == rule.y]
        over = [c for c in within if 0 < rule.y - c.top < 3 * page.letter and c.right - c.left > rule.width - 2 * slack]
        is_inner = any(not rule.left - slack < x < rule.right + slack for x in _walls(page, rule.y))
        if is_inner and len(over) == 1 and len(under) > 1:
            cells[over[0]] += [run for cell in under for run in cells.pop(cell)]


def _band(page: Page, cells: dict[_Cell, list[_Run]]) -> Iterator[Row]:
    """The cells under one rule: a table's row, or a form's boxes with a label at the top of each."""
    contents = {cell: _flowing(page, runs) for cell, runs in cells.items()}
    tall = [rows for rows in contents.values() if len(rows) > 1]
    has_answers = any(run.is_answer for runs in cells.values() for run in runs)
    is_form = 2 * sum(map(_starts_with_label, tall)) >= len(tall) > 0
    if has_answers or is_form or any(len(rows) > _WRAPPED_LINES for rows in tall) or (tall and len(cells) == 1):
        for cell, rows in contents.items():
            rows = [row for row in rows if row]
            if len(rows) > 2 and len(rows[0]) == len(rows[1]) == 1 and text_of(rows[1][0]).startswith("("):
                rows[:2] = [[rows[0][0] + rows[1][0]]]
            if len(rows) > 1 and not any(run.is_answer for run in cells[cell]) and _starts_with_label(rows):
                rows[:2] = [[_as_label(rows[0][0]) + rows[1][0], *rows[1][1:]]]
            yield from rows
        return
    # An empty cell keeps its place, so that an answer stays under its heading.
    walls = _walls(page, next(iter(cells.values()))[0].area.y)
    starts = sorted({*walls[:-1], *(cell.left for cell in cells)})
    words: dict[float, list[Word]] = defaultdict(list)
    for cell, rows in contents.items():
        words[cell.left] += [word for row in rows for part in row for word in part]
    slots = [x for before, x in pairwise((-page.letter, *starts)) if x in words or x - before > page.letter]
    yield _labelled([words.get(x, []) for x in slots])


def _starts_with_label(rows: Sequence[Row]) -> bool:
    if len(rows[0]) != 1:
        return False
    below = (rows[1] or rows[2])[0]
    if not below or below[0].area.left > rows[0][0][-1].area.right:
        return False
    label, value = text_of(rows[0][0]), text_of(below)
    if label.endswith((":", "?")) or _NUMBERED.match(label):
        return True
    # "Start / date" is one heading on two lines.
    return bool(columns.target_of(label)) and not (value[0].islower() and columns.target_of(f"{label} {value}"))


def _as_label(words: list[Word]) -> list[Word]:
    last = words[-1]
    return words if (last.text or ":").endswith((":", "?")) else [*words[:-1], Word(f"{last.text}:", last.area)]


def _labelled(row: Row) -> Row:
    """What follows a label's colon is its value, however far off it stands."""
    joined: Row = []
    for cell in row:
        if joined and text_of(joined[-1]).endswith(":") and not re.search(r":(?!\d)", text_of(cell)):
            joined[-1] = joined[-1] + cell
        else:
            joined.append(cell)
    return joined


def _flowing(page: Page, runs: Sequence[_Run]) -> list[Row]:
    """Text without a frame. An empty row parts two paragraphs."""
    rows: list[Row] = []
    heading: list[_Run] = []
    last = None
    for line in _in_columns(page, _level(page, runs)):
        if last is not None and abs(line[0].area.y - last) > _PARAGRAPH * page.letter:
            rows.append([])
        last = line[0].area.y
        if any(run.is_answer for run in line):
            rows += [[run.words] for run in line]
            heading = []
        elif placed := _under(heading, line):
            rows.append(placed)
        else:
            rows.append(_labelled([run.words for run in line]))
            heading = line if len(rows[-1]) == len(line) > 1 and ":" not in "".join(map(text_of, rows[-1])) else []
    return rows


def _under(heading: Sequence[_Run], line: Sequence[_Run]) -> Row:
    """A line of a table without rules, with a cell for each heading."""
    row: Row = [[] for _ in heading]
    for run in line:
        over = [
            at for at, top in enumerate(heading) if top.area.left < run.area.right and run.area.left < top.area.right
        ]
        if len(over) != 1 or row[over[0]] or text_of(run.words).endswith(":"):
            return []
        row[over[0]] = run.words
    return row if len(line) > 1 or not row[0] else []


def _in_columns(page: Page, lines: list[list[_Run]]) -> Iterator[list[_Run]]:
    """Prose in two columns is read down the left one first."""
    gutters = [
        (one.area.right + other.area.left) / 2
        for line in lines
        for one, other in pairwise(line)
        if min(len(one.words), len(other.words)) >= _COLUMN_WORDS
    ]
    if len(gutters) < _COLUMN_LINES:
        yield from lines
        return

    def crosses(line: list[_Run], x: float) -> bool:
        return any(run.area.left < x < run.area.right for run in line)

    gutter = min(sorted(gutters, reverse=True)[:20], key=lambda x: sum(crosses(line, x) for line in lines))
    for crossed, group in groupby(lines, key=lambda line: crosses(line, gutter)):
        block = list(group)
        sides = [[run for line in block for run in line if (run.area.x > gutter) == right] for right in (False, True)]
        if not crossed and all(map(_is_prose, sides)):
            yield from (line for side in sides for line in _level(page, side))
        else:
            yield from block


def _is_prose(runs: Sequence[_Run]) -> bool:
    """A list of questions has long lines too, but each begins with a capital."""
    running_on = [run for run in runs if len(run.words) >= _COLUMN_WORDS and text_of(run.words)[0].islower()]
    return len(running_on) >= max(2, len(runs) / 3)
