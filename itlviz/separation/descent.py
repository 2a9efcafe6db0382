"""Minimising a contrast of white signals: a search over pairs, then L-BFGS."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.optimize import minimize

from itlviz.kernels import FloatArray
from itlviz.learning.linear import rotation
from itlviz.separation.contrasts import Contrast
from itlviz.separation.progress import Tick, ignore
from itlviz.separation.whitening import unit_rows

# From an unmixing matrix to a value and its gradient in the matrix.
Objective = Callable[[FloatArray], tuple[float, FloatArray]]

_MOST_SWEEPS = 6
_MOST_ITERATIONS = 100


def objective(contrast: Contrast, signals: FloatArray, sigmas: FloatArray) -> Objective:
    """The contrast of the outputs, less log|det W|, which is zero for a rotation."""

    def evaluate(unmixing: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = contrast.measure(unmixing @ signals, sigmas)
        if contrast.pairwise:
            return value, gradient @ signals.T
        return value - np.linalg.slogdet(unmixing)[1], gradient @ signals.T - np.linalg.pinv(unmixing).T

    return evaluate


def standardised(inner: Objective) -> Objective:
    """The same for outputs of unit variance, so that a fixed sigma keeps its meaning."""

    def evaluate(unmixing: FloatArray) -> tuple[float, FloatArray]:
        norms = np.linalg.norm(unmixing, axis=1, keepdims=True)
        unit = unmixing / norms
        value, gradient = inner(unit)
        return value, (gradient - unit * (gradient * unit).sum(axis=1, keepdims=True)) / norms

    return evaluate


def best_turn(contrast: Contrast, pair: FloatArray, sigma: float, count: int) -> tuple[float, float]:
    """The best of `count` angles within ±45°, and by how much it lowers the contrast."""
    angles = (np.arange(count) - count // 2) * (np.pi / 2 / count)
    values = np.array([contrast.measure(rotation(angle) @ pair, np.full(2, sigma))[0] for angle in angles])
    return float(angles[values.argmin()]), float(values[count // 2] - values.min())


def sweep_pairs(
    contrast: Contrast, signals: FloatArray, sigma: float, tick: Tick = ignore
) -> list[FloatArray]:
    """Turn each pair of outputs to its best angle until none moves. This steps over local minima."""
    path = [np.eye(len(signals))]
    pairs = list(combinations(range(len(signals)), 2))
    settled = np.zeros((len(signals), len(signals)), dtype=np.bool_)
    for visit, (i, j) in enumerate(pairs * _MOST_SWEEPS):
        if settled[i, j]:
            continue
        tick(visit / (_MOST_SWEEPS * len(pairs)))
        angle, _ = best_turn(contrast, path[-1][[i, j]] @ signals, sigma, 16)
        if angle:
            path.append(path[-1].copy())
            path[-1][[i, j]] = rotation(angle) @ path[-1][[i, j]]
            settled[[i, j]] = settled[:, [i, j]] = False
        settled[i, j] = True
    return path


def descend(cost: Objective, start: FloatArray, tick: Tick = ignore) -> list[FloatArray]:
    """The iterates of L-BFGS over all matrices, with unit rows."""
    return [unit_rows(step @ start) for step in _iterates(_relative(cost, start), np.eye(len(start)), tick)]


def descend_rotations(cost: Objective, start: FloatArray, tick: Tick = ignore) -> list[FloatArray]:
    """The iterates of L-BFGS over rotations, as Cayley transforms (I - K)⁻¹(I + K) of a skew K."""
    identity, relative = np.eye(len(start)), _relative(cost, start)

    def turn(skew: FloatArray) -> FloatArray:
        return np.linalg.inv(identity - skew) @ (identity + skew)

    def evaluate(skew: FloatArray) -> tuple[float, FloatArray]:
        turned = turn(skew)
        value, gradient = relative(turned)
        gradient = np.linalg.solve(identity + skew, gradient) @ (identity + turned).T
        return value, (gradient - gradient.T) / 2

    return [turn(skew) @ start for skew in _iterates(evaluate, 0 * identity, tick)]


def _relative(cost: Objective, start: FloatArray) -> Objective:
    def evaluate(step: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = cost(step @ start)
        return value, gradient @ start.T

    return evaluate


def _iterates(cost: Objective, origin: FloatArray, tick: Tick) -> list[FloatArray]:
    unit = 0.05  # L-BFGS's first step has length 1, which would leave the basin that the search chose.
    iterates: list[FloatArray] = []

    def evaluate(flat: FloatArray) -> tuple[float, FloatArray]:
        tick(len(iterates) / _MOST_ITERATIONS)
        value, gradient = cost(origin + unit * flat.reshape(origin.shape))
        return value, unit * gradient.ravel()

    minimize(
        evaluate,
        np.zeros(origin.size),
        jac=True,
        method="L-BFGS-B",
        callback=lambda flat: iterates.append(origin + unit * flat.reshape(origin.shape)),
        options={"maxiter": _MOST_ITERATIONS, "maxfun": 2 * _MOST_ITERATIONS, "ftol": 1e-9, "gtol": 1e-7},
    )
    return iterates
