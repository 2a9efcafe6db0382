"""Keeping a long table's wildest rows in the random part of it that is drawn."""

import numpy as np

from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray

MOST_FAR_ROWS = 10


def with_far_rows(drawn: IntArray, values: FloatArray) -> IntArray:
    """`drawn` and the farthest other rows, in order.

    A row is far if it lies beyond the middle 98% of a column by more than that stretch is long.
    """
    low, high = np.quantile(values[drawn], [0.01, 0.99], axis=0)
    beyond = (np.maximum(low - values, values - high) / np.where(high > low, high - low, np.inf)).max(axis=1)
    far = np.flatnonzero(beyond > 1)
    return np.union1d(drawn, far[np.argsort(-beyond[far])[:MOST_FAR_ROWS]])
