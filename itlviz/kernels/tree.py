"""Direct sums over just the sources that matter to each target, however far off the nearest is.

A term is dropped only if it is tiny beside the nearest source's. That makes each sum accurate
relative to its own size, where the mesh is accurate relative to the largest.
"""

import math
from functools import cached_property

import numpy as np

from itlviz.kernels.compiler import inline, kernel
from itlviz.kernels.memory import aligned_zeros
from itlviz.kernels.pairs import add_run, as_columns, drain, new_lanes, squared_distances
from itlviz.kernels.simd import WIDE, keep_lanes, minimum, scalar_fma, smallest, zero_to
from itlviz.kernels.threads import count_parts, run_parts, share
from itlviz.kernels.types import FloatArray, IntArray, Window
from itlviz.kernels.windows import GAUSSIAN, LAPLACE, WINDOW_CODES

FAST_NEGLIGIBLE = 28.0
_UNDERFLOW = 1420.0  # The squared distance beyond which an unshifted Gaussian is zero.
_WORTH_SORTING = 24  # For fewer targets, scanning every source is quicker.
_NANOSECONDS_PER_TARGET = 1000


def spatial_order(points: FloatArray) -> IntArray:
    """An order in which each run of WIDE points is compact: sorted slabs, sorted again within.

    This is sort-tile-recursive packing. It uses ranks alone, so no spread of values upsets it.
    """
    count, axes = len(points), min(points.shape[1], 3)
    order = np.argsort(np.ascontiguousarray(points[:, 0]))
    levels = math.log2(max(count / WIDE, 1))
    for axis in range(1, axes):
        slab = WIDE << round(levels * (axes - axis) / axes)
        keys = np.full(-(-count // slab) * slab, np.inf)
        keys[:count] = points[:, axis][order]
        within = np.argsort(keys.reshape(-1, slab), axis=1) + np.arange(0, count, slab)[:, None]
        order = order[within.ravel()[:count]]
    return order


class Tree:
    """Sums at `targets`, each of which leaves out the source that `skip` names, if any.

    With `shift`, `sums` are divided by the kernel at the squared distance `nearest`, and so never
    underflow. They are laid out like those of `exact_sums`. Terms under exp(-`negligible`) times the
    nearest source's may be dropped.
    """

    def __init__(
        self,
        sources: FloatArray,
        targets: FloatArray,
        width: FloatArray,
        *,
        weights: FloatArray | None = None,
        window: Window = "gaussian",
        skip: IntArray | None = None,
        shift: bool = True,
        negligible: float = FAST_NEGLIGIBLE,
    ) -> None:
        count, dimensions = sources.shape
        sort = len(targets) >= _WORTH_SORTING
        order = spatial_order(sources) if sort else np.arange(count)
        self._place = np.empty(count, np.int64)
        self._place[order] = np.arange(count)
        self._columns = as_columns(sources.take(order, axis=0), None if weights is None else weights[order])
        self._boxes = np.empty((2 << ((count - 1) // WIDE).bit_length(), 2, dimensions))
        _fit_boxes(self._columns, count, self._boxes)
        self._targets, self._visits = targets, spatial_order(targets)
        self._skip = np.full(len(targets), -1) if skip is None else self._place[skip]
        self._inverse, self._window = 1 / width, WINDOW_CODES[window]
        self._parts = count_parts(len(targets) * (_NANOSECONDS_PER_TARGET if sort else count), count)
        self.nearest = np.empty(len(targets))

        def find(part: int) -> None:
            visits, stack = self._visits[share(len(targets), part, self._parts)], np.empty(128, np.int64)
            _find_nearest(
                targets, visits, self._skip, self._columns, count, self._boxes, self._inverse,
                not shift, stack, self.nearest,
            )  # fmt: skip

        run_parts(find, self._parts)
        self._reach = _reach(self.nearest, self._window, negligible)
        if not shift:
            self._reach = np.minimum(self._reach, _UNDERFLOW)
            self.nearest[:] = 0

    @cached_property
    def sums(self) -> FloatArray:
        return self._add_terms(np.zeros(len(self._targets)), np.empty((self._parts, 0, 0)))

    def reactions(self, weights: FloatArray) -> FloatArray:
        """The same pairs summed at the sources, with a weight for each target: (M + 1, N)."""
        reactions = aligned_zeros(self._parts, *self._columns.shape)
        self._add_terms(weights, reactions)
        return reactions.sum(axis=0).take(self._place, axis=1)

    def _add_terms(self, weights: FloatArray, reactions: FloatArray) -> FloatArray:
        sums = np.zeros((len(self._columns), len(self._targets)))

        def task(part: int) -> None:
            _add_near_terms(
                self._targets, self._visits[share(len(weights), part, self._parts)], self._skip,
                self._columns, len(self._place), self._boxes, self._inverse, self._window, self.nearest,
                self._reach, weights, new_lanes(len(self._inverse)), sums, reactions[part],
            )  # fmt: skip

        run_parts(task, self._parts)
        return sums


def _reach(nearest: FloatArray, window: int, negligible: float) -> FloatArray:
    """The squared distance within which terms matter, with room for rounding."""
    if window == GAUSSIAN:
        return (nearest + 2 * negligible) * (1 + 1e-13)
    if window == LAPLACE:
        return (np.sqrt(nearest) + negligible) ** 2 * (1 + 1e-13)
    return np.full_like(nearest, np.inf)


@kernel
def _fit_boxes(columns: FloatArray, count: int, boxes: FloatArray) -> None:
    """Node n has children 2n and 2n + 1, and the second half of the nodes are the leaves."""
    leaves = len(boxes) // 2
    for node in range(len(boxes) - 1, 0, -1):
        for axis in range(boxes.shape[2]):
            low, high = math.inf, -math.inf
            if node < leaves:
                low = min(boxes[2 * node, 0, axis], boxes[2 * node + 1, 0, axis])
                high = max(boxes[2 * node, 1, axis], boxes[2 * node + 1, 1, axis])
            else:
                for j in range((node - leaves) * WIDE, min((node - leaves + 1) * WIDE, count)):
                    low, high = min(low, columns[axis, j]), max(high, columns[axis, j])
            boxes[node, 0, axis], boxes[node, 1, axis] = low, high


@inline
def _squared_gap(point: FloatArray, boxes: FloatArray, node: int, inverse: FloatArray) -> float:
    """To a box. It rounds as `squared_distances` does, so no source in the box can seem nearer."""
    squared = 0.0
    for axis in range(len(inverse)):
        gap = max(max(boxes[node, 0, axis] - point[axis], point[axis] - boxes[node, 1, axis]), 0.0)
        squared = scalar_fma(gap * inverse[axis], gap * inverse[axis], squared)
    return squared


@kernel
def _find_nearest(
    targets: FloatArray,
    visits: IntArray,
    skip: IntArray,
    columns: FloatArray,
    count: int,
    boxes: FloatArray,
    inverse: FloatArray,
    ignore_ties: bool,
    stack: IntArray,
    nearest: FloatArray,
) -> None:
    leaves = len(boxes) // 2
    for i in visits:
        point, best, depth = targets[i], math.inf, 1
        stack[0] = 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if _squared_gap(point, boxes, node, inverse) >= best:
                continue
            if node < leaves:
                left = _squared_gap(point, boxes, 2 * node, inverse)
                closer = 2 * node + (_squared_gap(point, boxes, 2 * node + 1, inverse) < left)
                stack[depth], stack[depth + 1] = closer ^ 1, closer
                depth += 2
                continue
            at = (node - leaves) * WIDE
            squared = keep_lanes(
                squared_distances(point, columns, at, inverse, len(inverse)), 0, count - at, math.inf
            )
            if ignore_ties:  # A tie exerts no force, so it says nothing of which forces matter.
                squared = zero_to(squared, math.inf)
            before = keep_lanes(squared, 0, skip[i] - at, math.inf)
            after = keep_lanes(squared, skip[i] - at + 1, WIDE, math.inf)
            best = min(best, smallest(minimum(before, after)))
        nearest[i] = best


@kernel
def _add_near_terms(
    targets: FloatArray,
    visits: IntArray,
    skip: IntArray,
    columns: FloatArray,
    count: int,
    boxes: FloatArray,
    inverse: FloatArray,
    window: int,
    nearest: FloatArray,
    reach: FloatArray,
    weights: FloatArray,
    lanes: FloatArray,
    sums: FloatArray,
    reactions: FloatArray,
) -> None:
    leaves = len(boxes) // 2
    for i in visits:
        point, node = targets[i], 1
        while node > 0:
            if _squared_gap(point, boxes, node, inverse) < reach[i]:
                if node < leaves:
                    node *= 2
                    continue
                start = (node - leaves) * WIDE
                end = min(start + WIDE, count)
                while start < end:  # Twice, if the skipped source splits the leaf.
                    stop = skip[i] if start <= skip[i] < end else end
                    run = (point, columns, start, stop, inverse, len(inverse))
                    add_run(*run, window, nearest[i], True, lanes, weights[i], reactions)
                    start = stop + 1
            while node & 1:  # Climb to the next branch not yet seen.
                node >>= 1
            node += node > 0
        for row in range(len(sums)):
            sums[row, i] = drain(lanes, row)
