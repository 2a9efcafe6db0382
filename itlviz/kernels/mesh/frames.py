"""Where points lie on a grid, for spreading weights before the blur and gathering results after it.

A grid always has three axes, the unused leading ones of length 1. A `frame` places points on it,
with a row for each coordinate: position = (x - ORIGIN) * SCALE + SHIFT, in cells up to LAST.
Points go through in batches, one short stage at a time, so that the processor can overlap them.
Scratch rows are indexed by `back`, the axis counted from the last.
"""

from itlviz.kernels.compiler import inline
from itlviz.kernels.memory import load, store
from itlviz.kernels.simd import (
    NARROW,
    Vector,
    evens,
    fma,
    full,
    minimum,
    odds,
    truncate,
    zip_high,
    zip_low,
)
from itlviz.kernels.types import FloatArray

ORIGIN, SCALE, SHIFT, LAST = range(4)

BATCH = 16
BATCH_LANES = BATCH * NARROW


@inline
def locate(coordinates: Vector, frame: FloatArray, axis: int) -> tuple[Vector, Vector]:
    """Each coordinate's cell, and its offset from the cell's centre."""
    position = fma(coordinates - frame[axis, ORIGIN], frame[axis, SCALE], frame[axis, SHIFT])
    cell = truncate(minimum(position, frame[axis, LAST]))
    return cell, position - 0.5 - cell


@inline
def _separate(points: FloatArray, places: FloatArray) -> None:
    """Copy each column of a batch into the row `back` of `places`."""
    if points.shape == (BATCH, 2):
        for at in range(0, BATCH, NARROW):
            first, second = load(points, 2 * at), load(points, 2 * at + NARROW)
            store(places[1], at, evens(first, second))
            store(places[0], at, odds(first, second))
        return
    for back in range(points.shape[1]):
        for i in range(len(points)):
            places[back, i] = points[i, points.shape[1] - 1 - back]


@inline
def interleave(places: FloatArray, points: FloatArray) -> None:
    """The reverse of `_separate`."""
    if points.shape == (BATCH, 2):
        for at in range(0, BATCH, NARROW):
            first, second = load(places[1], at), load(places[0], at)
            store(points, 2 * at, zip_low(first, second))
            store(points, 2 * at + NARROW, zip_high(first, second))
        return
    for back in range(points.shape[1]):
        for i in range(len(points)):
            points[i, points.shape[1] - 1 - back] = places[back, i]


@inline
def locate_batch(
    dimensions: int, points: FloatArray, frame: FloatArray, grid: FloatArray, margin: int, places: FloatArray
) -> None:
    """For each point, its offset from its cell's centre on each axis, then its first node's flat index."""
    _separate(points, places)
    stride = 1.0
    for back in range(dimensions):
        for at in range(0, len(points), NARROW):
            cell, offset = locate(load(places[back], at), frame, dimensions - 1 - back)
            store(places[back], at, offset)
            store(
                places[3], at, fma(cell + float(margin), stride, load(places[3], at) if back else full(0.0))
            )
        stride *= grid.shape[2 - back]
