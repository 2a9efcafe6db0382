"""Between points and a grid: spreading weights before the blur, and gathering results after it.

A grid always has three axes, the unused leading ones of length 1. A `frame` places points on it,
with a row for each coordinate: position = (x - ORIGIN) * SCALE + SHIFT, in cells up to LAST.
Points go through in batches, one short stage at a time, so that the processor can overlap them.
Scratch rows are indexed by `back`, the axis counted from the last.
"""

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import load, on_stack, row_totals, store
from itlviz.kernels.simd import NARROW, Vector, fma, full, keep_lanes, lane, minimum, total, truncate
from itlviz.kernels.stencil import DEGREE, SHARE_SLOPES, SHARES
from itlviz.kernels.types import FloatArray

ORIGIN, SCALE, SHIFT, LAST = range(4)

_BATCH = 32
_BATCH_LANES = _BATCH * NARROW


@inline
def locate(coordinates: Vector, frame: FloatArray, axis: int) -> tuple[Vector, Vector]:
    """Each coordinate's cell, and its offset from the cell's centre."""
    position = fma(coordinates - frame[axis, ORIGIN], frame[axis, SCALE], frame[axis, SHIFT])
    cell = truncate(minimum(position, frame[axis, LAST]))
    return cell, position - 0.5 - cell


@inline
def _locate_batch(
    points: FloatArray, frame: FloatArray, grid: FloatArray, margin: int, places: FloatArray
) -> None:
    """For each point, its offset from its cell's centre on each axis, then its first node's flat index."""
    stride = 1.0
    for i in range(len(points)):
        places[3, i] = 0.0
    for back in range(len(frame)):
        axis = len(frame) - 1 - back
        for i in range(len(points)):
            places[back, i] = points[i, axis]
        for at in range(0, len(points), NARROW):
            cell, offset = locate(load(places[back], at), frame, axis)
            store(places[back], at, offset)
            store(places[3], at, fma(cell + float(margin), stride, load(places[3], at)))
        stride *= grid.shape[2 - back]


@inline
def _polynomials(table: FloatArray, degree: int, offset: float) -> Vector:
    result = load(table, degree * NARROW)
    for power in range(degree - 1, -1, -1):
        result = fma(result, offset, load(table, power * NARROW))
    return result


@inline
def _shares(offset: float) -> Vector:
    return _polynomials(SHARES, DEGREE, offset)


@inline
def _slopes(offset: float) -> Vector:
    return _polynomials(SHARE_SLOPES, DEGREE - 1, offset)


@inline
def _add_plane(grid: FloatArray, at: int, across: Vector, along: Vector) -> None:
    for row in range(NARROW):
        node = at + row * grid.shape[2]
        store(grid, node, fma(along, lane(across, row), load(grid, node)))


@kernel
def spread(points: FloatArray, weights: FloatArray, frame: FloatArray, margin: int, grid: FloatArray) -> None:
    """Add each point's weight to the 8, 64 or 512 nodes around it, `margin` nodes in from the corner."""
    dimensions, plane = len(frame), grid.shape[1] * grid.shape[2]
    places = on_stack(4, _BATCH)
    shares = on_stack(4, _BATCH_LANES)
    for first in range(0, len(points), _BATCH):
        size = min(_BATCH, len(points) - first)
        _locate_batch(points[first : first + size], frame, grid, margin, places)
        for back in range(dimensions):
            for i in range(size):
                store(shares[back], i * NARROW, _shares(places[back, i]))
        for i in range(size):
            at, along = int(places[3, i]), load(shares, i * NARROW)
            if len(weights):
                along = along * weights[first + i]
            if dimensions == 1:
                store(grid, at, load(grid, at) + along)
            elif dimensions == 2:
                _add_plane(grid, at, load(shares[1], i * NARROW), along)
            else:
                for layer in range(NARROW):
                    _add_plane(
                        grid,
                        at + layer * plane,
                        load(shares[1], i * NARROW),
                        along * shares[2, i * NARROW + layer],
                    )


@inline
def _read_plane(grid: FloatArray, at: int, across: Vector, slopes: Vector) -> tuple[Vector, Vector]:
    nodes = load(grid, at)
    line, slope = nodes * lane(across, 0), nodes * lane(slopes, 0)
    for row in range(1, NARROW):
        nodes = load(grid, at + row * grid.shape[2])
        line, slope = fma(nodes, lane(across, row), line), fma(nodes, lane(slopes, row), slope)
    return line, slope


@inline
def _read_lines(grid: FloatArray, places: FloatArray, size: int, dimensions: int, lines: FloatArray) -> None:
    """Interpolate on all axes but the last: `lines[3]` is the field, and `lines[back]` its slopes."""
    if dimensions == 2:
        for i in range(size):
            store(lines[0], i * NARROW, _shares(places[1, i]))
            store(lines[2], i * NARROW, _slopes(places[1, i]))
    for i in range(size):
        at = int(places[3, i])
        if dimensions == 1:
            line = load(grid, at)
        elif dimensions == 2:
            line, slope = _read_plane(grid, at, load(lines[0], i * NARROW), load(lines[2], i * NARROW))
            store(lines[1], i * NARROW, slope)
        else:
            across, across_slopes = _shares(places[1, i]), _slopes(places[1, i])
            deep, deep_slopes = _shares(places[2, i]), _slopes(places[2, i])
            line = across_line = deep_line = full(0.0)
            for layer in range(NARROW):
                nodes, slope = _read_plane(
                    grid, at + layer * grid.shape[1] * grid.shape[2], across, across_slopes
                )
                line = fma(nodes, lane(deep, layer), line)
                across_line = fma(slope, lane(deep, layer), across_line)
                deep_line = fma(nodes, lane(deep_slopes, layer), deep_line)
            store(lines[1], i * NARROW, across_line)
            store(lines[2], i * NARROW, deep_line)
        store(lines[3], i * NARROW, line)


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
    dimensions = len(frame)
    places = on_stack(4, _BATCH)
    lines = on_stack(4, _BATCH_LANES)
    value_squares = gradient_squares = full(0.0)
    for first in range(0, len(points), _BATCH):
        size = min(_BATCH, len(points) - first)
        _locate_batch(points[first : first + size], frame, grid, 0, places)
        _read_lines(grid, places, size, dimensions, lines)
        for i in range(size):
            at, along = i * NARROW, _shares(places[0, i])
            line = load(lines[3], at)
            store(lines[0], at, line * _slopes(places[0, i]))
            store(lines[3], at, line * along)
            if dimensions > 1:
                store(lines[1], at, load(lines[1], at) * along)
            if dimensions > 2:
                store(lines[2], at, load(lines[2], at) * along)
        for at in range(0, size, NARROW):
            value = keep_lanes(row_totals(lines[3], at * NARROW), 0, size - at, 0.0)
            value_squares = fma(value, value, value_squares)
            store(places[3], at, value * value_scale)
            for back in range(dimensions):
                slope = keep_lanes(row_totals(lines[back], at * NARROW), 0, size - at, 0.0)
                slope = slope * frame[dimensions - 1 - back, SCALE]
                gradient_squares = fma(slope, slope, gradient_squares)
                store(places[back], at, slope * gradient_scale)
        batch_values, batch_gradients = values[first:], gradients[first:]
        for i in range(size):
            batch_values[i] = places[3, i]
        for back in range(dimensions):
            for i in range(size):
                batch_gradients[i, dimensions - 1 - back] = places[back, i]
    squares[0] += total(value_squares)
    squares[1] += total(gradient_squares)
