"""Mappers with weights: networks, orthonormal projections, and three ways to wrap them.

Weights are one flat vector, so that an optimiser need not know whose they are.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from itlviz.kernels import FloatArray
from itlviz.learning.loop import Backward, Diverged, Mapper

# Many rows go through a network in parts, whose layers stay in the cache and on one of BLAS's threads.
_MOST_PRODUCTS, _FEWEST_ROWS, _MOST_ROWS = 2**18, 1024, 8192


class Activation(NamedTuple):
    """`apply` overwrites its argument. `slope` takes the unit's output, which is all that a pass keeps."""

    apply: Callable[[FloatArray], FloatArray]
    slope: Callable[[FloatArray], FloatArray | float]
    gain: float


ACTIVATIONS = {
    "tanh": Activation(lambda net: np.tanh(net, out=net), lambda out: 1 - out * out, 1.0),
    "relu": Activation(lambda net: np.maximum(net, 0, out=net), np.sign, 2**0.5),
    "sigmoid": Activation(lambda net: 0.5 + 0.5 * np.tanh(net / 2), lambda out: out * (1 - out), 2.0),
    "linear": Activation(lambda net: net, lambda out: 1.0, 1.0),
}


class Layer(NamedTuple):
    width: int
    activation: str = "tanh"


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron. The last of `layers` is the output, so one layer makes a linear mapper."""

    inputs: int
    layers: tuple[Layer, ...]

    @classmethod
    def linear(cls, inputs: int, outputs: int) -> "Network":
        return cls(inputs, (Layer(outputs, "linear"),))

    @property
    def widths(self) -> tuple[int, ...]:
        return (self.inputs, *(layer.width for layer in self.layers))

    def initial(self, rng: Generator) -> FloatArray:
        blocks = []
        for fan_in, (width, activation) in zip(self.widths, self.layers, strict=False):
            spread = [*[ACTIVATIONS[activation].gain / fan_in**0.5] * fan_in, 0.3]
            blocks.append(rng.normal(0, spread, (width, fan_in + 1)).ravel())
        return np.concatenate(blocks)

    def blocks(self, weights: FloatArray) -> Iterator[FloatArray]:
        """A view for each layer, with a row for each unit: its weights, and then its bias."""
        start = 0
        for fan_in, width in pairwise(self.widths):
            yield weights[start : (start := start + width * (fan_in + 1))].reshape(width, fan_in + 1)

    def responses(self, weights: FloatArray, inputs: FloatArray) -> list[FloatArray]:
        """The inputs and each layer's outputs, a row for each unit: NumPy is slow over short rows."""
        signals = [inputs.T]
        for block, layer in zip(self.blocks(weights), self.layers, strict=True):
            net = np.dot(block[:, :-1], signals[-1])
            net += block[:, -1:]
            signals.append(ACTIVATIONS[layer.activation].apply(net))
        return signals

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        largest = max(fan_in * width for fan_in, width in pairwise(self.widths))
        size = min(max(_MOST_PRODUCTS // largest, _FEWEST_ROWS), _MOST_ROWS)
        if len(inputs) <= size:
            return self._pass(weights, inputs)
        parts = [slice(start, start + size) for start in range(0, len(inputs), size)]
        outputs, backwards = zip(*(self._pass(weights, inputs[rows]) for rows in parts), strict=True)

        def backward(forces: FloatArray) -> FloatArray:
            return np.sum([back(forces[rows]) for back, rows in zip(backwards, parts, strict=True)], axis=0)

        return np.concatenate(outputs), backward

    def _pass(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        signals = self.responses(weights, inputs)

        def backward(forces: FloatArray) -> FloatArray:
            pull = np.empty_like(weights)
            blocks, pulls = list(self.blocks(weights)), list(self.blocks(pull))
            injected = np.array(forces.T, order="C")
            for index in reversed(range(len(self.layers))):
                injected *= ACTIVATIONS[self.layers[index].activation].slope(signals[index + 1])
                pulls[index][:, :-1] = injected @ signals[index].T
                pulls[index][:, -1] = injected.sum(axis=1)
                if index:
                    injected = np.dot(blocks[index][:, :-1].T, injected)
            return pull

        return np.ascontiguousarray(signals[-1].T), backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights


@dataclass(frozen=True)
class Projection:
    """A linear map whose rows stay orthonormal, so that it can turn the data but not stretch it."""

    inputs: int
    outputs: int

    @property
    def layers(self) -> tuple[Layer, ...]:
        return (Layer(self.outputs, "linear"),)

    def initial(self, rng: Generator) -> FloatArray:
        return self.constrain(rng.normal(size=self.outputs * self.inputs))

    def matrix(self, weights: FloatArray) -> FloatArray:
        return weights.reshape(self.outputs, self.inputs)

    def blocks(self, weights: FloatArray) -> Iterator[FloatArray]:
        """As a network's one layer, with biases of zero."""
        yield np.column_stack([self.matrix(weights), np.zeros(self.outputs)])

    def responses(self, weights: FloatArray, inputs: FloatArray) -> list[FloatArray]:
        return [inputs.T, self.matrix(weights) @ inputs.T]

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        rows = self.matrix(weights)

        def backward(forces: FloatArray) -> FloatArray:
            pull = forces.T @ inputs
            # Less the part that would stretch or shear the rows, which the constraint takes back.
            strain = pull @ rows.T
            return (pull - (strain + strain.T) / 2 @ rows).ravel()

        return inputs @ rows.T, backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        left, _, right = np.linalg.svd(self.matrix(weights), full_matrices=False)
        return (left @ right).ravel()


@dataclass(frozen=True)
class Whitened:
    """A mapper whose outputs get zero mean and unit covariance, so that scale cannot please a criterion."""

    mapper: Mapper

    @staticmethod
    def frame(outputs: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The centre and matrix with which `(outputs - centre) @ matrix` is white."""
        centre = outputs.mean(axis=0)
        centred = outputs - centre
        covariance = centred.T @ centred / len(outputs)
        # The ridge lets through outputs that repeat each other, as behind a narrow hidden layer.
        covariance += 1e-12 * np.trace(covariance) * np.eye(len(centre))
        try:
            return centre, np.linalg.inv(np.linalg.cholesky(covariance)).T
        except np.linalg.LinAlgError:
            raise Diverged("the outputs no longer vary") from None

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        raw, into_mapper = self.mapper.forward(weights, inputs)
        centre, matrix = self.frame(raw)
        white = (raw - centre) @ matrix

        def backward(forces: FloatArray) -> FloatArray:
            lower = np.tril(forces.T @ white) / len(white)
            strain = lower + np.tril(lower, -1).T
            return into_mapper((forces - forces.mean(axis=0) - white @ strain) @ matrix.T)

        return white, backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        return self.mapper.constrain(weights)


@dataclass(frozen=True)
class Unsaturated:
    """A network with tanh outputs, whose net inputs z are drawn to zero by a penalty of `strength` z² / 2.

    A criterion that parts its outputs gains without end by driving them into tanh's flat ends. There no force
    can move them again, so two classes that reach one corner stay merged.
    """

    network: Network
    strength: float

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        *hidden, last = self.network.layers
        net, backward = Network(self.network.inputs, (*hidden, Layer(last.width, "linear"))).forward(
            weights, inputs
        )
        outputs = np.tanh(net)
        return outputs, lambda forces: backward(forces * (1 - outputs**2) - self.strength / len(net) * net)

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights


@dataclass(frozen=True)
class OneLayer:
    """A network seen only as far as one layer. Forces act on that layer's outputs and move it alone."""

    network: Network
    index: int

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        below, layer = self.network.layers[: self.index], self.network.layers[self.index]
        sizes = [block.size for block in self.network.blocks(weights)]
        start, end = sum(sizes[: self.index]), sum(sizes[: self.index + 1])
        fed = Network(self.network.inputs, below).responses(weights, inputs)[-1].T
        outputs, backward = Network(fed.shape[1], (layer,)).forward(weights[start:end], fed)
        return outputs, lambda forces: np.pad(backward(forces), (start, len(weights) - end))

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights
