"""Free particles: the mapper whose weights are the positions, and the optimiser that moves them smoothly."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.loop import Backward


@dataclass(frozen=True)
class FreeParticles:
    """`box` is the half-width of the walls in each column. The particle `held` stays where it is."""

    box: tuple[float, ...] | None = None
    held: int | None = None

    def forward(self, weights: FloatArray, inputs: None) -> tuple[FloatArray, Backward]:
        def backward(forces: FloatArray) -> FloatArray:
            pull = forces.copy()
            # A wall pushes back, so a particle pressed against it counts as at rest.
            for column, wall in enumerate(self.box or ()):
                position, push = weights[:, column], pull[:, column]
                at_wall = np.flatnonzero(np.abs(position) >= wall)
                push[at_wall[position[at_wall] * push[at_wall] > 0]] = 0.0
            if self.held is not None:
                pull[self.held] = 0.0
            return pull

        return weights, backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        if self.box is None:
            return weights
        columns = [weights[:, column].clip(-wall, wall) for column, wall in enumerate(self.box)]
        return np.column_stack(columns)


@dataclass(frozen=True)
class Motion:
    velocity: FloatArray
    gains: FloatArray


@dataclass(frozen=True)
class Glide:
    """Momentum with a speed limit, and a gain for each particle (after Jacobs's delta-bar-delta, 1988).

    A particle's gain grows while it moves with its force. When it overshoots, it brakes and the gain
    falls, so one stiff pair does not hold back the rest. Gains have a ceiling, so forces that are
    negligible move nothing.
    """

    rate: FloatArray
    top_speed: float

    MOMENTUM, BRAKE = 0.85, 0.5
    GROWTH, DECAY = 1.1, 0.7
    LEAST_GAIN, FIRST_GAIN, TOP_GAIN = 1e-3, 0.03, 8.0

    def move(self, pull: FloatArray, memory: Motion | None) -> tuple[FloatArray, Motion]:
        memory = memory or Motion(np.zeros_like(pull), np.full(len(pull), self.FIRST_GAIN))
        overshot = np.einsum("ij,ij->i", pull, memory.velocity) < 0
        gains = memory.gains * np.where(overshot, self.DECAY, 1.0)
        velocity = np.empty_like(pull)
        kept = np.where(overshot, self.BRAKE, self.MOMENTUM)
        # Column by column: NumPy is slow to broadcast over rows of two.
        for column, rate in enumerate(self.rate):
            velocity[:, column] = kept * memory.velocity[:, column] + rate * gains * pull[:, column]
        speed = lengths(velocity)
        slowing = self.top_speed / np.maximum(speed, self.top_speed)
        for component in velocity.T:
            component *= slowing
        gains *= np.where(overshot | (speed > self.top_speed), 1.0, self.GROWTH)
        return velocity, Motion(velocity, gains.clip(self.LEAST_GAIN, self.TOP_GAIN))


def lengths(vectors: FloatArray) -> FloatArray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
