"""A target as the classes that a projection should keep apart, whether it holds labels or a quantity."""

import numpy as np
from scipy.stats import rankdata

from itlviz.criteria.inputs import as_classes
from itlviz.kernels import FloatArray
from itlviz.kernels.types import IntArray
from itlviz.limits import MAX_CLASSES

SLICE_ROWS, FEWEST_SLICES, MOST_SLICES = 40, 3, 8


def slices(values: np.ndarray) -> IntArray:
    """Classes of about equal size, from the lowest values to the highest. Equal values stay together."""
    count = np.clip(len(values) // SLICE_ROWS, FEWEST_SLICES, MOST_SLICES)
    return as_classes((count * (rankdata(values) - 0.5) / len(values)).astype(np.intp), len(values))


def is_quantity(target: np.ndarray, classes: IntArray, white: FloatArray) -> bool:
    """Many whole numbers may be a quantity or the names of classes, and only the inputs can tell.

    Rows with nearby values of a quantity are about as alike as rows with the same value. This is an
    analysis of variance, of the values within their slices.
    """
    rows, count = len(classes), classes.max() + 1
    if target.dtype.kind not in "iuf" or count <= MAX_CLASSES:
        return False
    if count == rows or (target % 1).any():
        return True
    coarse = slices(target)
    within_values, within_slices = (_scatter(white.clip(-4, 4), groups) for groups in (classes, coarse))
    between_values = (within_slices - within_values) / (count - coarse.max() - 1)
    freedom = white.shape[1] * min(rows - count, count)
    # Half as much again, and more where a few repeats could give that by chance.
    return bool(between_values < (1.5 + 6 / freedom**0.5) * within_values / (rows - count))


def _scatter(values: FloatArray, groups: IntArray) -> float:
    """The sum of squared distances from each group's mean."""
    sums = np.array([np.bincount(groups, column) for column in values.T])
    return float(np.vdot(values, values) - (sums**2 / np.bincount(groups)).sum())
