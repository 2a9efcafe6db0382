"""How direct sums hold sources and results, and the loop of one point against a run of sources.

Sources are held as `columns`: a row for each coordinate, then one of weights, padded to whole
vectors. Differences are taken before they are scaled, so far from the origin nothing is lost.
"""

import math

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros, load, load_wide, scratch, store
from itlviz.kernels.rows import NO_ROWS, ONES
from itlviz.kernels.simd import NARROW, WIDE, Vector, fma, fold, full, keep_lanes, total
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import FloatArray, GaussSum, IntArray
from itlviz.kernels.windows import evaluate

_CACHED_ROWS = 256


def as_columns(points: FloatArray, weights: FloatArray | None) -> FloatArray:
    count, dimensions = points.shape
    columns = scratch(dimensions + 1, -(-count // WIDE) * WIDE)
    _fill_columns(points, ONES if weights is None else weights, columns)
    return columns


@kernel
def _fill_columns(points: FloatArray, weights: FloatArray, columns: FloatArray) -> None:
    for first in range(0, len(points), _CACHED_ROWS):
        last = min(first + _CACHED_ROWS, len(points))
        for axis in range(points.shape[1]):
            for i in range(first, last):
                columns[axis, i] = points[i, axis]
        for i in range(first, last):
            columns[points.shape[1], i] = weights[i] if len(weights) else 1.0
    for row in range(len(columns)):
        for i in range(len(points), columns.shape[1]):
            columns[row, i] = 0.0


def new_lanes(dimensions: int) -> FloatArray:
    """Running sums for one point: a vector for each axis, then one for values."""
    return aligned_zeros(dimensions + 1, NARROW)


@inline
def squared_distances(point: FloatArray, columns: FloatArray, at: int, inverse: FloatArray) -> Vector:
    """From a point to the sources `at : at + WIDE`, in widths."""
    scaled = (load_wide(columns, at) - point[0]) * inverse[0]
    squared = scaled * scaled
    for axis in range(1, len(inverse)):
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
    window: int,
    nearest: float,
    lanes: FloatArray,
    weight: float,
    reactions: FloatArray,
) -> None:
    """Add the terms of sources `start:stop` to `lanes`. Gradients lack their factor of 1/width².

    Unless `weight` is zero, also add the point's own terms to `reactions`, which is laid out like
    `columns`. Where a caller passes constants, the compiler drops the work that they make needless.
    """
    dimensions, stride = len(inverse), columns.shape[1]
    values = load(lanes, dimensions * NARROW)
    for vector in range(start // WIDE, (stop + WIDE - 1) // WIDE):
        at = vector * WIDE
        squared = squared_distances(point, columns, at, inverse)
        if at < start or at + WIDE > stop:
            squared = keep_lanes(squared, start - at, stop - at, math.inf)
        value, slope = evaluate(window, squared, nearest, dimensions)
        last_row = dimensions * stride + at
        weights = load_wide(columns, last_row)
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
    raw: FloatArray, places: IntArray | int, width: FloatArray, scales: tuple[float, float] = (1.0, 1.0)
) -> GaussSum:
    """Finish the raw sums at these places, or the first so many. A row is an axis; the last is values."""
    count, order = (places, NO_ROWS) if isinstance(places, int) else (len(places), places)
    values, gradients = np.empty(count), np.empty((count, len(width)))
    map_shares(
        lambda rows: _finish(raw, order, rows.start, rows.stop, width, *scales, values, gradients),
        count,
        raw.size,
    )
    return GaussSum(values, gradients)


@kernel
def _finish(
    raw: FloatArray,
    order: IntArray,
    start: int,
    stop: int,
    width: FloatArray,
    scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
) -> None:
    for first in range(start, stop, _CACHED_ROWS):
        last = min(first + _CACHED_ROWS, stop)
        for i in range(first, last):
            values[i] = raw[len(width), order[i] if len(order) else i] * scale
        for axis in range(len(width)):
            factor = gradient_scale / (width[axis] * width[axis])
            for i in range(first, last):
                gradients[i, axis] = raw[axis, order[i] if len(order) else i] * factor
