"""Anti-Hebbian nodes that compete to be the quietest (Schraudolph and Sejnowski, 1992)."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from itlviz.criteria import Estimate
from itlviz.kernels import FloatArray
from itlviz.learning.loop import Backward


@dataclass(frozen=True)
class UnitNodes:
    """Linear nodes whose weights have unit length. Unlike a projection's, they need not be orthogonal."""

    inputs: int
    outputs: int

    def initial(self, rng: Generator) -> FloatArray:
        return self.constrain(rng.normal(size=self.outputs * self.inputs))

    def matrix(self, weights: FloatArray) -> FloatArray:
        return weights.reshape(self.outputs, self.inputs)

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        return inputs @ self.matrix(weights).T, lambda forces: (forces.T @ inputs).ravel()

    def constrain(self, weights: FloatArray) -> FloatArray:
        rows = self.matrix(weights)
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).ravel()


def quietest_energy(outputs: FloatArray, signal: None, tolerance: float) -> Estimate:
    """The mean of -τ² log mean_k exp(-y_k²/2τ²): a soft minimum of y²/2 over the nodes.

    Its gradient is each output times that node's softmax share of the sample.
    """
    energies = outputs * outputs / 2
    least = energies.min(axis=1, keepdims=True)
    odds = np.exp((least - energies) / tolerance**2)
    value = np.mean(least[:, 0] - tolerance**2 * np.log(odds.mean(axis=1)))
    shares = odds / odds.sum(axis=1, keepdims=True)
    return Estimate(float(value), shares * outputs / len(outputs), np.array([tolerance]))
