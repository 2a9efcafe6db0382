"""A picture as a mapper: places go in, brightness comes out, and the weights are the picture's pose."""

from dataclasses import dataclass

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.learning.linear import rotation
from itlviz.learning.loop import Backward


@dataclass(frozen=True)
class RigidWarp:
    """Reads `picture[i, j]` at turned and shifted places, given in pixels from its middle.

    The weights are the turn, as the arc that it moves a place at `radius`, and the shift: all in pixels,
    so that one step size suits them. Beyond its edges the picture repeats its outermost pixels.
    """

    picture: FloatArray
    radius: float

    def moved(self, weights: FloatArray, places: FloatArray) -> FloatArray:
        return places @ rotation(weights[0] / self.radius) + weights[1:]

    def matrix(self, weights: FloatArray) -> FloatArray:
        """`moved`, as a 3 × 3 matrix for columns (x, y, 1)."""
        return np.vstack([np.column_stack([rotation(weights[0] / self.radius).T, weights[1:]]), [0, 0, 1]])

    def inverse(self, weights: FloatArray) -> FloatArray:
        """The weights that undo these."""
        return -np.array([weights[0], *weights[1:] @ rotation(-weights[0] / self.radius)])

    def forward(self, weights: FloatArray, inputs: FloatArray) -> tuple[FloatArray, Backward]:
        x, y = self.moved(weights, inputs).T
        columns, rows = self.picture.shape
        left, across, within_x = _cell(x, columns)
        bottom, up, within_y = _cell(y, rows)
        flat, corner = self.picture.ravel(), left * rows + bottom
        lower_left, upper_left = flat[corner], flat[corner + 1]
        lower_rise, upper_rise = flat[corner + rows] - lower_left, flat[corner + rows + 1] - upper_left
        lower, upper = lower_left + across * lower_rise, upper_left + across * upper_rise

        def backward(forces: FloatArray) -> FloatArray:
            pull_x = forces[:, 0] * within_x * (lower_rise + up * (upper_rise - lower_rise))
            pull_y = forces[:, 0] * within_y * (upper - lower)
            torque = (x - weights[1]) @ pull_y - (y - weights[2]) @ pull_x
            return np.array([torque / self.radius, pull_x.sum(), pull_y.sum()])

        return (lower + up * (upper - lower))[:, None], backward

    def constrain(self, weights: FloatArray) -> FloatArray:
        return weights


def _cell(places: FloatArray, length: int) -> tuple[np.ndarray, FloatArray, np.ndarray]:
    """Along one axis: the pixel before each place, how far past it the place is, and whether it is inside."""
    wanted = places + (length - 1) / 2
    inside = wanted.clip(0, length - 1)
    before = np.minimum(inside.astype(np.intp), length - 2)
    return before, inside - before, inside == wanted
