"""A shoebox room, simulated by the image-source method."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from itlviz.kernels import FloatArray
from itlviz.kernels.checks import as_points
from itlviz.limits import MAX_REVERBERATION, InputError

SPEED_OF_SOUND = 343.0
_OVERSAMPLING = 16  # Echoes are placed this finely, then band-limited, which gives fractional delays.


@dataclass(frozen=True)
class Room:
    """Lengths are in metres. Sources stand on an arc around a row of microphones."""

    reverberation: float = 0.2
    """Seconds for the sound to fall by 60 dB, by Sabine's formula. 0 leaves only the delays."""
    spacing: float = 0.1
    distance: float = 1.2
    size: tuple[float, float, float] = (6.0, 5.0, 3.0)

    def __post_init__(self) -> None:
        if not 0 <= self.reverberation <= MAX_REVERBERATION:
            raise InputError(f"The reverberation must be from 0 to {MAX_REVERBERATION:g} s.", "reverberation")
        if len(self.size) != 3 or not all(2 <= side <= 50 for side in self.size):
            raise InputError("A room has three sides, each from 2 to 50 m.", "size")

    @property
    def centre(self) -> FloatArray:
        return np.array(self.size) * (0.47, 0.38, 0.45)  # Off the middle, where echoes would coincide.

    def microphones(self, count: int) -> FloatArray:
        return self.centre + np.outer(np.arange(count) - (count - 1) / 2, (self.spacing, 0, 0))

    def sources(self, angles: ArrayLike) -> FloatArray:
        """Positions at these angles in degrees, from straight ahead towards the last microphone."""
        turns = np.radians(as_points(angles, "angles", 1)[:, 0])
        return self.centre + self.distance * np.column_stack([np.sin(turns), np.cos(turns), 0 * turns + 0.1])

    def response(self, source: FloatArray, microphone: FloatArray, rate: float) -> FloatArray:
        """The impulse response from one point to another."""
        size, points = np.array(self.size), np.array([source, microphone])
        if not ((points > 0) & (points < size)).all():
            raise InputError("The sources and microphones must be inside the room.", "distance")
        seconds = self.reverberation + math.dist(source, microphone) / SPEED_OF_SOUND + 0.01
        reach = seconds * SPEED_OF_SOUND
        squares, bounces = np.zeros(1), np.zeros(1)
        for side, start, end in zip(size, source, microphone, strict=True):
            orders = np.arange(-math.ceil(reach / side), math.ceil(reach / side) + 1)
            offsets = orders * side + np.where(orders % 2, side - start, start) - end
            squares, bounces = np.add.outer(squares, offsets**2), np.add.outer(bounces, np.abs(orders))
            squares, bounces = squares[squares < reach**2], bounces[squares < reach**2]
        distances = np.sqrt(squares)
        gains = self._reflection() ** bounces / np.maximum(distances, 0.05)
        length = fft.next_fast_len(math.ceil((seconds + 0.05) * rate), real=True)
        arrivals = np.rint(distances / SPEED_OF_SOUND * rate * _OVERSAMPLING).astype(np.intp)
        spectrum = fft.rfft(np.bincount(arrivals, gains, length * _OVERSAMPLING))[: length // 2 + 1]
        # Every echo is positive, so they pile up at the lowest frequencies unless those are cut.
        waves = 1j * fft.rfftfreq(length, 1 / rate)
        return fft.irfft(spectrum * (waves / (waves + 40)) ** 2, length)

    def _reflection(self) -> float:
        width, depth, height = self.size
        surface = 2 * (width * depth + width * height + depth * height)
        absorption = 0.161 * width * depth * height / (surface * max(self.reverberation, 1e-9))
        return math.sqrt(max(1 - absorption, 0))
