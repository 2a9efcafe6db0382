"""What the two projections share: whitening, the kernel size and the last steps."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from itlviz.criteria.inputs import as_count
from itlviz.kernels import FloatArray
from itlviz.learning.estimators import checks
from itlviz.learning.linear import Affine, centre_and_spread, tamed, unit_rows, upright, whitening
from itlviz.learning.training import Schedule, Training
from itlviz.limits import InputError

FINAL_BATCH = 10_000


class Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Whitens the data and turns it. `transform(X)` is `(X - mean_) @ components_.T`."""

    n_components: int

    def transform(self, X: ArrayLike) -> FloatArray:
        return (checks.new_data(self, X) - self.mean_) @ self.components_.T

    def _whitening(self, samples: FloatArray) -> Affine:
        wanted, frame = as_count(self.n_components, "n_components"), whitening(samples)
        if wanted > (rank := frame.matrix.shape[1]):
            raise InputError(
                f"n_components is {wanted}, but X with n_features={samples.shape[1]} varies in only {rank} "
                "independent directions. Ask for fewer, or give more columns.",
                "n_components",
            )
        return frame

    def _keep(self, frame: Affine, directions: FloatArray) -> Self:
        self.mean_, self.components_ = frame.centre, upright(directions) @ frame.matrix.T
        self._n_features_out = len(directions)
        return self


def kernel_size(rows: int, dimensions: int) -> float:
    """Narrower than suits a Gaussian, as what is sought has finer structure than one."""
    return 0.7 * min(rows, FINAL_BATCH) ** (-1 / (dimensions + 4)) * max(1, dimensions / 3) ** 0.5


def polish(training: Training, weights: FloatArray, sigma: float | Schedule, rng: Generator) -> FloatArray:
    rate = Schedule(0.02, 0.002, 40)
    return replace(training, sigma=sigma, rate=rate, seed=int(rng.integers(2**32))).run(weights, 40).weights


def column_directions(samples: FloatArray, white: FloatArray) -> FloatArray:
    """For each varying column, the direction in the whitened data that shows it alone."""
    some = slice(None, None, 1 + len(white) // FINAL_BATCH)
    centre, spread = centre_and_spread(samples[some])
    design = np.column_stack([white[some], np.ones(len(white[some]))])
    return unit_rows(np.linalg.lstsq(design, tamed((samples[some] - centre) / spread))[0][:-1].T)
