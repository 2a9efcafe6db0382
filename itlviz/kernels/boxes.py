"""A binary tree of bounding boxes over compact runs of points."""

import math

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import load_wide
from itlviz.kernels.simd import WIDE, Vector, fma, full_wide, minimum
from itlviz.kernels.types import FloatArray, IntArray


def spatial_order(points: FloatArray, run: int = WIDE, most_axes: int = 3) -> IntArray:
    """An order in which each `run` of points is compact: sorted slabs, sorted again within.

    This is sort-tile-recursive packing. It uses ranks alone, so no spread of values upsets it.
    """
    count, axes = len(points), min(points.shape[1], most_axes)
    order = np.argsort(np.ascontiguousarray(points[:, 0]))
    levels = math.log2(max(count / run, 1))
    for axis in range(1, axes):
        slab = run << round(levels * (axes - axis) / axes)
        keys = np.full(-(-count // slab) * slab, np.inf)
        keys[:count] = points[:, axis][order]
        within = np.argsort(keys.reshape(-1, slab), axis=1) + np.arange(0, count, slab)[:, None]
        order = order[within.ravel()[:count]]
    return order


def fit_boxes(columns: FloatArray, count: int, run: int = WIDE) -> FloatArray:
    """Each node's low and high corner, for the first `count` points of `columns`."""
    boxes = np.empty((2 << ((count - 1) // run).bit_length(), 2, len(columns)))
    _fit_boxes(columns, count, run, boxes)
    return boxes


@kernel
def _fit_boxes(columns: FloatArray, count: int, run: int, boxes: FloatArray) -> None:
    """Node n has children 2n and 2n + 1, and the second half of the nodes are the leaves."""
    leaves = len(boxes) // 2
    for node in range(len(boxes) - 1, 0, -1):
        for axis in range(boxes.shape[2]):
            low, high = math.inf, -math.inf
            if node < leaves:
                low = min(boxes[2 * node, 0, axis], boxes[2 * node + 1, 0, axis])
                high = max(boxes[2 * node, 1, axis], boxes[2 * node + 1, 1, axis])
            else:
                for j in range((node - leaves) * run, min((node - leaves + 1) * run, count)):
                    low, high = min(low, columns[axis, j]), max(high, columns[axis, j])
            boxes[node, 0, axis], boxes[node, 1, axis] = low, high


@inline
def squared_gaps(targets: FloatArray, at: int, boxes: FloatArray, node: int, inverse: FloatArray) -> Vector:
    """From a packet to a box. It rounds as `squared_distances` does, so no source in it can seem nearer."""
    squared = full_wide(0.0)
    for axis in range(len(inverse)):
        along = load_wide(targets[axis], at)
        gap = (
            minimum(minimum(along - boxes[node, 0, axis], boxes[node, 1, axis] - along), 0.0) * inverse[axis]
        )
        squared = fma(gap, gap, squared)
    return squared
