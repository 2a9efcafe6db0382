"""The mesh for data that is mostly empty space: outliers, far clusters, or a tiny sigma.

Space is cut into tiles so wide that only neighbours interact. A crowded tile has a small grid of its
own. A pair of neighbours meets on the mesh if both are crowded and directly otherwise, so each point
takes part in a bounded number of direct pairs.
"""

import numpy as np

from itlviz.kernels.cells import Cells, split
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros, load, scratch, store
from itlviz.kernels.mesh.blur import blur
from itlviz.kernels.mesh.frames import LAST, ORIGIN, SCALE, SHIFT
from itlviz.kernels.mesh.gather import gather
from itlviz.kernels.mesh.spread import spread
from itlviz.kernels.mesh.stencil import RADIUS, SPACING
from itlviz.kernels.mesh.whole import grid_shape
from itlviz.kernels.pairs import add_run, as_columns, drain, new_lanes
from itlviz.kernels.rows import sum_of_squares
from itlviz.kernels.simd import NARROW, full, keep_lanes
from itlviz.kernels.threads import count_parts, run_parts
from itlviz.kernels.types import FloatArray, GaussSum, IntArray, Sizes
from itlviz.kernels.windows import GAUSSIAN

_CELLS = 17  # Along a tile: 6.8 widths, at which the Gaussian is 1e-10.
_TO_UNDERFLOW = 5.7  # At this many tiles it is zero.
_NODES = _CELLS + NARROW - 1
_CROWDED = (0, 6, 24, 128)  # By dimension: from this many points, a grid is quicker than pairs.
_NANOSECONDS_PER_POINT = (0.0, 40.0, 110.0, 450.0)


def tiles_cost(points: int, dimensions: int) -> float:
    """Predicted nanoseconds on one core, for this many sources and targets together."""
    return points / 2 * _NANOSECONDS_PER_POINT[dimensions]


