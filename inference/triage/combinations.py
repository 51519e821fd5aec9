"""The eight combinations of death, admission and emergency visit, and the head that reads them off an encoder."""

import math
from collections.abc import Callable, Sequence
from itertools import compress, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inference.triage.model import COMBINATIONS, COMBINED, Floats

NAMES = tuple("+".join(compress(COMBINED, row)) or "none" for row in COMBINATIONS)
_DIGITS = 7
_ROUNDS = 100


class OutcomeHead:
    def __init__(self, path: Path, vectors: Callable[[str], Floats | None]) -> None:
        with np.load(path, allow_pickle=False) as stored:
            self._features, self._out = (
                (stored[f"outcomes.{layer}.weight"].T, stored[f"outcomes.{layer}.bias"])
                for layer in ("features", "out")
            )
            # The encoder's share in each outcome's probability. The rest is the fast model's.
            self.trust = stored.get("trust", np.ones(len(COMBINED)))
        self._vectors = vectors

    def read(self, text: str) -> NDArray[np.float64] | None:
        """The probability of each combination, none of which is quite ruled out."""
        vectors = self._vectors(text)
        if vectors is None:
            return None
        logits = np.tanh((vectors @ self._features[0] + self._features[1]).max(0)) @ self._out[0] + self._out[1]
        powers: NDArray[np.float64] = np.exp(logits.astype(np.float64) - logits.max()) + 1e-6
        return powers / float(powers.sum())


def combinations(each: Sequence[float], joint: NDArray[np.float64] | None) -> dict[str, float]:
    """The eight add up to the probabilities of the three. Without `joint`, those are independent given the text."""
    if joint is None:
        shares = list(map(math.prod, product(*((1 - probability, probability) for probability in each))))
    else:
        for _ in range(_ROUNDS):
            for holds, probability in zip(COMBINATIONS.T, each, strict=True):
                totals = np.where(holds, joint[holds].sum(), joint[~holds].sum()).clip(min=1e-30)
                joint = joint / totals * np.where(holds, probability, 1 - probability)
        shares = joint.tolist()
    return {name: round(share, _DIGITS) for name, share in zip(NAMES, shares, strict=True)}
