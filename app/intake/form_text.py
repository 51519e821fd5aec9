"""A filled form as text: "label: answer" for a field, and "☒ label" or "☐ label" for a box."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from app.intake import cells, columns, plain_text
from app.intake.form_answers import Answer, plain_name
from app.intake.pdf_fields import PdfField
from app.intake.pdf_page import Area, Phrase
from inference.text.rule_files import any_word

# How far, in points, a label may stand from its box, to the left of its field, and above it.
_BESIDE_BOX, _BESIDE, _ABOVE = 24, 260, 24
_LONGEST_LABEL = 120
_LONG_TEXT = 1500
# Under these headings a tick is no reaction to the suspect drug.
_HEADINGS = (*columns.SECTION_OF, "concomitant", "indication", "action", "sex")
_UNNAMED = re.compile(any_word("unnamed_field"))
_PADDING = " \t\n:：?_.…*" + plain_text.EMPTY_BOX + "□"


@dataclass
class FilledForm:
    lines: list[tuple[Area, str]] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)  # those of empty fields too
    printed: list[Phrase] = field(default_factory=list)  # what is no field's label
    unlabelled: int = 0  # ticks of which nothing says what they mean


def read_filled_form(fields: Sequence[PdfField], phrases: Sequence[Phrase]) -> FilledForm:
    """An empty field is left out, and its label with it."""
    page, found = _Page(fields, phrases), FilledForm()
    for each in fields:
        label = page.labels.get(each) or ""
        if each.ticked is None:
            answer = Answer(label or _own_name(each), each.value, name=each.name)
        elif is_answer(label) or (not label and is_answer(each.value) and page.has_siblings(each)):
            question = page.question(each)
            found.unlabelled += each.ticked and not question
            answer = Answer(question, (label or each.value) * (each.ticked and bool(question)), name=each.name)
        else:
            label = label or (_meaningful(each.value) if page.has_siblings(each) else "") or _own_name(each)
            found.unlabelled += each.ticked and not label
            heading = label and each.ticked and page.heading(each)
            answer = Answer(heading, label, name=each.name) if heading else Answer(label, "", each.ticked, each.name)
        found.answers.append(replace(answer, is_on=bool(each.ticked)))
        if answer.line:
            found.lines.append((each.area, answer.line))
    found.printed = [phrase for phrase in phrases if phrase not in page.used]
    return found


def in_reading_order(lines: Iterable[tuple[Area, str]], printed: Sequence[Phrase] = ()) -> list[str]:
    """Each of `lines` stays a line of its own. Printed words that follow each other in a row make one."""
    rows: list[list[tuple[Area, str, bool]]] = []
    every = [*((area, text, False) for area, text in lines), *((each.area, each.text, True) for each in printed)]
    for each in sorted(every, key=lambda line: -line[0].top):
        if rows and rows[-1][0][0].top - each[0].top < 0.6 * min(each[0].height, rows[-1][0][0].height):
            rows[-1].append(each)
        else:
            rows.append([each])
    runs = (run for row in rows for run in groupby(sorted(row), key=lambda line: line[2]))
    return [(" " if is_print else "\n").join(text for _, text, _ in run) for is_print, run in runs]


def with_print(found: FilledForm) -> list[str]:
    """A long text may stand in columns, so it keeps the order in which it was written."""
    if sum(len(each.text) for each in found.printed) > _LONG_TEXT:
        return [*(each.text for each in found.printed), *in_reading_order(found.lines)]
    return in_reading_order(found.lines, found.printed)


class _Page:
    """Finds each field's label among the printed words."""

    def __init__(self, fields: Sequence[PdfField], phrases: Sequence[Phrase]) -> None:
        self._fields = [each for each in fields if not each.is_comment]
        self._phrases = [each for each in phrases if each.text.strip(_PADDING) and len(each.text) <= _LONGEST_LABEL]
        self.used: set[Phrase] = {each for each in phrases if not each.text.strip(_PADDING)}
        self.labels: dict[PdfField, str] = {}
        self._boxes = [each for each in self._fields if each.ticked is not None]
        for box in self._boxes:
            if label := self._box_label(box):
                self.labels[box] = self._take(label)
                self.labels[box] = " ".join((self.labels[box], *map(self._take, self._run_on(label, box))))
        self._of_boxes = set(self.used)
        for each in self._fields:
            if each.ticked is None:
                # The form's maker knows a field's meaning better than its neighbours do.
                printed = self._left(each.area, _BESIDE, self._of_boxes) or self._above(each.area)
                text = self._take(printed) if printed else ""
                hint = _meaningful(each.hint)
                self.labels[each] = hint if hint and (not text or len(hint) <= _LONGEST_LABEL) else text
        self._of_fields = self.used - self._of_boxes

    def has_siblings(self, box: PdfField) -> bool:
        return bool(box.name) and any(other.name == box.name and other is not box for other in self._boxes)

    def question(self, box: PdfField) -> str:
        """What a box marked "Yes" or "No" answers. It stands before the first box of its row, or above it."""
        first = box
        while (before := self._neighbour(first, left=True)) and is_answer(self.labels.get(before, "")):
            if self._left(first.area, first.area.left - before.area.right, self._of_boxes):
                break
            first = before
        printed = self._left(first.area, 2 * _BESIDE, self._of_boxes, past_boxes=True)
        if not printed and (not _meaningful(box.hint) or is_answer(box.hint)):
            printed = self._above(first.area, 3 * _ABOVE)
        return self._take(printed) if printed else "" if is_answer(name := _own_name(box)) else name

    def heading(self, box: PdfField) -> str:
        """The words before a box's row or over its list, where they change what a tick means."""
        first = box
        while before := self._neighbour(first, left=True):
            first = before
        printed = self._left(first.area, _BESIDE, self._of_boxes, past_boxes=True)
        if not printed:
            over = (each for each in self._phrases if each not in self._of_boxes and each.area.bottom > box.area.bottom)
            near = (each for each in over if abs(each.area.left - first.area.left) < 2 * _BESIDE_BOX)
            printed = min(near, key=lambda each: each.area.bottom, default=None)
            if printed in self._of_fields:
                return ""
        return self._take(printed) if printed and columns.target_of(printed.text.strip(_PADDING)) in _HEADINGS else ""

    def _box_label(self, box: PdfField) -> Phrase | None:
        right, left = self._right(box.area), self._left(box.area, _BESIDE, self.used)
        # Where a row ends with a box, its labels stand before their boxes.
        last = box
        while after := self._neighbour(last, left=False):
            last = after
        if right and (self._right(last.area) or last.ticked is None or not left):
            return right
        heading = self._above(box.area, 20 * _ABOVE, answers=True)
        if heading and (self._neighbour(box, left=True) or self._neighbour(box, left=False)):
            return heading  # a grid of boxes under "Yes" and "No"
        if left or _own_name(box):
            return left
        over = self._above(box.area)
        return None if over in self.used else over

    def _neighbour(self, each: PdfField, left: bool) -> PdfField | None:
        sign = -1 if left else 1
        level = (other for other in self._boxes if other.area.is_level_with(each.area))
        beyond = [other for other in level if sign * (other.area.left - each.area.left) > 0]
        return min(beyond, key=lambda other: sign * other.area.left, default=None)

    def _right(self, area: Area) -> Phrase | None:
        level = (each for each in self._phrases if each.area.is_level_with(area))
        near = [each for each in level if area.left - 3 <= each.area.left <= area.right + _BESIDE_BOX]
        return min(near, key=lambda each: each.area.left, default=None)

    def _left(self, area: Area, reach: float, taken: set[Phrase], past_boxes: bool = False) -> Phrase | None:
        """The nearest words before it, unless another field lies between. A tall field's label is by its top."""
        level = [each for each in self._phrases if each.area.is_level_with(area) and each not in taken]
        before = [each for each in level if each.area.left < area.left - 3 and area.left - each.area.right <= reach]
        nearest = max(before, key=lambda each: (round(each.area.right / 30), each.area.top), default=None)
        if not nearest:
            return None
        others = (each for each in self._fields if not (past_boxes and each.ticked is not None))
        level_fields = (each.area for each in others if each.area.is_level_with(nearest.area))
        return None if any(nearest.area.left < other.left < area.left - 3 for other in level_fields) else nearest

    def _above(self, area: Area, reach: float = _ABOVE, answers: bool = False) -> Phrase | None:
        """A label may also be printed inside the top of its field."""
        over = (each for each in self._phrases if each.area.left < area.right and each.area.right > area.left)
        near = [each for each in over if -1.5 * each.area.height < each.area.bottom - area.top <= reach]
        fitting = [each for each in near if each.area.top > area.centre[1] and is_answer(each.text) == answers]
        return min(fitting, key=lambda each: (round(each.area.bottom), each.area.left), default=None)

    def _run_on(self, label: Phrase, box: PdfField) -> list[Phrase]:
        """The further lines of a box's label: close under it, as far in, and with no field of their own."""
        lines = [label]
        for each in sorted(self._phrases, key=lambda each: -each.area.top) if label.area.left > box.area.left else ():
            last = lines[-1].area
            if (
                abs(each.area.left - last.left) < 2
                and 0.5 * last.height < last.top - each.area.top < 1.35 * last.height
            ):
                if any(other is not box and other.area.is_level_with(each.area) for other in self._fields):
                    break
                lines.append(each)
        return lines[1:]

    def _take(self, phrase: Phrase) -> str:
        self.used.add(phrase)
        return phrase.text.strip(_PADDING)


def is_answer(label: str) -> bool:
    return (
        bool(columns.words(label))
        and not label.isdigit()
        and (cells.flag(label) is not None or cells.is_unknown(label))
    )


def _own_name(each: PdfField) -> str:
    return _meaningful(each.hint) or label_from(each.name)


def label_from(name: str) -> str:
    return _meaningful(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", plain_name(name).rpartition(".")[2]))


def _meaningful(name: str) -> str:
    """Nothing for a name such as "Check Box 12"."""
    said = re.findall(r"[^\W\d]+", columns.words(name))
    return "" if all(_UNNAMED.fullmatch(word) for word in said) else " ".join(name.split()).strip(_PADDING)
