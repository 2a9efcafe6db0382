"""The divergence in closed form, for two samples that both look Gaussian."""

import math

import numpy as np
from scipy.special import stdtrit

from itlviz.kernels import FloatArray
from itlviz.measuring.measurement import CANNOT_TELL, Information

_GROUPS = 20
_LEVEL = 0.002  # The share of Gaussian samples that are taken for something else.

Moments = tuple[FloatArray, FloatArray]


def gaussian_divergence(samples: FloatArray, target: FloatArray, alpha: float) -> Information | None:
    """None unless both look Gaussian. A jackknife over groups of rows gives the bias and the interval."""
    if min(len(samples), len(target)) < max(_GROUPS, 2 * samples.shape[1]):
        return None
    centre, scale = np.median(samples, axis=0), np.ptp(samples, axis=0)
    if not (scale.all() and np.ptp(target, axis=0).all()):
        return None
    sets = [(each - centre) / scale for each in (samples, target)]
    if not all(map(_looks_gaussian, sets)):
        return None
    moments = zip(*map(_jackknifed, sets), strict=True)
    whole, *others = (_closed_form(ours, theirs, alpha) for ours, theirs in moments)
    if not np.isfinite([whole, *others]).all():
        return CANNOT_TELL
    value = whole - (_GROUPS - 1) * (float(np.mean(others)) - whole)
    margin = stdtrit(_GROUPS - 1, 0.975) * math.sqrt((_GROUPS - 1) * np.var(others))
    return Information(value, value - margin, value + margin, blurred=max(whole - value, 0.0))


def _looks_gaussian(samples: FloatArray) -> bool:
    """By the skewness and kurtosis of each column and each principal component."""
    from scipy.stats import normaltest  # Slow to import, and needed nowhere else.

    centred = samples - samples.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    if variances[0] <= 1e-12 * variances[-1]:
        return False
    chances = normaltest(np.hstack([centred, centred @ axes])).pvalue
    return bool(chances.min() > _LEVEL / len(chances))


def _jackknifed(samples: FloatArray) -> list[Moments]:
    """The mean and covariance of all rows, and then of all but each group."""
    mean = samples.mean(axis=0)
    centred = samples[np.random.default_rng(0).permutation(len(samples))] - mean
    products, moments = centred.T @ centred, []
    for group in (centred[:0], *np.array_split(centred, _GROUPS)):
        count = len(samples) - len(group)
        shift = -group.sum(axis=0) / count
        moments.append(
            (mean + shift, (products - group.T @ group - count * np.outer(shift, shift)) / (count - 1))
        )
    return moments


def _closed_form(ours: Moments, theirs: Moments, alpha: float) -> float:
    (mean, covariance), (their_mean, their_covariance) = ours, theirs
    whitening = np.linalg.inv(np.linalg.cholesky(their_covariance))
    variances, axes = np.linalg.eigh(whitening @ covariance @ whitening.T)
    gaps = axes.T @ whitening @ (mean - their_mean)
    excess = (1 - alpha) * (variances - 1)
    if excess.min() <= -1:  # Our tails are too much wider than theirs for this order.
        return math.inf
    widths = variances - 1 if alpha == 1 else np.log1p(excess) / (1 - alpha)
    return float((alpha * gaps**2 / (1 + excess) + widths - np.log(variances)).sum()) / 2
