"""The gamma distribution over arrays. SciPy has all of it, but would add 140 MB to the installed program."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The asymptotic series are exact to 1e-12 from here on, and smaller arguments are shifted up.
_SHIFT = 8
_TERMS_AT_ONCE = 8
_MOST_STEPS = 100
_REACH = 600  # of a logarithm, which keeps a very flat distribution from overflowing


def log_gamma(x: Floats) -> Floats:
    y, product = x + _SHIFT, np.ones_like(x)
    for step in range(_SHIFT):
        product *= x + step
    r = 1 / (y * y)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / y
    found: Floats = (y - 0.5) * np.log(y) - y + 0.5 * np.log(2 * np.pi) + series - np.log(product)
    return found


def digamma(x: Floats) -> Floats:
    y = x + _SHIFT
    r = 1 / (y * y)
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    found: Floats = np.log(y) - 0.5 / y - series - sum(1 / (x + step) for step in range(_SHIFT))
    return found


def quantile(chance: float, weights: Floats, shapes: Floats, rates: Floats) -> Floats:
    """Of mixtures. Each array has a row for each component, and a column for each mixture."""
    means = digamma(shapes) - np.log(rates)
    centre = (weights * means).sum(axis=0)
    spread = np.sqrt((weights * (1 / shapes + 0.5 / shapes**2 + (means - centre) ** 2)).sum(axis=0))
    # Newton's method on the logarithm, which halves the bracket wherever a step would leave it.
    # By Chebyshev, under 2% lies beyond eight deviations.
    found, low, high = (np.clip(centre + z * spread, -_REACH, _REACH) for z in (NormalDist().inv_cdf(chance), -8, 8))
    logs, left = log_gamma(shapes), np.arange(len(found))
    for _ in range(_MOST_STEPS):
        if not len(left):
            break
        at, shape, weight = found[left], shapes[:, left], weights[:, left]
        x = rates[:, left] * np.exp(at)
        density = np.exp(shape * np.log(x) - x - logs[:, left])
        excess = (weight * _cdf(shape.ravel(), x.ravel(), density.ravel()).reshape(x.shape)).sum(axis=0) - chance
        low[left], high[left] = np.where(excess < 0, at, low[left]), np.where(excess < 0, high[left], at)
        step = excess / np.maximum((weight * density).sum(axis=0), 1e-200)
        inside = (low[left] <= at - step) & (at - step <= high[left])
        found[left] = np.where(inside, at - step, (low[left] + high[left]) / 2)
        left = left[~inside | (np.abs(excess) > 2e-5)]
    quantiles: Floats = np.exp(found)
    return quantiles


def _cdf(shape: Floats, x: Floats, density: Floats) -> Floats:
    """By its series. `density` is that of log x."""
    found = (x > shape).astype(np.float64)
    left = np.flatnonzero(density > 1e-14)
    step, x, term = shape[left], x[left], density[left] / shape[left]
    total = term.copy()
    while len(left):
        for _ in range(_TERMS_AT_ONCE):
            step += 1
            term *= x / step
            total += term
        found[left] = total
        going = (term > 1e-13 * total) | (step < x)
        left, step, x, term, total = left[going], step[going], x[going], term[going], total[going]
    return np.minimum(found, 1)
