"""Minimum mutual information for sources whose power varies over time and frequency.

An orthonormal transform leaves the mixing matrix as it is. Within a small cell of the time-frequency
plane a sound is nearly Gaussian, so its entropy is the mean log-variance of its cells, and the mutual
information is Σ_i mean_k ½ log(w_iᵀ C_k w_i) - log|det W| plus a constant, where C_k is the covariance
of cell k. A cell in which one source is quiet pins down the others' leakage very precisely.
"""

import math

import numpy as np
import scipy

from itlviz.kernels import FloatArray
from itlviz.progress import Tick, ignore
from itlviz.separation.newton import moved, newton_step

MIN_SAMPLES = 1024
_MOST_PRODUCTS = 2**22
# Variances are raised by a floor that falls in stages: a high one smooths the criterion.
_FLOORS = (1e-2, 1e-5, 1e-9)
_TOLERANCES = (2e-2, 2e-3, 2e-4)
_ENOUGH = 0.05  # In nats for each entry of the matrix, where chance alone offers ½.
_STEPS_PER_FLOOR = 40
ERRORS = 3.0  # The standard errors that rule out chance.


def cosine_transform(signals: FloatArray) -> FloatArray:
    """The modified discrete cosine transform, as (channels, frames, frequencies)."""
    channels, count = signals.shape
    hop = min(2 ** round(math.log2(1.5 * math.sqrt(count))), 2048)
    half = hop // 2
    blocks = signals[:, : count // hop * hop].reshape(channels, -1, hop)
    rise = np.sin(np.pi / 2 * np.sin(np.pi / 2 * (np.arange(hop) + 0.5) / hop) ** 2)
    early, late = blocks[..., half - 1 :: -1], blocks[..., half:]
    low, high = rise[half - 1 :: -1], rise[half:]
    folded = np.empty((channels, blocks.shape[1] - 1, hop))
    folded[..., :half] = late[:, :-1] * high + early[:, :-1] * low
    folded[..., : half - 1 : -1] = early[:, 1:] * high - late[:, 1:] * low
    return scipy.fft.dct(folded, type=4, norm="ortho", overwrite_x=True)


class Cells:
    """The covariances of white signals in cells of `size` neighbouring frequencies."""

    def __init__(self, signals: FloatArray) -> None:
        channels = len(signals)
        self.first, self.second = np.triu_indices(channels)
        self._places = np.empty((channels, channels), dtype=np.intp)
        self._places[self.first, self.second] = self._places[self.second, self.first] = range(len(self.first))
        self.size = max(8, 2 ** math.ceil(math.log2(2 * channels)))
        spectra = cosine_transform(signals).reshape(channels, -1)
        cells = spectra[:, : spectra.shape[1] // self.size * self.size].reshape(channels, -1, self.size)
        stride = math.ceil(cells.shape[1] * len(self.first) / _MOST_PRODUCTS) | 1  # Odd, to visit every band.
        cells = cells[:, ::stride]
        self.products = np.empty((len(self.first), cells.shape[1]))
        for row, i, j in zip(self.products, self.first, self.second, strict=True):
            np.einsum("kl,kl->k", cells[i], cells[j], out=row)
        self.products /= self.size

    def covariances(self, left: FloatArray, right: FloatArray) -> FloatArray:
        """In each cell, the covariance of each output of `left` with the same output of `right`."""
        first, second = self.first, self.second
        factors = left[:, first] * right[:, second] + (first != second) * left[:, second] * right[:, first]
        return factors @ self.products

    def turned(self, unmixing: FloatArray) -> FloatArray:
        """The covariances of all the outputs, as (outputs, outputs, cells)."""
        half = unmixing @ self.products[self._places]
        return (unmixing @ half.reshape(len(half), -1)).reshape(half.shape)

    def variances(self, unmixing: FloatArray, floor: float = _FLOORS[-1]) -> FloatArray:
        variances = self.covariances(unmixing, unmixing)
        variances += floor
        return variances

    def cost(
        self, unmixing: FloatArray, floor: float = _FLOORS[-1], weights: FloatArray | None = None
    ) -> float:
        """The mutual information of the outputs in nats, less a constant, with cells weighted if need be."""
        logs = np.log(self.variances(unmixing, floor)).sum(axis=0)
        return float(np.average(logs, weights=weights) / 2 - np.linalg.slogdet(unmixing)[1])

    def step(self, unmixing: FloatArray, floor: float) -> tuple[FloatArray, float]:
        """Newton's step with the variances raised by `floor`, and the nats that it promises in all."""
        variances = self.variances(unmixing, floor)
        precisions = np.reciprocal(variances)
        # For each output, the covariance of all the channels with each cell weighted by its precision.
        weighted = (precisions @ self.products.T).take(self._places, axis=1)
        gradient = (unmixing[:, None] @ weighted)[:, 0] @ unmixing.T
        variances -= floor
        curvature = precisions @ variances.T
        own = gradient.diagonal()[:, None]  # Below the number of cells by the floor's share of the variances.
        step, gain = newton_step(np.divide(gradient, own, order="C"), curvature / own, 1e-6)
        return step, gain * self.size * variances.shape[1]

    def are_round(self) -> bool:
        """Whether every cell has all directions alike, but for chance, so that none shows a source.

        This is John's test of sphericity (1971), over all the cells.
        """
        channels, size, own = len(self._places), self.size, self.first == self.second
        squares = (2.0 - own) @ np.square(self.products) / (np.square(own @ self.products) + 1e-30)
        chance = (channels + size + 1) / (channels * size + 2)
        return bool(abs(squares.mean() - chance) < ERRORS * squares.std() / math.sqrt(len(squares)))

    def depths(self, unmixing: FloatArray, errors: float = ERRORS) -> FloatArray:
        """For each pair of outputs, how much a turn of 45° raises the cost, less so many standard errors."""
        covariances, depths = self.turned(unmixing), np.zeros_like(unmixing)
        variances = covariances.diagonal().T + _FLOORS[-1]
        for i in range(1, len(unmixing)):
            own, others, shared = variances[i], variances[:i], covariances[i, :i]
            turned = np.maximum(np.square(own + others) / 4 - np.square(shared), _FLOORS[-1] ** 2)
            rises = np.log(turned / (own * others)) / 2
            chance = errors * rises.std(axis=1) / math.sqrt(len(own))
            depths[i, :i] = depths[:i, i] = rises.mean(axis=1) - chance
        return depths

    def alike(self, unmixing: FloatArray, margin: float = 2) -> np.ndarray:
        """Which pairs of outputs rise and fall together, so that their cells cannot tell them apart."""
        logs = np.log(self.variances(unmixing))
        # Cells that hold next to nothing of any output would dilute the comparison.
        weights = np.minimum(np.exp(logs).sum(axis=0), 1e-2)
        covariance = np.cov(logs, aweights=weights)
        spread = np.diag(covariance)[:, None] + np.diag(covariance) - 2 * covariance
        chance = 4 / (self.size - 1)  # The variance of the log of a ratio of two chi-squares.
        return spread < margin * chance


def descend_cells(cells: Cells, channels: int, tick: Tick = ignore) -> list[FloatArray]:
    """The unmixing matrices from the identity to the minimum."""
    path = [np.eye(channels)]
    for level, (floor, tolerance) in enumerate(zip(_FLOORS, _TOLERANCES, strict=True)):
        for index in range(_STEPS_PER_FLOOR):
            tick((level + index / _STEPS_PER_FLOOR) / len(_FLOORS))
            step, gain = cells.step(path[-1], floor)
            path.append(moved(path[-1], step))
            if gain < _ENOUGH * channels**2 or np.abs(step).max() < tolerance:
                break
    return path
