"""Gives each printed word of a known form's pages to the numbered box that it stands in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2

from app.intake import own_cioms, pdf_fields, pdf_page, plain_text, printed_forms, seen_boxes
from app.intake.known_forms import Box, Layout
from app.intake.pdf_fields import PdfField
from app.intake.pdf_page import Area, Phrase

_NUMBERED_LABEL = re.compile(r"^\W*\d\d?(?:[a-d]|\s?[-+]\s?\d\d?)?\W{1,2}[A-Z]", re.MULTILINE)
_FEWEST_LABELS = 6
# In points: how far a value may begin before its label, a row's labels differ in height, and a tick's label lies off.
_BEFORE, _LEVEL, _BESIDE = 12, 6, 16
_ITEM = re.compile(r"#\s?\d|\d\d?[.)]\s|[☒☐]")


@dataclass
class PrintedForm:
    layout: Layout
    pages: list[int]
    is_own: bool
    contents: printed_forms.Contents = field(default_factory=dict)
    outside: list[str] = field(default_factory=list)  # what stands over its first boxes
    has_drawings: bool = False
    last: Box | None = None  # the box that the last further page ended in


def forms(document: pypdfium2.PdfDocument) -> list[PrintedForm]:
    """A page with the form's boxes begins one, and the pages that say that they continue it belong to it."""
    found: list[PrintedForm] = []
    for index in range(len(document)):
        with closing(document[index]) as page:
            follows = bool(found) and found[-1].pages[-1] == index - 1
            if not follows and len(_NUMBERED_LABEL.findall(pdf_page.text_of(page))) < _FEWEST_LABELS:
                continue
            fields = pdf_fields.fields(document, page)
            ticks = {each.area: each.ticked for each in fields if each.ticked is not None}
            squares = [each for each in pdf_page.drawn_boxes(page) if not any(each.holds(tick) for tick in ticks)]
            phrases = pdf_page.phrases(page, [*squares, *ticks])
            whole, written = Area(*page.get_bbox()), [_as_print(each) for each in fields if each.ticked is None]
            if layout := printed_forms.layout_of(each.text for each in phrases):
                found.append(PrintedForm(layout, [index], any(own_cioms.FOOTER.fullmatch(p.text) for p in phrases)))
                ticks |= {square: pdf_page.is_ticked(page, square) for square in squares}
                _mark_ticks(ticks, phrases)
                if not printed_forms.shows_ticks(layout, (each.text for each in phrases)):
                    phrases = _with_seen_ticks(page, phrases, ticks)
                _fill(found[-1], [*phrases, *(each for each in written if each.text)], whole, None)
            elif follows and _continues(found[-1], phrases):
                found[-1].pages.append(index)
                found[-1].last = _fill(found[-1], [*phrases, *(p for p in written if p.text)], whole, found[-1].last)
            else:
                continue
            found[-1].has_drawings |= any(each.is_comment and not each.value for each in fields)
    return found


def _as_print(written: PdfField) -> Phrase:
    """A field or a comment counts as one short line at its middle, since its top may reach over its label."""
    left, middle = written.area.left, written.area.centre[1]
    return Phrase(written.value, Area(left, middle - _LEVEL, left + 2 * _BEFORE, middle + _LEVEL))


def _continues(form: PrintedForm, phrases: Sequence[Phrase]) -> bool:
    has_label = any(printed_forms.box_opened_by(form.layout, each.text) for each in phrases)
    return has_label or (bool(form.last) and any(printed_forms.is_print(form.layout, None, p.text) for p in phrases))


def _with_seen_ticks(page: pypdfium2.PdfPage, phrases: Sequence[Phrase], known: Mapping[Area, bool]) -> list[Phrase]:
    seen = {box: on for box, on in seen_boxes.find(page, phrases).items() if not any(map(box.holds, known))}
    # Read again, since a cross that was typed into a box is no part of its label.
    outside = pdf_page.phrases(page, [*known, *seen])
    _mark_ticks({**known, **seen}, outside)
    return outside


def _mark_ticks(squares: Mapping[Area, bool], phrases: Sequence[Phrase]) -> None:
    for square, ticked in squares.items():
        near = [
            each
            for each in phrases
            if 0 < each.area.left - square.left < square.width + _BESIDE
            and abs(each.area.centre[1] - square.centre[1]) < square.height
        ]
        if label := max(near, key=lambda each: each.area.top, default=None):
            label.text = plain_text.box_line(label.text, ticked)


def _fill(form: PrintedForm, phrases: Sequence[Phrase], whole: Area, carried: Box | None) -> Box | None:
    """`carried` takes what stands above the first label. The result is the box that comes last."""
    labels: dict[Box, Area] = {}
    inside: dict[Box, list[Phrase]] = {carried: []} if carried else {}
    others = []
    for each in sorted(phrases, key=lambda each: -each.area.top):
        if (box := printed_forms.box_opened_by(form.layout, each.text)) and box not in labels:
            labels[box] = each.area
            rest = printed_forms.after_label(box, each.text)
            inside.setdefault(box, []).extend([Phrase(rest, each.area)] if rest else [])
        else:
            others.append(each)
    is_first = len(form.pages) == 1
    for each in others:
        box = _box_of(each.area, labels) or carried or (None if is_first else next(iter(labels), None))
        if printed_forms.is_print(form.layout, box, each.text):
            continue
        if box:
            inside[box].append(each)
        else:
            form.outside.append(each.text)
    margin = min((each.area.left for each in phrases), default=0) - whole.left
    for box, held in inside.items():
        lines = form.contents.setdefault(box.field, [])
        for line, runs_on in _lines(held, _right_edge(box, labels, whole.right - margin)):
            if lines and (runs_on or (runs_on is None and line[:1].islower())):
                lines[-1] += f" {line}"
            else:
                lines.append(line)
    return next(reversed(labels), carried)


def _box_of(area: Area, labels: dict[Box, Area]) -> Box | None:
    x, y = min(area.centre[0], area.left + _BEFORE), area.centre[1]
    over = {box: label for box, label in labels.items() if label.left <= x and label.top >= y}
    side = {box: label for box, label in over.items() if box.column == "side"}
    over = side if side and not any(box.column == "both" for box in over) else over
    lowest = min((label.top for label in over.values()), default=0)
    return max((box for box in over if over[box].top < lowest + _LEVEL), key=lambda box: over[box].left, default=None)


def _right_edge(box: Box, labels: dict[Box, Area], edge: float) -> float:
    if not (own := labels.get(box)):
        return edge
    beyond = (
        Area(label.left, own.bottom, label.left + 2, own.top) for label in labels.values() if label.left > own.left
    )
    return min((area.left for area in beyond if _box_of(area, labels) is not box), default=edge)


def _lines(phrases: Sequence[Phrase], edge: float) -> Iterator[tuple[str, bool | None]]:
    """Each line, and whether it only goes on from a line that was full. That is unknown for the first."""
    rows: list[list[Phrase]] = []
    for each in sorted(phrases, key=lambda each: -each.area.top):
        if rows and rows[-1][0].area.is_level_with(each.area):
            rows[-1].append(each)
        else:
            rows.append([each])
    before = None
    for row in rows:
        row.sort(key=lambda each: each.area.left)
        text, area = " ".join(each.text for each in row), row[0].area.joined(row[-1].area)
        if before and before.bottom - area.top > 0.8 * area.height:
            yield "", False
            yield text, False
        else:
            first_word = (len(text.split()[0]) + 2) * 1.2 * area.width / len(text)
            yield text, before and not _ITEM.match(text) and before.right + first_word + _LEVEL > edge
        before = area
