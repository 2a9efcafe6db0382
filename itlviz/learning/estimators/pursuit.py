"""Projection pursuit: the linear views of least entropy."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from itlviz.criteria import renyi_entropy, shannon_entropy
from itlviz.criteria.inputs import as_count
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.learning.estimators import checks
from itlviz.learning.estimators.projector import (
    FINAL_BATCH,
    Projector,
    column_directions,
    kernel_size,
    polish,
)
from itlviz.learning.linear import is_usual, tamed, unit_rows
from itlviz.learning.mappers import Projection
from itlviz.learning.objectives import of_outputs
from itlviz.learning.starts import (
    kurtosis_directions,
    structured_directions,
)
from itlviz.learning.training import Schedule, Training
from itlviz.limits import MAX_STARTS

INDICES = {"shannon": of_outputs(shannon_entropy), "friedman-tukey": of_outputs(renyi_entropy)}


class ProjectionPursuit(Projector):
    """The directions of least entropy in the whitened data, where it is furthest from Gaussian.

    They are found one after another, the most structured first. After Friedman and Tukey, "A projection
    pursuit algorithm for exploratory data analysis" (1974).

    index: "shannon", or "friedman-tukey", which is the information potential.
    sigma: the last kernel size, in deviations of the whitened data. By default it follows N.
    n_init: the effort for each direction. Each unit brings some dozens of cheap guesses.

    >>> x = np.random.default_rng(0).normal(size=(300, 3)) * [9, 0.2, 5]
    >>> x[:150, 1] += 2
    >>> int(np.abs(ProjectionPursuit(1, random_state=0).fit(x).components_).argmax())
    1
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        index: str = "shannon",
        sigma: float | None = None,
        n_init: int = 8,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.index = index
        self.sigma = sigma
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice(self.index, tuple(INDICES), "index")
        starts, rng = as_count(self.n_init, "n_init", MAX_STARTS), checks.generator(self.random_state)
        samples = checks.training_data(self, X)
        frame = self._whitening(samples)
        # In the potential, two windows meet in each pair, so each must be narrower.
        usual = kernel_size(len(samples), 1) / (1 if self.index == "shannon" else 2**0.5)
        self.sigma_ = checks.optional_sigma(self.sigma) or usual
        # One wild row would dominate a leave-one-out entropy.
        samples = samples[is_usual(tamed(frame(samples)))]
        white = frame(samples)
        found = pursue(
            white, column_directions(samples, white), self.n_components, self.index, self.sigma_, starts, rng
        )
        return self._keep(frame, found)


def pursue(
    white: FloatArray,
    columns: FloatArray,
    count: int,
    index: str,
    sigma: float | None,
    starts: int,
    rng: Generator,
) -> FloatArray:
    """`count` orthonormal rows of least entropy. Without a `sigma` they are left as the search found them."""
    remaining, found = np.eye(white.shape[1]), []
    for _ in range(count):
        inputs = white @ remaining.T
        training = Training(
            mapper=Projection(len(remaining), 1), inputs=inputs, objective=INDICES[index], maximise=False
        )
        some = inputs[checks.some_of(len(inputs), 2_000, rng)]
        # A narrow kernel tells many true clusters from a chance few.
        fine = 0.6 * max(sigma or 0, kernel_size(len(some), 1))
        # Few rows make many false optima, but they also make guesses cheap.
        unusual = structured_directions(some, min(starts * (1 + 5_000 // len(some)), 300), fine, rng)
        guesses = np.vstack([unit_rows(columns @ remaining.T), kurtosis_directions(inputs), unusual])
        search = replace(training, inputs=some, sigma=fine, rate=Schedule(0.03, 0.01, 10))
        direction = search.best(guesses, [(0, starts // 4 + 1), (10 * bool(sigma), 1)])
        if sigma:
            direction = polish(replace(training, batch=FINAL_BATCH), direction, sigma, rng)
        found.append(direction @ remaining)
        remaining = np.linalg.svd(direction[None])[2][1:] @ remaining
    return np.array(found)
