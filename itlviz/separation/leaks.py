"""The last correction of an unmixing by cells, for sensor noise and lossy compression.

In each cell, a pair of outputs with variances v₁ and v₂ has the covariance e₁₂ v₂ + e₂₁ v₁ + n, where e is
what leaks from one into the other and n comes from noise. These are fitted by weighted least squares.
"""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.compiler import kernel
from itlviz.progress import Tick, ignore
from itlviz.separation.cells import ERRORS, Cells
from itlviz.separation.newton import moved

_NOISE_PASSES, _NOISE_MARGIN = 4, 20
_LOUD = 5.0  # Times the mean power. Below this, a cell's weight falls as the cube of its power.
# As in the descent, a high floor under the variances first leads out of any false minimum.
_LOUD_FLOORS = ((1.0, 2e-2), (1e-2, 2e-3), (1e-4, 2e-4))  # Each with the step at which it is done.
_MOST_PASSES = 10
_STRETCHES = 32


def refine(cells: Cells, unmixing: FloatArray, skipped: np.ndarray, tick: Tick = ignore) -> FloatArray:
    """Correct each pair that is not `skipped`.

    Noise leaves even the right outputs correlated. Once its size is known, the weights level off well above
    it, or they would follow its chance variations.

    A codec keeps the balance between the channels only where the sound is loud. Elsewhere it rounds one
    channel, or their difference, to zero, and such a cell looks exactly like a lone source in another
    direction. So the loud cells are also fitted alone, and win if the two fits differ by more than chance.
    """
    pairs = np.argwhere(np.triu(~skipped, 1))
    powers = cells.variances(np.eye(len(unmixing))).mean(axis=0)
    noise, even = np.zeros(len(pairs)), np.ones_like(powers)
    for _ in range(_NOISE_PASSES):
        tick(0)
        sums = _sums(cells, unmixing, pairs, even, _NOISE_MARGIN * np.abs(noise) + 1e-9, 1)
        fits = _solved(sums[:, 0, :, :3], sums[:, 0, :, 3:])[..., 0]
        unmixing, noise = _without(fits, pairs, unmixing), fits[:, 2]

    loud, weights = unmixing, (powers / (powers + _LOUD)) ** 3
    for stage, (floor, tolerance) in enumerate(_LOUD_FLOORS, 1):
        for _ in range(_MOST_PASSES):
            tick(stage / (len(_LOUD_FLOORS) + 1))
            sums = _sums(cells, loud, pairs, weights, _NOISE_MARGIN * np.abs(noise) + floor, _STRETCHES)
            fits, errors = _fit_by_stretches(sums, noise)
            loud = _without(fits, pairs, loud)
            if np.median(np.abs(fits).max(axis=1)) < tolerance:
                break
    gaps = (unmixing @ np.linalg.inv(loud))[pairs, pairs[:, ::-1]]
    differs = np.median(np.linalg.norm(gaps / (errors + 1e-30), axis=1)) > ERRORS
    # Clipping and clicks spoil the loudest cells instead, and then the first fit still suits the rest better.
    is_better = cells.cost(loud, weights=weights) < cells.cost(unmixing, weights=weights)
    return loud if differs and is_better else unmixing


def _without(fits: FloatArray, pairs: np.ndarray, unmixing: FloatArray) -> FloatArray:
    leaks = np.zeros_like(unmixing)
    leaks[pairs, pairs[:, ::-1]] = fits[:, :2]
    return moved(unmixing, leaks)


def _fit_by_stretches(sums: FloatArray, noise: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each pair's leaks for known noise, and their standard errors.

    Neighbouring cells err together, so the errors come from the spread between stretches of time.
    """
    normal, targets = sums[..., :2, :2], sums[..., :2, 3] - noise[:, None, None] * sums[..., :2, 2]
    whole = normal.sum(axis=1)
    fits = _solved(whole, targets.sum(axis=1)[..., None])
    residuals = targets - (normal @ fits[:, None])[..., 0]
    return fits[..., 0], np.linalg.norm(_solved(whole, residuals.mT), axis=2)


def _solved(normal: FloatArray, targets: FloatArray) -> FloatArray:
    ridge = (1e-9 * normal + 1e-300) * np.eye(normal.shape[-1])
    return np.asarray(np.linalg.solve(normal + ridge, targets), np.float64)


def _sums(
    cells: Cells,
    unmixing: FloatArray,
    pairs: np.ndarray,
    weights: FloatArray,
    floors: FloatArray,
    stretches: int,
) -> FloatArray:
    """For each pair and stretch, the weighted products of (v₂, v₁, 1) with (v₂, v₁, 1, covariance)."""
    sums = np.empty((len(pairs), stretches, 3, 4))
    _add_products(cells.turned(unmixing), np.ascontiguousarray(pairs), weights, floors, sums)
    return sums


@kernel
def _add_products(
    covariances: FloatArray, pairs: np.ndarray, weights: FloatArray, floors: FloatArray, sums: FloatArray
) -> None:
    count, stretches = len(weights), sums.shape[1]
    for pair in range(len(pairs)):
        i, j, floor = pairs[pair, 0], pairs[pair, 1], floors[pair]
        for stretch in range(stretches):
            total = sums[pair, stretch]
            for row in range(3):
                for column in range(4):
                    total[row, column] = 0.0
            for cell in range(stretch * count // stretches, (stretch + 1) * count // stretches):
                second, first = max(covariances[j, j, cell], 0.0), max(covariances[i, i, cell], 0.0)
                terms = (second, first, 1.0, covariances[i, j, cell])
                weight = weights[cell] / ((first + floor) * (second + floor))
                for row in range(3):
                    for column in range(4):
                        total[row, column] += weight * terms[row] * terms[column]
