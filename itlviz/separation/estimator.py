"""Independent component analysis as a scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from itlviz.criteria.inputs import as_count
from itlviz.kernels import FloatArray
from itlviz.learning.estimators.checks import (
    as_input_errors,
    check_unmasked,
    generator,
    new_data,
    training_data,
)
from itlviz.limits import InputError
from itlviz.separation.excerpts import find_silences, white_excerpt, without
from itlviz.separation.instant import arrangement, check_settings, unmix
from itlviz.separation.whitening import centred, whiten


class ICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Unmix an instant mixture by minimising the mutual information of the outputs.

    n_components: how many principal directions to unmix; by default, the rank of X.
    method: "auto", the most accurate, which uses the order of the rows where they form a signal; or
        "shannon", "renyi", "cs-qmi", "ed-qmi", "infomax" or "fastica".
    sigma: the Parzen window, in standard deviations of an output. None lets the method choose.
    random_state: only "fastica" draws random numbers.

    `fit` sets `mean_`, `whitening_`, `components_` (the unmixing matrix for centred rows), `mixing_` and
    `n_iter_`. The components have unit variance, and those that contribute most to X come first. Runs of
    over 256 identical rows count as digital silence, and are left out of the fit, its mean and variance.

    >>> sources = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    >>> found = ICA().fit_transform(sources @ [[2.0, 1.0], [0.5, 1.0]])
    >>> np.corrcoef(found.T, sources.T)[:2, 2:].round(1) + 0
    array([[1., 0.],
           [0., 1.]])
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        method: str = "auto",
        sigma: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.sigma = sigma
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        check_settings(self.method, self.sigma)
        seed = int(generator(self.random_state).integers(2**31))
        samples = training_data(self, X)
        active = without(samples, find_silences(samples))
        # Single precision leaves rounding noise in the directions that a mixture does not fill.
        whitening = whiten(active, precision=np.float32 if getattr(X, "dtype", None) == np.float32 else None)
        if self.n_components is not None:
            if as_count(self.n_components, "n_components") > whitening.rank:
                raise InputError(
                    f"n_components must be at most {whitening.rank}, the rank of X, not {self.n_components}.",
                    "n_components",
                )
            whitening = whitening.principal(self.n_components)
        elif whitening.rank < samples.shape[1]:
            warnings.warn(f"X has rank {whitening.rank}, so that many components are found.", stacklevel=2)
        path = unmix(white_excerpt(active, whitening), self.method, self.sigma, seed).path
        unmixing = arrangement(path[-1], whitening) @ path[-1]
        self.mean_, self.whitening_ = whitening.mean, whitening.matrix
        self.components_ = unmixing @ whitening.matrix
        self.mixing_ = whitening.inverse @ np.linalg.pinv(unmixing)
        self.n_iter_ = len(path)
        self._n_features_out = whitening.rank
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        samples = new_data(self, X)
        return (self.components_ @ centred(samples, self.mean_)).T

    def inverse_transform(self, X: ArrayLike) -> FloatArray:
        """Mix components back into the original columns."""
        check_is_fitted(self)
        check_unmasked(X, "X")
        with as_input_errors():
            components = check_array(X, dtype=np.float64)
        if components.shape[1] != len(self.components_):
            raise InputError(f"X must have {len(self.components_)} columns, not {components.shape[1]}.", "X")
        return components @ self.mixing_.T + self.mean_
