"""The two PP-OCR models that rapidocr's wheel holds: one finds lines of text, and one reads a line.

rapidocr's own code is never imported. It would download a missing model, and needs OpenCV, which the bundle leaves out.
"""

import unicodedata
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inference.runtime import Session, cpu_session

PACKAGE = "rapidocr"
FINDER, READER = "models/PP-OCRv6_det_small.onnx", "models/PP-OCRv6_rec_small.onnx"
LINE_HEIGHT = 48
_GRID = 32
# The reader was trained on lines that were padded with grey, and misreads a short word without that.
_LEAST_WIDTH, _PADDING = 128, 127
# What it tells apart and a report does not, and the letters that it makes of a speck under a plain one.
_USUAL = str.maketrans("μ’‘º。、【】〇ąęįıņţşļķŗ", "µ''°.,[]○aeiintslkr")


class Character(NamedTuple):
    text: str
    place: float  # of its middle, as a share of the line's width
    chance: float


def path_of(model: str) -> Path:
    return Path(str(metadata.distribution(PACKAGE).locate_file(f"{PACKAGE}/{model}")))


def line_cores(page: Image.Image, scale: float) -> Image.Image:
    """The page at this scale, as bright as each pixel is likely to lie in the core of a line."""
    width, height = (max(round(side * scale / _GRID), 1) * _GRID for side in page.size)
    chances = _run(FINDER, page.resize((width, height), Image.Resampling.BILINEAR))[0]
    size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
    return Image.fromarray((chances * 255).astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)


def read_line(line: Image.Image) -> list[Character]:
    """Of a grey picture that is LINE_HEIGHT high."""
    padded = Image.new("L", (max(line.width, _LEAST_WIDTH), LINE_HEIGHT), _PADDING)
    padded.paste(line)
    steps = _run(READER, padded)
    best, step = steps.argmax(axis=1), padded.width / len(steps) / line.width
    starts = [at for at in range(len(best)) if not at or _alphabet()[best[at]] != _alphabet()[best[at - 1]]]
    return [
        Character(_alphabet()[best[start]], (start + end) / 2 * step, _chance(steps[start:end], best[start]))
        for start, end in zip(starts, [*starts[1:], len(best)], strict=True)
        if best[start]
    ]


def _chance(steps: NDArray[np.float32], chosen: int) -> float:
    """Doubt about an accent or a capital is no doubt about the letter."""
    chances, alphabet = steps[steps[:, chosen].argmax()], _alphabet()
    rivals = np.flatnonzero(chances > 0.02)
    return float(sum(chances[each] for each in rivals if _bare(alphabet[each]) == _bare(alphabet[chosen])))


def _bare(character: str) -> str:
    # In many fonts I and l are one shape.
    return unicodedata.normalize("NFD", character)[:1].casefold().replace("l", "i")


def _run(model: str, picture: Image.Image) -> NDArray[np.float32]:
    levels = np.asarray(picture, np.float32) / 127.5 - 1
    result: NDArray[np.float32] = _session(model).run(None, {"x": np.repeat(levels[None, None], 3, axis=1)})[0][0]
    return result


@cache
def _alphabet() -> list[str]:
    known = _session(READER).get_modelmeta().custom_metadata_map["character"].splitlines()
    return ["", *map(_usual, known), " "]


def _usual(character: str) -> str:
    """Without the wide forms and the Roman numerals of Chinese print."""
    is_wide = unicodedata.east_asian_width(character[0]) == "F" or unicodedata.category(character[0]) == "Nl"
    return (unicodedata.normalize("NFKC", character) if is_wide else character).translate(_USUAL)


@cache
def _session(model: str) -> Session:
    return cpu_session(path_of(model), keep_memory=False)
