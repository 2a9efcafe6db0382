"""Free particles: the mapper whose weights are the positions, and the optimiser that moves them smoothly."""

import math
from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.compiler import kernel
from itlviz.learning.loop import Backward

MOMENTUM, BRAKE = 0.85, 0.5
GROWTH, DECAY = 1.1, 0.7
LEAST_GAIN, FIRST_GAIN, TOP_GAIN = 1e-3, 0.03, 8.0


@dataclass(frozen=True)
class FreeParticles:
    """`box` is the half-width of the walls in each column. The particle `held` stays where it is."""

    box: tuple[float, ...] | None = None
    held: int | None = None

    def forward(self, weights: FloatArray, inputs: None) -> tuple[FloatArray, Backward]:
        def backward(forces: FloatArray) -> FloatArray:
            pull = forces.copy()
            if self.box:
                _push_back(np.ascontiguousarray(weights), np.array(self.box, float), pull)
            if self.held is not None:
                pull[self.held] = 0.0
            return pull

        return weights, backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        if self.box:
            _confine(weights := weights.copy(), np.array(self.box, float))
        return weights


@kernel
def _push_back(positions: FloatArray, walls: FloatArray, pull: FloatArray) -> None:
    """A wall pushes back, so a particle pressed against it counts as at rest."""
    for k in range(len(walls)):
        for i in range(len(pull)):
            pressed = (abs(positions[i, k]) >= walls[k]) & (positions[i, k] * pull[i, k] > 0)
            pull[i, k] = 0.0 if pressed else pull[i, k]


@kernel
def _confine(positions: FloatArray, walls: FloatArray) -> None:
    for k in range(len(walls)):
        for i in range(len(positions)):
            positions[i, k] = min(max(positions[i, k], -walls[k]), walls[k])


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

    def move(self, pull: FloatArray, memory: Motion | None) -> tuple[FloatArray, Motion]:
        memory = memory or Motion(np.zeros_like(pull), np.full(len(pull), FIRST_GAIN))
        velocity, gains = memory.velocity.copy(), memory.gains.copy()
        _glide(pull, self.rate, float(self.top_speed), velocity, gains)
        return velocity, Motion(velocity, gains)


@kernel
def _glide(
    pull: FloatArray, rate: FloatArray, top_speed: float, velocity: FloatArray, gains: FloatArray
) -> None:
    for i in range(len(pull)):
        along = square = 0.0
        for k in range(len(rate)):
            along += pull[i, k] * velocity[i, k]
        overshot = along < 0
        gain, kept = gains[i] * (DECAY if overshot else 1.0), BRAKE if overshot else MOMENTUM
        for k in range(len(rate)):
            velocity[i, k] = kept * velocity[i, k] + rate[k] * gain * pull[i, k]
            square += velocity[i, k] * velocity[i, k]
        speed = math.sqrt(square)
        for k in range(len(rate)):
            velocity[i, k] *= top_speed / max(speed, top_speed)
        gain *= 1.0 if overshot | (speed > top_speed) else GROWTH
        gains[i] = min(max(gain, LEAST_GAIN), TOP_GAIN)


def lengths(vectors: FloatArray) -> FloatArray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
