"""Passes over tall, narrow arrays, at which NumPy is several times slower than memory allows."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import load, scratch
from itlviz.kernels.simd import NARROW, fma, full, lane, minimum, total
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import FloatArray, IntArray

Number = TypeVar("Number", bound=np.generic)

ONES = np.empty(0)  # Stands for a vector of ones, without compiling each kernel twice.
NO_ROWS = np.empty(0, np.int64)  # Likewise, for row numbers that are not given.
_CACHED_ROWS = 16_384
_NANOSECONDS_TO_READ = 0.25


class Piece(NamedTuple):
    """`factor * row_factors[:, None] * block`, to be added to some columns of a table."""

    columns: Sequence[int]
    block: FloatArray
    factor: float = 1.0
    row_factors: FloatArray = ONES


def assemble(shape: tuple[int, ...], pieces: Sequence[Piece]) -> FloatArray:
    """The sum of the pieces, as an (N, M) table."""
    table = np.empty(shape)

    def task(rows: slice) -> None:
        for start in range(rows.start, rows.stop, _CACHED_ROWS):
            stop = min(start + _CACHED_ROWS, rows.stop)
            table[start:stop] = 0
            for columns, block, factor, row_factors in pieces:
                for place, column in enumerate(columns):
                    _add_column(block, place, factor, row_factors, start, stop, table, column)

    map_shares(task, len(table), sum(piece.block.size for piece in pieces))
    return table


def scale_rows(block: FloatArray, factors: FloatArray) -> FloatArray:
    return assemble(block.shape, [Piece(range(block.shape[1]), block, 1.0, factors)])


def take_columns(table: FloatArray, columns: list[int]) -> FloatArray:
    if columns == list(range(table.shape[1])):
        return table
    taken = np.empty((len(table), len(columns)))

    def task(rows: slice) -> None:
        for place, column in enumerate(columns):
            taken[rows, place] = table[rows, column]

    map_shares(task, len(table), taken.size)
    return taken


def take_rows(table: NDArray[Number], rows: IntArray, out: NDArray[Number] | None = None) -> NDArray[Number]:
    """`table[rows]`, for entries of eight bytes."""
    taken = scratch(len(rows), *table.shape[1:]).view(table.dtype) if out is None else out
    map_shares(lambda some: table.take(rows[some], 0, taken[some], "clip"), len(rows), 3 * len(rows))
    return taken


def put_rows(block: FloatArray, rows: IntArray, table: FloatArray) -> None:
    """`table[rows] = block`, which NumPy does far faster if a row is one item."""
    item = np.dtype((np.void, table.strides[0]))
    table.view(item).put(rows, block.view(item))


def invert(order: IntArray) -> IntArray:
    """The place of each row in a permutation."""
    places = scratch(len(order)).view(np.int64)
    places[order] = np.arange(len(order))
    return places


def bounds(points: FloatArray) -> FloatArray:
    """The least and greatest value of each column: (2, M)."""
    if points.shape[1] > NARROW:
        return np.array([points.min(axis=0), points.max(axis=0)])

    def of_share(rows: FloatArray) -> FloatArray:
        box = np.empty((2, rows.shape[1]))
        _fill_bounds(rows.reshape(-1), box)
        return box

    boxes = map_shares(lambda rows: of_share(points[rows]), len(points), points.size * _NANOSECONDS_TO_READ)
    return boxes[0] if len(boxes) == 1 else of_share(np.vstack(boxes))


@kernel
def _add_column(
    block: FloatArray,
    place: int,
    factor: float,
    row_factors: FloatArray,
    start: int,
    stop: int,
    table: FloatArray,
    column: int,
) -> None:
    source, target, factors = block[start:stop, place], table[start:stop, column], row_factors[start:stop]
    for i in range(len(target)):
        target[i] += source[i] * (factor * factors[i] if len(factors) else factor)


@kernel
def dot(left: FloatArray, right: FloatArray) -> float:
    """Of two vectors, in a fixed order and on one thread, neither of which BLAS promises."""
    whole = len(left) - len(left) % (2 * NARROW)
    first = second = full(0.0)
    for at in range(0, whole, 2 * NARROW):
        first = fma(load(left, at), load(right, at), first)
        second = fma(load(left, at + NARROW), load(right, at + NARROW), second)
    rest = 0.0
    for at in range(whole, len(left)):
        rest += left[at] * right[at]
    return total(first + second) + rest


def sum_of_squares(array: FloatArray) -> float:
    flat = array.reshape(-1)
    return sum(
        map_shares(lambda part: dot(flat[part], flat[part]), len(flat), array.size * _NANOSECONDS_TO_READ)
    )


def sum_of(values: FloatArray) -> float:
    return float(
        sum(
            map_shares(
                lambda part: np.add.reduce(values[part]), len(values), 4 * len(values) * _NANOSECONDS_TO_READ
            )
        )
    )


@kernel
def _fill_bounds(values: FloatArray, box: FloatArray) -> None:
    dimensions = box.shape[1]
    step = NARROW - NARROW % dimensions  # Whole rows, so that a lane always sees the same column.
    low = negated_high = full(math.inf)
    at = 0
    while at + NARROW <= len(values):
        low, negated_high = minimum(low, load(values, at)), minimum(negated_high, -1.0 * load(values, at))
        at += step
    for axis in range(dimensions):
        least, greatest = math.inf, -math.inf
        for index in range(axis, step, dimensions):
            least, greatest = min(least, lane(low, index)), max(greatest, -lane(negated_high, index))
        for index in range(at + axis, len(values), dimensions):
            least, greatest = min(least, values[index]), max(greatest, values[index])
        box[0, axis], box[1, axis] = least, greatest
