"""Makes a span's score mean the share of such spans that are right, and sets what counts as confident."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.isotonic import IsotonicRegression

from inference import evaluation
from inference.analysis import Document
from inference.extraction.extractor import Extractor
from inference.pack import Pack

# Above the 95% that is promised, so that the promise also holds on other reports.
PRECISION = 0.96
# Many sure spans must not carry a few doubtful ones along.
LEAST_CONFIDENT = 0.9
# Fewer spans than this say nothing about a precision of 96%.
FEWEST_CONFIDENT = 50

Judged = np.typing.NDArray[np.float64]  # span: raw score, and whether it is right


def judge(source: Pack, documents: Sequence[Document]) -> Judged:
    raw = replace(source.manifest, calibration=([0.0, 1.0], [0.0, 1.0]))
    extractor = Extractor(Pack(source.folder, raw), "cpu")
    with closing(extractor.encoder):
        return np.array([pair for each in documents for pair in _judged(extractor, each)], float).reshape(-1, 2)


def calibrate(source: Pack, fitted: Judged, promised: Sequence[Judged]) -> Pack:
    """The curve follows the spans `fitted`. What is called confident must be so in each set of `promised`."""
    if not len(fitted):
        return source
    # A few fixed steps, since a curve with a step for every span would be fitted to noise.
    steps = np.quantile(fitted[:, 0], np.linspace(0, 1, 21))[:-1]
    bins = np.searchsorted(steps, fitted[:, 0], "right") - 1
    centres = np.array([fitted[bins == each, 0].mean() for each in bins])
    curve = IsotonicRegression(y_min=0, y_max=0.99).fit(centres, fitted[:, 1])
    calibration = ([0.0, *curve.X_thresholds_.round(4).tolist()], [0.0, *curve.y_thresholds_.round(4).tolist()])
    sides = [(np.interp(spans[:, 0], *calibration).round(3), spans[:, 1]) for spans in promised]
    enough = (
        float(least)
        for least in np.unique(np.concatenate([scores for scores, _ in sides]).clip(min=LEAST_CONFIDENT))
        if all((s >= least).sum() >= FEWEST_CONFIDENT and right[s >= least].mean() >= PRECISION for s, right in sides)
    )
    return Pack.seal(source.folder, replace(source.manifest, calibration=calibration, confident=next(enough, 1.01)))


def confidence(source: Pack, spans: Judged) -> dict[str, float]:
    """The share of these spans that the pack calls confident, and the share of those that is right."""
    sure = np.interp(spans[:, 0], *source.manifest.calibration).round(3) >= source.manifest.confident
    return {
        "share": round(float(sure.sum() / max(len(sure), 1)), 3),
        "right": round(float(spans[sure, 1].sum() / max(sure.sum(), 1)), 3),
    }


def _judged(extractor: Extractor, gold: Document) -> Iterator[tuple[float, bool]]:
    for found in msgspec.to_builtins(extractor.extract(gold["text"]).entities):
        if (right := is_right(gold, found)) is not None:
            yield found["score"], right


def is_right(gold: Document, found: Document) -> bool | None:
    """Whether a span's place, type, assertion and role are right. None where the labels do not say."""
    if found["type"] == "causality" or not evaluation.marks_all(gold, found["type"]) or evaluation.ignored(gold, found):
        return None
    matches = (g for g in gold["entities"] if evaluation.fits(g, found) and found["type"] in evaluation.types_of(g))
    return any(_agree(match, found) for match in matches)


def _agree(gold: Document, found: Document) -> bool:
    return all(found.get(key) in gold[key].split("|") for key in ("assertion", "role") if key in gold and key in found)
