"""The mesh: spread weights onto nodes, blur them, and gather values and gradients back.

A grid always has three axes, the unused leading ones of length 1. A `frame` places points on it,
with a row for each coordinate: position = (x - ORIGIN) * SCALE + SHIFT, in cells up to LAST.
Blurring works in place and moves the result RADIUS nodes toward the grid's first corner.
"""

import math
from functools import partial

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.simd import NARROW, Vector, aligned_zeros, fma, full, lane, load, store, total
from itlviz.kernels.stencil import DEGREE, RADIUS, SHARE_SLOPES, SHARES, SPACING, TAPS
from itlviz.kernels.threads import count_parts, run_parts, share
from itlviz.kernels.types import FloatArray, GaussSum

ORIGIN, SCALE, SHIFT, LAST = range(4)
NO_WEIGHTS = np.empty(0)  # Stands for weights of 1, without compiling each kernel twice.

_STRIP = 8 * NARROW  # The columns blurred together, so that their rows stay in cache.
_NANOSECONDS_PER_POINT = (0.0, 3.0, 6.0, 35.0)  # To spread or to gather, by dimension.
_NANOSECONDS_PER_NODE = 0.8  # For each axis.


def grid_shape(cells: list[int]) -> tuple[int, ...]:
    """The grid that holds this many cells on each axis, with its margins and whole vectors in a row."""
    nodes = [count + NARROW - 1 for count in cells]
    row = (-(-nodes[-1] // NARROW) + -(-2 * RADIUS // NARROW)) * NARROW
    return (1, 1, *(count + 2 * RADIUS for count in nodes[:-1]), row)[-3:]


class Mesh:
    """One grid over the whole of a box, (2, M)."""

    def __init__(self, box: FloatArray, width: FloatArray) -> None:
        frame = []
        for low, high, spacing in zip(*box.tolist(), (SPACING * width).tolist(), strict=True):
            # Nodes sit at multiples of the spacing, so sums that are subtracted share their errors.
            shift = low % spacing / spacing
            frame.append((low, 1 / spacing, shift, (high - low) / spacing + shift))
        self._frame = np.array(frame)
        self._shape = grid_shape([int(axis[LAST]) + 1 for axis in frame])
        self.nodes = math.prod(self._shape)

    def cost(self, points: int) -> float:
        """Predicted nanoseconds on one core, for this many sources and targets together."""
        dimensions = len(self._frame)
        return points * _NANOSECONDS_PER_POINT[dimensions] + self.nodes * dimensions * _NANOSECONDS_PER_NODE

    def sum(
        self, sources: FloatArray, weights: FloatArray, targets: FloatArray, scales: tuple[float, float]
    ) -> tuple[GaussSum, FloatArray]:
        """Values and gradients times their `scales`, and the sums of their squares without."""
        frame, per_point = self._frame, _NANOSECONDS_PER_POINT[len(self._frame)]
        grids = [
            aligned_zeros(*self._shape) for _ in range(count_parts(len(sources) * per_point, self.nodes))
        ]

        def spread_part(part: int) -> None:
            rows = share(len(sources), part, len(grids))
            spread(sources[rows], weights[rows], frame, RADIUS, grids[part])

        run_parts(spread_part, len(grids))
        grid = grids[0]
        for other in grids[1:]:
            grid += other
        strips = count_parts(self.nodes * _NANOSECONDS_PER_NODE) if len(frame) > 1 else 1
        for axis in range(2, 2 - len(frame), -1):
            run_parts(partial(blur, grid, axis, RADIUS, strips), strips)
        parts = count_parts(len(targets) * per_point)
        values, gradients, squares = np.empty(len(targets)), np.empty_like(targets), np.zeros((parts, 2))

        def gather_part(part: int) -> None:
            rows = share(len(targets), part, parts)
            gather(targets[rows], frame, grid, *scales, values[rows], gradients[rows], squares[part])

        run_parts(gather_part, parts)
        return GaussSum(values, gradients), squares.sum(axis=0)


@inline
def _locate(coordinate: float, frame: FloatArray, axis: int) -> tuple[int, float]:
    position = (coordinate - frame[axis, ORIGIN]) * frame[axis, SCALE] + frame[axis, SHIFT]
    cell = int(min(position, frame[axis, LAST]))
    return cell, position - 0.5 - cell


@inline
def _polynomials(table: FloatArray, degree: int, offset: float) -> Vector:
    result = load(table, degree * NARROW)
    for power in range(degree - 1, -1, -1):
        result = fma(result, offset, load(table, power * NARROW))
    return result


@inline
def _add_plane(grid: FloatArray, at: int, across: Vector, along: Vector) -> None:
    for row in range(NARROW):
        node = at + row * grid.shape[2]
        store(grid, node, fma(along, lane(across, row), load(grid, node)))


@kernel
def spread(points: FloatArray, weights: FloatArray, frame: FloatArray, margin: int, grid: FloatArray) -> None:
    """Add each point's weight to the 8, 64 or 512 nodes around it, `margin` nodes in from the corner."""
    last = len(frame) - 1
    row, plane = grid.shape[2], grid.shape[1] * grid.shape[2]
    for i in range(len(points)):
        cell, offset = _locate(points[i, last], frame, last)
        at, along = cell + margin, _polynomials(SHARES, DEGREE, offset)
        if len(weights):
            along = along * weights[i]
        if last == 0:
            store(grid, at, load(grid, at) + along)
            continue
        cell, offset = _locate(points[i, last - 1], frame, last - 1)
        at, across = at + (cell + margin) * row, _polynomials(SHARES, DEGREE, offset)
        if last == 1:
            _add_plane(grid, at, across, along)
            continue
        cell, offset = _locate(points[i, 0], frame, 0)
        deep = _polynomials(SHARES, DEGREE, offset)
        for layer in range(NARROW):
            _add_plane(grid, at + (cell + margin + layer) * plane, across, along * lane(deep, layer))


@kernel
def blur(grid: FloatArray, axis: int, empty: int, parts: int, part: int) -> None:
    """Blur along one axis, after those that follow it. `empty` nodes at each end hold only zeros."""
    layers, rows, row = grid.shape
    columns = (row - 2 * RADIUS) // NARROW * NARROW
    first_layer, first_row = min(empty, layers - 1), min(empty, rows - 1)
    # The work is a stack of sheets, each of `lines` lines that are `step` apart.
    if axis == 0:
        first_sheet, sheets, sheet_step = 0, rows - 2 * RADIUS, row
        first_line, lines, step = 0, layers - 2 * RADIUS, rows * row
    else:
        first_sheet, sheets, sheet_step = first_layer, layers - 2 * first_layer, rows * row
        first_line, lines, step = 0, rows - 2 * RADIUS, row
    stride, strip, left, right = step, _STRIP, 0, columns
    if axis == 2:
        lines, stride, strip = rows - 2 * first_row, 1, columns
        first_line = first_row + lines * part // parts
        lines = first_row + lines * (part + 1) // parts - first_line
    else:
        left = columns // NARROW * part // parts * NARROW
        right = columns // NARROW * (part + 1) // parts * NARROW
    for sheet in range(first_sheet, first_sheet + sheets):
        for start in range(left, right, strip):
            for line in range(first_line, first_line + lines):
                base = sheet * sheet_step + line * step
                for at in range(base + start, base + min(start + strip, right), NARROW):
                    centre = at + RADIUS * stride
                    before, after = load(grid, centre) * TAPS[0], full(0.0)
                    for tap in range(1, RADIUS + 1):
                        pair = load(grid, centre - tap * stride) + load(grid, centre + tap * stride)
                        before, after = after, fma(pair, TAPS[tap], before)
                    store(grid, at, before + after)


@inline
def _stencil(coordinate: float, frame: FloatArray, axis: int) -> tuple[int, Vector, Vector]:
    cell, offset = _locate(coordinate, frame, axis)
    return cell, _polynomials(SHARES, DEGREE, offset), _polynomials(SHARE_SLOPES, DEGREE - 1, offset)


@inline
def _read_plane(grid: FloatArray, at: int, across: Vector, slopes: Vector) -> tuple[Vector, Vector]:
    nodes = load(grid, at)
    line, slope = nodes * lane(across, 0), nodes * lane(slopes, 0)
    for row in range(1, NARROW):
        nodes = load(grid, at + row * grid.shape[2])
        line, slope = fma(nodes, lane(across, row), line), fma(nodes, lane(slopes, row), slope)
    return line, slope


@kernel
def gather(
    points: FloatArray,
    frame: FloatArray,
    grid: FloatArray,
    value_scale: float,
    gradient_scale: float,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    """Read a blurred grid at the points, and add the squares of values and gradients to `squares`.

    The results, but not the squares, are multiplied by their scales.
    """
    last = len(frame) - 1
    row, plane = grid.shape[2], grid.shape[1] * grid.shape[2]
    value_squares = gradient_squares = 0.0
    for i in range(len(points)):
        at, along, along_slopes = _stencil(points[i, last], frame, last)
        if last == 0:
            line = load(grid, at)
        else:
            cell, across, across_slopes = _stencil(points[i, last - 1], frame, last - 1)
            at += cell * row
            if last == 1:
                line, across_line = _read_plane(grid, at, across, across_slopes)
            else:
                cell, deep, deep_slopes = _stencil(points[i, 0], frame, 0)
                line = across_line = deep_line = full(0.0)
                for layer in range(NARROW):
                    nodes, slope = _read_plane(grid, at + (cell + layer) * plane, across, across_slopes)
                    line = fma(nodes, lane(deep, layer), line)
                    across_line = fma(slope, lane(deep, layer), across_line)
                    deep_line = fma(nodes, lane(deep_slopes, layer), deep_line)
                component = total(deep_line * along) * frame[0, SCALE]
                gradients[i, 0] = component * gradient_scale
                gradient_squares += component * component
            component = total(across_line * along) * frame[last - 1, SCALE]
            gradients[i, last - 1] = component * gradient_scale
            gradient_squares += component * component
        value, component = total(line * along), total(line * along_slopes) * frame[last, SCALE]
        values[i], gradients[i, last] = value * value_scale, component * gradient_scale
        value_squares += value * value
        gradient_squares += component * component
    squares[0] += value_squares
    squares[1] += gradient_squares
