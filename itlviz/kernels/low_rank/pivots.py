"""Points at which to interpolate a smooth kernel sum, and the Cholesky factor of their kernel matrix."""

import math

import numpy as np

from itlviz.kernels.blocks import ROWS, apply_gaussian, fill_distances
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros, load_wide, store
from itlviz.kernels.pairs import as_columns
from itlviz.kernels.simd import WIDE, fma, full_wide, keep_lanes
from itlviz.kernels.types import FloatArray

_PICKS = 12  # From each vector of candidates.
_ROUNDING = 1e-12  # A residual this small says nothing.
_BAND = 4  # Rows of the factor that are applied together.


class Pivots:
    """`points[:rank]`, chosen one at a time where those before explain least of the kernel."""

    def __init__(self, width: FloatArray) -> None:
        self._width, self.rank = width, 0
        self.points, self._factor = np.empty((0, len(width))), np.empty((0, 0))

    def extend(self, candidates: FloatArray, rank: int) -> FloatArray:
        """Add pivots up to this rank. Returns the share of each candidate's kernel that was unexplained."""
        if rank + _BAND > len(self.points):
            room = rank + _BAND - len(self.points)
            self.points, self._factor = (
                np.pad(self.points, [(0, room), (0, 0)]),
                np.pad(self._factor, (0, room)),
            )
        columns = as_columns(candidates, None)
        residuals, work = np.zeros(columns.shape[1]), aligned_zeros(rank + _BAND, WIDE)
        self.rank = _extend(
            columns, len(candidates), self._width, self.rank, rank, self.points, self._factor, work, residuals
        )
        return residuals[: len(candidates)]

    def interpolate(self, fields: FloatArray, coarse_rank: int) -> FloatArray:
        """Weights on the pivots whose kernel sums match `fields`, (rank, F), at the pivots.

        Column 2f has the weights for field f, and column 2f + 1 what they gain from the pivots after
        `coarse_rank`.
        """
        weights = aligned_zeros(self.rank + _BAND, -(-2 * fields.shape[1] // WIDE) * WIDE)
        weights[: self.rank, : 2 * fields.shape[1]] = fields.repeat(2, axis=1)
        _solve_lower(self._factor, self.rank, weights)
        weights[:coarse_rank, 1::2] = 0
        _solve_upper(self._factor, self.rank, weights)
        return weights


@kernel
def fill_kernels(
    points: FloatArray, columns: FloatArray, at: int, width: FloatArray, block: FloatArray
) -> None:
    """A row of `block` for each point: its Gaussian kernel with the sources `at : at + WIDE`."""
    for first in range(0, len(points), ROWS):
        rows = points[first : first + ROWS]
        fill_distances(rows, columns, at, width, block[first:])
        apply_gaussian(len(rows), width, block[first:])


@inline
def _eliminate(factor: FloatArray, row: int, start: int, table: FloatArray, at: int) -> None:
    """Finish one row of a forward substitution, in which the rows before `start` are already subtracted."""
    rest = load_wide(table[row], at)
    for known in range(start, row):
        rest = fma(load_wide(table[known], at), -factor[row, known], rest)
    store(table[row], at, rest * (1 / factor[row, row]))


@kernel
def _solve_lower(factor: FloatArray, rank: int, table: FloatArray) -> None:
    for at in range(0, table.shape[1], WIDE):
        for row in range(0, rank, _BAND):
            a = b = c = d = full_wide(0.0)
            for known in range(row):
                solved = load_wide(table[known], at)
                a, b = fma(solved, factor[row, known], a), fma(solved, factor[row + 1, known], b)
                c, d = fma(solved, factor[row + 2, known], c), fma(solved, factor[row + 3, known], d)
            store(table[row], at, load_wide(table[row], at) - a)
            store(table[row + 1], at, load_wide(table[row + 1], at) - b)
            store(table[row + 2], at, load_wide(table[row + 2], at) - c)
            store(table[row + 3], at, load_wide(table[row + 3], at) - d)
            for each in range(row, min(row + _BAND, rank)):
                _eliminate(factor, each, row, table, at)


@kernel
def _solve_upper(factor: FloatArray, rank: int, table: FloatArray) -> None:
    for at in range(0, table.shape[1], WIDE):
        for row in range(rank - 1, -1, -1):
            solved = load_wide(table[row], at) * (1 / factor[row, row])
            store(table[row], at, solved)
            for above in range(row):
                store(table[above], at, fma(solved, -factor[row, above], load_wide(table[above], at)))


@kernel
def _extend(
    columns: FloatArray,
    count: int,
    width: FloatArray,
    rank: int,
    limit: int,
    points: FloatArray,
    factor: FloatArray,
    work: FloatArray,
    residuals: FloatArray,
) -> int:
    for at in range(0, count, WIDE):
        fill_kernels(points[:rank], columns, at, width, work)
        _solve_lower(factor, rank, work)
        left = keep_lanes(full_wide(1.0), 0, count - at, 0.0)
        for row in range(rank):
            left = left - load_wide(work[row], 0) * load_wide(work[row], 0)
        store(residuals, at, left)
        for _ in range(min(_PICKS, limit - rank)):
            best = 0
            for lane in range(WIDE):
                best = lane if residuals[at + lane] > residuals[at + best] else best
            if not residuals[at + best] > _ROUNDING:
                break
            for axis in range(len(width)):
                points[rank, axis] = columns[axis, at + best]
            for row in range(rank):
                factor[rank, row] = work[row, best]
            factor[rank, rank] = math.sqrt(residuals[at + best])
            fill_kernels(points[rank : rank + 1], columns, at, width, work[rank:])
            _eliminate(factor, rank, 0, work, 0)
            store(
                residuals, at, load_wide(residuals, at) - load_wide(work[rank], 0) * load_wide(work[rank], 0)
            )
            rank += 1
        store(residuals, at, left)
    return rank
