"""Newton steps W ← (I - E) W for mutual information, in whatever way the entropies are estimated.

Near independence the Hessian in E splits into one block [[a_ij, 1], [1, a_ji]] for each pair of outputs
(Pham and Garat, 1997). The matrices are tiny, so NumPy's overhead would be the whole cost.
"""

import math

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.compiler import kernel

_LARGEST_STEP = 0.35


def newton_step(gradient: FloatArray, curvature: FloatArray, flattest: float) -> tuple[FloatArray, float]:
    """E and the fall that it promises, from the gradient and a. No eigenvalue counts as below `flattest`."""
    step = np.zeros_like(gradient)
    _solve_blocks(gradient, curvature, flattest, step)
    return step, float(np.vdot(step, gradient)) / 2


def moved(unmixing: FloatArray, step: FloatArray) -> FloatArray:
    """(I - E) W with unit rows, once E is cut so that no pair turns far and I - E is far from singular."""
    result = np.empty_like(unmixing)
    _move(unmixing, step, np.empty_like(step), result)
    return result


@kernel
def _solve_blocks(gradient: FloatArray, curvature: FloatArray, flattest: float, step: FloatArray) -> None:
    for i in range(len(step)):
        for j in range(i):
            first, second = curvature[i, j], curvature[j, i]
            lift = max(flattest - (first + second) / 2 + math.hypot((first - second) / 2, 1.0), 0.0)
            first, second = first + lift, second + lift
            determinant = max(first * second - 1, flattest)
            step[i, j] = (second * gradient[i, j] - gradient[j, i]) / determinant
            step[j, i] = (first * gradient[j, i] - gradient[i, j]) / determinant


@kernel
def _move(unmixing: FloatArray, step: FloatArray, cut: FloatArray, result: FloatArray) -> None:
    size, stretch = len(step), 0.0
    for i in range(size):
        for j in range(size):
            cut[i, j] = step[i, j] / max(abs(step[i, j]), abs(step[j, i]), _LARGEST_STEP) * _LARGEST_STEP
    # Only E's symmetric part can make I - E singular, but a long turn overshoots too.
    for i in range(size):
        even = length = 0.0
        for j in range(size):
            even += abs(cut[i, j] + cut[j, i]) / 2
            length += cut[i, j] ** 2
        stretch = max(stretch, even, math.sqrt(length))
    share = min(1.0, 2 * _LARGEST_STEP / stretch)
    for i in range(size):
        length = 0.0
        for column in range(size):
            entry = unmixing[i, column]
            for j in range(size):
                entry -= share * cut[i, j] * unmixing[j, column]
            result[i, column] = entry
            length += entry**2
        for column in range(size):
            result[i, column] /= math.sqrt(length)
