"""Turns the two models' logits into probabilities and sets the thresholds, on reports that neither was trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from inference.analysis import Triage
from inference.scheme import OUTCOMES
from inference.training.triage.examples import Examples, Floats
from inference.triage.model import TARGETS, Model, Settings

STATED = 0.6
SERIOUS_RECALL = 0.96


def blend(model: Model, held: Examples) -> dict[str, tuple[float, float, float, float]]:
    windows = [np.array([reading.signals for reading in model.read(keys)]) for keys in held.keys]
    signals = np.array([found.max(axis=0) for found in windows])
    weights = {}
    for target, name in enumerate(TARGETS):
        fitted = LogisticRegression(C=10).fit(signals[:, target, :3], held.targets[:, target])
        weights[name] = (*fitted.coef_[0].round(4).tolist(), round(float(fitted.intercept_[0]), 4))
    return weights
