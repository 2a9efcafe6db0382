"""The one learning loop: samples -> mapper -> outputs -> criterion -> forces -> back into the mapper."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from itlviz.criteria import Estimate
from itlviz.kernels import FloatArray

EstimateT = TypeVar("EstimateT", bound=Estimate)
Backward = Callable[[FloatArray], FloatArray]


class Diverged(ArithmeticError):
    """A step left the finite numbers."""

    @property
    def pause(self) -> str:
        return f"Paused at the last finite step: {self}. Try a smaller step size."


class Mapper(Protocol):
    def forward(self, weights: FloatArray, inputs: Any) -> tuple[FloatArray, Backward]:
        """The outputs, and the function that turns forces on them into a pull on the weights."""

    def constrain(self, weights: FloatArray) -> FloatArray:
        """The nearest weights that this mapper allows."""


class Optimiser(Protocol):
    def move(self, pull: FloatArray, memory: Any) -> tuple[FloatArray, Any]:
        """The change of the weights, and what to remember. The memory starts as None."""


@dataclass(frozen=True)
class Reading(Generic[EstimateT]):
    """The loop's quantities at one set of weights."""

    weights: FloatArray
    outputs: FloatArray
    estimate: EstimateT
    forces: FloatArray
    pull: FloatArray


@dataclass(frozen=True)
class Learner(Generic[EstimateT]):
    """A mapper, a criterion and an optimiser. It holds no state, so any process can continue any run.

    restraint: a further pull, from the weights, the outputs and their forces.
    """

    mapper: Mapper
    criterion: Callable[[FloatArray], EstimateT]
    optimiser: Optimiser
    maximise: bool
    restraint: Callable[[FloatArray, FloatArray, FloatArray], FloatArray] | None = None

    def read(self, weights: FloatArray, inputs: Any = None) -> Reading[EstimateT]:
        outputs, backward = self.mapper.forward(weights, inputs)
        if not np.isfinite(outputs).all():
            raise Diverged("the outputs are no longer finite")
        estimate = self.criterion(outputs)
        forces = estimate.gradient if self.maximise else -estimate.gradient
        pull = backward(forces)
        if self.restraint:
            pull = pull + self.restraint(weights, outputs, forces)
        if not (np.isfinite(estimate.value) and np.isfinite(pull).all()):
            raise Diverged("the forces are no longer finite")
        return Reading(weights, outputs, estimate, forces, pull)

    def step(
        self, reading: Reading[EstimateT], memory: Any, inputs: Any = None
    ) -> tuple[Reading[EstimateT], Any]:
        """Follow the pull of `reading`, and read the loop again at the new weights."""
        move, memory = self.optimiser.move(reading.pull, memory)
        return self.read(self.mapper.constrain(reading.weights + move), inputs), memory
