"""Distances to the nearest neighbours, and counts of the points within given distances.

Queries go down a tree of boxes in packets of SINGLES, one to a lane, in single precision. So the
coordinates should be centred and of about unit spread. Points in different strata are never neighbours.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from itlviz.kernels.boxes import fit_boxes, spatial_order
from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import load_singles, on_stack, singles_on_stack, store
from itlviz.kernels.simd import SINGLES, Vector, any_less, fma, if_less, minimum
from itlviz.kernels.threads import map_shares
from itlviz.kernels.types import FloatArray, IntArray

NEAREST = 9  # So many distances fit in registers.
RADII = 3  # So many counts are taken in one pass.
_STRATUM_GAP = 2.0**14  # Strata lie this far apart on an axis of their own.
BEYOND = _STRATUM_GAP**2 / 4  # The squared distance to a neighbour that the stratum does not have.
_ROUNDING = 1 + 1e-6  # A point at exactly the radius must count.
_NANOSECONDS_PER_COORDINATE = 20


class Neighbours:
    """A set of points, sorted into compact packets. `columns` has one row for each coordinate."""

    def __init__(self, columns: FloatArray, strata: IntArray | None = None) -> None:
        self._count, keys = columns.shape[1], columns
        if strata is not None:
            keys = np.vstack([columns[0] + _STRATUM_GAP * strata, columns[1:]])
            columns = np.vstack([columns, _STRATUM_GAP * strata])
        order = spatial_order(keys.T, SINGLES, most_axes=6)
        # The last point fills up the last packet.
        self._order = np.concatenate([order, np.full(-self._count % SINGLES, order[-1])])
        self._columns: FloatArray = columns.astype(np.float32).take(self._order, axis=1)  # type: ignore[assignment]
        self._line = None  # One coordinate is simply sorted, and a count is then two searches.
        if len(keys) == 1:
            self._line = self._columns[:, : self._count].sum(axis=0, dtype=np.float64)
        self._boxes = fit_boxes(self._columns, self._count, SINGLES)

    def squared_distances(self, ranks: Sequence[int], queries: "Neighbours | None" = None) -> FloatArray:
        """For each of the `ranks` from 0, a row of the squared distances to the neighbour of that rank.

        The queries default to the points, and then each is its own neighbour of rank 0.
        """
        return self._search(_find_nearest, queries or self, np.array(ranks, np.int64))

    def count_within(self, squared_radii: FloatArray, queries: "Neighbours | None" = None) -> FloatArray:
        """How many points lie within each of RADII radii of each query. The last radius is the largest."""
        queries = queries or self
        if self._line is not None and queries._line is not None:
            found = np.empty((RADII, queries._count))
            _count_on_line(queries._line, queries._order, self._line, squared_radii, found)
            return found
        radii = (squared_radii * _ROUNDING).astype(np.float32).take(queries._order, axis=1)
        return self._search(_count_within, queries, radii)

    def _search(self, search: Callable[..., None], queries: "Neighbours", asked: np.ndarray) -> FloatArray:
        found = np.empty((len(asked), queries._count))

        def task(packets: slice) -> None:
            search(
                queries._columns, queries._order, packets.start, packets.stop, self._columns, self._count,
                self._boxes, asked, np.empty(64, np.int64), found,
            )  # fmt: skip

        map_shares(task, len(queries._order) // SINGLES, queries._columns.size * _NANOSECONDS_PER_COORDINATE)
        return found


@inline
def _squared_gaps(queries: FloatArray, at: int, boxes: FloatArray, node: int) -> Vector:
    squared = load_singles(queries, at) * 0.0
    for axis in range(len(queries)):
        along = load_singles(queries, axis * queries.shape[1] + at)
        gap = minimum(minimum(along - boxes[node, 0, axis], boxes[node, 1, axis] - along), 0.0)
        squared = fma(gap, gap, squared)
    return squared


@inline
def _measure_leaf(queries: FloatArray, at: int, points: FloatArray, first: int, squared: FloatArray) -> None:
    """Fills a row of `squared` for each point of the leaf, with its squared distances to the packet."""
    sums = singles_on_stack(SINGLES, SINGLES)
    for axis in range(len(queries)):
        along = load_singles(queries, axis * queries.shape[1] + at)
        for index in range(SINGLES):
            gap = along - np.float64(points[axis, np.uint64(first + index)])
            store(sums, index * SINGLES, fma(gap, gap, load_singles(sums, index * SINGLES)))
    for index in range(SINGLES):
        store(squared, index * SINGLES, load_singles(sums, index * SINGLES))


@inline
def _nearer_child(queries: FloatArray, at: int, boxes: FloatArray, node: int) -> int:
    lead = 0.0
    for axis in range(len(queries)):
        along = queries[axis, at + SINGLES // 2]
        left = max(boxes[2 * node, 0, axis] - along, along - boxes[2 * node, 1, axis], 0.0)
        right = max(boxes[2 * node + 1, 0, axis] - along, along - boxes[2 * node + 1, 1, axis], 0.0)
        lead += left * left - right * right
    return 2 * node + (lead > 0)


@kernel
def _find_nearest(
    queries: FloatArray,
    order: IntArray,
    start: int,
    stop: int,
    points: FloatArray,
    count: int,
    boxes: FloatArray,
    ranks: IntArray,
    stack: IntArray,
    found: FloatArray,
) -> None:
    leaves, best = len(boxes) // 2, singles_on_stack(NEAREST, SINGLES)
    leaf = singles_on_stack(SINGLES, SINGLES)
    lanes = singles_on_stack(NEAREST, SINGLES)  # Picking from `best` itself would keep it out of registers.
    for at in range(start * SINGLES, stop * SINGLES, SINGLES):
        for rank in range(NEAREST):
            store(best, rank * SINGLES, load_singles(queries, at) * 0.0 + BEYOND)
        stack[0], depth = 1, 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if not any_less(
                _squared_gaps(queries, at, boxes, node), load_singles(best, (NEAREST - 1) * SINGLES)
            ):
                continue
            if node < leaves:
                nearer = _nearer_child(queries, at, boxes, node)
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
                continue
            first = (node - leaves) * SINGLES
            _measure_leaf(queries, at, points, first, leaf)
            for index in range(min(SINGLES, count - first)):
                carried = load_singles(leaf, index * SINGLES)
                for rank in range(NEAREST):  # An insertion sort, in every lane at once.
                    held = load_singles(best, rank * SINGLES)
                    store(best, rank * SINGLES, minimum(held, carried))
                    carried = if_less(carried, held, held, carried)
        for rank in range(NEAREST):
            store(lanes, rank * SINGLES, load_singles(best, rank * SINGLES))
        for row in range(len(ranks)):
            for lane in range(SINGLES):
                found[row, order[at + lane]] = lanes[ranks[row], lane]


@kernel
def _count_within(
    queries: FloatArray,
    order: IntArray,
    start: int,
    stop: int,
    points: FloatArray,
    count: int,
    boxes: FloatArray,
    radii: FloatArray,
    stack: IntArray,
    found: FloatArray,
) -> None:
    leaves, padded, leaf = len(boxes) // 2, radii.shape[1], singles_on_stack(SINGLES, SINGLES)
    counts, lanes = singles_on_stack(RADII, SINGLES), singles_on_stack(RADII, SINGLES)
    for at in range(start * SINGLES, stop * SINGLES, SINGLES):
        for row in range(RADII):
            store(counts, row * SINGLES, load_singles(queries, at) * 0.0)
        stack[0], depth = 1, 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if not any_less(
                _squared_gaps(queries, at, boxes, node), load_singles(radii, (RADII - 1) * padded + at)
            ):
                continue
            if node < leaves:
                stack[depth], stack[depth + 1] = 2 * node + 1, 2 * node
                depth += 2
                continue
            first = (node - leaves) * SINGLES
            _measure_leaf(queries, at, points, first, leaf)
            for index in range(min(SINGLES, count - first)):
                squared = load_singles(leaf, index * SINGLES)
                for row in range(RADII):
                    so_far = load_singles(counts, row * SINGLES)
                    radius = load_singles(radii, row * padded + at)
                    store(counts, row * SINGLES, if_less(squared, radius, so_far + 1.0, so_far))
        for row in range(RADII):
            store(lanes, row * SINGLES, load_singles(counts, row * SINGLES))
        for row in range(RADII):
            for lane in range(SINGLES):
                found[row, order[at + lane]] = lanes[row, lane]


@kernel
def _count_on_line(
    queries: FloatArray, order: IntArray, line: FloatArray, squared_radii: FloatArray, found: FloatArray
) -> None:
    ends, below = on_stack(2, RADII), on_stack(2, RADII).view(np.uint64)
    for query in range(len(queries)):
        for row in range(RADII):
            radius = math.sqrt(squared_radii[row, order[query]] * _ROUNDING)
            ends[0, row], ends[1, row] = queries[query] - radius, queries[query] + radius
            below[0, row], below[1, row] = 0, 0
        left = len(line)
        while left > 1:  # Bisections without branches, side by side.
            half = np.uint64(left // 2)
            for side in range(2):
                for row in range(RADII):
                    below[side, row] += half * np.uint64(line[below[side, row] + half] <= ends[side, row])
            left -= left // 2
        for row in range(RADII):
            found[row, order[query]] = below[1, row] - below[0, row] + np.uint64(line[0] > ends[0, row])
            found[row, order[query]] -= line[0] > ends[1, row]