class Tiles:
    def __init__(
        self, sources: FloatArray, targets: FloatArray | None, width: FloatArray, stretch: float = 1.0
    ) -> None:
        self._given, self._width, self._side = (sources, targets), width, stretch * _CELLS * SPACING * width
        self._sources = Cells(sources, self._side)
        self._targets = self._sources if targets is None else Cells(targets, self._side)

    def widened(self) -> "Tiles | None":
        """Tiles that drop no term at all, if the sources are so sparse that none of those is crowded."""
        count, dimensions = self._sources.points.shape
        if (count - len(self._sources.keys)) * _TO_UNDERFLOW**dimensions > count:
            return None
        wide = Tiles(*self._given, self._width, _TO_UNDERFLOW)
        return wide if np.diff(wide._sources.starts).max() < _CROWDED[dimensions] else None

    def sum(self, weights: FloatArray, scales: tuple[float, float]) -> tuple[GaussSum, Sizes]:
        """Values and gradients times their `scales`, and their sizes without."""
        sources, targets, side = self._sources, self._targets, self._side
        dimensions, count = len(side), len(targets.points)
        weights = sources.sort(weights) if len(weights) else weights
        members = np.diff(sources.starts)
        crowded = np.flatnonzero(members >= _CROWDED[dimensions])
        grid_of = np.full(len(members), -1)
        grid_of[crowded] = np.arange(len(crowded))
        grids = aligned_zeros(len(crowded), *(1, 1, *[_NODES] * dimensions)[-3:])
        columns = as_columns(sources.points, weights if len(weights) else None)
        values, gradients = scratch(count), scratch(count, dimensions)
        parts = count_parts(tiles_cost(count + len(sources.points), dimensions) / 2)
        squares = np.zeros((parts, 2))
        # Each part is a run of tiles with an even share of the points.
        edges = np.searchsorted(targets.starts, np.arange(parts + 1) * count // parts).tolist()

        def spread_part(part: int) -> None:
            frame = np.empty((dimensions, 4))
            _spread_tiles(sources.points, sources.starts, weights, side, crowded, part, parts, frame, grids)

        def sum_part(part: int) -> None:
            rows = slice(*targets.starts[edges[part : part + 2]])
            values[rows] = gradients[rows] = 0
            _sum_tiles(
                targets.points, targets.starts, targets.keys, sources.keys, sources.starts,
                columns, grid_of, grids, side, 1 / self._width, edges[part], edges[part + 1],
                np.empty((dimensions, 4)), np.empty((27, 2), np.int64), np.empty(9, np.int64),
                new_lanes(dimensions), aligned_zeros(*grid_shape([_CELLS] * dimensions)),
                values, gradients, squares[part],
            )  # fmt: skip

        run_parts(spread_part, parts)
        run_parts(sum_part, parts)
        unseen = 0.0
        if targets is not sources:
            masses = np.add.reduceat(np.abs(weights), sources.starts[:-1]) if len(weights) else members
            unseen = float(masses.max())
        sizes = Sizes(sum_of_squares(values), float(squares[:, 0].sum()), sum_of_squares(gradients), unseen)
        values *= scales[0]
        gradients *= scales[1]
        return GaussSum(targets.unsort(values), targets.unsort(gradients)), sizes


@kernel
def _place(member: FloatArray, side: FloatArray, frame: FloatArray) -> None:
    """A tile's frame. It is measured from one of its points, since its corner may not be a float."""
    for axis in range(len(side)):
        frame[axis, ORIGIN], frame[axis, SCALE] = member[axis], _CELLS / side[axis]
        frame[axis, SHIFT], frame[axis, LAST] = split(member[axis], side[axis], 0.0)[1] * _CELLS, _CELLS - 1


@kernel
def _spread_tiles(
    points: FloatArray,
    starts: IntArray,
    weights: FloatArray,
    side: FloatArray,
    crowded: IntArray,
    part: int,
    parts: int,
    frame: FloatArray,
    grids: FloatArray,
) -> None:
    for index in range(part, len(crowded), parts):
        start, stop = starts[crowded[index]], starts[crowded[index] + 1]
        _place(points[start], side, frame)
        spread(points[start:stop], weights[start:stop], frame, 0, grids[index])


@kernel
def _paste(tile: FloatArray, a: int, b: int, c: int, grid: FloatArray) -> None:
    """Add the nodes of the tile that is (a, b, c) tiles away into the grid around this one."""
    layers, rows, row = grid.shape
    top = a * _CELLS + RADIUS if layers > 1 else 0
    middle = b * _CELLS + RADIUS if rows > 1 else 0
    left = c * _CELLS + RADIUS
    first, last = max(-left, 0), min(row - left, _NODES)
    for i in range(max(-top, 0), min(layers - top, tile.shape[0])):
        for j in range(max(-middle, 0), min(rows - middle, tile.shape[1])):
            source, target = (i * tile.shape[1] + j) * _NODES, ((top + i) * rows + middle + j) * row + left
            for k in range(0, _NODES, NARROW):
                at = min(first + k, last - NARROW)  # The last vector may overlap the one before it.
                nodes = keep_lanes(load(tile, source + at), first + k - at, NARROW, 0.0)
                store(grid, target + at, load(grid, target + at) + nodes)


@inline
def _is_before(keys: IntArray, tile: int, key: IntArray, a: int, b: int, c: int) -> bool:
    """Whether a tile comes before the one that is (a, b, c) tiles away from `key`."""
    last = len(key) - 1
    before = keys[tile, last] < key[last] + c
    for axis in range(last - 1, -1, -1):
        other = key[axis] + (b if axis == last - 1 else a)
        before = (keys[tile, axis] < other) | ((keys[tile, axis] == other) & before)
    return before


@kernel
def _sum_tiles(
    points: FloatArray,
    starts: IntArray,
    keys: IntArray,
    source_keys: IntArray,
    source_starts: IntArray,
    columns: FloatArray,
    grid_of: IntArray,
    grids: FloatArray,
    side: FloatArray,
    inverse: FloatArray,
    first_tile: int,
    last_tile: int,
    frame: FloatArray,
    runs: IntArray,
    cursors: IntArray,
    lanes: FloatArray,
    grid: FloatArray,
    values: FloatArray,
    gradients: FloatArray,
    squares: FloatArray,
) -> None:
    """Tiles are in order, so each line of neighbours has a cursor among the sources that only moves on."""
    dimensions, sources = len(side), len(source_keys)
    for tile in range(first_tile, last_tile):
        start, stop, key = starts[tile], starts[tile + 1], keys[tile]
        direct, meshed = 0, False
        for line in range(1 if dimensions == 1 else 3 if dimensions == 2 else 9):
            a, b = line // 3 - (dimensions > 2), line % 3 - (dimensions > 1)
            other, step = (0, 1 << 40) if tile == first_tile else (cursors[line], 1)
            while step:  # A binary search at first, and single steps from then on.
                if other + step <= sources and _is_before(source_keys, other + step - 1, key, a, b, -1):
                    other += step
                else:
                    step >>= 1
            cursors[line] = other
            while other < sources and _is_before(source_keys, other, key, a, b, 2):
                if stop - start >= _CROWDED[dimensions] and grid_of[other] >= 0:
                    if not meshed:
                        for at in range(0, grid.size, NARROW):
                            store(grid, at, full(0.0))
                    _paste(
                        grids[grid_of[other]],
                        a,
                        b,
                        source_keys[other, dimensions - 1] - key[dimensions - 1],
                        grid,
                    )
                    meshed = True
                elif direct and runs[direct - 1, 1] == source_starts[other]:
                    runs[direct - 1, 1] = source_starts[other + 1]
                else:
                    runs[direct, 0], runs[direct, 1] = source_starts[other], source_starts[other + 1]
                    direct += 1
                other += 1
        if meshed:
            for axis in range(2, 2 - dimensions, -1):
                blur(grid, axis, 0, 1, 0)
            _place(points[start], side, frame)
            gather(
                frame, grid, points[start:stop], 1.0, 1.0, values[start:stop], gradients[start:stop], squares
            )
        for i in range(start, stop if direct else start):
            for index in range(direct):
                run = (points[i], columns, runs[index, 0], runs[index, 1], inverse)
                add_run(*run, GAUSSIAN, 0.0, lanes, 0.0, lanes)
            values[i] += drain(lanes, dimensions)
            for axis in range(dimensions):
                gradients[i, axis] += drain(lanes, axis) * inverse[axis] * inverse[axis]
