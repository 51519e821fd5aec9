"""Logistic regression on words, stems, pairs and rule marks, with a correction for each later style of report."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from inference.training.triage.examples import Examples, Floats
from inference.triage.features import MARK, MARKS, Keys, look_up

# Marks are not divided by the text's length. This scale sets how strongly they are regularised.
MARK_SCALE = 0.5


class Linear(NamedTuple):
    """Rows are the unknown key, the vocabulary, then the marks. Every text has mark 0, which serves as the bias."""

    outcomes: Floats  # row, style (shared first), target
    styles: Floats  # row, style


def design(keys: list[Keys], vocabulary: Keys) -> Any:
    columns: list[NDArray[np.integer]] = []
    values = []
    for tokens in keys:
        distinct = np.unique(tokens[:, :MARK])
        known = look_up(distinct, vocabulary)
        known = known[known > 0]
        marks = np.union1d(tokens[:, MARK], [0]) + len(vocabulary) + 1
        columns += [known, marks]
        values += [np.full(len(known), len(distinct) ** -0.5), np.full(len(marks), MARK_SCALE)]
    borders = np.cumsum([0, *map(len, columns)])[::2]
    shape = (len(keys), len(vocabulary) + 1 + len(MARKS))
    return sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), borders), shape=shape)


def _ratios(matrix: Any, truth: Floats) -> Floats:
    """Naive Bayes' view of how telling each feature is, as a scale for it."""
    present = matrix.sign().T
    yes, no = present @ truth + 1, present @ (1 - truth) + 1
    ratios: Floats = np.sqrt(np.abs(np.log(yes / yes.sum() / (no / no.sum()))) + 0.25)
    ratios[-len(MARKS) :] = 1
    return ratios


def _fit(matrix: Any, truth: Floats, weights: Floats | None, strength: float, seed: int) -> Floats:
    model = LogisticRegression(
        C=strength, solver="liblinear", dual=True, fit_intercept=False, tol=0.3, random_state=seed
    )
    coefficients: Floats = model.fit(matrix, truth, weights).coef_[0]
    return coefficients


def fit_linear(examples: Examples, vocabulary: Keys, seed: int, strength: float = 2.0) -> Linear:
    matrix = design(examples.keys, vocabulary)
    copies = [matrix, *(sparse.diags(0.7 * style) @ matrix for style in examples.styles.T)]
    wide = sparse.hstack(copies, format="csr")
    wide.eliminate_zeros()
    outcomes = []
    for truth in examples.targets.T:
        ratios = np.tile(_ratios(matrix, truth), len(copies))
        scaled = sparse.csr_matrix((wide.data * ratios[wide.indices], wide.indices, wide.indptr), shape=wide.shape)
        found = _fit(scaled, truth, examples.weights, strength, seed) * ratios
        outcomes.append(found.reshape(len(copies), -1).T * (1, 0.7, 0.7))
    # A sample of the old form is enough, and keeps its sheer number from making it the answer for unfamiliar text.
    rows = np.flatnonzero((examples.styles[:, 0] > 0) | (np.arange(matrix.shape[0]) % 6 == 0))
    styles = [_fit(matrix[rows], style[rows], None, 20.0, seed) for style in examples.styles.T]
    linear = Linear(np.stack(outcomes, axis=2).astype(np.float32), np.stack(styles, axis=1).astype(np.float32))
    for table in linear:
        table[-len(MARKS) :] *= MARK_SCALE
    return linear
