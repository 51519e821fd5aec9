"""The text of one scanned page, and how much of what is on it was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

from PIL import Image

from app.case.scans import GRID, ScannedWord
from app.intake import fax_header
from app.intake.scan_layout import rows_of, text_of
from inference.ocr import page as ocr
from inference.ocr.lines import Word

# Shares of the page's height and width: where a fax machine prints its header, and a scanner leaves shadows.
_HEADER, _RIM = 0.055, 0.04
# Of the writing's width. With more illegible, as on a Korean page, the rest is not believed either.
_MOST_ILLEGIBLE = 0.3
# Shares of the page under ink that is no text: more than dust, and more than a letterhead's logo.
_DUST, _LOGO = 0.0001, 0.004
_FEWEST_LETTERS = 6


@dataclass(frozen=True)
class PageText:
    read: Literal["whole", "part", "nothing", "blank"]
    text: str = ""
    header: str = ""  # the fax machine's, whose date is no date of the case
    words: tuple[ScannedWord, ...] = ()
    turns: int = 0


def read(picture: Image.Image, pause: Callable[[], object]) -> PageText:
    page = ocr.read(picture, pause)
    stamp, turns = _fax_header(page), -round(page.angle / 90) % 4
    header = _in_line(stamp)
    phrases = [each for each in page.phrases if each not in stamp and not _is_dirt(page, each)]
    words = [word for phrase in phrases for word in phrase]
    if not words:
        return PageText("nothing" if page.other_ink > _DUST else "blank", header=header)
    illegible = sum(word.area.width for word in words if word.text is None)
    letters = sum(map(str.isalpha, "".join(word.text or "" for word in words)))
    if illegible > _MOST_ILLEGIBLE * sum(word.area.width for word in words) or letters < _FEWEST_LETTERS:
        # A few sure characters, such as a Korean page's digits, still show which way is up.
        is_known = len(header) + sum(len(word.text or "") for word in words) >= _FEWEST_LETTERS
        return PageText("nothing", header=header, turns=turns * is_known)
    rows, unlabelled = rows_of(page, phrases)
    has_gaps = illegible or unlabelled or page.other_ink > _LOGO or any(box.doubtful for box in page.boxes)
    return PageText(
        "part" if has_gaps else "whole",
        "\n".join("\t".join(map(text_of, row)) for row in rows),
        header,
        tuple(_placed(page, word) for row in rows for cell in row for word in cell),
        turns,
    )


def _in_line(phrases: Sequence[list[Word]]) -> str:
    return text_of([word for phrase in sorted(phrases, key=lambda each: each[0].area.left) for word in phrase])


def _placed(page: ocr.Page, word: Word) -> ScannedWord:
    left, top, right, bottom = (round(each * GRID) for each in page.on_original(word.area))
    return ScannedWord(text_of([word]), left, top, right, bottom)


def _fax_header(page: ocr.Page) -> list[list[Word]]:
    """A page may be fed in either way round, so it may lie along the bottom too."""
    places = [(phrase, page.on_original(phrase[0].area)) for phrase in page.phrases]
    is_sideways, found = round(page.angle / 90) % 2, []
    for edge in (0, 1):
        offsets = [(abs((place.x if is_sideways else place.y) - edge), phrase) for phrase, place in places]
        near = [phrase for offset, phrase in sorted(offsets, key=itemgetter(0)) if offset < _HEADER]
        line = [each for each in near if abs(each[0].area.y - near[0][0].area.y) < 2 * page.letter]
        found += line if fax_header.is_one(_in_line(line)) else []
    return found


def _is_dirt(page: ocr.Page, phrase: Sequence[Word]) -> bool:
    """What is illegible at the very edge, where a header may also stand upside down, or is smaller than a letter."""
    if any(word.text and len(word.text) > 3 for word in phrase) or all(word.text for word in phrase):
        return False
    area, place = phrase[0].area.joined(phrase[-1].area), page.on_original(phrase[0].area.joined(phrase[-1].area))
    return min(place.x, place.y, 1 - place.x, 1 - place.y) < _RIM or area.width < 0.6 * page.letter
