"""The types that the kernels share."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
Method = Literal["auto", "exact", "fast"]
Window = Literal["gaussian", "laplace", "cauchy"]


class GaussSum(NamedTuple):
    """A kernel sum at each of T targets, and its gradient in the target's position."""

    values: FloatArray
    gradients: FloatArray
