"""Makes a span's score mean the share of such spans that are right, and sets what counts as confident."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.isotonic import IsotonicRegression

from inference import evaluation
from inference.extraction.extractor import Extractor
from inference.pack import Pack
from inference.training import corpora, targets
from inference.training.markup import Document

# Above the 95% that is promised, so that the promise also holds on other reports.
PRECISION = 0.96
# Many sure spans must not carry a few doubtful ones along.
LEAST_CONFIDENT = 0.9
PUBLIC = ("fda_vaers", "maccrobat")


def calibrate(source: Pack, shared: Path) -> Pack:
    """Fitted on every second dev report. The manifest gets the figures of the others."""
    raw = replace(source.manifest, calibration=([0.0, 1.0], [0.0, 1.0]))
    extractor = Extractor(Pack(source.folder, raw), "cpu")
    sets = {name: corpora.public(shared, f"{name}.dev") for name in PUBLIC}
    sets |= {lang: [d for d in corpora.written("dev") if d["lang"] == lang] for lang in ("en", "fr", "ko")}
    sets["labelled_vaers"] = corpora.labelled_vaers(shared, "dev")
    halves = {
        name: [
            np.array([pair for d in documents[half::2] for pair in _judged(extractor, d, shared)]) for half in (0, 1)
        ]
        for name, documents in sets.items()
    }
    fitted = np.concatenate([first for first, _ in halves.values()])
    # A few fixed steps, since a curve with a step for every span would be fitted to noise.
    steps = np.quantile(fitted[:, 0], np.linspace(0, 1, 21))[:-1]
    bins = np.searchsorted(steps, fitted[:, 0], "right") - 1
    centres = np.array([fitted[bins == each, 0].mean() for each in bins])
    curve = IsotonicRegression(y_min=0, y_max=0.99).fit(centres, fitted[:, 1])
    calibration = ([0.0, *curve.X_thresholds_.round(4).tolist()], [0.0, *curve.y_thresholds_.round(4).tolist()])
    scores = np.interp(fitted[:, 0], *calibration).round(3)
    enough = (least for least in np.unique(scores) if fitted[scores >= least, 1].mean() >= PRECISION)
    confident = max(float(next(enough, 1.01)), LEAST_CONFIDENT)
    held = {name: second for name, (_, second) in halves.items()}
    figures = {}
    for name, spans in (held | {"all": np.concatenate(list(held.values()))}).items():
        sure = np.interp(spans[:, 0], *calibration).round(3) >= confident
        right = spans[sure, 1].sum() / max(sure.sum(), 1)
        figures[f"confident {name}"] = {"share": round(float(sure.mean()), 3), "right": round(float(right), 3)}
    return Pack.seal(
        source.folder, replace(source.manifest, calibration=calibration, confident=confident, scores=figures)
    )


def _judged(extractor: Extractor, gold: Document, shared: Path) -> Iterator[tuple[float, bool]]:
    """Each span's raw score, and whether its place, type, assertion and role are right."""
    complete = targets.complete_types(shared, gold["corpus"])
    for found in msgspec.to_builtins(extractor.extract(gold["text"]).entities):
        if found["type"] in complete and not evaluation.ignored(gold, found):
            matches = [
                g for g in gold["entities"] if evaluation.fits(g, found) and found["type"] in evaluation.types_of(g)
            ]
            yield found["score"], any(_agree(match, found) for match in matches)


def _agree(gold: Document, found: Document) -> bool:
    return all(found.get(key) in gold[key].split("|") for key in ("assertion", "role") if key in gold and key in found)
