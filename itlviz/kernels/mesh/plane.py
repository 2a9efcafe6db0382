"""The mesh in two dimensions, rearranged like `Line` for when points far outnumber cells.

Within a cell the shares are products of two Chebyshev polynomials, of which 32 matter. In single
precision a cell's moments, or its field, then fill two cache lines, where a stencil touches sixteen.
Only what happens inside a cell is single: the grid and the blur stay double.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import (
    aligned_empty,
    aligned_zeros,
    load,
    load_singles,
    on_stack,
    prefetch,
    singles_on_stack,
    store,
    transpose,
)
from itlviz.kernels.mesh.frames import SCALE, locate
from itlviz.kernels.mesh.stencil import DEGREE, RADIUS, SHARES
from itlviz.kernels.mesh.whole import Mesh
from itlviz.kernels.rows import bounds
from itlviz.kernels.simd import NARROW, SINGLES, evens, fma, full, odds, to_single, total, zip_high, zip_low
from itlviz.kernels.traced import Lines, Value, traced
from itlviz.kernels.types import FloatArray, IntArray

_GROUPS = 4  # Of SINGLES points, one to a lane.
_BATCH = _GROUPS * SINGLES
_AHEAD = 4 * _BATCH  # Floats that are fetched before their turn.
_TERMS = 2 * SINGLES
_PLACES, _SQUARES = 3 * SINGLES, _TERMS * SINGLES  # The singles that a group has of each.
_ORDERS = DEGREE + 1
# Terms of degree a across the rows and b along them are kept for b < _KEPT[a], at _FIRST[a] + b.
_KEPT = np.array([7, 6, 6, 5, 4, 3, 1])
_FIRST = np.cumsum(_KEPT) - _KEPT
_MOST_ADDED = 64  # Points in a cell's moments, beyond which their rounding would show.
# Each node's share as a Chebyshev series in twice the offset: a row for each degree, and for each node.
_BY_DEGREE: Any = np.apply_along_axis(
    chebyshev.poly2cheb, 0, SHARES / 2.0 ** np.arange(_ORDERS)[:, None]
).copy()
_BY_NODE: Any = np.pad(_BY_DEGREE, [(0, NARROW - _ORDERS), (0, 0)]).T.copy()


class Plane(Mesh):
    BATCH = _BATCH
    SPREAD_PER_NODE = 8.0

    def _spread_batches(self, points: FloatArray, weights: FloatArray, grid: FloatArray) -> None:
        unit = _largest(weights) if len(weights) else 1.0  # Singles have a narrow range.
        moments = aligned_zeros(*self._cells, _TERMS // 2).view(np.float32)
        _spread(
            points, weights, unit, self._frame, moments, np.zeros(moments.size // _TERMS, np.uint8), grid[0]
        )

    def _batch_gatherer(self, grid: FloatArray) -> Callable[..., None]:
        rows, columns = self._cells
        unit, series = _largest(grid), aligned_empty(rows, columns + 1, _TERMS // 2).view(np.float32)
        _fit(grid[0], 1 / unit, aligned_zeros(NARROW, columns, NARROW), series)
        return partial(_gather, self._frame, series, unit)


def _largest(array: FloatArray) -> float:
    return max(float(np.abs(bounds(array.reshape(-1, 1))).max()), 1e-300)


@inline
def _locate_batch(points: FloatArray, frame: FloatArray, row: int, cells: FloatArray, places: Any) -> None:
    """Each point's flat cell, for rows of this length, and twice its offsets from the cell's centre."""
    for at in range(0, _BATCH, NARROW):
        first, second = load(points, 2 * at), load(points, 2 * at + NARROW)
        prefetch(points, 2 * at + _AHEAD)
        prefetch(points, 2 * at + _AHEAD + NARROW)
        across, u = locate(evens(first, second), frame, 0)
        along, v = locate(odds(first, second), frame, 1)
        store(cells, at, fma(across, float(row), along))
        store(places[at // SINGLES], at % SINGLES, to_single(u + u))
        store(places[at // SINGLES], at % SINGLES + SINGLES, to_single(v + v))


def _chebyshev(x: Value) -> tuple[list[Any], list[Any]]:
    """The polynomials at x, and their derivatives."""
    values: list[Any] = [1, x]
    second_kind: list[Any] = [1, 2 * x]
    for _ in range(2, _ORDERS):
        values.append(2 * x * values[-1] - values[-2])
        second_kind.append(2 * x * second_kind[-1] - second_kind[-2])
    return values, [0] + [degree * second_kind[degree - 1] for degree in range(1, _ORDERS)]


@traced
def _fill_terms(places: Lines, terms: Lines) -> None:
    """Every term, from lines of two offsets and a weight."""
    across, along, weight = _chebyshev(places[0])[0], _chebyshev(places[1])[0], places[2]
    for a, first in enumerate(_FIRST.tolist()):
        for b in range(_KEPT[a]):
            terms[first + b] = weight * across[a] * along[b]


@traced
def _add_terms(terms: Lines, places: Lines) -> None:
    """Replace two lines of offsets by the series' slopes in them, and put its value after them."""
    (across, across_slopes), (along, along_slopes) = _chebyshev(places[0]), _chebyshev(places[1])
    sums: list[Any] = [0, 0, 0]
    for a, first in reversed(list(enumerate(_FIRST.tolist()))):  # The smallest terms first.
        line = sum(terms[first + b] * along[b] for b in reversed(range(_KEPT[a])))
        slope = sum(terms[first + b] * along_slopes[b] for b in range(1, _KEPT[a]))
        sums = [sums[0] + line * across_slopes[a], sums[1] + slope * across[a], sums[2] + line * across[a]]
    places[0], places[1], places[2] = sums


