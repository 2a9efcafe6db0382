"""Regression by minimum error entropy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from itlviz.criteria import information_potential
from itlviz.criteria.inputs import as_count
from itlviz.kernels import FloatArray
from itlviz.kernels.checks import check_choice
from itlviz.learning.decay import Decay
from itlviz.learning.estimators import checks
from itlviz.learning.linear import centre_and_spread, covariance_of, inverse_root, tamed
from itlviz.learning.loop import Diverged
from itlviz.learning.mappers import ACTIVATIONS, Layer, Network
from itlviz.learning.objectives import of_errors
from itlviz.learning.optimisers import Descent
from itlviz.learning.readouts import error_centre, error_spread, inliers
from itlviz.learning.starts import trimmed_fits
from itlviz.learning.training import Schedule, Training
from itlviz.limits import MAX_ESTIMATOR_UNITS, MAX_STARTS, InputError

SEARCH_ROWS, NETWORK_BATCH = 1_000, 512
# In deviations of the target. Errors below it are an exact fit.
LEAST_SIGMA = 1e-9

Refit = Callable[[Training, FloatArray, float], FloatArray]


class MEERegressor(RegressorMixin, BaseEstimator):
    """Minimises Renyi's quadratic entropy of the errors, which gross outliers barely touch.

    hidden_layer_sizes: empty for a linear model, which then has `coef_` and `intercept_`.
    sigma: the kernel size in the target's units. By default it shrinks with the errors' spread.
    n_init: how many starts to compare.

    `inlier_mask_` is False for the rows that were taken as outliers. On the others the predictions are
    of the mean: where a narrow kernel would miss it, as with counts or many zeros, the default σ widens.

    After Erdogmus and Principe, "An error-entropy minimization algorithm for supervised training of
    nonlinear adaptive systems" (2002).

    >>> x = np.arange(20.0)[:, None]
    >>> y = np.where(x[:, 0] % 7 == 6, 500, 2 * x[:, 0] + 1)
    >>> MEERegressor(random_state=0).fit(x, y).coef_.round(3)
    array([2.])
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (),
        *,
        activation: str = "tanh",
        sigma: float | None = None,
        n_init: int = 4,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.sigma = sigma
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        hidden, sigma = self._hidden_layers(), checks.optional_sigma(self.sigma)
        starts, rng = as_count(self.n_init, "n_init", MAX_STARTS), checks.generator(self.random_state)
        samples, target = checks.training_data(self, X, y, y_numeric=True)
        with checks.as_input_errors():
            target = target.astype(np.float64)[:, None]
        checks.check_magnitude(target, "y")
        self._centre, self._spread = centre_and_spread(samples)
        (middle,), (unit,) = centre_and_spread(target)
        inputs, desired = tamed((samples - self._centre) / self._spread), tamed((target - middle) / unit)
        unit = unit if np.isfinite(unit) else 0.0

        self._network = network = Network(inputs.shape[1], (*hidden, Layer(1, "linear")))
        training = Training(
            mapper=network, inputs=inputs, signal=desired, objective=of_errors(), maximise=False
        )
        fit, refit = (_fit_network, _refit_network) if hidden else (_fit_line, _refit_line)
        weights, width = fit(training, network, starts, sigma / unit if sigma and unit else None, rng)
        errors = _errors(training, weights)
        self.inlier_mask_ = inliers(
            errors[:, 0], (errors + desired)[:, 0], _kernel_for(training, errors, weights)
        )
        weights, width = _without_bias(
            _on_rows(training, self.inlier_mask_), weights, width, None if sigma else refit
        )
        *_, output = network.blocks(weights)
        output *= unit
        output[0, -1] += middle
        self._weights, self.sigma_ = weights, width * unit
        for name in ("coef_", "intercept_"):
            self.__dict__.pop(name, None)
        if not hidden:
            self.coef_ = weights[:-1] / self._spread
            self.intercept_ = float(weights[-1] - self.coef_ @ self._centre)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        inputs = (checks.new_data(self, X) - self._centre) / self._spread
        return self._network.responses(self._weights, inputs)[-1][0]

    def _hidden_layers(self) -> list[Layer]:
        check_choice(self.activation, tuple(ACTIVATIONS), "activation")
        sizes: Any = self.hidden_layer_sizes
        if sizes is None or isinstance(sizes, str):
            raise InputError(
                "hidden_layer_sizes must be widths such as (16, 8), or ().", "hidden_layer_sizes"
            )
        return [
            Layer(as_count(size, "hidden_layer_sizes", MAX_ESTIMATOR_UNITS), self.activation)
            for size in (sizes if np.iterable(sizes) else [sizes])
        ]


def _errors(training: Training, weights: FloatArray) -> FloatArray:
    assert training.signal is not None
    return training.mapper.forward(weights, training.inputs)[0] - training.signal


def _kernel_for(training: Training, errors: FloatArray, weights: FloatArray) -> float:
    """The errors' spread, allowing for how much fitting so many weights has narrowed it."""
    return max(
        error_spread(errors, training.signal) * (1 + min(2 * len(weights) / len(errors), 1)), LEAST_SIGMA
    )


