"""Points sorted into the cells of an unbounded lattice. Only occupied cells cost anything."""

from functools import partial
from typing import Any

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import scratch
from itlviz.kernels.rows import NO_ROWS, take_rows
from itlviz.kernels.simd import exact_fma
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import FloatArray, IntArray

_SCRAMBLE = -0x61C8864680B583EB  # 2^64 over the golden ratio, as a signed integer.
_LARGEST_INDEX = 2.0**61
_NANOSECONDS_PER_INDEX = 2


class Cells:
    """Cell c has the lattice index `keys[c]` and holds `points[starts[c] : starts[c + 1]]`.

    Keys are in lexical order. Row i of `given` is row `places[i]` there. The origin lies the share
    `zero_at` of the way across its cell.
    """

    def __init__(self, given: FloatArray, side: FloatArray, zero_at: float = 0.0) -> None:
        count = len(given)
        indices = scratch(*given.shape).view(np.int64)

        def index(rows: slice) -> IntArray:
            extremes = np.empty((2, len(side)), np.int64)
            _index(given[rows], side, zero_at, indices[rows], extremes)
            return extremes

        extremes = np.vstack(map_shares(index, count, given.size * _NANOSECONDS_PER_INDEX))
        self._order = _lexical_order(indices, extremes.min(axis=0).tolist(), extremes.max(axis=0).tolist())
        keys, starts = take_rows(indices, self._order), scratch(count + 1).view(np.int64)
        self.points, self.places = (
            take_rows(given, self._order, indices.view(np.float64)),
            scratch(count).view(np.int64),
        )
        cells = _find_runs(keys, self._order, starts, self.places)
        self.keys, self.starts = keys[:cells], starts[: cells + 1]

    def sort(self, given: FloatArray) -> FloatArray:
        return take_rows(given, self._order)

    def unsort(self, ordered: FloatArray) -> FloatArray:
        return take_rows(ordered, self.places)


def _lexical_order(indices: IntArray, lows: list[int], highs: list[int]) -> IntArray:
    """`np.lexsort` of the rows, some twenty times as fast.

    A word holds a row's number under as many bits of its indices as fit, so one plain sort of the words
    usually does it. Bits that are left over take further sorts, the most significant last.
    """
    count = len(indices)
    row_bits, order = count.bit_length(), NO_ROWS
    left = [[axis, lows[axis], 0, (highs[axis] - lows[axis]).bit_length()] for axis in range(len(lows))]
    while left:
        digits, used = [], row_bits
        while left and used < 64:
            axis, low, shift, bits = left.pop()
            digits.append((axis, low, shift, used))
            if bits > 64 - used:
                left.append([axis, low, shift + 64 - used, bits - 64 + used])
            used += bits
        words = scratch(count).view(np.uint64)
        map_shares(partial(_pack_rows, indices, order, np.array(digits), words), count, 2 * count)
        words.sort()
        words &= np.uint64((1 << row_bits) - 1)
        order = take_rows(order, words.view(np.int64)) if len(order) else words.view(np.int64)
    return order


def _pack_rows(indices: IntArray, order: IntArray, digits: IntArray, words: Any, rows: slice) -> None:
    _pack(indices, order, digits, words, rows.start, rows.stop)


@inline
def split(coordinate: float, side: float, zero_at: float) -> tuple[int, float]:
    """A coordinate's cell, and how far across the cell it lies, without losing any of its digits."""
    inverse = 1 / side
    rough = np.floor(coordinate * inverse)
    if abs(rough) >= _LARGEST_INDEX:
        # Out here distinct floats are many cells apart, so any index will do that keeps them apart.
        return int(np.float64(coordinate).view(np.int64)) * _SCRAMBLE, 0.5
    rest = exact_fma(-rough, side, coordinate) * inverse + zero_at
    correction = np.floor(rest)
    return int(rough) + int(correction), rest - correction


@kernel
def _index(
    points: FloatArray, side: FloatArray, zero_at: float, indices: IntArray, extremes: IntArray
) -> None:
    for axis in range(len(side)):
        length = side[axis]
        low = high = split(points[0, axis], length, zero_at)[0]
        for i in range(len(points)):
            indices[i, axis] = index = split(points[i, axis], length, zero_at)[0]
            low, high = min(low, index), max(high, index)
        extremes[0, axis], extremes[1, axis] = low, high


@kernel
def _pack(indices: IntArray, order: IntArray, digits: IntArray, words: Any, start: int, stop: int) -> None:
    """Each digit is an axis, its lowest index, the bits to drop, and where in the word the rest go."""
    for i in range(start, stop):
        word, row = np.uint64(i), order[i] if len(order) else i
        for k in range(len(digits)):
            index = np.uint64(indices[row, digits[k, 0]]) - np.uint64(digits[k, 1])
            word |= index >> np.uint64(digits[k, 2]) << np.uint64(digits[k, 3])
        words[i] = word


@kernel
def _find_runs(keys: IntArray, order: IntArray, starts: IntArray, places: IntArray) -> int:
    """Move the distinct keys to the front, note where each began, and count them."""
    cells = 0
    for i in range(len(keys)):
        places[order[i]], starts[cells], differs = i, i, i == 0
        for axis in range(keys.shape[1]):
            differs |= keys[i, axis] != keys[max(cells - 1, 0), axis]
        if differs:
            for axis in range(keys.shape[1]):
                keys[cells, axis] = keys[i, axis]
            cells += 1
    starts[cells] = len(keys)
    return cells
