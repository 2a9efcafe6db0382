"""Wider windows for lone samples, whose Gaussian tails would otherwise swamp a Shannon estimate."""

import numpy as np

from itlviz.criteria.inputs import Sigma
from itlviz.kernels import FloatArray, LogSum, Window

# In nats for each column. An estimate that would change by less stays the textbook's.
_WORTH_WIDENING = 0.1
# The power of the distance in each window's exponent. Cauchy's reaches far enough as it is.
_POWERS = {"gaussian": 2, "laplace": 1}


def may_widen(sigma: Sigma) -> bool:
    """Silverman's rule suits the bulk alone. A number is the caller's own, and "ml" explains every row."""
    return isinstance(sigma, str) and sigma == "silverman"


def is_swamped(sums: LogSum, window: Window = "gaussian") -> bool:
    if window not in _POWERS:
        return False
    gain = (log_sums(sums, True, window)[0] - sums.logs).mean()
    return bool(gain > _WORTH_WIDENING * sums.slopes.shape[1])


def log_sums(sums: LogSum, widen: bool, window: Window = "gaussian") -> tuple[FloatArray, FloatArray]:
    """The logs, widened or not, and their derivatives in the plain ones.

    Widened, a small sum counts as one neighbour, seen through the width that makes it likeliest.
    """
    if not widen:
        return sums.logs, np.ones(len(sums.logs))
    depth = sums.slopes.shape[1] / _POWERS[window]
    excess = np.maximum(-sums.logs / depth, 1)
    return np.maximum(sums.logs, -depth) - depth * np.log(excess), 1 / excess
