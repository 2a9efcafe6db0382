"""The same mesh in one dimension, rearranged for when points far outnumber cells.

A node's share is a polynomial in a point's offset within its cell. So a cell needs only the moments
of its points' offsets, and the field across it is one polynomial. That takes the stencil out of the
loops over points, which then handle eight at a time.
"""

from typing import Any

from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import aligned_zeros, load, load_first, on_stack, store, store_first, transpose
from itlviz.kernels.mesh import Mesh
from itlviz.kernels.simd import NARROW, fma, full, keep_lanes, total
from itlviz.kernels.stencil import DEGREE, RADIUS, SHARES
from itlviz.kernels.transfer import LAST, SCALE, locate
from itlviz.kernels.types import FloatArray

_BATCH = 8 * NARROW


class Line(Mesh):
    def _spread(self, points: FloatArray, weights: FloatArray, grid: FloatArray) -> None:
        moments = aligned_zeros(int(self._frame[0, LAST]) + 1, NARROW)
        _spread(points.reshape(-1), weights, self._frame, moments, grid.reshape(-1))

    def _gather(self, points: FloatArray, grid: FloatArray, *outputs: Any) -> None:
        polynomials = aligned_zeros(int(self._frame[0, LAST]) + 1, NARROW)
        _gather(points.reshape(-1), self._frame, grid.reshape(-1), polynomials, *outputs)


@kernel
def _spread(
    points: FloatArray, weights: FloatArray, frame: FloatArray, moments: FloatArray, grid: FloatArray
) -> None:
    cells, powers = on_stack(1, _BATCH), on_stack(_BATCH, NARROW)
    for first in range(0, len(points), _BATCH):
        size = min(_BATCH, len(points) - first)
        for at in range(0, size, NARROW):
            cell, offset = locate(load_first(points, first + at, size - at), frame, 0)
            store(cells, at, cell)
            power = load_first(weights, first + at, size - at) if len(weights) else full(1.0)
            for degree in range(NARROW):
                store(powers, (at + degree) * NARROW, power)
                power = power * offset
            transpose(powers, at * NARROW)
        for i in range(size):
            row = int(cells[0, i]) * NARROW
            store(moments, row, load(moments, row) + load(powers, i * NARROW))
    for index in range(len(moments)):
        nodes = load(grid, index + RADIUS)
        for degree in range(DEGREE + 1):
            nodes = fma(load(SHARES, degree * NARROW), moments[index, degree], nodes)
        store(grid, index + RADIUS, nodes)


@kernel
def _gather(
    points: FloatArray,
    frame: FloatArray,
    grid: FloatArray,
    polynomials: FloatArray,
    value_scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    for index in range(len(polynomials)):
        for degree in range(DEGREE + 1):
            polynomials[index, degree] = total(load(grid, index) * load(SHARES, degree * NARROW))
    places, terms = on_stack(2, _BATCH), on_stack(_BATCH, NARROW)
    value_squares = gradient_squares = full(0.0)
    for first in range(0, len(points), _BATCH):
        size = min(_BATCH, len(points) - first)
        for at in range(0, size, NARROW):
            cell, offset = locate(load_first(points, first + at, size - at), frame, 0)
            store(places[0], at, cell)
            store(places[1], at, offset)
        for i in range(size):
            store(terms, i * NARROW, load(polynomials, int(places[0, i]) * NARROW))
        for at in range(0, size, NARROW):
            transpose(terms, at * NARROW)
            offset, value, slope = load(places[1], at), load(terms, (at + DEGREE) * NARROW), full(0.0)
            for degree in range(DEGREE - 1, -1, -1):
                slope = fma(slope, offset, value)
                value = fma(value, offset, load(terms, (at + degree) * NARROW))
            value = keep_lanes(value, 0, size - at, 0.0)
            slope = keep_lanes(slope * frame[0, SCALE], 0, size - at, 0.0)
            value_squares, gradient_squares = (
                fma(value, value, value_squares),
                fma(slope, slope, gradient_squares),
            )
            store_first(values, first + at, size - at, value * value_scale)
            store_first(gradients, first + at, size - at, slope * gradient_scale)
    squares[0] += total(value_squares)
    squares[1] += total(gradient_squares)
