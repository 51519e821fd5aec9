"""Sets how far a pack believes its encoder's outcomes rather than the fast model's."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from inference import pack
from inference.analysis import Document
from inference.evaluation import of_the_event, stated_outcomes
from inference.extraction.extractor import Extractor
from inference.triage import Triager
from inference.triage.combinations import OutcomeHead
from inference.triage.model import COMBINATIONS, COMBINED

TRUSTS = np.linspace(0, 1, 5)


def weigh(made: pack.Pack, calibration: Sequence[Document]) -> tuple[pack.Pack, dict[str, float]]:
    """Each outcome gets the share that fits these cases best. A head that adds to none would only slow triage."""
    path, triager, extractor = made.folder / pack.OUTCOME_HEAD, Triager(made.folder), Extractor(made, "cpu")
    head, surprise = OutcomeHead(path, extractor.vectors), np.zeros((len(COMBINED), len(TRUSTS)))
    with closing(extractor.encoder):
        for document in calibration:
            text, stated = of_the_event(document), stated_outcomes(document)
            (fast,) = triager.assess([text])
            if stated and fast.assessed and (joint := head.read(text)) is not None:
                for row, name, own in zip(surprise, COMBINED, joint @ COMBINATIONS, strict=True):
                    before = fast.outcomes[name].probability
                    chances = (before + TRUSTS * (own - before)).clip(before if name == "death" else 0)
                    if name in stated:
                        row -= np.log((chances if stated[name] else 1 - chances).clip(1e-4))
    trust = TRUSTS[surprise.argmin(axis=1)]
    with np.load(path, allow_pickle=False) as stored:
        weights = dict(stored) | {"trust": trust}
    if trust.any():
        np.savez(path, allow_pickle=False, **weights)
    else:
        path.unlink()
    return pack.Pack.seal(made.folder, made.manifest), dict(zip(COMBINED, trust.tolist(), strict=True))
