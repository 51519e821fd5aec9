"""DuMouchel's gamma-Poisson shrinker: a prior of two gammas, fitted to all pairs, and each pair's posterior."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.signals import gamma
from app.signals.gamma import Floats

# Pairs of one count whose expected counts differ by less than this share are fitted as one.
_BIN = 0.02
# The standard deviation, in logarithms, with which the fit leans on its start. It matters only where pairs are few.
_LEEWAY = 2.0
_MOST_STEPS = 300


class Prior(NamedTuple):
    """The defaults are the start that DuMouchel (1999) gives."""

    shape1: float = 0.2
    rate1: float = 0.1
    shape2: float = 2.0
    rate2: float = 4.0
    weight: float = 1 / 3  # of the first


def fit(n: Floats, expected: Floats) -> Prior:
    """By the likelihood of the counts, given that none is zero."""
    if not len(n):
        return Prior()
    bins = np.round(np.log(expected) / _BIN).astype(np.int64)
    _, first, cell, times = np.unique((n.astype(np.int64) << 20) + bins, True, True, True)
    mean = np.bincount(cell, expected) / times
    counts, which = np.unique(n[first], return_inverse=True)
    start = np.append(np.log(Prior()[:4]), np.log(Prior().weight / (1 - Prior().weight)))

    def loss(free: Floats) -> tuple[float, Floats]:
        shapes, rates, weights = _parts(_bounded(free))
        joint = np.log(weights) + _log_marginal(counts, which, mean, shapes, rates)
        either = np.logaddexp(*joint)
        share, log_p = np.exp(joint - either), -np.log1p(mean / rates)
        any_case = weights * -np.expm1(shapes * log_p)
        seen = any_case.sum(axis=0)
        none = (weights - any_case) / seen
        psi = (gamma.digamma(shapes + counts) - gamma.digamma(shapes))[:, which]
        by_shape = (shapes * (share * (psi + log_p) + none * log_p)) @ times
        by_rate = (((share + none) * shapes * mean - share * counts[which] * rates) / (rates + mean)) @ times
        by_weight = (share[0] - any_case[0] / seen) @ times
        slope = np.array([by_shape[0], by_rate[0], by_shape[1], by_rate[1], by_weight])
        off = (free - start) / _LEEWAY
        return off @ off / 2 - (either - np.log(seen)) @ times, off / _LEEWAY - slope

    return _bounded(_minimum(loss, start))


def posterior(prior: Prior, n: Floats, expected: Floats) -> tuple[Floats, Floats, Floats]:
    """EBGM, EB05 and EB95."""
    shapes, rates, weights = _parts(prior)
    counts, which = np.unique(n, return_inverse=True)
    joint = np.log(weights) + _log_marginal(counts, which, expected, shapes, rates)
    mixture = np.exp(joint - np.logaddexp(*joint)), shapes + n, rates + expected
    means = gamma.digamma(shapes + counts)[:, which] - np.log(mixture[2])
    return np.exp((mixture[0] * means).sum(axis=0)), gamma.quantile(0.05, *mixture), gamma.quantile(0.95, *mixture)


def _log_marginal(counts: Floats, which: np.ndarray, expected: Floats, shapes: Floats, rates: Floats) -> Floats:
    """Each component's negative binomial at `counts[which]`, without the factorial that they share."""
    ways = (gamma.log_gamma(shapes + counts) - gamma.log_gamma(shapes))[:, which]
    found: Floats = ways - shapes * np.log1p(expected / rates) - counts[which] * np.log1p(rates / expected)
    return found


def _parts(prior: Prior) -> tuple[Floats, Floats, Floats]:
    shapes, rates = np.array([[prior.shape1], [prior.shape2]]), np.array([[prior.rate1], [prior.rate2]])
    return shapes, rates, np.array([[prior.weight], [1 - prior.weight]])


def _bounded(free: Floats) -> Prior:
    return Prior(*np.exp(free[:4]).tolist(), weight=float(1 / (1 + np.exp(-free[4]))))  # type: ignore[misc]


def _minimum(loss: Callable[[Floats], tuple[float, Floats]], at: Floats) -> Floats:
    """BFGS, with steps of at most 1 that are halved until they gain."""
    (value, slope), unit = loss(at), np.eye(len(at))
    inverse = unit
    for _ in range(_MOST_STEPS):
        step = -inverse @ slope
        step /= max(1, np.abs(step).max())
        while (tried := loss(at + step))[0] > value + 1e-4 * slope @ step:
            if np.abs(step := step / 2).max() < 1e-9:
                return at
        change, at, (value, slope) = tried[1] - slope, at + step, tried
        if np.abs(slope).max() < 1e-3:
            break
        if (curve := step @ change) > 1e-12:
            turn = unit - np.outer(step, change) / curve
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curve
    return at
