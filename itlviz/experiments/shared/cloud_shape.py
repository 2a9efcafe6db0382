"""Numbers that say what a cloud looks like, for lessons to check their words against."""

import math

import numpy as np

from itlviz.experiments.shared.experiment import Quantities
from itlviz.kernels import FloatArray, grid_sum

# A bump below this share of the highest is not seen as a peak.
FAINTEST_PEAK = 0.05
GRID_NODES = {1: 2001, 2: 201}


def shape_of(points: FloatArray, sigma: FloatArray) -> Quantities:
    yield "spread", math.sqrt(points.var(axis=0).sum())
    grids = [
        np.linspace(column.min() - width, column.max() + width, GRID_NODES[len(sigma)])
        for column, width in zip(points.T, sigma, strict=True)
    ]
    density = grid_sum(points, sigma, grids) / len(points)
    yield "peaks", _peaks(density)
    yield "highest density", density.max()
    yield "central density", density[tuple(len(grid) // 2 for grid in grids)]


def _peaks(density: FloatArray) -> int:
    from scipy import ndimage  # Slow to import, and few claims count peaks.

    # The margin makes one peak of a flat top, whatever its rounding errors.
    tops = density >= ndimage.maximum_filter(density, 5) - 1e-6 * density.max()
    return ndimage.label(tops & (density > FAINTEST_PEAK * density.max()), np.ones([3] * density.ndim))[1]
