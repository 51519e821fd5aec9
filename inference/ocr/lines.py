"""Finds the lines of text on a straight page, and reads each into words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from PIL import Image

from inference.ocr import models
from inference.ocr.models import LINE_HEIGHT, Character
from inference.ocr.shapes import Mask, Patches, Rect, runs

# As the finder was trained: the least chance of a line's pixel and of a whole line, and how far its core is shrunk.
CORE, _LINE, _SHRUNK = 0.3 * 255, 0.5 * 255, 1.6
# Latin letters are read as well a little narrower than they are, and sooner. A doubtful line is read again, wider.
_NARROW, _WIDE = 0.85, 1.15
_SHORT, _WIDEST = 6, 4000  # in heights, and in pixels
# Print is read with chances near 1. A word is illegible below the first on average, or with a digit below the second.
_SURE_WORD, _SURE_DIGIT = 0.9, 0.9
_SURE_SPACE = 0.985
# A line of this many letters whose average is below this is handwriting, where each letter must reach the last.
_ENOUGH_LETTERS, _PRINT, _SURE_BY_HAND = 12, 0.965, 0.98
# With more of its width illegible, the rest of a line is not believed either.
_MOST_ILLEGIBLE = 0.35
# The reader also knows Chinese and Japanese, and takes any script that it does not know for those.
_FOREIGN = re.compile(r"[\u2e80-\U0010ffff]")
# The lines and dots that a form has to write on, and bits of a table's frame.
_FILLER = re.compile(r"_+|[.…·]{4,}|…{2,}|(?<!\S)[|━](?!\S)")
BOX_SIGNS = "□☐☑☒◻■○◯●◉◎"
# A word, or None, and where it starts and ends in its line.
_Span = tuple[str | None, float, float]


@dataclass(frozen=True)
class Word:
    text: str | None  # None where something is written that cannot be read
    area: Rect


@dataclass(frozen=True)
class Line:
    area: Rect  # with a margin, and as high as the line is at its middle
    slope: float = 0.0

    def part(self, left: float, right: float) -> "Line":
        rise = self.slope * ((left + right) / 2 - self.area.x)
        return replace(self, area=Rect(left, self.area.top + rise, right, self.area.bottom + rise))

    def picture(self, page: Image.Image) -> Image.Image:
        area = self.area
        size = max(round(area.width), 1), max(round(area.height), 1)
        shear = (1, 0, area.left, self.slope, 1, area.top - self.slope * area.width / 2)
        return page.transform(size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR, fillcolor=255)


def find(page: Image.Image, line_cores: Image.Image) -> list[Line]:
    chances = np.asarray(line_cores)
    across, down = page.width / chances.shape[1], page.height / chances.shape[0]
    cores, found = Patches(chances > CORE), []
    for number in np.flatnonzero((cores.widths >= 3) & (cores.heights >= 3)).tolist():
        rect, pixels = cores.rect(number), cores.pixels(number)
        if chances[rect.slices][pixels].mean() < _LINE:
            continue
        ys, xs = np.nonzero(pixels)
        slope = float(np.polyfit(xs, ys, 1)[0]) if rect.width > 8 * rect.height else 0.0
        level = ys - slope * (xs - rect.width / 2)
        top, bottom = (rect.top + np.percentile(level, (1, 99)) + (0, 1)).tolist()
        margin = _SHRUNK * rect.width * (bottom - top) / (2 * (rect.width + bottom - top))
        area = Rect(rect.left * across, top * down, rect.right * across, bottom * down)
        found.append(Line(area.grown(margin * across, margin * down), slope * down / across))
    return found


def characters(picture: Image.Image, stretch: float = _NARROW) -> list[Character]:
    width = round(picture.width * LINE_HEIGHT / picture.height * stretch / 8) * 8
    return models.read_line(picture.resize((min(max(width, 32), _WIDEST), LINE_HEIGHT), Image.Resampling.BICUBIC))


def read(page: Image.Image, writing: Image.Image, line: Line) -> list[Word]:
    """`writing` is black where the page has ink that is no rule, box or speck."""
    ink = np.asarray(line.picture(writing)) < 128
    rim = len(ink) // 4  # the neighbouring lines reach into it
    if not (core := ink[rim : len(ink) - rim]).any():
        return []
    picture = line.picture(page)
    is_short = picture.width <= _SHORT * picture.height
    found = _with_commas(characters(picture, 1 if is_short else _NARROW), ink)
    spans = _spans(found, core, len(ink))
    if _illegible(spans) and (is_short or _illegible(spans) <= _MOST_ILLEGIBLE) and not _is_shaky(found):
        spans = min(spans, _spans(_with_commas(characters(picture, _WIDE), ink), core, len(ink)), key=_illegible)
    if _illegible(spans) > _MOST_ILLEGIBLE:
        spans = [(None, spans[0][1], spans[-1][2])]
    start, margin = line.area.left, 0.12 * line.area.height
    return [Word(text, line.part(start + left, start + right).area.grown(0, -margin)) for text, left, right in spans]


def _spans(found: Sequence[Character], core: Mask, height: int) -> list[_Span]:
    """A line to write on is no word, but the reader did see it."""
    width, inked = core.shape[1], np.asarray(core.any(axis=0))
    unseen = _passed_over(core, [each.place * width for each in found if not each.text.isspace()], height)
    spans = sorted(
        (*_words(_without_filler(_with_whole_numbers(found)), width, height), *unseen), key=lambda span: span[1]
    )
    return [(text, *_trimmed(inked, left, right)) for text, left, right in spans]


def _is_shaky(found: Sequence[Character]) -> bool:
    chances = [each.chance for each in found if each.text.isalnum()]
    return len(chances) >= _ENOUGH_LETTERS and fmean(chances) < _PRINT


def _illegible(spans: Sequence[_Span]) -> float:
    """As a share of the words' width."""
    whole = sum(right - left for _, left, right in spans)
    return sum(right - left for text, left, right in spans if text is None) / max(whole, 1)


