"""Making and changing grey pictures. `picture[i, j]` has i across and j up."""

import numpy as np
from numpy.random import Generator

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray


def stretched(picture: FloatArray) -> FloatArray:
    return (picture - picture.min()) / (np.ptp(picture) or 1.0)


def pixel_centres(shape: tuple[int, ...]) -> FloatArray:
    """A row of x and y for each pixel, in pixels from the picture's middle."""
    return np.indices(shape).reshape(2, -1).T - (np.array(shape) - 1) / 2


def blurred(picture: FloatArray, width: float) -> FloatArray:
    from scipy.ndimage import gaussian_filter  # Slow to import.

    return gaussian_filter(picture, width)


def head_slice(side: int, rng: Generator) -> IntArray:
    """A made-up section through a head, as tissues: 0 air, 1 bone, 2 grey matter, 3 white matter, 4 fluid."""
    x, y = pixel_centres((side, side)).T.reshape(2, side, side) / (side / 2)
    depth = np.hypot(x / (0.66 - 0.07 * y), y / 0.84)
    folds = blurred(rng.normal(size=(side, side)), side / 30)
    white = depth + 0.2 * folds / folds.std() < 0.66
    fluid = np.hypot((np.abs(x) - 0.11 - 0.9 * y * y) / 0.08, (y - 0.03) / 0.33) < 1
    fissure = (np.abs(x) < 0.025) & (np.abs(y) > 0.4)
    return np.select([depth > 1, depth > 0.88, fluid | fissure, white], [0, 1, 4, 3], 2)
