"""The types and the constant that the kernels share."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.signedinteger]
Method = Literal["auto", "exact", "fast"]
Window = Literal["gaussian", "laplace", "cauchy"]
# The fractions of its multiples spread evenly, however many are taken.
GOLDEN = (5**0.5 - 1) / 2


class GaussSum(NamedTuple):
    """A kernel sum at each of T targets, and its gradient in the target's position."""

    values: FloatArray
    gradients: FloatArray


class Sizes(NamedTuple):
    """What a fast sum's error is judged by, for a kernel of peak 1."""

    value_squares: float
    meshed_squares: float  # Of the part of the values that came from a grid.
    gradient_squares: float
    unseen: float  # Roughly the sum's largest value anywhere, if the targets are not the sources.
