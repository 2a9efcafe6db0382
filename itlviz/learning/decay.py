"""Weight decay for a network that learns a target, scaled by how little its rows can support."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from itlviz.criteria.mutual_information import balancing_weights
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.learning.mappers import Network

_PRECISION = 3.0  # Of the prior on a weight, for standardised data.
_MOST_NOISE = 2.0  # That of a squared error as large as the target's spread. Only outliers give more.
_LABEL_NOISE = 0.15  # Labels leave no errors to measure it by. This suits CS-QMI.


@dataclass(frozen=True)
class Decay:
    """A Gaussian prior on the weights, set against the noise that the errors show, or `least_noise`."""

    rates: FloatArray
    least_noise: float

    @classmethod
    def for_errors(cls, network: Network, rows: int, strength: float = 1.0) -> "Decay":
        """With few rows for each input, a network can fit the noise and so hide it."""
        return cls(strength / rows * _precisions(network), 2 * network.inputs / rows)

    @classmethod
    def for_classes(cls, network: Network, classes: IntArray, strength: float = 1.0) -> "Decay":
        """Once classes count alike, the rarest limits how many rows the data is worth."""
        weights = balancing_weights(classes)
        return cls(strength * (weights @ weights) * _precisions(network), _LABEL_NOISE)

    def pull(
        self, signal: np.ndarray, weights: FloatArray, outputs: FloatArray, forces: FloatArray
    ) -> FloatArray:
        # How hard the forces squeeze the errors: their variance in the criterion's units.
        noise = float(np.vdot(forces, signal - outputs)) if signal.ndim == 2 else 0.0
        return -max(min(noise, _MOST_NOISE), self.least_noise) * self.rates * weights


def _precisions(network: Network) -> FloatArray:
    """Biases go free. The inputs share one unit of variance, so that many cannot saturate a unit."""
    layers = [np.tile([*[1.0] * fan_in, 0], width) for fan_in, width in pairwise(network.widths)]
    layers[0] *= network.inputs
    for index, layer in enumerate(network.layers[:-1]):
        if layer.activation == "sigmoid":  # It equals tanh with weights twice as large on either side.
            layers[index] /= 4
            layers[index + 1] /= 4
    return _PRECISION * np.concatenate(layers)