def _with_whole_numbers(found: Sequence[Character]) -> list[Character]:
    """A 1 is narrow, and the room beside it looks a little like a space."""
    text = "".join(each.text[0] for each in found)
    inside = {match.start() for match in re.finditer(r"(?<=1) (?=\d)|(?<=\d) (?=1)", text)}
    return [each for at, each in enumerate(found) if at not in inside or each.chance >= _SURE_SPACE]


def _with_commas(found: Sequence[Character], ink: Mask) -> list[Character]:
    """The reader takes a serif font's slight decimal comma for a point, but only a comma hangs below its digits."""
    patches, height = Patches(ink), len(ink)
    middles, bottoms = (patches.bounds[:, 0] + patches.bounds[:, 2]) / 2, patches.bounds[:, 3]
    is_low = (patches.bounds[:, 1] > 0.5 * height) & (patches.bounds[:, 1] < 0.8 * height)
    is_digit, checked = patches.heights > 0.35 * height, list(found)
    for at in (match.start() for match in re.finditer(r"(?<=\d)\.(?=\d)", "".join(each.text[0] for each in found))):
        apart = abs(middles - found[at].place * ink.shape[1])
        marks, digits = is_low & (apart < 0.25 * height), is_digit & (apart < 0.6 * height)
        if marks.any() and digits.any() and bottoms[marks].max() - bottoms[digits].min() > 0.07 * height:
            checked[at] = found[at]._replace(text=",")
    return checked


def _without_filler(found: Sequence[Character]) -> list[Character]:
    blank = {at for match in _FILLER.finditer("".join(each.text[0] for each in found)) for at in range(*match.span())}
    return [each._replace(text=" ") if at in blank else each for at, each in enumerate(found)]


def _words(found: Sequence[Character], width: int, height: int) -> Iterator[_Span]:
    least = _SURE_BY_HAND if _is_shaky(found) else 0
    words: list[list[Character]] = [[]]
    for each in found:
        last = words[-1][-1] if words[-1] else None
        if last and (
            each.text in BOX_SIGNS or last.text in BOX_SIGNS or (each.place - last.place) * width > 1.2 * height
        ):
            words.append([])
        if each.text.isspace():
            words.append([])
        else:
            words[-1].append(each)
    for word in filter(None, words):
        text, letters = "".join(each.text for each in word), [each for each in word if each.text.isalnum()]
        sure = fmean(each.chance for each in letters or word) >= _SURE_WORD - 0.1 * (len(letters) < 4)
        sure &= all(each.chance >= max(least, _SURE_DIGIT * each.text.isdigit()) for each in letters)
        sure = (sure and not _FOREIGN.search(text)) or text in BOX_SIGNS
        # A doubtful dot or dash by itself is a speck.
        if sure or letters:
            yield text if sure else None, word[0].place * width - height / 4, word[-1].place * width + height / 4


def _passed_over(ink: Mask, places: Sequence[float], height: int) -> Iterator[_Span]:
    """Writing for which the reader gave no character, as it often does for Korean."""
    far = np.ones(ink.shape[1], bool)
    for place in places:
        far[max(round(place - 0.5 * height), 0) : round(place + 0.5 * height)] = False
    _, starts, ends = runs(far[None])
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        part = ink[:, start:end]
        if part.any(axis=0).sum() > 0.3 * height and part.any(axis=1).mean() > 0.7:
            yield None, start, end


def _trimmed(inked: Mask, left: float, right: float) -> tuple[float, float]:
    start = max(round(left), 0)
    columns = np.flatnonzero(inked[start : round(right)])
    return (start + int(columns[0]), start + int(columns[-1]) + 1) if len(columns) else (left, right)
