"""Linear preparation of data, and the two classical projections that serve as baselines and starts."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MIN_SIGMA, is_constant

# Directions with less than this share of the largest variance are rounding noise of dependent columns.
_LEAST_VARIANCE = 1e-13
_ROWS_FOR_MEDIANS = 5_000
# In spreads. A value further out is an outlier in any case, and its square would swamp the others'.
FURTHEST = 1e6


@dataclass(frozen=True)
class Affine:
    centre: FloatArray
    matrix: FloatArray

    def __call__(self, values: FloatArray) -> FloatArray:
        return (values - self.centre) @ self.matrix


def centre_and_spread(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's median, and a deviation that wild values do not inflate. A constant's is infinite."""
    some = values[:: 1 + len(values) // _ROWS_FOR_MEDIANS]
    centre = np.median(some, axis=0)
    distances = np.abs(some - centre)
    # Heavily tied columns, such as indicators, have no median deviation to speak of.
    usual, high = np.quantile(distances, [0.5, 0.75], axis=0)
    spread = np.where(usual > 1e-3 * high, usual / 0.6745, high)
    for index in np.flatnonzero(spread <= 1e-14 * np.abs(centre) + MIN_SIGMA):
        column = values[:, index]
        varies = not is_constant(column.min(), column.max()) and column.std() > MIN_SIGMA
        spread[index] = column.std() if varies else np.inf
    return centre, spread


def tamed(scaled: FloatArray) -> FloatArray:
    return scaled.clip(-FURTHEST, FURTHEST)


def inverse_root(covariance: FloatArray, noise: FloatArray | None = None, ridge: float = 0.0) -> FloatArray:
    """A matrix that whitens, with a column for each real dimension. At full rank it turns the axes least.

    noise: each column's variance from rounding. A direction that holds no more is not real.
    ridge: added to the variances of the standardised columns, so that narrow directions are stretched less.
    """
    noise = np.zeros(len(covariance)) if noise is None else noise
    varying = np.flatnonzero(np.diag(covariance) > noise)
    scale = np.sqrt(np.diag(covariance)[varying])
    variances, axes = np.linalg.eigh(covariance[np.ix_(varying, varying)] / np.outer(scale, scale))
    rounding = noise[varying] / scale**2 @ axes**2
    real = variances > np.maximum(rounding, _LEAST_VARIANCE * variances.max(initial=0) * len(varying))
    root = axes[:, real] / np.sqrt((variances[real] + ridge) / (1 + ridge / variances.max(initial=1)))
    matrix = np.zeros((len(covariance), real.sum()))
    matrix[varying] = (root @ axes.T if real.all() else root) / scale[:, None]
    return matrix


def covariance_of(values: FloatArray, weights: FloatArray | None = None) -> FloatArray:
    return np.atleast_2d(np.cov(values.T, aweights=weights, ddof=0))


def is_usual(white: FloatArray) -> np.ndarray:
    """False for rows far beyond any Gaussian one, and beyond a cluster that holds a few per cent of them."""
    rank = white.shape[1]
    return np.einsum("ij,ij->i", white, white) < rank + 8 * (2 * rank) ** 0.5 + 20


def whitening(values: FloatArray, ridge: float = 0.0) -> Affine:
    """The map to unit covariance. It drops constant and repeated columns, and ignores a few wild rows."""
    centre, spread = centre_and_spread(values)
    usual = tamed((values - centre) / spread)
    matrix = inverse_root(covariance_of(usual))
    for _ in range(4):
        white = (usual - usual.mean(axis=0)) @ matrix
        rank, tame = white.shape[1], is_usual(white)
        if tame.all() or (trimmed := inverse_root(covariance_of(usual[tame]))).shape[1] < rank:
            break
        usual, matrix = usual[tame], trimmed
    if ridge:
        matrix = inverse_root(covariance_of(usual), ridge=ridge)
    mean = centre + usual.mean(axis=0) * np.where(np.isfinite(spread), spread, 0)
    return Affine(mean, matrix / spread[:, None])


def leading_axes(symmetric: FloatArray) -> FloatArray:
    """Eigenvectors as rows, from the largest eigenvalue down, each with its largest entry positive."""
    return upright(np.linalg.eigh(symmetric)[1].T[::-1])


def upright(rows: FloatArray) -> FloatArray:
    largest = np.take_along_axis(rows, np.abs(rows).argmax(axis=1)[:, None], axis=1)
    return np.where(largest < 0, -rows, rows)


def pca(values: FloatArray, count: int) -> Affine:
    return Affine(values.mean(axis=0), leading_axes(covariance_of(values))[:count].T)


def lda(values: FloatArray, classes: IntArray, count: int) -> Affine:
    """Fisher's discriminants, one fewer than the classes at most, with unit variance within a class."""
    frame = Affine(values.mean(axis=0), inverse_root(covariance_of(values)))
    white, present = frame(values), np.unique(classes)
    means = np.array([white[classes == k].sum(axis=0) / np.sum(classes == k) ** 0.5 for k in present])
    axes = leading_axes(means.T @ means)[: min(count, len(present) - 1)].T
    within = 1 - ((means @ axes) ** 2).sum(axis=0) / len(values)
    return Affine(frame.centre, frame.matrix @ axes / np.sqrt(np.maximum(within, 1e-6)))


def rotation(angle: float) -> FloatArray:
    """`rows @ rotation(angle)` turns them anticlockwise, and its first row points at `angle` radians."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def unit_rows(rows: FloatArray) -> FloatArray:
    """Those that have a direction, at length 1. On white data, each then gives an output of unit variance."""
    lengths = np.linalg.norm(rows, axis=1)
    return rows[lengths > 1e-9] / lengths[lengths > 1e-9, None]
