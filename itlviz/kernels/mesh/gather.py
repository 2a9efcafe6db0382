"""From a blurred grid back to points: values and gradients."""

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import load, on_stack, store, store_first, transpose
from itlviz.kernels.mesh.frames import BATCH, BATCH_LANES, SCALE, interleave, locate_batch
from itlviz.kernels.mesh.stencil import DEGREE, SHARE_SLOPES, SHARES
from itlviz.kernels.simd import (
    NARROW,
    Vector,
    fma,
    full,
    keep_lanes,
    total,
)
from itlviz.kernels.types import FloatArray


@inline
def _even_and_odd(offsets: Vector, node: int, table: FloatArray, degree: int) -> tuple[Vector, Vector]:
    """The even and odd parts of a node's polynomial. Its mirror image differs only in their sign."""
    square, top = offsets * offsets, degree - degree % 2
    even = full(table[top, node])
    for power in range(top - 2, -1, -2):
        even = fma(even, square, table[power, node])
    top = degree - 1 + degree % 2
    odd = full(table[top, node])
    for power in range(top - 2, 0, -2):
        odd = fma(odd, square, table[power, node])
    return even, odd * offsets


@inline
def _fill_stencils(offsets: FloatArray, size: int, shares: FloatArray, slopes: FloatArray) -> None:
    """For each eight points, a vector of shares and one of their slopes for each node."""
    for at in range(0, size, NARROW):
        offset = load(offsets, at)
        for node in range(NARROW // 2):
            own, mirror = (at + node) * NARROW, (at + NARROW - 1 - node) * NARROW
            even, odd = _even_and_odd(offset, node, SHARES, DEGREE)
            store(shares, own, even + odd)
            store(shares, mirror, even - odd)
            even, odd = _even_and_odd(offset, node, SHARE_SLOPES, DEGREE - 1)
            store(slopes, own, even + odd)
            store(slopes, mirror, odd - even)


@inline
def _pick(stencils: FloatArray, i: int, node: int) -> float:
    return stencils[np.uint64((i & -NARROW) * NARROW + (i & (NARROW - 1)) + node * NARROW)]


@inline
def _read_plane(
    grid: FloatArray, at: int, shares: FloatArray, slopes: FloatArray, i: int
) -> tuple[Vector, Vector]:
    nodes = load(grid, at)
    line, slope = nodes * _pick(shares, i, 0), nodes * _pick(slopes, i, 0)
    for row in range(1, NARROW):
        nodes = load(grid, at + row * grid.shape[2])
        line, slope = fma(nodes, _pick(shares, i, row), line), fma(nodes, _pick(slopes, i, row), slope)
    return line, slope


@inline
def _read_lines(
    grid: FloatArray,
    firsts: FloatArray,
    size: int,
    dimensions: int,
    shares: FloatArray,
    slopes: FloatArray,
    lines: FloatArray,
) -> None:
    """Interpolate on all axes but the last: `lines[0]` is the field, and `lines[back]` its slopes."""
    for i in range(size):
        at = int(firsts[i])
        if dimensions == 1:
            line = load(grid, at)
        elif dimensions == 2:
            line, slope = _read_plane(grid, at, shares[1], slopes[1], i)
            store(lines[1], i * NARROW, slope)
        else:
            line = across = deep = full(0.0)
            for layer in range(NARROW):
                nodes, slope = _read_plane(
                    grid, at + layer * grid.shape[1] * grid.shape[2], shares[1], slopes[1], i
                )
                line = fma(nodes, _pick(shares[2], i, layer), line)
                across = fma(slope, _pick(shares[2], i, layer), across)
                deep = fma(nodes, _pick(slopes[2], i, layer), deep)
            store(lines[1], i * NARROW, across)
            store(lines[2], i * NARROW, deep)
        store(lines[0], i * NARROW, line)


@inline
def _contract(lines: FloatArray, shares: FloatArray, at: int, count: int) -> Vector:
    """Interpolate eight points' lines along the last axis. Only the first `count` are real."""
    result = full(0.0)
    for node in range(NARROW):
        result = fma(load(lines, (at + node) * NARROW), load(shares, (at + node) * NARROW), result)
    return keep_lanes(result, 0, count, 0.0)


@kernel
def gather(
    frame: FloatArray,
    grid: FloatArray,
    points: FloatArray,
    value_scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    """Read a blurred grid at the points, and add the squares of values and gradients to `squares`.

    The results, but not the squares, are multiplied by their scales.
    """
    # A copy of the loop with its dimensions fixed is faster, and the plane is the usual case.
    if len(frame) == 2:
        _gather(2, points, frame, grid, (value_scale, gradient_scale), values, gradients, squares)
    else:
        _gather(len(frame), points, frame, grid, (value_scale, gradient_scale), values, gradients, squares)


@inline
def _gather(
    dimensions: int,
    points: FloatArray,
    frame: FloatArray,
    grid: FloatArray,
    scales: tuple[float, float],
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    value_scale, gradient_scale = scales
    places, lines = on_stack(4, BATCH), on_stack(3, BATCH_LANES)
    shares, slopes = on_stack(3, BATCH_LANES), on_stack(3, BATCH_LANES)
    value_squares = gradient_squares = full(0.0)
    for first in range(0, len(points), BATCH):
        size = min(BATCH, len(points) - first)
        locate_batch(dimensions, points[first : first + size], frame, grid, 0, places)
        for back in range(dimensions):
            _fill_stencils(places[back], size, shares[back], slopes[back])
        _read_lines(grid, places[3], size, dimensions, shares, slopes, lines)
        for at in range(0, size, NARROW):
            for back in range(dimensions):
                transpose(lines[back], at * NARROW)
                slope = _contract(lines[back], shares[0] if back else slopes[0], at, size - at)
                slope = slope * frame[dimensions - 1 - back, SCALE]
                gradient_squares = fma(slope, slope, gradient_squares)
                store(places[back], at, slope * gradient_scale)
            value = _contract(lines[0], shares[0], at, size - at)
            value_squares = fma(value, value, value_squares)
            store_first(values, first + at, size - at, value * value_scale)
        interleave(places, gradients[first : first + size])
    squares[0] += total(value_squares)
    squares[1] += total(gradient_squares)