@inline
def _slot(i: int, half: int) -> int:
    """Where half of a point's terms lie while its group's two squares have a line for each point."""
    return i // SINGLES * _SQUARES + (half * SINGLES + i % SINGLES) * SINGLES


@kernel
def _empty_cell(moments: Any, cell: int, unit: float, grid: FloatArray) -> None:
    """Move a cell's moments onto its nodes."""
    lines, first = on_stack(_ORDERS, NARROW), cell * _TERMS
    for a in range(_ORDERS):
        line = full(0.0)
        for b in range(_ORDERS):
            if b < _KEPT[a]:
                line = fma(
                    load(_BY_DEGREE, b * NARROW), np.float64(moments.flat[first + _FIRST[a] + b]), line
                )
        store(lines, a * NARROW, line)
    for node in range(NARROW):
        line = full(0.0)
        for a in range(_ORDERS):
            line = fma(load(lines, a * NARROW), _BY_DEGREE[a, node], line)
        at = (cell // moments.shape[1] + RADIUS + node) * grid.shape[1] + cell % moments.shape[1] + RADIUS
        store(grid, at, fma(line, unit, load(grid, at)))
    for term in range(0, _TERMS, NARROW):
        store(moments, first + term, to_single(full(0.0)))


@kernel
def _spread(
    points: FloatArray,
    weights: FloatArray,
    unit: float,
    frame: FloatArray,
    moments: Any,
    counts: IntArray,
    grid: FloatArray,
) -> None:
    cells = on_stack(1, _BATCH)
    places, terms = singles_on_stack(_GROUPS, _PLACES), singles_on_stack(_GROUPS, _SQUARES)
    for first in range(0, len(points), _BATCH):
        _locate_batch(points[first:], frame, moments.shape[1], cells, places)
        for at in range(0, _BATCH, NARROW):
            weight = load(weights, first + at) * (1 / unit) if len(weights) else full(1.0)
            store(places[at // SINGLES], at % SINGLES + 2 * SINGLES, to_single(weight))
        for group in range(_GROUPS):
            for i in range(group * SINGLES, (group + 1) * SINGLES):
                prefetch(moments, int(cells[0, i]) * _TERMS)
                prefetch(moments, int(cells[0, i]) * _TERMS + SINGLES)
            _fill_terms(places[group], terms[group])
        for at in range(0, terms.size, SINGLES**2):
            transpose(terms, at)
        for i in range(_BATCH):
            cell = int(cells[0, i])
            for half in range(2):
                at = cell * _TERMS + half * SINGLES
                store(moments, at, load_singles(moments, at) + load_singles(terms, _slot(i, half)))
            counts[np.uint64(cell)] += 1
            if counts[np.uint64(cell)] == _MOST_ADDED:
                _empty_cell(moments, cell, unit, grid)
                counts[cell] = 0
    for cell in range(len(counts)):
        if counts[cell]:
            _empty_cell(moments, cell, unit, grid)


@kernel
def _fit(grid: FloatArray, scale: float, lines: FloatArray, series: Any) -> None:
    """Each cell's field as a series. `lines` holds the series along the last eight rows of nodes."""
    for row in range(len(series) + NARROW - 1):
        for column in range(lines.shape[1]):
            line = full(0.0)
            for node in range(NARROW):
                line = fma(load(_BY_NODE, node * NARROW), grid[row, column + node], line)
            store(lines[row % NARROW], column * NARROW, line * scale)
        top = row - NARROW + 1
        for column in range(lines.shape[1] if top >= 0 else 0):
            for a in range(_ORDERS):
                line = full(0.0)
                for node in range(NARROW):
                    line = fma(
                        load(lines[(top + node) & (NARROW - 1)], column * NARROW), _BY_DEGREE[a, node], line
                    )
                # Terms that are not kept are overwritten by the next store, or land in a spare cell.
                store(series[top], column * _TERMS + _FIRST[a], to_single(line))


@kernel
def _gather(
    frame: FloatArray,
    series: Any,
    unit: float,
    points: FloatArray,
    value_scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    cells = on_stack(1, _BATCH)
    places, terms = singles_on_stack(_GROUPS, _PLACES), singles_on_stack(_GROUPS, _SQUARES)
    value_squares = gradient_squares = full(0.0)
    for first in range(0, len(points), _BATCH):
        _locate_batch(points[first:], frame, series.shape[1], cells, places)
        for i in range(_BATCH):
            for half in range(2):
                store(terms, _slot(i, half), load_singles(series, int(cells[0, i]) * _TERMS + half * SINGLES))
        for at in range(0, terms.size, SINGLES**2):
            transpose(terms, at)
        for group in range(_GROUPS):
            _add_terms(terms[group], places[group])
            for at in range(first + _BATCH + group * SINGLES, first + _BATCH + (group + 1) * SINGLES, NARROW):
                prefetch(values, at)
                prefetch(gradients, 2 * at)
                prefetch(gradients, 2 * at + NARROW)
        for at in range(0, _BATCH, NARROW):
            place = at // SINGLES * _PLACES + at % SINGLES
            x = load(places, place) * (2 * unit * frame[0, SCALE])
            y = load(places, place + SINGLES) * (2 * unit * frame[1, SCALE])
            found = load(places, place + 2 * SINGLES) * unit
            value_squares, gradient_squares = (
                fma(found, found, value_squares),
                gradient_squares + fma(x, x, y * y),
            )
            store(values, first + at, found * value_scale)
            store(gradients, 2 * (first + at), zip_low(x, y) * gradient_scale)
            store(gradients, 2 * (first + at) + NARROW, zip_high(x, y) * gradient_scale)
    squares[0] += total(value_squares)
    squares[1] += total(gradient_squares)
