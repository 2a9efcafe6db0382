"""Smooth features of a variable, for taking out what another explains and for finding telling summaries."""

import math
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_FITTED_ROWS
from itlviz.measuring.blocks import Block, some_rows
from itlviz.progress import chunks

MOST_CLASSES = 32  # Smaller classes share one indicator.
_ROWS_PER_FEATURE = 4
_ROWS_PER_MEAN = 20
_RIDGE = 2.0  # Times the features' total variance for each row.
_MOST_TERMS, _MOST_FEATURES = 12, 300


def cosines(shares: FloatArray, terms: int) -> FloatArray:
    """cos(πju) for j from 1 to `terms`, along a new first axis. They are orthogonal for uniform u."""
    waves = np.empty((terms + 1, *shares.shape))
    waves[0], waves[1] = 1.0, np.cos(math.pi * shares)
    for term in range(2, terms + 1):
        waves[term] = 2 * waves[1] * waves[term - 1] - waves[term - 2]
    return waves[1:]


def indicators(codes: IntArray) -> FloatArray:
    """A row for each of the largest classes."""
    sizes = np.bincount(codes)
    largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_CLASSES)]
    return (codes == largest[:, None]).astype(np.float64)


def additive_features(scores: FloatArray, most: int = _MOST_FEATURES) -> FloatArray:
    """Each column, then its square and waves of it, up to `most` in all.

    Quicker waves are fainter, so that a ridge penalises roughness.
    """
    terms = min(min(most, _MOST_FEATURES) // max(len(scores), 1), _MOST_TERMS) - 2
    features = [scores, (scores**2 - 1) / 2] if terms >= 0 else [scores]
    if terms > 0:
        features += [wave / (1 + term) for term, wave in enumerate(cosines(ndtr(scores), terms))]
    return np.vstack(features)


def smooth_features(scores: FloatArray, most: int = _MOST_FEATURES) -> FloatArray:
    """The additive features, and the products of pairs of columns if there are few enough."""
    affordable = 3 * math.comb(len(scores), 2) <= min(most, _MOST_FEATURES)
    products = [first * second for first, second in combinations(scores, 2)] if affordable else []
    return np.vstack([additive_features(scores, most), *products])


def unexplained(values: FloatArray, given: Block) -> FloatArray:
    """What is left of each row of `values` after a smooth regression on `given`."""
    values = _less_stratum_means(values, given.strata)
    if not len(given.numbers) or not len(values):
        return values
    rows = some_rows(given.count, MAX_FITTED_ROWS)
    fitted = given if rows is None else given.take(rows)
    weights = least_squares(
        _regressors(fitted.numbers, fitted.count), values if rows is None else values[:, rows]
    )
    parts = chunks(given.count, size=MAX_FITTED_ROWS)
    rest = np.hstack(
        [values[:, part] - weights @ _regressors(given.numbers[:, part], fitted.count) for part in parts]
    )
    return _less_stratum_means(rest, given.strata)


def _regressors(scores: FloatArray, fitted_rows: int) -> FloatArray:
    return np.vstack([np.ones(scores.shape[1]), smooth_features(scores, fitted_rows // _ROWS_PER_FEATURE)])


def least_squares(regressors: FloatArray, values: FloatArray) -> FloatArray:
    gram = regressors @ regressors.T
    return np.linalg.solve(gram + 1e-6 * np.eye(len(gram)), regressors @ values.T).T.astype(float)


def _less_stratum_means(values: FloatArray, strata: IntArray | None) -> FloatArray:
    """Small strata keep their means: taking those out would tie their rows together."""
    if strata is None or not len(values):
        return values - values.mean(axis=1, keepdims=True)
    sizes = np.bincount(strata)
    shares = (sizes >= _ROWS_PER_MEAN) / np.maximum(sizes, 1)
    return values - np.array([(np.bincount(strata, row) * shares)[strata] for row in values])


def canonical_weights(first: FloatArray, second: FloatArray) -> tuple[list[FloatArray], int]:
    """The weights of each side's canonical variates, and how many correlate more than noise would."""
    count, bases, whitened = first.shape[1], [], []
    for features in (first, second):
        centred = features - features.mean(axis=1, keepdims=True)
        variances, axes = np.linalg.eigh(centred @ centred.T / count)
        bases.append((axes / np.sqrt(np.abs(variances) + variances.sum() * _RIDGE / count)).T)
        whitened.append(bases[-1] @ centred)
    left, correlations, right = np.linalg.svd(whitened[0] @ whitened[1].T / count, full_matrices=False)
    noise = sum(math.sqrt(float(np.vdot(each, each))) for each in whitened) / count
    return [left.T @ bases[0], right @ bases[1]], int(np.count_nonzero(correlations > noise))
