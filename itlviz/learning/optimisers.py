"""Ways to turn the pull on the weights into a move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.loop import Optimiser


@dataclass(frozen=True)
class Descent:
    """Plain gradient steps, or natural ones if given the inverse of a metric on the weights."""

    rate: float
    inverse_metric: FloatArray | None = None

    def move(self, pull: FloatArray, memory: None) -> tuple[FloatArray, None]:
        return self.rate * (pull if self.inverse_metric is None else self.inverse_metric @ pull), None


@dataclass(frozen=True)
class Momentum:
    rate: float
    kept: float = 0.9

    def move(self, pull: FloatArray, memory: FloatArray | None) -> tuple[FloatArray, FloatArray]:
        velocity = pull if memory is None else self.kept * memory + pull
        return self.rate * velocity, velocity


class Moments(NamedTuple):
    steps: int
    mean: FloatArray | float
    square: FloatArray | float


@dataclass(frozen=True)
class Adam:
    """Kingma and Ba (2015). The floor is relative, because criteria differ in scale by many orders."""

    rate: float
    kept: float = 0.9
    kept_square: float = 0.99

    def move(self, pull: FloatArray, memory: Moments | None) -> tuple[FloatArray, Moments]:
        steps, mean, square = memory or Moments(0, 0.0, 0.0)
        steps += 1
        mean = self.kept * mean + (1 - self.kept) * pull
        square = self.kept_square * square + (1 - self.kept_square) * pull * pull
        size = np.sqrt(square / (1 - self.kept_square**steps))
        size += 1e-6 * size.max() + 1e-150
        return self.rate / (1 - self.kept**steps) * mean / size, Moments(steps, mean, square)


OPTIMISERS: dict[str, Callable[[float], Optimiser]] = {"descent": Descent, "momentum": Momentum, "adam": Adam}
