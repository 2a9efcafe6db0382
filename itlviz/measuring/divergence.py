"""Renyi's and the Kullback-Leibler divergence between the densities behind two samples."""

import math

import numpy as np
from scipy.special import digamma, gammaln, logsumexp, stdtrit

from itlviz.kernels import FloatArray
from itlviz.kernels.neighbours import RADII, Neighbours
from itlviz.limits import MAX_FITTED_ROWS
from itlviz.measuring.blocks import scored, whiten
from itlviz.measuring.columns import copies_remark, rank_numbers, records_to_keep, with_own_noise
from itlviz.measuring.features import canonical_weights, smooth_features
from itlviz.measuring.gaussian_divergence import gaussian_divergence
from itlviz.measuring.measurement import (
    CANNOT_TELL,
    Information,
    Measurement,
    add_up,
    as_measurement,
    best_of,
    beyond_noise,
)

_RANK = 4
_HIGHEST_ORDER = _RANK  # The counts have no unbiased power beyond it.
_PARTS, _PARTITIONS = 4, 4
_FEWEST_ROWS = 2 * (_RANK + 1)


def measure_divergence(samples: FloatArray, target: FloatArray, alpha: float) -> Measurement:
    """From the density of `samples` to that of `target`. Both are finite, with a sample to a row."""
    given = len(samples) + len(target)
    samples, target = _without_copies(samples), _without_copies(target)
    copies = given - len(samples) - len(target)
    remark = copies_remark(copies) if copies else ""
    counted = _counted(samples, target, min(alpha, _HIGHEST_ORDER))
    fitted = gaussian_divergence(samples, target, alpha)
    if fitted and math.isfinite(fitted.high) and counted.low - counted.margin <= fitted.high:
        # A Gaussian also knows the tails that no row reached. The interval does not rest on that alone.
        estimate = fitted._replace(low=min(fitted.low, counted.value), high=max(fitted.high, counted.value))
    elif alpha > _HIGHEST_ORDER or (fitted and not math.isfinite(fitted.high)):
        estimate = counted._replace(unseen=math.inf)
    else:
        estimate = counted
    return as_measurement(estimate, samples.shape[1], remark)


def _without_copies(samples: FloatArray) -> FloatArray:
    rows = records_to_keep([rank_numbers(values) for values in samples.T])
    return samples if rows is None else samples[rows]


def _counted(samples: FloatArray, target: FloatArray, alpha: float) -> Information:
    generator = np.random.default_rng(0)
    most = MAX_FITTED_ROWS
    sets = [
        each[generator.choice(len(each), min(len(each), most), replace=False)] for each in (samples, target)
    ]
    # One increasing map of both sets changes no divergence.
    (columns,) = with_own_noise([[rank_numbers(values) for values in np.vstack(sets).T]])
    scores = np.array([column.scores for column in columns if column.levels > 1])
    if not len(scores):
        return Information(0.0, 0.0, 0.0)
    ours, theirs = np.hsplit(whiten(scores)[0], [len(sets[0])])
    direct = _with_interval(ours, theirs, alpha)
    if len(scores) == 1 or min(map(len, sets)) < 2 * _PARTS * _FEWEST_ROWS:
        return direct
    return best_of([direct, _along_the_discriminant(scores, len(sets[0]), alpha)])


def _along_the_discriminant(scores: FloatArray, own_rows: int, alpha: float) -> Information:
    """A lower bound, from the one function that best tells the sets apart on the other half of the rows."""
    features, is_own = smooth_features(scores), np.arange(scores.shape[1]) < own_rows
    halves, bounds = (slice(0, None, 2), slice(1, None, 2)), []
    for fitted, measured in (halves, halves[::-1]):
        weights = canonical_weights(features[:, fitted], is_own[None, fitted].astype(float))[0][0]
        line = scored(weights[:1] @ features[:, measured])
        bounds.append(_with_interval(line[:, is_own[measured]], line[:, ~is_own[measured]], alpha))
    return add_up(bounds, weight=0.5)


def _with_interval(ours: FloatArray, theirs: FloatArray, alpha: float) -> Information:
    """Parts of the rows show the scatter, and how the estimate still grows with the number of rows."""
    fewest = min(ours.shape[1], theirs.shape[1])
    if fewest < _FEWEST_ROWS:
        return CANNOT_TELL
    value = _estimate(ours, theirs, alpha)
    if fewest < _PARTS * _FEWEST_ROWS:
        return CANNOT_TELL._replace(value=value)
    generator, parts = np.random.default_rng(0), np.empty((_PARTITIONS, _PARTS))
    for row in parts:
        split = (
            np.array_split(generator.permutation(each, axis=1), _PARTS, axis=1) for each in (ours, theirs)
        )
        row[:] = [_estimate(own, other, alpha) for own, other in zip(*split, strict=True)]
    error = math.sqrt(parts.var(axis=1, ddof=1).mean() / _PARTS)
    margin = stdtrit(_PARTITIONS * (_PARTS - 1), 0.975) * error
    growth = max(value - float(parts.mean()), 0.0)
    clear = beyond_noise(growth, error**2)
    unreached = 2 * _RANK / fewest  # The tail beyond the outermost neighbourhood.
    return Information(value, value - margin, value + margin, 3 * clear, 3 * (growth - clear) + unreached)


def _estimate(ours: FloatArray, theirs: FloatArray, alpha: float) -> float:
    """The mean over our rows of a power of the density ratio, from how the two sets interleave there.

    Going outwards from a row, the number of rows met by the kth of one set is negative binomial, with that
    set's local share. Each set's share is taken in its own half of the rows, so that the two are independent.
    """
    power = alpha - 1
    own, other = ([Neighbours(each[:, half::2]) for half in (0, 1)] for each in (ours, theirs))
    logs = []
    for half in (0, 1):
        queries = own[half]
        to_own = own[half].squared_distances([_RANK] * RADII)
        to_other = other[1 - half].squared_distances([_RANK - 1] * RADII, queries)
        met_by_own = _RANK + other[half].count_within(to_own, queries)[0]
        met_by_other = _RANK + own[1 - half].count_within(to_other, queries)[0]
        logs.append(_log_share(met_by_own, power) - _log_share(met_by_other, -power))
    ratios = np.concatenate(logs) + math.log(theirs.shape[1] / (ours.shape[1] - 1))
    if _is_negligible(power):
        return float(ratios.mean())
    return float(logsumexp(power * ratios, b=1 / len(ratios))) / power


def _log_share(met: FloatArray, power: float) -> FloatArray:
    """The log of a share, estimated so that the share to this power is unbiased."""
    if _is_negligible(power):
        return digamma(_RANK) - digamma(met)
    return (gammaln(met - power) - gammaln(met) + gammaln(_RANK) - gammaln(_RANK - power)) / power


def _is_negligible(power: float) -> bool:
    return abs(power) < 1e-5
