"""Points sorted into the cells of an unbounded lattice. Only occupied cells cost anything."""

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import allocate
from itlviz.kernels.simd import exact_fma
from itlviz.kernels.types import FloatArray, IntArray

_SCRAMBLE = -0x61C8864680B583EB  # 2^64 over the golden ratio, as a signed integer.
_LARGEST_INDEX = 2.0**61


class Cells:
    """Cell c has the lattice index `keys[c]` and holds `points[starts[c] : starts[c + 1]]`.

    Row i of `given` is row `places[i]` there. Keys have three entries; unused leading ones are zero.
    """

    def __init__(self, given: FloatArray, side: FloatArray) -> None:
        count = len(given)
        self.table = np.zeros(4 << count.bit_length(), np.int32)  # Open addressing; holds cell + 1.
        keys, sizes = np.empty((count, 3), np.int64), np.empty(count, np.int64)
        self.places = allocate(count).view(np.int64)
        cells = _number_cells(given, side, self.table, keys, sizes, self.places)
        self.keys, self.sizes = keys[:cells], sizes[:cells]
        self.starts = np.concatenate(([0], np.cumsum(self.sizes)))
        self.points = allocate(*given.shape)
        _sort(given, self.starts[:-1].copy(), self.places, self.points)

    def sort(self, weights: FloatArray) -> FloatArray:
        ordered = allocate(len(weights))
        ordered[self.places] = weights
        return ordered

    def unsort(self, ordered: FloatArray) -> FloatArray:
        return ordered.take(self.places, axis=0, out=allocate(*ordered.shape), mode="clip")


@inline
def split(coordinate: float, side: float) -> tuple[int, float]:
    """A coordinate's cell, and how far across the cell it lies, without losing any of its digits."""
    inverse = 1 / side
    rough = np.floor(coordinate * inverse)
    if abs(rough) >= _LARGEST_INDEX:
        # Out here distinct floats are many cells apart, so any index will do that keeps them apart.
        return int(np.float64(coordinate).view(np.int64)) * _SCRAMBLE, 0.5
    rest = exact_fma(-rough, side, coordinate) * inverse
    correction = np.floor(rest)
    return int(rough) + int(correction), rest - correction


@inline
def find_slot(table: IntArray, keys: IntArray, a: int, b: int, c: int) -> int:
    """Where a key is in the table, or the empty slot where it belongs."""
    mixed = ((a * _SCRAMBLE + b) * _SCRAMBLE + (c >> 3)) * _SCRAMBLE
    # Neighbours along the last axis mostly share a cache line.
    slot = (((mixed ^ (mixed >> 29)) * _SCRAMBLE >> 32) + (c & 7)) & (len(table) - 1)
    while table[slot]:
        cell = table[slot] - 1
        if keys[cell, 2] == c and keys[cell, 1] == b and keys[cell, 0] == a:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _number_cells(
    points: FloatArray, side: FloatArray, table: IntArray, keys: IntArray, sizes: IntArray, cells: IntArray
) -> int:
    found = 0
    for i in range(len(points)):
        a = b = c = 0
        for axis in range(len(side)):
            a, b, c = b, c, split(points[i, axis], side[axis])[0]
        slot = find_slot(table, keys, a, b, c)
        if table[slot] == 0:
            keys[found, 0], keys[found, 1], keys[found, 2], sizes[found] = a, b, c, 0
            found += 1
            table[slot] = found
        cells[i] = table[slot] - 1
        sizes[cells[i]] += 1
    return found


@kernel
def _sort(points: FloatArray, next_free: IntArray, places: IntArray, ordered: FloatArray) -> None:
    """`places` comes in holding each point's cell, and leaves holding its row in `ordered`."""
    for i in range(len(points)):
        place = next_free[places[i]]
        next_free[places[i]] = place + 1
        places[i] = place
        for axis in range(points.shape[1]):
            ordered[place, axis] = points[i, axis]
