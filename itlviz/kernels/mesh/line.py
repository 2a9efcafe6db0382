"""The same mesh in one dimension, rearranged for when points far outnumber cells.

A node's share is a polynomial in a point's offset within its cell. So a cell needs only the moments
of its points' offsets, and the field across it is one polynomial. That takes the stencil out of the
loops over points, which then handle eight at a time.
"""

from collections.abc import Callable
from functools import partial

from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import aligned_zeros, load, on_stack, store, transpose
from itlviz.kernels.mesh.frames import SCALE, locate
from itlviz.kernels.mesh.stencil import DEGREE, RADIUS, SHARES
from itlviz.kernels.mesh.whole import Mesh
from itlviz.kernels.simd import NARROW, fma, full, total
from itlviz.kernels.types import FloatArray

_BATCH = 8 * NARROW


class Line(Mesh):
    BATCH = _BATCH

    def _spread_batches(self, points: FloatArray, weights: FloatArray, grid: FloatArray) -> None:
        _spread(points, weights, self._frame, aligned_zeros(*self._cells, NARROW), grid)

    def _batch_gatherer(self, grid: FloatArray) -> Callable[..., None]:
        polynomials = aligned_zeros(*self._cells, NARROW)
        _fit(grid, polynomials)
        return partial(_gather, self._frame, polynomials)


@kernel
def _spread(
    points: FloatArray, weights: FloatArray, frame: FloatArray, moments: FloatArray, grid: FloatArray
) -> None:
    cells, powers = on_stack(1, _BATCH), on_stack(_BATCH, NARROW)
    for first in range(0, len(points), _BATCH):
        for at in range(0, _BATCH, NARROW):
            cell, offset = locate(load(points, first + at), frame, 0)
            store(cells, at, cell)
            power = load(weights, first + at) if len(weights) else full(1.0)
            for degree in range(NARROW):
                store(powers, (at + degree) * NARROW, power)
                power = power * offset
            transpose(powers, at * NARROW)
        for i in range(_BATCH):
            row = int(cells[0, i]) * NARROW
            store(moments, row, load(moments, row) + load(powers, i * NARROW))
    for index in range(len(moments)):
        nodes = load(grid, index + RADIUS)
        for degree in range(DEGREE + 1):
            nodes = fma(load(SHARES, degree * NARROW), moments[index, degree], nodes)
        store(grid, index + RADIUS, nodes)


@kernel
def _fit(grid: FloatArray, polynomials: FloatArray) -> None:
    for index in range(len(polynomials)):
        for degree in range(DEGREE + 1):
            polynomials[index, degree] = total(load(grid, index) * load(SHARES, degree * NARROW))


@kernel
def _gather(
    frame: FloatArray,
    polynomials: FloatArray,
    points: FloatArray,
    value_scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    places, terms = on_stack(2, _BATCH), on_stack(_BATCH, NARROW)
    value_squares = gradient_squares = full(0.0)
    for first in range(0, len(points), _BATCH):
        for at in range(0, _BATCH, NARROW):
            cell, offset = locate(load(points, first + at), frame, 0)
            store(places[0], at, cell)
            store(places[1], at, offset)
        for i in range(_BATCH):
            store(terms, i * NARROW, load(polynomials, int(places[0, i]) * NARROW))
        for at in range(0, _BATCH, NARROW):
            transpose(terms, at * NARROW)
            offset, value, slope = load(places[1], at), load(terms, (at + DEGREE) * NARROW), full(0.0)
            for degree in range(DEGREE - 1, -1, -1):
                slope = fma(slope, offset, value)
                value = fma(value, offset, load(terms, (at + degree) * NARROW))
            slope = slope * frame[0, SCALE]
            value_squares, gradient_squares = (
                fma(value, value, value_squares),
                fma(slope, slope, gradient_squares),
            )
            store(values, first + at, value * value_scale)
            store(gradients, first + at, slope * gradient_scale)
    squares[0] += total(value_squares)
    squares[1] += total(gradient_squares)
