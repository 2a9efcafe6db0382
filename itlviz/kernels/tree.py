"""Direct sums over just the sources that matter to each target, however far off the nearest is.

A term is dropped only if it is tiny beside the nearest source's. That makes each sum accurate
relative to its own size, where the mesh is accurate relative to the largest. Targets go down the
tree in packets of WIDE neighbours, one to a lane.
"""

import math
from functools import cached_property

import numpy as np

from itlviz.kernels.boxes import fit_boxes, spatial_order, squared_gaps
from itlviz.kernels.compiler import kernel
from itlviz.kernels.memory import aligned_zeros, load_wide, on_stack, scratch, store
from itlviz.kernels.pairs import add_run, as_columns, drain, squared_distances
from itlviz.kernels.rows import invert, take_rows
from itlviz.kernels.simd import NARROW, WIDE, any_less, full_wide, if_less, minimum, total, zero_to
from itlviz.kernels.threads import count_parts, run_parts, share
from itlviz.kernels.types import FloatArray, IntArray, Window
from itlviz.kernels.windows import WINDOW_CODES

FAST_NEGLIGIBLE = 28.0
_UNDERFLOW = 1420.0  # The squared distance beyond which an unshifted Gaussian is zero.
_WORTH_SORTING = 24  # For fewer targets, scanning every source is quicker.
_NANOSECONDS_PER_TARGET = 500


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
        self._count = len(sources)
        self._inverse, self._window = 1 / width, WINDOW_CODES[window]
        sort = len(targets) >= _WORTH_SORTING
        self._order = spatial_order(sources) if sort else np.arange(len(sources))
        ordered = take_rows(sources, self._order)
        self._columns = as_columns(ordered, None if weights is None else take_rows(weights, self._order))
        self._boxes = fit_boxes(self._columns[:-1], len(sources))
        visits = self._order if sort and targets is sources else spatial_order(targets)
        self._places = invert(visits)
        # The last target fills up the last packet, and the sources to skip take the place of weights.
        self._visits = np.pad(visits, (0, -len(visits) % WIDE), "edge")
        self._points = take_rows(targets, self._visits)
        skips = (
            np.full(len(self._visits), -1.0)
            if skip is None
            else 1.0 * invert(self._order)[skip[self._visits]]
        )
        self._packets, self._nearest = as_columns(self._points, skips), scratch(len(self._visits))
        self._parts = count_parts(len(targets) * _NANOSECONDS_PER_TARGET, len(sources))

        def find(part: int) -> None:
            mine = share(len(self._visits) // WIDE, part, self._parts)
            _find_nearest(
                self._packets, mine.start, mine.stop, ordered, self._boxes, self._inverse, not shift,
                np.empty(128, np.int64), self._nearest,
            )  # fmt: skip

        run_parts(find, self._parts)
        self._reach = reach(self._nearest, window, negligible)
        if not shift:
            self._reach = np.minimum(self._reach, _UNDERFLOW)
            self._nearest[:] = 0

    @property
    def nearest(self) -> FloatArray:
        return take_rows(self._nearest, self._places)

    @cached_property
    def sums(self) -> FloatArray:
        sums = self._add_terms(np.zeros(len(self._visits)), np.empty((self._parts, 0, 0)))
        return _take_places(sums, self._places)

    def reactions(self, weights: FloatArray) -> FloatArray:
        """The same pairs summed at the sources, with a weight for each target: (M + 1, N)."""
        reactions = aligned_zeros(self._parts, *self._columns.shape)
        self._add_terms(take_rows(weights, self._visits), reactions)
        return _take_places(reactions.sum(axis=0), invert(self._order))

    def _add_terms(self, weights: FloatArray, reactions: FloatArray) -> FloatArray:
        sums = scratch(len(self._columns), len(self._places))

        def task(part: int) -> None:
            mine = share(len(self._visits) // WIDE, part, self._parts)
            _add_near_terms(
                self._packets, self._points[: len(self._places)], mine.start, mine.stop, self._columns,
                self._count, self._boxes, self._inverse, self._window, self._nearest, self._reach, weights,
                aligned_zeros(WIDE, len(self._columns), NARROW), sums, reactions[part],
            )  # fmt: skip

        run_parts(task, self._parts)
        return sums


def _take_places(raw: FloatArray, places: IntArray) -> FloatArray:
    taken = scratch(len(raw), len(places))
    for row, out in zip(raw, taken, strict=True):
        take_rows(row, places, out)
    return taken


def reach(nearest: FloatArray, window: Window, negligible: float) -> FloatArray:
    """The squared distance within which terms matter, with room for rounding."""
    if window == "gaussian":
        return (nearest + 2 * negligible) * (1 + 1e-13)
    if window == "laplace":
        return (np.sqrt(nearest) + negligible) ** 2 * (1 + 1e-13)
    return np.full_like(nearest, np.inf)


@kernel
def _find_nearest(
    targets: FloatArray,
    start: int,
    stop: int,
    sources: FloatArray,
    boxes: FloatArray,
    inverse: FloatArray,
    ignore_ties: bool,
    stack: IntArray,
    nearest: FloatArray,
) -> None:
    leaves = len(boxes) // 2
    for at in range(start * WIDE, stop * WIDE, WIDE):
        best, skip, depth = full_wide(math.inf), load_wide(targets[len(inverse)], at), 1
        stack[0] = 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if not any_less(squared_gaps(targets, at, boxes, node, inverse), best):
                continue
            if node < leaves:
                left = total(squared_gaps(targets, at, boxes, 2 * node, inverse))
                closer = 2 * node + (total(squared_gaps(targets, at, boxes, 2 * node + 1, inverse)) < left)
                stack[depth], stack[depth + 1] = closer ^ 1, closer
                depth += 2
                continue
            for j in range((node - leaves) * WIDE, min((node - leaves + 1) * WIDE, len(sources))):
                squared = squared_distances(sources[j], targets, at, inverse)
                if ignore_ties:  # A tie exerts no force, so it says nothing of which forces matter.
                    squared = zero_to(squared, math.inf)
                best = minimum(best, if_less((skip - float(j)) * (skip - float(j)), 0.5, math.inf, squared))
        store(nearest, at, best)


@kernel
def _add_near_terms(
    targets: FloatArray,
    points: FloatArray,
    start: int,
    stop: int,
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
    leaves, gaps = len(boxes) // 2, on_stack(1, WIDE)
    for at in range(start * WIDE, stop * WIDE, WIDE):
        node, last = 1, min(at + WIDE, len(points))
        while node > 0:
            store(gaps, 0, squared_gaps(targets, at, boxes, node, inverse))
            if any_less(load_wide(gaps, 0), load_wide(reach, at)):
                if node < leaves:
                    node *= 2
                    continue
                for i in range(at, last):
                    first, skip = (node - leaves) * WIDE, int(targets[len(inverse), i])
                    end = min(first + WIDE, count) if gaps[0, i - at] < reach[i] else first
                    while first < end:  # Twice, if the skipped source splits the leaf.
                        until = skip if first <= skip < end else end
                        run = (points[i], columns, first, until, inverse, window, nearest[i])
                        add_run(*run, lanes[i - at], weights[i], reactions)
                        first = until + 1
            while node & 1:  # Climb to the next branch not yet seen.
                node >>= 1
            node += node > 0
        for i in range(at, last):
            for row in range(len(sums)):
                sums[row, i] = drain(lanes[i - at], row)
