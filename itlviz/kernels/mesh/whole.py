"""One grid over all the points, for data that is compact."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from itlviz.kernels.memory import aligned_zeros
from itlviz.kernels.mesh.blur import blur
from itlviz.kernels.mesh.frames import LAST
from itlviz.kernels.mesh.gather import gather
from itlviz.kernels.mesh.spread import spread
from itlviz.kernels.mesh.stencil import RADIUS, SPACING
from itlviz.kernels.simd import NARROW
from itlviz.kernels.threads import count_parts, run_parts, share
from itlviz.kernels.types import FloatArray, GaussSum, Sizes

_NANOSECONDS_PER_POINT = (0.0, 3.0, 6.0, 35.0)  # To spread or to gather, by dimension.
_NANOSECONDS_PER_NODE = 0.8  # To blur along one axis.
_NANOSECONDS_TO_CLEAR = 0.4


def grid_shape(cells: list[int]) -> tuple[int, ...]:
    """The grid that holds this many cells on each axis, with its margins and whole vectors in a row."""
    nodes = [count + NARROW - 1 for count in cells]
    row = (-(-nodes[-1] // NARROW) + -(-2 * RADIUS // NARROW)) * NARROW
    return (1, 1, *(count + 2 * RADIUS for count in nodes[:-1]), row)[-3:]


class Mesh:
    """One grid over the whole of a `box`, (2, M), that holds the sources and the targets."""

    BATCH = 1  # A subclass may have its own way with whole batches of this many points.
    SPREAD_PER_NODE = 1.0  # The nanoseconds that each part of the spreading costs.

    def __init__(
        self, sources: FloatArray, targets: FloatArray | None, width: FloatArray, box: FloatArray
    ) -> None:
        self._sources, self._targets = sources, sources if targets is None else targets
        frame = []
        for low, high, spacing in zip(*box.tolist(), (SPACING * width).tolist(), strict=True):
            # Nodes sit at multiples of the spacing, so sums that are subtracted share their errors.
            shift = low % spacing / spacing
            frame.append((low, 1 / spacing, shift, (high - low) / spacing + shift))
        self._frame = np.array(frame)
        self._cells = [int(axis[LAST]) + 1 for axis in frame]
        self._shape = grid_shape(self._cells)
        self.nodes = math.prod(self._shape)

    def cost(self, points: int) -> float:
        """Predicted nanoseconds on one core, for this many sources and targets together."""
        dimensions = len(self._frame)
        blurred = math.prod(count + NARROW for count in self._cells) * dimensions
        on_nodes = blurred * _NANOSECONDS_PER_NODE + self.nodes * _NANOSECONDS_TO_CLEAR
        return points * _NANOSECONDS_PER_POINT[dimensions] + on_nodes

    def sum(self, weights: FloatArray, scales: tuple[float, float]) -> tuple[GaussSum, Sizes]:
        """Values and gradients times their `scales`, and their sizes without."""
        sources, targets = self._sources, self._targets
        frame, per_point = self._frame, _NANOSECONDS_PER_POINT[len(self._frame)]
        grids = [
            aligned_zeros(*self._shape)
            for _ in range(count_parts(len(sources) * per_point, self.nodes * self.SPREAD_PER_NODE))
        ]

        def spread_part(part: int) -> None:
            batches, rest = self._split(len(sources), part, len(grids))
            self._spread_batches(sources[batches], weights[batches], grids[part])
            spread(sources[rest], weights[rest], frame, RADIUS, grids[part])

        run_parts(spread_part, len(grids))
        grid = grids[0]
        for other in grids[1:]:
            grid += other
        strips = count_parts(self.nodes * _NANOSECONDS_PER_NODE) if len(frame) > 1 else 1
        for axis in range(2, 2 - len(frame), -1):
            run_parts(partial(blur, grid, axis, RADIUS, strips), strips)
        gatherers: list[Callable[..., None]] = [self._batch_gatherer(grid), partial(gather, frame, grid)]
        parts = count_parts(len(targets) * per_point)
        values, gradients, squares = np.empty(len(targets)), np.empty(targets.shape), np.zeros((parts, 2))

        def gather_part(part: int) -> None:
            for rows, run in zip(self._split(len(targets), part, parts), gatherers, strict=True):
                if rows.stop > rows.start:
                    run(targets[rows], *scales, values[rows], gradients[rows], squares[part])

        run_parts(gather_part, parts)
        value_squares, gradient_squares = squares.sum(axis=0).tolist()
        unseen = 0.0 if targets is sources else float(max(grid.max(), -grid.min()))
        return GaussSum(values, gradients), Sizes(value_squares, value_squares, gradient_squares, unseen)

    def _split(self, count: int, part: int, parts: int) -> tuple[slice, slice]:
        """A part's rows: those in whole batches, and the rest."""
        rows = share(count, part, parts)
        rest = rows.stop - (rows.stop - rows.start) % self.BATCH
        return slice(rows.start, rest), slice(rest, rows.stop)

    def _spread_batches(self, points: FloatArray, weights: FloatArray, grid: FloatArray) -> None:
        spread(points, weights, self._frame, RADIUS, grid)

    def _batch_gatherer(self, grid: FloatArray) -> Callable[..., None]:
        return partial(gather, self._frame, grid)