def _on_rows(training: Training, rows: np.ndarray | slice) -> Training:
    assert training.signal is not None
    return replace(training, inputs=training.inputs[rows], signal=training.signal[rows])


def _on_some_rows(training: Training, most: int, rng: Generator) -> Training:
    return _on_rows(training, checks.some_of(len(training.inputs), most, rng))


def _without_bias(
    training: Training, weights: FloatArray, width: float, refit: Refit | None
) -> tuple[FloatArray, float]:
    """The most robust fit whose squared error exceeds the least by no more than chance, and its σ.

    A narrow kernel follows the mode of the target, which is the surer guide to its mean only if the two
    agree. One that spans all the errors follows the mean. Entropy ignores a shift, so each fit gets one.
    """
    fits = [(_shifted(training, weights, centre), width) for centre in (error_centre, np.mean)]
    if refit and (wide := float(np.ptp(_errors(training, weights)))) > width:
        fits.append((_shifted(training, refit(training, weights, wide), np.mean), wide))
    squares = np.array([np.mean(_errors(training, each) ** 2) for each, _ in fits])
    # Three deviations above the mean of a chi-squared variable with a degree of freedom for each weight.
    chance = (len(weights) + 3 * (2 * len(weights)) ** 0.5) / len(training.inputs)
    return fits[np.argmax(squares <= (1 + chance) * squares.min())]


def _shifted(training: Training, weights: FloatArray, centre: Callable[[FloatArray], Any]) -> FloatArray:
    return np.append(weights[:-1], weights[-1] - centre(_errors(training, weights)))


def _fit_line(
    training: Training, network: Network, starts: int, sigma: float | None, rng: Generator
) -> tuple[FloatArray, float]:
    search = _on_some_rows(training, max(SEARCH_ROWS, 10 * network.inputs), rng)
    assert search.signal is not None
    design = np.column_stack([search.inputs, np.ones(len(search.inputs))])
    # Least squares is the better start where the errors have several modes and no outliers.
    guesses = [np.linalg.lstsq(design, search.signal[:, 0])[0]]
    if starts > 1:
        draws = min(25 * starts, 20_000_000 // design.size)
        guesses += list(trimmed_fits(search.inputs, search.signal[:, 0], draws, rng)[: 3 * starts - 3 : 3])
    fits, widths = zip(*(_descend(search, guess, sigma, stages=3) for guess in guesses), strict=True)
    return _descend(training, replace(search, sigma=min(widths)).best(fits, [(0, 1)]), sigma, stages=2)


def _refit_line(training: Training, weights: FloatArray, sigma: float) -> FloatArray:
    return _descend(training, weights, sigma, stages=1)[0]


def _descend(
    training: Training, weights: FloatArray, sigma: float | None, stages: int
) -> tuple[FloatArray, float]:
    """Natural gradient steps. Each stage takes σ and the metric from the errors as they then are."""
    for _ in range(stages):
        errors = _errors(training, weights)
        width = sigma or _kernel_for(training, errors, weights)
        # Rows count by their potential, so that outliers with leverage do not set the step.
        potentials = information_potential(errors, width).potentials
        root = inverse_root(covariance_of(training.inputs, potentials.clip(0) / potentials.max()))
        natural = partial(Descent, inverse_metric=np.pad(root @ root.T, (0, 1)))
        # The entropy's curvature is at most about 1/σ² in that metric.
        with suppress(Diverged):  # Only nearly dependent columns do that, and then the start stands.
            weights = replace(training, sigma=width, rate=width**2, optimiser=natural).run(weights, 6).weights
    return weights.copy(), width


def _fit_network(
    training: Training, network: Network, starts: int, sigma: float | None, rng: Generator
) -> tuple[FloatArray, float]:
    decay, seed = Decay.for_errors(network, len(training.inputs)), int(rng.integers(2**32))
    training = replace(training, batch=NETWORK_BATCH, sigma=sigma or 1.0, decay=decay, seed=seed)
    weights = training.best([network.initial(rng) for _ in range(starts)], [(100, 1)])
    sample, width = _on_some_rows(training, 10 * SEARCH_ROWS, rng), sigma or 1.0
    for stage, rate in enumerate((0.02, 0.02, 0.01, 0.005)):
        # A kernel that shrank at once would give up on the parts of the curve not yet fitted.
        width = sigma or max(_kernel_for(sample, _errors(sample, weights), weights), width / 2)
        pace = Schedule(rate, rate / 10, 250)
        weights = (
            replace(training, sigma=width, rate=pace, seed=training.seed + stage + 1)
            .run(weights, 250)
            .weights
        )
    return weights, width


def _refit_network(training: Training, weights: FloatArray, sigma: float) -> FloatArray:
    assert isinstance(training.mapper, Network)
    decay = Decay.for_errors(training.mapper, len(training.inputs))
    # The forces weaken with the square of σ, and the decay must not outweigh them.
    decay = replace(decay, least_noise=decay.least_noise * _errors(training, weights).var() / sigma**2)
    wide = replace(training, batch=NETWORK_BATCH, sigma=sigma, decay=decay, rate=Schedule(0.02, 0.001, 400))
    return wide.run(weights, 400).weights
