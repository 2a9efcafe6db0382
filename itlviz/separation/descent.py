"""Minimising a contrast of white signals: a search over pairs, then L-BFGS."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import scipy

from itlviz.kernels import FloatArray
from itlviz.learning.linear import rotation
from itlviz.progress import Tick, ignore
from itlviz.separation.contrasts import Contrast

# From an unmixing matrix to a value and its gradient in the matrix.
Objective = Callable[[FloatArray], tuple[float, FloatArray]]
# From two outputs in rows, and angles to turn them by, to a contrast at each angle.
Turned = Callable[[FloatArray, FloatArray], FloatArray]

SEARCH_ROWS = 3000
_ANGLES = np.linspace(-np.pi / 4, np.pi / 4, 16, endpoint=False)
_SLIGHT = 0.1  # In radians. The descent that follows makes good what such a turn does to other pairs.
_MOST_SWEEPS = 6
_MOST_ITERATIONS = 100


def objective(contrast: Contrast, signals: FloatArray, sigmas: FloatArray) -> Objective:
    """The contrast of the outputs of a rotation."""

    def evaluate(unmixing: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = contrast.measure(unmixing @ signals, sigmas)
        return value, gradient @ signals.T

    return evaluate


def sweep_pairs(
    turned: Turned, signals: FloatArray, start: FloatArray, tick: Tick = ignore
) -> list[FloatArray]:
    """Turn each pair of outputs to its best angle until none moves far. This steps over local minima."""
    path = [start]
    pairs = list(combinations(range(len(start)), 2))
    settled = np.zeros((len(start), len(start)), dtype=np.bool_)
    for visit, (i, j) in enumerate(pairs * _MOST_SWEEPS):
        if settled[i, j]:
            continue
        tick(visit / (_MOST_SWEEPS * len(pairs)))
        rows = path[-1].take((i, j), axis=0)
        angle = _ANGLES[turned(rows @ signals, _ANGLES).argmin()]
        if angle:
            path.append(path[-1].copy())
            path[-1][i], path[-1][j] = rotation(angle) @ rows
        if abs(angle) > _SLIGHT:
            settled[i] = settled[j] = settled[:, i] = settled[:, j] = False
        settled[i, j] = True
    return path[1:]


def descend_rotations(cost: Objective, start: FloatArray, tick: Tick = ignore) -> list[FloatArray]:
    """The iterates of L-BFGS over rotations, as Cayley transforms (I - K)⁻¹(I + K) of a skew K."""
    identity = np.eye(len(start))
    iterates: list[FloatArray] = []
    unit = 0.05  # L-BFGS's first step has length 1, which would leave the basin that the search chose.

    def turn(flat: FloatArray) -> tuple[FloatArray, FloatArray]:
        skew = unit * flat.reshape(start.shape)
        return skew, np.linalg.inv(identity - skew) @ (identity + skew)

    def evaluate(flat: FloatArray) -> tuple[float, FloatArray]:
        tick(len(iterates) / _MOST_ITERATIONS)
        skew, turned = turn(flat)
        value, gradient = cost(turned @ start)
        gradient = np.linalg.solve(identity + skew, gradient @ start.T) @ (identity + turned).T
        return value, unit * ((gradient - gradient.T) / 2).ravel()

    scipy.optimize.minimize(
        evaluate,
        np.zeros(start.size),
        jac=True,
        method="L-BFGS-B",
        callback=lambda flat: iterates.append(turn(flat)[1] @ start),
        options={"maxiter": _MOST_ITERATIONS, "maxfun": 2 * _MOST_ITERATIONS, "ftol": 1e-9, "gtol": 1e-7},
    )
    return iterates
