"""The inner loop of every direct sum: one point against a run of sources.

Sources are held as `columns`: a row for each coordinate, then one of weights, padded to whole
vectors. Differences are taken before they are scaled, so far from the origin nothing is lost.
"""

import math

import numpy as np

from itlviz.kernels.compiler import inline
from itlviz.kernels.memory import aligned_zeros, allocate, load, load_wide, store
from itlviz.kernels.simd import NARROW, WIDE, Vector, fma, fold, full, full_wide, keep_lanes, total
from itlviz.kernels.types import FloatArray, GaussSum
from itlviz.kernels.windows import evaluate


def as_columns(points: FloatArray, weights: FloatArray | None) -> FloatArray:
    count, dimensions = points.shape
    columns = aligned_zeros(dimensions + 1, -(-count // WIDE) * WIDE)
    columns[:dimensions, :count] = points.T
    columns[dimensions, :count] = 1.0 if weights is None else weights
    return columns


def new_lanes(dimensions: int) -> FloatArray:
    """Running sums for one point: a vector for each axis, then one for values."""
    return aligned_zeros(dimensions + 1, NARROW)


@inline
def squared_distances(
    point: FloatArray, columns: FloatArray, at: int, inverse: FloatArray, dimensions: int
) -> Vector:
    """From a point to the sources `at : at + WIDE`, in widths."""
    scaled = (load_wide(columns, at) - point[0]) * inverse[0]
    squared = scaled * scaled
    for axis in range(1, dimensions):
        scaled = (load_wide(columns, axis * columns.shape[1] + at) - point[axis]) * inverse[axis]
        squared = fma(scaled, scaled, squared)
    return squared


@inline
def add_run(
    point: FloatArray,
    columns: FloatArray,
    start: int,
    stop: int,
    inverse: FloatArray,
    dimensions: int,
    window: int,
    nearest: float,
    weighted: bool,
    lanes: FloatArray,
    weight: float,
    reactions: FloatArray,
) -> None:
    """Add the terms of sources `start:stop` to `lanes`. Gradients lack their factor of 1/width².

    Unless `weight` is zero, also add the point's own terms to `reactions`, which is laid out like
    `columns`. Where a caller passes constants, the compiler drops the work that they make needless.
    """
    stride = columns.shape[1]
    values = load(lanes, dimensions * NARROW)
    for vector in range(start // WIDE, (stop + WIDE - 1) // WIDE):
        at = vector * WIDE
        squared = squared_distances(point, columns, at, inverse, dimensions)
        if at < start or at + WIDE > stop:
            squared = keep_lanes(squared, start - at, stop - at, math.inf)
        value, slope = evaluate(window, squared, nearest, dimensions)
        last_row = dimensions * stride + at
        weights = load_wide(columns, last_row) if weighted else full_wide(1.0)
        values = fold(value, weights, values)
        pull, push = slope * weights, slope * -weight
        for axis in range(dimensions):
            row = axis * stride + at
            difference = load_wide(columns, row) - point[axis]
            store(lanes, axis * NARROW, fold(pull, difference, load(lanes, axis * NARROW)))
            if weight != 0:
                store(reactions, row, fma(push, difference, load_wide(reactions, row)))
        if weight != 0:
            store(reactions, last_row, fma(value, weight, load_wide(reactions, last_row)))
    store(lanes, dimensions * NARROW, values)


@inline
def drain(lanes: FloatArray, row: int) -> float:
    """The total of one running sum, which is then cleared for the next point."""
    result = total(load(lanes, row * NARROW))
    store(lanes, row * NARROW, full(0.0))
    return result


def as_gauss_sum(
    raw: FloatArray, width: FloatArray, scale: float = 1.0, gradient_scale: float = 1.0
) -> GaussSum:
    """Finish raw sums, which have a row for each axis and then one of values."""
    gradients = allocate(raw.shape[1], len(width))
    np.multiply(raw[:-1], (gradient_scale / (width * width))[:, None], out=gradients.T)
    return GaussSum(raw[-1] * scale, gradients)
