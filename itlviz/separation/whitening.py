"""Whitening, which leaves only a rotation to find.

Arrays here and in the unmixers have one row per channel, which keeps NumPy's inner loops long.
"""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.linear import inverse_root
from itlviz.limits import InputError
from itlviz.progress import Tick, cached_chunks, ignore
from itlviz.separation.recording import Samples

_ROUNDING_VARIANCE = 0.4  # In squared steps: rounding gives 1/12, and 1/4 with dither.


@dataclass(frozen=True, eq=False)
class Whitening:
    """`matrix @ (x - mean)` has unit covariance, and as many entries as the channels' rank."""

    mean: FloatArray
    matrix: FloatArray
    inverse: FloatArray
    silent: tuple[int, ...]
    """The channels that never change."""

    @property
    def rank(self) -> int:
        return len(self.matrix)

    def apply(self, samples: Samples) -> FloatArray:
        white = np.empty((self.rank, len(samples)))
        for rows in cached_chunks(len(samples), len(self.mean)):
            np.matmul(self.matrix, centred(samples[rows], self.mean), out=white[:, rows])
        return white

    def principal(self, count: int) -> "Whitening":
        """Only the `count` directions of largest variance."""
        if count == self.rank:
            return self
        kept = np.linalg.svd(self.inverse, full_matrices=False)[2][:count]
        return Whitening(self.mean, kept @ self.matrix, self.inverse @ kept.T, self.silent)


def centred(samples: Samples, mean: FloatArray) -> FloatArray:
    return np.subtract(samples.T, mean[:, None], order="C")


def whiten(
    samples: Samples, resolution: float = 0.0, tick: Tick = ignore, precision: type | None = None
) -> Whitening:
    """Whiten, leaving out the directions that hold nothing but rounding.

    At full rank the matrix is the symmetric one for standardised channels, which turns them least.
    `precision` is the type that the samples once had, if it was coarser than their own.
    """
    mean, covariance = _moments(samples, tick)
    sizes = np.sqrt(np.diag(covariance))
    steps = np.maximum(resolution, np.finfo(precision or samples.dtype).eps * (np.abs(mean) + sizes))
    rounding = _ROUNDING_VARIANCE * steps**2
    live = np.diag(covariance) > rounding
    if not live.any():
        raise InputError("Every channel is silent or constant. Two different recordings are needed.")
    matrix = inverse_root(covariance, rounding).T
    inverse = sizes[:, None] * np.linalg.pinv(matrix * sizes)
    return Whitening(mean, matrix, inverse, tuple(np.flatnonzero(~live).tolist()))


def _moments(samples: Samples, tick: Tick) -> tuple[FloatArray, FloatArray]:
    # Summing about a typical row keeps a large offset from cancelling the variance.
    origin = np.median(samples[:: max(len(samples) // 64, 1)], axis=0).astype(np.float64)
    sums, products = np.zeros(len(origin)), np.zeros((len(origin), len(origin)))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in cached_chunks(len(samples), len(origin), tick):
            block = centred(samples[rows], origin)
            sums += block.sum(axis=1)
            products += block @ block.T
    if not np.isfinite(products).all():
        raise InputError("Some samples are NaN, infinite or too large to square. Drop or replace them.")
    shift = sums / len(samples)
    covariance = products / len(samples) - np.outer(shift, shift)
    np.fill_diagonal(covariance, np.maximum(np.diag(covariance), 0))
    return origin + shift, covariance
