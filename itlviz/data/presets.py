"""Generated clouds of points, each within ±3 on both axes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from itlviz.kernels import FloatArray

EDGE = 2.95


def _blurred(x: FloatArray, y: FloatArray, noise: float, rng: Generator) -> FloatArray:
    return np.column_stack([x, y]) + rng.normal(0, noise, (len(x), 2))


def _evenly(low: float, high: float, n: int, rng: Generator) -> FloatArray:
    """One random value in each of n equal slices, so that a symmetric shape is uncorrelated at any n."""
    return low + (high - low) * (np.arange(n) + rng.random(n)) / n


def _clusters(n: int, rng: Generator) -> FloatArray:
    member = np.arange(n) % 3
    centres = np.array([[-1.7, -0.8], [0.1, 1.3], [1.8, -0.7]])
    spreads = np.array([[0.42], [0.3], [0.36]])
    return centres[member] + spreads[member] * rng.normal(size=(n, 2))


def _gaussian(n: int, rng: Generator) -> FloatArray:
    return rng.normal(0, 0.7, (n, 2))


def _uniform(n: int, rng: Generator) -> FloatArray:
    return rng.uniform(-2.2, 2.2, (n, 2))


def _heavy_tails(n: int, rng: Generator) -> FloatArray:
    return 0.3 * rng.normal(size=(n, 2)) / np.sqrt(rng.chisquare(2, (n, 1)) / 2)


def _moons(n: int, rng: Generator) -> FloatArray:
    angle, side = rng.uniform(0, np.pi, n), 1.0 - 2 * (np.arange(n) % 2)
    return _blurred(side * (1.6 * np.cos(angle) - 0.8), side * (1.6 * np.sin(angle) - 0.4), 0.12, rng)


def _ring(n: int, rng: Generator) -> FloatArray:
    angle = _evenly(0, 2 * np.pi, n, rng)
    return _blurred(2 * np.cos(angle), 2 * np.sin(angle), 0.13, rng)


def _spiral(n: int, rng: Generator) -> FloatArray:
    radius = 2.5 * np.sqrt(rng.uniform(0.01, 1, n))
    return _blurred(radius * np.cos(5 * radius), radius * np.sin(5 * radius), 0.07, rng)


def _cross(n: int, rng: Generator) -> FloatArray:
    x = _evenly(-2.2, 2.2, n, rng)
    return _blurred(x, x * (1.0 - 2 * (np.arange(n) % 2)), 0.12, rng)


def _parabola(n: int, rng: Generator) -> FloatArray:
    x = _evenly(-2.2, 2.2, n, rng)
    return _blurred(x, 0.85 * x**2 - 2, 0.13, rng)


def _chequerboard(n: int, rng: Generator) -> FloatArray:
    # An odd number of squares a side keeps the pattern symmetric, and so uncorrelated.
    dark_squares = np.array([[-1, -1], [1, -1], [0, 0], [-1, 1], [1, 1]])
    return 1.6 * (dark_squares[np.arange(n) % 5] + rng.uniform(-0.5, 0.5, (n, 2)))


def _line(n: int, rng: Generator) -> FloatArray:
    x = rng.uniform(-2, 2, n)
    return _blurred(x, 0.8 * x, 0.3, rng)


def _independent(n: int, rng: Generator) -> FloatArray:
    return _blurred(rng.choice([-1.2, 1.2], n), rng.uniform(-1.6, 1.6, n), 0.4, rng)


def _empty(n: int, rng: Generator) -> FloatArray:
    return np.empty((0, 2))


class Preset(NamedTuple):
    label: str
    draw: Callable[[int, Generator], FloatArray]


PRESETS = {
    "clusters": Preset("Three clusters", _clusters),
    "gaussian": Preset("Gaussian", _gaussian),
    "uniform": Preset("Uniform", _uniform),
    "heavy-tails": Preset("Heavy tails", _heavy_tails),
    "moons": Preset("Two moons", _moons),
    "ring": Preset("Ring", _ring),
    "spiral": Preset("Spiral", _spiral),
    "cross": Preset("Cross", _cross),
    "parabola": Preset("Parabola", _parabola),
    "chequerboard": Preset("Chequerboard", _chequerboard),
    "line": Preset("Noisy line", _line),
    "independent": Preset("Independent pair", _independent),
    "empty": Preset("Empty: paint your own", _empty),
}


def preset_points(name: str, n: int, seed: int | tuple[int, ...]) -> FloatArray:
    """`n` points in two columns. Those that fall beyond the edge are drawn again."""
    rng = np.random.default_rng(seed)
    points = PRESETS[name].draw(n, rng)
    while (outside := np.abs(points).max(axis=1, initial=0) > EDGE).any():
        points[outside] = PRESETS[name].draw(n, rng)[outside]
    return points
