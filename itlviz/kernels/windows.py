"""The shapes of kernel, as functions of the squared distance r² in widths. Each is 1 at r = 0.

Gaussian: exp(-r²/2). Laplace: exp(-r). Cauchy, in M dimensions: (1 + r²)^(-(M+1)/2).
"""

import math

import numpy as np

from itlviz.kernels.compiler import inline
from itlviz.kernels.exponential import decay
from itlviz.kernels.simd import Vector, sqrt, zero_to
from itlviz.kernels.types import FloatArray, Window
from itlviz.limits import InputError

GAUSSIAN, LAPLACE, CAUCHY = range(3)
WINDOW_CODES: dict[str, int] = {"gaussian": GAUSSIAN, "laplace": LAPLACE, "cauchy": CAUCHY}

_LOG_LARGEST = 680.0  # Leaves room for a sum of many terms below the largest float.


@inline
def evaluate(window: int, squared: Vector, nearest: float, dimensions: int) -> tuple[Vector, Vector]:
    """The kernel k and its slope -k'(r)/r, both divided by the kernel at r² = `nearest`."""
    if window == GAUSSIAN:
        value = decay(squared - nearest, 0.5)
        return value, value
    if window == LAPLACE:
        distance = sqrt(squared)
        value = decay(distance - math.sqrt(nearest), 1.0)
        return value, value / zero_to(distance, math.inf)  # Tied particles exert no force.
    inverse = 1.0 / (squared + 1.0)
    value = root = sqrt(inverse * (nearest + 1.0))
    for _ in range(dimensions):
        value = value * root
    return value, value * inverse * (dimensions + 1.0)


def log_profile(window: Window, squared: FloatArray, dimensions: int) -> FloatArray:
    """log k at these squared distances."""
    if window == "gaussian":
        return -squared / 2
    return -np.sqrt(squared) if window == "laplace" else -(dimensions + 1) / 2 * np.log1p(squared)


def log_slope(window: Window, squared: FloatArray, dimensions: int) -> FloatArray:
    """-(log k)'(r) / r at these squared distances."""
    if window == "gaussian":
        return np.ones_like(squared)
    if window == "laplace":
        return np.divide(1, np.sqrt(squared), out=np.zeros_like(squared), where=squared > 0)
    return (dimensions + 1) / (1 + squared)


def log_peak(width: FloatArray, window: Window = "gaussian") -> float:
    """The log of the factor that makes the kernel a density. The factor itself may overflow."""
    half = (len(width) + 1) / 2
    if window == "gaussian":
        log_volume = len(width) / 2 * math.log(2 * math.pi)
    elif window == "laplace":
        log_volume = len(width) * math.log(2) + (half - 1) * math.log(math.pi) + math.lgamma(half)
    else:
        log_volume = half * math.log(math.pi) - math.lgamma(half)
    return -log_volume - math.fsum(map(math.log, width.tolist()))


def peak(width: FloatArray, window: Window = "gaussian") -> float:
    """The factor that makes the kernel a density, for results that cannot do without it."""
    logarithm = log_peak(width, window)
    if logarithm - 2 * math.log(min(1.0, *width.tolist())) > _LOG_LARGEST:
        raise InputError(
            f"With this sigma in {len(width)} dimensions the density is too large for a float. "
            'Rescale the data, or use a logarithmic criterion such as an entropy or kind="cs".',
            "sigma",
        )
    return math.exp(logarithm)
